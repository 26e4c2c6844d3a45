"""The engine: a Mesa model that steps a judge and its players one tick at a time."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from random import Random

import mesa

from townsfolk.errors import unknown
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.clock import Clock
from townsfolk.sim.events import EVERYONE, Audience, Event
from townsfolk.sim.loop import BackgroundLoop
from townsfolk.sim.players import Player
from townsfolk.sim.processes import Process, Scheduler, Task
from townsfolk.sim.records import AskRecord, Store, Telling, TickRecord
from townsfolk.sim.seats import Pending, Seat
from townsfolk.sim.streams import stream


class _Seats(dict[str, Seat]):
    def __missing__(self, name: str) -> Seat:
        raise LookupError(f"a judge can tell and ask only its cast, which has {unknown('seat', str(name), self)}")


class Simulation(mesa.Model):
    """The engine of one run, as a `mesa.Model`. It carries events to the seats, and their actions to the judge.

    Only the thread that steps it changes the world.
    """

    def __init__(
        self,
        players: Mapping[str, Player | None],
        *,
        clock: Clock,
        seed: int,
        store: Store,
        loop: BackgroundLoop,
        services: Collection[str] = (),
    ) -> None:
        """`EVERYONE` is every seat but the `services`."""
        super().__init__(rng=seed)
        self.clock = clock
        self.seats = _Seats({name: Seat(name, seed, loop) for name in players})
        for name, player in players.items():
            if player:
                self.seats[name].fill(player)
        self.unanswered: list[Pending] = []
        """The asks that were put to seats with no player, for whoever steps the model to answer."""
        self.processes = Scheduler(self._put)
        self._run_seed = seed
        self._store = store
        self._everyone = tuple(sorted(players.keys() - services))
        self._main: Task | None = None
        self._due: defaultdict[int, list[Pending]] = defaultdict(list)
        self._streams: dict[tuple[str, str], Random] = {}
        self._record = TickRecord(0)

    @property
    def now(self) -> int:
        """The tick that is running, or between steps the one that will run next."""
        return self.processes.now

    def begin(self, process: Process) -> None:
        """Start the judge's main process. The world is over when it ends."""
        self._main = self.processes.start(process)

    def step(self) -> None:
        """Run one tick: wait for the answers that are due, run the judge's processes, and record what happened."""
        due = self._due.pop(self.now, [])
        for pending in due:
            self.seats[pending.turn.seat].settle(pending, self._record.asks)
        self.processes.run_tick()
        self._note_withdrawn(due)
        self._store.add(self._record)
        self.processes.now += 1
        self._record = TickRecord(self.now)
        self._streams.clear()
        self.running = not (self._main and self._main.done)

    def pass_idle_ticks(self, until: int) -> None:
        """Move on to the next tick in which something happens, but no further than `until`."""
        resumed = self.processes.next_tick()
        if resumed != self.now and not self._record.events:
            tick = max(min(until, until if resumed is None else resumed, *self._due), self.now)
            self.steps += tick - self.now
            self.processes.now = self._record.tick = tick

    def asks_due(self) -> list[Pending]:
        """Those that the next step waits for."""
        return self._due.get(self.now, [])

    def wait_for_due(self, seconds: float) -> bool:
        """Wait no longer than this for the answers that the next step needs. True if the step need not wait more."""
        answers = [pending.answer for pending in self.asks_due() if isinstance(pending.answer, Future)]
        return not (answers and wait(answers, seconds, FIRST_EXCEPTION).not_done)

    def answered_early(self) -> list[AskRecord]:
        """For a run that stops: the asks of finished ticks that have their actions, and are not recorded yet."""
        early = [record for seat in self.seats.values() for record in seat.answered_early()]
        return [record for record in (*self._record.asks, *early) if record.tick < self.now]

    def wait_for_answers(self) -> None:
        """Return once every ask that is still out has its action."""
        for tick in sorted(self._due):
            for pending in self._due[tick]:
                pending.action()

    def drain(self) -> TickRecord:
        """End the run: wait for the asks that are still out, and give what is left to record."""
        for tick in sorted(self._due):
            for pending in self._due[tick]:
                self.seats[pending.turn.seat].settle(pending, self._record.asks)
            self._note_withdrawn(self._due.pop(tick))
        for name, seat in self.seats.items():
            self._record.last_memories += [(name, memory) for memory in seat.last_memories()]
        self.running = False
        # Mesa 3.3 numbers agents in a table on the class, which would keep every finished run alive.
        getattr(mesa.Agent, "_ids", {}).pop(self, None)
        return self._record

    def tell(self, event: Event, to: Audience) -> None:
        if to is EVERYONE:
            audience = self._everyone
        else:
            audience = (to,) if isinstance(to, str) else tuple(sorted(set(to)))
        now = self.processes.now
        for name in audience:
            self.seats[name].tell(now, event)
        self._record.events.append(Telling(now, event, audience))

    def stream(self, purpose: str, seat: str = "") -> Random:
        """This tick's random stream for a purpose and a seat."""
        if (purpose, seat) not in self._streams:
            self._streams[purpose, seat] = stream(self._run_seed, purpose, self.now, seat)
        return self._streams[purpose, seat]

    def _put(self, seat: str, ask: Ask[Action]) -> Pending:
        pending = self.seats[seat].put(ask, self.now)
        self._due[pending.turn.due].append(pending)
        if pending.answer is None:
            self.unanswered.append(pending)
        return pending

    def _note_withdrawn(self, asks: list[Pending]) -> None:
        self._record.withdrawn += [(each.turn.seat, each.turn.number) for each in asks if each.withdrawn]
