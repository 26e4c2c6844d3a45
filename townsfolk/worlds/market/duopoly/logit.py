"""Logit demand and its solutions: `q_i = exp((a - p_i)/mu) / (sum_j exp((a - p_j)/mu) + exp(a0/mu))`."""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, log
from typing import NamedTuple

from scipy.special import wrightomega

from townsfolk.worlds.market.duopoly.settings import LogitDemand

_HALVINGS = 60


class Solution(NamedTuple):
    """Prices, and the profit of each firm, when all charge the same."""

    nash_price: float
    monopoly_price: float
    nash_profit: float
    monopoly_profit: float


def quantities(demand: LogitDemand, prices: Sequence[float]) -> list[float]:
    total = _log_appeal(demand, prices)
    return [exp((demand.a - price) / demand.mu - total) for price in prices]


def best_response(demand: LogitDemand, rivals: Sequence[float]) -> float:
    return _best_price(demand, 1, _log_appeal(demand, rivals))


@lru_cache(maxsize=64)
def solve(demand: LogitDemand, firms: int) -> Solution:
    # Whatever the appeal, the Nash margin is between mu and twice that.
    low, high = demand.cost + demand.mu, demand.cost + 2 * demand.mu
    for _ in range(_HALVINGS):
        nash = (low + high) / 2
        low, high = (nash, high) if best_response(demand, [nash] * (firms - 1)) > nash else (low, nash)
    prices = nash, _best_price(demand, firms, _log_appeal(demand, ()))
    return Solution(*prices, *((price - demand.cost) * quantities(demand, [price] * firms)[0] for price in prices))


def _best_price(demand: LogitDemand, products: int, alternatives: float) -> float:
    """The first-order condition `p - cost = mu / (1 - share)` has this closed form."""
    advantage = log(products) + (demand.a - demand.cost) / demand.mu - alternatives
    return demand.cost + demand.mu * (1 + float(wrightomega(advantage - 1).real))


def _log_appeal(demand: LogitDemand, prices: Sequence[float]) -> float:
    """The logarithm of the denominator, which itself overflows when mu is small."""
    exponents = [demand.a0 / demand.mu, *((demand.a - price) / demand.mu for price in prices)]
    top = max(exponents)
    return top + log(sum(exp(each - top) for each in exponents))
