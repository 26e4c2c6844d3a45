"""Ways of deciding who speaks next."""

from collections.abc import Callable, Sequence
from typing import Any

from townsfolk.judges.base import Judge
from townsfolk.sim.asks import Ask, Bid
from townsfolk.sim.processes import Process
from townsfolk.sim.values import Value

Speak = Callable[[str], Process]

HIGHEST_BID = 4
"""As in Werewolf Arena, arXiv 2407.13943."""


def in_turn(seats: Sequence[str], speak: Speak, *, rounds: int, first: int = 0) -> Process:
    """Round the table, from the seat at `first`."""
    for turn in range(rounds * len(seats)):
        yield from speak(seats[(first + turn) % len(seats)])


def by_bidding(judge: Judge[Any], seats: Sequence[str], speak: Speak, *, turns: int, about: Value) -> Process:
    """The highest bidder speaks, with ties drawn by lot. The talk is over when nobody bids."""
    ask = Ask(Bid, about=about, fallback=Bid(bid=0), bid=range(HIGHEST_BID + 1))
    for _ in range(turns):
        bids = yield dict.fromkeys(seats, ask)
        highest = max(each.bid for each in bids.values())
        if not highest:
            return
        yield from speak(judge.rng("floor").choice([seat for seat in seats if bids[seat].bid == highest]))
