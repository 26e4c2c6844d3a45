"""Turning another tool's recording into a run, by playing its actions through our judge."""

from dataclasses import replace
from pathlib import Path

from townsfolk.errors import BadInput
from townsfolk.runs.commands import Invocation, Outcome, record
from townsfolk.runs.lineup import RECORDED
from townsfolk.runs.rehearsals import rehearse
from townsfolk.runs.scenarios import checked
from townsfolk.runs.script import Script
from townsfolk.sim.asks import Action
from townsfolk.sim.players import NoAnswer, Turn
from townsfolk.sim.scripts import ScriptedPlayer
from townsfolk.worlds.world import find_world, world_names


class _Recorded(ScriptedPlayer):
    """Where a recording has no action, none was taken. That is no failure, so it is not counted as one."""

    def act(self, turn: Turn) -> Action:
        try:
            action = super().act(turn)
        except NoAnswer:
            action = None
        if action is None or turn.ask.problem_with(action):
            return turn.ask.fallback or turn.ask.action()
        return action


def import_recording(path: Path, out: Path | None, how: Invocation) -> Outcome:
    """It is rehearsed first, so that a recording that does not add up leaves no file."""
    if not path.exists():
        raise BadInput(f"{path}: no such file")
    for world in map(find_world, world_names()):
        if recording := world.from_recording(path):
            break
    else:
        raise BadInput(f"{path}: no world can read this; an AIWolf log begins with rows such as 0,status,1,SEER,ALIVE")
    scenario = checked(world, recording.scenario | {"seats": {"*": RECORDED}}, str(path))
    players = {seat: _Recorded(recording.actions) for seat in scenario.cast}
    recording.check(rehearse(world, scenario, 0, players).transcript)
    guests = {RECORDED: lambda: _Recorded(recording.actions)}
    return record(Script(path.stem, world, scenario, 0), out, replace(how, guests=guests))
