"""Players with no mind: one that draws lots, and one that is the user's own code."""

import asyncio
import hashlib
import importlib
import inspect
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from townsfolk.errors import BadInput, Stopped
from townsfolk.llm.gateway import Gateway
from townsfolk.sim.asks import Action
from townsfolk.sim.events import Told
from townsfolk.sim.players import NoAnswer, Player, Turn
from townsfolk.sim.records import Call, CallKey, Journal


class RandomPlayer(Player):
    """Picks uniformly among the legal actions."""

    def act(self, turn: Turn) -> Action:
        return turn.ask.random_action(turn.rng(f"random {turn.number}"))


class PythonPlayer(Player):
    """`python:module.Class`. Its actions are outside answers, so a replay neither imports nor calls it."""

    needs_io = True

    def __init__(self, name: str, gateway: Gateway) -> None:
        self._name = name
        self._gateway = gateway
        self._player: Player | None = None
        self._unseen: list[Told] = []

    def observe(self, events: Sequence[Told], journal: Journal) -> None:
        self._unseen += events

    async def act(self, turn: Turn) -> Action:
        answers, ask = self._gateway.answers, turn.ask
        key = CallKey(turn.seat, turn.number, next(turn.calls), 0)
        question = hashlib.sha256(json.dumps([self._name, ask.action.kind, dict(ask.options)]).encode()).hexdigest()
        if (call := answers.find(key, question)) is None:
            await answers.go_live(turn.seat, turn.number)
            action = await self._ask_user_code(turn)
            reply = action.model_dump_json() if isinstance(action, ask.action) else ""
            call = Call(key, turn.tick, ask.action.kind, question, reply, model=self._name, cost=0.0)
            answers.keep(call)
        try:
            return ask.action.model_validate_json(call.reply)
        except ValidationError:
            raise NoAnswer(f"{self._name} did not return a {ask.action.__name__}") from None

    async def _ask_user_code(self, turn: Turn) -> object:
        self._gateway.access.require(self._name)
        events, self._unseen = tuple(self._unseen), []
        try:
            player = self._player = self._player or load_player(self._name)()
            # On a thread of its own, code that blocks holds up no other seat.
            await asyncio.to_thread(player.observe, events, Journal())
            answer = await asyncio.to_thread(player.act, turn)
            return await answer if inspect.isawaitable(answer) else answer
        except NoAnswer:
            return None
        except Exception as error:
            raise Stopped(f"{self._name} raised {type(error).__name__}: {error}") from error


def load_player(name: str) -> type[Player]:
    """The class that `python:module.Class` names. The working folder is searched last."""
    module, _, attribute = name.removeprefix("python:").rpartition(".")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        found = getattr(importlib.import_module(module), attribute)
    except (ImportError, AttributeError, ValueError, TypeError, SyntaxError) as error:
        raise BadInput(f"{name} cannot be loaded ({error}); write python:module.Class") from None
    if not (isinstance(found, type) and issubclass(found, Player)):
        raise BadInput(f"{name} is not a player; make it a subclass of townsfolk.Player")
    return found
