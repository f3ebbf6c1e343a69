"""Giving each launch the strongest guard that this system has."""

import asyncio
import dataclasses
import sys
from collections.abc import Callable, Mapping

import msgspec

from zenith_tui.agents.clis.denials import Reach
from zenith_tui.agents.guard import callers, rules
from zenith_tui.agents.guard.protected import Kind, Protected
from zenith_tui.agents.guard.vault_guard import VaultGuard
from zenith_tui.agents.launch import Launch, LaunchContext, completed, located
from zenith_tui.agents.profile import Profile
from zenith_tui.agents.profiles import Profiles
from zenith_tui.config import Config
from zenith_tui.errors import ZenithError
from zenith_tui.vault.changes import VaultWatcher
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.workspace.notifier import Notifier
from zenith_tui.workspace.outer_terminal import OuterTerminal
from zenith_tui.workspace.protection.guard_questions import GuardQuestions


@dataclasses.dataclass(frozen=True)
class Caller:
    """A guarded process that has called the host."""

    token: str
    """Its pane's or chat's; empty if that has ended."""


class Protection:
    def __init__(
        self,
        config: Config,
        profiles: Profiles,
        changes: VaultWatcher,
        notifier: Notifier,
        outer: OuterTerminal,
        review_panes: Callable[[], None],
    ) -> None:
        """`review_panes` is called whenever a running agent's protection may have fallen behind."""
        self.guard = VaultGuard(config, changes, self._review)
        self.shield = self.guard if sys.platform == "linux" else None
        self.questions = GuardQuestions(config, self.guard, notifier, outer)
        self._config, self._notifier, self._review_panes = config, notifier, review_panes
        self._profiles = profiles
        self._running: set[Protected] = set()
        self.guard.waits_for_pdfs.connect(
            lambda: notifier.notify("The agent starts once the new PDFs have been checked for private tags.")
        )
        outer.changed.connect(self._tell_once)

    async def protect(self, launch: Launch, *, headless: bool = False, shell: bool = True) -> Protected:
        """May ask the user, or raise. A headless run has no file tools, and says if it has a `shell`."""
        protected = await self._protected(launch, headless, shell)
        if protected.kind in (Kind.NAMESPACE, Kind.RULES, Kind.RULES_NO_SHELL):
            await asyncio.to_thread(PrivacyPolicy.of(self._config).attachments.expect_agents, True)
        self._running.add(protected)
        protected.has_ended.connect(lambda: self._running.discard(protected))
        return protected

    async def allows_shell(self, profile: Profile, env: Mapping[str, str], *, headless: bool = True) -> bool:
        """Whether a launch may have one. May ask the user, or raise."""
        if self._why_unguarded(profile) or not (private := await self.guard.for_launch()):
            return not profile.vault_tools_only
        if await self.guard.masked_namespace() or profile.vault_tools_only:
            return not profile.vault_tools_only
        reach = await asyncio.to_thread(rules.reach, profile, private, env)
        return (
            reach.shell if reach.files else await self._fallback(profile, env, reach, headless) is Kind.NONE
        )

    def guarded_caller(self, pid: int) -> Caller | None:
        """None for a process of the user's own."""
        token = callers.token_of(pid, self._running, self.guard.namespace)
        return None if token is None else Caller(token)

    def would_change(self, protected: Protected) -> bool:
        """Whether the same agent, started again, would be protected otherwise."""
        profile = protected.launch.profile
        if protected.is_left_behind:
            return True
        if protected.kind is Kind.OWN or not self.guard.private:
            return False
        if self._why_unguarded(profile):
            return protected.kind is not Kind.NONE and (protected.chosen or not profile.vault_tools_only)
        declined = protected.chosen and self.questions.choice(profile) is Kind.NONE
        return protected.is_outdated or (protected.kind is Kind.NONE and not declined)

    def forget_choices(self) -> None:
        self.questions.forget_choices()
        self._review()

    async def _protected(self, launch: Launch, headless: bool, shell: bool) -> Protected:
        guard, profile = self.guard, launch.profile
        if profile.shell:
            return Protected(launch, Kind.OWN, guard)
        toolless = not shell if headless else profile.vault_tools_only
        if reason := self._why_unguarded(profile):
            guard.begin()  # for its label
            return Protected(launch, Kind.VAULT_TOOLS if toolless else Kind.NONE, guard, reason)
        if not (private := await guard.for_launch()):
            return Protected(launch, Kind.NONE, guard, covers=frozenset())
        profiles = list(self._profiles.all.values())
        if namespace := await guard.masked_namespace():
            return Protected(await namespace.enclose(launch, profiles), Kind.NAMESPACE, guard)
        reach = await asyncio.to_thread(rules.reach, profile, private, launch.env)
        if reach.files:  # even with its tools off, Claude reads a file that a prompt mentions
            missing = await asyncio.to_thread(rules.missing_sockets, profile)
            ruled = await rules.with_rules(launch, private, profiles, shell=reach.shell and not toolless)
            kind = Kind.VAULT_TOOLS if toolless else Kind.RULES if reach.shell else Kind.RULES_NO_SHELL
            reason = f"That is because {reach.why_not}." if kind is Kind.RULES_NO_SHELL else ""
            return Protected(ruled, kind, guard, reason, covers=private.everything, missing_sockets=missing)
        if toolless:
            return Protected(launch, Kind.VAULT_TOOLS, guard)
        kind = await self._fallback(profile, launch.context.env, reach, headless)
        if kind is Kind.VAULT_TOOLS and headless:
            raise ZenithError(f"{profile.title} has the vault tools only here. Turn chat_bash off.")
        if kind is Kind.VAULT_TOOLS:
            restricted = msgspec.structs.replace(profile, vault_tools_only=True)
            launch = await completed(await located(restricted, launch.context))
        return Protected(launch, kind, guard, f"You chose that, as {reach.why_not}.", chosen=True)

    def _why_unguarded(self, profile: Profile) -> str:
        if not profile.guard:
            return "Its profile says guard = false."
        return "" if self._config.settings.guard else "The setting guard is off."

    async def _fallback(self, profile: Profile, env: Mapping[str, str], reach: Reach, headless: bool) -> Kind:
        if chosen := self.questions.choice(profile):
            return chosen
        can_restrict, too_old = headless or profile.launch.vault_tools_only is not None, ""
        if can_restrict and not headless:
            context = LaunchContext(self._config.vault, env, "", None, None, self._config.settings)
            too_old = await (await located(profile, context)).shortfall("vault_tools_only")
        return await self.questions.choose(profile, reach, can_restrict and not too_old, too_old)

    def _review(self) -> None:
        for each in self._running:
            each.follow_vault()
        self._review_panes()
        if self.guard.problem:
            self._notifier.notify(f"Private notes are not all hidden: {self.guard.problem}.", "error")
        self._tell_once()

    def _tell_once(self) -> None:
        if self.guard.private.names and any(each.kind not in (Kind.OWN, Kind.NONE) for each in self._running):
            self.questions.tell_once()
