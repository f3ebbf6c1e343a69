"""The doctor's findings in a dialog."""

from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial

from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Static

from zenith_tui.errors import printable
from zenith_tui.ui.display.escapes import color_depth
from zenith_tui.ui.feature import Feature, action
from zenith_tui.ui.tasks import attempt
from zenith_tui.ui.widgets.dialogs import Box, Dialog
from zenith_tui.workspace.doctor import terminal_checks
from zenith_tui.workspace.doctor.findings import COLORS, MARKS, Finding, bad_setting, by_topic, verdict
from zenith_tui.workspace.outer_terminal import OuterTerminal


class DoctorReport(Dialog[None]):
    AUTO_FOCUS = "VerticalScroll"
    DEFAULT_CSS = "DoctorReport Box { width: 100; height: 90%; }"

    def __init__(self) -> None:
        self.findings = FindingList("Asking each agent, and checking the vault…")
        super().__init__(Box("Doctor", "↑↓ scroll · Esc closes", VerticalScroll(self.findings)))


class FindingList(Static):
    """It wraps its own lines, since mounting a widget for each finding holds up the panes."""

    _findings: Sequence[Finding] = ()

    def show(self, findings: Sequence[Finding]) -> None:
        self._findings = findings
        self.on_resize()

    def on_resize(self) -> None:
        if self._findings:
            self.update(Content("\n").join(_lines(self._findings, self.size.width)))


class DoctorActions(Feature):
    outer: OuterTerminal
    examine: Callable[[Mapping[str, str]], Awaitable[list[Finding]]]

    @action("doctor", "Check the set-up (doctor)", "D", hint="Doctor")
    async def show_report(self) -> None:
        await self.app.push_screen(report := DoctorReport())
        attempt(self.app, partial(self._fill, report))  # apart, so that closing the report frees the keyboard

    async def _fill(self, report: DoctorReport) -> None:
        env = self.outer.env
        try:
            findings = await self.examine(env)
        except BaseException:
            report.finish(None)
            raise
        findings += map(bad_setting, self.runner.keymap.problems)
        findings += terminal_checks.examine(env, color_depth(env), self.outer.replies)
        if report.is_attached:
            report.findings.show(findings)


def _lines(findings: Sequence[Finding], width: int) -> Iterator[Content]:
    yield Content(verdict(findings))
    for topic, group in by_topic(findings).items():
        yield Content.styled(f"\n{topic}", "bold")
        for finding in group:
            mark = Content.styled(MARKS[finding.level], f"ansi_{COLORS[finding.level]}")
            fix = ("\n", ("Fix: ", "bold"), printable(finding.fix)) if finding.fix else ()
            text = Content.assemble(printable(finding.text), *fix)
            yield Content.assemble(mark, " ", Content("\n  ").join(text.wrap(max(width - 2, 1))))
