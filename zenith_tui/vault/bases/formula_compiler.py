"""Turns a formula into a function of a file, once for each run. Each node of its tree becomes a closure."""

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from time import monotonic

from zenith_tui.vault.bases import limits
from zenith_tui.vault.bases.base_files import File, Link, Tag
from zenith_tui.vault.bases.dates import Duration
from zenith_tui.vault.bases.functions import FUNCTIONS, as_file
from zenith_tui.vault.bases.limits import FormulaError, TimeLimit
from zenith_tui.vault.bases.methods import ANY_METHODS, FIELDS, METHODS
from zenith_tui.vault.bases.operators import BINARY, UNARY
from zenith_tui.vault.bases.regexp import Regexp
from zenith_tui.vault.bases.syntax import Node, parse_formula
from zenith_tui.vault.bases.values import Value, bounded, is_truthy, need_text, size_of, type_name

Compiled = Callable[[File], Value]
Variables = Mapping[str, list[Value]]
"""`value`, `index`, `acc` and `values`, each in a list of one that its loop fills."""

_LOOP_VARIABLES = {
    "filter": ("value", "index"),
    "map": ("value", "index"),
    "reduce": ("value", "index", "acc"),
}


class Compiler:
    def __init__(self, formulas: Mapping[str, str], this: File | None) -> None:
        self._sources, self._this = formulas, this
        self._time = TimeLimit()
        self._formulas: dict[str, Compiled] = {}
        self._results: dict[tuple[str, File], Value] = {}
        self._running: set[tuple[str, File]] = set()
        self._kept = 0
        """The size of all results, which stay in memory for the run."""

    def expression(self, source: str, variables: Variables | None = None) -> Compiled:
        """The function gives a `FormulaError` as its result, and does not raise it."""
        return self._guarded(self._compile_source(source, variables or {}))

    def column(self, name: str) -> Compiled:
        """As `expression`, for a name in a view's `order`, which may hold any character."""
        kind, dot, rest = name.partition(".")
        if not dot or kind not in ("note", "file", "formula"):
            kind, rest = "note", name
        return self._guarded(self._field(Node("name", kind), rest, {}))

    def _guarded(self, compiled: Compiled) -> Compiled:
        spent, start_cell = 0.0, self._time.start_cell

        def evaluate(file: File) -> Value:
            nonlocal spent
            if spent > limits.FORMULA_SECONDS:
                return limits.too_slow()
            start = start_cell()
            try:
                return compiled(file)
            except FormulaError as error:
                return FormulaError(*error.args)  # without the frames that it holds
            except RecursionError:
                return FormulaError("Formulas refer to each other too deeply.")
            except (ArithmeticError, ValueError, OSError):
                return FormulaError("A number or date is out of range.")
            finally:
                spent += monotonic() - start

        return evaluate

    def _compile_source(self, source: str, variables: Variables) -> Compiled:
        self._time.start_cell()
        try:
            return self._compile(parse_formula(source), variables)
        except FormulaError as error:
            return _failing(str(error))
        except RecursionError:
            return _failing("The formula nests too deeply.")

    def _compile(self, node: Node, variables: Variables) -> Compiled:
        kind, value, children, _ = node
        if kind in ("constant", "regexp"):
            constant = Regexp(value[0], value[1], self._time) if kind == "regexp" else value
            return lambda _: constant
        if kind == "name":
            return self._name(value, variables)
        if kind == "field":
            return self._field(children[0], value, variables)
        if kind == "index":
            return self._index(children[0], self._compile(children[1], variables), variables)
        if kind == "method" and value in _LOOP_VARIABLES:
            return self._loop(value, children, variables)
        parts = [self._compile(child, variables) for child in children]
        if kind == "items":
            return lambda file: bounded([part(file) for part in parts])
        if kind == "unary":
            apply, operand = UNARY[value], parts[0]
            return lambda file: apply(operand(file))
        if kind == "binary":
            return self._binary(value, *parts)
        return _call(value, parts) if kind == "call" else self._method(value, parts[0], parts[1:])

    def _name(self, name: str, variables: Variables) -> Compiled:
        if name in variables:
            slot = variables[name]
            return lambda _: slot[0]
        match name:
            case "file":
                return lambda file: file
            case "this":
                return lambda _: self._this
            case "note":
                return File.properties
        return lambda file: file.value_of(name)

    def _field(self, owner: Node, name: str, variables: Variables) -> Compiled:
        match owner:
            case Node("name", "note"):
                return lambda file: file.value_of(name)
            case Node("name", "formula"):
                return functools.partial(self._formula, name)
            case Node("name", "file") if name in FIELDS[File]:
                return FIELDS[File][name]
            case Node("name", "this"):
                return self._of_this(self._name(name, {}))
            case Node("field", "formula" | "file", (Node("name", "this"),)):
                return self._of_this(self._field(Node("name", owner.value), name, {}))
        compiled = self._compile(owner, variables)
        return lambda file: _field_of(compiled(file), name)

    def _of_this(self, compiled: Compiled) -> Compiled:
        """The same for every row."""
        once = functools.cache(lambda: None if self._this is None else compiled(self._this))
        return lambda _: once()

    def _index(self, owner: Node, key: Compiled, variables: Variables) -> Compiled:
        if owner.kind == "name" and owner.value in ("note", "formula", "this"):
            return lambda file: self._field(owner, need_text(key(file)), variables)(file)
        compiled = self._compile(owner, variables)
        return lambda file: _item_of(compiled(file), key(file))

    def _formula(self, name: str, file: File) -> Value:
        if (cell := (name, file)) in self._results:
            return self._results[cell]
        if name not in self._formulas:
            if name not in self._sources:
                raise FormulaError(f'The base has no formula "{name}".')
            self._formulas[name] = self._compile_source(self._sources[name], {})
        if cell in self._running:
            raise FormulaError(f'Formula "{name}" refers to itself.')
        self._running.add(cell)
        try:
            result = self._formulas[name](file)
        finally:
            self._running.discard(cell)
        self._kept += size_of(result)
        if self._kept > 4 * limits.LARGEST_ANSWER:
            raise FormulaError("The formulas' results are too large.")
        self._results[cell] = result
        return result

    def _binary(self, sign: str, left: Compiled, right: Compiled) -> Compiled:
        if sign == "&&":
            return lambda file: is_truthy(left(file)) and is_truthy(right(file))
        if sign == "||":
            return lambda file: is_truthy(left(file)) or is_truthy(right(file))
        apply, check_time = BINARY[sign], self._time.check

        def evaluate(file: File) -> Value:
            check_time()
            return apply(left(file), right(file))

        return evaluate

    def _method(self, name: str, owner: Compiled, arguments: list[Compiled]) -> Compiled:
        check_time = self._time.check
        found: dict[type, Callable[..., Value]] = {}

        def evaluate(file: File) -> Value:
            check_time()
            value = owner(file)
            if (method := found.get(type(value))) is None:
                method = found[type(value)] = _method_of(value, name, len(arguments), file)
            if len(arguments) == 1:  # the usual case, without a list
                return method(value, arguments[0](file))
            given = [argument(file) for argument in arguments]
            return method(value, *(bounded(given) if len(given) > 2 else given))

        return evaluate

    def _loop(self, name: str, children: tuple[Node, ...], variables: Variables) -> Compiled:
        _require_count(name, len(children) - 1, 1, 2 if name == "reduce" else 1)
        slots: dict[str, list[Value]] = {variable: [None] for variable in _LOOP_VARIABLES[name]}
        value_slot, index_slot, acc_slot = slots["value"], slots["index"], slots.get("acc", [None])
        owner, *initial = (self._compile(child, variables) for child in (children[0], *children[2:]))
        body, check_time = self._compile(children[1], {**variables, **slots}), self._time.check

        def evaluate(file: File) -> Value:
            if (items := owner(file)) is None:
                return None
            if type(items) is not list:
                raise _no_function(name, items)
            kept, size, result = [], 0, initial[0](file) if initial else None
            for index, item in enumerate(items):
                check_time()
                value_slot[0], index_slot[0], acc_slot[0] = item, float(index), result
                result = body(file)
                if name == "map":
                    limits.require_size(size := size + limits.ITEM_SIZE + size_of(result, 1))
                    kept.append(result)
                elif name == "filter" and is_truthy(result):
                    kept.append(item)
            return result if name == "reduce" else kept

        return evaluate


def _failing(message: str) -> Compiled:
    def fail(_: File) -> Value:
        raise FormulaError(message)

    return fail


def _call(name: str, arguments: list[Compiled]) -> Compiled:
    if name == "if":
        _require_count(name, len(arguments), 2, 3)
        test, then = arguments[:2]
        otherwise: Compiled = arguments[2] if len(arguments) == 3 else lambda _: None
        return lambda file: then(file) if is_truthy(test(file)) else otherwise(file)
    if (function := FUNCTIONS.get(name)) is None:
        raise FormulaError(f'Cannot find function "{name}".')
    _require_count(name, len(arguments), *_arity(function))
    if name in ("now", "today"):  # one moment for all rows
        moment = function(None)
        return lambda _: moment
    if len(arguments) == 1:
        return lambda file: function(file, arguments[0](file))
    return lambda file: function(file, *[argument(file) for argument in arguments])


def _method_of(value: Value, name: str, count: int, row: File) -> Callable[..., Value]:
    """A link also has the functions of its text, and a duration those of its milliseconds."""
    kind = str if type(value) is Tag else type(value)
    if method := METHODS.get(kind, {}).get(name) or ANY_METHODS.get(name):
        _require_count(name, count, *_arity(method))
        return method
    if value is None:
        return lambda *_: None
    if kind is Link and name in ("asFile", "linksTo"):
        of_file = _method_of(row, name, count, row)
        return lambda link, *more: (file := as_file(row, link)) and of_file(file, *more)
    if kind is Link and name in METHODS[str]:
        of_text = _method_of("", name, count, row)
        return lambda link, *more: of_text(link.destination, *more)
    if kind is Duration and name in METHODS[float]:
        of_number = _method_of(0.0, name, count, row)
        return lambda duration, *more: of_number(duration.total, *more)
    raise _no_function(name, value)


def _field_of(owner: Value, name: str) -> Value:
    if owner is None:
        return None
    if type(owner) is dict:
        if name in owner:
            return owner[name]
        return next((item for key, item in owner.items() if key.lower() == name.lower()), None)
    if (field := FIELDS.get(type(owner), {}).get(name)) is None:
        raise FormulaError(f'Cannot find "{name[:100]}" on type {type_name(owner)}')
    return field(owner)


def _item_of(owner: Value, key: Value) -> Value:
    if owner is None or key is None:
        return None
    if type(key) is float and isinstance(owner, list | str):
        return owner[int(key)] if key.is_integer() and -len(owner) <= key < len(owner) else None
    return _field_of(owner, need_text(key))


def _no_function(name: str, owner: Value) -> FormulaError:
    return FormulaError(f'Cannot find function "{name}" on type {type_name(owner)}')


@functools.cache
def _arity(function: Callable[..., Value]) -> tuple[int, float]:
    """The fewest and most arguments, besides the first parameter."""
    parameters = list(inspect.signature(function).parameters.values())[1:]
    named = [each for each in parameters if each.kind is not each.VAR_POSITIONAL]
    return sum(each.default is each.empty for each in named), len(named) if named == parameters else math.inf


def _require_count(name: str, count: int, fewest: int, most: float) -> None:
    if not fewest <= count <= most:
        raise FormulaError(f'Too {"few" if count < fewest else "many"} arguments for "{name}".')
