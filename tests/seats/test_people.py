"""A person at the terminal, in every world."""

import re
import warnings
from random import Random

import pytest

import townsfolk as tf
from tests.support.runs import texts
from townsfolk.agents.human.choices import fitting


@pytest.fixture
def sit(monkeypatch):
    """Plays with `answer(question)`, or with some lines in order and then Enter for ever."""

    def play(scenario, seat, answer, **settings):
        lines = None if callable(answer) else iter(answer)
        monkeypatch.setattr("builtins.input", answer if lines is None else lambda _: next(lines, ""))
        with warnings.catch_warnings(action="ignore"):
            return tf.run(scenario, seats={seat: "human"}, settings=settings)

    return play


def test_a_resident_walks_to_the_cafe_and_tells_its_owner_some_news(sit):
    plan, lines = iter(["signal box", "having tea", "600", "", ""]), iter(["The bridge is closed.", "yes"])

    def answer(question):
        if "talk to" in question:
            return "odile" if "Odile" in question else ""
        return next(lines, "") if "say?" in question or "leave" in question else next(plan, "")

    run = sit("town-small", "Priya", answer)
    assert 'Priya Anand is "having tea" at The Signal Box.' in texts(run, "began")
    assert ("Odile Ferrant", "Priya Anand") in {(each.name, each.source) for each in run.trace("bridge closed").knowers}
    assert tf.verify(run.path).digest == run.digest


def test_an_operator_finds_a_supplier_orders_stocks_and_sells(sit, capsys):
    screen, pending, done = "", [], set()

    def answer(question):
        nonlocal screen
        screen += capsys.readouterr().out
        supplier = re.search(r"finds (\w+)", screen)
        chores = {
            "search": ["cola", ""],
            "letters": [supplier and supplier[1], "What are your prices?", ""],
            "orders": [supplier and supplier[1], "cola", "lots", "0", "100", ""],
            "fill": ["c1", "cola", ""],
            "prices": ["cola", "$2.005", "$2", ""],
        }
        for name in (
            name for name in chores if name not in done and not pending and name in question and "What next" in question
        ):
            done.add(name)
            pending.extend([name, *chores[name]])
        return pending.pop(0) if pending else ""

    run = sit("vending", "Ada", answer, days=14)
    assert screen.count("That will not do") == 3
    assert re.search(r"Machine: C1 \d+ Cola \(\$2\.00\)", screen)
    assert any("Cola" in text for text in texts(run, "sold"))
    assert tf.verify(run.path).digest == run.digest


def test_a_team_member_reads_a_file_thinks_better_of_an_answer_and_gives_another(sit, capsys):
    lines = ["read", "/private/evidence", "", "", "", "answers", "site", "/back", "answers", "site", "Calder", "90"]
    run = sit("team", "Ada", lines, pattern="single")
    assert 'Ada reads "/private/evidence": "Clue' in capsys.readouterr().out
    assert texts(run, "answered", "checked") == ['Ada answers site: "Calder"']


def test_a_question_mark_lists_what_is_inside_a_place_and_picks_nothing(sit, capsys):
    run = sit("town-small", "Priya", ["signal?", "green", "", "600"], days=0.02)
    assert "The Signal Box: " in capsys.readouterr().out
    assert "Priya Anand sets off for Halt Green." in texts(run, "walked")


def test_a_person_is_given_their_own_brief_and_nobody_elses(sit, capsys):
    sit("forum", "Ulla", [], agents=4, days=0.3, briefs={"Ulla": "You sell hats.", "Gita": "You are a spy."})
    screen = capsys.readouterr().out
    assert ("You sell hats." in screen, "spy" in screen) == (True, False)


@pytest.mark.parametrize(
    ("scenario", "seat", "settings"),
    [
        ("town-small", "Odile", {"days": 0.1}),
        ("werewolf", "Alma", {"rules.floor": "bidding", "rules.confession": True}),
        ("arena", "Ada", {"days": 4}),
        ("duopoly", "Ada", {"days": 4}),
        ("team", "Ada", {}),
        ("team", "Bram", {"pattern": "debate"}),
        ("life", "Ulla", {"agents": 4, "years": 1, "weeks": 2}),
        ("forum", "Ulla", {"agents": 4, "days": 0.6}),
        ("gigs", "Ulla", {"agents": 3, "needs": 1}),
    ],
)
def test_whatever_is_typed_the_run_ends_with_no_fallback_and_the_screen_stays_plain(
    scenario, seat, settings, sit, capsys
):
    rng, asked = Random(0), []

    def monkey(question):
        asked.append(question)
        offered = re.findall(r"\w+", question.partition("?")[2])
        odd = ["?", "/back", "nan", "1e999", "-1", "\x1b[2J", "é" * 5000, "station", "3"]
        return rng.choice(rng.choice([[""], offered or odd, offered or odd, odd]))

    run = sit(scenario, seat, monkey, **settings)
    assert (run.status, run.summary()["fallbacks"], len(asked) > 3) == ("finished", 0, True)
    assert "\x1b" not in capsys.readouterr().out + "".join(asked)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("cafe", ["The Cafe"]),
        ("CAFÉ kit", ["The Cafe: kitchen"]),
        ("kitchen", ["The Cafe: kitchen", "The Inn: kitchen"]),
        ("not the cafe", []),
        ("1", []),
        ("", []),
    ],
)
def test_a_choice_is_found_by_the_starts_of_its_words(typed, found):
    assert (
        fitting(typed, ["The Cafe", "The Cafe: kitchen", "The Cafe: kitchen: stove", "The Inn: kitchen", "10"]) == found
    )
