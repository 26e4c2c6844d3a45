"""What an agent is asked for at each heartbeat."""

from random import Random
from typing import Self

from pydantic import Field

from townsfolk.sim.asks import Action, Ask, draw
from townsfolk.sim.values import Value
from townsfolk.worlds.forum.settings import Words


class NewPost(Value):
    community: str
    words: Words


class Comment(Value):
    item: int
    """Its number in this visit's feed."""
    words: Words


class Vote(Value):
    item: int
    up: bool


class Message(Value):
    to: str
    words: Words


class Visit(Action):
    posts: tuple[NewPost, ...] = Field(default=(), max_length=1)
    comments: tuple[Comment, ...] = Field(default=(), max_length=5)
    votes: tuple[Vote, ...] = Field(default=(), max_length=20)
    follow: tuple[str, ...] = Field(default=(), max_length=5)
    messages: tuple[Message, ...] = Field(default=(), max_length=3)
    search: Words = ""
    """What it finds is in the next feed."""

    @classmethod
    def at_random(cls, ask: Ask[Action], rng: Random) -> Self:
        """One of each thing, or none, with even chances."""
        parts: dict[str, Value] = {
            "posts": draw(NewPost, ask.options, rng),
            "comments": draw(Comment, ask.options, rng),
        }
        parts = {name: each.model_copy(update={"words": "Hello."}) for name, each in parts.items()}
        parts["votes"] = draw(Vote, ask.options, rng)
        return cls.model_validate({name: (each,) for name, each in parts.items() if rng.random() < 0.5})
