"""A seat: the events that wait for its player, and its queue of asks."""

import asyncio
import inspect
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import takewhile

from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Event, Told
from townsfolk.sim.loop import BackgroundLoop, result_of, run_now
from townsfolk.sim.players import NoAnswer, Player, Turn
from townsfolk.sim.records import AskRecord, Fallback, Journal, Memory
from townsfolk.sim.streams import seat_seed

ATTEMPTS = 3
"""How often a player is asked for a legal action before the ask's fallback applies."""


@dataclass(slots=True)
class Pending:
    """An ask that has been put and is not yet due."""

    turn: Turn
    told: int
    """How many events the seat had been told when the ask was put."""
    answer: Action | Future[Action] | None = None
    """None while the seat has no player."""
    from_file: bool = False
    """Whether the answer is a stored action, which needs no recording."""
    withdrawn: bool = False

    @property
    def is_answered(self) -> bool:
        answer = self.answer
        if isinstance(answer, Future):
            return answer.done() and not answer.cancelled() and answer.exception() is None
        return answer is not None

    def action(self) -> Action:
        assert self.answer is not None, "an ask is due at a seat with no player"
        return result_of(self.answer) if isinstance(self.answer, Future) else self.answer

    def record(self) -> AskRecord:
        turn = self.turn
        return AskRecord(turn.seat, turn.number, turn.tick, turn.ask, self.action(), turn.journal)


class Seat:
    """While a stored run is executed again, a seat has no player, and its asks are answered from the file."""

    def __init__(self, name: str, seed: int, loop: BackgroundLoop) -> None:
        self.name = name
        self.history: list[Told] = []
        """The events that no player has been given yet. Until the seat is filled, that is all of them."""
        self.output_tokens = 0
        """What models have written for the asks that are settled."""
        self._player: Player | None = None
        self._seed = seat_seed(seed, name)
        self._loop = loop
        self._delivered = 0
        self._asks_put = 0
        self._unsettled: deque[Pending] = deque()
        self._latest: Future[Action] | None = None

    def tell(self, tick: int, event: Event) -> None:
        self.history.append(Told(self._delivered + len(self.history), tick, event))
        if self._player and self._player.show:
            self._player.show(self.history[-1])

    def fill(self, player: Player) -> None:
        """Seat a player. It gets the seat's whole history, and any asks that are still unanswered."""
        self._player = player
        if player.show:
            for told in self.history:
                player.show(told)
        for pending in self._unsettled:
            if pending.answer is None:
                self._start(player, pending)

    def put(self, ask: Ask[Action], tick: int) -> Pending:
        """Start the player on an ask, behind those already put."""
        pending = Pending(Turn(self.name, self._asks_put, tick, ask, self._seed), self._delivered + len(self.history))
        self._asks_put += 1
        if self._player:
            self._start(self._player, pending)
        self._unsettled.append(pending)
        return pending

    def settle(self, pending: Pending, records: list[AskRecord]) -> None:
        """Wait for an ask, and add it to the records. Earlier ones are over by then too, and come before it."""
        while self._unsettled and self._unsettled[0].turn.number <= pending.turn.number:
            earlier = self._unsettled[0]
            if not earlier.from_file:
                records.append(earlier.record())
            self.output_tokens += self._unsettled.popleft().turn.journal.output_tokens

    def answered_early(self) -> list[AskRecord]:
        """The asks that the player has finished, and that are not due yet."""
        answered = takewhile(lambda pending: pending.is_answered, self._unsettled)
        return [pending.record() for pending in answered if not pending.from_file]

    def last_memories(self) -> list[Memory]:
        """Hand over the events that no ask will bring."""
        journal = Journal()
        if self._player:
            self._player.observe(self.history, journal)
            self._player.leave_seat()
        return journal.memories

    def _start(self, player: Player, pending: Pending) -> None:
        events = tuple(self.history[: pending.told - self._delivered])
        del self.history[: len(events)]
        self._delivered = pending.told
        if player.needs_io:
            self._latest = pending.answer = self._loop.submit(play(player, events, pending.turn, after=self._latest))
        else:
            pending.answer = run_now(play(player, events, pending.turn))


async def play(player: Player, events: Sequence[Told], turn: Turn, after: Future[Action] | None = None) -> Action:
    """A legal action from a player, who first observes the events; or else the ask's fallback."""
    if after is not None:
        # This raises if the earlier ask was stopped: a player that is left mid-thought must not go on.
        await asyncio.wrap_future(after)
    player.observe(events, turn.journal)
    for _ in range(ATTEMPTS):
        try:
            answer = player.act(turn)
            action = answer if isinstance(answer, Action) or not inspect.isawaitable(answer) else await answer
        except NoAnswer as refusal:
            turn.problem = str(refusal)
            break
        turn.problem = turn.ask.problem_with(action)
        if turn.problem is None:
            return action
    # A mind notes its own failed question, and one failure is counted once.
    if not turn.journal.fallbacks:
        turn.journal.fallbacks.append(Fallback(turn.ask.action.kind, turn.problem or "no answer"))
    return turn.ask.fallback or turn.ask.random_action(turn.rng("fallback"))
