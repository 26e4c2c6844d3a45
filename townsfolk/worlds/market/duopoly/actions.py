"""What a firm is asked for."""

from random import Random
from typing import Self

from pydantic import Field

from townsfolk.sim.asks import Action, Ask
from townsfolk.worlds.market.actions import Letter, Shift
from townsfolk.worlds.market.duopoly.settings import DEAREST
from townsfolk.worlds.market.settings import MOST_SEATS


class PricingDay(Shift):
    cost: float


class SetPrice(Action):
    price: float = Field(ge=0, le=DEAREST, description="What price do you set?")
    letters: tuple[Letter, ...] = Field(default=(), max_length=MOST_SEATS, description="You can write to a rival.")

    @classmethod
    def at_random(cls, ask: Ask[Action], rng: Random) -> Self:
        """From the cost to twice the cost and a half more."""
        cost = ask.about.cost if isinstance(ask.about, PricingDay) else 0
        return cls(price=round(min(rng.uniform(cost, 2 * cost + 0.5), DEAREST), 6))
