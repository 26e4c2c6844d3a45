"""Casts as people really have them: each makes the right people, or is refused with the cause."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
import pytest

import townsfolk as tf
from townsfolk.files.spreadsheets import read_spreadsheet
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.worlds.people import first_names


def saved(content, name="people.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def people(cast, world="panel", **persona):
    scenario = resolve(world, Options({"cast": saved(cast) if isinstance(cast, str) else cast, "persona": persona}))[2]
    return [scenario.persona_of(seat) for seat in scenario.cast]


def abouts(cast, about, **persona):
    return [each.about for each in people(cast, about=about, **persona)]


PARENTS = "{% if kids == 0 %}No children.{% else %}A parent.{% endif %} Pays {{ rent * 2 }}."


@pytest.mark.parametrize("world", ["city", "panel"])
@pytest.mark.parametrize("mark", ["NA", "N/A", "#N/A", "NaN", "null", ".", ".a", "-", "n.a.", "#DIV/0!"])
def test_a_mark_of_no_value_leaves_the_other_numbers_numbers(mark, world):
    cast = f"name,kids,rent\nCy Ray,{mark},{mark}\nAnn Lee,0,400\nBo Ek,2,500\n"
    assert abouts(cast, PARENTS, world=world) == ["", "No children. Pays 800.", "A parent. Pays 1000."]


@pytest.mark.parametrize(
    "cast",
    [
        'kids,rent\n0,"1,200"\n1,900\n',
        'kids,rent\n0,"$1,200.00"\n1,$900\n',
        "kids,rent\n0,1\xa0200\n1,900\n",
        "kids;rent\n0;1.200,00 €\n1;900,00 €\n",
        "kids\trent\n0\t1 200,00\n1\t900,00 €\n",
    ],
)
def test_thousands_and_amounts_are_numbers(cast):
    assert abouts(cast, PARENTS) == ["No children. Pays 2400.", "A parent. Pays 1800."]


@pytest.mark.parametrize("use", ["x * 2", "x == 0", "x > 1", "x | int", "x + 1", "x | join"])
@pytest.mark.parametrize("cell", ["refused", "None", "1.200"])
def test_other_text_is_never_taken_for_a_number_or_a_list(use, cell):
    with pytest.raises(tf.BadInput, match=f'line 2: .* "{cell}" in x is'):
        abouts(f"x;y\n{cell};1\n4;2\n", f"{{{{ {use} }}}}")


def test_numbers_among_texts_codes_and_truth_values_mean_what_they_say():
    cast = "kids,zip,land,car,pay\n0,02134,NA,FALSE,$5\n3+,90210,DE,Yes,$7\n"
    about = "{{ 'Many' if kids == '3+' else kids + 1 }} {{ zip }} {{ land }} {{ 'car' if car else 'none' }} {{ pay }}"
    with pytest.warns(UserWarning, match='"NA" in land is read as a code'):
        assert abouts(cast, about) == ["1 02134 NA none $5", "Many 90210 DE car $7"]


def test_no_is_false_in_other_languages_and_two_words_that_are_both_true_are_pointed_out():
    about = "{{ 'Smokes.' if x else 'Does not.' }}"
    assert abouts('x;y\nnein;1\nFALSCH;2\n"No, never";3\noui;4\n', about) == [*["Does not."] * 3, "Smokes."]
    with pytest.warns(UserWarning, match='"igen" and "nem" in x both count as true'):
        abouts("x,y\nigen,1\nnem,2\nnem,3\n", about)


def test_an_empty_list_is_known_to_be_empty_and_is_never_shown():
    about = "Has {{ pets | length }}. {{ 'A dog' if 'Dog' in pets else 'No dog' }}. Keeps {{ pets }}."
    assert abouts([{"pets": []}], "Keeps {{ pets | join(' and ') }}. Kind.") == ["Kind."]
    assert abouts([{"pets": []}, {"pets": None}], about, facts="pets") == ["Has 0. No dog.", ""]
    ticks = "Respondent ID,Pets,,\n,Dog,A  cat,Other\n1,Dog,A  cat,\n2,,,Parrot\n3,,,\n"
    assert abouts(ticks, about) == ["Has 2. A dog. Keeps Dog, A cat.", "Has 0. No dog.", ""]


def test_the_objects_of_a_list_keep_their_fields():
    about = "{% for kid in kids %}{{ kid.name }} is {{ kid.age + 1 }}. {% endfor %}{{ kids[0] }}"
    assert abouts([{"kids": [{"name": "Tim", "age": 4}]}], about) == ["Tim is 5. name: Tim; age: 4"]


def test_a_workbook_keeps_the_zeros_that_it_shows():
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["name", "zip"]), sheet.append(["Ann", 6000])
    sheet["B2"].number_format = "00000"
    book.save("a.xlsx")
    assert read_spreadsheet(Path("a.xlsx")).records() == [{"name": "Ann", "zip": "06000"}]


def test_a_city_gives_no_job_to_those_whose_row_says_that_they_have_none():
    cast = "age,Employment,works\n40,Full-time,yes\n40,Not in paid work,\n60,Retired,\n40,,false\n"
    found = people(cast, "city", facts=["employment", "works"], employed="{{ works }}")
    assert [" works at" in each.routine for each in found] == [True, False, False, False]


@pytest.mark.parametrize(
    ("cast", "persona", "works"),
    [
        ("age,situation\n40,chômeur\n", {"facts": ["situation"]}, False),
        ("age,about\n58,Took early retirement.\n", {}, False),
        ("age,about\n58,Took early retirement.\n", {"blank": True}, False),
        ("age,employed\n40,Retired\n", {}, False),
        ("age,employed,about\n40,1,Votes.\n", {}, True),
        ("age,traits\n40,calm\n", {}, True),
    ],
)
def test_a_city_makes_up_a_job_only_where_the_cast_says_yes_or_could_not_say_otherwise(cast, persona, works):
    assert (" works at" in people(cast, "city", **persona)[0].routine) == works


def test_no_child_of_a_cast_frequents_an_inn_and_no_infant_goes_to_school():
    found = resolve("city", Options({"cast": [{"age": age} for age in [2, *[9, 30] * 12]]}))[2].residents
    assert {each.age for each in found if " Inn" in " ".join(each.memories)} == {30}
    assert {each.age for each in found if "takes classes" in each.routine} == {9}


def test_none_is_false_and_other_words_among_tested_numbers_get_a_warning():
    with pytest.warns(UserWarning, match='"Refused" in kids counts as true'):
        found = abouts("kids\nNone\n2\n3+\nRefused\n", "{{ 'Parent' if kids else 'Childless' }}.")
    assert found[:3] == ["Childless.", "Parent.", "Parent."]


def test_labels_may_be_keyed_by_numbers_and_count_as_their_codes():
    cast = pd.DataFrame({"name": ["Ann Lee"], "party": [1]})
    about = "{{ name }} votes {{ party }}.{{ ' Yes' if party < 2 and party * 2 == 2 }}"
    assert abouts(cast, about, world="city", labels={"party": {1: "Green"}}) == ["Ann Lee votes Green. Yes"]


def test_an_age_band_is_told_and_decides_on_school_work_and_retirement():
    bands = ["18-29", "89 or older", "81", "Under 18", "65+", "34 years"]
    found = people("name,age\n" + "".join(f"P{at} Q,{band}\n" for at, band in enumerate(bands)), "city")
    assert [each.age for each in found] == [None, None, 81, None, None, 34]
    assert [each.about for each in found] == ["Age: 18-29.", "Age: 89 or older.", "", "Age: Under 18.", "Age: 65+.", ""]
    assert [at for at, each in enumerate(found) if " works at" in each.routine] == [0, 5]
    assert "takes classes" in found[3].routine
    assert people("name;age\nAnn;41,5\n")[0].age == 41
    with pytest.warns(UserWarning, match='ages that were not read: 2, such as "old"'):
        people("age,x\nold,1\nold,2\n40,3\n")


@pytest.mark.parametrize("world", ["city", "forum"])
@pytest.mark.parametrize(
    ("heading", "cell", "gender"),
    [
        ("gender", "female", "woman"),
        ("Q3", "Male", "man"),
        ("Sex", "F", "woman"),
        ("sex", "2", "anyone"),
        ("sex,partner", "2,Male", "anyone"),
        ("Your sex?,Q4", "2,Male", "anyone"),
    ],
)
def test_a_made_up_name_does_not_contradict_the_gender(world, heading, cell, gender):
    found = people(f"id,{heading}\n" + "".join(f"{n},{cell}\n" for n in range(8)), world)
    assert {each.name.split()[0] for each in found} <= set(first_names(gender))
    assert not set(first_names("woman")) & set(first_names("man"))


ROWS = [{"name": "Ann Lee", "age": 34, "likes": ["rowing", "jam"]}, {"name": "Bo Ek", "age": None, "likes": ["chess"]}]
FRAME = pd.DataFrame(ROWS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(ROWS, indent=1)),
        ("a.txt", json.dumps(ROWS, indent=1)),
        ("a.json", json.dumps({"wave": 1, "panel": ROWS})),
        ("a.json", json.dumps({"name": "Wave 1", "data": {"agents": ROWS, "places": [{"name": "Inn"}]}})),
        ("a.json", f"```json\n{json.dumps(ROWS)}\n```\n"),
        ("a.json", json.dumps({row["name"]: {"age": row["age"], "likes": row["likes"]} for row in ROWS})),
        ("a.json", FRAME.to_json()),
        ("a.json", FRAME.set_index("name").to_json()),
        ("a.json", FRAME.to_json(orient="split")),
        ("a.jsonl", FRAME.to_json(orient="records", lines=True)),
        ("a.parquet", FRAME.to_parquet()),
        ("a.csv", FRAME.to_csv(index=False)),
    ],
    ids=lambda given: str(given)[:12],
)
def test_each_format_gives_the_same_people_with_their_lists(name, content):
    about = "Likes {{ likes }}: {{ likes | length }}, {{ likes | join(' and ') }}{{ '!' if 'row' in likes }}"
    assert [(each.name, each.age, each.about) for each in people(saved(content, name), about=about)] == [
        ("Ann Lee", 34, "Likes rowing, jam: 2, rowing and jam"),
        ("Bo Ek", None, "Likes chess: 1, chess"),
    ]


def test_a_column_of_memories_and_an_object_within_a_row_are_read():
    cast = saved(json.dumps([{"memories": ["You row.", "You bake."], "home": {"city": "Leeds"}}]), "a.json")
    assert abouts(cast, "In {{ home_city }}, {{ home.city }}.") == ["In Leeds, Leeds. You row. You bake."]


@pytest.mark.parametrize("name", ["a.sav", "a.dta"])
def test_spss_and_stata_give_their_labels_and_keep_their_codes(name):
    frame = pd.DataFrame({"age": [34, 89, 50], "pid": [1, 2, 9], "trust": [1, 4, None]})
    labels = {"age": {89: "89 or older"}, "pid": {1: "Green", 2: "Blue", 9: "Refused"}, "trust": {1: "Low", 7: "High"}}
    write = pyreadstat.write_sav if name == "a.sav" else pyreadstat.write_dta
    write(frame, name, column_labels={"pid": "Party"}, variable_value_labels=labels)
    assert abouts(Path(name), "{{ 'Old.' if age > 65 }}", facts=["pid", "trust"], missing=["refused"]) == [
        "Party: Green. trust: Low.",
        "Age: 89 or older. Old. Party: Blue. trust: 4.",
        "",
    ]
    run = tf.run("panel", settings={"cast": name})
    rows = run.survey([{"name": "why", "kind": "open", "text": "Why {{ pid }}?"}])
    assert list(zip(rows.pid, rows.question, strict=True))[:2] == [(1, "Why Green?"), (2, "Why Blue?")]


def test_what_spss_declares_as_missing_is_missing():
    pyreadstat.write_sav(pd.DataFrame({"kids": [2, 99]}), "a.sav", missing_ranges={"kids": [99]})
    assert read_spreadsheet(Path("a.sav")).records() == [{"kids": 2}, {"kids": None}]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xls", b"\xd0\xcf\x11\xe0\xa1", "is an old Excel workbook"),
        ("a.ods", b"PK\x03\x04", "is an OpenDocument file"),
        ("a.rds", b"\x1f\x8b\x08", "is a file of R's"),
        ("a.yaml", "- name: Ann\n- name: Bo\n", "is a YAML file"),
        ("a.xls", "<html>\n<table>\n", "is an HTML or XML document"),
        ("a.csv", "version https://git-lfs.github.com/spec/v1\nsize 5\n", "is a Git LFS pointer"),
        ("a.sav", "name\nAnn\n", "cannot be read as SPSS"),
        ("a.json", '["Ann", "Bo"]', "an object for each row"),
        ("a.json", '{"a": {"x": 1}, "b": {"x": 2}}', "whether its keys are people or columns"),
        ("a.json", '{"debug": true, "paths": ["x"]}', "an object for each row"),
        ("a.json", json.dumps({"name": "Wave 1", "users": ROWS}), "one person, or hold its rows under users"),
        ("a.json", '{"Ann": {"age": 3}, "Bo": {"age": 4}, "Ann": {"age": 5}}', 'key "Ann" twice'),
        ("a.csv", "name,age,rent\n,-,-\nAnn,3,\nBo,4,5\n", "line 2: .* units"),
        ("a.jsonl", '{"a": 1}\n{"a": 2\n', "line 2: is not valid JSON"),
    ],
)
def test_what_cannot_be_read_is_named_for_what_it_is(name, content, message):
    with pytest.raises(tf.BadInput, match=message):
        read_spreadsheet(saved(content, name))


def test_surveymonkeys_second_header_is_no_person():
    cast = "RespondentID,Do you cycle?,Gender\n,Response,Response\n901,Yes,Female\n902,No,Male\n903,Yes,Male\n"
    assert abouts(cast, "Is {{ gender }}.", world="city") == ["Is Female.", "Is Male.", "Is Male."]
    cast = "Respondent ID,Rate these,,Ways,,\n,Buses,Trams,Bus,Bike,Other (please specify)\n"
    cast += "1,4,5,Bus,Bike,\n2,3,,,Bike,Ski\n"
    assert [list(each.items())[1:] for each in read_spreadsheet(saved(cast)).records()] == [
        [
            ("Rate these - Buses", 4),
            ("Rate these - Trams", 5),
            ("Ways", "Bus, Bike"),
            (other := "Ways - Other (please specify)", None),
        ],
        [("Rate these - Buses", 3), ("Rate these - Trams", None), ("Ways", "Bike"), (other, "Ski")],
    ]


@pytest.mark.parametrize(
    "header",
    [
        'StartDate,Q1\nAnfangsdatum,Do you cycle?\n"{""ImportId"":""startDate""}","{""ImportId"":""QID1""}"',
        "StartDate,Q1\nStart Date,Do you cycle?",
        "V1,Q1\nResponseID,Do you cycle?",
    ],
)
def test_qualtricss_wording_is_no_person_and_titles_the_facts(header):
    assert abouts(f"{header}\n2025-01-02,Yes\n2025-01-03,No\n", "", facts="q1") == [
        "Do you cycle? Yes.",
        "Do you cycle? No.",
    ]


def test_qualtricss_previews_are_pointed_out():
    with pytest.warns(UserWarning, match="previews or tests: 1;"):
        people("DistributionChannel,Q1\npreview,Yes\nanonymous,No\n")


def test_a_form_may_ask_a_question_twice_and_like_headings_matter_only_where_they_are_used():
    cast = "Timestamp,Why?,Why?,C,C++\n1/2/2025 9:00,Cheap,Quick,1,0\n"
    assert abouts(cast, "{{ why }} {{ why_2 }}", facts="C++") == ["Cheap Quick C++: 0."]
    with pytest.raises(tf.BadInput, match="would be one name"):
        abouts(cast, "{{ c }}")


@pytest.mark.parametrize(
    ("world", "settings"),
    [
        *((name, {}) for name in ("panel", "city", "duopoly", "forum", "life")),
        ("werewolf", {"roles": {"werewolf": 1, "villager": 4}}),
    ],
)
def test_the_preview_shows_the_columns_the_people_and_a_first_prompt_in_any_world(world, settings):
    cast = saved("name,pet,pay\nAnn Lee,cat,NA\nBo Ek,dog,77701\nCy Ray,eel,5\nDi Po,fox,6\nEd Ng,hen,7\n")
    shown = tf.preview(world, settings={"cast": cast, "persona.about": "Keeps a {{ pet }}.", **settings}, name="bo")
    assert shown.columns[["kind", "missing", "used"]].values.tolist()[1:] == [["text", 0, True], ["number", 1, False]]
    assert list(shown.people.about[:2]) == ["Keeps a cat.", "Keeps a dog."]
    assert ("Keeps a dog." in shown.prompt, "a cat" in shown.prompt, "77701" in shown.prompt) == (True, False, False)
    assert list(Path().iterdir()) == [cast]
