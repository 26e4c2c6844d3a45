"""What every world must do, whoever wrote it."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from townsfolk.agents.simple import RandomPlayer
from townsfolk.errors import Difference
from townsfolk.files.io import File
from townsfolk.llm.settings import Limits
from townsfolk.replays.reader import RunFile
from townsfolk.runs import commands
from townsfolk.runs.in_memory import LONGEST, run_in_memory
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.runs.seating import SeatAssignment
from townsfolk.runs.spec import RunSpec
from townsfolk.sim.asks import Action
from townsfolk.sim.players import Player, Turn
from townsfolk.testing.leaks import audit_world


class CheckFailed(AssertionError):
    """Raised by `check_world`, with what went wrong."""


class _Vandal(RandomPlayer):
    """Gives the wrong kind of action, or one with options that are not on offer, and now and then a legal one."""

    def act(self, turn: Turn) -> Action:
        rng, legal = turn.rng(f"vandal {turn.number} {turn.problem}"), super().act(turn)
        nonsense = rng.choice(["Nobody of that name", -1, 0, ""])
        names = turn.ask.options.keys() & type(legal).model_fields.keys()
        return rng.choice([Action(), legal.model_copy(update=dict.fromkeys(names, nonsense)), legal])


def check_world(scenario: File, *, seed: int = 0, redeals: int = 16, settings: Mapping[str, Any] | None = None) -> None:
    """Raise `CheckFailed` unless a `scenario` passes the checks that every world should.

    Played on rules, it must end, survive illegal actions, repeat exactly, and resume. If its world declares secrets, it
    must pass the audit. `seed`, `redeals` and `settings` are those of `audit`.
    """
    options = Options({**(settings or {}), "minds": {}, "memory.embedder": "lexical"}, {"*": "rules"})
    spec = RunSpec(*resolve(scenario, options), seed)
    _check_ends(spec, RandomPlayer, "random players")
    _check_ends(spec, _Vandal, "players who give illegal actions")
    with tempfile.TemporaryDirectory() as folder:
        _check_repeats(spec, Path(folder))
    if spec.world.secrets is None:
        return
    result = audit_world(spec.world, spec.scenario, range(seed, seed + 1), redeals)
    if not result.passed:
        raise CheckFailed("\n".join(result.leaks) or "no re-deal changed a secret, so the audit tested nothing")


def _check_ends(spec: RunSpec, player: type[Player], who: str) -> None:
    players = {seat: player() for seat in spec.scenario.all_seats}
    try:
        ended = run_in_memory(spec.world, spec.scenario, spec.seed, players).ended
    except Exception as error:
        raise CheckFailed(f"with {who}, the judge raised {error!r}") from error
    if not ended:
        raise CheckFailed(f"with {who}, the world had not ended after {LONGEST:,} ticks")


def _check_repeats(spec: RunSpec, folder: Path) -> None:
    """A second run is stopped halfway and resumed, which executes its first half a third time.

    Tools with I/O need not give the same results twice. So with them the second run is a fork, which reuses results.
    """
    invocation = commands.Invocation(
        Options(), Limits(), named=SeatAssignment(spec.scenario, spec.world).outside_names()
    )
    whole = commands.record(spec, folder / "whole.db", invocation)
    if whole.stop:
        raise CheckFailed(f"the run stopped: {whole.stop}")
    first = RunFile(whole.path)
    half, halted = first.progress.ticks // 2, folder / "halted.db"
    try:
        if spec.seating_at().uses_tools():
            stop = commands.fork(whole.path, half, halted, {}, invocation).stop
        else:
            commands.record(spec, halted, replace(invocation, pause_at=half))
            stop = commands.resume(halted, invocation).stop
    except Difference as difference:
        raise CheckFailed(f"the run does not repeat, and so cannot be resumed: {difference}") from None
    second = RunFile(halted)
    ours, theirs = _minds(first, spec), _minds(second, spec)
    causes = [f"{key} is {ours.get(key)!r:.200} in one" for key in ours | theirs if ours.get(key) != theirs.get(key)]
    if stop or causes or first.progress != second.progress:
        raise CheckFailed(
            f"two runs of one seed differ, of which one was resumed: {stop or [*causes, 'their events differ'][0]}. "
            "Keep all that a part changes in self.state, not on self; draw from rng(purpose); and iterate over no set"
        )


def _minds(run_file: RunFile, spec: RunSpec) -> dict[str, object]:
    """Each seat's memories, and the last state of its parts."""
    found: dict[str, object] = {}
    for seat in spec.scenario.cast:
        states = {f"{seat}'s {row.part}.{row.field}": row.value for row in run_file.states(seat)}
        found |= {name: _unordered(json.loads(value, parse_constant=str)) for name, value in states.items()}
        found |= {f"{seat}'s memory {row.number}": (row.text, row.importance()) for row in run_file.memories(seat)}
    return found


def _unordered(value: object) -> object:
    """With its lists sorted, since a set is stored as a list in any order."""
    if isinstance(value, dict):
        return {key: _unordered(each) for key, each in value.items()}
    return sorted(map(_unordered, value), key=repr) if isinstance(value, list) else value
