"""What people in the lab are asked, and how they answer."""

from functools import cache
from typing import Annotated, Any, Self

from pydantic import Field, create_model

from townsfolk.agents.wording import spaced
from townsfolk.sim.asks import Action
from townsfolk.sim.values import Line, Value
from townsfolk.worlds.lab.formulas import Datum, as_text

LONGEST_WORDS = 1000


class Moment(Value):
    game: int
    round: int
    label: str
    """Such as `Game 2, round 3`, without what the experiment has only one of."""

    @classmethod
    def of(cls, game: int, number: int, *, games: int, rounds: int) -> Self:
        parts = [f"{what} {at}" for what, at, most in (("game", game, games), ("round", number, rounds)) if most > 1]
        return cls(game=game, round=number, label=", ".join(parts).capitalize())

    def before(self, text: str) -> str:
        return f"{self.label}: {text}" if self.label else text


class Prompt(Value):
    """What an ask is about."""

    at: Moment
    phase: int
    """Its place among the scenario's phases, from 0."""
    text: str
    facts: tuple[tuple[str, Datum], ...] = ()
    """What a strategy can read of the text and the instructions, by name."""
    low: int | float | None = None
    high: int | float | None = None
    decimals: bool = False
    each_other: str | None = None
    others: tuple[Datum, ...] = ()
    """The value of `each_other` for each other member, in the order in which numbers are wanted for them."""
    names: tuple[str, ...] = ()
    """Their names, if the phase shows them."""

    def describe(self) -> str:
        lines = [self.at.before(self.text)]
        for at, value in enumerate(self.others):
            whose = f"{self.names[at]}'s" if self.names else "A member's"
            lines.append(f"{at + 1}. {whose} {spaced(self.each_other or '')}: {as_text(value)}")
        return "\n".join(lines)


class Reflection(Value):
    """What a `Think` ask is about, after a round in which agents are to reflect."""


class Answer(Action):
    """Any action of the lab. Its one field is the answer."""

    @property
    def value(self) -> Any:
        return getattr(self, next(iter(type(self).model_fields)))


class Speech(Answer):
    words: Line = Field(default="", max_length=LONGEST_WORDS, description="What do you say?")


class Words(Answer):
    answer: Line = Field(max_length=LONGEST_WORDS, description="Your answer, in your own words.")


class Choice(Answer):
    option: str | int = Field(description="Your choice.")


@cache
def number_between(low: float, high: float, *, decimals: bool) -> type[Answer]:
    field = Field(ge=low, le=high, description="Your number.")
    return create_model("Number", __base__=Answer, number=(float if decimals else int, field))


@cache
def numbers_between(low: float, high: float, count: int, *, decimals: bool) -> type[Answer]:
    number: Any = Annotated[float if decimals else int, Field(ge=low, le=high)]
    field = Field(min_length=count, max_length=count, description="A number for each, in the order of the list.")
    return create_model("Numbers", __base__=Answer, numbers=(tuple[number, ...], field))
