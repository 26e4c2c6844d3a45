"""A table's cells as a template's variables. None of them can be taken for what it is not."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, Self

import jinja2
from jinja2.filters import sync_do_join

from townsfolk.files.cells import Cell, ListText, ObjectText, is_ambiguous, is_number, read_number, read_truth
from townsfolk.files.limits import PERSONA_STEPS
from townsfolk.files.sandbox import Sandbox
from townsfolk.text.words import fold

_RESERVED = ("self", "none", "true", "false", "and", "or", "not", "in", "is", "if", "else")


@lru_cache(maxsize=10_000)
def identifier(column: str) -> str:
    """`Bus Use` is `bus_use` in a template."""
    name = re.sub(r"\W+", "_", fold(column)).strip("_") or "_"
    return f"_{name}" if name[0].isdigit() or name in _RESERVED else name


def opening_truth(text: str) -> bool | None:
    """Like `read_truth`, but also for an option such as `Yes, always`."""
    return read_truth(re.split(r",(?! ?\d)", text)[0])


class Gap(jinja2.UndefinedError):
    """A template has used a missing value."""


class _Missing(jinja2.StrictUndefined):
    """Any use but `default` and `is defined` raises `Gap`, so that no branch can take it for a fact."""

    __round__ = __abs__ = __index__ = __format__ = jinja2.StrictUndefined._fail_with_undefined_error


class _NoItems(_Missing):
    """An empty list. It can be counted, tested and looped over, but there is nothing to show."""

    __iter__, __len__ = jinja2.Undefined.__iter__, jinja2.Undefined.__len__  # type: ignore[assignment]
    __bool__ = jinja2.Undefined.__bool__  # type: ignore[assignment]

    def __contains__(self, item: object) -> bool:  # type: ignore[override]
        return False


MISSING = _Missing(exc=Gap)


def is_blank(value: object) -> bool:
    """True for a variable that has nothing to show: a missing value, or an empty list."""
    return isinstance(value, _Missing)


def _tidied(value: object) -> object:
    """What a template prints for a value: 500 for 500.0, and 0.3 for 0.1 + 0.2."""
    return f"{value:.15g}" if isinstance(value, float) else value


def _on_numbers(operation: Callable[[Any, Any], Any], *, reflected: bool = False) -> Callable[..., Any]:
    """An operator of `Text`. It works on the number, unless the other side is a text that is no number."""

    def apply(cell: "Text", other: Any) -> Any:
        if isinstance(other, str) and not (isinstance(other, Text) and cell.is_number and other.is_number):
            pair = str(cell), str(other)
        else:
            pair = cell.number, other.number if isinstance(other, Text) else other
        return operation(*(pair[::-1] if reflected else pair))

    return apply


class Text(str):
    """A cell that reads as words, and may stand for a number: a code's label, `$1,200`, or plain text.

    Python would repeat a text that is multiplied, and find it unequal to every number. This refuses both.
    """

    code: Cell
    column: str

    @classmethod
    def of(cls, words: str, code: Cell, column: str) -> Self:
        made = cls(words)
        made.code, made.column = code, column
        return made

    @property
    def is_number(self) -> bool:
        return isinstance(self.code, int | float)

    @property
    def number(self) -> Any:
        if self.is_number:
            return self.code
        if (truth := read_truth(self)) is not None:
            return int(truth)
        cause = "is no number; mend the cell, list it in persona.missing, or compare it with a text in quotes"
        if is_number(self):
            cause = "is a number whose mark is in doubt; write decimals with a point, and thousands with no mark"
        # Jinja's `int` would turn a TypeError into 0.
        raise ArithmeticError(f'"{self}" in {self.column} {cause}')

    def __eq__(self, other: object) -> bool:
        if isinstance(other, bool):
            return bool(self) == other
        if isinstance(other, int | float):
            return bool(self.number == other)
        return isinstance(other, str) and fold(other) in (fold(self), fold(str(self.code)))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        if (truth := opening_truth(self)) is not None:
            return truth
        return self.code != 0 and fold(self) not in ("none", "never")

    def __iter__(self) -> Iterator[str]:
        raise TypeError(f'"{self}" in {self.column} is a text, and no list; make one of it with .split(", ")')

    def __float__(self) -> float:
        return float(self.number)

    def __int__(self) -> int:
        return int(self.number)

    def __round__(self, digits: int = 0) -> Any:
        return round(self.number, digits)

    __hash__ = str.__hash__
    __lt__, __le__, __gt__, __ge__ = map(_on_numbers, (operator.lt, operator.le, operator.gt, operator.ge))
    __add__, __radd__ = _on_numbers(operator.add), _on_numbers(operator.add, reflected=True)
    __sub__, __rsub__ = _on_numbers(operator.sub), _on_numbers(operator.sub, reflected=True)
    __truediv__, __rtruediv__ = _on_numbers(operator.truediv), _on_numbers(operator.truediv, reflected=True)
    __floordiv__, __mod__ = _on_numbers(operator.floordiv), _on_numbers(operator.mod)
    __mul__ = __rmul__ = _on_numbers(operator.mul)


class Items(ListText):
    """A list that reads as its text, and is otherwise a list: for `for`, `in`, `length`, `join` and `[0]`."""

    def __iter__(self) -> Iterator[Any]:
        return map(_item, self.items)

    def __len__(self) -> int:
        return len(self.items)

    def __contains__(self, item: object) -> bool:
        return fold(str(item)) in map(fold, self.items)

    def __getitem__(self, at: Any) -> Any:
        return list(self)[at]


class _Object(dict[str, object]):
    """An object within a list, whose fields a template can name."""

    def __str__(self) -> str:
        return ObjectText.of({key: each for key, each in self.items() if not is_blank(each)})


def _item(text: str) -> object:
    if not isinstance(text, ObjectText):
        return text
    return _Object({key: variable(key, each or None) for key, each in text.fields.items()})


def cell_sandbox() -> Sandbox:
    """The sandbox for templates over cells."""
    return Sandbox(PERSONA_STEPS, {"join": _join}, finalize=_tidied)


@jinja2.pass_eval_context
def _join(context: Any, items: Any, *given: Any, **named: Any) -> object:
    """Jinja's `join`, but an empty list still has nothing to show."""
    return items if is_blank(items) else sync_do_join(context, items, *given, **named)


def variable(column: str, value: Cell, words: str | None = None) -> object:
    """A cell for a template. `words` are how it reads, if that is not as its value does."""
    if value is None:
        return MISSING
    if isinstance(value, ListText):
        listed = Items(value)
        listed.items = value.items
        return listed if value.items else _NoItems(exc=Gap)
    if not isinstance(value, str):
        return value if words is None else Text.of(words, value, column)
    # A number among texts still counts as one, unless its mark is in doubt.
    number = None if is_ambiguous(value) else read_number(value)
    return Text.of(words or value, value if number is None else number, column)
