"""A seat's view as it is sent to a remote agent: as data, and in words."""

import inspect
from functools import cache
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, StrictUndefined, Template
from pydantic import BaseModel, Field

from townsfolk.llm.schemas import AnswerSchema, Schema
from townsfolk.sim.asks import Option
from townsfolk.sim.clock import Clock
from townsfolk.sim.events import Told
from townsfolk.sim.players import Turn
from townsfolk.text.words import as_json, one_line

RESEND = {"resend": True}
"""The reply of an agent that lacks the events before a view's `since`."""
SKILL = "townsfolk/"
"""With a world's name, the skill by which a card says that its agent plays that world and no other."""
FINAL = "final"
"""In the data of an agent's error: that to try again would not help."""


class EventView(BaseModel):
    number: int = Field(ge=0)
    tick: int = Field(ge=0)
    time: str
    kind: str
    text: str
    data: dict[str, Any]

    @classmethod
    def of(cls, told: Told, clock: Clock) -> "EventView":
        number, tick, event = told
        data = event.model_dump(mode="json")
        return cls(
            number=number, tick=tick, time=time_at(tick, clock), kind=event.kind, text=event.describe(), data=data
        )


class About(BaseModel):
    kind: str
    data: dict[str, Any]


class AskView(BaseModel):
    number: int = Field(ge=0)
    attempt: int = Field(default=0, ge=0)
    tick: int = Field(ge=0)
    ticks: int = Field(ge=1)
    time: str
    kind: str
    wanted: str
    about: About | None
    options: dict[str, tuple[Option, ...]]
    answer_schema: Schema = Field(alias="schema")
    problem: str | None = None

    @classmethod
    def of(cls, turn: Turn, clock: Clock) -> "AskView":
        """Not the turn's seed: with it, a small seed of the run could be found by trial."""
        ask = turn.ask
        notes = [f"{name}: {each.description}" for name, each in ask.action.model_fields.items() if each.description]
        return cls(
            number=turn.number,
            tick=turn.tick,
            ticks=ask.ticks,
            time=time_at(turn.tick, clock),
            kind=ask.action.kind,
            wanted=one_line(" ".join([inspect.cleandoc(ask.action.__doc__ or ""), *notes])),
            about=About(kind=ask.about.kind, data=ask.about.model_dump(mode="json")) if ask.about else None,
            options=dict(ask.options),
            schema=AnswerSchema(ask.action, ask.options).schema(),
        )


class View(BaseModel):
    """One message. A long history goes ahead of its ask, in views that have none."""

    townsfolk: Literal[1] = 1
    """The version of this format."""
    world: str
    seat: str
    since: int = Field(ge=0)
    """How many of the seat's events come before these."""
    events: list[EventView]
    ask: AskView | None

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)

    def as_text(self) -> str:
        return _template().render(view=self, ask=self.ask, resend=RESEND).strip()


def time_at(tick: int, clock: Clock) -> str:
    return clock.when(tick).isoformat(timespec="seconds")


def with_whole_numbers(data: Any) -> Any:
    """A data part holds every number as a float."""
    if isinstance(data, dict):
        return {key: with_whole_numbers(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(with_whole_numbers, data))
    return int(data) if isinstance(data, float) and data.is_integer() else data


@cache
def _template() -> Template:
    environment = Environment(trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)
    environment.filters |= {"one_line": one_line, "json": as_json}
    return environment.from_string(Path(__file__).with_name("view.jinja").read_text(encoding="utf-8"))
