"""What a world hands to the rest of Townsfolk, and how one is found."""

import importlib
import inspect
import os
import pkgutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from townsfolk.agents.answering import AnyAsk
from townsfolk.agents.molting import Molt
from townsfolk.agents.notes import TendNotes
from townsfolk.agents.parts import Part
from townsfolk.agents.perceiving import PinningTheStart
from townsfolk.agents.rules.mind import THINKING, Rules
from townsfolk.agents.speech import message_text
from townsfolk.errors import BadInput, unknown
from townsfolk.files.loading import already_loaded, load
from townsfolk.judges.base import Judge, Metrics, in_figures
from townsfolk.worlds.casts import unused_columns
from townsfolk.worlds.delivery import give_treatments
from townsfolk.worlds.parts import ENTRY_POINTS
from townsfolk.worlds.recording import Recording
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.secrets import Secrets

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from townsfolk.sim.engine import Simulation
    from townsfolk.viewer.scene import Scene

S = TypeVar("S", bound=Scenario)
Raw = dict[str, Any]
"""A scenario as it is in a file, before it is checked."""


def _top_level_variables() -> dict[str, Any]:
    """The variables of the module, script or notebook whose top-level code is running."""
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_globals if frame else {}


@dataclass(frozen=True, slots=True, kw_only=True)
class World(Generic[S]):
    """A kind of simulation. Only `name` and `judge` are needed."""

    name: str
    """What the world is called in run files and summaries."""
    folder: Path = Path(os.devnull)
    """The folder that holds its `scenarios/` and `prompts/`, if it has any."""
    settings: type[S] = Scenario  # type: ignore[assignment]
    """Your subclass of `Scenario`, if the world has settings of its own."""
    judge: Callable[["Simulation", S], Judge[S]]
    """Your subclass of `Judge`."""
    headline: Callable[[Metrics], str] = in_figures
    """What happened, in a sentence."""
    secrets: type[Secrets[S]] | None = None
    """What the leak audit tests."""
    scene: "type[Scene] | None" = None
    """Draws the world in the viewer. With none, the seats stand in a ring."""
    plots: Mapping[str, Callable[["pd.DataFrame", "Axes"], object]] = field(default_factory=dict)
    """By name, functions that draw from a run's table of events. A docstring is the caption in a report."""
    parts: Callable[[S, str], Sequence[Part]] = lambda scenario, seat: [PinningTheStart()]
    """Makes the parts of a seat's agent, besides rating and reflecting. It must give them nothing that is secret."""
    rules: Rules = field(default_factory=lambda: THINKING)
    """How the rule mind answers each question that the world's agents ask."""
    version: int = 1
    """The version of the judge's rules. Raise it when the same actions would give other events."""
    filters: tuple[Callable[..., str], ...] = ()
    """Functions that the world's templates use as filters, under their own names."""
    from_recording: Callable[[Path], Recording | None] = lambda _: None
    """Reads another tool's record of a game, if it is one that this world knows."""
    question: str = "What news have you heard?"
    """What the summary offers to ask an agent."""
    files: Mapping[str, Callable[[Path], object]] = field(default_factory=dict)
    """The settings that name a file, each with its reader. A run keeps what was read, not the path."""
    expand: Callable[[Raw, str], Raw] = lambda raw, source: raw
    """Generates what a scenario only asks for, once its files are read. A run keeps the result."""
    preflight: Callable[[S], object] = lambda _: None
    """Checks a scenario that the user is about to run, and so may load the code that it names."""
    remarks: Callable[[S], Iterable[str]] = lambda _: ()
    """What the summary should point out about a scenario."""
    doubts: Callable[[S], Iterable[str]] = lambda _: ()
    """What of a scenario went unread or was guessed. It stands among the remarks, and is also given as a warning."""
    from_folder: Callable[[Path, Raw], Raw | None] = lambda folder, settings: None
    """Reads another tool's folder as a scenario, if this world knows it. It takes out the settings that it uses."""
    always_ends: bool = False
    """True if the rules end whatever the players do. Otherwise a long run with no horizon is stopped."""
    changeable: tuple[str, ...] = ()
    """The world's own settings that a fork may change."""
    duration_setting: str | None = None
    """The setting that says how long a run is, if the rules never read it and so a run can be extended."""
    gives_treatments: bool = False
    """Whether the judge delivers the scenario's treatments itself. Otherwise each arrives as a whisper."""
    _defined_among: dict[str, Any] = field(default_factory=_top_level_variables, init=False, repr=False, compare=False)

    def __fspath__(self) -> str:
        """`python:module.NAME`, by which a run records the world. So a world can be given wherever a scenario is."""
        for variable, value in self._defined_among.items():
            if value is self and variable.strip("_0123456789"):  # A notebook keeps its outputs as _ and _3.
                return f"python:{self._defined_among['__name__']}.{variable}"
        raise BadInput(
            f"a run could not find the world {self.name} again; assign it to a variable outside any function, "
            "as in WORLD = townsfolk.World(...)"
        )

    @property
    def purposes(self) -> list[str]:
        """The kinds of question that its agents ask."""
        return [*(question.purpose for question in self.rules), AnyAsk.purpose, Molt.purpose, TendNotes.purpose]

    def begin(self, simulation: "Simulation", scenario: S) -> Judge[S]:
        """Make the judge, and start its main process and the scenario's treatments."""
        judge = self.judge(simulation, scenario)
        if scenario.treatments and not self.gives_treatments:
            judge.start(
                give_treatments(judge, lambda seat, each: judge.whisper(seat, message_text(each.source, each.message)))
            )
        simulation.begin(judge.run())
        return judge

    def remarks_on(self, scenario: S) -> list[str]:
        """What the summary of a run points out about its scenario."""
        return [*self.remarks(scenario), *self.doubts(scenario), *unused_columns(scenario)]


def world_names() -> list[str]:
    own = own_worlds()
    return [*own, *sorted(entry_points(group=ENTRY_POINTS).names - set(own))]


def load_world(name: str) -> World[Any]:
    """The world that the user has named. Unlike `find_world`, this imports a `python:` one."""
    if name.startswith("python:") and not isinstance(load(name), World):
        raise BadInput(f"{name} is not a world; make it with townsfolk.World(...)")
    return find_world(name)


def find_world(name: str) -> World[Any]:
    """One of ours, one that an installed package offers, or a `python:` one whose module is imported already.

    The name may come from a run file, which is not trusted to import code. A `python:` world goes by that name.
    """
    if name.startswith("python:"):
        if isinstance(found := already_loaded(name), World):
            return replace(found, name=name)
        if name.startswith("python:__main__."):
            raise BadInput(f"the run's world is {name}; go on in the notebook or script that defines it")
        raise BadInput(f"the run file asks for {name}, which you have not named; to use it, add --allow {name}")
    if name in own_worlds():
        world: World[Any] = importlib.import_module(f"{__package__}.{name}.world").WORLD
    elif name in (names := world_names()):
        world = _offered(name)
    else:
        raise BadInput(unknown("world", name, names))
    return world


def users_world(name: str) -> World[Any] | None:
    """For reading a run: its world if that is a user's and is at hand, and else None."""
    with suppress(BadInput):
        return None if name in own_worlds() else find_world(name)
    return None


def _offered(name: str) -> World[Any]:
    entry = entry_points(group=ENTRY_POINTS)[name]
    try:
        world = entry.load()
    except Exception as error:
        raise BadInput(f'the world "{name}" cannot be loaded from {entry.value}: {error!r}') from error
    if not (isinstance(world, World) and world.name == name):
        raise BadInput(
            f'the entry point "{name}" must name a townsfolk.World with name="{name}", and {entry.value} is none'
        )
    return world


@cache
def own_worlds() -> tuple[str, ...]:
    return tuple(module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.ispkg)


def scenarios_of(name: str) -> dict[str, Path]:
    """A world's built-in scenarios. One of our own worlds need not be imported to list them."""
    folder = own if (own := Path(__file__).parent / name).is_dir() else find_world(name).folder
    return {path.stem: path for path in sorted(folder.glob("scenarios/*.toml"), key=lambda path: path.stem)}
