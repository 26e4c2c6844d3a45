"""What a day of the town costs with every question going to a model, counted at a server on loopback.

python -m benchmarks.model_cost [LATENCY_SECONDS]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

import townsfolk as tf
from tests.support.server import Server, error, purpose_of
from townsfolk.runs.scenarios import built_in
from townsfolk.text.files import read_toml


def crowd(copies: int) -> list[str]:
    """Options that fill the same town with several of each resident."""
    residents = read_toml(built_in()["town"])["residents"]
    cast = [
        each | {"name": each["name"].replace(" ", f"{'aeiou'[copy - 1] if copy else ''} ", 1)}
        for copy in range(copies)
        for each in residents
    ]
    tables = ("{" + ", ".join(f"{key} = {json.dumps(value)}" for key, value in each.items()) + "}" for each in cast)
    return ["--set", f"residents=[{', '.join(tables)}]"]


def day(server: Server, out: Path, *options: str) -> tuple[tf.Run, float]:
    """In a process of its own, so that the server does not share the engine's interpreter."""
    command = [sys.executable, "-m", "townsfolk", "run", "town", "--set", "days=1", "--out", str(out), "--force"]
    started = time.monotonic()
    subprocess.run([*command, "--model", "actor", "--base-url", server.url, *options], check=True, capture_output=True)
    return tf.load(out), time.monotonic() - started


def report(server: Server, run: tf.Run) -> None:
    agents = len(run.seats)
    calls, tokens = Counter[str](), Counter[str]()
    for request, response in server.answered:
        calls[purpose_of(request)] += 1
        tokens[purpose_of(request)] += sum(response["usage"].values())
    events = run.events
    print(f"\n{agents} residents, per agent-day:")
    print(f"  {(events.kind == 'parted').sum() / agents:.1f} conversations", end="")
    print(f" of {(events.kind == 'said').sum() / (run.metrics['conversations'] or 1):.1f} turns,", end="")
    print(f" {calls['reflection'] / agents:.1f} reflections, {run.summary()['fallbacks']} fallbacks")
    for purpose in sorted(calls):
        print(f"  {purpose:<12}{calls[purpose] / agents:6.1f} calls {tokens[purpose] / agents:9,.0f} tokens")
    print(f"  {'in all':<12}{calls.total() / agents:6.1f} calls {tokens.total() / agents:9,.0f} tokens")


def main(latency: float) -> None:
    losses = Random(0)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "day.db"
        with Server() as server:
            run, at_once = day(server, out, "--concurrency", "64")
            report(server, run)
        digests = {"concurrency 64": run.digest}
        with Server(latency=latency) as server:
            run, waited = day(server, out, "--concurrency", "64")
        print(f"  {waited:.1f} s at a latency of {latency} s and {at_once:.1f} s at none:", end="")
        print(
            f" {(waited - at_once) / latency:.0f} latencies (at most {waited / latency:.0f}, if all of it were waiting)"
        )
        with Server() as server:
            digests["concurrency 1"] = day(server, out, "--concurrency", "1")[0].digest
        with Server(lambda *_: error(503, "overloaded") if losses.random() < 0.2 else None) as server:
            digests["a fifth lost"] = day(server, out, "--concurrency", "64")[0].digest
        for name, digest in digests.items():
            print(f"  digest, {name + ':':<16}{digest[:16]}")
        with Server() as server:
            report(server, day(server, out, "--concurrency", "64", *crowd(4))[0])


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 0.25)
