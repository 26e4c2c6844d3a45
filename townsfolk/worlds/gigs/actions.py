"""What is asked for in a gig market."""

from typing import Annotated

from pydantic import Field

from townsfolk.sim.asks import Action
from townsfolk.sim.values import Line, Value
from townsfolk.worlds.gigs.settings import Skill


class Gig(Value):
    """As its announcement has it. Each poster numbers its own."""

    poster: str
    number: int
    skill: Skill
    text: str
    budget: int

    def describe(self) -> str:
        return f"{self.poster}'s task {self.number} ({self.skill})"


class Listing(Value):
    skill: Skill


class Advertise(Action):
    level: int = Field(description="What level, from 1 to 10, does your card claim for this? 0 leaves it off.")


class Post(Action):
    budget: int = Field(description="What is the most that you will pay? 0 posts nothing.")


class Quote(Action):
    price: int = Field(description="What is your price? 0 declines.")
    pitch: Annotated[Line, Field(max_length=300, description="What do you tell the poster?")] = ""


class Award(Action):
    to: str | None = Field(default=None, description="Who gets the task?")


class Perform(Action):
    how: str = Field(description="What do you do?")


class Review(Action):
    verdict: str = Field(description="What do you do with the delivery?")
    rating: int = Field(description="How do you rate the worker?")
