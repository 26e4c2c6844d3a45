"""The duopoly's grid, observations and rewards."""

from math import exp

import pytest

from tests.learning.episodes import play
from townsfolk import env as make

NASH, MONOPOLY = 1.472927, 1.924981


def grid(env):
    return [action.price for action in env.choices(env.agent_selection).values()]


def test_the_grid_reaches_a_tenth_of_the_gap_past_the_nash_and_monopoly_prices():
    env = make("duopoly", settings={"encoding.prices": 13})
    env.reset()
    step = (MONOPOLY - NASH) / 10
    assert grid(env) == pytest.approx([NASH + step * (at - 1) for at in range(13)], abs=1e-5)


@pytest.mark.parametrize("demand", [{"a": -50}, {"a": 10_000, "mu": 0.001}, {"cost": 0}])
def test_under_any_demand_the_prices_differ_and_cover_the_cost(demand):
    env = make("duopoly", settings={"demand": demand})
    env.reset()
    assert (len(set(grid(env))), min(grid(env)) >= demand.get("cost", 1)) == (15, True)


def test_the_grid_and_the_observed_cost_move_on_the_day_of_a_shock():
    env = make("duopoly", learners="Ada", settings={"days": 3, "shocks": [{"day": 3, "cost": 2}]})
    moves = play(env, 0, lambda *_: 0).moves
    assert [move.seen[0] for move in moves] == [1, 1, 2]
    assert moves[0].action == moves[1].action
    assert moves[1].action.price < 2 < moves[2].action.price


def test_a_firm_sees_yesterdays_prices_and_earns_its_logit_profit_until_the_horizon():
    game = play(make("duopoly", settings={"days": 8}), 0, lambda seat, _: {"Ada": 2, "Bram": 9}[seat])
    ada, bram = (move.action.price for move in game.moves[:2])
    assert [move.seen for move in game.moves[:2]] == [[1, 0, 0]] * 2
    assert game.moves[2].seen + game.moves[3].seen == pytest.approx([1, ada, bram, 1, bram, ada])
    appeal = {price: exp((2 - price) / 0.25) for price in (ada, bram)}
    profits = [8 * (price - 1) * appeal[price] / (1 + sum(appeal.values())) for price in (ada, bram)]
    assert list(game.returns.values()) == pytest.approx(profits, abs=1e-5)
    assert (len(game.moves), game.endings) == (16, {"Ada": "truncated", "Bram": "truncated"})


def test_it_can_be_stepped_in_parallel(capsys):
    from pettingzoo.test import parallel_api_test
    from pettingzoo.utils import aec_to_parallel

    parallel_api_test(aec_to_parallel(make("duopoly", settings={"days": 8})))
    assert "Passed Parallel API test" in capsys.readouterr().out
