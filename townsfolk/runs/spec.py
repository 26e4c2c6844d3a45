"""All that decides a run apart from outside answers: its scenario, seed and changes."""

import platform
import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import metadata
from itertools import product
from typing import Any

from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Change, Header, counted
from townsfolk.runs.scenarios import checked, with_setting
from townsfolk.runs.seating import SeatAssignment
from townsfolk.text.words import listed
from townsfolk.version import __version__
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.world import World, find_world

_LIBRARIES = ("numpy", "scipy", "mesa", "pydantic", "snowballstemmer", "openai", "onnxruntime")


@dataclass(frozen=True, slots=True)
class RunSpec:
    name: str
    world: World[Any]
    scenario: Scenario
    seed: int
    changes: tuple[Change, ...] = ()
    _seatings: dict[int, SeatAssignment] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, replay: RunFile) -> "RunSpec":
        world = find_world(replay.header.world)
        scenario = checked(world, replay.scenario, str(replay.path))
        return cls(replay.header.name, world, scenario, replay.header.seed, tuple(replay.changes()))

    def stages(self) -> list[tuple[int, SeatAssignment]]:
        """The settings from the start, and from each tick at which some change."""
        counts = {change.tick: at for at, change in enumerate(self.changes, 1) if change.kind == "setting"}
        return [(tick, self.seating_after(count)) for tick, count in [(0, 0), *counts.items()]]

    def seating_after(self, changes: int) -> SeatAssignment:
        """With the settings that the first so many changes give."""
        if changes not in self._seatings:
            scenario = self.scenario
            if settings := [change for change in self.changes[:changes] if change.kind == "setting"]:
                raw = scenario.model_dump(mode="json")
                for change in settings:
                    raw = with_setting(raw, change.target, change.value)
                scenario = checked(self.world, raw, "the change")
            self._seatings[changes] = SeatAssignment(scenario, self.world)
        return self._seatings[changes]

    def seating_at(self, tick: int | None = None) -> SeatAssignment:
        """With no tick, the last."""
        return self.seating_after(sum(tick is None or change.tick <= tick for change in self.changes))

    def until(self, tick: int) -> "RunSpec":
        """Without the changes that come after a tick."""
        return replace(self, changes=tuple(change for change in self.changes if change.tick <= tick))

    def players(self) -> dict[str, tuple[str, ...]]:
        # Settings that a change at tick 0 replaces were never in force.
        lineups = dict(self.stages()).values()
        return {
            seat: tuple(dict.fromkeys(label for seating in lineups for label in seating.labels(seat)))
            for seat in self.scenario.cast
        }

    def lineup(self) -> str | None:
        """Who had the seats, and who answered some kinds of question for them. None if nobody did."""
        seated: dict[tuple[str, str], None] = {}
        helpers: defaultdict[str, set[str]] = defaultdict(set)
        for seat, seating in product(self.scenario.cast, dict(self.stages()).values()):
            seated[seat, usual := seating.label(seating.player(seat))] = None
            for purpose, name in seating.minds(seat).items():
                if (label := seating.label(name)) != usual:
                    helpers[label].add(purpose)
        helped = [f"with {listed(sorted(purposes))} by {label}" for label, purposes in helpers.items()]
        return ", ".join([counted(player for _, player in seated), *helped]) if helped else None

    def header(self, parent: str | None = None, forked_at: int | None = None) -> Header:
        return Header(
            world=self.world.name,
            name=self.name,
            seed=self.seed,
            start=self.scenario.clock.start,
            tick_seconds=self.scenario.clock.tick_seconds,
            players=self.players(),
            versions=_versions(),
            templates=SeatAssignment(self.scenario, self.world).templates().hashes(),
            rules=self.world.version,
            parent=parent,
            forked_at=forked_at,
            lineup=self.lineup(),
        )


class UnsureReading(UserWarning):
    """Some of a scenario went unread, or was guessed."""


def warn_of_doubts(specs: Iterable[RunSpec]) -> None:
    """Before these runs begin. What several have in common is said once."""
    for text in dict.fromkeys("\n".join(each.world.doubts(each.scenario)) for each in specs):
        if text:
            warnings.warn(UnsureReading(text), stacklevel=4)


@cache
def _versions() -> dict[str, str]:
    own = {"townsfolk": __version__, "python": platform.python_version()}
    own["platform"] = f"{platform.system()} {platform.machine()}"
    return own | {name: metadata.version(name) for name in _LIBRARIES}
