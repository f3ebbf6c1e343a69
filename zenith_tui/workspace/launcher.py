"""The one way in which a program starts, for a pane, the chat or an inline command."""

import asyncio
import dataclasses
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path

from zenith_tui.agents.config_entry import pending_consent
from zenith_tui.agents.guard.stand_ins import publish_abandoned
from zenith_tui.agents.headless.fragments import recipe_of
from zenith_tui.agents.headless.model_list import offered_models
from zenith_tui.agents.launch import (
    Launch,
    LaunchContext,
    completed,
    is_connected_by_recipe,
    located,
    pane_restriction,
)
from zenith_tui.agents.launch_modes import InChat, Inline, InPane, Mode
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.program import Process, Program
from zenith_tui.config import Config
from zenith_tui.process.child import Child
from zenith_tui.process.job import Job, start_job
from zenith_tui.workspace.endpoints import Endpoints
from zenith_tui.workspace.folder_trust import is_trusted, needs_trust
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.panes.pane import Pane
from zenith_tui.workspace.protection.protection import Protection


class Launcher:
    def __init__(
        self,
        config: Config,
        endpoints: Endpoints,
        outer: OuterTerminal,
        notifier: Notifier,
        protection: Protection,
        lend_conversations: Callable[[Pane, Launch], Awaitable[None]],
    ) -> None:
        self._config, self._endpoints, self._outer = config, endpoints, outer
        self._notifier, self._protection, self._lend_conversations = notifier, protection, lend_conversations

    @property
    def env(self) -> Mapping[str, str]:
        """What a headless launch starts from."""
        return self._outer.env

    async def launch(
        self,
        profile: Profile,
        mode: Mode,
        cwd: Path | None,
        *,
        env: Mapping[str, str],
        token: str,
        spawn: Callable[[Launch], Awaitable[Process]],
    ) -> Program[Process]:
        """In `cwd`, or else the profile's folder. May ask the user. The caller closes the result."""
        config, ends = self._config, self._endpoints
        launch = await located(
            profile,
            LaunchContext(config.vault, env, token, ends.mcp_url, ends.ide_port, config.settings, mode, cwd),
        )
        if is_connected_by_recipe(profile, mode):
            await self._ask_consent(launch)
        trusted = needs_trust(profile, mode, config.settings) and await is_trusted(
            launch.cwd, config.vault, self._notifier
        )
        if profile.storage:
            await asyncio.to_thread(publish_abandoned, profile, launch.env, launch.cwd)
        # Review may have been turned on while a question was open.
        context = dataclasses.replace(
            launch.context, cwd=launch.cwd, trusted=trusted, settings=config.settings
        )
        launch = await completed(dataclasses.replace(launch, context=context))
        has_shell = isinstance(mode, InPane) or (isinstance(mode, InChat) and "bash" in mode.abilities)
        protected = await self._protection.protect(
            launch, headless=not isinstance(mode, InPane), shell=has_shell
        )
        try:
            process = await spawn(protected.launch)
        except BaseException:
            protected.ended()
            protected.launch.clean_up()
            raise
        protected.started(process.pid)
        return Program(process, protected)

    async def check_pane(self, pane: Pane) -> None:
        """Raises if its program is missing or too old, or its folder is gone."""
        config = self._config
        context = LaunchContext(config.vault, pane.env, "", None, None, config.settings, cwd=pane.cwd)
        await pane_restriction(await located(pane.profile, context))

    async def start_pane(self, pane: Pane, conversation: str | None) -> None:
        async def spawn(launch: Launch) -> Child:
            await self._lend_conversations(pane, launch)
            return await pane.spawn(launch, self._config.settings)

        mode = InPane(pane.id, conversation, fork=conversation == pane.fork_of)
        program = await self.launch(pane.profile, mode, pane.cwd, env=pane.env, token=pane.token, spawn=spawn)
        pane.run(program)
        for notice in filter(None, (*program.protected.launch.notices, program.process.lacks)):
            self._notifier.notify(notice, "warning")

    @asynccontextmanager
    async def headless(
        self, profile: Profile, mode: InChat | Inline, cwd: Path | None = None, token: str = ""
    ) -> AsyncIterator[tuple[Job, Launch]]:
        """However the block ends, no process is left."""
        recipe_of(profile)  # one that cannot chat is refused before anything is asked
        program = await self.launch(profile, mode, cwd, env=self.env, token=token, spawn=_start_job)
        try:
            yield program.process, program.protected.launch
        finally:
            await program.close()

    async def models(self, profile: Profile) -> list[str]:
        context = LaunchContext(self._config.vault, self.env, "", None, None, self._config.settings)
        return await offered_models(await located(profile, context))

    async def allows_shell(self, profile: Profile) -> bool:
        """Whether a headless launch may have one. May ask the user, or raise."""
        return await self._protection.allows_shell(profile, self.env)

    async def _ask_consent(self, launch: Launch) -> None:
        if not (consent := pending_consent(launch.profile, self._config.vault, launch.cwd)):
            return
        answer = await self._notifier.ask(
            f"Give {launch.profile.title} the vault tools?", consent.body, ["Yes", "No"]
        )
        if answer == "Yes":
            consent.grant()
        elif answer == "No":
            consent.decline()


async def _start_job(launch: Launch) -> Job:
    return await start_job(launch.argv, env=launch.env, cwd=launch.cwd)
