"""What a table's cell means: a number, a text, a list, or nothing."""

import ast
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date, time
from typing import Any, Self

from townsfolk.text.words import fold, one_line

Cell = str | int | float | None

_WHOLE = re.compile(r"[-+]?(?:0|[1-9]\d{0,14})(?:\.0+)?")
_DECIMAL = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,14})?\.\d+|\d(?=e[-+]))(?:e[-+]?\d\d?)?", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([, '’])\d{3}(?:\1\d{3})*(?:\.\d+)?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
"""`1,200` is twelve hundred in some countries, and a little over one in others."""
_CURRENCY = re.compile(r" ?[$€£¥₹] ?")
_TO_ASCII = str.maketrans("−０１２３４５６７８９．", "-0123456789.")
_SWAP_MARKS = str.maketrans(",.", ".,")
MISSING_MARKS = frozenset(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "#NULL!"])
"""How R, pandas, SQL and spreadsheets write that there is no value."""
_MISSING_NUMBER = re.compile(r"n\.?/?a\.?|nan|null|\.[a-z]?|[-–—?]+|#[\w/]+[!?]", re.IGNORECASE)
"""What says so only among numbers. `None` is not here, since it may mean zero."""
_YES = (
    "yes y true on 1 1.0 checked selected ja wahr waar oui vrai si sim verdadero verdadeiro vero tak да истина 是 はい"
)
_NO = "no n false off 0 0.0 unchecked nein falsch nee onwaar non faux nao falso nej nei nie нет ложь 否 いいえ"
_TRUTH = dict.fromkeys(_YES.split(), True) | dict.fromkeys([*_NO.split(), "not selected"], False)
_REGION_CODE = re.compile("[A-Z]{2}")
_LONGEST_LIST = 10_000
"""In characters."""


class ObjectText(str):
    """An object within a list. As text, it is `name: Tim; age: 4`."""

    fields: dict[str, str]

    @classmethod
    def of(cls, given: Mapping[Any, object]) -> Self:
        fields = {one_line(str(key)): one_line(cell_text(each)) for key, each in given.items()}
        made = cls("; ".join(f"{key}: {text}" for key, text in fields.items() if text))
        made.fields = fields
        return made


class ListText(str):
    """A cell that holds a list. As text, it is its items with commas between them."""

    items: tuple[str, ...]

    @classmethod
    def of(cls, items: Iterable[object]) -> Self:
        given = (ObjectText.of(each) if isinstance(each, dict) else one_line(cell_text(each)) for each in items)
        texts = tuple(filter(None, given))
        made = cls(", ".join(texts))
        made.items = texts
        return made


def cell_text(cell: object) -> str:
    """A value from a workbook, a DataFrame or JSON, as it would stand in a CSV file."""
    if isinstance(cell, date | time):
        return cell.isoformat().removesuffix("T00:00:00")
    if isinstance(cell, dict):
        return ObjectText.of(cell)
    if isinstance(cell, Iterable) and not isinstance(cell, str | bytes):
        return ListText.of(cell)
    return "" if cell is None else str(cell).strip()


def read_number(text: str, *, decimal_comma: bool = False) -> int | float | None:
    """The number in `1200`, `1,200.50` or `$1,200`. None for other text, and for a code such as `02134`."""
    text = _CURRENCY.sub("", text.translate(_TO_ASCII), count=1)
    text = text.translate(_SWAP_MARKS) if decimal_comma else text
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    return int(float(text)) if _WHOLE.fullmatch(text) else float(text) if _DECIMAL.fullmatch(text) else None


def read_truth(text: str) -> bool | None:
    """True for `yes`, `true` or `1`, and False for their opposites, also in other languages. None for other text."""
    return _TRUTH.get(fold(text))


def is_number(text: str) -> bool:
    """True if the text is a number with either decimal mark."""
    return read_number(text) is not None or read_number(text, decimal_comma=True) is not None


def is_amount(text: str) -> bool:
    """True for a number with a currency sign."""
    return bool(_CURRENCY.search(text)) and is_number(text)


def is_ambiguous(text: str) -> bool:
    """True if the text's one mark could be for decimals or for thousands."""
    return bool(_EITHER_WAY.fullmatch(_CURRENCY.sub("", text)))


def decimal_marks(texts: Iterable[str]) -> str:
    """The decimal marks that some cells show beyond doubt: `,` for `0,5`, and `.` for `0.5` or `1,200,000`."""
    marked = [text for text in set(texts) if ("," in text or "." in text) and not is_ambiguous(text)]
    fitting = (mark for mark in ".," if any(read_number(e, decimal_comma=mark == ",") is not None for e in marked))
    return "".join(fitting)


def missing_marks(column: Iterable[str]) -> set[str]:
    """The texts that stand for no value in a column."""
    rest = set(column) - MISSING_MARKS
    words = {text for text in rest if not _MISSING_NUMBER.fullmatch(text)}
    if 2 * sum(map(is_number, words)) > len(words):
        return set(MISSING_MARKS) | (rest - words)
    # Among codes for countries or continents, NA is Namibia or North America.
    return set(MISSING_MARKS - {"NA"} if rest and all(map(_REGION_CODE.fullmatch, rest)) else MISSING_MARKS)


def with_lists(column: Sequence[str]) -> Sequence[str]:
    """A column with its lists read, if all its cells are lists as JSON or pandas writes them: `["tea", "jam"]`."""
    if all(text in MISSING_MARKS or (text[0] + text[-1] == "[]" and len(text) < _LONGEST_LIST) for text in column):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [text if text in MISSING_MARKS else cell_text(ast.literal_eval(text)) for text in column]
    return column
