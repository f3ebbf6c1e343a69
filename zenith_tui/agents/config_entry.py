"""Our entry in the config file of a CLI that takes no server at launch. It is written only with consent."""

import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zenith_tui import paths
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.recipes import ServerEntry
from zenith_tui.agents.templates import expanded, filled
from zenith_tui.config.client_file import ClientFile
from zenith_tui.errors import ZenithError
from zenith_tui.storage import Record, load_record, save_record

SERVER = "zenith"


class Consents(Record):
    granted: dict[str, bool] = {}  # noqa: RUF012 - msgspec copies it
    """By the path of the file."""


@dataclass(frozen=True)
class Consent:
    profile: Profile
    vault: Path
    cwd: Path
    entry: ServerEntry

    @property
    def file(self) -> Path:
        return self.cwd / expanded(self.entry.file, {})

    @property
    def server(self) -> dict[str, Any]:
        return dict(filled(self.entry.server, {"vault": str(self.vault), "python": sys.executable}))

    @property
    def body(self) -> str:
        real = Path(os.path.realpath(self.file))
        file = (
            f"{real.relative_to(self.vault).as_posix()} in the vault"
            if real.is_relative_to(self.vault)
            else real
        )
        return (
            f"{self.profile.title} takes its MCP servers only from a file. This adds one entry, which holds "
            f"no secret, and leaves the rest of the file as it is:\n\n{file}"
        )

    @property
    def answer(self) -> bool | None:
        return load_record(self._answers_file, Consents).granted.get(str(self.file))

    def grant(self) -> None:
        self.write()
        self._remember(True)

    def decline(self) -> None:
        self._remember(False)

    def is_connected(self) -> bool:
        """The entry is right, or is ours to put right. To delete it is to take consent back."""
        return self._written == self.server or (self._written is not None and self.answer is True)

    def write(self) -> None:
        if self._written == self.server:
            return
        # A link that came with the folder must not steer our write into some other file.
        top, name = (self.vault, "vault") if self.file.is_relative_to(self.vault) else (self.cwd, "folder")
        if self.file.is_relative_to(top) and not self.file.resolve().is_relative_to(top.resolve()):
            raise ZenithError(f"{self.file} leads out of the {name}. Remove the link, and try again.")
        ClientFile(self.file).put(SERVER, self.server, keep_bom=False)  # Kimi cannot read past one

    @property
    def _written(self) -> object:
        return ClientFile(self.file).get(SERVER)

    @property
    def _answers_file(self) -> Path:
        return paths.state_dir(self.vault) / "entries.json"

    def _remember(self, granted: bool) -> None:
        answers = load_record(self._answers_file, Consents)
        answers.granted[str(self.file)] = granted
        save_record(self._answers_file, answers)


def consent_for(profile: Profile, vault: Path, cwd: Path) -> Consent | None:
    """None if the profile needs no entry."""
    return Consent(profile, vault, cwd, profile.launch.entry) if profile.launch.entry else None


def pending_consent(profile: Profile, vault: Path, cwd: Path) -> Consent | None:
    """The question to put before this profile is launched, unless it was answered."""
    consent = consent_for(profile, vault, cwd)
    try:
        return consent if consent and not consent.is_connected() and consent.answer is not False else None
    except ZenithError:
        return None  # `keep_entry` reports it, and the agent still starts


def keep_entry(profile: Profile, vault: Path, cwd: Path) -> list[str]:
    """Bring a granted entry up to date, as zenith-tui or the vault may have moved. Returns notices."""
    if not (consent := consent_for(profile, vault, cwd)):
        return []
    try:
        if consent.is_connected():
            consent.write()
        elif consent.answer is not False:
            place = [] if cwd == vault else ["--vault", str(vault), "--cwd", str(cwd)]
            command = shlex.join(["zenith-tui", "connect", profile.kind, "--write", *place])
            return [f"{profile.title} has no vault tools yet. Run: {command}"]
    except ZenithError as error:
        return [f"{profile.title} has no vault tools. {error}"]
    return []
