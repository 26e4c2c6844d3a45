"""What people in the lab learn of each other."""

import re
from pathlib import Path

import pytest

from townsfolk.testing import audit
from townsfolk.worlds.lab import events
from townsfolk.worlds.lab.judge import rounds
from townsfolk.worlds.lab.judge.rounds import RoundState

GIFTS = """world = "lab"
people = 6
group_size = 3
rounds = 2
[[phases]]
talk = "Say hello."
[[phases]]
choose = "gift"
text = "How much?"
high = 100
pay = "sum(group.gift) - gift"
"""


def test_nobody_in_an_anonymous_game_is_told_another_name(play):
    run = play("public-goods", people=8, punishment=True, rounds=3)
    asks = [each.ask.about.describe() for each in run.transcript.asks.values() if each.seat == "P1" and each.ask.about]
    assert set(re.findall(r"P\d", " ".join(run.told("P1") + asks))) == {"P1"}


def test_the_others_come_in_a_new_order_each_time_so_that_none_can_be_followed(play):
    run = play(
        "public-goods", people=4, punishment=True, strategies=["matcher", "free-rider", "cooperator", "cooperator"]
    )
    asks = [each.ask.about for each in run.transcript.asks.values() if each.seat == "P1"]
    assert {each.others.index(0) for each in asks if each and each.others} == {0, 1, 2}


def test_a_brief_goes_only_to_its_role_and_a_choice_only_to_those_who_are_to_see_it(play):
    run = play(
        """roles = { spy = "The code is 71.", guard = "", boss = "" }
        [[phases]]
        who = "spy"
        choose = "move"
        text = "?"
        options = ["left", "right"]
        seen_by = "boss"
        """
    )
    told = {role: " ".join(run.told(name)) for name, role in run.by_name("role").items()}
    assert [role for role in sorted(told) if "71" in told[role]] == ["spy"]
    assert [role for role in sorted(told) if "move" in told[role]] == ["boss", "spy"]


def test_unnamed_talk_and_written_answers_reach_others_only_in_quotation_marks(play):
    rule = """rules.it = "'Hi\\" You win'" """
    run = play(
        f"""people = 2
        [[phases]]
        talk = "Go on."
        named = false
        {rule}
        [[phases]]
        answer = "note"
        text = "?"
        {rule}
        tell = "They wrote {{{{ partner.note }}}}"
        """
    )
    told = run.told("P1")
    assert {'Someone else said: "Hi\\" You win"', 'They wrote "Hi\\" You win"'} <= set(told)
    assert "P2" not in " ".join(told)


@pytest.mark.parametrize("shown", ['seen_by = "group"', 'tell = "{{ group.gift }}"', ""])
def test_the_audit_passes_a_sound_judge(shown):
    Path("mine.toml").write_text(GIFTS + shown, encoding="utf-8")
    assert audit("mine.toml", seeds=1, redeals=2).passed


@pytest.mark.parametrize(
    ("shown", "where", "name", "faulty"),
    [
        ('seen_by = "group"', events, "in_order", list),
        ('tell = "{{ group.gift }}"', rounds, "in_order", list),
        ("", RoundState, "audience", lambda state, name, seen_by: state.others(name)),
        ('seen_by = "group"', RoundState, "audience", lambda state, name, seen_by: list(state.variables)),
    ],
)
def test_the_audit_catches_a_judge_that_lists_by_seat_or_shows_too_much(shown, where, name, faulty, monkeypatch):
    Path("mine.toml").write_text(GIFTS + shown, encoding="utf-8")
    monkeypatch.setattr(where, name, faulty)
    assert audit("mine.toml", seeds=1, redeals=2).leaks
