import asyncio
import json
from contextlib import asynccontextmanager
from unittest.mock import AsyncMock

import psutil
import pytest

from tests.support import scripted_headless as cli
from tests.support.agent import put
from tests.support.chatting import (
    GARDEN,
    answer_question,
    cards,
    finished,
    inline,
    notices,
    plant,
    say,
    select,
    write,
)
from tests.support.pdfs import pdf
from tests.support.served import serving
from tests.support.waiting import eventually
from zenith_tui import paths
from zenith_tui.config import Config
from zenith_tui.config.toml_files import change_toml
from zenith_tui.errors import ZenithError
from zenith_tui.workspace.chat import autosaved_record
from zenith_tui.workspace.chat.attachments import Attacher
from zenith_tui.workspace.chat.inline_commands import COMMANDS
from zenith_tui.workspace.folder_trust import DISTRUST, TRUST
from zenith_tui.workspace.workspace import Workspace

KINDS = ("claude", "codex", "kimi")


@asynccontextmanager
async def chatting(root, kind="claude", **settings):
    plant(root)
    for each in KINDS:
        cli.install(each, chat_profile=kind)
    async with serving(root, **settings) as served:
        yield served.workspace


def last_run():
    return cli.runs()[-1]


@pytest.mark.parametrize("kind", KINDS)
async def test_a_conversation_and_each_way_to_fail(root, kind):
    async with chatting(root, kind) as workspace:
        chat, title = workspace.chat, kind.title()
        assert (await say(workspace, "SAY Good morning.")).said == ["Good morning."]
        turn = await say(workspace, 'CALL create {"path": "New.md", "file_text": "fresh"}')
        assert [(card.tool, card.subject, card.state) for card in cards(turn)] == [
            ("create", "New.md", "done")
        ]
        assert (root / "New.md").read_text() == "fresh"
        assert (last_run()["resumed"], last_run()["prompt"]) == (chat.conversation, turn.prompt)

        for message, error in {
            "FAIL": f"{title} failed: The model is overloaded.",
            "LOGGED-OUT": f"{title} is not logged in. Run `{kind} ",
            "CRASH": f"{title} failed: TypeError: undefined is not a function",
        }.items():
            assert (await say(workspace, message)).error.startswith(error)
            assert chat.draft == message

        cli.forget_sessions()
        turn = await say(workspace, "SAY Still here.")
        assert (turn.said, last_run()["resumed"]) == (["Still here."], None)
        assert "no longer has this conversation" in notices(turn)
        assert "Good morning." in last_run()["prompt"]


async def test_a_missing_or_killed_cli_keeps_the_message_and_newer_typing(root):
    async with chatting(root) as workspace:
        turn = workspace.chat.send("KILL")
        workspace.chat.set_draft("typed meanwhile")
        assert (await finished(turn)).said == ["Half an ans"]
        assert turn.error.startswith(("Claude was killed (SIGKILL)", "Claude exited with status 9"))
        assert workspace.chat.draft == "KILL\n\ntyped meanwhile"

        change_toml(paths.user_profiles_dir() / "claude.toml", {"command": ["no-such-cli"]})
        assert "no-such-cli" in (await say(workspace, "Hello?")).error
        assert workspace.chat.draft == "Hello?"

        change_toml(paths.user_profiles_dir() / "codex.toml", {"command": "codex --oss"})
        workspace.config.override({"chat_profile": "codex"})
        assert "would ignore --oss" in (await say(workspace, "Hello?")).error

        workspace.config.override({"chat_profile": "shell"})
        assert "cannot chat" in (await say(workspace, "Hello?")).error


async def test_stop_ends_the_process_and_returns_a_waiting_message(root):
    async with chatting(root) as workspace:
        chat = workspace.chat
        first, second = chat.send("HOLD One two"), chat.send("SAY later")
        await eventually(lambda: first.said)
        with pytest.raises(ZenithError, match="still answering"):
            await chat.continue_in_pane()
        await chat.stop()
        assert (first.state, first.said, second.state) == ("stopped", ["One"], "stopped")
        assert (len(cli.runs()), chat.draft) == (1, "SAY later")
        assert not psutil.pid_exists(last_run()["pid"])
        assert workspace.clients.of_token(last_run()["env"]["ZENITH_TOKEN"]) is None


async def test_messages_keep_their_order_though_the_first_is_slow_to_prepare(root, monkeypatch):
    attach, last_is_ready = Attacher.attach, asyncio.Event()

    async def slow_for_the_first(self, actor, message):
        if message == "FAIL one":
            await last_is_ready.wait()
        attached = await attach(self, actor, message)
        last_is_ready.set()
        return attached

    monkeypatch.setattr(Attacher, "attach", slow_for_the_first)
    async with chatting(root) as workspace:
        workspace.chat.send("FAIL one")
        await say(workspace, "FAIL two")
        assert [run["prompt"][-3:] for run in cli.runs()] == ["one", "two"]
        assert workspace.chat.draft == "FAIL one\n\nFAIL two"


async def test_a_failed_save_is_reported_and_tried_again(root, monkeypatch):
    monkeypatch.setattr(autosaved_record, "RETRY_DELAY", 0.01)
    workspace = Workspace(Config(root))
    workspace.complete()
    workspace.chat.set_draft("unsent")
    (file := paths.state_dir(root) / "chat-draft.json").mkdir()
    for _ in range(2):
        assert "could not be saved" in (await workspace.save_all())[0]
    file.rmdir()
    await eventually(lambda: file.is_file() and "unsent" in file.read_text())
    assert await workspace.save_all() == []


async def test_it_outlasts_the_host_and_a_change_of_agent_until_new(root):
    async with chatting(root) as workspace:
        await say(workspace, "SAY Beans.")
        workspace.chat.set_draft("unsent")
    async with chatting(root) as workspace:
        chat = workspace.chat
        assert (chat.transcript.turns[0].said, chat.draft) == (["Beans."], "unsent")
        await say(workspace, "SAY Peas.")
        assert last_run()["resumed"] == chat.conversation

        workspace.config.override({"chat_profile": "codex"})
        await say(workspace, "SAY Leeks.")
        assert last_run()["resumed"] is None
        assert last_run()["prompt"].index("Beans.") < last_run()["prompt"].index("Peas.")

        await chat.new()
        await say(workspace, "SAY Kale.")
        assert (last_run()["resumed"], "Beans." in last_run()["prompt"]) == (None, False)

    (file := paths.state_dir(root) / "chat.json").write_text('{"format": 99}')
    (workspace := Workspace(Config(root))).complete()
    assert workspace.chat.transcript.turns == []
    assert file.with_suffix(".unreadable.json").read_text() == '{"format": 99}'


async def test_a_message_goes_with_its_notes_although_the_index_is_out_of_use(root):
    write(root, {"Plan [v2] x.md": "Sow early."})
    async with chatting(root) as workspace:
        await select(workspace, "Garden.md", "radish")
        await workspace.index.close()
        turn = await say(workspace, "See [[Plan [v2] x#Goal|this]]")
        assert turn.sent_with == ["Garden.md", "selection L3", "Plan [v2] x.md"]


async def test_a_linked_pdf_goes_with_a_message_or_the_user_is_told_why_not(root):
    files = {"spec.pdf": pdf("overview", "torque"), "tax.pdf": pdf("#HIDE canary"), "cut.pdf": b"%PDF"}
    put(root, files)
    async with chatting(root) as workspace:
        turn = await say(workspace, "See [[spec.pdf#page=2]], [[tax.pdf]] and [[cut.pdf]]")
        assert turn.sent_with[:2] == ["spec.pdf#page=2", "tax.pdf not sent"]
        assert turn.sent_with[2].startswith("cut.pdf not sent: cut.pdf is damaged")
        assert "[Page 2 of 2]\ntorque" in last_run()["context"]
        assert not any(word in last_run()["context"] for word in ("overview", "canary"))
        turn = await say(workspace, " ".join(f"[[spec.pdf#page=1&copy={number}]]" for number in range(12)))
        assert turn.sent_with[10:] == ["2 more not sent"]


async def test_what_goes_with_a_message(root):
    write(root, {"Secret.md": "#HIDE canary [[Garden]]"})
    async with chatting(root) as workspace:
        await select(workspace, "Garden.md", "radish")
        turn = await say(workspace, "Compare with [[Seeds]], [[Secret]] and [[Nothing]]")
        assert turn.sent_with == ["Garden.md", "selection L3", "1 link", "1 backlink", "Seeds.md"]
        assert all(text in last_run()["context"] for text in (GARDEN, "Diary.md", "Kept in the shed."))

        for setting, text in {"current_note": "radish", "links": "Seeds.md", "backlinks": "Diary.md"}.items():
            await say(workspace, "Hello")
            assert text in last_run()["prompt"]
            workspace.config.override({f"chat_{setting}": False})
            await say(workspace, "Hello")
            assert text not in last_run()["prompt"]

        workspace.config.override({"chat_current_note": True})
        await select(workspace, "Secret.md", "canary")
        assert (await say(workspace, "And this?")).sent_with == []
        assert "is private" in (await inline(workspace, "expand")).error
        await say(workspace, "What happened?")
        assert not any("canary" in run["prompt"] or "Secret.md" in run["prompt"] for run in cli.runs())


async def test_a_message_goes_without_links_while_the_index_is_broken(root, monkeypatch):
    async with chatting(root) as workspace:
        await workspace.open_note.open("Garden.md")
        monkeypatch.setattr(workspace.index, "ask", AsyncMock(side_effect=ZenithError("The disk is full.")))
        turn = await say(workspace, "Hello")
        assert (turn.state, turn.sent_with) == ("done", ["Garden.md"])


async def test_bash_is_off_by_default_and_asked_about_under_review(root):
    async with chatting(root) as workspace:
        await say(workspace, "Hello")
        assert "--tools=Skill,WebFetch,WebSearch,Agent" in last_run()["args"]
        workspace.config.override({"chat_bash": True, "chat_web_fetch": False, "chat_subagents": False})
        assert cards(await say(workspace, "BASH echo one"))[0].result == "one"
        assert "--tools=Skill,Bash,WebSearch" in last_run()["args"]

        workspace.config.override({"require_approval": True})
        workspace.outer.set_attached(True)
        turn = workspace.chat.send("BASH echo two > ran")
        (await eventually(lambda: workspace.reviews.pending))[0].reject()
        assert "rejected" in cards(await finished(turn))[0].result

        workspace.chat.send("BASH echo two > ran")
        await eventually(lambda: workspace.reviews.pending)
        await workspace.chat.stop()
        await eventually(lambda: not workspace.reviews.pending)
        assert not (root / "ran").exists()

        workspace.config.override({"chat_profile": "codex"})
        assert "cannot ask" in notices(await say(workspace, "Hello"))
        assert "features.shell_tool=false" in last_run()["args"]


async def test_a_vaults_hooks_are_asked_about_once_and_again_if_they_change(root):
    write(
        root,
        {
            ".claude/settings.json": '{"hooks": {"Stop": "one"}}',
            ".claude/commands/hi.md": "SAY Hi $ARGUMENTS",
        },
    )
    async with chatting(root) as workspace:
        assert (await say(workspace, "/hi there")).said == ["Hi there"]
        assert "--setting-sources=user" in last_run()["args"]
        workspace.outer.set_attached(True)
        for hook, choice, sources in (("two", TRUST, "user,project,local"), ("three", DISTRUST, "user")):
            write(root, {".claude/settings.json": json.dumps({"hooks": {"Stop": hook}})})
            turn = workspace.chat.send("Hello")
            assert hook in await answer_question(workspace, choice)
            await finished(turn)
            await say(workspace, "/hi again")
            assert f"--setting-sources={sources}" in last_run()["args"]
            assert (last_run()["prompt"] == "/hi again") == (choice == TRUST)


async def test_the_hooks_of_the_profiles_own_folder_are_asked_about(root):
    hook = '{"hooks": {"Stop": "./stop.sh"}}'
    write(root, {"Project/.claude/settings.json": hook, "Other/.claude/settings.json": hook})
    async with chatting(root) as workspace:
        workspace.outer.set_attached(True)
        for folder, choice, sources in (
            ("Project", TRUST, "user,project,local"),
            ("Other", DISTRUST, "user"),
        ):
            change_toml(paths.user_profiles_dir() / "claude.toml", {"cwd": folder})
            turn = workspace.chat.send("Hello")
            assert f"{folder}/.claude/settings.json" in await answer_question(workspace, choice)
            await finished(turn)
            assert f"--setting-sources={sources}" in last_run()["args"]
            assert last_run()["cwd"] == str(root / folder)
        change_toml(paths.user_profiles_dir() / "claude.toml", {"cwd": "Project"})
        await say(workspace, "Hello")
        assert "--setting-sources=user,project,local" in last_run()["args"]


async def test_an_inline_answer_is_reviewed_and_is_the_agents_own_entry_in_history(root):
    async with chatting(root, require_approval=True) as workspace:

        async def rewrite(old, new):
            await select(workspace, "Garden.md", old)
            turn = workspace.chat.run_inline(COMMANDS["rewrite"], f"SAY {new}")
            return turn, (await eventually(lambda: workspace.reviews.pending))[0]

        turn, review = await rewrite("radish", "beet")
        buffer, note = workspace.open_note.buffer, root / "Garden.md"
        review.reject()
        assert ((await finished(turn)).state, buffer.text) == ("failed", GARDEN)

        turn, review = await rewrite("radish", "beet")
        buffer.replace(0, 0, "Typed. ")
        review.approve()
        await finished(turn)
        assert note.read_text() == "Typed. " + GARDEN.replace("radish", "beet")
        buffer.replace(0, 0, "More. ")

        turn, review = await rewrite("March", "May")
        review.approve(review.proposal.differences[0].after.replace("May", "June"))
        await finished(turn)
        assert "More. Typed. # Garden\n\nSow beet in June." in note.read_text()
        entries = await workspace.vault.history.entries()
        assert [entry.who for entry in entries] == ["Rewrite (Claude)", "you"] * 2
        buffer.undo()
        assert "Sow beet in March." in buffer.text


async def test_inline_answers_land_while_the_user_types_and_the_chat_knows_of_them(root):
    async with chatting(root) as workspace:
        await select(workspace, "Garden.md", "radish")
        buffer = workspace.open_note.buffer
        turn = workspace.chat.run_inline(COMMANDS["rewrite"], "HOLD beetroot")
        await eventually(lambda: turn.said)
        buffer.replace(0, 0, "Typed.\n\n")
        await workspace.open_note.open("Seeds.md")
        cli.release()
        await finished(turn)
        expected = "Typed.\n\n" + GARDEN.replace("radish", "beetroot")
        await eventually(lambda: (root / "Garden.md").read_text() == expected)
        assert "--tools=" in last_run()["args"]
        assert last_run()["env"]["ZENITH_TOKEN"] == ""

        await say(workspace, "Why that?")
        assert all(text in last_run()["context"] for text in ("Rewrite", "Garden.md", "radish", "beetroot"))
        await say(workspace, "Thanks")
        assert "beetroot" not in last_run()["prompt"]


async def test_an_inline_command_that_comes_to_nothing_leaves_the_note_and_keeps_the_instruction(root):
    async with chatting(root) as workspace:
        chat, rewrite = workspace.chat, COMMANDS["rewrite"]
        with pytest.raises(ZenithError, match="Open one first"):
            chat.run_inline(rewrite)
        await workspace.open_note.open("Garden.md")
        with pytest.raises(ZenithError, match="Select it first"):
            chat.run_inline(rewrite)
        await select(workspace, "Garden.md", "radish")
        for instruction in ("FAIL", "KILL", "SILENT"):
            assert (await inline(workspace, "rewrite", instruction)).state == "failed"
            assert chat.unfinished_instruction(rewrite) == instruction
        turn = chat.run_inline(rewrite, "HOLD beetroot")
        await eventually(lambda: turn.said)
        await chat.stop()
        buffer = workspace.open_note.buffer
        assert (turn.state, buffer.text, buffer.anchors) == ("stopped", GARDEN, [])


async def test_a_note_made_private_since_is_left_out_of_a_follow_up(root):
    async with chatting(root) as workspace:
        await select(workspace, "Garden.md", "radish")
        await inline(workspace, "ask", "SAY It is red.")
        write(root, {"Garden.md": f"#HIDE\n{GARDEN}"})
        await say(workspace, "Go on")
        assert not any(word in last_run()["prompt"] for word in ("radish", "It is red", "Garden"))


async def test_a_profile_that_reads_and_writes_plain_text(root):
    script = "import sys; print('Heard', sys.stdin.read().splitlines()[-1])"
    profile = {"command": [psutil.Process().exe(), "-c", script], "headless": {"protocol": "text"}}
    change_toml(paths.user_profiles_dir() / "plain.toml", profile)
    async with chatting(root, "plain") as workspace:
        await select(workspace, "Garden.md", "radish")
        await inline(workspace, "custom", "this")
        assert "Sow Heard this in March." in workspace.open_note.buffer.text
