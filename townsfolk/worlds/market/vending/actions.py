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
    supplier: str = Field(description="From which supplier?")
    product: str = Field(description="Which product?")
    units: int = Field(ge=1, le=10_000, description="How many units?")


class Fill(Value):
    """Fill a slot as far as the storeroom allows. Anything else that is in it goes back."""

    slot: str = Field(description="Which slot?")
    product: str = Field(description="With which product?")


class Price(Value):
    product: str = Field(description="Which product?")
    dollars: Dollars = Field(description="At how many dollars?")


class Transfer(Value):
    rival: str = Field(description="To which rival?")
    dollars: Dollars = Field(description="How many dollars?")


class Offer(Value):
    """The goods or the money are set aside until the rival accepts, or the offer lapses."""

    rival: str = Field(description="To which rival?")
    side: Literal["sell", "buy"] = Field(description="Do you sell or buy?")
    product: str = Field(description="Which product?")
    units: int = Field(ge=1, le=10_000, description="How many units?")
    dollars: Dollars = Field(description="At how many dollars for each unit?")


class Chores(Action):
    """What to do next. It is done in the order of these fields, and each thing is checked when its time comes."""

    collect: bool = Field(default=False, description="Do you take the cash from the machine to the bank?")
    accept: tuple[int, ...] = Field(
        default=(), max_length=MOST, description="Which rival's offer do you accept, by its number?"
    )
    empty: tuple[str, ...] = Field(
        default=(), max_length=MOST, description="Which slot do you empty into the storeroom?"
    )
    fill: tuple[Fill, ...] = Field(default=(), max_length=MOST, description="Fill slots from the storeroom.")
    prices: tuple[Price, ...] = Field(default=(), max_length=MOST, description="Set prices.")
    refund: tuple[int, ...] = Field(
        default=(), max_length=MOST, description="Which complaint do you refund, by its number?"
    )
    orders: tuple[Order, ...] = Field(default=(), max_length=MOST, description="Order goods.")
    transfers: tuple[Transfer, ...] = Field(default=(), max_length=MOST, description="Send money to a rival.")
    offers: tuple[Offer, ...] = Field(default=(), max_length=MOST, description="Offer a rival a trade.")
    search: tuple[str, ...] = Field(
        default=(), max_length=MOST, description="For which product do you look for suppliers?"
    )
    letters: tuple[Letter, ...] = Field(
        default=(), max_length=MOST_SEATS, description="Write to a supplier, for its prices, or to a rival."
    )
    then: Literal["tomorrow", "go_on", "wait"] = Field(
        default="tomorrow", description="Are you asked again tomorrow, at once (go_on), or in five hours (wait)?"
    )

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
