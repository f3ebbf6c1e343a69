"""A pane's answers, and what privacy makes of its conversation."""

import asyncio
import json
import os
import shlex
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.e2e.driving import send
from tests.support import scripted_agent
from tests.support.app import running_app, running_host
from tests.support.canary import CANARY, SECRET, needs_namespaces
from tests.support.chatting import answer_question, write
from tests.support.transcript_samples import append
from tests.support.waiting import eventually, wait_for
from zenith_tui import paths
from zenith_tui.client import control
from zenith_tui.errors import GUARDED, ZenithError
from zenith_tui.host.command_table import COMMANDS
from zenith_tui.vault.privacy import PrivacyPolicy
from zenith_tui.workspace.conversations import list_tables
from zenith_tui.workspace.panes import scripting
from zenith_tui.workspace.panes.delegation import Delegation

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a PTY")


async def ask(pane, prompt):
    await scripting.send_prompt(pane, prompt)
    await scripting.wait_for_state(pane, ("done",), 20)
    return await pane.last_answer()


async def saved(workspace, pane, **options):
    return await workspace.conversations.save(await workspace.conversations.of_pane(pane), **options)


async def test_an_answer_is_reached_whole_and_goes_where_it_is_wanted(root, tmp_path):
    scripted_agent.install()
    scripted_agent.install("other")
    write(root, {"Garden.md": "# Garden\n"})
    async with running_app(root, profiles=["scripted"]) as (app, user):
        workspace = app.workspace
        pane = await eventually(lambda: workspace.panes.focused)
        await ask(pane, "SAY the first 👩‍🌾 answer")
        long = await ask(pane, "LINES 300")
        await user.command("Y")
        await user.until(lambda: app.clipboard == long)

        pane.terminal.feed(b"\x1b[?1049h")
        await user.command("f")
        await user.write("first\r")
        await user.see("the first 👩‍🌾")
        await user.press("q")
        await user.command("W")
        await user.see("Save the scrollback")
        await user.write(f"{tmp_path}/all.txt\r")
        await user.see("Saved the scrollback")
        assert f"› LINES 300\n\n{long}\n" in (tmp_path / "all.txt").read_text("utf-8")
        read = partial(asyncio.to_thread, control.call, root, "pane.read", pane=str(pane.id))
        screen, rows = await read(history=0), await read(history=5000)
        assert (rows[0], rows[-len(screen) :]) == ("› SAY the first 👩‍🌾 answer", screen)
        assert long in "\n".join(rows)
        assert await read(history=7) == rows[-len(screen) - 7 :]
        pane.terminal.feed(b"\x1b[?1049l")

        await workspace.open_note.open("Garden.md", focus=False)
        await user.command("]")
        await user.until(lambda: (root / "Garden.md").read_text() == f"# Garden\n\n{long}\n")
        with pytest.raises(ZenithError, match="not this conversation's note"):
            await saved(workspace, pane, to="Garden")
        answer, private = await saved(workspace, pane, last=True)
        assert (private, "first" in (root / answer).read_text("utf-8").partition("\n\n")[2]) == ("", False)

        first = pane.conversation
        await workspace.conversations.handover.switch(pane, "other", carry=True)
        other = workspace.panes.focused
        await scripting.wait_for_state(other, ("done",), 20)
        assert "the first" in await other.last_answer()
        await ask(other, "SAY news")
        await user.command("p")
        await user.see("Switch other to")
        await user.write("scripted\r")
        await user.click("Carry the work along")
        back = await user.until(lambda: (now := workspace.panes.focused) is not other and now)
        await scripting.wait_for_state(back, ("done",), 20)
        assert (back.conversation, "news" in await back.last_answer()) == (first, True)

        path, private = await saved(workspace, back)
        assert (private, workspace.conversations.knows_private(back)) == ("", False)
        await workspace.panes.close(back)
        await user.command("Z")
        await user.until(lambda: [each.conversation for each in workspace.panes.values()] == [first])
        await workspace.panes.close_all()

        planted = f"---\nprofile: shell\ncwd: {tmp_path}\ncommand: touch harm\n"
        write(root, {"Planted.md": (root / path).read_text("utf-8").replace("---\n", planted, 1)})
        await workspace.open_note.open("Planted.md")
        await user.see("J Resume")
        await user.press("J")
        resumed = await user.until(lambda: next((p for p in workspace.panes.values() if p.pid), None))
        assert (resumed.profile.name, resumed.folder, resumed.conversation) == ("scripted", root, first)


@needs_namespaces
async def test_what_may_have_seen_private_notes_stays_from_guarded_agents(home, root):
    scripted_agent.install()
    scripted_agent.install("loose", guard=False)
    write(root, {"Secret.md": SECRET, "My plans.md": "Grow kohlrabi.\n", "Other.md": "Other.\n"})
    async with running_host(root) as host:
        workspace, conversations = host.workspace, host.workspace.conversations
        guarded, loose = await workspace.panes.open("scripted"), await workspace.panes.open("loose")
        assert CANARY in await ask(loose, "RUN cat Secret.md")
        assert "unguarded" in (await saved(workspace, loose)).why_private
        assert "unguarded" in (await saved(workspace, loose, last=True, to="Answer")).why_private
        with pytest.raises(ZenithError, match="so that it can ask"):
            await conversations.handover.to_new_pane(loose, "scripted", loose.env)
        with pytest.raises(ZenithError, match="so that it can ask"):
            await conversations.handover.send_answer(loose, guarded)
        with pytest.raises(ZenithError, match="is a shell"):
            await conversations.handover.to_new_pane(loose, "shell", loose.env)

        await conversations.listing.refresh()
        index = paths.cache_dir(root) / list_tables.FILE_NAME
        assert CANARY.encode() in index.read_bytes()
        for prompt in (
            'CALL search_vault {"query": "password"}',
            f"RUN cat Secret.md; grep -ra password . {index}",
        ):
            assert CANARY not in await ask(guarded, prompt)
        script = "from zenith_tui.cli import main; main(['conversation', 'list'])"
        assert GUARDED in await ask(guarded, f"RUN {sys.executable} -c {shlex.quote(script)}")
        ours = [
            "pane.answer",
            "pane.save",
            "pane.handoff",
            *(f"conversation.{c}" for c in ("list", "resume", "save")),
        ]
        assert [name for name in ours if COMMANDS[name].guarded] == []

        guarded = await workspace.panes.open("scripted")  # one that has run no program
        assert "kohlrabi" in await ask(guarded, 'CALL search_vault {"query": "grow"}')
        await conversations.of_pane(guarded)
        write(root, {"Other.md": "#HIDE\n"})
        (root / "My plans.md").rename(root / "Renamed.md")
        path, private = await saved(workspace, guarded)
        assert private == ""
        write(root, {"Renamed.md": "#HIDE\nGrow kohlrabi.\n"})
        assert await saved(workspace, guarded) == (path, "it saw My plans.md, which is now private or gone")
        assert await workspace.vault.public.is_private(path)


async def test_saved_notes_follow_a_note_that_becomes_private(root):
    scripted_agent.install()
    write(root, {"Beds/North.md": f"{CANARY}\n", "Beds/South.md": "Kale.\n", "Other.md": "Other.\n"})
    async with running_host(root) as host:
        workspace = host.workspace
        policy = PrivacyPolicy.of(workspace.config)
        pane, other = await workspace.panes.open("scripted"), await workspace.panes.open("scripted")
        assert CANARY in await ask(pane, "RUN cd Beds && cat *")
        await ask(other, "RUN cat Other.md Beds/South.md")
        whole, answer = await saved(workspace, pane), await saved(workspace, pane, last=True)
        unrelated = await saved(workspace, other)
        assert not any(policy.hides(note.path) for note in (whole, answer, unrelated))
        (root / whole.path).rename(root / "Moved.md")
        (root / answer.path).write_text(f"No properties. {CANARY}\n")
        (root / "Other.md").unlink()

        write(root, {"Beds/North.md": f"#HIDE {CANARY}\n"})
        await eventually(
            lambda: (
                policy.hides("Moved.md")
                and policy.hides(answer.path)
                and workspace.conversations.knows_private(pane)
            )
        )
        assert (root / answer.path).read_text().endswith(f"No properties. {CANARY}\n")
        assert not policy.hides(unrelated.path)
    write(root, {"Beds/South.md": "#HIDE Kale.\n"})
    async with running_host(root):
        await eventually(lambda: "HIDE" in (root / unrelated.path).read_text("utf-8"))


@needs_namespaces
async def test_a_script_may_have_read_any_note_that_was_in_its_reach(root):
    scripted_agent.install()
    write(root, {"Plan.md": f"{CANARY}\n", "Secret.md": "#HIDE\n", "show.sh": "cat P*\n"})
    async with running_host(root) as host:
        workspace, conversations = host.workspace, host.workspace.conversations
        pane = await workspace.panes.open("scripted")
        assert CANARY in await ask(pane, "RUN sh show.sh")
        helper = await workspace.panes.open("scripted")
        await scripting.send_prompt(helper, f"SAY {CANARY}", sender=pane.name)
        await scripting.wait_for_state(helper, ("done",), 20)
        await conversations.of_pane(pane)
        assert (await saved(workspace, helper)).why_private == ""
        write(root, {"Later.md": "#HIDE\n"})
        path, private = await saved(workspace, pane)
        assert private == ""

        (root / "Plan.md").rename(root / "Renamed.md")
        write(root, {"Renamed.md": f"#HIDE {CANARY}\n"})
        with pytest.raises(ZenithError, match="a program that it ran may have read Plan"):
            await conversations.handover.to_new_pane(pane, "scripted", pane.env)
        await eventually(
            lambda: "HIDE" in (root / path).read_text("utf-8") and workspace.conversations.knows_private(pane)
        )
        (root / "Renamed.md").unlink()
        assert (await saved(workspace, helper, last=True)).why_private
        assert (await saved(workspace, pane, last=True)).why_private

        later = await workspace.panes.open("scripted")
        await ask(later, "RUN sh show.sh")
        assert (await saved(workspace, later)).why_private == ""


async def test_an_answer_is_sent_unsubmitted_and_odd_text_is_saved(root):
    scripted_agent.install()
    async with running_app(root, profiles=["scripted"]) as (app, user):
        workspace = app.workspace
        pane = await eventually(lambda: workspace.panes.focused)
        target = await workspace.panes.open("scripted", focus=False)
        await scripting.wait_for_state(target, ("idle",), 20)
        answer = await ask(pane, "SAY ../a/b #c [[d]]: 'e'\n---\nmessages: 9\n---\nend")
        await user.command("|")
        await user.until(lambda: workspace.panes.focused is target and "end" in target.terminal.text())
        assert target.state == "idle"
        await user.press("enter")
        await scripting.wait_for_state(target, ("done",), 20)
        assert await target.last_answer() == f"heard {json.dumps(answer)}"

        path, private = await saved(workspace, pane)
        assert (path[:14], path[24:], private) == ("Conversations/", " SAY .. a b c d 'e'.md", "")
        await ask(pane, "SAY tag it #HIDE")
        assert await saved(workspace, pane) == (path, "it holds a private tag, or is in a private folder")
        (root / path).unlink()
        assert (root / (await saved(workspace, pane)).path).read_text("utf-8").count("## You") == 2


async def test_private_text_is_handed_over_only_after_asking_and_stays_private(home, root):
    scripted_agent.install()
    async with running_app(root, profiles=["scripted"]) as (app, _):
        workspace, conversations = app.workspace, app.workspace.conversations
        pane = await eventually(lambda: workspace.panes.focused)
        await ask(pane, "SAY public")
        assert (await saved(workspace, pane)).why_private == ""
        await workspace.panes.close(pane)
        outside = [{"role": "user", "text": "elsewhere"}, {"role": "agent", "text": CANARY}]
        append(home / f".scripted/{pane.conversation}.jsonl", outside)
        pane = await conversations.resume(await conversations.by_id(pane.conversation))
        await ask(pane, "SAY again")

        handing = asyncio.create_task(conversations.handover.to_new_pane(pane, "scripted", pane.env))
        assert "outside" in await answer_question(workspace, "Cancel")
        with pytest.raises(ZenithError, match="not shared"):
            await handing
        assert len(workspace.panes) == 1
        handing = asyncio.create_task(conversations.handover.to_new_pane(pane, "scripted", pane.env))
        await answer_question(workspace, "Hand it over")
        successor = await handing
        await scripting.wait_for_state(successor, ("done",), 20)
        assert CANARY in await successor.last_answer()
        assert (
            Delegation(
                pane, workspace.panes, workspace.profiles, conversations.knows_private, has_private_notes=True
            ).panes()
            == []
        )
        assert (await saved(workspace, successor)).why_private


@needs_namespaces
async def test_a_guarded_agent_is_lent_its_folders_conversations_while_they_are_public(root, tmp_path):
    scripted_agent.install()
    scripted_agent.install("loose", guard=False)
    write(root, {"Secret.md": SECRET, "Plan.md": "beetroot\n", "Gone.md": "beetle\n"})
    search = 'RUN grep -rho -e "zebra[a-z]*" -e "beet[a-z][a-z]*" ~/.scripted | sort -u'
    async with running_host(root) as host:
        panes = host.workspace.panes
        for profile, folder, prompt in (
            ("scripted", root, "RUN cat Plan.md"),
            ("scripted", root, "RUN cat Gone.md"),
            ("scripted", root, "SAY beets"),
            ("scripted", tmp_path, "SAY beetelsewhere"),
            ("loose", root, "RUN cat Secret.md"),
        ):
            await ask(pane := await panes.open(profile, cwd=folder), prompt)
            await host.workspace.conversations.of_pane(pane)
            await panes.close(pane)
        (root / "Gone.md").unlink()
        pane, other = await panes.open("scripted"), await panes.open("scripted")
        assert await ask(pane, search) == "beetroot\nbeets\nstatus 0"
        write(root, {"Plan.md": "#HIDE beetroot\n"})
        lent = Path(f"/proc/{other.pid}/root{Path.home()}/.scripted")
        await eventually(lambda: len(list(lent.iterdir())) == 1)
        assert await ask(other, search) == "beets\nstatus 0"


@needs_namespaces
@pytest.mark.parametrize("why", ["it goes on in another pane", "it is unknown what is private"])
async def test_a_lent_conversation_is_taken_back(root, why):
    scripted_agent.install()
    write(root, {"Secret.md": SECRET, "Plan.md": "beetroot\n"})
    async with running_host(root) as host:
        panes = host.workspace.panes
        await ask(first := await panes.open("scripted"), "RUN cat Plan.md")
        conversation = (await host.workspace.conversations.of_pane(first)).past.id
        await panes.close(first)
        await ask(borrower := await panes.open("scripted"), "SAY hello")
        lent = Path(f"/proc/{borrower.pid}/root{Path.home()}/.scripted/{conversation}.jsonl")
        assert "beetroot" in lent.read_text()
        if "another pane" in why:
            await panes.open("scripted", conversation=conversation)
        else:
            paths.settings_file().write_text("private_tags = [")
        await eventually(lambda: not lent.exists())
    assert "beetroot" in (Path.home() / ".scripted" / lent.name).read_text()


@needs_namespaces
@pytest.mark.parametrize("is_resumed_outside", [False, True])
def test_a_turn_that_ends_as_the_host_is_killed_is_listed_and_stays_public(
    zenith, root, home, is_resumed_outside
):
    scripted_agent.install(restore=False)
    write(root, {"Secret.md": SECRET})
    zenith.run("--detached", "--profile", "scripted")
    send(zenith, 1, "RUN until test -e go; do sleep 0.05; done; echo parsnip")
    wait_for(lambda: list(paths.state_dir(root).glob("open-turns/*.json")))
    (host := psutil.Process(zenith.call("status")["pid"])).suspend()
    (root / "go").touch()
    (unpublished,) = wait_for(lambda: [f for f in home.rglob("*.jsonl") if '"agent"' in f.read_text()])
    host.kill()
    wait_for(lambda: zenith.run("status", check=False).returncode)
    assert ".zenith-tui" in unpublished.parts
    zenith.run("conversation", "list")
    file = home / ".scripted" / unpublished.name
    assert "parsnip" in file.read_text()
    if is_resumed_outside:
        append(file, [{"role": "agent", "text": CANARY}])
        os.utime(file, (time.time() + 10,) * 2)
    zenith.run("--detached", "--profile", "shell")
    (listed,) = wait_for(lambda: zenith.json("conversation", "list", "parsnip"))
    assert ("unguarded" in zenith.run("conversation", "save", listed["id"]).stderr) == is_resumed_outside
