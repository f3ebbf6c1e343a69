"""Running an inline command. Its answer is the agent's change: reviewed, and in history under its name."""

import tempfile
from pathlib import Path

from zenith_tui.agents.headless.exchange import Exchange
from zenith_tui.agents.headless.run import converse
from zenith_tui.agents.headless.run_events import Report
from zenith_tui.agents.launch_modes import Inline
from zenith_tui.agents.profile import Profile
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault.actor import Actor
from zenith_tui.vault.diffs import changed_spans
from zenith_tui.vault.merge import merge
from zenith_tui.workspace.chat.attachments import RECAP_SHARE
from zenith_tui.workspace.chat.inline_commands import InlineCommand
from zenith_tui.workspace.chat.insertion import Placement, unwrapped
from zenith_tui.workspace.chat.transcript import INLINE_FOLDER, Turn
from zenith_tui.workspace.launcher import Launcher
from zenith_tui.workspace.notes.buffer import Anchor, Buffer
from zenith_tui.workspace.notes.open_note import OpenNote
from zenith_tui.workspace.reviews import Reviews


class InlineRunner:
    def __init__(self, config: Config, launcher: Launcher, open_note: OpenNote, reviews: Reviews) -> None:
        self._config, self._launcher, self._open_note, self._reviews = config, launcher, open_note, reviews

    def anchor(self, command: InlineCommand) -> Anchor:
        """The caller must release it."""
        return command.anchor(self._open_note.buffer)

    async def run(
        self, turn: Turn, profile: Profile, command: InlineCommand, anchor: Anchor, report: Report
    ) -> None:
        prompt = command.prompt(anchor, turn.prompt)
        if await self._open_note.is_private(anchor.buffer):
            raise ZenithError(f"{turn.note} is private, so none of it goes to an agent.")
        turn.work_on(anchor.original[:RECAP_SHARE])
        # In an empty folder the CLI finds none of the vault's hooks, servers or files.
        with tempfile.TemporaryDirectory(prefix=INLINE_FOLDER, ignore_cleanup_errors=True) as folder:
            async with self._launcher.headless(profile, Inline(), Path(folder)) as (job, launch):
                answer = await converse(job, profile, Exchange(prompt, launch.cwd, report))
        if not (answer := unwrapped(answer, anchor.original)).strip():
            raise ZenithError(f"{profile.title} gave no answer. The note is as it was.")
        if command.place:
            author = Actor(f"{command.title} ({profile.title})")
            turn.conclude(await self._write(author, anchor, command.place, answer))

    async def _write(self, author: Actor, anchor: Anchor, place: Placement, answer: str) -> str:
        """The user may go on typing while it waits for review, so the answer is placed only afterwards."""
        buffer = anchor.buffer
        if self._config.settings.require_approval:
            before, trial = buffer.text, anchor.on_a_copy()
            place(trial, answer)
            decision = await self._reviews.request(author, buffer.path, before, trial.buffer.text, None)
            if not decision.approved:
                raise ZenithError("You rejected the answer. The note is as it was.")
            if (amended := decision.text) is not None and amended != trial.buffer.text:
                return await self._open_note.edit_as(
                    author, buffer, lambda: _merge_in(buffer, before, amended)
                )
        return await self._open_note.edit_as(author, buffer, lambda: place(anchor, answer))


def _merge_in(buffer: Buffer, before: str, amended: str) -> str:
    if (merged := merge(before, buffer.text, amended)) is None:
        raise ZenithError(
            f"{buffer.path} changed in the same place during the review, so it is left as it is."
        )
    if spans := list(changed_spans(buffer.text, merged)):
        buffer.replace(spans[0].start, spans[-1].end, merged[spans[0].new_start : spans[-1].new_end])
    return "Written as you changed it in review."
