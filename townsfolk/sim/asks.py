"""Asks, the actions that answer them, and what makes an action legal."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from random import Random
from types import MappingProxyType
from typing import Any, Generic, Literal, Self, TypeVar, get_args, get_origin

from annotated_types import Ge, Le, MinLen
from pydantic import Field
from pydantic.fields import FieldInfo

from townsfolk.sim.values import Value

Option = str | int | None
Options = Mapping[str, tuple[Option, ...]]
"""The legal values by field name. They hold wherever that name occurs, however deep."""


class Action(Value):
    """A player's answer to an ask. It is an attempt: the judge decides what comes of it."""

    @classmethod
    def at_random(cls, ask: "Ask[Action]", rng: Random) -> Self:
        """By default, each field with options is drawn uniformly from them, and others keep their defaults."""
        return draw(cls, ask.options, rng)


class Think(Action):
    """The answer to the regular, long ask in which agents rate their memories and reflect."""


class Bid(Action):
    """The answer to an ask for who wants the floor."""

    bid: int = Field(description="How much do you want to speak next?")


A = TypeVar("A", bound=Action, covariant=True)
V = TypeVar("V", bound=Value)


@dataclass(frozen=True, slots=True, init=False)
class Ask(Generic[A]):
    """A judge's question: `Ask(Vote, target=living)` asks for a `Vote` whose `target` is one of those.

    The answer is due after `ticks`. `about` is whatever else the player needs to know. `fallback` stands in
    for an answer that never becomes usable; without one, a legal action is drawn at random.
    """

    action: type[A]
    ticks: int
    about: Value | None
    fallback: A | None
    options: Options

    def __init__(
        self,
        action: type[A],
        *,
        ticks: int = 1,
        about: Value | None = None,
        fallback: A | None = None,
        **options: Iterable[Option],
    ) -> None:
        legal = {name: tuple(values) for name, values in options.items()}
        if ticks < 1 or not all(legal.values()):
            raise ValueError(f"an ask for {action.__name__} needs a tick or more, and an option in each field")
        put = object.__setattr__
        put(self, "action", action)
        put(self, "ticks", ticks)
        put(self, "about", about)
        put(self, "fallback", fallback)
        put(self, "options", MappingProxyType(legal))

    @property
    def leaves_a_choice(self) -> bool:
        """Whether a draw would take anything from its random stream, which is dear to seed."""
        own_way = self.action.at_random.__func__ is not Action.at_random.__func__  # type: ignore[attr-defined]
        return own_way or bool(_drawn(self.action, tuple(self.options)))

    def problem_with(self, action: object) -> str | None:
        """Why this is no legal answer, in words for the player; None if it is one."""
        if not isinstance(action, self.action):
            return f"the answer must be a {self.action.__name__}, not {type(action).__name__}"
        return next(breaches(action, self.options), None)

    def random_action(self, rng: Random) -> A:
        return self.action.at_random(self, rng)


def breaches(value: Value, options: Options) -> Iterator[str]:
    """Each use of something that is not among the options, in words for the player."""
    for name, content in value.__dict__.items():
        for item in content if isinstance(content, tuple) else (content,):
            if isinstance(item, Value):
                yield from breaches(item, options)
            elif name in options and item not in options[name]:
                legal = ", ".join(map(repr, options[name]))
                yield f"{item!r:.80} is not an option for {name}; choose from {legal}"


def draw(model: type[V], options: Options, rng: Random) -> V:
    """A value whose fields are drawn at random, if they have options or no default."""
    drawn = _drawn(model, tuple(options))
    return model(**{name: _draw(field.annotation, field, options.get(name), options, rng) for name, field in drawn})


@cache
def _drawn(model: type[Value], with_options: tuple[str, ...]) -> tuple[tuple[str, FieldInfo], ...]:
    return tuple(
        (name, field) for name, field in model.model_fields.items() if name in with_options or field.is_required()
    )


def _draw(kind: Any, field: FieldInfo, legal: tuple[Option, ...] | None, options: Options, rng: Random) -> Any:
    if get_origin(kind) is tuple:
        least = next((rule.min_length for rule in field.metadata if isinstance(rule, MinLen)), 0)
        return tuple(_draw(get_args(kind)[0], field, legal, options, rng) for _ in range(least))
    if legal or get_origin(kind) is Literal:
        return rng.choice(legal or get_args(kind))
    if kind is bool:
        return rng.random() < 0.5
    if kind in (int, float):
        low: Any = next((rule.ge for rule in field.metadata if isinstance(rule, Ge)), 0)
        high: Any = next((rule.le for rule in field.metadata if isinstance(rule, Le)), low)
        return rng.randint(low, high) if kind is int else round(rng.uniform(low, high), 6)
    if isinstance(kind, type) and issubclass(kind, Value):
        return draw(kind, options, rng)
    return "" if kind is str else None
