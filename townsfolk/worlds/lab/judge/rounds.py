"""One round's groups and variables, and what each name in a formula stands for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from random import Random

from townsfolk.errors import BadInput
from townsfolk.files.cells import read_truth
from townsfolk.files.validation import located
from townsfolk.files.variables import identifier
from townsfolk.text.words import quoted
from townsfolk.worlds.lab.actions import Moment
from townsfolk.worlds.lab.formulas import Datum, Missing, Path, evaluate, fill, in_order, tidy
from townsfolk.worlds.lab.judge.groups import Group
from townsfolk.worlds.lab.settings import LabScenario


@dataclass
class RoundState:
    settings: LabScenario
    at: Moment
    groups: list[Group]
    variables: dict[str, dict[str, Datum]]
    """By person, for those who play in this round."""
    earlier: dict[str, "RoundState"]
    """By person, the last round of this game in which they played."""
    rng: Callable[[str, str], Random]
    """Gives the judge's random stream for a purpose and a seat."""
    received: dict[tuple[str, str], list[Datum]] = field(default_factory=dict)
    """By person and variable, the numbers that others chose for them."""
    results: dict[tuple[str, str], Datum] = field(default_factory=dict)
    """By person and variable, what won the vote."""

    @cached_property
    def _circles(self) -> dict[str, Sequence[str]]:
        if self.settings.network and self.settings.regroup == "never":
            return {name: (name, *others) for name, others in self.settings.neighbours.items()}
        return {name: group for group in self.groups for name in group}

    def circle(self, name: str) -> Sequence[str]:
        """A person's group, themselves included. On a network, that is they and their neighbours."""
        return self._circles[name]

    def others(self, name: str) -> list[str]:
        return [each for each in self.circle(name) if each != name]

    def audience(self, name: str, seen_by: str) -> list[str]:
        """The others who are shown what a person says or answers."""
        if seen_by == "everyone":
            return [each for each in self.variables if each != name]
        return [each for each in self.others(name) if seen_by in ("group", self.variables[each]["role"])]

    def value(self, formula: str, name: str) -> Datum:
        """What a formula gives for a person."""
        with located(self._whose(name)):
            return evaluate(formula, partial(self.look_up, name), partial(self.rng, formula, name))

    def holds(self, formula: str, name: str) -> bool:
        value = self.value(formula, name)
        if isinstance(value, str) and read_truth(value) is not None:
            raise BadInput(f"{self._whose(name)}: {quoted(formula)} gives the text {value!r}; compare it, with ==")
        return bool(value)

    def number(self, formula: str, name: str) -> float:
        if not isinstance(value := self.value(formula, name), int | float):
            raise BadInput(f"{self._whose(name)}: {quoted(formula)} gives {value!r:.80}, where a number is needed")
        return value + 0

    def text(self, text: str, name: str) -> str:
        """A text as it reads for a person."""
        with located(self._whose(name)):
            return text and fill(text, partial(self.look_up, name), partial(self.rng, text, name))

    def assign(self, variable: str, formula: str, people: Sequence[str]) -> None:
        """Set a variable of each of these people, all at once: none reads another's new value."""
        for name, value in [(name, self.value(formula, name)) for name in people]:
            self.variables[name][variable] = value

    def share(self, variable: str, formula: str, people: Sequence[str]) -> None:
        """Set a variable for each group that has any of these people in it."""
        chosen = set(people)
        for group, value in [(each, self.value(formula, each[0])) for each in self.groups if chosen.intersection(each)]:
            for name in group:
                self.variables[name][variable] = value

    def add(self, name: str, variable: str, amount: float) -> float:
        """Add to a person's number, and return the sum."""
        self.variables[name][variable] = total = tidy(self.number(variable, name) + amount)
        return total

    def carry_over(self) -> None:
        """Give the lasting variables their values: those of the person's last round, or those of the start."""
        newcomers = [name for name in self.variables if name not in self.earlier]
        for name in self.variables.keys() & self.earlier.keys():
            self.variables[name] |= {each: self.earlier[name].variables[name][each] for each in self.settings.start}
        for variable, formula in self.settings.start.items():
            begin = self.share if variable in self.settings.shared_variables else self.assign
            begin(variable, formula, newcomers)

    def record_of(self, name: str) -> tuple[tuple[str, Datum], ...]:
        """Those of a person's variables that go into the table of rounds."""
        results = {f"{key}_result": self.results.get((name, key)) for key in self.settings.votes}
        own = self.variables[name] | results
        return tuple((key, value) for key in self._columns if (value := own.get(key)) is not None)

    @cached_property
    def _columns(self) -> list[str]:
        return self.settings.recorded

    def look_up(self, name: str, path: Path) -> object:
        """What a name in a formula stands for, as this person's."""
        scope, variable = path[0], path[-1]
        if len(path) == 1:
            return self.variables[name].get(variable, Missing("it has not been given one in this round"))
        if scope == "last":
            last = self.earlier.get(name)
            return last.look_up(name, path[1:]) if last else Missing("no round came before; add | default(...)")
        if scope == "cast":
            cells = {identifier(column): cell for column, cell in self.settings.columns[name].items()}
            return Missing("that cell is empty; add | default(...)") if cells[variable] is None else cells[variable]
        if scope == "result":
            return self.results.get((name, variable), "")
        if scope == "received":
            return in_order(self.received.get((name, variable), []))
        people = self._people(name, scope)
        if scope == "partner" or (scope in self.settings.roles and self._is_single(scope)):
            return self.look_up(people[0], (variable,))
        return in_order([own[variable] for each in people if variable in (own := self.variables[each])])

    def _people(self, name: str, scope: str) -> Sequence[str]:
        if scope == "everyone":
            return list(self.variables)
        if scope in ("others", "partner"):
            return self.others(name)
        return [each for each in self.circle(name) if scope in ("group", self.variables[each]["role"])]

    def _is_single(self, role: str) -> bool:
        return self.settings.roles[role].count == 1 and not self.settings.network

    def _whose(self, name: str) -> str:
        role = self.variables[name]["role"]
        return f"for {name}{f' ({role})' if role else ''} in round {self.at.round}"
