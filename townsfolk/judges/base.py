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
        """The run so far, in figures."""
        return {}

    def whisper(self, seat: str, thought: str) -> None:
        """Put a thought into a seat's head."""
        self.tell(Whispered(thought=thought), to=seat)

    @property
    def now(self) -> int:
        return self.simulation.now

    def tell(self, event: Event, *, to: Audience) -> None:
        self.simulation.tell(event, to)

    def ask(self, seat: str, ask: Ask[A]) -> Steps[A]:
        """Put an ask to one seat: `vote = yield from self.ask(seat, Ask(Vote, ...))`."""
        actions: dict[str, A] = yield Round({seat: ask}, ask.ticks)
        return actions[seat]

    def start(self, process: Steps[Any], *, detached: bool = False) -> Task:
        """Start a process in this tick. Unless detached, it is cancelled with the one that started it."""
        return self.simulation.processes.start(process, detached=detached)

    def together(self, processes: Iterable[Steps[T]]) -> Steps[list[T]]:
        """Start them all in this tick, and wait for the result of each."""
        results = []
        for task in [self.start(each) for each in processes]:
            results.append((yield task))
        return results

    def output_tokens(self, seat: str) -> int:
        """How many tokens models have written for a seat's asks so far, for a world that charges for thinking."""
        return self.simulation.seats[seat].output_tokens

    def rng(self, purpose: str, seat: str = "") -> Random:
        """A random stream that no other purpose, tick or seat disturbs."""
        return self.simulation.stream(purpose, seat)
