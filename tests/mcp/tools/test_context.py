import json
from pathlib import Path

import pytest

from tests.support.served import IdeClient, serving
from zenith_tui.vault.actor import Actor

NO_FILE = "No file is currently open."


@pytest.fixture(autouse=True)
def notes(root: Path) -> None:
    (root / "Public.md").write_text("first\nsecond line\n")
    (root / "Other.md").write_text("other\n")
    (root / "Secret.md").write_text("canary #HIDE\n")


def open_in_obsidian(root: Path, path: str) -> None:
    leaf = {"id": "a", "type": "leaf", "state": {"type": "markdown", "state": {"file": path}}}
    layout = {"main": {"type": "split", "children": [leaf]}, "active": "a"}
    (root / ".obsidian" / "workspace.json").write_text(json.dumps(layout))


async def next_selection(ide: IdeClient) -> dict[str, object]:
    return (await ide.receive(method="selection_changed"))["params"]


async def test_the_current_file_is_the_tiles_else_obsidians_and_never_private(root: Path) -> None:
    async with serving(root) as served:
        client, open_note = await served.client(), served.workspace.open_note
        assert await client.call("get_current_file") == NO_FILE
        for path in ("Secret.md", "Gone.md", "../outside.md", "Other.md"):
            open_in_obsidian(root, path)
            assert await client.call("get_current_file") == (
                NO_FILE if path != "Other.md" else "Current file: Other.md"
            )
        await open_note.open("Secret.md")
        assert await client.call("get_current_file") == NO_FILE
        assert await open_note.context_for_agents() is None
        await open_note.open("Public.md")
        assert open_note.buffer
        open_note.buffer.type("typed ")
        assert await client.call("get_current_file") == "Current file: Public.md"
        assert (root / "Public.md").read_text().startswith("typed first")
        open_note.buffer.type("#HIDE ")
        assert await open_note.is_private(open_note.buffer)


async def test_vault_open_shows_a_public_note_unless_the_user_is_typing(root: Path) -> None:
    async with serving(root) as served:
        workspace, open_note = served.workspace, served.workspace.open_note
        agent = await served.client(token=workspace.clients.issue_token(Actor("Agent")))
        hidden = await agent.call("vault_open", path="Secret.md")
        (root / "Secret.md").unlink()
        assert hidden == await agent.call("vault_open", path="Secret.md")
        assert open_note.current is None
        assert await agent.call("vault_open", path="public", line=2) == "Opened Public.md at line 2."
        assert open_note.buffer
        assert open_note.buffer.top == 6
        open_note.set_editing(True)
        open_note.buffer.type("x")
        await open_note.save()
        assert (await agent.call("vault_open", path="Other.md")).startswith("Not opened")
        assert open_note.current == "Public.md"


async def test_claude_hears_of_the_selection_and_of_nothing_private(root: Path) -> None:
    async with serving(root) as served:
        open_note = served.workspace.open_note
        await open_note.open("Public.md")
        assert open_note.buffer
        open_note.buffer.select(12, 2)
        ide = await served.ide()
        await ide.socket.send(json.dumps({"jsonrpc": "2.0", "method": "ide_connected", "params": {"pid": 1}}))
        assert await next_selection(ide) == {
            "text": "rst\nsecond",
            "filePath": str(root / "Public.md"),
            "fileUrl": (root / "Public.md").as_uri(),
            "selection": {
                "start": {"line": 0, "character": 2},
                "end": {"line": 1, "character": 6},
                "isEmpty": False,
            },
        }
        await open_note.open("Secret.md")
        open_note.buffer.select(0, 6)
        assert (await next_selection(ide)).keys() == {"text", "selection"}
        await open_note.open("Other.md")
        assert (await next_selection(ide))["filePath"] == str(root / "Other.md")
        (root / "Other.md").write_text("other #HIDE\n")
        told = await next_selection(ide)
        assert (told["text"], "filePath" in told) == ("", False)
