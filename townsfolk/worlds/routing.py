"""Which items of a survey each respondent gets, in which words, and with the options in which order."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jinja2

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import ListText
from townsfolk.files.questionnaires import Answer, Item, PersonalItem
from townsfolk.files.sandbox import FAILURES
from townsfolk.files.validation import located
from townsfolk.files.variables import MISSING, Gap, cell_sandbox, identifier, variable
from townsfolk.sim.streams import stream
from townsfolk.text.words import one_line
from townsfolk.worlds.personas import PersonaSettings
from townsfolk.worlds.scenario import Scenario

_TAG = re.compile(r"\{[{%]")


@dataclass(frozen=True, slots=True)
class Respondent:
    """One seat at one sitting of a survey."""

    seat: str
    treated: Mapping[str, bool]
    """By the treatment's name, whether the seat has had it by now."""
    answers: dict[str, tuple[PersonalItem, Answer]] = field(default_factory=dict)
    """By name, each item so far and its answer."""


class _Source(NamedTuple):
    """What a variable stands for."""

    kind: str
    """`column`, `item`, `treatment` or `name`."""
    name: str


class _Unanswered(jinja2.Undefined):
    """A missing value in a condition. Every comparison with it is false, so that the other side of `or` can hold."""

    def _is_false(self, _: object) -> Any:
        return False

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _is_false
    __hash__ = jinja2.Undefined.__hash__


class Routing:
    """A survey for a scenario's people. Making it checks every text and condition, before any answer is bought."""

    def __init__(self, items: Sequence[Item], scenario: Scenario) -> None:
        self._scenario, self._persona = scenario, scenario.persona or PersonaSettings()
        self._sandbox = cell_sandbox()
        self._templates: dict[str, jinja2.Template] = {}
        self._sources: dict[str, dict[str, _Source]] = {}
        """By item, what each of its variables stands for."""
        self._follows: dict[str, list[str]] = {}
        """By item, the earlier items on which it depends, however indirectly."""
        self.waves: list[list[Item]] = []
        """The items, in groups that need only the answers to earlier groups."""
        columns = dict.fromkeys(column for row in scenario.columns.values() for column in row)
        known = [_Source("column", each) for each in columns if identifier(each) != "name"]
        known += [_Source("name", "name"), *(_Source("treatment", each.name) for each in scenario.treatments)]
        waves: dict[str, int] = {}
        for item in items:
            with located(f'the item "{item.name}"'):
                self._sources[item.name] = sources = {name: _source(name, known) for name in self._compile(item)}
            direct = [each.name for each in sources.values() if each.kind == "item"]
            followed = {*direct, *(name for each in direct for name in self._follows[each])}
            self._follows[item.name] = [name for name in waves if name in followed]
            waves[item.name] = max((waves[name] + 1 for name in direct), default=0)
            known.append(_Source("item", item.name))
        self.waves = [[item for item in items if waves[item.name] == at] for at in sorted(set(waves.values()))]

    def put(self, item: Item, respondent: Respondent, seed: int) -> PersonalItem:
        """The item for one respondent. It is skipped if its condition fails, or its text needs a missing value."""
        values = {name: self._value(source, respondent) for name, source in self._sources[item.name].items()}
        try:
            tested = {name: _Unanswered() if each is MISSING else each for name, each in values.items()}
            is_asked = not item.when or self._fill(_condition(item), tested)
            text = self._fill(item.text, values) if is_asked else ""
        except FAILURES as error:
            raise BadInput(f'the item "{item.name}" cannot be put to {respondent.seat}: {error}') from None
        if not text:
            return PersonalItem.model_construct(**dict(item), skipped=True)
        earlier = (respondent.answers[name] for name in self._follows[item.name])
        return PersonalItem.model_construct(
            **dict(item),
            wording="" if text == item.text else text,
            order=item.shuffled(stream(seed, f"order {item.name}", 0, respondent.seat)) if item.shuffle else (),
            earlier=tuple((each.shown.text, _in_words(each, answer)) for each, answer in earlier if answer is not None),
        )

    def _compile(self, item: Item) -> list[str]:
        """Returns the variables that the item's text and condition use."""
        used: set[str] = set()
        for text in filter(_TAG.search, [item.text, _condition(item)]):
            try:
                used |= self._sandbox.variables(text)
                self._templates[text] = self._sandbox.from_string(text)
            except jinja2.TemplateSyntaxError as error:
                mend = "" if text == item.text else "; write a condition as in: when = \"age > 30 and car == 'yes'\""
                raise BadInput(f"{error.message}{mend}") from None
        return sorted(used)

    def _fill(self, text: str, values: Mapping[str, object]) -> str:
        """Empty if a value that is needed is missing."""
        try:
            return one_line(self._sandbox.fill(self._templates[text], values)) if text in self._templates else text
        except jinja2.UndefinedError as error:
            if isinstance(error, Gap) or any(isinstance(each, _Unanswered) for each in values.values()):
                return ""
            raise

    def _value(self, source: _Source, respondent: Respondent) -> object:
        kind, name = source
        if kind == "name":
            return respondent.seat
        if kind == "treatment":
            return respondent.treated.get(name, False)
        if kind == "column":
            cell = self._scenario.columns.get(respondent.seat, {}).get(name)
            return variable(name, cell, self._persona.label(name, cell))
        item, answer = respondent.answers[name]
        if isinstance(answer, tuple):
            return variable(name, ListText.of(answer))
        if isinstance(answer, str):
            return variable(name, item.value(answer) if item.values else answer, answer)
        number = int(answer) if answer is not None and answer % 1 == 0 else answer
        return variable(name, number, item.labelled_points.get(number) if isinstance(number, int) else None)


def _condition(item: Item) -> str:
    return f"{{% if {item.when} %}}yes{{% endif %}}" if item.when else ""


def _source(typed: str, known: Sequence[_Source]) -> _Source:
    fitting = [each for each in known if identifier(each.name) == identifier(typed)]
    if not fitting:
        raise BadInput(
            f"there is {unknown('column, earlier item or treatment', typed, (identifier(e.name) for e in known))}"
        )
    if fitting[1:]:
        raise BadInput(
            f"{typed} could be " + " or ".join(f'the {kind} "{name}"' for kind, name in fitting) + "; rename one"
        )
    return fitting[0]


def _in_words(item: Item, answer: Answer) -> Answer:
    """A point of a scale means nothing without its label, or without the scale's ends."""
    if item.kind != "scale" or not isinstance(answer, int):
        return answer
    labels = item.labelled_points
    ends = (f"{point} ({labels[point]})" if labels else str(point) for point in (item.points[0], item.points[-1]))
    return labels.get(answer) or f"{answer}, on a scale from {' to '.join(ends)}"
