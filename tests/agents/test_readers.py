"""Each CLI's reader, on transcripts of its shape. tests/e2e checks the same against the CLIs."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.transcript_samples import LONG_AGO, SAMPLES, ClaudeSample, CodexSample, KimiSample, append
from zenith_tui.agents.conversations.past import PastConversation, PastTurn
from zenith_tui.agents.conversations.readers import reader_for
from zenith_tui.agents.profiles import Profiles

each_cli = pytest.mark.parametrize("name", SAMPLES)


def reader_of(name):
    return reader_for(Profiles().get(name).conversation, os.environ)


def whole(name, conversation="a-1", **options):
    reader = reader_of(name)
    return reader.whole(reader.find(conversation), **options)


@each_cli
def test_a_conversation_is_read_whole(home, root, name):
    long = "a long line\n" * 50_000
    sample = SAMPLES[name](home, "a-1", root).turn(
        "Plan\nthe beds", "First", long, reads="Beds.md", writes="a.py"
    )
    sample.turn("名前", "Second", time=LONG_AGO + 9)
    past = whole(name)
    assert past.turns == [
        PastTurn("Plan\nthe beds", LONG_AGO, ["First", long], ["Beds.md"], [str(root / "a.py")], ended=True),
        PastTurn("名前", LONG_AGO + 9, ["Second"], ended=True),
    ]
    assert (past.title, past.cwd, past.time, past.tokens) == ("Plan", str(root), LONG_AGO + 9, 300)
    assert "text" in whole(name, keeps_shown=True).turns[0].shown
    sample.rename("Beds")
    assert whole(name).title == "Beds"
    assert [each.id for each in reader_of(name).stored()] == ["a-1"]
    assert [reader_of(name).find(bad) for bad in ("a-?", "../-p/a-1", "")] == [None] * 3


@each_cli
def test_what_is_not_understood_is_skipped(home, root, name):
    sample = SAMPLES[name](home, "a-1", root).turn("one", "café")
    odd = [
        b"",
        b"[1]",
        b"null",
        b"{",
        b'{"type": 5}',
        b'{"type": "user", "message": 1}',
        b"\xff\0",
        b"[" * 9999,
    ]
    data = sample.path.read_bytes().replace(b"caf\xc3\xa9", b"caf\xe9")
    sample.path.write_bytes(b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") + b"\n".join(odd) + b"\n")
    sample.turn("two", "last", time=LONG_AGO + 1)
    sample.path.write_bytes(sample.path.read_bytes().rstrip())
    past = whole(name)
    assert [(turn.prompt, turn.answer, turn.ended) for turn in past.turns] == [
        ("one", "caf\ufffd", True),
        ("two", "last", True),
    ]
    assert past.cwd == str(root)


@each_cli
def test_where_a_read_ends_makes_no_difference(home, root, name):
    sample = SAMPLES[name](home, "a-1", root).turn("é", "a", "b", reads="A.md", writes="b")
    data = sample.turn("two", "名", time=LONG_AGO + 1).path.read_bytes()
    expected, reader = whole(name), reader_of(name)
    stored = reader.find("a-1")

    @settings(max_examples=25)
    @given(st.lists(st.integers(0, len(data)), max_size=5))
    def check(ends):
        past = PastConversation("a-1")
        for end in (*sorted(ends), len(data)):
            sample.path.write_bytes(data[:end])
            reader.read_on(stored, past)
        assert past == expected

    check()


def call_record(name, tool, arguments, cwd):
    if name == "claude":
        block = {"type": "tool_use", "name": tool, "input": arguments}
        return {"type": "assistant", "cwd": cwd, "message": {"content": [block]}}
    if name == "kimi":
        return {"event": {"type": "tool.call", "name": tool, "args": arguments | {"cwd": cwd}}}
    tool, given = tool.replace("Bash", "exec_command"), json.dumps(arguments | {"workdir": cwd})
    return {"type": "response_item", "payload": {"type": "function_call", "name": tool, "arguments": given}}


@each_cli
@pytest.mark.parametrize(
    ("tool", "folder", "is_unknown"),
    [
        ("Bash", "", False),
        ("Bash", "Beds", True),
        ("Agent", "", True),
        ("mcp__files__read", "", True),
        ("mcp__zenith__read_pane", "", True),
    ],
)
def test_another_agent_or_server_or_a_shell_elsewhere_may_read_anything(
    home, root, name, tool, folder, is_unknown
):
    sample = SAMPLES[name](home, "a-1", root).turn("Look", "Done", reads="A.md", writes="B.md")
    append(sample.path, [call_record(name, tool, {"command": "cat A.md"}, str(root / folder))])
    turn = whole(name, keeps_shown=True).turn
    assert (turn.has_unknown_reads, turn.commands) == (is_unknown, ["cat A.md"] * (tool == "Bash"))


@each_cli
def test_half_an_emoji_or_a_bad_time_costs_no_words(home, root, name):
    sample = SAMPLES[name](home, "a-1", root).turn("a HALF", "PAIR \\ud83d HALF", reads="A.md", result="HALF")
    data = sample.path.read_bytes().replace(b"HALF", rb"\ud83d").replace(b"PAIR", rb"\ud83c\udf31")
    sample.path.write_bytes(data.replace(b"2023-11-14T", b"never"))
    (turn,) = whole(name, keeps_shown=True).turns
    assert (turn.prompt, turn.answer, turn.read) == ("a \ufffd", "🌱 \\ud83d \ufffd", ["A.md"])
    assert "\ufffd" in turn.shown


def test_a_rewritten_transcript_is_read_afresh(home, root):
    sample = ClaudeSample(home, "a-1", root).turn("old", "answer")
    past = whole("claude")
    sample.path.write_text("")
    sample.turn("a new one", "and longer")
    reader_of("claude").read_on(reader_of("claude").find("a-1"), past)
    assert [turn.prompt for turn in past.turns] == ["a new one"]


def test_a_codex_fork_has_its_parents_turns_up_to_the_fork(home, root, monkeypatch):
    parent = CodexSample(home, "a-1", root).turn("before", "x")
    base = {"thread_id": "a-1", "end_byte_offset": parent.path.stat().st_size}
    parent.turn("after", "x")
    monkeypatch.setattr(CodexSample, "meta", {"history_base": base})
    CodexSample(home, "a-2", root).turn("forked", "x")
    assert [turn.prompt for turn in whole("codex", "a-2").turns] == ["before", "forked"]
    assert not whole("codex", "a-2").is_partial
    parent.path.unlink()
    assert whole("codex", "a-2").is_partial
    CodexSample(home, "a-1", root)  # its own parent
    assert whole("codex", "a-1").is_partial


def test_a_summary_of_unknown_turns_makes_a_conversation_partial(home, root):
    sample = ClaudeSample(home, "a-1", root)
    append(sample.path, [{"type": "user", "isCompactSummary": True, "message": {"content": "So far"}}])
    assert whole("claude").is_partial


def test_a_shell_command_that_the_user_typed_is_a_turn(home, root):
    text = "<user_shell_command>\n<command>\ncat A.md\n</command>\n<result>x</result>\n</user_shell_command>"
    origins = {"internal_chat_message_metadata_passthrough": {"content_item_kinds": ["shell.user_command"]}}
    message = {"type": "message", "role": "user", "content": [{"text": text}], **origins}
    append(CodexSample(home, "a-1", root).path, [{"type": "response_item", "payload": message}])
    origin = {"kind": "shell_command", "phase": "input"}
    message = {"content": [{"text": "<bash-input>\ncat A.md\n</bash-input>"}], "origin": origin}
    append(KimiSample(home, "a-1", root).path, [{"type": "context.append_message", "message": message}])
    message = {"content": "<bash-input>cat A.md</bash-input>"}
    append(ClaudeSample(home, "a-1", root).path, [{"type": "user", "rowSource": "local", "message": message}])
    assert [[turn.prompt for turn in whole(name).turns] for name in SAMPLES] == [["!cat A.md"]] * 3
