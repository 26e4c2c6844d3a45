"""Survey answers, which are stored among a run's interviews."""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from math import inf
from typing import Literal, NamedTuple

from townsfolk.analysis.intervals import Bounds, Scale, interval
from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.errors import BadInput, unknown
from townsfolk.files.questionnaires import Answer, Item, PersonalItem
from townsfolk.replays.reader import RunFile
from townsfolk.text.words import fold
from townsfolk.worlds.weights import weights_in

Status = Literal["answered", "does not know", "not asked", "failed"]
_DIGITS = 6


class Response(NamedTuple):
    name: str
    tick: int
    item: Item
    """As it was written."""
    answer: Answer
    status: Status
    mind: str
    question: str
    """As this respondent got it, and so is the `order` of shuffled options."""
    order: tuple[str, ...]

    @classmethod
    def of(cls, name: str, tick: int, item: PersonalItem, stored: str, mind: str) -> "Response":
        """`stored` is the mind's answer as JSON, or an empty object if it gave no usable one."""
        given = json.loads(stored)
        answer = tuple(given["answer"]) if isinstance(given.get("answer"), list) else given.get("answer")
        status: Status = "answered"
        if answer is None:
            status = "not asked" if item.skipped else "does not know" if given else "failed"
        return cls(name, tick, item.written, answer, status, mind, item.wording or item.text, item.order)

    @property
    def value(self) -> float | None:
        return self.item.value(self.answer)

    def row(self, replay: RunFile) -> tuple[object, ...]:
        name, tick, item, answer, status, mind, question, order = self
        given = list(answer) if isinstance(answer, tuple) else answer, self.value, status
        return name, tick, replay.clock.when(tick), item.name, item.kind, *given, mind, question, list(order) or None


def counted(item: Item, answer: Answer, option: str | None) -> float | None:
    """What an answer adds to a mean: its value; or whether it has that option; or that option's rank, from 1."""
    if option is None or answer is None:
        return item.value(answer)
    chosen = [fold(str(each)) for each in (answer if isinstance(answer, tuple) else [answer])]
    return chosen.index(fold(option)) + 1 if item.kind == "ranking" else float(fold(option) in chosen)


def check_countable(item: Item, option: str | None) -> None:
    if option is None and not item.is_numeric:
        mend = (
            "name the option that counts" if item.is_list else "give it values, or name the answer whose share counts"
        )
        raise BadInput(f'"{item.name}" has no number for an answer; {mend}')
    if option is not None and fold(option) not in map(fold, item.options):
        raise BadInput(unknown("option", option, item.options))


def bounds_of(item: Item, option: str | None) -> Bounds:
    """The least and the most that an answer can count as: by its value, or by whether it is that option."""
    if item.values and option is None:
        return min(item.values), max(item.values)
    if item.options:
        return (1, len(item.options)) if item.kind == "ranking" else (0, 1)
    return -inf if item.low is None else item.low, inf if item.high is None else item.high


def weights_of(replay: RunFile, column: str | None = None) -> Mapping[str, float]:
    """Each seat's survey weight, from a column of the cast or else from the scenario's `weight`. Empty with none."""
    chosen = replay.scenario.get("weight") if column is None else column
    return weights_in(replay.scenario.get("columns") or {}, chosen) if chosen and isinstance(chosen, str) else {}


def responses(replay: RunFile) -> Iterator[Response]:
    """The run's survey answers. One that failed and was asked again is given once, with its latest answer."""
    read = cache(PersonalItem.model_validate_json)
    found = (
        Response.of(e.seat, e.tick, read(e.item), e.answer, e.mind) for e in replay.interviews() if e.item and e.answer
    )
    return iter({(each.name, each.tick, each.item, each.mind): each for each in found}.values())


def _surveys(replay: RunFile, view: View) -> Rows:
    return (each.row(replay) for each in responses(replay) if view.shows(each.name, each.tick))


def _toplines(replay: RunFile, view: View, *, weight: str | None = None) -> Rows:
    """Each item's mean, and each option's share or mean rank. Two wordings or minds are never pooled."""
    weights, groups = weights_of(replay, weight), dict[tuple[int, Item, str], list[Response]]()
    for each in responses(replay):
        if view.shows(each.name, each.tick) and each.status != "not asked":
            groups.setdefault((each.tick, each.item, each.mind), []).append(each)
    for (tick, item, mind), asked in groups.items():
        answered = [each for each in asked if each.answer is not None and weights.get(each.name, 1)]
        own_weights = [weights[each.name] for each in answered] if weights else None
        missing = sum(each.answer is None for each in asked)
        has_mean = item.is_numeric and not item.is_yes_or_no
        for option in (None, *item.options) if has_mean else item.options:
            values = [counted(item, each.answer, option) or 0 for each in answered]
            n, *found = interval(values, Scale.of(values, bounds_of(item, option)), weights=own_weights)
            measure = "mean" if option is None else "rank" if item.kind == "ranking" else "share"
            figures = (None if each is None else round(each, _DIGITS) for each in found)
            yield tick, item.name, option, measure, *figures, n, missing, bool(weights), mind, item.text


SURVEYS = Table(
    ("name", "tick", "time", "item", "kind", "answer", "value", "status", "mind", "question", "order"), _surveys
)
TOPLINES = Table(
    ("tick", "item", "option", "measure", "mean", "low", "high", "n", "missing", "weighted", "mind", "question"),
    _toplines,
)
