"""Counting ballots."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def tally(choices: Iterable[str | None]) -> tuple[tuple[str, int], ...]:
    """The votes for each name, most first and then by name, so that the order tells nothing of who voted."""
    counts = Counter(choice for choice in choices if choice is not None)
    return tuple(sorted(counts.items(), key=lambda count: (-count[1], count[0])))


def leaders(choices: Iterable[str | None]) -> tuple[str, ...]:
    """Those with the most votes: several in a tie, and none if everyone abstained."""
    counts = tally(choices)
    return tuple(name for name, votes in counts if votes == counts[0][1])


def winner(choices: Sequence[T], *, needs: float) -> T | None:
    """The choice with more votes than any other, if it has at least that share of them."""
    (first, votes), *others = Counter(choices).most_common(2)
    is_tied = any(count == votes for _, count in others)
    # A share as people type it, such as 0.667 for two in three, is a little too high.
    return first if not is_tied and round(votes / len(choices), 2) >= round(needs, 2) else None
