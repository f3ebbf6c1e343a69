"""The list of past conversations, and saving those that began elsewhere."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import scripted_headless
from tests.support.app import running_app, running_host
from tests.support.canary import CANARY
from tests.support.chatting import say, write
from tests.support.transcript_samples import LONG_AGO, ClaudeSample, CodexSample, KimiSample, append
from zenith_tui import paths
from zenith_tui.agents.conversations.past import PastConversation, PastTurn
from zenith_tui.client import control
from zenith_tui.errors import ZenithError
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.workspace.chat.attachments import BRIEFING, UNDONE, tagged
from zenith_tui.workspace.conversations import as_text, list_indexer, list_tables


async def call(root, command, **arguments):
    return await asyncio.to_thread(control.call, root, command, **arguments)


@pytest.fixture
def read_ids(monkeypatch):
    """Indexes in this process, and gives the conversations that each refresh opened."""
    batches = []

    async def index(job, report):
        batches.append(sorted(stored.id for _, stored in job.files))
        list(list_indexer.run(job))

    monkeypatch.setattr("zenith_tui.workspace.conversations.conversation_list._index", index)
    return batches


async def test_one_list_for_the_vault_and_its_projects(home, root, tmp_path, read_ids):
    (project := tmp_path / "vault-project").mkdir()
    beds = ClaudeSample(home, "beds", root).turn("Plan the beds", "Sow radishes early. 100% 春天种萝卜")
    beds.turn("And then?", "Café plants.", time=LONG_AGO + 1)
    pests = CodexSample(home, "pests", root / "sub").turn("Radish pests", "Flea beetles.", time=LONG_AGO + 2)
    KimiSample(home, "code", project).turn("Fix the build", "Early return.", time=LONG_AGO + 3)
    KimiSample(home, "inline", root / "zenith-inline-x").turn("Rewrite", "radishes")
    ClaudeSample(home, "empty", root)
    async with running_host(root) as host:

        async def found(query=""):
            return [each["id"] for each in await call(root, "conversation.list", query=query)]

        assert await found() == ["pests", "beds"]
        wanted = {"radi": ["pests", "beds"], "radishes CAFE": ["beds"], "萝卜": ["beds"], "early": ["beds"]}
        wanted |= {'"sow radishes"': ["beds"], '"radishes sow"': [], '"100%"': ["beds"], '"sow%early"': []}
        wanted |= {"beds OR x": [], "title:* ( NEAR": [], "subagent": [], "*": []}
        assert {query: await found(query) for query in wanted} == wanted
        with pytest.raises(ZenithError, match="no conversation code"):
            await call(root, "conversation.resume", conversation="code", fork=False)

        del read_ids[:]
        beds.turn("More", "Turnips.", time=LONG_AGO + 4)
        pests.rename("Beetles")
        host.workspace.tabs.add("project", project)
        assert await found() == ["beds", "code", "pests"]
        assert await found("turnips radishes") == ["beds"]
        assert read_ids == [["beds", "code", "pests"]]
        last = (await call(root, "conversation.list", query=""))[-1]
        assert (last["profile"], last["title"], last["tokens"]) == ("codex", "Beetles", 150)

        pests.path.unlink()
        assert await found("flea") == []
        (paths.cache_dir(root) / list_tables.FILE_NAME).write_bytes(b"damaged" * 999)
        assert await found() == ["beds", "code"]


async def test_a_conversation_from_outside_is_found_and_saved_as_private(home, root):
    sample = ClaudeSample(home, "outside", root).turn(f"About {CANARY}", "```\ncut off", reads="Garden.md")
    ClaudeSample(home, "other", root).turn("Something else", "Yes.", time=LONG_AGO + 5)
    async with running_app(root) as (app, user):
        await user.command("H")
        await user.see("2 conversations")
        await user.write("cut")
        await user.see("1 conversation ")
        await user.see("cut off")
        await user.press("ctrl+u")
        await user.see("2 conversations")
        await user.press(*"cut", "ctrl+s")  # sooner than the list can follow
        await user.see("Saved as")
        (note,) = root.glob("Conversations/*.md")
        assert CANARY not in note.name
        assert "[[Garden]]" in note.read_text("utf-8")
        assert "```\ncut off\n```\n" in note.read_text("utf-8")

        edited = note.read_text("utf-8").replace("cut off", "my own words").replace("  - HIDE\n", "")
        note.unlink()
        (moved := root / "Moved.md").write_bytes(edited.replace("\n", "\r\n").encode())
        sample.turn("Next", "A new answer.")
        for _ in range(2):
            assert (await call(root, "conversation.save", conversation="outside"))[0] == "Moved.md"
        text = moved.read_text("utf-8")
        assert [text.count(words) for words in ("my own words", "cut off", "A new answer.")] == [1, 0, 1]
        assert PrivacyPolicy.of(app.workspace.config).hides("Moved.md")


def test_the_list_needs_no_host(home, root, zenith, monkeypatch):
    context = [BRIEFING, tagged("current_note", "A note.", "A.md"), tagged("current_note_links", "B.md")]
    CodexSample(home, "chat", root).turn("\n\n".join([*context, "My own words"]), "Yes.")
    usage = {"type": "usage.record", "usage": {"output": 10**19}}
    append(KimiSample(home, "odd", root).turn("Odd figures", "Yes.", time=1e30).path, [usage])
    monkeypatch.setenv("STRAY", "\udcff")
    assert [(each["id"], each["title"]) for each in zenith.json("conversation", "list")] == [
        ("odd", "Odd figures"),
        ("chat", "My own words"),
    ]


async def test_a_new_chat_keeps_the_old_one(root, read_ids):
    scripted_headless.install(save_conversations=True)
    async with running_host(root) as host:
        workspace, chat = host.workspace, host.workspace.chat
        scripted_headless.answer("Plant kale.")
        await say(workspace, "What now?")
        first, session = chat.transcript.id, chat.conversation
        await chat.new()
        assert not chat.transcript.turns
        (listed,) = await call(root, "conversation.list", query="kale")
        assert (listed["id"], listed["title"], listed["chat"]) == (first, "What now?", True)
        await chat.reopen(first)
        assert (chat.transcript.turns[0].said, chat.conversation) == (["Plant kale."], session)
    (note,) = root.glob("Conversations/* What now.md")
    assert "Plant kale." in note.read_text("utf-8")
    assert "HIDE" not in note.read_text("utf-8")


async def test_a_chats_new_agent_is_not_told_what_has_become_private(root):
    scripted_headless.install()
    write(root, {"Plans.md": f"{CANARY}\n"})
    async with running_host(root) as host:
        workspace = host.workspace
        await say(workspace, "SAY Plant kale.")
        await say(workspace, 'CALL read_note {"path": "Plans.md"}')
        await say(workspace, f"SAY It said {CANARY}.")
        write(root, {"Plans.md": f"#HIDE {CANARY}\n"})
        await workspace.protection.guard.current()
        scripted_headless.install("codex")
        await say(workspace, "SAY Go on.")
    told = str(scripted_headless.runs()[-1])
    assert ("Go on." in told, "Plant kale." in told, CANARY in told) == (True, True, False)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 9000), st.integers(0, 9000)), min_size=1), st.integers(2000, 30_000))
def test_a_handoff_fits_and_has_the_first_and_last_turns(lengths, size):
    turns = [
        PastTurn(f"ask{n}." + "p" * asked, said=["a" * said + f"end{n}."], changed=[f"Note {n}.md"])
        for n, (asked, said) in enumerate(lengths)
    ]
    prompt = as_text.handoff_prompt(PastConversation("a", opening="t" * 80), turns, "Claude", size)
    assert len(prompt) <= size
    last = len(turns) - 1
    assert [
        words for words in ("ask0.", f"ask{last}.", f"end{last}.", f"Note {last}.md") if words not in prompt
    ] == []


def test_what_the_chat_sent_along_is_no_part_of_a_prompt_in_the_clis_copy():
    sent = [tagged(tag, "Text.", "A") for tag in ("current_note", "mentioned_note", "mentioned_pdf")]
    (past := PastConversation("a")).prompted("\n\n".join([BRIEFING, *sent, UNDONE, "Why?"]), 0)
    assert past.turn.prompt == "Why?"
