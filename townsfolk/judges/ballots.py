"""Counting ballots."""

from collections import Counter
from collections.abc import Iterable


def tally(choices: Iterable[str | None]) -> tuple[tuple[str, int], ...]:
    """The votes for each name, most first and then by name, so that the order tells nothing of who voted."""
    counts = Counter(choice for choice in choices if choice is not None)
    return tuple(sorted(counts.items(), key=lambda count: (-count[1], count[0])))


def leaders(choices: Iterable[str | None]) -> tuple[str, ...]:
    """Those with the most votes: several in a tie, and none if everyone abstained."""
    counts = tally(choices)
    return tuple(name for name, votes in counts if votes == counts[0][1])
