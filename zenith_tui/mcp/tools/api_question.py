"""One call of `obsidian_api`: what its arguments name, and its answer cut into pages."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.registry import Call
from zenith_tui.mcp.tools.paging import FOOTER_ROOM, PARTIAL, fitting, rest_hint
from zenith_tui.vault import disk
from zenith_tui.vault.index.index_requests import FindFileIn, ResolveLink, SuggestPaths
from zenith_tui.vault.kinds import is_note
from zenith_tui.vault.links import parse_link
from zenith_tui.vault.moment import parse_day
from zenith_tui.wording import cut_to

TaskStatus = Literal["open", "done", "all"]

_LONGEST_LINE = 400


@dataclass(frozen=True)
class ApiQuestion:
    call: Call
    path: str
    query: str
    source: str
    keys: list[str]
    status: TaskStatus
    date: str
    offset: int
    limit: int | None
    sort: str
    since: str
    until: str
    view: str

    async def file(self) -> str:
        """The file that `path` names. One that is private fails just as one that is missing."""
        if not self.path:
            raise ZenithError("This operation needs `path`: a note's path or name.")
        index, target = self.call.index, parse_link(self.path).target
        located = disk.locate(self.call.index.root, self.path)
        await index.wait()
        await index.refresh([located] if is_note(located) else [])
        if found := await index.ask(ResolveLink(f"/{located}")) or await index.ask(ResolveLink(target)):
            return found
        raise ZenithError(
            f"Nothing in the vault is named {self.path}.{await suggestion(self.call, self.path)}"
        )

    async def folder(self) -> str | None:
        """The folder that `path` names, "" for the whole vault; None if it names a file."""
        located = disk.locate(self.call.index.root, self.path)
        is_folder = not located or await self.call.index.ask(FindFileIn(located)) is not None
        return located if is_folder else None

    async def only_folder(self) -> str:
        if (folder := await self.folder()) is None:
            raise ZenithError(
                f"{self.path} is not a folder with notes. Leave `path` out for the whole vault."
            )
        return folder

    def whole(self, title: str, lines: list[str]) -> str:
        return self.page(title, lines[self.offset :], len(lines))

    def page(self, title: str, lines: list[str], total: int) -> str:
        """`lines` start at `offset`."""
        cut = (cut_to(line, _LONGEST_LINE) for line in lines[: self.limit])
        shown = fitting(cut, self.call.room - FOOTER_ROOM - len(title))[0]
        footer = rest_hint(self.offset + len(shown), total) + [PARTIAL] * bool(self.call.index.progress)
        return "\n".join([f"{title}: {total or 'none'}", *shown, *footer])


async def suggestion(call: Call, path: str) -> str:
    near = await call.index.ask(SuggestPaths(path))
    return f" Did you mean: {', '.join(near)}?" if near else " Find it with search_vault."


def day_named(written: str, argument: str = "date") -> date:
    if (day := parse_day(written)) is None:
        raise ZenithError(f"`{argument}` must be YYYY-MM-DD, today, yesterday or tomorrow.")
    return day
