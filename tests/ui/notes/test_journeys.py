"""What a user does with notes, through a real terminal."""

import sys
from pathlib import Path

import pytest

from tests.support import scripted_agent
from tests.support.agent import put
from tests.support.app import running_app
from tests.support.session import Zenith
from tests.support.waiting import wait_for
from zenith_tui.terminal.inputs import LEFT, Mouse
from zenith_tui.ui.notes.reader import NoteReader
from zenith_tui.workspace.notes import autosave
from zenith_tui.workspace.notes.drafts import Drafts

SMALL = (80, 24)
RIGHT = 2
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell or PTY")


async def test_open_read_and_follow_links(vault: Path) -> None:
    async with running_app(vault, SMALL) as (app, user):
        open_note = app.workspace.open_note
        await app.workspace.index.wait()
        await user.command("o")
        await user.write("lyco")
        await user.matches("notes/switcher")
        await user.press("enter")
        await user.see("3 backlinks")
        await user.matches("notes/reader")
        await user.press("end")
        await user.click("Garden plan›Watering")
        await user.see("def litres")
        await user.press("home")
        await user.see("5 backlinks")
        await user.matches("notes/table")
        await user.press("t")
        await user.matches("notes/outline")
        await user.write("to do\r")
        await user.click("[ ] Build")
        await user.see("[✓] Build")
        await user.click("Rain barrel")
        await user.see("Create Rain barrel?")
        await user.press("escape")
        await user.click("5 backlinks")
        await user.matches("notes/backlinks")
        await user.write("spring\r")
        await user.see("Hard frost again")
        await user.until(lambda: "- [x] Build" in (vault / "Garden/Garden plan.md").read_text())
        await user.press("tab", "tab", "enter")
        await user.until(lambda: open_note.current == "Garden/Tomatoes.md")
        await user.press("backspace")
        await user.see("Hard frost again")
        await user.click("›")
        await user.until(lambda: open_note.current == "Garden/Tomatoes.md")


async def test_search_with_a_preview_and_private_notes(vault: Path) -> None:
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.index.wait()
        await user.command("/")
        await user.write("blossom")
        await user.matches("notes/search")
        await user.press("enter")
        await user.until(
            lambda: app.workspace.open_note.current == "Garden/Tomatoes.md" and len(app.screen_stack) == 1
        )
        await user.command("/")
        await user.write('"4-7-1-9"')
        await user.see("Nothing matches.")
        await user.press("escape")
        await user.command("o")
        await user.write("shed\r")
        await user.see("4-7-1-9")
        await user.see("private: hidden from agents")
        await user.write("eFirst ")
        await user.see("First # Shed lock")


async def test_search_counts_its_results_and_reaches_the_last(vault: Path) -> None:
    for number in range(70):
        (vault / f"Seed {number}.md").write_text("quinoa " + "pad " * number)
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.index.wait()
        await user.command("/")
        await user.write("quinoa")
        await user.see("70 results.")
        listing = app.screen.listing
        for shown in (23, 69):
            assert len(listing.entries) == shown
            listing.action_edge(1)
            await user.until(lambda shown=shown: len(listing.entries) > shown)
        assert len({hit.path for hit in listing.entries}) == 70
        assert listing.index == 68


async def test_the_first_results_fill_the_tallest_list(vault: Path) -> None:
    for number in range(70):
        (vault / f"Seed {number}.md").write_text("quinoa " + "pad " * number)
    async with running_app(vault, (160, 60)) as (app, user):
        await app.workspace.index.wait()
        await user.command("/")
        await user.write("quinoa")
        _, count_row = await user.see("70 results.")
        assert user.lines()[count_row - 1][:40].strip(" │")


@posix_only
def test_a_switcher_opened_before_the_first_indexing_fills(zenith: Zenith) -> None:
    put(zenith.root, {"Garden/Zucchini.md": "It needs room."})
    session = zenith.attach("-p", "shell", "--port", "0")
    session.see("menu")
    session.command("o")
    session.see("Zucchini")


async def test_the_tree_opens_renames_and_deletes(vault: Path) -> None:
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.index.wait()
        await user.command("e")
        await user.click("▸ Garden")
        await user.click("Beans")
        await user.see("2 backlinks")
        await user.matches("notes/tree")
        (vault / "Garden" / "Added [bold].md").write_text("x")
        await user.click("Added [bold]", RIGHT)
        await user.click("Delete")
        await user.click("[ Delete ]")
        await user.until((vault / ".trash/Garden/Added [bold].md").exists)
        await user.see_no("Added")
        await user.click("• Beans", RIGHT)
        await user.click("Rename")
        await user.write("Garden/Peas\r")
        await user.see("• Peas")
        await user.see("Garden/Peas.md")
        assert "[[Peas]]" in (vault / "Garden/Garden plan.md").read_text()


async def test_folders_tags_and_headings_are_renamed_and_notes_merged(root: Path) -> None:
    put(root, {"Box/a.md": "# Part\n#old\n", "Box.md": "[[Box/a#Part]] #old/x\n"})
    async with running_app(root, (100, 30)) as (app, user):

        async def answer(*exchanges: tuple[str, str]) -> None:
            for question, typed in exchanges:
                await user.see(question)
                await user.write(f"{typed}\r")

        async def palette(title: str) -> None:
            await user.command(":")
            await user.write(title)
            await answer((f"{title} ", ""))

        await app.workspace.open_note.open("Box/a.md")
        await user.command("e")
        await user.click("▾ Box", RIGHT)
        await user.click("Rename")
        await answer(("links follow", "Crate"))
        await user.see("Crate/a.md")
        await palette("Rename a tag")
        await answer(("which tag", "old"), ("New name", "new"), ("in 2 notes?", ""))
        await user.see("#new")
        await palette("Rename a heading")
        await answer(("which heading", ""), ("links follow", "Piece"))
        await user.see("Done: Rename the heading")
        await palette("Merge the note")
        await answer(("into which", "Box"), ("into Box.md?", ""))
        await user.until(lambda: app.workspace.open_note.current == "Box.md")
    assert (root / "Box.md").read_text() == "[[Box#Piece]] #new/x\n\n# Piece\n#new\n"


async def test_write_a_new_note_in_one_burst_of_keys(vault: Path) -> None:
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.index.wait()
        await user.command("o")
        await user.write("Ideas/New one\r# Title\r- [ ] 中文 see [[toma\r\rand [[Compost#")
        await user.see("Using it")
        await user.press("ctrl+s")
        await user.matches("notes/editor")
        await user.press("down", "enter", "ctrl+shift+left", "ctrl+x", "ctrl+z", "up", "up", "end")
        await user.paste("\r\ra\r\nb")
        await user.press("escape")
        await user.see("[ ] 中文 see Tomatoes")
        expected = "# Title\n\na\nb\n- [ ] 中文 see [[Tomatoes]]\n- [ ] and [[Compost#Using it]]"
        await user.until(lambda: (vault / "Ideas/New one.md").read_text("utf-8") == expected)
        assert app.clipboard == "]]"


async def test_outside_changes_merge_or_conflict(vault: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(autosave, "AUTOSAVE_SECONDS", 1000)
    (note := vault / "Day.md").write_text("Sunny today\n\nlast\n")
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.index.wait()
        await app.workspace.open_note.open("Day.md")
        await user.see("Sunny today")
        note.write_text("Sunny today\n\nlast\nfirst change\n")
        await user.see("first change")
        await user.press("e", "ctrl+shift+right")
        await user.write("Rainy")
        await user.see("Rainy today")
        note.write_text("Snowy today\n\nlast\nsecond change\n")
        await user.see("Resolve conflict")
        app.clear_notifications()
        await user.matches("notes/conflict")
        await user.click("Resolve conflict")
        await user.click("Keep mine")
        await user.until(lambda: note.read_text() == "Rainy today\n\nlast\nsecond change\n")


async def test_select_with_the_mouse_and_send_to_an_agent(vault: Path) -> None:
    scripted_agent.install()
    async with running_app(vault, (120, 24), ["scripted"], guard=False) as (app, user):
        await user.see("ready")
        await user.write("SAY Look in Garden/Garden plan.md or [[Beans]]\r")
        await user.click("plan.md")
        await user.see("Three raised beds")
        await user.click("[[Beans]]")
        (x, y), (end_x, end_y) = await user.see("kills them"), await user.see(", since a plant")
        await user.press(
            Mouse(x, y, LEFT), Mouse(end_x, end_y, LEFT, "move"), Mouse(end_x, end_y, LEFT, "release")
        )
        await user.click("kills them", RIGHT)
        await user.see("Summarize")
        assert app.workspace.open_note.buffer
        selected = app.workspace.open_note.buffer.selected_text
        assert (selected[:10], selected[-10:]) == ("kills them", "Pick often")
        await user.click("Send to an agent")
        await user.see("@Garden/Beans.md#L7-9")
        await app.workspace.open_note.open("Garden/Shed lock.md")
        await user.command("m")
        await user.see("it is private")
        assert "Shed" not in "".join(
            app.workspace.panes.focused.terminal.text() if app.workspace.panes.focused else []
        )


@posix_only
async def test_the_users_own_editor(vault: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VISUAL", """sh -c 'echo "from outside" >> "$0"'""")
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.index.wait()
        await app.workspace.open_note.open("Things to ask.md")
        await user.click("⋯")
        await user.matches("notes/menu")
        await user.click("Open in $EDITOR")
        await user.see("from outside")


async def test_a_long_note_scrolls_to_its_ends_and_finds(vault: Path) -> None:
    lines = "".join(f"- item {number}\n" if number % 50 else "\n# Part\n" for number in range(1, 12_000))
    (vault / "Long.md").write_text(f"{lines}\n{'wide ' * 3000}final")
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.open_note.open("Long.md", 10_201)
        assert (await user.see("• item 10001"))[1] == 2
        reader = app.query_one(NoteReader)
        first_parsed = reader.document.start
        assert first_parsed > 0
        while reader.buffer.top >= first_parsed:
            reader.scroll_rows(-140)
            await user.until(lambda: reader.ready)
        await user.press("home")
        await user.see("• item 1 ")
        await user.press("end")
        await user.see("final")
        await user.press("/")
        await user.write("ITEM 1777\r")
        await user.see("• item 1777 ")
        await user.press("e")
        await user.write("found")
        await user.see("- found")
        await user.press("ctrl+end")
        await user.write("!")
        await user.see("final!")


@posix_only
def test_typing_survives_a_killed_host(vault: Path, zenith: Zenith) -> None:
    import psutil

    session = zenith.attach("-p", "shell", "--port", "0")
    session.see("Shell")
    host = psutil.Process(zenith.json("status")["pid"])  # now, or the autosave might come first
    session.command("o")
    session.write("Draft\rnot yet saved")
    wait_for(lambda: any(b"not yet saved" in file.read_bytes() for file in Drafts(vault).files()))
    host.kill()
    session.wait()
    (vault / "Draft.md").write_text("")
    session = zenith.attach("--port", "0")
    session.see("not yet saved")
    session.see("Recovered unsaved typing")
    assert (vault / "Draft.md").read_text() == "not yet saved"


async def test_a_note_with_stray_bytes_is_shown_and_keeps_them_when_typed_in(vault: Path) -> None:
    (note := vault / "Old.md").write_bytes(data := "# Café ".encode() + b"\xe9 end\n\n\x93quoted\x94\n")
    async with running_app(vault, SMALL) as (app, user):
        await app.workspace.open_note.open("Old.md")
        await user.see("quoted")
        await user.press("e")
        await user.write("typed")
        await user.see("typed")
        await app.workspace.open_note.save()
    assert note.read_bytes() == data.replace(b"Caf", b"typedCaf")
