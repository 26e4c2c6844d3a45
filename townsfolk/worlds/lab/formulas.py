"""A lab file's formulas, and its texts with formulas in `{{ }}`. Both are Jinja, in the sandbox."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from random import Random
from statistics import fmean, median, mode
from typing import Any, NamedTuple

import jinja2
from jinja2 import nodes
from jinja2.parser import Parser

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import read_truth
from townsfolk.files.limits import PROMPT_STEPS
from townsfolk.files.metering import step_limit
from townsfolk.files.proxies import SafeFunction
from townsfolk.files.sandbox import FAILURES, Sandbox
from townsfolk.text.words import fold, listed, quoted

Scalar = bool | int | float | str
Datum = Scalar | tuple[Scalar, ...]
"""What a variable holds."""
Path = tuple[str, ...]
"""A name in a formula, such as `("last", "partner", "choice")`."""

_DECIMALS = 6
_DECIMALS_SHOWN = 4


class Missing(NamedTuple):
    """Stands for a name that has no value now."""

    reason: str


class Written(str):
    """What someone wrote, in quotation marks, so that no text can pass it off as the experimenter's.

    It equals the same words without the marks, in any letter case, and whatever ends them as a sentence.
    """

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and _bare(self) == _bare(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(_bare(self))

    def __bool__(self) -> bool:
        return bool(self[1:-1])

    def lower(self) -> "Written":
        return Written(super().lower())

    def upper(self) -> "Written":
        return Written(super().upper())

    def strip(self, chars: str | None = None) -> "Written":
        return self


def _bare(text: str) -> str:
    return fold(text[1:-1] if isinstance(text, Written) else text).rstrip(" .!?。")


class _No(str):
    """A text such as `no`, which Python would take for true in a condition."""

    __slots__ = ()

    def __bool__(self) -> bool:
        raise TypeError(f"the text {self!r} is neither true nor false; compare it, with ==")


Lookup = Callable[[Path], object]


def _total(numbers: Sequence[float]) -> float:
    """Unlike `sum`, it takes no second argument, with which it could join lists without limit."""
    return sum(numbers)


def _rounded(number: float, decimals: int = 0) -> float:
    """Halves go up, as people expect."""
    power = 10.0**decimals
    return float(math.floor(tidy(number * power) + 0.5) / power)


_FUNCTIONS: dict[str, Callable[..., object]] = {
    "sum": _total,
    "mean": fmean,
    "median": median,
    "mode": mode,
    "min": min,
    "max": max,
    "len": len,
    "abs": abs,
    "round": _rounded,
    "floor": lambda number: math.floor(tidy(number)),
    "ceil": lambda number: math.ceil(tidy(number)),
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "count": lambda values, wanted: list(values).count(wanted),
}
_DRAWS: dict[str, Callable[..., object]] = {
    "chance": lambda rng, probability: rng().random() < probability,
    "uniform": lambda rng, low, high: rng().uniform(low, high),
    "pick": lambda rng, values: rng().choice(values),
}


def tidy(number: float) -> float:
    """A number rounded so that it is the same on every machine, and whole if it can be."""
    number = round(float(number), _DECIMALS)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def in_order(values: Iterable[Datum]) -> list[Datum]:
    """Sorted, so that a value's place says nothing of whose it is."""
    return sorted(values, key=lambda each: (False, each) if isinstance(each, int | float) else (True, str(each)))


def as_text(value: object) -> str:
    """A value as people read it."""
    if isinstance(value, list | tuple):
        return listed([as_text(each) for each in value]) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:z.{_DECIMALS_SHOWN}f}".rstrip("0").rstrip(".")
    return str(value)


class _Arithmetic(Parser):
    def parse_pow(self) -> nodes.Expr:
        """As in mathematics, and unlike in Jinja, `-x**2` is negative and `2**3**2` is 512."""
        line = self.stream.current.lineno
        is_negative = self.stream.skip_if("sub")
        value = self.parse_unary(with_filter=not is_negative)
        if self.stream.skip_if("pow"):
            value = nodes.Pow(value, self.parse_pow(), lineno=line)
        return self.parse_filter_expr(nodes.Neg(value, lineno=line)) if is_negative else value


class _Formulas(Sandbox):
    def parse(self, source: str, name: str | None = None, filename: str | None = None) -> nodes.Template:
        """Functions get names of their own, so that `round` can be both the round's number and a function."""
        tree = _Arithmetic(self, source, name, filename).parse()
        for call in tree.find_all(nodes.Call):
            if isinstance(call.node, nodes.Name):
                if call.node.name not in (known := _FUNCTIONS | _DRAWS):
                    raise jinja2.TemplateSyntaxError(unknown("function", call.node.name, known), call.lineno)
                call.node.name = f"_{call.node.name}"
        return tree


_SANDBOX = _Formulas(PROMPT_STEPS, {"quoted": quoted}, finalize=as_text)
_SANDBOX.globals = {f"_{name}": SafeFunction(function) for name, function in _FUNCTIONS.items()}


class Template(NamedTuple):
    source: str
    compiled: jinja2.Template
    paths: tuple[Path, ...]
    """The names that it reads."""
    shown: tuple[Path, ...]
    """Those of them that a text always shows as they are, as in `{{ value }}`."""
    compared: tuple[tuple[Path, str], ...]
    """Each text that a name is compared with, as in `role == 'sender'`."""


@lru_cache(maxsize=4096)
def text_template(source: str) -> Template:
    """Raises `ValueError` for a text that cannot be compiled."""
    return _compiled(source, source)


@lru_cache(maxsize=4096)
def formula_template(source: str) -> Template:
    """Raises `ValueError` for a formula that cannot be compiled."""
    if "{{" in source or "%}" in source:
        raise ValueError(f"{quoted(source)} is a formula, and needs no braces; they are for formulas inside a text")
    return _compiled(source, f"{{% set formula_value = ({source}) %}}")


def _compiled(source: str, jinja: str) -> Template:
    try:
        free = {name for name in _SANDBOX.variables(jinja) if not name.startswith("_")}
        tree = _SANDBOX.parse(jinja)
        paths = tuple(dict.fromkeys(path for path in _paths(tree) if path[0] in free))
        printed = {_path(node) for part in tree.body if isinstance(part, nodes.Output) for node in part.nodes}
        shown = tuple(each for each in paths if each in printed)
        compared = tuple(each for each in _compared(tree) if each[0] in paths)
        return Template(source, _SANDBOX.from_string(jinja), paths, shown, compared)
    except (jinja2.TemplateSyntaxError, BadInput) as error:
        raise ValueError(f"{quoted(source[:200])} cannot be read: {error}") from None


def _compared(tree: nodes.Node) -> Iterator[tuple[Path, str]]:
    for test in tree.find_all(nodes.Compare):
        left, operator, right = test.expr, test.ops[0].op, test.ops[0].expr
        pairs = [(left, right), (right, left)] if operator in ("eq", "ne") else []
        pairs += [(left, each) for each in right.items] if isinstance(right, nodes.List | nodes.Tuple) else []
        for name, text in pairs:
            if isinstance(text, nodes.Const) and isinstance(text.value, str):
                yield _path(name), text.value


def _paths(node: nodes.Node) -> Iterator[Path]:
    if path := _path(node):
        yield path
    else:
        for child in node.iter_child_nodes():
            yield from _paths(child)


def _path(node: nodes.Node) -> Path:
    if isinstance(node, nodes.Getattr) and (start := _path(node.node)):
        return *start, node.attr
    return (node.name,) if isinstance(node, nodes.Name) and node.ctx == "load" else ()


def evaluate(formula: str, lookup: Lookup, rng: Callable[[], Random]) -> Datum:
    """A formula's value. `lookup` gives that of each name, and `rng` the stream for any draws."""
    return _run(formula_template(formula), lookup, rng, lambda module: _datum(module.formula_value))  # type: ignore[no-any-return]


def fill(text: str, lookup: Lookup, rng: Callable[[], Random]) -> str:
    """A text with its formulas worked out. The arguments are those of `evaluate`."""
    return str(_run(text_template(text), lookup, rng, str)).strip()


def _run(template: Template, lookup: Lookup, rng: Callable[[], Random], result: Callable[[Any], object]) -> Any:
    values: dict[str, Any] = {f"_{name}": SafeFunction(partial(draw, rng)) for name, draw in _DRAWS.items()}
    for path in template.paths:
        table, value = values, lookup(path)
        for scope in path[:-1]:
            table = table.setdefault(scope, {})
        if isinstance(value, Missing):
            value = _SANDBOX.undefined(f"{'.'.join(path)} has no value, since {value.reason}")
        elif isinstance(value, str) and read_truth(value) is False:
            value = _No(value)
        table[path[-1]] = list(value) if isinstance(value, tuple) else value
    try:
        with step_limit(PROMPT_STEPS):
            return result(template.compiled.make_module(values))
    except FAILURES as error:
        raise BadInput(f"{quoted(template.source[:200])} cannot be worked out: {error}") from None


def _datum(value: object) -> Datum:
    return tuple(map(_scalar, value)) if isinstance(value, list | tuple) else _scalar(value)


def _scalar(value: object) -> Scalar:
    if isinstance(value, float) and math.isfinite(value):
        return tidy(value)
    if isinstance(value, int | str):
        return str(value) if isinstance(value, _No) else value
    # An undefined value raises its own reason when it is made into text.
    raise TypeError(f"it gives {value}, which is no number, text, yes or no, or list of those")
