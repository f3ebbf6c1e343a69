import json
import subprocess
import sys

import pytest
from websockets.exceptions import InvalidStatus

from tests.support import scripted_agent
from tests.support.served import hello, serving, text_of
from tests.support.waiting import eventually
from zenith_tui.mcp.transports import websocket


@pytest.fixture
async def served(root):
    (root / "Garden 100%25.md").write_bytes(b"# Beds\r\nradish\r\n")
    async with serving(root) as served:
        yield served


async def propose(served, ide, tab="tab", name="Garden 100%25.md"):
    file, reviews = str(served.workspace.root / name), served.workspace.reviews
    waiting = len(reviews.pending)
    number = await ide.start(
        "openDiff", old_file_path=file, new_file_path=file, new_file_contents="kale\n", tab_name=tab
    )
    await eventually(lambda: len(reviews.pending) > waiting)
    return number, reviews.pending[-1]


async def test_the_handshake_needs_the_token_and_echoes_the_subprotocol(served):
    for options in ({"token": "wrong"}, {"token": served.token}, {"origin": "https://site.example"}):
        with pytest.raises(InvalidStatus, match="403"):
            await served.ide(**options)
    ide = await served.ide()
    assert ide.socket.subprotocol == "mcp"
    await ide.socket.send(json.dumps(hello() | {"id": 0}))
    assert (await ide.receive(id=0))["result"]["serverInfo"]["name"] == "zenith"
    assert served.workspace.clients.notify_ide("at_mentioned", {"filePath": "a"})
    assert (await ide.receive(method="at_mentioned"))["params"] == {"filePath": "a"}


async def test_approving_editing_and_rejecting_leave_the_writing_to_claude(served, root):
    ide = await served.ide()
    for decide, reply in [
        (lambda review: review.approve(), "FILE_SAVED\nkale\n"),
        (lambda review: review.approve("chard\n"), "FILE_SAVED\nchard\n"),
        (lambda review: review.approve(""), "FILE_SAVED\n"),
        (lambda review: review.reject("too early"), "DIFF_REJECTED\ntab"),
    ]:
        number, review = await propose(served, ide)
        assert review.proposal.differences[0].before == "# Beds\nradish\n"
        decide(review)
        assert text_of(await ide.receive(id=number)) == reply
    assert "too early" in (await ide.receive(method="selection_changed"))["params"]["text"]
    assert (root / "Garden 100%25.md").read_bytes() == b"# Beds\r\nradish\r\n"


async def test_closing_never_accepts_and_reaches_only_ones_own_diffs(served):
    one, other, reviews = await served.ide(), await served.ide(), served.workspace.reviews
    first, _ = await propose(served, one, "first")
    second, _ = await propose(served, one, "second", "New.md")
    _, others = await propose(served, other, "first")
    assert [await one.call("close_tab", tab_name="first") for _ in range(2)] == ["TAB_CLOSED"] * 2
    assert await one.call("closeAllDiffTabs") == "CLOSED_1_DIFF_TABS"
    for number in (first, second):
        assert text_of(await one.receive(id=number)).startswith("DIFF_REJECTED")
    assert reviews.pending == [others]
    await other.socket.close()
    await eventually(lambda: not reviews.pending)


async def test_a_changed_or_private_file_is_never_accepted(served, root):
    ide = await served.ide()
    number, review = await propose(served, ide)
    (root / "Garden 100%25.md").write_text("newer")
    review.approve()
    assert text_of(await ide.receive(id=number)).startswith("DIFF_REJECTED")

    (root / "Diary.md").write_text("#HIDE [[Nowhere]]")
    (root / ".trash").mkdir()
    (root / ".trash/Old.md").write_text("#HIDE")
    await served.workspace.protection.guard.for_launch()
    await eventually(lambda: len(served.workspace.protection.guard.private.files) == 2)
    for file in (root / "Diary.md", root / ".trash/Old.md"):
        paths = {"old_file_path": str(file), "new_file_path": str(file)}
        reply = await ide.call("openDiff", **paths, new_file_contents="", tab_name="t")
        assert reply.startswith("DIFF_REJECTED")
        assert json.loads(await ide.call("getDiagnostics", uri=file.as_uri()))[0]["diagnostics"] == []


@pytest.mark.parametrize("name", ["../main.py", ".editorconfig"])
async def test_a_file_that_is_no_note_is_shown_and_always_asked_about(served, root, name):
    (root / name).write_bytes(b"old\r\n")
    ide = await served.ide()
    number, review = await propose(served, ide, name=name)
    (shown,) = review.proposal.differences
    assert (shown.name, shown.before, shown.after) == (str((root / name).resolve()), "old\n", "kale\n")
    served.workspace.reviews.allow(review.proposal.actor)
    assert not review.decision.done()
    review.approve()
    assert text_of(await ide.receive(id=number)) == "FILE_SAVED\nkale\n"


async def test_diagnostics_name_what_an_edit_broke_here_and_elsewhere(served, root):
    note = root / "Garden 100%25.md"
    (root / "Plan.md").write_text("See [[Garden 100%25#Beds]] and [[Other]].")
    await served.workspace.index.refresh(["Plan.md"])
    ide, uri = await served.ide(), f"file://{note}"
    assert json.loads(await ide.call("getDiagnostics", uri=uri)) == [{"uri": uri, "diagnostics": []}]
    note.write_text("---\na: [\n---\n# Plots\nSee [[Nowhere]].\n")
    (found,) = json.loads(await ide.call("getDiagnostics"))
    problems = {each["code"]: each for each in found["diagnostics"]}
    assert (found["uri"], set(problems)) == (uri, {"invalid-properties", "broken-link", "missing-heading"})
    assert problems["broken-link"]["range"]["start"] == {"line": 4, "character": 4}
    assert "Plan.md" in problems["missing-heading"]["message"]
    assert (
        json.loads(await ide.call("getDiagnostics", uri=note.as_uri()))[0]["diagnostics"]
        == found["diagnostics"]
    )


async def test_a_client_cannot_claim_to_be_a_pane(served):
    scripted_agent.install()
    served.workspace.settings_files.reload()
    pane, ide, joined = await served.workspace.panes.open("scripted"), await served.ide(), []
    served.workspace.clients.ide_connected.connect(joined.append)
    await ide.socket.send(
        json.dumps({"jsonrpc": "2.0", "method": "ide_connected", "params": {"pid": pane.pid}})
    )
    (client,) = await eventually(lambda: joined)
    assert client.is_outside or sys.platform == "darwin"


async def test_a_pane_is_found_though_a_child_that_held_the_socket_has_gone(served, monkeypatch):
    scripted_agent.install()
    served.workspace.settings_files.reload()
    pane, ide = await served.workspace.panes.open("scripted"), await served.ide()
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as gone:
        pass
    holders = iter([gone.pid, pane.pid])
    monkeypatch.setattr(websocket, "peer_pid", lambda *_: next(holders))
    await ide.socket.send(json.dumps({"jsonrpc": "2.0", "method": "ide_connected", "params": {}}))
    await eventually(lambda: served.workspace.clients.notify_ide("ping", {}, pane))
