"""Societies of generative agents, as experiments that repeat exactly. Only the names in `__all__` are public."""

import importlib
import warnings
from typing import TYPE_CHECKING

from townsfolk.errors import BadInput, Difference, Stopped, TownsfolkError
from townsfolk.version import __version__

if TYPE_CHECKING:
    from townsfolk.runs.api import Run, estimate, load, resume, run, simulation, verify
    from townsfolk.runs.rating import blind, rate
    from townsfolk.sim.players import Player
    from townsfolk.studies.api import study, tournament
    from townsfolk.studies.results import Study
    from townsfolk.studies.tournaments import Tournament
    from townsfolk.worlds.team.actions import Tool
    from townsfolk.worlds.team.handoffs import Handoff
    from townsfolk.worlds.team.judge.team import Team

# Mesa imports a progress bar that we never show, which complains in a notebook that has no widgets.
warnings.filterwarnings("ignore", "IProgress not found")

__all__ = [
    "BadInput",
    "Difference",
    "Handoff",
    "Player",
    "Run",
    "Stopped",
    "Study",
    "Team",
    "Tool",
    "Tournament",
    "TownsfolkError",
    "__version__",
    "blind",
    "estimate",
    "load",
    "rate",
    "resume",
    "run",
    "simulation",
    "study",
    "tournament",
    "verify",
]
_HOMES = {
    "Handoff": "worlds.team.handoffs",
    "Team": "worlds.team.judge.team",
    "Tool": "worlds.team.actions",
    "Player": "sim.players",
    "Study": "studies.results",
    "Tournament": "studies.tournaments",
    "blind": "runs.rating",
    "rate": "runs.rating",
    "study": "studies.api",
    "tournament": "studies.api",
}


def __getattr__(name: str) -> object:
    """Imports wait until they are needed, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'townsfolk' has no attribute {name!r}")
    return getattr(importlib.import_module(f"townsfolk.{_HOMES.get(name, 'runs.api')}"), name)


def __dir__() -> list[str]:
    return __all__
