"""A tool's arguments: the JSON Schema that models read, and the check on what they send."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any, get_type_hints

import msgspec

from zenith_tui.errors import ZenithError

_LARGEST_STATED = 1_000_000


class Arguments:
    def __init__(
        self, tool: str, function: Callable[..., object], refused: Mapping[str, str], *, ignore_unknown: bool
    ) -> None:
        hints = get_type_hints(function, include_extras=True)
        declared = inspect.signature(function).parameters.values()
        parameters = [each for each in declared if each.name not in ("self", "call")]
        fields = [
            (each.name, hints[each.name], msgspec.NODEFAULT if each.default is each.empty else each.default)
            for each in parameters
        ]
        self._tool = tool
        self._refused = refused
        self._optional = {each.name for each in parameters if each.default is not each.empty}
        self._type = msgspec.defstruct(tool, fields, kw_only=True, forbid_unknown_fields=not ignore_unknown)

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        (root,), definitions = msgspec.json.schema_components([self._type], ref_template="{name}")
        return _plain(root, definitions)

    def check(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The keyword arguments for the tool's function."""
        for name, message in self._refused.items():
            if name in given:
                raise ZenithError(message)
        # Models send null for an argument that they mean to leave out, and numbers and lists in quotes.
        given = {
            k: self._unquoted(k, v) for k, v in given.items() if v is not None or k not in self._optional
        }
        try:
            return msgspec.structs.asdict(msgspec.convert(given, self._type, strict=False))
        except msgspec.ValidationError as error:
            raise ZenithError(f"{_in_plain_words(error)}. Call {self._tool}({self._signature()}).") from error

    def _unquoted(self, name: str, value: Any) -> Any:
        schema = self.schema["properties"].get(name, {})
        kinds = {each.get("type") for each in schema.get("anyOf", [schema])}
        if not isinstance(value, str) or "array" not in kinds:
            return value
        # Where text is valid too, `[1]` and `[]` may well be meant as text.
        items = list[str] if "string" in kinds else list[str | int | dict[str, Any]]
        with contextlib.suppress(msgspec.DecodeError, UnicodeError):
            return msgspec.json.decode(value, type=items) or value
        return value if "string" in kinds else [value]

    def _signature(self) -> str:
        return ", ".join(
            name
            + ("?" if name in self._optional else "")
            + (": " + "|".join(map(str, schema["enum"])) if "enum" in schema else "")
            for name, schema in self.schema["properties"].items()
        )


def _in_plain_words(error: msgspec.ValidationError) -> str:
    problem, _, argument = str(error).partition(" - at `$.")
    problem = problem.replace("Object contains unknown field", "There is no argument")
    problem = problem.replace("Object missing required field", "Give the argument").replace("enum ", "")
    return problem[:200] + (f" for `{argument[:80]}" if argument else "")


def _plain(schema: dict[str, Any], definitions: Mapping[str, Any]) -> dict[str, Any]:
    """The subset that every model API takes: no references, no null branches, a type on every enum."""
    schema = dict(schema)
    if "$ref" in schema:
        schema = definitions[schema.pop("$ref")] | schema
    if "anyOf" in schema:
        branches = [_plain(each, definitions) for each in schema.pop("anyOf") if each != {"type": "null"}]
        schema = (branches[0] if len(branches) == 1 else {"anyOf": branches}) | schema
    if "properties" in schema:
        schema["properties"] = {k: _plain(v, definitions) for k, v in schema["properties"].items()}
    if isinstance(schema.get("items"), dict):
        schema["items"] = _plain(schema["items"], definitions)
    if "enum" in schema and all(isinstance(choice, str) for choice in schema["enum"]):
        schema["type"] = "string"
    # Every turn of every agent pays for the tool list. What a model would assume is left to the check.
    for key in ("default", "minimum"):
        if not schema.get(key):
            schema.pop(key, None)
    if schema.get("maximum", 0) > _LARGEST_STATED:
        del schema["maximum"]
    for key in ("title", "additionalProperties"):
        schema.pop(key, None)
    return schema
