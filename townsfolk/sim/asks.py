"""Asks, the actions that answer them, and what makes an action legal."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import cache
from random import Random
from types import MappingProxyType, UnionType
from typing import Annotated, Any, Generic, Literal, Self, TypeVar, Union, get_args, get_origin

from annotated_types import Ge, Gt, Le, Lt, MinLen
from pydantic import Field
from pydantic.fields import FieldInfo

from townsfolk.errors import unknown
from townsfolk.sim.values import Value, all_fields

Option = str | int | None
Options = Mapping[str, tuple[Option, ...]]
"""The legal values by field name. They hold wherever that name occurs, however deep."""


class Action(Value):
    """A player's answer to an ask. It is an attempt: the judge decides what comes of it."""

    @classmethod
    def at_random(cls, ask: "Ask[Action]", rng: Random) -> Self:
        """The answer to an `ask` of a player who chooses by chance, with `rng`. You can override it.

        By default a field is drawn uniformly from its options. One with none keeps its default, or is drawn within its
        bounds.
        """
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
        if options:
            _check_options(action, options)
        if not (about is None or isinstance(about, Value)):
            raise TypeError(f"an ask's about must be a townsfolk.Value with the facts as fields, not {about!r:.60}")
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
        """True if a random answer needs a draw. Otherwise no random stream need be seeded, which is slow."""
        own_way = self.action.at_random.__func__ is not Action.at_random.__func__  # type: ignore[attr-defined]
        return own_way or bool(_drawn(self.action, tuple(self.options)))

    def problem_with(self, action: object) -> str | None:
        """Why this is no legal answer, in words for the player; None if it is one."""
        if not isinstance(action, self.action):
            return f"the answer must be a {self.action.__name__}, not {type(action).__name__}"
        return next(breaches(action, self.options), None)

    def random_action(self, rng: Random) -> A:
        """A legal answer, drawn with the `random.Random` in `rng`."""
        return self.action.at_random(self, rng)


def _check_options(action: type[Action], options: Mapping[str, Iterable[Option]]) -> None:
    fields = _field_names(action)
    for name, values in options.items():
        if name not in fields:
            raise TypeError(f"an ask for {action.__name__} has options for {unknown('field', name, sorted(fields))}")
        if isinstance(values, str):
            raise TypeError(f'the options for {name} must be a list, such as ["{values}"], and no text')


@cache
def _field_names(action: type[Action]) -> frozenset[str]:
    return frozenset(name for _, name, _ in all_fields(action))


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


def bounds(field: FieldInfo, step: float) -> tuple[Any, Any]:
    """The least and the most that a number may be, where `step` is the nearest that it comes to an open bound."""
    given: dict[type, Any] = {type(rule): rule for rule in field.metadata}
    low = given[Gt].gt + step if Gt in given else given[Ge].ge if Ge in given else None
    high = given[Lt].lt - step if Lt in given else given[Le].le if Le in given else None
    return low, high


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
    if get_origin(kind) in (Union, UnionType):
        return _draw(get_args(kind)[0], field, legal, options, rng)
    if get_origin(kind) is Annotated:
        return _draw(get_args(kind)[0], FieldInfo.from_annotation(kind), legal, options, rng)
    if kind is bool:
        return rng.random() < 0.5
    if kind in (int, float):
        low, high = bounds(field, 1 if kind is int else 1e-6)
        low = min(0, high or 0) if low is None else low
        high = low if high is None else high
        return rng.randint(low, high) if kind is int else round(rng.uniform(low, high), 6)
    if isinstance(kind, type) and issubclass(kind, Enum):
        return rng.choice(list(kind))
    if isinstance(kind, type) and issubclass(kind, Value):
        return draw(kind, options, rng)
    return "" if kind is str else None
