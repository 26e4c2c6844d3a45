import csv
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import townsfolk as tf
from tests.experiments.casts import HEARD, NIGHT, TIMES, TRUST, respondent, surveyed_by, write_cast
from tests.support.runs import model_run
from tests.support.server import Server, completion, prompt_of, purpose_of

FARE = {"name": "fare", "kind": "number", "text": "How many dollars do you expect the bus fare to be?", "low": 0}
MOOD = {
    "name": "mood",
    "kind": "scale",
    "text": "How do you rate the council?",
    "low": 1,
    "high": 5,
    "labels": ["bad", "good"],
}
DRINK = {"name": "drink", "kind": "choice", "text": "What is your favourite drink?", "options": ["tea", "coffee"]}
NEWS = {"name": "news", "kind": "open", "text": "What news have you heard?"}


def test_the_rule_mind_answers_each_kind_from_its_memories_or_does_not_know():
    cast = write_cast("name,fare,rating,drink,told\nAnn Lee,2,4,tea,yes\nBo Park,,,,no\n")
    memories = [
        "You expect the bus fare to be {{ fare }} dollars.",
        "You rate the council {{ rating }} out of 5.",
        "Your favourite drink is {{ drink }}.",
    ]
    treatment = {**NIGHT["treatments"][0], "share": None, "column": "told"}
    run = tf.run("city", settings={**NIGHT, "treatments": [treatment], "cast": cast, "persona.memories": memories})
    rows = run.survey([FARE, MOOD, DRINK, NEWS, HEARD], at=TIMES)
    answers = rows.assign(answer=rows.answer.fillna("?")).groupby(["name", "tick"]).answer.apply(list).tolist()
    assert answers == [
        [2, 4, "tea", "?", "yes"],
        [3, 4, "tea", "The bus fare is going to be 3 dollars.", "yes"],
        *[["?", "?", "?", "?", "no"]] * 2,
    ]
    assert set(rows[rows.answer.isna()].status) == {"does not know"}


def test_the_rule_mind_does_not_answer_from_what_is_only_alike():
    memories = ["You have no car.", "The bus fare is 2 dollars.", "The train fare is 12 dollars."]
    memories += ["You have 2 children and 1 dog.", "Your sister owns a bicycle.", "You earn 30k a year."]
    expected = {
        ("choice", "Do you have a car?"): "no",
        ("choice", "Is the bus fare 5 dollars?"): "?",
        ("choice", "Have you heard that the bus fare is 10 dollars?"): "no",
        ("choice", "Do you own a bicycle?"): "?",
        ("number", "How many dollars is the bus fare?"): 2,
        ("number", "How many dollars is the weekly bus fare?"): "?",
        ("number", "How many children do you have?"): 2,
        ("number", "How fair is the bus fare?"): "?",
        ("number", "How much do you earn a year?"): "?",
        ("number", "How old are you?"): 41,
        ("number", "What was your age when you left school?"): "?",
    }
    items = [
        {"name": text, "kind": kind, "text": text, "options": ["yes", "no"] * (kind == "choice")}
        for kind, text in expected
    ]
    run = tf.run("city", settings={"days": 0.01, "cast": write_cast("age\n41\n"), "persona.memories": memories})
    assert list(run.survey(items).answer.fillna("?")) == list(expected.values())


def yes_or_no(run, questions, **options):
    items = [{"name": text, "kind": "choice", "text": text, "options": ["yes", "no"]} for text in questions]
    rows = run.survey(items, **options)
    return {text: set(rows[rows["item"] == text].answer.fillna("?")) for text in questions}


def test_a_town_on_rules_says_yes_only_to_what_happened(small):
    expected = {
        "Have you heard about the plant swap?": "yes",
        "Have you heard about Odile's plant swap?": "yes",
        "Were you told about the plant swap at Halt Green?": "yes",
        "Is the plant swap at 10:30 am?": "yes",
        "Have you heard about the plant swap being cancelled?": "no",
        "Have you heard about the book swap?": "no",
        "Have you heard about the plant swap at Orchard End?": "no",
        "Have you heard about the plant swap on Friday?": "no",
        "Have you heard that the railway has reopened the station?": "no",
        "Was the plant swap at Halt Green cancelled?": "?",
        "Is the plant swap at 3 pm?": "?",
        "Did the railway reopen the station?": "?",
    }
    assert yes_or_no(small, expected) == {text: {answer} for text, answer in expected.items()}
    item = {"name": "station", "text": "Have you heard that the station is going to reopen?"}
    rows = small.survey([item | {"kind": "choice", "options": ["yes", "no"]}])
    told = set(small.memories.name[small.memories.text.str.contains("is going to reopen the station")])
    assert (set(rows.name[rows.answer == "yes"]), len(told) > 1) == (told, True)


def test_the_rule_mind_takes_no_question_denial_or_chance_meeting_of_words_for_a_yes():
    cases = [
        ("You will bring a book to the plant swap.", "Have you heard about the book swap?", "no"),
        ("The fete is not cancelled.", "Have you heard about the fete being cancelled?", "no"),
        ("The fete is not cancelled.", "Have you heard about the fete?", "yes"),
        ("The ferry is running.", "Have you heard that the ferry is not running?", "no"),
        ("Is the mill sold?", "Have you heard that the mill is sold?", "no"),
        ("If it rains, the race is postponed.", "Is the race postponed?", "?"),
        ("You plan to visit the castle.", "Did you visit the castle?", "?"),
        ("The tram fare is going to be 3 dollars.", "Have you heard about the new tram fare?", "yes"),
        ("The bus fare is 2 dollars.", "Have you heard about the new bus fare?", "no"),
    ]
    memories = list(dict.fromkeys(memory for memory, *_ in cases))
    run = tf.run("city", settings={"days": 0.01, "cast": write_cast("age\n41\n"), "persona.memories": memories})
    assert yes_or_no(run, [text for _, text, _ in cases]) == {text: {answer} for _, text, answer in cases}


def test_an_old_belief_is_found_among_a_days_memories():
    cast = write_cast("id,fare\n" + "".join(f"{n},{n + 10}\n" for n in range(12)))
    settings = {
        "cast": cast,
        "persona.memories": ["You expect the bus fare to be {{ fare }} dollars."],
        "treatments": [],
    }
    rows = tf.run("city", settings=settings | {"days": 0.6}).survey([FARE])
    assert list(rows.value) == list(rows.fare)


def night(server, residents=6):
    return tf.run("city", settings={**NIGHT, **surveyed_by(server), "residents": residents})


def test_answers_are_stored_cost_nothing_again_and_never_enter_memory():
    with Server(respondent(0)) as server:
        run = night(server)
        memories, first = run.memories, run.survey([TRUST, TRUST | {"name": "again"}], at=TIMES, allow=server.url)
        assert len(server.requests) == len(first) == 24
        assert all(prompt_of(body).count("trust") == 1 for body in server.requests)
    pd.testing.assert_frame_equal(run.survey([TRUST, TRUST | {"name": "again"}], at=TIMES), first)
    pd.testing.assert_frame_equal(tf.load(run.path).table("surveys"), first)
    pd.testing.assert_frame_equal(tf.load(run.path).memories, memories)
    assert (tf.verify(run.path).digest, len(run.table("interviews"))) == (run.digest, 0)


def test_one_budget_holds_for_all_times_and_a_stopped_survey_goes_on_without_paying_twice():
    with Server(respondent(0)) as server:
        run = night(server)
        with pytest.raises(tf.Stopped, match=r"budget.*ask again"):
            run.survey([TRUST], at=TIMES, max_calls=8, allow=server.url)
        assert len(server.requests) == len(run.table("surveys")) == 8
        assert set(run.survey([TRUST], at=TIMES, max_calls=4, allow=server.url).status) == {"answered"}
        assert len(server.requests) == 12


@pytest.mark.parametrize(
    ("item", "reply", "answer", "status"),
    [
        (MOOD, '{"answer": 4}', 4, "answered"),
        (MOOD, '{"answer": 9}', None, "failed"),
        (MOOD, '{"answer": null}', None, "does not know"),
        (DRINK, '{"answer": "Coffee"}', "coffee", "answered"),
        (DRINK, '{"answer": "beer"}', None, "failed"),
        (FARE, '{"answer": 2.5}', 2.5, "answered"),
        (FARE, '{"answer": -1}', None, "failed"),
        (FARE, '{"answer": NaN}', None, "failed"),
        (NEWS, '{"answer": "None at all."}', "None at all.", "answered"),
        (NEWS, "I cannot help with that", None, "failed"),
    ],
)
def test_a_models_answer_is_checked_and_a_failure_is_a_missing_value(item, reply, answer, status):
    with Server(lambda *_: completion(reply)) as server:
        run = night(server, 1)
        (row,) = run.survey([item], allow=server.url).to_dict("records")
        assert (row["answer"], row["status"], len(run.table("fallbacks"))) == (answer, status, status == "failed")
        sent = len(server.requests)
        run.survey([item], allow=server.url)
    assert (len(server.requests) > sent, list(run.table("surveys").status)) == (status == "failed", [status])


@pytest.mark.parametrize(
    ("items", "message"),
    [
        ([], "at least 1"),
        ([HEARD, HEARD], "two items have one name"),
        ([HEARD | {"options": ["yes"]}], "two or more"),
        ([MOOD | {"high": 1}], "low must be below high"),
        ([NEWS | {"low": 1}], "low means nothing"),
        ([NEWS | {"kind": "essay"}], "items.0..kind"),
        ("absent.toml", "absent.toml"),
    ],
)
def test_a_bad_survey_is_refused(small, items, message):
    with pytest.raises(tf.BadInput, match=message):
        small.survey(items)


def test_the_command_writes_tidy_rows_in_any_world(cli):
    Path("q.toml").write_text('[[items]]\nname = "who"\nkind = "open"\ntext = "Please introduce yourself."\n')
    for scenario, settings in (("werewolf", {}), ("arena", {"days": 2})):
        run = tf.run(scenario, settings=settings)
        rows = list(map(json.loads, cli("survey", run.path, "q.toml", "--at", 1).stdout.splitlines()))
        assert [(row["name"], row["name"] in row["answer"]) for row in rows] == [(name, True) for name in run.seats]


def test_at_interview_time_each_condition_takes_more_out_of_the_prompt(server):
    run = model_run(server, settings={"agent.reflection_threshold": 20})
    own = run.memories.query("name == 'Jonah Reed' and kind != 'background'")
    server.requests.clear()
    rows = run.battery(["Jonah"], ablate=True, base_url=server.url)
    prompts = [prompt_of(body) for body in server.requests]
    shown = [
        set(own[[text[:60] in " ".join(prompts[at : at + 15]) for text in own.text]].kind) for at in (0, 15, 30, 45)
    ]
    assert list(rows.condition.unique()) == ["full", "no reflection", "no reflection or planning", "no memory"]
    assert [kinds & {"reflection", "plan", "observation"} for kinds in shown] == [
        {"reflection", "plan", "observation"},
        {"plan", "observation"},
        {"observation"},
        set(),
    ]
    assert not any("You remember" in prompt for prompt in prompts[45:])


def test_a_whole_run_with_no_memory_shows_none_to_any_decision(server):
    run = model_run(
        server, settings={"days": 0.5, "agent.memory_window": 0, "agent.reflection": False, "agent.planning": False}
    )
    deciding = [prompt_of(body) for body in server.requests if purpose_of(body) != "importance"]
    assert (run.status, len(deciding) > 20) == ("finished", True)
    assert not any(re.search("You remember|You last (?:saw|talked)", prompt) for prompt in deciding)


def rank(source, target, order):
    conditions = {row["id"]: row["condition"] for row in read("key.csv")}
    rows = [row | {"rank": order(conditions[row["id"]])} for row in read(source)]
    with Path(target).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(reversed(rows))


def read(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture
def blinded(small):
    small.battery(["Jonah", "Odile"], ablate=True)
    tf.blind(small, out="sheet.csv", key="key.csv")
    return small


def test_the_raters_sheet_shows_no_condition_and_no_order(blinded):
    sheet, key = read("sheet.csv"), read("key.csv")
    assert (len(sheet), re.search("no reflection|no memory|rules", Path("sheet.csv").read_text())) == (120, None)
    assert len({row["condition"] for row in key[::4]}) == 4
    assert len({row["name"] for row in sheet[:40]}) == 2
    with pytest.raises(tf.BadInput, match="already exists"):
        tf.blind(blinded, out="sheet.csv", key="other.csv")


def test_rankings_come_back_as_ratings_and_a_tie_is_a_tie(blinded):
    order = {"rules": 1, "rules, no reflection": 2, "rules, no reflection or planning": 2, "rules, no memory": 4}
    rank("sheet.csv", "first.csv", order.get)
    rank("sheet.csv", "second.csv", order.get)
    ratings, pairs = tf.rate(["first.csv", "second.csv"], key="key.csv")
    assert list(zip(ratings.condition, ratings.mean_rank, strict=True)) == list(
        zip(order, [1, 2.5, 2.5, 4], strict=True)
    )
    best, second, third, last = ratings.rating
    assert best > second == pytest.approx(third, abs=0.01)
    assert third > last
    assert pairs[~pairs.told_apart][["better", "other"]].values.tolist() == [list(order)[1:3]]


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (lambda _: "", "nothing has been ranked"),
        (lambda _: "best", "is no rank"),
        (lambda _: 44, "up to 4"),
        ({"rules": 1}.get, "only partly ranked"),
    ],
)
def test_a_sheet_that_is_not_properly_ranked_is_refused(blinded, order, message):
    rank("sheet.csv", "first.csv", order)
    with pytest.raises(tf.BadInput, match=message):
        tf.rate("first.csv", key="key.csv")
