"""The same input in the forms that people have it in."""

import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from townsfolk.errors import BadInput
from townsfolk.experiments.blinding import rate
from townsfolk.experiments.studies.design import design
from townsfolk.files.decoding import decoded
from townsfolk.files.io import read_toml
from townsfolk.files.questionnaires import Item
from townsfolk.files.rows import split
from townsfolk.files.spreadsheets import read_spreadsheet
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.worlds.werewolf.aiwolf import read_log

LOG = Path(__file__).parents[1] / "fixtures" / "aiwolf.log"


def saved(text, name="my file.txt", encoding="utf-8"):
    (path := Path(name)).write_bytes(text.encode(encoding))
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_western_text_reads_alike_in_each_encoding(encoding):
    text = (
        "name\nZoë, Conceição, Jääskeläinen, Þórður, Größe, ÉLÉONORE, O’Brien\n“Café…” à 5 €, £3, 20°C, ¿qué? « été »\n"
    )
    assert decoded(text.replace("\n", "\r\n").encode(encoding), "f") == text


@pytest.mark.parametrize("name", ["Niccolò", "José", "Núñez", "Hélène", "ÉLÉONORE", "Åsa"])
def test_one_western_name_in_a_short_file_is_not_taken_for_another_script(name):
    text = f"name,about\n{name} Rossi,is a nurse\n"
    assert decoded(text.encode("cp1252"), "f") == text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", "李明 王伟 张三 刘 陈静 欧阳娜娜"),
        ("big5", "王小明 陳美玲 林志豪 李明"),
        ("shift_jis", "田中 山田 佐藤 鈴木 高橋 さくら ケン"),
        ("euc_kr", "김민준 이서연"),
        ("cp1251", "Иван Ян"),
        ("cp1250", "Wałęsa Małgorzata"),
        ("mac_roman", "Renée Hélène"),
    ],
)
def test_another_code_page_is_refused_and_not_read_as_windows_1252(encoding, names):
    for name in names.split():
        with pytest.raises(BadInput, match="save it as UTF-8"):
            decoded(f"name,age\n{name},3\n".encode(encoding), "f")


def test_what_is_not_text_is_refused():
    with pytest.raises(BadInput, match="save it as UTF-8"):
        decoded(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "f")


def test_a_file_that_mixes_two_encodings_is_refused_at_the_line():
    with pytest.raises(BadInput, match="line 2"):
        decoded("name\nZoë\n".encode() + "José\n".encode("cp1252"), "f")


@given(
    st.lists(st.lists(st.text('aé李1,;|\t"', min_size=1).map("x{}x".format), min_size=3, max_size=3), max_size=5),
    st.sampled_from(",;\t|"),
)
def test_quoted_cells_come_back_whatever_the_delimiter(body, delimiter):
    lines = [delimiter.join('"' + cell.replace('"', '""') + '"' for cell in row) for row in body]
    text = "\n".join([delimiter.join("abc"), *lines])
    assert [cells for _, cells in split(text, "f").rows] == [list("abc"), *body]


@pytest.mark.parametrize(
    "text",
    [
        "pay,weight\n1.5,2.5\n3.5,4.5\n",
        "pay;weight\n1,5;2,5\n3,5;4,5\n",
        "pay;weight\n1.5;2.5\n3.5;4.5\n",
        "sep=;\npay;weight\n1,5;2,5\n3,5;4,5\n",
        'Wave 1, spring\t\n\n pay \tweight\t\n\t\n"1.5" \t2.5\npay\tweight\n3.5\t4.5',
    ],
)
def test_a_spreadsheet_reads_alike_however_it_was_saved(text):
    sheet = read_spreadsheet(saved(text))
    numbers = [{name: sheet.number(cell) for name, cell in cells.items()} for _, cells in sheet.rows]
    assert numbers == [{"pay": 1.5, "weight": 2.5}, {"pay": 3.5, "weight": 4.5}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('name,age\n"Ann,3\nBo,4\n', "line 2: .* close the quote"),
        ('name,age\n"Ann,3\n"Bo",4\n', "line 2: .* close the quote"),
        ("Exported,12 May\nname,age,area\nAnn,3,x\nBo,4,y\n", "header on line 1 has 2"),
        ("name,age\n1,Ann,3\n2,Bo,4\n", "name every column"),
        ("Survey,spring\n\nname,age\nAnn,3\nBo,4\n", "line 1 or line 3 could be the header"),
        ("Ann,3\nBo,4\nCy,5\n", "a name in words"),
        ("name,age\n,years\nAnn,3\nBo,4\n", "line 2: .* units"),
        ("name,age\nAnn,3\nBo,4\n\nSource: our survey\n", "line 5: .* a note or a total"),
        ("name,age\nAnn,3\nBo,4\n\nSource: our survey\nAges in years\n", "line 5: .* a note or a total"),
        ("name,age\nAnn,3\nBo,4\n\ncode,meaning\n1,yes\n", "line 5: .* a new table"),
        ("Name\nLee, Ann\nNg, Bo\nSu, Cy\n", "line 2: .* quote text that holds a ','"),
        ("name,age\nAnn,3\nBo,4\nTotal,7\n", "line 4: .* a note or a total"),
    ],
)
def test_an_ambiguous_spreadsheet_is_refused_with_the_cause(text, message):
    with pytest.raises(BadInput, match=message):
        read_spreadsheet(saved(text))


@pytest.mark.parametrize(
    "text", ["| name | age |\n|:---|---:|\n| Ann | 3 |\n| Bo | 4 |\n| Cy | |\n", "name,age\nAnn,3\nBo,4\n\nCy,NA\n"]
)
def test_a_ruled_line_and_a_blank_row_are_passed_over(text):
    people = [tuple(each.values()) for each in read_spreadsheet(saved(text)).records()]
    assert people == [("Ann", 3), ("Bo", 4), ("Cy", None)]


def test_a_cell_of_several_lines_is_no_blank_row():
    assert len(read_spreadsheet(saved('why,age\nA,3\n"B\n\nC",4\nD,Refused\n')).rows) == 3


def test_of_a_workbook_the_first_visible_table_is_read_whatever_size_it_states():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for title, name in (("old", "Bo"), ("new", "Ann")):
        sheet = book.create_sheet(title)
        sheet.append(["name", "age"]), sheet.append([name, 3])
    book["old"].sheet_state = "hidden"
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as old, zipfile.ZipFile("a.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'ref="A1:B2"', b'ref="A1:A1"'))
    assert read_spreadsheet(Path("a.xlsx")).rows == ((2, {"name": "Ann", "age": "3"}),)


def test_a_formula_with_no_value_is_not_taken_for_a_gap():
    book = openpyxl.Workbook()
    book.active.append(["name", "age"]), book.active.append(["Ann", "=1+2"])
    book.save("a.xlsx")
    with pytest.raises(BadInput, match="cell B2: its formula"):
        read_spreadsheet(Path("a.xlsx"))


@pytest.mark.parametrize(
    ("plain", "typed"),
    [
        (
            'world = "werewolf"\nnames = ["Zoë", "李明", "C", "D", "E"]\nroles = {werewolf = 1, villager = 4}\n'
            'deal."Zoë" = "werewolf"\nlots."exile 1" = "C"\nrules.wolves_win = "no_one_else"\nseats.D = "random"\n'
            'minds.vote = "cheap"\nplayers.cheap.model = "M"\nseats.E = "model:M"',
            'World = " Werewolf"\nNAMES = ["Zoë ", "李明", "C", "D", "E"]\nRoles = {Werewolf = 1, VILLAGER = 4}\n'
            'Deal.zoe = "Werewolf"\nlots."Exile 1" = "c"\nRules.Wolves-Win = "No one else"\nSeats.d = "Random "\n'
            'Minds.Vote = "Cheap"\nplayers.cheap.Model = "M"\nSeats.e = "Model: M"',
        ),
        (
            'world = "team"\ntask = "figures"\npattern = "pipeline"\nstages = ["Ann", ["Bo"]]\n'
            'roles = {Ann = {tools = ["ask_user"]}, Bo = {context = "shared"}}\nbus.crashes = [{who = "Bo"}]',
            'world = "team"\nTask = "Figures"\npattern = "PIPELINE"\nstages = ["ann", ["BO"]]\n'
            'roles = {Ann = {Tools = ["Ask user"]}, Bo = {context = "Shared"}}\nBus.crashes = [{Who = "bo "}]',
        ),
        (
            'world = "market"\ngame = "vending"\nstrategies = ["best_response"]\nmoney.extra.Ada = 5',
            'world = "market"\nGame = "Vending"\nstrategies = "Best response"\nMoney.Extra.ada = 5',
        ),
        (
            'world = "town"\nresidents = 2\nstart = 2025-05-12T17:00:00\ncity.seed = 3',
            'world = "town"\nResidents = 2\nStart = "2025-05-12 5pm"\nCity.Seed = 3',
        ),
    ],
    ids=["werewolf", "team", "market", "town"],
)
def test_a_scenario_is_the_same_in_other_letter_case(plain, typed):
    assert resolve(saved(typed), Options())[2].model_dump() == resolve(saved(plain), Options())[2].model_dump()


def test_an_option_replaces_a_setting_that_the_file_spells_otherwise():
    path = saved('world = "werewolf"\n[Rules]\nTie = "random"')
    assert resolve(path, Options({"RULES.tie": "Nobody"}))[2].rules.tie == "nobody"


@pytest.mark.parametrize("text", ['topic = "a"\nTopic = "b"', 'rules = {tie = "random", Tie = "nobody"}'])
def test_one_key_in_two_spellings_is_refused(text):
    with pytest.raises(BadInput, match="mean the same; keep one"):
        resolve(saved(f'world = "werewolf"\n{text}'), Options())


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("a = “b”", "straight quotes"),
        (r'a = "C:\Users\me.csv"', "with /"),
        ("a = True", "lower case"),
        ("a = 0,5", "with a point"),
        ("at = 5pm", "in quotes"),
        ('李明 = "rules"', "name that has spaces or accents in quotes"),
    ],
)
def test_what_toml_forbids_is_refused_with_the_mend(line, hint):
    with pytest.raises(BadInput, match=hint):
        read_toml(saved(f"{line}\n"))


def test_a_study_file_is_the_same_in_other_letter_case_and_with_a_windows_path():
    Path("my games").mkdir()
    saved('world = "werewolf"', "my games/a.toml")
    path = saved("Scenario = 'my games\\a.toml'\r\nSeeds = 2\r\nVary.Rules.Tie = ['Random']", encoding="utf-16")
    made = design(path, Options(), seeds=None, arms={}, vary={}, outcomes={})
    assert (made.seeds, [arm.spec.scenario.rules.tie for arm in made.arms]) == ((0, 1), ["random"])


def test_a_raters_sheet_may_have_a_title_as_wide_as_itself():
    key = saved("set,id,condition\n1,a1,x\n1,a2,y\n", "key.csv")
    table, _ = rate([saved("Rater;Zoë\nID;Rank\nA1;2\na2;1\n", encoding="cp1252")], key)
    assert [row[0] for row in table.rows] == ["y", "x"]


@pytest.mark.parametrize("delimiter", ";\t,")
def test_a_log_that_a_spreadsheet_has_saved_has_the_same_talk(delimiter):
    rows = [line.split(",") for line in LOG.read_text(encoding="utf-8").splitlines()]
    lines = [delimiter.join('"' + cell.replace('"', '""') + '"' for cell in row) + delimiter for row in rows]
    assert read_log(saved("\n".join(lines))).actions == read_log(LOG).actions


def test_an_item_in_another_language_is_a_yes_or_no_item_too():
    item = Item(name="bus", kind="choice", text="Fahren Sie Bus?", options=["Nein", "Ja"])
    assert (item.counted_options, item.value("Nein"), item.read(True), item.read("no")) == (("Ja",), 0, "Ja", "Nein")
