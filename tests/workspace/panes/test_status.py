import pytest

from tests.support.waiting import eventually
from zenith_tui.workspace.panes import status as module
from zenith_tui.workspace.panes.status import PaneStatus


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(module, "QUIET", 0.02)
    monkeypatch.setattr(module, "START_PATIENCE", 0.02)


def agent(*states: str) -> PaneStatus:
    status = PaneStatus(lambda: None, is_agent=True)
    for state in states:
        status.report({"state": state})
    return status


async def test_a_report_outranks_output_and_bells():
    status = agent("idle")
    status.output()
    status.alert("Approve this?")
    assert status.state == "idle"


async def test_done_stays_until_seen():
    status = agent("working", "done", "idle")
    assert status.state == "done"
    status.seen()
    assert status.state == "idle"


async def test_a_blocked_part_blocks_the_whole_until_it_is_cleared():
    status = agent("working")
    status.report({"state": "blocked", "id": "task/1", "msg": "Run it?"})
    assert (status.state, status.message) == ("blocked", "Run it?")
    status.report({"state": "clear", "id": "task"})
    assert status.state == "working"


async def test_unknown_states_are_ignored():
    assert agent("working", "exited", "dancing").state == "working"


async def test_a_prompted_agent_works_until_it_says_otherwise():
    status = agent("idle")
    status.prompted()
    status.report({"state": "idle"})
    assert status.state == "working"
    await eventually(lambda: status.state == "idle")


async def test_other_programs_work_while_they_write():
    status = PaneStatus(lambda: None, is_agent=False)
    status.output()
    assert status.state == "working"
    await eventually(lambda: status.state == "idle")


async def test_an_echo_is_not_work():
    status = PaneStatus(lambda: None, is_agent=False)
    status.typed()
    status.output()
    status.alert()
    assert status.state == "idle"


@pytest.mark.parametrize(
    ("message", "state"), [("", "done"), ("Built", "done"), ("Approval needed", "blocked")]
)
async def test_bells_and_notifications(message, state):
    status = PaneStatus(lambda: None, is_agent=False)
    status.alert(message)
    assert status.state == state
    status.typed()
    assert status.state == "idle"


async def test_a_shell_is_watched_again_after_its_agent_ends():
    status = PaneStatus(lambda: None, is_agent=False)
    status.report({"state": "blocked"})
    status.report({"state": "clear"})
    status.output()
    assert status.state == "working"


async def test_nothing_that_comes_after_the_exit_brings_a_pane_back():
    """Output that still waited for its turn did, and then the closed pane was never freed."""
    for late in (
        PaneStatus.output,
        PaneStatus.alert,
        PaneStatus.prompted,
        lambda s: s.report({"state": "done"}),
    ):
        status = PaneStatus(lambda: None, is_agent=False)
        status.exited()
        late(status)
        assert status.state == "exited"
