"""Tasks in which the truth is somewhere in the files."""

import re
from random import Random

from townsfolk.text.words import fold
from townsfolk.worlds.team.handoffs import Part
from townsfolk.worlds.team.judge.tasks.problem import Answers, Problem

TOWNS = ("Ashford", "Brindle", "Calder", "Dunmore", "Eastwick", "Fenby")
_FIRST = ("Anouk", "Bertil", "Chiara", "Dawit", "Eluned", "Farid", "Greta", "Hamid")
_LAST = ("Okafor", "Lindqvist", "Marchetti", "Novak", "Oyelaran", "Petrakis", "Quiroga", "Rahman")
NAMES = tuple(f"{first} {last}" for first in _FIRST for last in _LAST)
_ENTRIES = 12
_CLUES_OF_ONE = 4
_TOLERANCE = 0.051
"""Of a figure that is rounded to one decimal."""
_ROOM = re.compile(r"\b\d{3}\b")


class Decision(Problem):
    """A hidden profile: the clue that all have favours one site, and the clues that each has alone favour the other."""

    has_checker = False

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        best, decoy = rng.sample(TOWNS, 2)
        self.split = self.settings.split and len(members) > 1
        held = "Each member holds some of the clues" if self.split else "The clues are"
        self.statement = f"Choose the site whose clues add up to more points. {held} in their /private/evidence."
        self.parts = (
            Part(name="site", text=f"{' or '.join(sorted([best, decoy]))}? Give the name alone.", tool="read"),
        )
        self.key = {"site": best}
        count = len(members) if len(members) > 1 else _CLUES_OF_ONE
        common = f"Clue 1: {decoy} gets {rng.randint(1, 2 * count - 1)} points."
        clues = [f"Clue {number}: {best} gets 2 points." for number in range(2, count + 2)]
        for at, name in enumerate(members):
            self.files[name, "/private/evidence"] = (common, *(clues[at : at + 1] if self.split else clues))


class Search(Problem):
    one_is_enough = True

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        wanted, *rest = rng.sample(NAMES, len(NAMES))
        names = [f"directory{number}" for number in range(1, self.settings.parts + 1)]
        listing = rng.sample(names, min(self.settings.copies, len(names)))
        self._entry = f"{wanted}, room {rng.randint(100, 999)}"
        self.statement = (
            f'Find the room of {wanted}. For a directory that does not list them, answer "absent". One find is enough.'
        )
        self.parts = tuple(Part(name=name, text=f"Look in /mounted/{name}.", tool="read") for name in names)
        self.key = {name: self._entry[-3:] if name in listing else "absent" for name in names}
        for name in names:
            entries = [f"{each}, room {rng.randint(100, 999)}" for each in rng.sample(rest, _ENTRIES)]
            if name in listing:
                entries.append(self._entry)
            self.files["", f"/mounted/{name}"] = tuple(sorted(entries))

    def fault(self, part: str, answers: Answers) -> str | None:
        """A find can be looked up. That someone was overlooked cannot be told without searching again."""
        rooms = _rooms(answers[part])
        return "that directory has no such entry" if rooms and rooms != [self.key[part]] else None

    def credit(self, answers: Answers) -> dict[str, float]:
        finds = [part for part in answers if _rooms(answers[part])]
        if not (finds or any(map(_rooms, self.key.values()))):
            return {part: fold(answers[part]).startswith(self.key[part]) / len(self.parts) for part in answers}
        return {part: (not self.fault(part, answers)) / len(finds) for part in finds}


class Figures(Problem):
    """A chain of three steps, each of whose answers is one number."""

    def generate(self, members: tuple[str, ...], rng: Random) -> None:
        sales = {year: rng.randint(200, 900) for year in range(2017, 2025)}
        year, self._price = rng.choice(list(sales)), rng.randint(301, 699)
        self.files["", "/mounted/sales"] = tuple(f"{each}: {units} bicycles" for each, units in sales.items())
        self.statement = "Report on the sales of bicycles in /mounted/sales. Each answer is a number and nothing else."
        self.parts = (
            Part(name="sales", text=f"How many were sold in {year}?", tool="read"),
            Part(
                name="revenue", text=f"What did they bring, at {self._price} each?", needs=("sales",), tool="calculate"
            ),
            Part(name="monthly", text="What is that a month, to one decimal?", needs=("revenue",), tool="calculate"),
        )
        revenue = sales[year] * self._price
        self._right = {"sales": sales[year], "revenue": revenue, "monthly": revenue / 12}

    def fault(self, part: str, answers: Answers) -> str | None:
        """Each step against the one before it. What was looked up is taken on trust."""
        if (own := _number(answers[part])) is None:
            return "it is not a number alone"
        before, factor = {"revenue": ("sales", self._price), "monthly": ("revenue", 1 / 12)}.get(part, ("", 0))
        given = _number(answers.get(before, ""))
        return f"it does not follow from the {before}" if given and abs(given * factor - own) > _TOLERANCE else None

    def score_answer(self, part: str, answer: str) -> float:
        return (own := _number(answer)) is not None and abs(own - self._right[part]) <= _TOLERANCE


def _number(answer: str) -> float | None:
    found = re.fullmatch(r"\d+(\.\d+)?", answer.strip().replace(",", ""), re.ASCII)
    return float(found[0]) if found else None


def _rooms(answer: str) -> list[str]:
    return [] if fold(answer).startswith(("absent", "down")) else _ROOM.findall(answer)
