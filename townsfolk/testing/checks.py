"""What every world must do, whoever wrote it."""

import tempfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from townsfolk.agents.simple import RandomPlayer
from townsfolk.errors import Difference
from townsfolk.llm.settings import Limits
from townsfolk.replays.reader import Replay
from townsfolk.runs import commands
from townsfolk.runs.lineup import Lineup
from townsfolk.runs.rehearsals import LONGEST, rehearse
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.runs.script import Script
from townsfolk.sim.asks import Action
from townsfolk.sim.players import Player, Turn
from townsfolk.testing.leaks import audit_world
from townsfolk.text.files import File


class CheckFailed(AssertionError):
    pass


class _Vandal(RandomPlayer):
    """Gives the wrong kind of action, or one with options that are not on offer, and now and then a legal one."""

    def act(self, turn: Turn) -> Action:
        rng, legal = turn.rng(f"vandal {turn.number} {turn.problem}"), super().act(turn)
        nonsense = rng.choice(["Nobody of that name", -1, 0, ""])
        names = turn.ask.options.keys() & type(legal).model_fields.keys()
        return rng.choice([Action(), legal.model_copy(update=dict.fromkeys(names, nonsense)), legal])


def check_world(scenario: File, *, seed: int = 0, redeals: int = 16, settings: Mapping[str, Any] | None = None) -> None:
    """Raise `CheckFailed` unless a scenario, played on rules, ends, survives illegal actions, repeats, resumes and
    passes the audit, if its world declares secrets."""
    options = Options({**(settings or {}), "minds": {}, "memory.embedder": "lexical"}, {"*": "rules"})
    script = Script(*resolve(scenario, options), seed)
    _check_ends(script, RandomPlayer, "random players")
    _check_ends(script, _Vandal, "players who give illegal actions")
    with tempfile.TemporaryDirectory() as folder:
        _check_repeats(script, Path(folder))
    if script.world.secrets is None:
        return
    result = audit_world(script.world, script.scenario, range(seed, seed + 1), redeals)
    if not result.passed:
        raise CheckFailed("\n".join(result.leaks) or "no re-deal changed a secret, so the audit tested nothing")


def _check_ends(script: Script, player: type[Player], who: str) -> None:
    players = {seat: player() for seat in script.scenario.cast}
    try:
        ended = rehearse(script.world, script.scenario, script.seed, players).ended
    except Exception as error:
        raise CheckFailed(f"with {who}, the judge raised {error!r}") from error
    if not ended:
        raise CheckFailed(f"with {who}, the world had not ended after {LONGEST:,} ticks")


def _check_repeats(script: Script, folder: Path) -> None:
    """A second run is stopped halfway and resumed, which executes its first half a third time."""
    how = commands.Invocation(Options(), Limits(), Lineup(script.scenario, script.world).outside_names())
    whole = Replay(commands.record(script, folder / "whole.db", how)[0]).progress
    halted, _ = commands.record(script, folder / "halted.db", replace(how, pause_at=whole.ticks // 2))
    try:
        commands.resume(halted, how)
    except Difference as difference:
        raise CheckFailed(f"the run does not repeat, and so cannot be resumed: {difference}") from None
    if Replay(halted).progress != whole:
        raise CheckFailed("two runs of one seed differ; draw from self.rng(purpose), and iterate over no set")
