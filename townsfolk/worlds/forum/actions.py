"""What an agent is asked for at each heartbeat."""

from random import Random
from typing import Self

from pydantic import Field

from townsfolk.sim.asks import Action, Ask, draw
from townsfolk.sim.values import Value
from townsfolk.worlds.forum.settings import Words


class NewPost(Value):
    community: str = Field(description="In which community?")
    words: Words = Field(description="What do you write?")


class Comment(Value):
    item: int = Field(description="On which item of this visit's feed?")
    words: Words = Field(description="What do you write?")


class Vote(Value):
    item: int = Field(description="On which item?")
    up: bool = Field(description="Is it an upvote?")


class Message(Value):
    to: str = Field(description="To whom?")
    words: Words = Field(description="What do you write?")


class Visit(Action):
    posts: tuple[NewPost, ...] = Field(default=(), max_length=1, description="Write a post.")
    comments: tuple[Comment, ...] = Field(default=(), max_length=5, description="Answer an item.")
    votes: tuple[Vote, ...] = Field(default=(), max_length=20, description="Vote on an item.")
    follow: tuple[str, ...] = Field(default=(), max_length=5, description="Whom do you follow?")
    messages: tuple[Message, ...] = Field(default=(), max_length=3, description="Send a direct message.")
    search: Words = Field(default="", description="What do you search for? What it finds is in the next feed.")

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
