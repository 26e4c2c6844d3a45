"""A seat: its history of events, and its queue of asks."""

import asyncio
import inspect
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass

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
    answer: Action | Future[Action]
    withdrawn: bool = False

    def action(self) -> Action:
        return result_of(self.answer) if isinstance(self.answer, Future) else self.answer


class Seat:
    def __init__(self, name: str, player: Player, seed: int, loop: BackgroundLoop) -> None:
        self.name = name
        self.player = player
        self.output_tokens = 0
        """What models have written for the asks that are settled."""
        self._seed = seat_seed(seed, name)
        self._loop = loop
        self._history: list[Told] = []
        self._delivered = 0
        self._asks_put = 0
        self._unrecorded: deque[Pending] = deque()
        self._latest: Future[Action] | None = None

    def tell(self, tick: int, event: Event) -> None:
        self._history.append(Told(len(self._history), tick, event))
        if self.player.show:
            self.player.show(self._history[-1])

    def fill(self, player: Player) -> None:
        """Seat another player, who gets the whole history. Asks already put stay with the last one."""
        self.player, self._delivered = player, 0
        if player.show:
            for told in self._history:
                player.show(told)

    def put(self, ask: Ask[Action], tick: int) -> Pending:
        """Start the player on an ask, behind those already put."""
        turn = Turn(self.name, self._asks_put, tick, ask, self._seed)
        self._asks_put += 1
        if self.player.needs_io or self._latest:
            self._latest = self._loop.submit(_play(self.player, self._inbox(), turn, after=self._latest))
        pending = Pending(turn, self._latest or run_now(_play(self.player, self._inbox(), turn)))
        self._unrecorded.append(pending)
        return pending

    def settle(self, pending: Pending) -> list[AskRecord]:
        """Wait for an ask. Earlier ones are over by then too, so all of them are ready to be recorded."""
        records = []
        while self._unrecorded and self._unrecorded[0].turn.number <= pending.turn.number:
            earlier = self._unrecorded.popleft()
            turn = earlier.turn
            records.append(AskRecord(self.name, turn.number, turn.tick, turn.ask, earlier.action(), turn.journal))
            self.output_tokens += turn.journal.output_tokens
        return records

    def last_memories(self) -> list[Memory]:
        """Hand over the events that no ask will bring."""
        journal = Journal()
        self.player.observe(self._inbox(), journal)
        return journal.memories

    def _inbox(self) -> Sequence[Told]:
        events, self._delivered = tuple(self._history[self._delivered :]), len(self._history)
        return events


async def _play(player: Player, events: Sequence[Told], turn: Turn, after: Future[Action] | None = None) -> Action:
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
