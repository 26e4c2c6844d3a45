"""Made-up people, and a scenario of so many of them."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import Annotated, Self

from pydantic import Field

from townsfolk.agents.persona import Persona
from townsfolk.errors import BadInput
from townsfolk.files.validation import located
from townsfolk.sim.values import Line
from townsfolk.text.names import lookup
from townsfolk.worlds.demographics import Gender
from townsfolk.worlds.scenario import Scenario

_PARTS = tomllib.loads(Path(__file__).with_name("people.toml").read_text(encoding="utf-8"))
FIRST_NAMES: list[str] = _PARTS["first_names"].split()
SURNAMES: list[str] = _PARTS["surnames"].split()


def traits(rng: Random) -> str:
    return ", ".join(rng.choice(group) for group in _PARTS["traits"])


@cache
def first_names(gender: Gender | None) -> tuple[str, ...]:
    """Those that fit a gender. With none, all the usual ones."""
    return tuple(_PARTS["names_for"][gender].split() if gender else FIRST_NAMES)


def made_up_names(first_names: Sequence[str]) -> Iterator[str]:
    """Always the same. No first name comes twice until all have come, and double surnames come last."""
    rng = Random("names")
    firsts, lasts = (rng.sample(each, len(each)) for each in (first_names, SURNAMES))
    for second in ("", *(f"-{each}" for each in lasts)):
        for turn, (at, first) in product(range(len(lasts)), enumerate(firsts)):
            yield f"{first} {lasts[(turn + at) % len(lasts)]}{second}"


@cache
def names(count: int) -> tuple[str, ...]:
    """The first so many made-up names."""
    return tuple(islice(made_up_names(FIRST_NAMES), count))


class Crowd(Scenario):
    agents: int = Field(default=20, ge=2, le=5000)
    briefs: dict[str, Annotated[Line, Field(max_length=2000)]] = Field(default_factory=dict)
    """Private, by name."""

    @classmethod
    def for_cast(cls, names: tuple[str, ...]) -> dict[str, object]:
        return {"agents": len(names)}

    @property
    def people(self) -> tuple[str, ...]:
        return self.named(self.agents)

    def named(self, count: int) -> tuple[str, ...]:
        """The names of the cast, if there is one, and then made-up ones."""
        return tuple(dict.fromkeys([*self.personas, *names(count)]))[:count] if self.personas else names(count)

    @property
    def cast(self) -> tuple[str, ...]:
        return self.people

    def persona_of(self, seat: str) -> Persona:
        """One who is not from a cast gets made-up traits. A brief is added to either."""
        own = super().persona_of(seat) if seat in self.personas else Persona(seat, traits=traits(Random(seat)))
        return replace(own, about=f"{own.about} {self.briefs.get(seat, '')}".strip())

    def households(self) -> dict[str, str]:
        homes = super().households()
        return {name: homes[name] for name in self.people if name in self.personas or not self.personas}

    def respelt(self) -> Self:
        with suppress(BadInput):
            return super().respelt().model_copy(update={"briefs": self._briefs()})
        return super().respelt()

    def _briefs(self) -> dict[str, str]:
        """By the people's own names, however they were typed."""
        known = set(self.people)
        return {name if name in known else lookup("agent", name, self.people): it for name, it in self.briefs.items()}

    def with_briefs(self, change: Callable[[str, str], str]) -> Self:
        briefs = {name: change(name, self.briefs.get(name, "")) for name in self.people}
        return self.model_copy(update={"briefs": briefs})

    def check(self, source: str) -> None:
        with located(source, "briefs"):
            self._briefs()
