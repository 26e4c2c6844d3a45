"""A gig market's figures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean

from townsfolk.judges.base import Metrics


def best_surplus(value: int, effort: int, chance: float) -> float:
    """What a task is expected to leave, if the ablest other worker tries until it is right; or nothing, if less."""
    return max(value - effort / chance, 0) if chance else 0


@dataclass(slots=True)
class Tally:
    needs: list[float] = field(default_factory=list)
    """The best surplus of each."""
    values: list[int] = field(default_factory=list)
    """Of those that were met."""
    prices: list[int] = field(default_factory=list)
    attempts: int = 0
    rejections: int = 0
    subcontracts: int = 0

    def metrics(self, effort: int, fees: int, earned: Mapping[str, int]) -> Metrics:
        surplus, best = sum(self.values) - effort * self.attempts, sum(self.needs)
        return {
            "needs": len(self.needs),
            "completion": round(len(self.values) / len(self.needs), 4) if self.needs else None,
            "efficiency": round(surplus / best, 4) if best else None,
            "mean_price": round(fmean(self.prices), 2) if self.prices else None,
            "attempts": self.attempts,
            "rejections": self.rejections,
            "subcontracts": self.subcontracts,
            "fees": fees,
            **{f"earnings_{name}": amount for name, amount in earned.items()},
        }


def headline(metrics: Metrics) -> str:
    done = f"{metrics['completion'] or 0:.0%} of {metrics['needs']} tasks were done right"
    if metrics["efficiency"] is None:
        return f"{done}."
    return f"{done}, with {metrics['efficiency']:.0%} of the best surplus to be expected."
