import csv
import io
from collections import Counter

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import townsfolk as tf
from tests.experiments.casts import HEARD, NIGHT, city, numbered_cast, write_cast
from tests.support.runs import model_run
from tests.support.server import prompt_of, purpose_of
from townsfolk.experiments.reading import tables_of


@pytest.mark.parametrize("count", [1, 2, 7, 130, 1000])
def test_a_city_has_as_many_residents_as_asked_each_with_a_name_and_a_bed(count):
    scenario = city(residents=count)
    assert len(set(scenario.cast)) == count
    for room, sleepers in Counter(scenario.bedroom(each)[1] for each in scenario.residents).items():
        assert next(thing.capacity for thing in room.things if thing.name == "bed") >= sleepers


def test_a_child_is_the_same_to_both_parents():
    memories = [text for each in city(residents=130).residents for text in each.memories]
    sons, daughters = (
        {text.split(" is ")[0] for text in memories if f"your {word}" in text} for word in ("son", "daughter")
    )
    assert (bool(sons), bool(daughters), sons & daughters) == (True, True, set())


def test_a_city_follows_from_its_own_seed():
    assert city(residents=30) == city(residents=30)
    assert city(residents=30).cast != city(residents=30, **{"city.seed": 1}).cast


@pytest.mark.slow
def test_the_network_is_connected_and_far_more_clustered_than_one_by_chance():
    graph = tf.run("city", settings={"residents": 300, "days": 0.001}).network()
    chance = nx.gnm_random_graph(len(graph), graph.number_of_edges(), seed=0)
    assert nx.average_clustering(graph) > max(0.3, 8 * nx.average_clustering(chance))
    assert max(map(len, nx.connected_components(graph))) > 0.95 * len(graph)


@pytest.mark.slow
def test_people_go_to_their_workplaces_and_come_home():
    run = tf.run("city", settings={"residents": 20})
    residents = {each["name"]: each for each in run.methods["scenario"]["residents"]}
    at = {
        time: run.table("positions", at=time).set_index("name").place.str.partition(":")[0]
        for time in ("day 1 10:30", "day 1 23:55")
    }
    workers = [name for name, each in residents.items() if "from 9 am" in each["routine"]]
    assert len(workers) > 10
    assert all(f"at {at['day 1 10:30'][name]} from 9 am" in residents[name]["routine"] for name in workers)
    assert dict(at["day 1 23:55"]) == {name: each["home"] for name, each in residents.items()}


def test_a_few_residents_have_model_minds_among_a_crowd_on_rules(server):
    run = model_run(server, "city", {"residents": 20, "city.models": 3, "days": 0.05})
    assert (run.minds, run.calls.name.nunique()) == ("rules (17), model:actor (3)", 3)


def test_a_generated_resident_can_be_edited():
    assert city(residents=5, **{"residents[2].currently": "Moving house."}).residents[2].currently == "Moving house."


PERSONA = {
    "about": "{{ name }} votes {{ party_id }}. {{ name }} has {{ kids }} children.",
    "labels": {"Party ID": {"1": "green", "2": "blue"}},
    "missing": [-9, "NA"],
}
ROWS = [
    ["Name", "Age", "Party ID", "kids", "zip"],
    ["Zoë Ng", 41, 1, 2, "02134"],
    ["", -9, 2, "NA", "90210"],
    ["李明", 30, -9, 0, ""],
]


def as_text(delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(ROWS)
    return text.getvalue()


def workbook():
    book = openpyxl.Workbook()
    for row in [["Wave 1"], [], *ROWS]:
        book.active.append(row)
    book.save("people.xlsx")
    return "people.xlsx"


@pytest.mark.parametrize(
    "cast",
    [
        lambda: write_cast(as_text(",")),
        lambda: write_cast("\ufeffWave 1\n\n" + as_text(";"), "wave one.csv"),
        workbook,
        lambda: pd.DataFrame(ROWS[1:], columns=ROWS[0]),
    ],
)
def test_rows_become_personas_with_labels_and_without_what_is_missing(cast):
    scenario = city(cast=cast(), persona=PERSONA)
    first, second, third = scenario.residents
    assert (first.name, first.age, first.about) == ("Zoë Ng", 41, "Zoë Ng votes green. Zoë Ng has 2 children.")
    assert (second.age, second.about, third.about) == (None, f"{second.name} votes blue.", "李明 has 0 children.")
    assert scenario.columns[second.name] == {"Name": None, "Age": None, "Party ID": 2, "kids": None, "zip": "90210"}


@pytest.mark.parametrize(
    ("text", "persona", "message"),
    [
        ("a,b\n", {}, "needs a header, and a row"),
        ("a,A\n1,2\n", {}, 'two columns are called "a"'),
        ("name,b\nAnn Lee,1\nann lee,2\n", {}, "on lines 2 and 3"),
        ("age,b\n999,1\n", {}, "line 2: 999 is no age"),
        ("party,b\n1,2\n", {"about": "{{ prty }}"}, 'did you mean "party"'),
        ("party,b\n3,2\n", {"labels": {"party": {"1": "x"}}}, 'line 2: "3" in party has no label'),
        ("a,b\n1,2\n1,2\n1,2,3\n", {}, "line 4: has 3 cells"),
        ("a,b\n1,2\n", {"about": "{{ a.__class__.__mro__ }}"}, "cannot be filled in"),
    ],
)
def test_a_bad_cast_is_refused_with_the_cause(text, persona, message):
    with pytest.raises(tf.BadInput, match=message):
        city(cast=write_cast(text), persona=persona)


def test_a_cell_is_text_and_never_a_template():
    assert city(cast=write_cast("about,b\n{{ 7 * 7 }},1\n")).residents[0].about == "{{ 7 * 7 }}"


def test_those_of_one_household_live_together():
    homes = list(city(cast=numbered_cast(9)).households().values())
    assert [len(set(homes[at : at + 3])) for at in (0, 3, 6)] + [len(set(homes))] == [1, 1, 1, 3]


def test_the_columns_are_in_every_table_of_people_but_in_no_seats_view():
    cast = write_cast("id,kind\n" + "".join(f"{n},k{n}\n" for n in range(6)))
    run = tf.run("city", settings={**NIGHT, "cast": cast})
    ids = dict(zip(run.seats, range(6), strict=True))
    tables = [run.survey([HEARD]), run.battery(run.seats[:1]), run.recall("bus fare"), run.trace("bus fare").frame()]
    names = [name for name, table in tables_of(run._replay).items() if "name" in table.columns and name != "attendance"]
    for table in [*tables, *map(run.table, names)]:
        assert list(table["id"]) == [ids[name] for name in table["name"]]
    assert set(run.events.dropna(subset="actor").cast_kind) == {f"k{n}" for n in range(6)}
    assert dict(run.network().nodes(data="id")) == ids
    assert "id" not in run.table("memories", seat=run.seats[0])


def test_a_column_that_the_template_does_not_use_reaches_no_prompt_event_or_memory(server):
    cast = write_cast("hobby,income\n" + "".join(f"origami{n},SECRET{n}\n" for n in range(3)))
    settings = {
        "cast": cast,
        "persona.about": "{{ name }} likes {{ hobby }}.",
        "days": 0.36,
        "treatments[0].strata": ["income"],
    }
    run = model_run(server, "city", settings)
    run.ask(run.seats[0], "What is your income?", base_url=server.url)
    assert {purpose_of(body) for body in server.requests} >= {"day", "steps", "importance", "interview"}
    said = " ".join([*map(prompt_of, server.requests), *run.events.text, *run.memories.text])
    assert ("origami2" in said, "SECRET" in said) == (True, False)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("id,age,\n1,30,x\n2,40,y\n", {"id": 1, "age": 30, "column 3": "x"}),
        (",score\n0,5\n1,6\n", {"column 1": 0, "score": 5}),
        ('id,Q1\nID,How much?\n"{""ImportId"":""id""}",{}\n1,2e-05\n2,3\n', {"id": 1, "Q1": 0.00002}),
        ("pay;weight\n1.200;0,5\n900;1\n", {"pay": 1200, "weight": 0.5}),
        ("pay;weight\n1.200;2\n900;1\n", {"pay": "1.200", "weight": 2}),
    ],
)
def test_no_row_is_lost_to_the_header_or_made_from_it(text, columns):
    first, _ = city(cast=write_cast(text)).columns.values()
    assert first == columns


@pytest.mark.parametrize(
    ("template", "known", "missing"),
    [
        ("{{ 'A man' if x == 1 else 'A woman' }} of note. Kind.", "A man of note. Kind.", "Kind."),
        (
            "Kind. {% if x > 0 %}Has one. Or two.{% else %}Has none.{% endif %} Tall.",
            "Kind. Has one. Or two. Tall.",
            "Kind. Tall.",
        ),
        ("Has {{ x | int }}. Has {{ (x / 2) | round }}. Has {{ x | round }}.", "Has 1. Has 0. Has 1.", ""),
        ("Has {{ x }}, e.g. Dr. Ek's. Kind.", "Has 1, e.g. Dr. Ek's. Kind.", "Kind."),
        ("{% for _ in range(x) %}Has one. {% endfor %}Kind.", "Has one. Kind.", "Kind."),
        ("Has {{ x | default('some') }}.", "Has 1.", "Has some."),
        ("{{ y }}{{ '!' if y == 2 }}", "two!", "two!"),
    ],
)
def test_a_missing_value_is_never_taken_for_a_fact(template, known, missing):
    scenario = city(cast=write_cast("x,y\n1,2\n,2\n"), persona={"about": template, "labels": {"y": {"2": "two"}}})
    assert [each.about for each in scenario.residents] == [known, missing]
