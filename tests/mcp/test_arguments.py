import json
from typing import Annotated, Literal

import jsonschema
import pytest
from msgspec import Meta

from zenith_tui.errors import ZenithError
from zenith_tui.mcp.arguments import Arguments
from zenith_tui.mcp.registry import tools_for


async def plant(
    call: object,
    bed: Annotated[str, Meta(description="Where.")],
    crop: Literal["kale", "radish"] = "kale",
    rows: int | None = None,
) -> str:
    return bed


ARGUMENTS = Arguments("plant", plant, {"code": "No code runs here."}, ignore_unknown=False)


def test_the_signature_is_the_schema():
    assert ARGUMENTS.schema == {
        "type": "object",
        "properties": {
            "bed": {"type": "string", "description": "Where."},
            "crop": {"type": "string", "enum": ["kale", "radish"], "default": "kale"},
            "rows": {"type": "integer"},
        },
        "required": ["bed"],
    }


def test_null_means_left_out_and_a_quoted_number_is_a_number():
    assert ARGUMENTS.check({"bed": "1", "crop": None, "rows": "3"}) == {"bed": "1", "crop": "kale", "rows": 3}


@pytest.mark.parametrize("given", [{}, {"bed": 1}, {"bed": "a", "row": 1}, {"bed": "a", "crop": "yam"}])
def test_a_wrong_call_is_shown_the_right_one(given):
    with pytest.raises(ZenithError, match=r"Call plant\(bed, crop\?: kale\|radish, rows\?\)"):
        ARGUMENTS.check(given)


def test_a_refused_argument_gets_its_own_message():
    with pytest.raises(ZenithError, match="No code runs here"):
        ARGUMENTS.check({"code": "x"})


def test_every_tool_has_a_description_and_a_plain_valid_schema():
    for tool in (tools_for("panes") | tools_for("chat") | tools_for("ide")).values():
        jsonschema.Draft202012Validator.check_schema(tool.arguments.schema)
        assert tool.description
        assert "$ref" not in json.dumps(tool.listing)


def test_each_audience_sees_only_its_own_tools():
    shared = set(tools_for("shared"))
    assert {"search_vault", "read_note", "vault_write"} <= shared
    assert set(tools_for("ide")) - shared == {"openDiff", "close_tab", "closeAllDiffTabs", "getDiagnostics"}
    assert set(tools_for("chat")) - shared == {"approve", "vault_open"}
    pane_tools = {"list_panes", "start_pane", "prompt_pane", "wait_for_pane", "read_pane"}
    assert set(tools_for("panes")) - shared == pane_tools | {"vault_open"}
