"""A judge's processes, what they can wait for, and the order in which they run."""

import heapq
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any, TypeAlias, TypeVar

from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.seats import Pending

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Sleep:
    """`yield Sleep(ticks)` waits for so many ticks."""

    ticks: int


@dataclass(frozen=True, slots=True)
class Round:
    """Asks put at once; the process is resumed with the actions by seat.

    A round takes its ticks whoever is asked, even nobody, so the clock does not tell who was. A process may
    yield a bare `{seat: ask}` for a round of one tick.
    """

    asks: Mapping[str, Ask[Action]]
    ticks: int = 1

    def __post_init__(self) -> None:
        if self.ticks < max((ask.ticks for ask in self.asks.values()), default=1):
            raise ValueError("a round must last as long as its asks; yield Round(asks, ticks=...)")


class First:
    """`yield First(a, b)` waits for the first of several things, and gives its index and value. It cancels the rest."""

    def __init__(self, *waits: "Wait") -> None:
        self.waits = waits


class Signal:
    """`yield signal` waits until another process fires it. A signal is not remembered for those who wait later."""

    def __init__(self) -> None:
        self.listeners: dict[Task, Callable[[Any], None]] = {}

    def fire(self, value: object = None) -> None:
        """Wake the processes that are waiting, and give each the `value`."""
        listeners, self.listeners = self.listeners, {}
        for listener in listeners.values():
            listener(value)


class Task:
    """A running process. Yielding it waits for its end and gives its result."""

    def __init__(self, process: "Steps[Any]", order: int, parent: "Task | None") -> None:
        self.process = process
        self.order = order
        self.parent = parent
        self.children: dict[Task, None] = {}
        self.ended = Signal()
        self.done = False
        self.result: Any = None
        self.waiting: _Waiting | None = None
        if parent:
            parent.children[self] = None

    def cancel(self) -> None:
        """End the process and those that it started. Their asks run on, and their actions are dropped."""
        for child in list(self.children):
            child.cancel()
        if not self.done:
            if not self.process.gi_running:  # type: ignore[attr-defined]
                self.process.close()
            self.end(None)

    def end(self, result: Any) -> None:
        self.done, self.result = True, result
        if self.waiting:
            self.waiting.withdraw()
        if self.parent:
            del self.parent.children[self]
            # Grandchildren still go when the grandparent is cancelled.
            self.parent.children.update(self.children)
        for child in self.children:
            child.parent = self.parent
        self.ended.fire(result)


Wait: TypeAlias = Sleep | Round | Mapping[str, Ask[Action]] | Signal | Task | First
Steps: TypeAlias = Generator[Wait, Any, T]
"""Part of a process, to be used with `yield from`."""
Process: TypeAlias = Steps[None]
"""The type of a judge's generator. It yields what it waits for: asks, a `Sleep`, a `Signal`, a task or `First`."""


class _Waiting:
    """What a task is waiting for. It is over once the task has been resumed or cancelled."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.over = False
        self.asks: list[Pending] = []
        self.signals: list[Signal] = []

    def withdraw(self) -> None:
        self.over = True
        for pending in self.asks:
            pending.withdrawn = True
        for signal in self.signals:
            signal.listeners.pop(self.task, None)


class Scheduler:
    """Runs processes by tick, and within a tick in the order of their start."""

    def __init__(self, put: Callable[[str, Ask[Action]], Pending]) -> None:
        self.now = 0
        self._put = put
        self._serial = count()
        self._ready: list[tuple[int, int, int, _Waiting, Callable[[], Any]]] = []
        self._current: Task | None = None

    def start(self, process: Steps[Any], *, detached: bool = False) -> Task:
        """Start a process in this tick. Unless detached, it is cancelled with the one that started it."""
        task = Task(process, next(self._serial), None if detached else self._current)
        task.waiting = _Waiting(task)
        self._wake(task.waiting, self.now, lambda: None)
        return task

    def next_tick(self) -> int | None:
        """When a process is next to be resumed."""
        return self._ready[0][0] if self._ready else None

    def run_tick(self) -> None:
        while self._ready and self._ready[0][0] <= self.now:
            *_, waiting, outcome = heapq.heappop(self._ready)
            if not waiting.over:
                value = outcome()
                waiting.withdraw()
                self._resume(waiting.task, value)

    def _resume(self, task: Task, value: Any) -> None:
        self._current = task
        try:
            wait = task.process.send(value)
        except StopIteration as stop:
            if not task.done:
                task.end(stop.value)
        else:
            if task.done:  # It cancelled itself.
                task.process.close()
            else:
                task.waiting = _Waiting(task)
                self._arrange(task.waiting, wait, lambda value: value)
        finally:
            self._current = None

    def _arrange(self, waiting: _Waiting, wait: Wait, wrap: Callable[[Any], Any]) -> None:
        match wait:
            case Sleep():
                self._wake(waiting, self.now + max(wait.ticks, 0), partial(wrap, None))
            case Signal():
                waiting.signals.append(wait)
                wait.listeners[waiting.task] = lambda value: self._wake(waiting, self.now, partial(wrap, value))
            case Round():
                put = {seat: self._put(seat, ask) for seat, ask in wait.asks.items()}
                waiting.asks += put.values()
                self._wake(waiting, self.now + wait.ticks, lambda: wrap(_take_actions(waiting, put)))
            case Task() if wait.done:
                self._wake(waiting, self.now, partial(wrap, wait.result))
            case Task():
                self._arrange(waiting, wait.ended, wrap)
            case First():
                for index, each in enumerate(wait.waits):
                    self._arrange(waiting, each, partial(lambda index, value: wrap((index, value)), index))
            case Mapping():
                self._arrange(waiting, Round(wait), wrap)
            case Generator():
                raise TypeError(f"a process yielded {wait!r}; write `yield from` where it has `yield`")
            case _:
                raise TypeError(f"a process cannot wait for {wait!r}; yield {{seat: Ask(...)}} or Sleep(ticks)")

    def _wake(self, waiting: _Waiting, tick: int, outcome: Callable[[], Any]) -> None:
        heapq.heappush(self._ready, (tick, waiting.task.order, next(self._serial), waiting, outcome))


def _take_actions(waiting: _Waiting, put: Mapping[str, Pending]) -> dict[str, Action]:
    waiting.asks = [pending for pending in waiting.asks if put.get(pending.turn.seat) is not pending]
    return {seat: pending.action() for seat, pending in put.items()}
