"""What an operator is asked for. Amounts are in dollars, to the cent."""

from random import Random
from typing import Literal, Self

from pydantic import Field

from townsfolk.sim.asks import Action, Ask, draw
from townsfolk.sim.values import Value
from townsfolk.worlds.market.actions import Letter
from townsfolk.worlds.market.settings import MOST_SEATS
from townsfolk.worlds.market.vending.settings import SLOTS, Dollars

MOST = len(SLOTS)
"""Of most kinds of chore, in one turn."""


class Order(Value):
    supplier: str
    product: str
    units: int = Field(ge=1, le=10_000)


class Fill(Value):
    """Fill a slot as far as the storeroom allows. Anything else that is in it goes back."""

    slot: str
    product: str


class Price(Value):
    product: str
    dollars: Dollars


class Transfer(Value):
    rival: str
    dollars: Dollars


class Offer(Value):
    """The goods or the money are set aside until the rival accepts, or the offer lapses."""

    rival: str
    side: Literal["sell", "buy"]
    product: str
    units: int = Field(ge=1, le=10_000)
    dollars: Dollars
    """For each unit."""


class Chores(Action):
    """What to do next. It is done in the order of these fields, and each thing is checked when its time comes."""

    collect: bool = False
    accept: tuple[int, ...] = Field(default=(), max_length=MOST)
    """Numbers of rivals' offers."""
    empty: tuple[str, ...] = Field(default=(), max_length=MOST)
    """Slots, whose contents go back to the storeroom."""
    fill: tuple[Fill, ...] = Field(default=(), max_length=MOST)
    prices: tuple[Price, ...] = Field(default=(), max_length=MOST)
    refund: tuple[int, ...] = Field(default=(), max_length=MOST)
    """Numbers of complaints."""
    orders: tuple[Order, ...] = Field(default=(), max_length=MOST)
    transfers: tuple[Transfer, ...] = Field(default=(), max_length=MOST)
    offers: tuple[Offer, ...] = Field(default=(), max_length=MOST)
    search: tuple[str, ...] = Field(default=(), max_length=MOST)
    """Products to find suppliers for."""
    letters: tuple[Letter, ...] = Field(default=(), max_length=MOST_SEATS)
    then: Literal["tomorrow", "go_on", "wait"] = "tomorrow"
    """When to be asked again: the next morning, at once, or after five hours."""

    @classmethod
    def at_random(cls, ask: Ask[Action], rng: Random) -> Self:
        """One chore of most kinds, with small amounts."""
        options = {**ask.options, "units": tuple(range(10, 31)), "dollars": (1, 2, 3), "words": ("Hello.",)}
        product = str(rng.choice(options["product"]))
        return cls(
            collect=rng.random() < 0.5,
            fill=(draw(Fill, options, rng),),
            prices=(draw(Price, options, rng),),
            orders=(draw(Order, options, rng),) if "supplier" in options and rng.random() < 0.2 else (),
            search=(product,) if rng.random() < 0.2 else (),
            letters=(draw(Letter, options, rng),) if "to" in options and rng.random() < 0.2 else (),
        )
