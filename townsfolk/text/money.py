"""Amounts of money in text: writing cents, and reading the prices that a letter names."""

import re
from collections.abc import Iterable

from townsfolk.text.words import fold

_NUMBER = r"(?:\d{1,9}(?:,\d{3})*(?:\.\d{1,9})?|\.\d{1,9})"
_AMOUNT = re.compile(
    rf"(?<![\w.,-])(?:\$ ?(?P<marked>{_NUMBER})"
    rf"|(?P<cents>{_NUMBER}) ?(?:¢|(?:c|cents?)\b)"
    rf"|(?P<named>{_NUMBER}) ?(?:\$|(?:usd|dollars?)\b)"
    rf"|(?P<bare>\d{{0,9}}\.\d{{1,9}}))(?!\.?\d| ?%)"
)
_CLAUSE_END = re.compile(r"[;!?]|\.(?!\d)")
_FOR = re.compile(r"[^,]{0,12}\b(?:for|per|on|an?)\b[^,]{0,25}")


def dollars(cents: int) -> str:
    """`$1,204.50`."""
    return f"{'-' * (cents < 0)}${abs(cents) // 100:,}.{abs(cents) % 100:02}"


def amounts_in(text: str) -> list[float]:
    """In dollars. A whole number counts only with a sign or word for money, since it may be a quantity."""
    return [_in_dollars(match) for match in _AMOUNT.finditer(fold(text))]


def prices_in(text: str, things: Iterable[str]) -> dict[str, float]:
    """The price that a text names for each thing, in dollars: `Cola at $0.60`, or `60 cents for cola`."""
    by_name = {fold(thing): thing for thing in things}
    names = "|".join(map(re.escape, sorted(by_name, key=len, reverse=True)))
    prices: dict[str, float] = {}
    for clause in _CLAUSE_END.split(fold(text)) if by_name else ():
        named = list(re.finditer(rf"(?<!\w)({names})(?:e?s)?(?!\w)", clause))
        amounts = list(_AMOUNT.finditer(clause))
        price_first = bool(named and amounts and _FOR.fullmatch(clause, amounts[0].end(), named[0].start()))
        for mention in named:
            before = [amount for amount in amounts if amount.start() < mention.start()]
            after = amounts[len(before) :]
            if nearest := before[-1:] if price_first else after[:1]:
                prices[by_name[mention[1]]] = _in_dollars(nearest[0])
    return prices


def _in_dollars(match: re.Match[str]) -> float:
    number = float(match[match.lastgroup or 0].replace(",", ""))
    return number / 100 if match.lastgroup == "cents" else number
