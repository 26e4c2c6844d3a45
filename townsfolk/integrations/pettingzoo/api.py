"""The way in for learning agents. It can be imported without PettingZoo."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from townsfolk.errors import BadInput
from townsfolk.files.extras import require
from townsfolk.files.io import File

if TYPE_CHECKING:
    from pettingzoo import AECEnv  # type: ignore[import-untyped]


def env(
    scenario: File,
    *,
    learners: str | Iterable[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    seats: Mapping[str, str] | None = None,
    render_mode: str | None = None,
) -> "AECEnv":
    """A game as a PettingZoo environment with action masks.

    Args:
        scenario: `"werewolf"`, `"duopoly"`, or a scenario file of either game.
        learners: The seats that are the environment's agents; unless given, all.
        settings: Changes to the scenario, by dotted key.
        seats: Who plays the other seats: `rules`, `random` or `python:module.Class`.
        render_mode: With `"ansi"`, `render()` returns the game as text. With `"human"`, it is printed as it goes.
    """
    require("pettingzoo", "a PettingZoo environment", "pettingzoo", "gymnasium")
    from pettingzoo.utils import OrderEnforcingWrapper  # type: ignore[import-untyped]

    from townsfolk.integrations.pettingzoo.environment import Environment

    for name, table in (("settings", settings), ("seats", seats)):
        if not (table is None or (isinstance(table, Mapping) and all(isinstance(key, str) for key in table))):
            raise BadInput(f"{name} must be a dictionary whose keys are names, not {table!r:.60}")
    # The environment keeps its arguments, to be copied by them.
    names = list(learners) if isinstance(learners, Iterable) and not isinstance(learners, str) else learners
    return OrderEnforcingWrapper(
        Environment(scenario, names, dict(settings or {}), dict(seats or {}), render_mode=render_mode)
    )
