"""The stores of OpenCode, Gemini CLI and Copilot CLI, with the same short conversation in each."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.agents.launching import bare_env
from zenith_tui.agents.conversations.past import PastConversation
from zenith_tui.agents.conversations.readers import is_resumable, reader_for
from zenith_tui.agents.conversations.transcript_reader import holds_each_line
from zenith_tui.agents.profiles import Profiles

ID = "c39f9db8-ec80-4686-834c-469349a76201"
WHEN, SECONDS = "2027-01-04T00:00:00Z", 1799020800
NOTE = {"path": "Garden.md"}


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


def copilot(home, number):
    call = {"toolCallId": "c", "toolName": "zenith-read_note", "arguments": NOTE}
    events = [
        ("session.start", {"context": {"cwd": "/vault"}}),
        ("user.message", {"content": f"question {number}"}),
        ("tool.execution_start", call),
        ("tool.execution_complete", call | {"success": True, "result": {"content": "Sow thinly."}}),
        ("assistant.message", {"content": "a subagent's", "parentToolCallId": "c"}),
        ("assistant.message", {"content": 7}),
        ("session.usage_record", {"usage": {"inputTokens": 30, "cacheReadTokens": 25, "outputTokens": 5}}),
        ("assistant.message", {"content": f"answer {number}", "toolRequests": []}),
    ]
    records = ({"type": kind, "data": data, "timestamp": WHEN} for kind, data in events)
    append(home / f".copilot/session-state/{ID}/events.jsonl", *records)


def gemini(home, number):
    call = {
        "id": "c",
        "name": "mcp_zenith_read_note",
        "args": NOTE,
        "status": "success",
        "result": "Sow thinly.",
    }
    calling = {"id": f"a{number}", "type": "gemini", "content": "", "tokens": {"total": 30, "cached": 20}}
    append(
        home / f".gemini/tmp/vault/chats/session-2027-01-04T00-00-{ID[:8]}.jsonl",
        {"sessionId": ID},
        {"type": "user", "content": [{"text": "<session_context>Today…"}]},
        {"type": "user", "content": [{"text": f"question {number}"}], "timestamp": WHEN},
        calling,
        calling | {"toolCalls": [call]},
        {"type": "user", "content": [{"functionResponse": {}}]},
        {"type": "gemini", "content": 7},
        *[{"id": f"b{number}", "type": "gemini", "content": f"answer {number}"}] * 2,
    )
    (home / ".gemini/tmp/vault/.project_root").write_text("/vault")


def opencode(home, number):
    (folder := home / ".local/share/opencode").mkdir(parents=True, exist_ok=True)
    state = {"status": "completed", "input": NOTE, "output": "Sow thinly."}
    answer = [{"type": "tool", "tool": "zenith_read_note", "state": state}, {"type": "text", "text": 7}]
    messages = [
        ({"role": "user"}, [{"type": "text", "text": f"question {number}"}]),
        ({"role": "assistant", "finish": "stop"}, [*answer, {"type": "text", "text": f"answer {number}"}]),
    ]
    with closing(sqlite3.connect(folder / "opencode.db")) as db, db:
        db.executescript("""CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, time_updated, directory,
            title, parent_id, tokens_input, tokens_output, tokens_reasoning, tokens_cache_write);
            CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
            CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_updated, data)""")
        session = "REPLACE INTO session VALUES (?, ?, '/vault', 'New session - today', NULL, ?, 0, 0, 0)"
        db.execute(session, (ID, number, 10 * number))
        for place, (message, parts) in enumerate(messages):
            at = SECONDS * 1000 + (number - 1) * 10 + place
            db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (at, ID, at, at, json.dumps(message)))
            rows = [(n, at, ID, at, json.dumps(part)) for n, part in enumerate(parts)]
            db.executemany("INSERT INTO part VALUES (?, ?, ?, ?, ?)", rows)


@pytest.mark.parametrize("add_turn", [opencode, gemini, copilot])
def test_it_is_found_and_read_on_as_it_grows(home, add_turn):
    recipe = Profiles().get(add_turn.__name__).conversation
    reader, past = reader_for(recipe, bare_env()), PastConversation(ID, keeps_shown=True)
    assert not is_resumable(recipe, bare_env(), ID)
    for number in (1, 2, 3):
        add_turn(home, number)
        (stored,) = reader.stored()
        reader.read_on(stored, past)
        reader.read_on(stored, past)
    assert (stored.id, past.cwd, past.title, past.tokens) == (ID, "/vault", "question 1", 30)
    assert [(turn.prompt, turn.answer, turn.read, turn.ended) for turn in past.turns] == [
        (f"question {number}", f"answer {number}", ["Garden.md"], True) for number in (1, 2, 3)
    ]
    assert not past.turn.has_unknown_reads
    assert (past.turns[0].time, "Sow thinly." in past.turn.shown) == (SECONDS, True)
    assert [is_resumable(recipe, bare_env(), each) for each in (ID, f"{ID[:-1]}f", "*")] == [
        True,
        False,
        False,
    ]


def test_a_gemini_session_without_a_prompt_and_a_damaged_database_are_passed_over(home):
    append(home / f".gemini/tmp/v/chats/session-1-{ID[:8]}.jsonl", {"sessionId": ID})
    append(home / ".local/share/opencode/opencode.db", "not a database" * 100)
    for name in ("gemini", "opencode"):
        assert not list(reader_for(Profiles().get(name).conversation, bare_env()).stored())


def test_opencode_has_seen_only_what_its_calls_on_that_file_hold(home):
    opencode(home, 1)
    reader = reader_for(Profiles().get("opencode").conversation, bare_env())
    (stored,) = reader.stored()
    records = reader.records_naming(stored, "Garden.md")
    assert holds_each_line(records, b"Sow thinly.\n")
    assert not holds_each_line(records, b"Sow thinly.\nanswer 1\n")
