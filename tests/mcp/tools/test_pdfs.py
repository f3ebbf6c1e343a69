"""PDFs, as an agent meets them through the tools."""

import contextlib
import io
import re
import threading

import PIL.Image
import psutil
import pytest

from tests.support.agent import agent_in, contents, put
from tests.support.canary import CANARY
from tests.support.pdfs import SCAN, STAMPED_SCAN, endless_pdf, pdf
from tests.support.waiting import eventually
from zenith_tui import paths
from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Illustrated
from zenith_tui.vault.pdf import parser, protocol

SPEC = pdf("Overview of the pump", "Torque limits\nThe flange takes *40* Nm", SCAN, "", "Warranty terms")


async def test_pages_are_read_searched_and_never_edited(root):
    put(root, {"Papers/spec.pdf": SPEC, "Papers/Note.md": "The flange: [[spec.pdf#page=2]]"})
    async with agent_in(root) as agent:
        second = "[Page 2 of 5]\nTorque limits\nThe flange takes *40* Nm"
        assert await agent("read_note", path="[[spec.pdf#page=2]]") == f"[Papers/spec.pdf]\n{second}"
        assert await agent("read_note", path="Papers/spec.pdf", pages=2) == second
        assert await agent("read_note", path="Papers/spec.pdf", pages="4-") == (
            "[Page 4 of 5 is blank.]\n\n[Page 5 of 5]\nWarranty terms"
        )
        whole = await agent.result("read_note", path="Papers/spec.pdf")
        assert isinstance(whole, Illustrated)
        assert "[Page 3 of 5 has no text. Its picture follows.]" in whole.text
        [picture] = (PIL.Image.open(io.BytesIO(image.data)) for image in whole.images)
        red, green, _ = picture.getpixel((100, 100))
        assert red > 240 > 15 > green
        assert "its last is 5" in await agent.refused("read_note", path="spec.pdf", pages="6")
        for bad in ("0", "3-2", "two"):
            assert "counted from 1" in await agent.refused("read_note", path="spec.pdf", pages=bad)

        await agent.index.wait(None)
        await agent.index.wait_for_pdfs(None)
        hit = "[1] Papers/spec.pdf (page 2)\nTorque limits\nThe flange takes *40* Nm"
        assert await agent("search_vault", query="torque") == hit
        assert "Papers/spec.pdf#page=2:2: The flange" in await agent("grep_vault", pattern=r"\d+\* Nm")
        assert "Warranty" in await agent("read_notes", query="flange")
        assert "spec.pdf" not in await agent("obsidian_api", operation="notes")
        assert "spec.pdf" not in await agent("obsidian_api", operation="unresolved")

        await agent("vault_refactor", operation="replace", old="flange", new="rim", query="flange")
        assert "is a PDF" in await agent.refused(
            "str_replace", path="Papers/spec.pdf", old_str="PDF", new_str=""
        )
        moved = await agent("move_note", path="Papers/spec.pdf", new_path="Papers/pump.pdf")
        assert "broken" not in moved
        assert contents(root) == {"Papers/pump.pdf": SPEC, "Papers/Note.md": b"The rim: [[pump.pdf#page=2]]"}
        await agent("search_vault", query="rim")  # by its answer, the index knows of the move
        await agent.index.wait_for_pdfs(None)
        assert "Papers/pump.pdf (page 5)" in await agent("search_vault", query="warranty")


async def test_a_scan_with_a_stamp_or_a_comment_is_still_a_picture(root):
    put(root, {"a.pdf": pdf(STAMPED_SCAN, SCAN, "Short", comment="paid")})
    async with agent_in(root) as agent:
        result = await agent.result("read_note", path="a.pdf")
        assert len(result.images) == result.text.count("has more than this text. Its picture follows.") == 2
        assert result.text.endswith("[Page 3 of 3]\nShort\nComment: paid")


async def test_following_the_hints_gives_every_word_once(root):
    pages = [
        "\n".join(f"w{page}x{line}" for line in range(count)) for page, count in enumerate((5, 900, 60, 300))
    ]
    put(root, {"long.pdf": pdf(*pages)})
    async with agent_in(root, read_characters=2000) as agent:
        text, arguments = "", {}
        while arguments is not None:
            result = await agent("read_note", path="long.pdf", **arguments)
            assert len(result) <= 2000
            hint = re.search(r'\n\n\[Cut short.* pages="(.*)"(?:, offset=(\d+))?.*', result)
            text += re.sub(r"\[Page .*\]\n|\n\n\[Cut.*", "", result)
            arguments = hint and {"pages": hint[1], "offset": int(hint[2] or 0)}
        assert text.replace("\n", "") == "".join(pages).replace("\n", "")


async def test_bad_files_say_why_and_are_parsed_once(root, monkeypatch):
    monkeypatch.setattr(protocol, "MOST_CPU_SECONDS", 0.2)
    bad = {
        "locked.pdf": (pdf("text", encrypted=True), "is encrypted"),
        "cut.pdf": (SPEC[:90], "is damaged"),
        "page.pdf": (pdf("#HIDE", "refund").replace(b"[3 0 R", b"[0 0 R"), "is damaged at page 1"),
        "empty.pdf": (b"", "is damaged"),
        "endless.pdf": (endless_pdf(), "takes over"),
        "pages.pdf": (pdf(*[""] * (protocol.MOST_PAGES + 1)), "the limit is 5,000|takes over"),
        "huge.pdf": (b"%PDF", "is over 500 MB"),
    }
    put(root, {name: data for name, (data, _) in bad.items()} | {"good.pdf": SPEC})
    with (root / "huge.pdf").open("ab") as file:
        file.truncate(protocol.MOST_BYTES + 1)
    async with agent_in(root) as agent:
        for _ in range(2):
            for name, (_, why) in bad.items():
                assert re.match(f"{name} .*({why})", await agent_refusal(agent, name))
            monkeypatch.setattr(parser, "read_pages", None)
        await agent.index.wait(None)
        await agent.index.wait_for_pdfs(None)
        assert "good.pdf (page 2)" in await agent("search_vault", query="torque")
        assert "locked.pdf" in await agent("search_vault", query="locked")


async def test_an_endless_pdf_holds_up_no_other_and_ends_with_the_index(root):
    put(root, {"endless.pdf": endless_pdf(), "long.pdf": pdf(*["torque"] * 20), "A.md": "flange"})
    async with agent_in(root) as agent:
        assert "partial" in await agent("search_vault", query="flange")
        await eventually(lambda: agent.index.pdfs_waiting == 1)
        assert "long.pdf" in await agent("search_vault", query="torque")
        helpers = psutil.Process(agent.index._process.pid).children(recursive=True)
        assert helpers
    await eventually(lambda: not any(map(is_at_work, helpers)), 3)


def is_at_work(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


async def test_a_listing_does_not_wait_for_every_new_pdf(root, monkeypatch):
    put(root, {"old.pdf": SPEC, "new.pdf": pdf("#HIDE")})
    async with agent_in(root) as agent:
        await agent("read_note", path="old.pdf", pages=1)
        monkeypatch.setattr("zenith_tui.vault.view._LISTING_SECONDS", -1)
        monkeypatch.setattr(parser, "read_pages", None)
        assert await agent("view", path="") == "old.pdf\n[New PDFs may be missing. List again shortly.]"


async def test_listings_and_writes_wait_little_for_a_slow_pdf_which_is_parsed_once(root, monkeypatch):
    put(root, {"A.md": "", "slow.pdf": SPEC})
    parsed, may_finish = [], threading.Event()

    def slowly(place):
        parsed.append(place)
        may_finish.wait(30)
        return parser.ParsedPdf()

    monkeypatch.setattr("zenith_tui.vault.view._LISTING_SECONDS", 0.05)
    monkeypatch.setattr(parser, "read_pages", slowly)
    monkeypatch.setattr("zenith_tui.vault.view._WRITING_SECONDS", 0.05)
    async with agent_in(root) as agent:
        for _ in range(4):
            assert await agent("view", path="") == "A.md\n[New PDFs may be missing. List again shortly.]"
        assert "still being read" in await agent.refused("move_note", path="slow.pdf", new_path="b.pdf")
        may_finish.set()
        monkeypatch.setattr("zenith_tui.vault.view._LISTING_SECONDS", 30)
        assert (await agent("view", path=""), len(parsed)) == ("A.md\nslow.pdf", 1)


async def agent_refusal(agent, path: str) -> str:
    """`Agent.refused` would read the huge file."""
    with pytest.raises(ZenithError) as refusal:
        await agent("read_note", path=path)
    return str(refusal.value)


async def test_a_private_pdf_is_in_no_answer_and_no_cache(root):
    private = {
        "tagged.pdf": pdf(f"password {CANARY}", "The end #hide/deep"),
        "commented.PDF": pdf(f"password {CANARY}", comment="#HIDE"),
        "keyword.pdf": pdf(f"password {CANARY}", keywords="tax, #HIDE"),
        "with title.pdf": pdf(f"password {CANARY}", title="Tax #HIDE"),
        "questionnaire.pdf": pdf(f"password {CANARY}", field="#HIDE"),
        "described.pdf": pdf(f"password {CANARY}") + b"<dc:subject><rdf:li>#HIDE</rdf:li></dc:subject>",
        "embedded.md.pdf": pdf(f"password {CANARY} 1"),
        "Diary/listed.pdf": pdf(f"password {CANARY} 2"),
    }
    public = pdf("password radish, https://example.org/#HIDE and #hideout")
    put(
        root,
        private | {"open.pdf": public, "Secret.md": "#HIDE ![[embedded.md.pdf]]", "A.md": "[[tagged.pdf]]"},
    )
    async with agent_in(root, private_folders=["Diary"]) as agent:

        async def everything() -> str:
            answers = [
                await agent("search_vault", query="password"),
                await agent("search_vault", query="file:.pdf"),
                await agent("grep_vault", pattern="password"),
                await agent("read_notes", query="password"),
                await agent("get_workspace_files"),
                await agent("view", path=""),
            ]
            return "\n".join(answers)

        early = await everything()
        await agent.index.wait_for_pdfs(None)
        late = await everything()
        assert "Matching lines: 1," in late
        assert "radish" in late
        assert not re.search("|".join([CANARY, *private]), early + late)
        for name in private:
            for given in (name, f"[[{name.rpartition('/')[2]}#page=1]]"):
                missing = await agent.refused("read_note", path=given.replace(".", "q."))
                assert await agent.refused("read_note", path=given) == missing.replace("q.", ".")

        put(root, {"open.pdf": pdf("password radish #HIDE")})
        assert "radish" not in await everything()
        await agent.index.wait_for_pdfs(None)
        assert "open.pdf" not in await everything()
        await agent.index.wait_for_meaning(to_finish=False)  # which comes after the purge
    stored = b"".join(contents(paths.cache_dir(root)).values())
    assert CANARY.encode() not in stored
    assert b"radish" not in stored
