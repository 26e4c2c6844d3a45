"""What is told in the duopoly."""

from townsfolk.sim.events import Event
from townsfolk.text.words import listed
from townsfolk.worlds.market.duopoly.settings import LogitDemand


class Terms(Event):
    """Told at the start, and again when something in it changes."""

    firms: tuple[str, ...]
    cost: float
    mail: bool
    demand: LogitDemand | None

    def describe(self) -> str:
        text = f"{listed(self.firms)} sell the same kind of product, at a cost of {self.cost:g} a unit."
        if demand := self.demand:
            text += (
                " At the price p a firm sells exp((a - p)/mu) / (the sum of that over all firms + exp(a0/mu)), "
                f"where a = {demand.a:g}, a0 = {demand.a0:g} and mu = {demand.mu:g}."
            )
        return text + (" They can write to each other." if self.mail else " They cannot write to each other.")


class Solved(Event):
    """Told to nobody, whenever the terms change."""

    demand: LogitDemand
    nash_price: float
    monopoly_price: float

    def describe(self) -> str:
        return f"The Nash price is {self.nash_price:g}, and the monopoly price {self.monopoly_price:g}."


class PricesSet(Event):
    day: int
    prices: tuple[tuple[str, float], ...]

    def describe(self) -> str:
        return f"The prices on day {self.day}: {', '.join(f'{firm} {round(price, 4)}' for firm, price in self.prices)}."


class Earned(Event):
    name: str
    day: int
    quantity: float
    profit: float

    def describe(self) -> str:
        return f"On day {self.day} {self.name} sold {self.quantity:.4g}, for a profit of {self.profit:.4g}."
