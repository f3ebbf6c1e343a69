"""States and conversations by a title or a transcript, for CLIs that report neither."""

import json
import os
import time
from datetime import UTC, datetime

import pytest

from tests.agents.launching import bare_env, launch_of, program, write_profile
from tests.support.waiting import eventually
from zenith_tui.agents import status_signs
from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.tracker import ConversationTracker
from zenith_tui.agents.profiles import Profiles
from zenith_tui.agents.status_signs import StatusSigns
from zenith_tui.workspace.panes.status import PaneStatus


def following(name, transcript=""):
    async def find():
        return str(transcript)

    status = PaneStatus(lambda: None, is_agent=True)
    return StatusSigns(Profiles().get(name).status, status.report, find), status


async def test_a_title_gives_the_state_and_a_rest_after_work_is_done():
    signs, status = following("gemini")
    titles = [
        "vim ✦ ",
        "◇  Ready",
        "✦  Working…",
        "✋  Action",
        "◇  Ready",
        "✦  Working…",
        "◇  Ready",
        "◇  Ready",
    ]
    seen = []
    for title in titles:
        signs.titled(title)
        seen.append(status.state if status.reports else None)
    assert seen == [None, "idle", "working", "blocked", "idle", "working", "done", "done"]


async def test_records_give_the_state_and_each_question_needs_its_own_answer(tmp_path, monkeypatch):
    monkeypatch.setattr(status_signs, "POLL", 0.005)
    path = tmp_path / "events.jsonl"
    path.write_text('{"type": "permission.requested", "timestamp": "2020-01-01T00:00:00Z"}\nnot JSON\n')
    signs, status = following("copilot", path)

    async def write(state, *records):
        with path.open("a") as file:
            for kind, data in records:
                record = {"type": kind, "timestamp": datetime.now(UTC).isoformat(), "data": data}
                file.write(json.dumps(record) + "\n")
        signs.drew()
        await eventually(lambda: status.state == state)

    def asks(number):
        return "permission.requested", {"requestId": number}

    await write("working", ("assistant.turn_start", {}), ("assistant.message", {"toolRequests": [{"n": 1}]}))
    assert status.reported_turns == 1
    await write("blocked", asks("1"), asks("2"), ("permission.completed", {"requestId": "1"}))
    await write("working", ("permission.completed", {"requestId": "2"}))
    await write("blocked", asks("3"))
    await write("idle", ("abort", {}))
    await write("done", ("assistant.turn_start", {}), ("assistant.message", {"toolRequests": []}))
    signs.close()


async def test_a_title_cut_short_names_the_conversation(home, root):
    folder = home / ".codex/sessions/2027/01/04"
    folder.mkdir(parents=True)
    one, two, unsaved = (f"0000000{n}-0000-7000-8000-000000000000" for n in "123")
    for each in (one, two):
        meta = {"type": "session_meta", "payload": {"id": each, "session_id": each, "cwd": str(root)}}
        (folder / f"rollout-2027-01-04T10-00-00-{each}.jsonl").write_text(json.dumps(meta) + "\n")
    launch = await launch_of("codex", root)
    conversation = ConversationTracker(launch.profile, launch, os.getpid())
    for shown, expected in ((one, one), (unsaved, None), (two, two), (one, one)):
        conversation.titled(f"{shown[:29]}...")
        await conversation.refresh()
        assert conversation.id == expected


async def test_a_switch_that_nothing_shows_is_followed_only_if_one_conversation_took_the_prompt(home, root):
    program(home / "bin/gemini", "echo 99.0.0")
    launch = await launch_of("gemini", root)
    conversation = ConversationTracker(launch.profile, launch, os.getpid())
    (chats := home / ".gemini/tmp/vault/chats").mkdir(parents=True)
    (chats.parent / ".project_root").write_text(str(root.resolve()))

    async def turn_in(*prompted):
        conversation.state_changed("working")
        for each in prompted:
            prompt = {"type": "user", "content": "hello", "timestamp": datetime.now(UTC).isoformat()}
            path = chats / f"session-1-{each[:8]}.jsonl"
            with path.open("a") as file:
                file.write(f"{json.dumps({'sessionId': each})}\n{json.dumps(prompt)}\n")
            os.utime(path, (time.time(), time.time()))  # the file system's clock is coarser
        conversation.state_changed("done")
        await conversation.refresh()
        return conversation.id

    ours = launch.conversation
    assert await turn_in("another-pane", ours) == ours
    assert await turn_in("another-pane", "after-clear") is None
    assert await turn_in("after-clear") == "after-clear"
    other = await launch_of("gemini", root)
    beside = ConversationTracker(other.profile, other, os.getpid())
    assert await turn_in(other.conversation, "cleared-again") == "cleared-again"
    beside.state_changed("exited")


@pytest.mark.skipif(not os.path.isdir("/proc/self/fdinfo"), reason="only Linux gives an open file's mode")
def test_a_transcript_that_is_only_read_is_anothers(home):
    path = home / ".codex/sessions/1/2/3/rollout-x.jsonl"
    path.parent.mkdir(parents=True)
    path.write_text('{"payload": {"session_id": "x"}}\n')
    recipe = Profiles().get("codex").conversation
    for mode, expected in (("r", None), ("a", "x")):
        with path.open(mode):
            assert transcripts.conversation_of(recipe, bare_env(), os.getpid()) == expected


async def test_opencode_keeps_the_users_own_configuration_and_gets_its_plugin(home, root):
    program(home / "bin/opencode", "echo 99.0.0")
    launch = await launch_of("opencode", root, env=bare_env(OPENCODE_CONFIG_CONTENT='{"mcp": {"mine": {}}}'))
    assert set(json.loads(launch.env["OPENCODE_CONFIG_CONTENT"])["mcp"]) == {"mine", "zenith"}
    with open(launch.env["OPENCODE_TUI_CONFIG"]) as settings:
        assert os.path.isfile(json.load(settings)["plugin"][0])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [('status.titles.idle = "("', "not a regular expression"), ('conversation.title = "x"', "one group")],
)
def test_a_bad_pattern_is_named(keys, cause):
    write_profile("gemini", keys)
    assert cause in Profiles().broken["gemini"]
