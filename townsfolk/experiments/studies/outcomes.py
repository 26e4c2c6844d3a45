"""What a study measures in each run, and the survey that it puts."""

import hashlib
from collections.abc import Mapping, Sequence
from math import inf
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from townsfolk.analysis.claims import Claim
from townsfolk.analysis.intervals import Bounds
from townsfolk.analysis.trace import trace
from townsfolk.errors import BadInput, check_known
from townsfolk.experiments import effects
from townsfolk.experiments.coding.codebook import Codebook, read_codebook
from townsfolk.experiments.surveys import Response, bounds_of, check_countable, counted, weights_of
from townsfolk.files.questionnaires import Item
from townsfolk.files.validation import Names, Settings, When
from townsfolk.replays.reader import RunFile
from townsfolk.text.names import Roster
from townsfolk.worlds.scenario import Scenario

_TAKES = {
    "metric": set(),
    "function": {"fingerprint"},
    "trace": {"at", "by"},
    "code": {"codebook", "model", "settings", "answer", "total"},
    "survey": {"at", "answer"},
    "effect": {"before", "after", "treatment", "answer"},
}


class Survey(Settings):
    items: tuple[Item, ...]
    at: tuple[When, ...] = Field(default=(), max_length=1000)
    """With none, at the end."""

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def ticks(self, scenario: Scenario) -> list[int]:
        return sorted({_tick(scenario, each) for each in self.at})


class Outcome(Settings):
    """A figure of each run: a metric, a function's value, how many have heard something, a code or a survey's item."""

    metric: str | None = None
    function: str | None = None
    fingerprint: str | None = None
    """Of the function's code, so that an edited function is another outcome."""
    trace: str | None = None
    code: str | None = None
    codebook: Annotated[
        str | dict[str, Any] | None, BeforeValidator(lambda e: str(e) if isinstance(e, Path) else e)
    ] = None
    """A built-in name or a file; and once the study is designed, the whole codebook, with `model` and `settings`."""
    model: Names = ()
    settings: dict[str, Any] = Field(default_factory=dict)
    total: bool = False
    """Whether the codes are summed over a run's passages, and not averaged."""
    survey: str | None = None
    effect: str | None = None
    at: When | None = None
    by: Literal["words", "meaning"] | None = None
    before: When | None = None
    after: When | None = None
    treatment: str | None = None
    answer: str | None = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        given = self.model_dump(exclude_defaults=True)
        if len(kinds := [kind for kind in _TAKES if given.get(kind)]) != 1:
            raise ValueError(
                'give one of metric = "NAME", function = "python:module.name", trace = "a few words", '
                'code = "ITEM", survey = "ITEM" and effect = "ITEM"'
            )
        if extra := sorted(given.keys() - {*kinds, *_TAKES[kinds[0]]}):
            raise ValueError(f"{extra[0]} means nothing beside {kinds[0]}; take it out")
        return self

    @property
    def item(self) -> str | None:
        """What was asked to get it: the name of a survey's item, or the fingerprint of a codebook with its coders."""
        if self.code:
            return hashlib.sha256(self.model_dump_json(include={"codebook"}).encode()).hexdigest()[:16]
        return self.survey or self.effect

    @property
    def book(self) -> Codebook:
        return read_codebook(self.codebook or {}, {})

    def bounds(self, survey: Survey | None) -> Bounds | None:
        """The least and the most that it can be. None for a metric or a function, which declare neither."""
        if self.trace:
            return 0, inf
        if self.code:
            return None if self.total else bounds_of(self.book.item(self.code), self.answer)
        if not (survey and self.item):
            return None
        low, high = bounds_of(next(each for each in survey.items if each.name == self.item), self.answer)
        if not self.effect:
            return low, high
        return 2 * (low - high), 2 * (high - low)  # A difference of two changes.

    def key(self, survey: Survey | None) -> str:
        """The key of its value in a run's record. An item that is worded anew is another outcome."""
        if self.code:
            return f"{self.model_dump_json(exclude_defaults=True, exclude={'codebook'})} {self.item}"
        asked = f" {survey.fingerprint}" if survey and self.item else ""
        return self.model_dump_json(exclude_defaults=True) + asked

    def check(self, scenario: Scenario, survey: Survey | None) -> None:
        """Raise `BadInput` unless it can be measured in a run of this scenario with this survey."""
        if self.trace:
            Claim(self.trace, Roster(scenario.cast))
        ticks = [_tick(scenario, each) for each in (self.at, self.before, self.after) if each]
        if not (name := self.survey or self.effect):
            return
        if survey is None:
            raise BadInput("needs a survey; give its questions, and the times at which they are put")
        check_known("survey item", name, items := {each.name: each for each in survey.items})
        check_countable(items[name], self.answer)
        if not set(ticks) <= set(asked := survey.ticks(scenario)):
            raise BadInput(f"names a time at which the survey is not put; it is at {', '.join(survey.at) or 'the end'}")
        if self.effect:
            delivered = scenario.treatment_ticks()
            chosen = effects.choose_treatment(self.treatment, delivered)
            before, after = (None if each is None else _tick(scenario, each) for each in (self.before, self.after))
            last = [scenario.horizon - 1 if scenario.horizon else delivered[chosen]]  # With no times, it is at the end.
            effects.surveys_around(asked or last, delivered[chosen], before, after, scenario.clock)

    def measure(self, replay: RunFile, responses: Sequence[Response]) -> float | None:
        # A game may be over before the time that is asked for, and by then nobody more has heard.
        until = min(replay.clock.parse(self.at), replay.progress.ticks) if self.at else None
        if self.trace:
            return len(trace(replay, self.trace, replay.tick(until), self.by).knowers)
        if self.effect:
            if all(each.tick >= replay.progress.ticks for each in effects.assignments(replay)):
                return None  # The game was over before any treatment.
            contrast = effects.Contrast(item=self.effect, **self.model_dump(include=_TAKES["effect"]))
            return effects.effect(replay, contrast, responses, traced=False).effect
        tick = max((each.tick for each in responses), default=0) if until is None else until
        own, weights = [e for e in responses if (e.item.name, e.tick) == (self.survey, tick)], weights_of(replay)
        values = ((counted(each.item, each.answer, self.answer), weights.get(each.name, 1)) for each in own)
        known = [(value, weight) for value, weight in values if value is not None and weight]
        return fmean([value for value, _ in known], [weight for _, weight in known]) if known else None


def usual_outcomes(survey: Survey, scenarios: Sequence[Scenario]) -> Mapping[str, Outcome]:
    """Each numeric item's last mean; and the effect on it, if every arm has one treatment with a survey after it."""

    def is_followed(scenario: Scenario) -> bool:
        delivered = list(scenario.treatment_ticks().values())
        last = max(survey.ticks(scenario), default=(scenario.horizon or inf) - 1)
        return len(delivered) == 1 and delivered[0] <= last

    names = [item.name for item in survey.items if item.is_numeric]
    found = {f"effect on {name}": Outcome(effect=name) for name in names if all(map(is_followed, scenarios))}
    return found | {f"mean {name}": Outcome(survey=name) for name in names}


def _tick(scenario: Scenario, time: str) -> int:
    if (tick := scenario.clock.parse(time)) > (scenario.horizon or tick):
        raise BadInput(f'"{time}" is after the end of the run')
    return tick
