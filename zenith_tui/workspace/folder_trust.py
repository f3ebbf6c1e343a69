"""Whether the chat may load its folder's own hooks and servers. Headless, a CLI may not ask."""

import asyncio
import hashlib
import json
from pathlib import Path

from zenith_tui import paths
from zenith_tui.agents.headless import fragments
from zenith_tui.agents.launch_modes import InChat, Mode
from zenith_tui.agents.profile import Profile
from zenith_tui.config import Settings
from zenith_tui.storage import Record, load_record, save_record
from zenith_tui.workspace.notifier import Notifier

TRUST, DISTRUST = "Load them", "Chat without them"
FILES_SHOWN = 6
CHARACTERS_SHOWN = 200


class TrustAnswers(Record):
    by_digest: dict[str, bool] = {}  # noqa: RUF012 - msgspec copies it
    """By what the user was asked about. If that changes, they are asked again."""
    digest: str = ""
    trusted: bool = False
    """The latest answer, which is all that the first release stored."""


def needs_trust(profile: Profile, mode: Mode, settings: Settings) -> bool:
    skips_prompt = profile.headless is not None and profile.headless.skips_trust_prompt
    wanted = settings.chat_project_settings or settings.chat_local_settings
    return isinstance(mode, InChat) and skips_prompt and wanted


async def is_trusted(cwd: Path, vault: Path, notifier: Notifier) -> bool:
    if not (runnables := await asyncio.to_thread(fragments.runnables, cwd, vault)):
        return True
    digest = hashlib.sha256(json.dumps(runnables, sort_keys=True).encode()).hexdigest()
    stored = load_record(_file(vault), TrustAnswers)
    answers = stored.by_digest | ({stored.digest: stored.trusted} if stored.digest else {})
    if digest in answers:
        return answers[digest]
    title = f"Trust this {'vault' if cwd == vault else 'folder'}'s agent settings?"
    answer = await notifier.ask(title, _question(runnables), [DISTRUST, TRUST])
    if answer is not None:
        stored = TrustAnswers(by_digest=answers, digest=digest, trusted=answer == TRUST)
        await asyncio.to_thread(save_record, _file(vault), stored)
    return answer == TRUST


def forget_trust(vault: Path) -> None:
    _file(vault).unlink(missing_ok=True)


def _file(vault: Path) -> Path:
    return paths.state_dir(vault) / "chat-trust.json"


def _question(runnables: dict[str, str]) -> str:
    lines = ["These can run programs as you. Load them only if you trust whoever wrote them.", ""]
    for name, content in list(runnables.items())[:FILES_SHOWN]:
        brief = " ".join(content.split())
        lines += [name, f"  {brief[:CHARACTERS_SHOWN]}{'…' * (len(brief) > CHARACTERS_SHOWN)}"]
    if len(runnables) > FILES_SHOWN:
        lines.append(f"Also: {', '.join(list(runnables)[FILES_SHOWN:])}")
    return "\n".join(lines)
