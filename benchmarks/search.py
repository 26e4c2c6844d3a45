"""How long the search of several sites takes in real browsers, in parallel and in turn.

python -m benchmarks.search
"""

import tempfile
import time
from collections.abc import Awaitable, Sequence
from pathlib import Path
from statistics import fmean

import townsfolk as tf
from townsfolk.runs.in_memory import offline_players
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.sim.records import Journal

SEEDS = 5
SECONDS_A_TURN = 2


class Unhurried(tf.Player):
    """The rule player, made to take as long over each turn as a quick model does."""

    def __init__(self) -> None:
        self._rules: tf.Player | None = None
        self._unseen: list[tf.Told] = []

    def observe(self, events: Sequence[tf.Told], journal: Journal) -> None:
        self._unseen += events

    def act(self, turn: tf.Turn) -> tf.Action | Awaitable[tf.Action]:
        time.sleep(SECONDS_A_TURN)
        if self._rules is None:
            _, world, scenario = resolve("team-search", Options())
            self._rules = offline_players(world, scenario, "rules").player(turn.seat)
        events, self._unseen = self._unseen, []
        self._rules.observe(events, Journal())
        return self._rules.act(turn)


def timed(folder: Path, seed: int, *, parallel: bool) -> tuple[float, float, float]:
    """The seconds, ticks and tokens of one run."""
    began, out = time.perf_counter(), folder / f"{seed}-{parallel}.db"
    run = tf.run("team-search", seed=seed, out=out, settings={"parallel": parallel}, seats={"*": Unhurried})
    assert run.metrics["score"] == 1
    return time.perf_counter() - began, run.metrics["ticks"], run.metrics["tokens"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pairs = [[timed(Path(scratch), seed, parallel=each) for each in (True, False)] for seed in range(SEEDS)]
    for name, runs in zip(("In parallel", "In turn"), zip(*pairs, strict=True), strict=True):
        seconds, ticks, tokens = map(fmean, zip(*runs, strict=True))
        print(f"{name}: {seconds:.1f} s, {ticks:.1f} ticks and {tokens:,.0f} tokens")
    print("In turn over in parallel, by seed:", ", ".join(f"{turn[0] / parallel[0]:.2f}" for parallel, turn in pairs))
