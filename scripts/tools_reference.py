"""Rewrite the tables of docs/tools.md from the registry."""

import re
from pathlib import Path

from zenith_tui.mcp.registry import Tool, tools_for

PAGE = Path(__file__).parents[1] / "docs" / "tools.md"
HEADINGS = {
    "shared": "For every client",
    "panes": "For panes",
    "chat": "For the chat",
    "ide": "On the IDE socket",
}


def row(tool: Tool) -> str:
    schema = tool.arguments.schema
    arguments = [f"`{name}{'' if name in schema['required'] else '?'}`" for name in schema["properties"]]
    description = re.sub(r"([|*<\[])(?=[^`]*(?:`[^`]*`[^`]*)*$)|(\|)", r"\\\g<0>", tool.description)
    return f"| `{tool.name}` | {', '.join(arguments)} | {description} |"


def updated_page() -> str:
    lines = []
    for audience, heading in HEADINGS.items():
        lines += [f"## {heading}", "", "| Tool | Arguments | What the model is told |", "|---|---|---|"]
        lines += [*(row(tool) for tool in tools_for(audience).values() if audience in tool.audiences), ""]
    page = PAGE.read_text(encoding="utf-8")
    return re.sub(r"(?s)(?<=<!-- tools -->\n).*(?=<!-- /tools -->)", lambda _: "\n".join(lines) + "\n", page)


if __name__ == "__main__":
    PAGE.write_text(updated_page(), encoding="utf-8")
