"""The built-in scenarios give what their rules give on paper."""

import networkx as nx
import numpy as np
import pytest


def test_a_dictator_keeps_what_is_not_given(play):
    run = play("dictator", people=2, **{"phases[0].rules": {"giver": 30}})
    assert (run.column("payoff", role="dictator"), run.column("payoff", role="receiver")) == ([70], [30])


@pytest.mark.parametrize(("offer", "least", "payoffs"), [(40, 40, [60, 40]), (39, 40, [0, 0]), (0, 0, [100, 0])])
def test_an_offer_stands_if_it_reaches_the_least_that_is_accepted(play, offer, least, payoffs):
    run = play("ultimatum", people=2, **{"phases[0].rules": {"it": offer}, "phases[1].rules": {"it": least}})
    assert run.column("payoff", role="proposer") + run.column("payoff", role="responder") == payoffs


def test_a_free_rider_among_three_cooperators_earns_44_and_they_24(play):
    run = play("public-goods", people=4, rounds=2, strategies=["free-rider", "cooperator", "cooperator", "cooperator"])
    assert run.by_name("payoff", round=1) == {"P1": 44, "P2": 24, "P3": 24, "P4": 24}
    assert run.by_name("total", round=2) == {"P1": 88, "P2": 48, "P3": 48, "P4": 48}


@pytest.mark.parametrize(("enforcers", "left"), [(1, 44 - 21), (3, 0)])
def test_a_point_costs_one_and_takes_three_but_no_more_than_was_earned(play, enforcers, left):
    strategies = ["free-rider", *["enforcer"] * enforcers, *["cooperator"] * (3 - enforcers)]
    run = play("public-goods", people=4, rounds=1, punishment=True, strategies=strategies)
    payoffs = run.by_name("payoff")
    assert (payoffs["P1"], payoffs["P2"], payoffs["P4"]) == (left, 24 - 7, 17 if enforcers == 3 else 24)


def test_matchers_follow_a_free_rider_down(play):
    run = play("public-goods", people=4, strategies=["free-rider", "matcher", "matcher", "matcher"])
    assert run.column("contribution", name="P2")[:5] == [10, 7, 5, 3, 2]


@pytest.mark.parametrize(
    ("strategies", "totals"),
    [
        (["tit-for-tat", "tit-for-tat"], [10 * 40, 10 * 40]),
        (["tit-for-tat", "always-defect"], [12 + 9 * 25, 50 + 9 * 25]),
        (["grim", "always-defect"], [12 + 9 * 25, 50 + 9 * 25]),
        (["grim", "always-cooperate"], [10 * 40, 10 * 40]),
        (["always-cooperate", "always-defect"], [10 * 12, 10 * 50]),
    ],
)
def test_the_dilemmas_strategies_score_as_in_the_textbook(play, strategies, totals):
    run = play("dilemma", people=2, games=1, rounds=10, chance_of_more=1, strategies=strategies)
    totals_by_name = run.by_name("total", round=10)
    assert [totals_by_name["P1"], totals_by_name["P2"]] == totals


def test_a_game_that_goes_on_three_times_in_four_lasts_four_rounds_on_average(play):
    run = play("dilemma", people=2, games=100, **{"agent.memory_window": 0})
    # The length is geometric, with a standard deviation of 3.5.
    assert run.metrics["rounds_played"] / 100 == pytest.approx(4, abs=3 * 0.35)


def test_those_who_stay_with_the_default_are_all_moved_by_it(play):
    run = play("defaults", people=6, strategies="stayer")
    assert (run.column("green", opt_out=True), run.column("donor", opt_out=False)) == ([True] * 3, [False] * 3)


def test_taking_half_the_lake_lasts_the_year_and_taking_all_ends_it(play):
    careful, greedy = (play("commons", strategies=each) for each in ("sustainable", "greedy"))
    assert (careful.column("total", round=12), careful.column("stock", round=12)) == ([120] * 5, [100] * 5)
    assert (greedy.column("total"), greedy.column("stock")) == ([20] * 5, [0] * 5)


def test_those_who_follow_the_majority_come_to_share_one_word(play):
    run = play("naming", people=6, rounds=25)
    assert (len(set(run.column("word", round=1))) > 1, len(set(run.column("word", round=25)))) == (True, 1)


def test_averaging_on_a_network_reaches_the_degroot_limit(play):
    graph = nx.lollipop_graph(4, 2)
    run = play("opinions", network=graph, rounds=70)
    first = np.array([run.by_name("opinion", round=1)[f"P{node}"] for node in graph])
    # With oneself counted as a neighbour, a person's weight in the limit is their degree plus one.
    limit = np.average(first, weights=[graph.degree[node] + 1 for node in graph])
    assert abs(limit - first.mean()) > 0.1
    assert run.column("opinion", round=70) == pytest.approx([limit] * 6, abs=0.001)


def test_a_jury_stops_at_its_first_unanimous_ballot(play):
    run = play("jury")
    results = run.column("verdict_result", name="Carys")
    assert results[:-1] == [""] * (len(results) - 1)
    assert set(run.column("verdict", round=len(results))) == {results[-1]}
    assert len(set(run.column("verdict", round=1))) == 2
    assert run.metrics[f"final_verdict_result={results[-1]}"] == 1
