"""Societies of generative agents, as experiments that repeat exactly. Only the names in `__all__` are public."""

import importlib
import warnings
from typing import TYPE_CHECKING

from townsfolk.errors import BadInput, Difference, Stopped, TownsfolkError
from townsfolk.version import __version__

if TYPE_CHECKING:
    from townsfolk.runs.api import Run, estimate, load, resume, run, simulation, verify
    from townsfolk.sim.players import Player
    from townsfolk.studies.api import study
    from townsfolk.studies.results import Study

# Mesa imports a progress bar that we never show, which complains in a notebook that has no widgets.
warnings.filterwarnings("ignore", "IProgress not found")

__all__ = [
    "BadInput",
    "Difference",
    "Player",
    "Run",
    "Stopped",
    "Study",
    "TownsfolkError",
    "__version__",
    "estimate",
    "load",
    "resume",
    "run",
    "simulation",
    "study",
    "verify",
]
_HOMES = {"Player": "sim.players", "Study": "studies.results", "study": "studies.api"}


def __getattr__(name: str) -> object:
    """Imports wait until they are needed, so that the command line starts at once."""
    if name not in __all__:
        raise AttributeError(f"module 'townsfolk' has no attribute {name!r}")
    return getattr(importlib.import_module(f"townsfolk.{_HOMES.get(name, 'runs.api')}"), name)


def __dir__() -> list[str]:
    return __all__
