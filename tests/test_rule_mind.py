import json
import re
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.runs import texts
from townsfolk.agents.rules.grammar import in_first_person, in_third_person
from townsfolk.replays.reader import RunFile


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    return tf.run("town", seed=1, out=tmp_path_factory.mktemp("town") / "town.db")


def at_place(run, place, at):
    positions = run.table("positions", at=at)
    return set(positions.name[positions.place.fillna("").str.startswith(place)])


def test_a_gathering_spreads_from_its_host_and_some_who_know_come(town):
    knowers = town.trace("concert", at="day 2 18:00").knowers
    assert [knower.name for knower in knowers if knower.source is None] == ["Nora Quill"]
    assert any(knower.source not in (None, "Nora Quill") for knower in knowers)
    assert {"Nora Quill"} < at_place(town, "Town Hall", "day 2 18:45") < {knower.name for knower in knowers}


def test_news_starts_in_one_head_and_is_passed_on_at_second_hand(town):
    knowers = town.trace("the county is closing the footbridge").knowers
    assert [knower.name for knower in knowers if knower.source is None] == ["Linnea Berg"]
    assert any(knower.source not in (None, "Linnea Berg") for knower in knowers)


@pytest.mark.parametrize("at", ["day 1 12:00", "day 2 08:00"])
@pytest.mark.slow
def test_a_gathering_that_is_called_off_is_not_held_whether_or_not_the_day_was_planned(town, at):
    fork = town.fork(at=at, tell={"Nora Quill": "The concert is off."})
    told = {knower.name for knower in fork.trace("The concert is off", at="day 2 15:00").knowers}
    assert len(told) > 1
    assert told.isdisjoint(at_place(fork, "Town Hall", "day 2 18:45"))


@pytest.mark.parametrize("secret", ["crush", "bought a ring", "lost money", "hands will shake", "hotel offered job"])
def test_what_is_private_is_not_passed_on(town, secret):
    knowers = town.trace(secret).knowers
    assert knowers
    assert all(knower.source is None for knower in knowers)


@pytest.mark.parametrize("rest", ["She hasn’t told anyone.", "It is a secret.", "Nobody knows this yet."])
def test_news_that_the_next_sentence_makes_private_is_kept(rest):
    runs = [
        tf.run("town-small", settings={"residents[0].currently": f"Odile is planning to sell the cafe. {each}"})
        for each in ("", rest)
    ]
    assert [len(run.trace("sell the cafe").knowers) > 1 for run in runs] == [True, False]


def test_residents_differ_in_their_hours_their_places_and_their_talk(town):
    positions = town.table("positions", at="day 1 06:45").set_index("name")
    assert (positions.place["Bram Okafor"][:15], positions.activity["Theo Lindqvist"]) == (
        "Okafor's Bakery",
        "sleeping",
    )
    lines = town.events[town.events.kind == "said"].data.map(lambda data: data["words"])
    assert lines.nunique() > 0.6 * len(lines)
    assert not lines.str.contains(r"[{}]|\bNone\b|\bI (?:is|are|has)\b|  ").any()


def test_a_day_is_planned_and_then_broken_into_steps_of_five_to_fifteen_minutes(town):
    plans = town.table("memories", seat="Ada Okafor").query("kind == 'plan'").text
    assert set(plans.str.partition(":")[0]) == {"Plan for Monday, May 12", "Plan for Tuesday, May 13"}
    actions = (json.loads(each.action) for each in RunFile(town.path).actions().values())
    steps = [step for action in actions for step in action.get("steps", ())]
    assert {step["minutes"] for step in steps if not step["asleep"]} <= set(range(5, 16))


def test_agents_reflect_on_evidence_and_on_their_reflections(town):
    memories = town.memories.set_index(["name", "number"])
    reflections = memories[memories.kind == "reflection"]
    cited = [memories.loc[name, each] for (name, _), cites in reflections.cites.items() for each in cites]
    assert reflections.cites.map(bool).all()
    assert {"observation", "conversation", "reflection"} <= {memory.kind for memory in cited}


def test_reflection_can_be_switched_off():
    kinds = [
        set(tf.run("town-small", settings={"agent.reflection": on, "agent.reflection_threshold": 20}).memories.kind)
        for on in (True, False)
    ]
    assert kinds[0] - kinds[1] == {"reflection"}


def test_a_short_memory_window_makes_a_guest_forget(small):
    forgetful = tf.run("town-small", settings={"agent.memory_window": 1})
    assert "plant swap" in small.ask("Priya", "Have you heard about a plant swap?", at="10:00")
    assert "plant swap" not in forgetful.ask("Priya", "Have you heard about a plant swap?", at="10:00")


def test_a_fire_is_put_out_and_the_plan_goes_on(small):
    seen = texts(small, "changed", "began", seat="Priya")
    fire = seen.index('Priya Anand is "putting out the fire" at Orchard End.')
    assert "The stove at Orchard End is on fire." in seen[:fire]
    assert seen[fire + 1] == 'The stove at Orchard End is "scorched but safe".'
    assert 'Priya Anand is "having a coffee" at The Signal Box.' in seen[fire:]


@pytest.mark.parametrize(
    ("currently", "title"),
    [
        ("Odile is organising a wine and cheese evening in Halt Green tomorrow at 5pm.", "wine and cheese evening"),
        (
            "Odile wants everyone to come to her birthday picnic. It is at the green on Tuesday at 17:00.",
            "birthday picnic",
        ),
        ("There will be a brass band rehearsal at Halt Green on 13 May, 5-7 pm.", "brass band rehearsal"),
        ("Odile is organizing a barbecue on Halt Green on the 13th at 5pm.", "barbecue"),
        ("Odile is planning a book swap at Halt on 5/13 at 5pm.", "book swap"),
        ("You are hosting karaoke at Halt Green on *May 13th, 2025, from 5pm*.", "karaoke"),
    ],
)
def test_any_known_place_with_a_coming_time_is_something_to_attend(currently, title):
    run = tf.run("town-small", settings={"residents[0].currently": currently, "days": 1.5})
    assert len(run.trace(title, at="day 2 16:00").knowers) == 3
    assert any(f'is "attending the {title}" at Halt Green' in text for text in texts(run, "began"))


def test_a_statement_changes_person_as_it_is_passed_on():
    own = in_first_person("Ann has decided to sell her boat and is moving away.", "Ann Lee")
    assert own == "I have decided to sell my boat and am moving away."
    assert in_third_person(own, "Ann Lee") == "Ann Lee has decided to sell their boat and is moving away."


@pytest.mark.parametrize(
    ("name", "question", "at", "expected"),
    [
        ("Jonah", "Introduce yourself.", None, "I'm Jonah Reed, a retired signalman."),
        ("Jonah", "Who is Odile Ferrant?", None, "Odile Ferrant is my closest friend"),
        ("Jonah", "Describe your typical day.", None, "I get up at 6:30 am. From 8 am I'm at The Signal Box."),
        ("Jonah", "Who did you talk to today?", None, "Odile Ferrant"),
        ("Jonah", "Was there a plant swap?", None, "Odile Ferrant had a plant swap at Halt Green"),
        ("Priya", "What will you be doing at 11 am?", "10:10", "attending the plant swap"),
        ("Jonah", "Who is Zebulon Pike?", None, "I don't know"),
        ("Jonah", "What will you be doing at 9 am?", "07:30", "reading at The Signal Box"),
        ("Priya", "Have you heard about the plant swap?", "07:30", "I don't know"),
        (
            "Priya",
            "Have you heard about the plant swap?",
            "10:00",
            "Odile Ferrant is having a plant swap at Halt Green",
        ),
    ],
)
def test_an_interview_is_answered_from_what_was_known_then(small, name, question, at, expected):
    assert expected in small.ask(name, question, at=at)


def test_an_interview_is_stored_and_changes_nothing(small):
    memories = small.memories
    answer = small.ask("Jonah", "What do you know of zeppelins?")
    assert list(tf.load(small.path).table("interviews").answer) == [answer]
    assert tf.load(small.path).memories.equals(memories)
    assert tf.verify(small.path).digest == small.digest


def test_an_interview_with_other_settings_is_kept_beside_the_first(small):
    answers = [small.ask("Jonah", "Any news?", settings=each) for each in ({}, {"agent.memory_window": 0})]
    stored = tf.load(small.path).table("interviews")
    assert (list(stored.answer), list(stored.mind)) == (answers, ["rules", "rules agent.memory_window=0"])
    assert answers[0] != answers[1]


def test_no_source_file_knows_a_story():
    files = [file for file in Path(tf.__file__).parent.rglob("*.*") if file.suffix in (".py", ".toml", ".jinja")]
    for file in files:
        if "scenarios" not in file.parts:
            assert not re.search(r"(?i)\b(party|election|mayor|valentine|footbridge)", file.read_text("utf-8")), file


@pytest.mark.parametrize("owner", ["Ann's", "Ann Lee's"])
def test_what_is_ones_own_by_either_name_becomes_mine(owner):
    assert in_first_person(f"{owner} boat is sold.", "Ann Lee") == "My boat is sold."


def test_someone_who_learns_that_a_rumour_is_not_so_passes_on_the_denial_and_no_longer_the_rumour():
    whispers = [
        {"at": "day 1 05:00", "to": "Marta Vidal", "thought": "The mill is going to be sold."},
        {"at": "day 1 05:30", "to": "Marta Vidal", "thought": "The mill is not going to be sold after all."},
    ]
    news = tf.run("town", settings={"whispers": whispers, "days": 0.6}).trace("mill sold")
    assert ([each.name for each in news.knowers], len(news.denials) > 1) == (["Marta Vidal"], True)
