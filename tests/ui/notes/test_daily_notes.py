import asyncio
from datetime import date, timedelta
from pathlib import Path

from click.testing import CliRunner

from tests.support.agent import put
from tests.support.app import running_app
from zenith_tui.cli.capture import capture


async def test_a_day_with_daily_notes_templates_and_tags(tmp_path: Path) -> None:
    root, today = tmp_path / "vault", date.today()
    last_week, note = today - timedelta(7), root / f"Days/{today}.md"
    put(root, {".obsidian/daily-notes.json": '{"folder": "Days", "template": "Templates/Day"}'})
    put(root, {"Templates/Day.md": "Log of {{title}}\n", f"Days/{last_week}.md": "Long ago #work/garden"})

    async def captured(*words: str, piped: str = "") -> str:
        result = await asyncio.to_thread(CliRunner().invoke, capture, ["--vault", str(root), *words], piped)
        return result.output

    assert await captured("- [ ] phone home") == f"Days/{today}.md\n"
    assert "No such option" in await captured("--valt", "x")
    async with running_app(root, (80, 24)) as (app, user):
        await app.workspace.index.wait()
        await user.command("y")
        await user.see("phone home")
        await captured(piped="- piped\n")
        await user.see("piped")
        assert note.read_text() == f"Log of {today}\n- [ ] phone home\n- piped\n"
        await user.command("-")
        await user.click(f"Go to {last_week}")
        await user.see("Long ago")
        await user.command("o")
        await user.write("2031-05-06\r")
        await user.see("Log of 2031-05-06")
        await user.write("#gar")
        await user.see("#work/garden")
        await user.write("\t\r")
        await user.command("I")
        await user.see("Insert a template")
        await user.press("enter")
        await user.see_no("Insert a template")
        await user.until(lambda: app.workspace.open_note.buffer.text.count("Log") == 2)
        await user.command("O")
        await user.see("from a template")
        await user.press("enter")
        await user.see("Name of")
        await user.write("Idea\r")
        await user.see("Log of Idea")
        expected = "Log of 2031-05-06\n#work/garden\nLog of 2031-05-06\n"
        await user.until(lambda: (root / "Days/2031-05-06.md").read_text() == expected)
        put(tmp_path, {"shared.json": '{"items": [{"path": "Idea.md"}]}'})
        (root / ".obsidian/bookmarks.json").symlink_to(tmp_path / "shared.json")  # so it cannot follow
        await app.workspace.open_note.move("Idea.md", "Plan")
        await user.see("bookmark of Idea.md")
