"""Players with no mind: one that draws lots, and one whose actions come from outside the run."""

import asyncio
import hashlib
import inspect
import json
from collections.abc import Callable, Sequence
from functools import cache

from pydantic import ValidationError

from townsfolk.errors import Stopped
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.sim.players import NoAnswer, Player, Turn
from townsfolk.sim.records import Answers, Call, CallKey, Journal
from townsfolk.text.words import as_json


class RandomPlayer(Player):
    """Picks uniformly among the legal actions."""

    def act(self, turn: Turn) -> Action:
        ask = turn.ask
        return ask.random_action(turn.rng(f"random {turn.number}")) if ask.leaves_a_choice else ask.action()


class OutsidePlayer(Player):
    """A person, a recording or the user's code. A stored action stands in only after the very same history."""

    def __init__(
        self, name: str, answers: Answers, summon: Callable[[], Player], identity: Callable[[], str], *, needs_io: bool
    ) -> None:
        """`summon` makes the real player, and `identity` gives what else its answers depend on, such as its code."""
        self.needs_io = needs_io
        self._name = name
        self._answers = answers
        self._summon = summon
        self._identity = cache(identity)
        self._player: Player | None = None
        self._unseen: list[Told] = []
        self._history = hashlib.sha256()

    def observe(self, events: Sequence[Told], journal: Journal) -> None:
        self._unseen += events
        for told in events:
            self._history.update(f"{told.tick} {told.event.kind} {told.event.model_dump_json()}\n".encode())

    async def act(self, turn: Turn) -> Action:
        ask, key, prompt_hash = turn.ask, CallKey(turn.seat, turn.number, next(turn.calls), 0), self._hash(turn)
        if (call := self._answers.find(key, prompt_hash)) is None:
            action = await self._consult(turn)
            reply = action.model_dump_json() if isinstance(action, ask.action) else ""
            heard = as_json({"heard": turn.journal.heard}) if turn.journal.heard else ""
            call = Call(key, turn.tick, ask.action.kind, prompt_hash, reply, model=self._name, request=heard, cost=0.0)
            self._answers.keep(call)
        try:
            return ask.action.model_validate_json(call.reply)
        except ValidationError:
            raise NoAnswer(f"{self._name} did not return a {ask.action.__name__}") from None

    def _hash(self, turn: Turn) -> str:
        ask, given = turn.ask, self._history.copy()
        about = ask.about and ask.about.model_dump_json()
        asked = [turn.tick, ask.action.kind, dict(ask.options), about, turn.problem]
        given.update(json.dumps([self._name, self._identity(), *asked]).encode())
        return given.hexdigest()[:32]

    async def _consult(self, turn: Turn) -> object:
        events, self._unseen = tuple(self._unseen), []

        def consult() -> object:
            self._player = self._player or self._summon()
            self._player.observe(events, Journal())
            return self._player.act(turn)

        try:
            # On a thread of its own, code that blocks holds up no other seat.
            answer = await asyncio.to_thread(consult) if self.needs_io else consult()
            return await answer if inspect.isawaitable(answer) else answer
        except NoAnswer:
            return None
        except Stopped:
            raise
        except Exception as error:
            raise Stopped(f"{self._name} raised {type(error).__name__}: {error}") from error
