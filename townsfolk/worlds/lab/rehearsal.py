"""Playing an experiment with no minds, so that a formula that fails does so before any call is paid for."""

from collections.abc import Callable
from contextlib import closing

from townsfolk.agents.simple import RandomPlayer
from townsfolk.files.validation import located
from townsfolk.sim.asks import Action
from townsfolk.sim.engine import Simulation
from townsfolk.sim.loop import BackgroundLoop
from townsfolk.sim.players import Player, Turn
from townsfolk.sim.transcript import Transcript
from townsfolk.worlds.lab.actions import Choice, Prompt
from townsfolk.worlds.lab.judge.rules import LabJudge
from townsfolk.worlds.lab.settings import LabScenario

_MOST_EVENTS = 5000
"""A rehearsal of a large experiment ends with the tick in which it has told so many."""


class _AtOneEnd(RandomPlayer):
    """Takes the first option and the lowest number; or, if `end` is -1, the last and the highest."""

    def __init__(self, end: int) -> None:
        self._end = end

    def act(self, turn: Turn) -> Action:
        ask, prompt = turn.ask, turn.ask.about
        if ask.action is Choice:
            return Choice.model_validate({"option": ask.options["option"][self._end]})
        if not isinstance(prompt, Prompt) or prompt.high is None:
            return super().act(turn)
        number = (prompt.low, prompt.high)[self._end]
        return ask.action.model_validate({"number": number, "numbers": [number] * len(prompt.others)})


def rehearse(settings: LabScenario) -> None:
    """Raises `BadInput` for a formula or a text that fails when people choose at random, or all at one extreme."""
    players: dict[str, Callable[[], Player]] = {
        "at random": RandomPlayer,
        "the least or the first": lambda: _AtOneEnd(0),
        "the most or the last": lambda: _AtOneEnd(-1),
    }
    for manner, player in players.items():
        with closing(BackgroundLoop()) as loop, located(f"In a rehearsal in which all chose {manner}"):
            seats, transcript = dict.fromkeys(settings.cast, player()), Transcript()
            simulation = Simulation(seats, clock=settings.clock, seed=0, store=transcript, loop=loop)
            simulation.begin(LabJudge(simulation, settings).run())
            while simulation.running and len(transcript.events) < _MOST_EVENTS:
                simulation.step()
            simulation.drain()
