import re
from math import comb, sqrt

import pytest

import townsfolk as tf
from tests.support.chance import at_random
from tests.support.runs import model_run
from tests.support.server import Server, prompt_of
from tests.team.games import CHAPTERS, Contrarian, letters, mean, play, rulings, told
from townsfolk.testing import audit, check_world
from townsfolk.worlds.team import events
from townsfolk.worlds.team.judge.shared import SharedState
from townsfolk.worlds.team.settings import GENERATED, PATTERNS

each_pattern = pytest.mark.parametrize("pattern", PATTERNS)


@each_pattern
def test_with_no_errors_every_pattern_does_every_task_that_hides_nothing(pattern):
    problem = {"split": False, "planted": False, "parts": 4}
    assert [play(pattern=pattern, task=task, problem=problem).metrics["score"] for task in GENERATED] == [1] * 4


@each_pattern
def test_every_pattern_ends_by_its_own_bound_though_nobody_ever_agrees(pattern):
    game = play(players={"*": Contrarian()}, pattern=pattern, task="figures", steps=2)
    assert (game.ended, game.metrics["out_of_time"], game.metrics["score"]) == (True, 0, 0)


@each_pattern
def test_every_pattern_passes_check_world_on_a_bad_network(pattern):
    task = GENERATED[PATTERNS.index(pattern) % 4]
    bus = {"loss": 0.2, "duplication": 0.2, "delay": 1}
    assert (
        check_world("team", redeals=4, settings={"pattern": pattern, "task": task, "bus": bus, "problem.parts": 3})
        is None
    )


@each_pattern
def test_every_pattern_runs_through_the_model_client_and_verifies_without_it(pattern):
    with Server(at_random) as server:
        run = model_run(server, "team", {"pattern": pattern, "size": 3, "steps": 1, "rounds": 1})
    assert (run.status, run.summary()["calls"] > 0, run.summary()["fallbacks"]) == ("finished", True, 0)
    assert tf.verify(run.path).digest == run.digest
    assert not any(re.search(rf"\b{pattern}\b", prompt_of(body).partition("So far")[0]) for body in server.requests)


def test_the_audit_catches_a_team_that_shows_everyone_everything(monkeypatch):
    monkeypatch.setattr(SharedState, "show", lambda self, event, seat: self.tell(event, self.staff))
    assert "private text" in audit("team", seeds=1, settings={"pattern": "vote"}).leaks[0]


@pytest.mark.parametrize(("stages", "ticks"), [(["A", "B", "C", "D"], 53), (["A", ["B", "C"], "D"], 38)])
def test_four_stages_take_53_ticks_in_sequence_and_38_with_the_middle_two_in_parallel(stages, ticks):
    roles = {name: {"ticks": each} for name, each in zip("ABCD", (10, 15, 20, 8), strict=True)}
    assert play(pattern="pipeline", roles=roles, stages=stages).metrics["ticks"] == ticks


def test_the_baseline_has_all_the_evidence_and_tools_whatever_the_roles_and_crashes():
    team = {"roles": {"A": {"tools": []}, "B": {}, "C": {}}, "bus": {"crashes": [{"who": "B"}]}, "pattern": "single"}
    assert [mean("score", 4, task=task, **team) for task in ("decision", "figures")] == [1, 1]


@pytest.mark.parametrize("pattern", ["handoff", "groupchat"])
def test_the_work_is_shared_out_as_it_is_passed_on(pattern):
    assert len({each.by for each in told(play(pattern=pattern, **CHAPTERS), events.HandedIn)[0].findings}) == 3


def test_what_is_done_when_time_runs_out_is_handed_in():
    metrics = play(pattern="consensus", **CHAPTERS, time_limit=12).metrics
    assert (metrics["out_of_time"], metrics["score"], metrics["ticks"] < 15) == (1, 1, True)


def test_a_gate_rolls_the_work_back_to_the_stage_at_fault():
    roles = {
        "Reader": {"parts": ["sales"]},
        "Analyst": {"parts": ["revenue"], "error": 0.6},
        "Writer": {"parts": ["monthly"]},
    }
    games = [play(seed, pattern="pipeline", task="figures", roles=roles, rounds=9) for seed in range(6)]
    assert {ruling for game in games for ruling in rulings(game)} == {"Rolled back to: Analyst."}
    assert [game.metrics["score"] for game in games] == [1] * 6
    assert mean("score", 6, pattern="pipeline", task="figures", roles=roles, checks=False) < 0.8


def test_work_is_handed_to_whoever_has_the_tool_and_never_round_in_a_circle():
    roles = {"Desk": {"tools": []}, "Sums": {"tools": ["calculate"]}, "Files": {"tools": ["read"]}}
    roles["Means"] = roles["Sums"]
    game = play(pattern="handoff", task="figures", roles=roles)
    assert (letters(game, "task"), game.metrics["score"]) == (
        [("Desk", "Files"), ("Files", "Sums"), ("Sums", "Means")],
        1,
    )

    class Shirker(Contrarian):
        def act(self, turn):
            return super().act(turn) if "choice" in turn.ask.options else turn.ask.action()

    idle = play(players={"*": Shirker()}, pattern="handoff", rounds=9)
    assert sorted(to for _, to in letters(idle, "task")) == ["Bram", "Cleo", "Dev"]


@pytest.mark.parametrize(("size", "error"), [(3, 0.3), (5, 0.4)])
@pytest.mark.slow
def test_a_majority_vote_follows_the_binomial_formula(size, error):
    exact, games = (
        sum(comb(size, k) * (1 - error) ** k * error ** (size - k) for k in range(size // 2 + 1, size + 1)),
        400,
    )
    found = mean("score", games, pattern="vote", size=size, error=error, problem={"split": False})
    assert found == pytest.approx(exact, abs=2.5 * sqrt(exact * (1 - exact) / games))


def test_the_rules_rate_of_error_is_the_same_in_every_pattern():
    def first_answers(pattern):
        games = (play(seed, pattern=pattern, error=0.5, problem={"split": False}) for seed in range(12))
        return [told(game, events.Answered, "Ada")[0].findings[0].answer for game in games]

    assert first_answers("single") == first_answers("vote") == first_answers("pipeline") == first_answers("consensus")


@pytest.mark.parametrize("pattern", ["debate", "consensus", "panel", "groupchat", "manager", "pool", "blackboard"])
def test_with_split_evidence_a_team_that_shares_it_beats_independent_voters(pattern):
    assert mean("score", 8, pattern=pattern) == 1 > 0.3 > mean("score", 8, pattern="vote")


def test_voters_see_no_ballot():
    assert not [each for each in told(play(pattern="vote"), events.Envelope, "Ada") if each.body.drafts]


def test_only_the_reviewer_gets_the_evidence_and_without_it_a_shared_error_stands():
    game = play(pattern="review", task="translation")
    assert (game.metrics["score"], told(game, events.Checked, "Ada"), bool(told(game, events.Checked, "Bram"))) == (
        1,
        [],
        True,
    )
    assert play(pattern="review", task="translation", checks=False).metrics["score"] < 1


def test_in_a_debate_each_hears_the_others_and_the_lead_speaks_only_at_the_end():
    game = play(pattern="debate")
    second = [each for each in told(game, events.Envelope, "Bram") if each.purpose == "task"][1]
    assert {each.by for each in second.body.drafts} == {"Bram", "Cleo", "Dev"}
    assert [each.actor == "Ada" for each in told(game, events.Answered)] == [False] * 9 + [True]


def test_consensus_stops_once_all_agree_and_a_brainstorm_begins_apart():
    game = play(pattern="consensus", rounds=9, problem={"split": False})
    assert (rulings(game), [each.actor for each in told(game, events.Answered)]) == (
        ["Agreed."],
        ["Ada", "Bram", "Cleo", "Dev"],
    )
    jobs = [each.body for each in told(play(pattern="brainstorm"), events.Envelope, "Cleo")]
    assert [len(each.drafts) for each in jobs[:1] + jobs[1:2]] == [0, 4]


def test_a_panel_speaks_once_each_and_its_chair_last():
    assert [each.actor for each in told(play(pattern="panel"), events.Answered)] == ["Bram", "Cleo", "Dev", "Ada"]


def test_in_a_group_chat_the_lead_chooses_each_speaker_and_all_hear():
    game = play(pattern="groupchat")
    assert [each.choice for each in told(game, events.Chose)] == [
        *(each.actor for each in told(game, events.Answered)),
        "finish",
    ]
    assert {each.actor for each in told(game, events.Envelope, "Dev") if each.body.drafts} == {"Ada", "Bram", "Cleo"}


def test_the_one_whom_the_others_rate_worst_is_dropped_and_works_no_more():
    game = play(pattern="topk", **CHAPTERS, roles={"A": {}, "B": {"error": 1}, "C": {}, "D": {}}, keep=3)
    assert rulings(game) == ["Dropped: B."]
    assert (letters(game, "task").count(("A", "B")), letters(game, "task").count(("A", "C"))) == (1, 2)


def test_a_contract_goes_to_the_best_bidder_and_never_to_one_who_cannot():
    roles = {"Lead": {}, "Blind": {"tools": []}, "Sloppy": {"error": 0.5}, "Sharp": {}}
    game = play(pattern="contract", task="translation", roles=roles, problem={"parts": 3, "planted": False})
    assert [each.rpartition(": ")[2] for each in rulings(game)] == ["Sharp."] * 3
    assert {each.actor: each.choice for each in told(game, events.Chose)} == {"Blind": 0, "Sloppy": 5, "Sharp": 10}


def test_a_manager_is_faster_in_parallel_and_keeps_each_context_small():
    parallel, in_sequence, alone = (
        play(**CHAPTERS, **each).metrics for each in ({}, {"parallel": False}, {"pattern": "single"})
    )
    assert parallel["ticks"] * 2 < in_sequence["ticks"]
    assert [each.role[:10] for each in told(play(**CHAPTERS), events.Spawned)] == ["specialist"] * 3
    assert parallel["largest_context"] < alone["largest_context"]


def test_two_finders_in_one_tick_settle_once_and_the_rest_stop_gracefully_or_by_force():
    roles = {"Lead": {}, "A": {}, "B": {}, "C": {}, "D": {}}
    game = play(task="search", roles=roles, problem={"parts": 4, "copies": 2})
    finds = [
        each.tick
        for each in game.transcript.events
        if isinstance(each.event, events.Answered) and each.event.findings[0].answer != "absent"
    ]
    assert (len(finds), len(set(finds)), game.metrics["score"]) == (2, 1, 1)
    assert sum(each.startswith("Settled") for each in rulings(game)) == 1
    assert len(letters(game, "control")) == len(set(letters(game, "control")))
    assert sum(each.answer != "absent" for each in told(game, events.HandedIn)[0].findings) == 1

    slow = play(
        task="search",
        roles=roles | {"B": {"ticks": 500}},
        problem={"parts": 16, "copies": 16},
        bus={"crashes": [{"who": "C", "at": 2}]},
    )
    assert {"Settled by: A.", "Stopped by force: B.", "Stopped by force: C."} <= set(rulings(slow))
    assert slow.metrics["ticks"] < 10
    early = (rulings(play(seed, task="search", problem={"parts": 15})) for seed in range(4))
    assert any(re.match("Stopped: ", each) for own in early for each in own)


def test_heartbeats_keep_a_slow_member_on_and_a_silent_ones_work_goes_to_another():
    roles = {"Lead": {}, "Slow": {"ticks": 100}, "Gone": {}}
    game = play(**CHAPTERS, roles=roles, bus={"crashes": [{"who": "Gone", "at": 2}]})
    assert (rulings(game), game.metrics["score"], set(letters(game, "status"))) == (
        ["Timed out: Gone."],
        1,
        {("Slow", "Lead")},
    )


def test_in_a_hierarchy_each_deals_only_with_those_just_above_and_below():
    game = play(pattern="hierarchy", **CHAPTERS, size=7)
    assert set(letters(game, "task")) == {
        ("Ada", "Bram"),
        ("Ada", "Cleo"),
        ("Bram", "Dev"),
        ("Bram", "Finn"),
        ("Cleo", "Esme"),
        ("Cleo", "Gita"),
    }


def test_in_a_pool_each_gets_only_its_topics_and_a_storm_is_cut_off():
    roles = {"Reader": {"parts": ["sales"]}, "Analyst": {"parts": ["revenue"]}, "Writer": {"parts": ["monthly"]}}
    game = play(pattern="pool", task="figures", roles=roles)
    assert [(each.to, each.topic) for each in told(game, events.Envelope)][3:] == [
        ("Analyst", "sales"),
        ("Writer", "revenue"),
    ]
    storm = play(players={"*": Contrarian()}, pattern="pool", steps=1, rounds=50, bus={"max_depth": 3})
    assert max(each.depth for each in told(storm, events.Envelope)) == 3
    assert {each.reason for each in told(storm, events.DeadLetter)} == {"it is part of an event storm"}


def test_a_blackboard_needs_no_message_and_loses_no_write():
    metrics = play(pattern="blackboard", **CHAPTERS).metrics
    assert (metrics["messages"], metrics["refused_writes"] > 0, metrics["score"]) == (0, True, 1)


def test_a_role_can_be_a_team():
    roles = {"Editor": {}, "Desk": {"pattern": "vote", "members": ["X", "Y"], "error": 1}, "X": {}, "Y": {}}
    game = play(task="figures", roles=roles, rounds=1)
    assert (set(letters(game, "task")), game.metrics["score"]) == (
        {("Editor", "Desk"), ("Desk", "X"), ("Desk", "Y")},
        1,
    )


@pytest.mark.parametrize("pattern", ["single", "manager", "debate"])
def test_a_budget_holds_and_what_is_done_by_then_is_handed_in(pattern):
    free, bound = (play(pattern=pattern, **CHAPTERS, budget=each).metrics for each in (None, 4000))
    assert (free["score"], free["out_of_budget"], bound["out_of_budget"]) == (1, 0, 1)
    assert (bound["tokens"] < 4150, 0 < bound["score"] < 1) == (True, True)


def test_pay_is_shared_or_earned_and_rivals_keep_their_clues():
    def pay(**settings):
        return [value for name, value in play(**settings).metrics.items() if name.startswith("pay_")]

    assert [pay(**CHAPTERS, pay=each) for each in ("shared", "competitive", "mixed")] == [
        pytest.approx(each, abs=1e-5) for each in ([1 / 4] * 4, [0, *[1 / 3] * 3], [1 / 8, *[7 / 24] * 3])
    ]
    assert mean("score", 8, pattern="consensus", pay="competitive") < 0.5


def test_a_manager_who_keeps_track_of_reliability_gives_no_more_to_one_who_fails():
    def outcome(trust):
        game = play(**CHAPTERS, roles={"Lead": {}, "B": {"error": 1}, "C": {}}, trust=trust, rounds=2)
        return letters(game, "task").count(("Lead", "B")), game.metrics["score"] == 1

    assert (outcome(False), outcome(True)) == ((2, False), (1, True))


def test_a_shared_context_shows_each_what_the_others_did():
    def seen(context):
        return {each.actor for each in told(play(pattern="pipeline", **CHAPTERS, context=context), events.Shown, "Dev")}

    assert (seen("isolated"), seen("shared")) == ({"Dev"}, {"Ada", "Bram", "Cleo", "Dev"})
