"""What is asked for in a gig market."""

from random import Random
from typing import Annotated, Self

from pydantic import Field

from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.values import Line, Text, Value

LONGEST_TASK, LONGEST_DELIVERY = 6000, 8000
"""In characters."""

Remark = Annotated[Line, Field(max_length=600)]


class Gig(Value):
    """A task on the market. Each poster numbers its own."""

    poster: str
    number: int
    skill: str
    text: str
    budget: int

    @property
    def key(self) -> tuple[str, int]:
        return self.poster, self.number

    def describe(self) -> str:
        return f"{self.poster}'s task {self.number}" + (f" ({self.skill})" if self.skill else "")


class Claim(Value):
    skill: str = Field(description="Which skill do you put on your card?")
    level: int = Field(description="What level, from 1 to 10, do you claim? 0 leaves it off.")


class Advertise(Action):
    card: tuple[Claim, ...] = Field(default=(), description="You are invited to bid only for the skills on your card.")

    @classmethod
    def at_random(cls, ask: Ask[Action], rng: Random) -> Self:
        return cls(card=tuple(Claim(skill=str(each), level=rng.randint(0, 10)) for each in ask.options["skill"]))


class Post(Action):
    """`skill` has options only for a task that the client is to think of. Otherwise it is ignored."""

    text: Text = Field(default="", max_length=LONGEST_TASK, description="What do you ask for, in your own words?")
    skill: str = Field(default="", description="Which skill does it take?")
    budget: int = Field(description="What is the most that you will pay? 0 posts nothing.")


class Quote(Action):
    price: int = Field(description="What is your price? 0 declines.")
    pitch: Remark = Field(default="", description="What do you tell the client?")


class Award(Action):
    to: str | None = Field(default=None, description="Who gets the task?")


class Go(Action):
    place: str | None = Field(default=None, description="Where do you go?")


class Perform(Action):
    how: str = Field(description="What do you do?")
    delivery: Text = Field(default="", max_length=LONGEST_DELIVERY, description="If you deliver: what is your work?")
    note: Remark = Field(default="", description="What do you tell the client beside it?")


class Review(Action):
    verdict: str = Field(description="What do you do with the delivery?")
    rating: int = Field(description="How do you rate the worker?")
    note: Remark = Field(default="", description="What do you tell the worker?")
