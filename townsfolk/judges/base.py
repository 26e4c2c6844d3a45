"""The base class of every judge."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from random import Random
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Audience, Event, Whispered
from townsfolk.sim.processes import Process, Round, Steps, Task

if TYPE_CHECKING:
    from townsfolk.sim.engine import Simulation

S = TypeVar("S")
A = TypeVar("A", bound=Action)
T = TypeVar("T")

Metrics = Mapping[str, float | int | None]


def in_figures(metrics: Metrics) -> str:
    """Such as "months 12, stock 40"."""
    return ", ".join(f"{name} {value:g}" for name, value in metrics.items() if isinstance(value, int | float))


class Judge(ABC, Generic[S]):
    """A world's rules and hidden state. It has no I/O, no wall clock and no model.

    Read `settings` when they are needed, and keep no copy: a fork may change them between two ticks.
    """

    def __init__(self, simulation: "Simulation", settings: S) -> None:
        self.simulation = simulation
        self.settings = settings
        self.clock = simulation.clock

    @abstractmethod
    def run(self) -> Process:
        """The main process. The world is over when it returns."""

    def metrics(self) -> Metrics:
        """Numbers by name that sum up the run so far. They become a study's columns."""
        return {}

    def change_settings(self, settings: S) -> None:
        """Called between two ticks, when a fork's changed settings come into force."""
        self.settings = settings

    def whisper(self, seat: str, thought: str) -> None:
        """Put a thought into a seat's head."""
        self.tell(Whispered(thought=thought), to=seat)

    @property
    def now(self) -> int:
        """The current tick."""
        return self.simulation.now

    def tell(self, event: Event, *, to: Audience) -> None:
        """Record an `event`, and give it `to` one seat, several, `EVERYONE` or `NOBODY`."""
        self.simulation.tell(event, to)

    def ask(self, seat: str, ask: Ask[A]) -> Steps[A]:
        """Put an `ask` to one `seat`, and wait for the action: `vote = yield from self.ask(seat, Ask(Vote, ...))`."""
        actions: dict[str, A] = yield Round({seat: ask}, ask.ticks)
        return actions[seat]

    def start(self, process: Steps[Any], *, detached: bool = False) -> Task:
        """Start a `process` in this tick. Unless `detached`, it is cancelled with the one that started it.

        Returns a task. `yield task` waits for its result, and `task.cancel()` ends it.
        """
        return self.simulation.processes.start(process, detached=detached)

    def together(self, processes: Iterable[Steps[T]]) -> Steps[list[T]]:
        """Start several processes in this tick, wait for all, and give their results in the same order."""
        results = []
        for task in [self.start(each) for each in processes]:
            results.append((yield task))
        return results

    def output_tokens(self, seat: str) -> int:
        """How many tokens models have written for a seat's asks so far, for a world that charges for thinking."""
        return self.simulation.seats[seat].output_tokens

    def rng(self, purpose: str, seat: str = "") -> Random:
        """A seeded random stream for this tick, `purpose` and `seat`. Draws from any other stream do not shift it."""
        return self.simulation.stream(purpose, seat)
