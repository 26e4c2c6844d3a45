"""How the rule mind does each generated task, from what is on its desk alone, and how it gets one wrong."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from townsfolk.sim.tools import Browse
from townsfolk.sim.values import Value
from townsfolk.text.words import words_in
from townsfolk.worlds.team.actions import Calculate, Read
from townsfolk.worlds.team.agent.desk import Desk
from townsfolk.worlds.team.handoffs import Part

_PATH = re.compile(r"/(?:mounted|private)/\w+")
_CLUE = re.compile(r"Clue \d+: (\w+) gets (\d+) points\.")
_ENTRY = re.compile(r"(\w+) = (\w+)")
_NUMBER = re.compile(r"(?<!\w)-?\d+(?:\.\d+)?(?!\w)")
_LINK = re.compile(r'link "([^"]+)".*\n\s*- /url: /?(\S+)')
_MOST_ASKS = 3


class Needs(Exception):
    """A tool must be used first."""

    def __init__(self, tool: str, call: Value) -> None:
        self.tool, self.call = tool, call


class Stuck(Exception):
    """What is on the desk is not what the craft expects."""


@dataclass(frozen=True, slots=True)
class Bench:
    desk: Desk
    statement: str
    answer_to: Callable[[str], str]
    """Another part's answer: as it was confirmed, or else as one works it out."""

    def read(self, path: str) -> tuple[str, ...]:
        if path in self.desk.files:
            return self.desk.files[path]
        raise Stuck if self.desk.results["read", path] else Needs("read", Read(path=path))

    def page(self, address: str) -> str:
        call = Browse(open=address)
        return self.result("browse", call.model_dump_json(exclude_defaults=True), call, r"(?s)^Address: .*")

    def result(self, tool: str, given: str, call: Value, pattern: str) -> str:
        """The first result that fits, trying a few times for one."""
        results = self.desk.results[tool, given]
        if found := next(filter(None, (re.search(pattern, each) for each in results)), None):
            return found[0]
        raise Stuck if len(results) >= _MOST_ASKS else Needs(tool, call)


def clues(desk: Desk) -> list[re.Match[str]]:
    return list({clue[0]: clue for text in desk.texts for clue in _CLUE.finditer(text)}.values())


def _decision(part: Part, bench: Bench, wrong: bool) -> str:
    bench.read("/private/evidence")
    points = Counter[str]()
    for clue in clues(bench.desk):
        points[clue[1]] += int(clue[2])
    return sorted(part.text.partition("?")[0].split(" or "), key=lambda site: -points[site])[wrong]


def _search(part: Part, bench: Bench, wrong: bool) -> str:
    """To err is to overlook."""
    wanted = _first(r"(?<=room of )[^.]+", bench.statement)
    rooms = [line.split()[-1] for line in bench.read(_first(_PATH, part.text)) if line.startswith(f"{wanted},")]
    return rooms[0] if rooms and not wrong else "absent"


def _sites(part: Part, bench: Bench, wrong: bool) -> str:
    """Follow the list of people from page to page. To err is to overlook."""
    wanted, site = _first(r"(?<=room of )[^,]+", bench.statement), _first(r"http://[\w.]+", part.text)
    page = bench.page(f"{site}/")
    if "is down" in page:
        return "down"
    while True:
        links = dict(_LINK.findall(page))
        if wanted in links and not wrong:
            return _first(r"(?<=Room )\d+", bench.page(f"{site}/{links[wanted]}"))
        if not (following := links.get("Our people") or links.get("Next page")):
            return "absent"
        page = bench.page(f"{site}/{following}")


def _translation(part: Part, bench: Bench, wrong: bool) -> str:
    """A correction by the checker goes before the glossary. To err is to leave a word as it was."""
    entries = (*bench.read("/mounted/glossary"), *(fault.reason for fault in bench.desk.faults))
    table = dict(_ENTRY.findall(" ".join(entries)))
    words = words_in(" ".join(bench.read(_first(_PATH, part.text))))
    return " ".join(word if wrong and not at else table.get(word, word) for at, word in enumerate(words))


def _figures(part: Part, bench: Bench, wrong: bool) -> str:
    if part.name == "sales":
        table = " ".join(bench.read("/mounted/sales"))
        return str(int(_first(rf"(?<={_first(_NUMBER, part.text)}: )\d+", table)) + 100 * wrong)
    step = f"* {_first(_NUMBER, part.text)}" if part.name == "revenue" else "/ 12"
    expression = f"{_first(_NUMBER, bench.answer_to(part.needs[0]))} {step}"
    result = bench.result("calculate", expression, Calculate(expression=expression), _NUMBER.pattern)
    return f"{float(result) + wrong:.1f}"


def _first(pattern: str | re.Pattern[str], text: str) -> str:
    if found := re.search(pattern, text):
        return found[0]
    raise Stuck


CRAFTS: dict[str, Callable[[Part, Bench, bool], str]] = {
    each.__name__.lstrip("_"): each for each in (_decision, _search, _sites, _translation, _figures)
}
