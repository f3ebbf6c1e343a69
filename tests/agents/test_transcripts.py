"""The records here have the shape that each CLI writes; tests/e2e checks the same against the CLIs."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

from tests.agents.launching import bare_env, launch_of
from zenith_tui.agents.conversations import transcripts
from zenith_tui.agents.conversations.tracker import ConversationTracker
from zenith_tui.agents.profiles import Profiles

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")


def claude_turn(*texts):
    def message(kind, content, side=False):
        return {"type": kind, "isSidechain": side, "message": {"content": content}}

    records = [message("user", "a prompt")]
    for text in texts:
        records.append(message("assistant", [{"type": "text", "text": text}, {"type": "tool_use"}]))
        records.append(message("user", [{"type": "tool_result", "content": "a result"}]))
        records.append(message("assistant", [{"type": "text", "text": "a subagent"}], side=True))
    return [*records, {"type": "system", "subtype": "turn_duration"}]


def append(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


MARKING = {
    "claude": 'mkdir -p sessions; echo "{\\"sessionId\\": \\"$1\\"}" > sessions/$$.json',
    "codex": "f=sessions/1/2/3; mkdir -p $f; exec 3> $f/rollout-$1.jsonl; "
    'echo "{\\"payload\\": {\\"session_id\\": \\"$1\\"}}" >&3',
    "kimi": "mkdir -p sessions/w/$1/presence; touch sessions/w/$1/presence/$$-a.json",
}


@pytest.mark.parametrize("name", MARKING)
def test_two_of_one_kind_are_told_apart_behind_a_launcher(tmp_path, name):
    (folder := tmp_path / "odd [home] *").mkdir()
    env = bare_env(CLAUDE_CONFIG_DIR=str(folder), CODEX_HOME=str(folder), KIMI_CODE_HOME=str(folder))
    recipe = Profiles().get(name).conversation

    def start(conversation):
        launcher = [
            "sh",
            "-c",
            'sh -c "$1" agent "$2"; true',
            "sh",
            f"{MARKING[name]}; echo; read x",
            conversation,
        ]
        return subprocess.Popen(launcher, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    with start("one") as one, start("two") as two:
        assert one.stdout.readline() + two.stdout.readline() == b"\n\n"
        assert [transcripts.conversation_of(recipe, env, each.pid) for each in (one, two)] == ["one", "two"]


def test_a_marker_from_before_a_reboot_is_not_believed(home):
    path = append(home / f".claude/sessions/{os.getpid()}.json", [{"sessionId": "old"}])
    recipe = Profiles().get("claude").conversation
    assert transcripts.conversation_of(recipe, bare_env(), os.getpid()) == "old"
    os.utime(path, (1, 1))
    assert transcripts.conversation_of(recipe, bare_env(), os.getpid()) is None


async def test_an_answer_waits_for_its_turn_to_reach_the_transcript(home, root):
    launch = await launch_of("claude", root)
    append(home / f".claude/sessions/{os.getpid()}.json", [{"sessionId": "abc"}])
    conversation = ConversationTracker(launch.profile, launch, os.getpid())
    await conversation.refresh()
    assert conversation.id is None
    path = append(home / ".claude/projects/p/abc.jsonl", claude_turn("the turn before"))
    os.utime(path, (1, 1))
    conversation.state_changed("working")
    conversation.state_changed("done")
    asyncio.get_running_loop().call_later(0.1, append, path, claude_turn("this turn"))
    assert (await conversation.last_answer(), conversation.id) == ("this turn", "abc")
