"""Keeping one invocation within its budget."""

import asyncio
from dataclasses import dataclass, replace

from townsfolk.errors import BudgetSpent
from townsfolk.llm.settings import Limits


@dataclass(frozen=True, slots=True)
class Spend:
    calls: int = 0
    tokens: int = 0
    cost: float = 0.0
    unpriced: int = 0
    """Calls whose price is unknown, and which `cost` therefore leaves out."""

    @classmethod
    def of_call(cls, tokens: int, cost: float | None) -> "Spend":
        return cls(1, tokens, cost or 0.0, cost is None)

    def __str__(self) -> str:
        cost = "cost unknown" if self.unpriced else f"${self.cost:,.4f}"
        return f"{self.calls:,} calls, {self.tokens:,} tokens, {cost}"

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(
            self.calls + other.calls, self.tokens + other.tokens, self.cost + other.cost, self.unpriced + other.unpriced
        )

    def __sub__(self, other: "Spend") -> "Spend":
        return self + Spend(-other.calls, -other.tokens, -other.cost, -other.unpriced)


def left_of(limits: Limits, spent: Spend, among: int = 1) -> Limits:
    """What is left, or an equal share of it."""
    return replace(
        limits,
        max_calls=limits.max_calls and max(limits.max_calls - spent.calls, 0) // among,
        max_tokens=limits.max_tokens and max(limits.max_tokens - spent.tokens, 0) // among,
        max_cost=limits.max_cost and max(limits.max_cost - spent.cost, 0) / among,
    )


class Budget:
    """A request sets aside the most that it could cost before it is sent, so those in flight cannot overspend."""

    def __init__(self, limits: Limits) -> None:
        self.spent = Spend()
        self._limits = limits
        self._in_flight = Spend()
        self._settled = asyncio.Event()

    async def reserve(self, most: Spend) -> None:
        while limit := self._exceeded(self.spent + self._in_flight + most):
            if not self._in_flight.calls:
                raise BudgetSpent(f"the budget of {limit} is spent")
            # Calls in flight usually cost less than they set aside.
            self._settled.clear()
            await self._settled.wait()
        self._in_flight += most

    def settle(self, reserved: Spend, actual: Spend) -> None:
        # Starting again from nothing keeps the rounding of dollars from adding up.
        self._in_flight = self._in_flight - reserved if self._in_flight.calls > reserved.calls else Spend()
        self.spent += actual
        self._settled.set()

    def _exceeded(self, total: Spend) -> str | None:
        limits = self._limits
        if limits.max_calls is not None and total.calls > limits.max_calls:
            return f"{limits.max_calls:,} calls"
        if limits.max_tokens is not None and total.tokens > limits.max_tokens:
            return f"{limits.max_tokens:,} tokens"
        if limits.max_cost is not None and total.cost > limits.max_cost:
            return f"${limits.max_cost:g}"
        return None
