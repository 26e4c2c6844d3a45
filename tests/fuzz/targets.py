"""Each parser of ours, as a function of a text, with good texts to start from. They write to the working folder."""

import io
import warnings
import zipfile
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Literal

import openpyxl
from pydantic import Field

from townsfolk.agents.human.choices import fitting
from townsfolk.agents.human.forms import Form as TypedForm
from townsfolk.agents.persona import Persona
from townsfolk.agents.templates import Templates
from townsfolk.analysis.claims import Claim
from townsfolk.api.importing import _Recorded
from townsfolk.cli import options
from townsfolk.errors import BadInput
from townsfolk.experiments.blinding import rate
from townsfolk.experiments.coding.codebook import BUILT_IN, read_codebook
from townsfolk.experiments.coding.labels import read_labels
from townsfolk.experiments.coding.texts import read_texts
from townsfolk.experiments.studies.design import design
from townsfolk.files.io import read_json, read_rows, read_table
from townsfolk.files.questionnaires import read_items
from townsfolk.files.spreadsheets import read_spreadsheet
from townsfolk.llm.replies import read_reply
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.runs.in_memory import run_in_memory
from townsfolk.runs.scenarios import Options, built_in, checked, resolve
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.clock import Clock
from townsfolk.text import names, times, words
from townsfolk.worlds.market.agent.plain import prices_in
from townsfolk.worlds.routing import Respondent, Routing
from townsfolk.worlds.team.judge.arithmetic import evaluate
from townsfolk.worlds.town.agent.plans import Schedule
from townsfolk.worlds.werewolf.aiwolf import read_log
from townsfolk.worlds.world import find_world

ROOT = Path(__file__).parents[2]
PEOPLE = ("Ann Lee", "Zoë Ng", "Will Hart", "王伟")
TARGETS = {}


def target(*samples):
    def register(function):
        TARGETS[function.__name__] = function, samples
        return function

    return register


def saved(text, name="input"):
    (path := Path(name)).write_bytes(text.encode(errors="surrogatepass"))
    return path


def _scenario_text(name):
    path = built_in()[name]
    text = path.read_text(encoding="utf-8")
    for folder in ("maps", "catalogues"):
        text = text.replace(f'"{folder}/', f'"{path.parent.as_posix()}/{folder}/')
    return text


@target(
    "Come on May 12th, 2025 from 5 to 7:30 p.m.", "last Friday at six o'clock", "the 3rd, at noon; 2/3 or 2025-05-12"
)
def times_of_day(text):
    times.time_of_day(text), times.occasion_in(text, date(2025, 5, 12)), times.without_times(text)


@target("day 2 at 17:30:10", "2025-05-12T07:00+02:00", "120", "5pm")
def clock(text):
    Clock(datetime(2025, 5, 12), 10).parse(text)


@target("100 cans of Cola for $1,060.50; 60 cents for chips, or .5 usd each <b>")
def prices(text):
    prices_in(text, {"Cola": 2.0, "Chips": 1.5, "No. 5": 3.0})


@target("ann", "Zoe Ng's friend Will met Ann Lea and 王伟 at the Rose and Crown. Mr. Hart left!")
def people(text):
    names.Roster(PEOPLE).named_in(text), names.places_in(text, ("Rose and Crown Pub", "Café")), words.sentences(text)
    names.lookup("seat", text, PEOPLE)


@target("Ann Lee's concert is not on Friday at 5 pm", "fare 3 dollars")
def trace_phrases(text):
    Claim(text, names.Roster(PEOPLE))


@target("round(max(1.5, -pi) ^ 2 / 3, 2) + stdev(sqrt(2), 7 % 4)")
def arithmetic(text):
    assert isinstance(evaluate(text), float | str)


class Order(Action):
    seller: str | None
    units: int = Field(ge=1, le=10)
    price: float = 1
    size: Literal["small", "large"] = "small"


@target(
    '<think>Hm.</think>```json\n{"seller": "(a) Ann Lee", "units": "3/10", "price": "$1.5", "size": "Large."}\n```',
    "Sure! {'answer': {seller: nobody, units: 2,}} [1]",
    '{"parts": [{"start": "7:00", "activity": "eating", "place": "home"}], "bedtime": "10 pm"}',
    "I choose Ann Lee (the baker).",
)
def replies(text):
    forms = [AnswerSchema(Order, {"seller": (*PEOPLE, None)}), AnswerSchema(Schedule)]
    read_reply(text, forms["parts" in text])


@target("ann l\n3\n$1.5\nlarge", "zoe?\n/back\nnone\n1\n\n")
def typed_answers(text):
    lines = iter(text.split("\n"))

    def read(_):
        if (line := next(lines, None)) is None:
            raise BadInput("no more was typed")
        return line

    fitting(text, PEOPLE)
    TypedForm(read, lambda _: None).fill(Ask(Order, seller=(*PEOPLE, None)))


@target(
    '[[items]]\nname = "a"\nkind = "scale"\ntext = "How?"\nlow = 1\nhigh = 5\nlabels = ["no", "yes"]\n'
    '[[items]]\nname = "b"\nkind = "choice"\ntext = "Which?"\noptions = ["x", 2]\nvalues = [0, 1]\n',
    '[[items]]\nname = "a"\nkind = "ranking"\ntext = "At {{ age * 2 }}?"\noptions = ["x", "y"]\nshuffle = true\n'
    'anchored = "y"\nwhen = "age > 30 or about == \'x\'"\n',
)
def questionnaires(text):
    items, panel = read_items(saved(text)), resolve("panel", Options())[2]
    routing = Routing(items, panel)
    for item in routing.waves[0]:
        routing.put(item, Respondent(panel.cast[1], {}), 0)


@target(
    '{"people": [{"name": "Ann", "age": "18-29", "likes": ["tea", 2], "home": {"rent": "$1,200"}}, {"sex": "F"}]}',
    '{"age": {"0": 31, "1": null}, "name": {"0": "Ann", "1": "Bo"}}',
    '{"name": "Ann", "age": 31}\n{"name": "Bo", "memories": ["You row."]}\n',
    "Respondent ID,Ways,,age\n,Bus,Bike,Response\n1,Bus,Bike,NA\n2,,Bike,65+\n",
    "StartDate,Q1\nStart Date,Likes\n2025-01-02,\"['tea', 'jam']\"\n",
)
def casts(text):
    resolve("panel", Options({"cast": str(saved(text))}))


@target('Wave 1\n\nName;age;Whisper\nZoë;41,5;"a; ""b""\nc"\nAnn;7;\n', "sep=,\nname,age,whisper\nAnn,3,x\nBo,1e1,y\n")
def tables(text):
    path = saved(text)
    read_rows(path)
    resolve("city", Options({"cast": str(path)}))
    read_table(path, ["Name", "Whisper"])


@cache
def _workbook():
    book = openpyxl.Workbook()
    book.active.append(["name", "age"])
    book.save(content := io.BytesIO())
    with zipfile.ZipFile(content) as file:
        return {name: file.read(name) for name in file.namelist()}


@target(
    '<row r="1"><c r="A1" t="inlineStr"><is><t>name</t></is></c><c r="B1" t="str"><v>age</v></c></row>\n'
    '<row r="3"><c r="A3" t="b"><v>1</v></c><c r="B3"><f>1+1</f><v>2</v></c></row>'
)
def workbooks(text):
    sheet = f'<worksheet xmlns="{openpyxl.xml.constants.SHEET_MAIN_NS}"><sheetData>{text}</sheetData></worksheet>'
    with zipfile.ZipFile("input.xlsx", "w") as file:
        for name, content in (_workbook() | {"xl/worksheets/sheet1.xml": sheet.encode(errors="replace")}).items():
            file.writestr(name, content)
    read_spreadsheet(Path("input.xlsx"))


@target("set,id,answer,rank\n1,a1,Yes,1\n1,a2,No,2\n2,a3,Oh,1.5\n2,a4,Ah,1.5\n")
def rankings(text):
    rate([saved(text)], saved("set,id,condition\n1,a1,x\n1,a2,y\n2,a3,y\n2,a4,x\n", "key"))


@target(*(path.read_text(encoding="utf-8") for path in BUILT_IN.values()))
def codebooks(text):
    book = read_codebook(saved(text), {"topic": "Rain is good."})
    book.prompt, book.form.schema()


@target("id,conversation,name,text,stance,agreement\n1,a,Ann,Yes!,for,2\n2,a,Bo,Yes!,neutral,0\n3,b,Bo,No.,,-1\n")
def texts_and_labels(text):
    book = read_codebook("stance", {"topic": "Rain is good."})
    with warnings.catch_warnings(action="ignore"):
        read_labels(saved(text), read_texts(saved(text), book), book)


@target('{"a": [1, 2.5, {"b": null}], "c": "\\u00e9"}')
def json_files(text):
    read_json(saved(text))


@target((ROOT / "tests/fixtures/aiwolf.log").read_text(encoding="utf-8"))
def aiwolf_logs(text):
    if recording := read_log(saved(text)):
        scenario = checked(world := find_world("werewolf"), recording.scenario, "the log")
        players = {seat: _Recorded(recording.actions) for seat in scenario.cast}
        recording.check(run_in_memory(world, scenario, 0, players).transcript)


@target(*map(_scenario_text, ["town-small", "werewolf", "team-form", "arena", "duopoly", "life", "forum", "gigs"]))
def scenarios(text):
    resolve(saved(text), Options())


@target(
    'scenario = "werewolf"\nseeds = 2\n[arms.a]\nrules.tie = "random"\n[vary]\n"rules.floor" = ["seats"]\n'
    '[outcomes.heard]\ntrace = "seer"\nat = "day 1 21:00"\n'
)
def studies(text):
    design(saved(text), Options(), seeds=None, arms={}, vary={}, outcomes={})


@target("roles={seer=1, werewolf=1, villager=3}", "names[0]=Ann", "seats.*=random", "rules.tie=runoff,random")
def settings(text):
    for key, value in options.pairs("--set", [text]):
        options.values(value)
        resolve("werewolf", Options({key: options._value(value)}))


@target(
    '{% for n in range(3) if n %}{{ "%5s" | format(persona.name | upper) * 2 }}{{ loop.index ** 2 }}{% endfor %}',
    '{% macro m(a) %}{{ a.split(" ") | map("clip", 2) | join(", ") }}{% endmacro %}{{ m(persona.name)[1:] }}',
    '{% set n = namespace(a={"k": [1.5]}) %}{% set n.b %}{{ n.a.k | sum | round(1) }}{% endset %}'
    '{% include "setting" %}',
)
def templates(text):
    Templates(Path(), {"focus": text}).render("focus", {"persona": Persona("Ann Lee")})
