"""What a day of the town costs with every question going to a model, counted at a server on loopback.

python -m benchmarks.model_cost
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import Any

import townsfolk as tf
from tests.support import actor
from tests.support.server import Reply, Server, error, prompt_of, purpose_of
from townsfolk.files.io import read_toml
from townsfolk.replays.reader import RunFile
from townsfolk.runs.scenarios import built_in
from townsfolk.worlds.town.maps.drawing import read_map

SEEDS = range(3)


class PlansBySeed(Server):
    """Plans each day by the seed and the resident. By the prompt alone, all seeds would share one draw of plans."""

    seed = 0

    def answer(self, body: Any) -> Reply:
        reply = super().answer(body)
        if purpose_of(body) == "day":
            who = re.findall("You are [^,]+, aged", prompt := prompt_of(body))[0]
            plan = actor.day(prompt, Random(f"{self.seed} {who}"))
            reply.body["choices"][0]["message"]["content"] = json.dumps(plan)
        return reply


def hundred(*, crowded: bool) -> dict[str, object]:
    """Settings for four of each resident: crowded into the one town, or in four towns side by side."""
    source = built_in()["town"]
    town = read_toml(source)
    layout = read_map(source.parent / town["map"])
    homes = {layout.find(each["home"]).place.name for each in town["residents"]}
    places, residents = [], []
    for copy, letter in enumerate(["", "a", "o", "u"]):
        prefix, shift = ("", 0) if crowded else ("NESW"[copy] + " ", copy * len(layout.ground[0]))
        if not (crowded and copy):
            places += [_moved(place.model_dump(), shift) | {"name": prefix + place.name} for place in layout.places]
        known = [prefix + place.name for place in layout.places if place.name not in homes]
        for each in town["residents"]:
            name = each["name"].replace(" ", f"{letter} ", 1)
            residents.append(each | {"name": name, "home": prefix + each["home"], "knows": known})
    ground = [row * (1 if crowded else 4) for row in layout.ground]
    return {
        "map": {"ground": ground, "places": places},
        "residents": residents,
        "days": 1,
        "memory.embedder": "lexical",
    }


def _moved(node: Any, shift: int) -> Any:
    if isinstance(node, dict):
        return {k: [(x + shift, y) for x, y in v] if k == "tiles" else _moved(v, shift) for k, v in node.items()}
    return [_moved(each, shift) for each in node] if isinstance(node, tuple) else node


def day(server: Server, out: Path, *options: str) -> tf.Run:
    """In a process of its own, so that the server does not share the engine's interpreter."""
    out.unlink(missing_ok=True)
    command = [sys.executable, "-m", "townsfolk", "run", "town", "--set", "days=1", "--out", str(out)]
    subprocess.run([*command, "--model", "actor", "--base-url", server.url, *options], check=True, capture_output=True)
    return tf.load(out)


def report(server: Server, runs: Sequence[tf.Run], title: str = "in the town") -> None:
    """The means over these runs, which are all that the server has answered."""
    days = sum(len(run.seats) for run in runs)
    calls, tokens = Counter[str](), Counter[str]()
    for request, response in server.answered:
        calls[purpose_of(request)] += 1
        tokens[purpose_of(request)] += sum(response["usage"].values())
    events = Counter(kind for run in runs for kind in run.events.kind)
    conversations = sum(run.metrics["conversations"] or 0 for run in runs)
    print(f"\n{len(runs[0].seats)} residents {title}, per agent-day:")
    print(f"  {events['parted'] / days:.1f} conversations of {events['said'] / conversations:.1f} turns,", end="")
    print(f" {calls['reflection'] / days:.1f} reflections, {sum(run.summary()['fallbacks'] for run in runs)} fallbacks")
    for purpose in sorted(calls):
        print(f"  {purpose:<12}{calls[purpose] / days:6.1f} calls {tokens[purpose] / days:9,.0f} tokens")
    print(f"  {'in all':<12}{calls.total() / days:6.1f} calls {tokens.total() / days:9,.0f} tokens")
    print(f"  Each day waits for {', '.join(str(latencies(run)) for run in runs)} latencies.", flush=True)


def latencies(run: tf.Run) -> int:
    """How many replies in a row the run waits for, if each takes as long and any number can be in flight.

    A seat's asks run in order, each from when it is put, and the engine waits for one at the tick when it is due.
    """
    file, calls = RunFile(run.path), run.calls.groupby(["name", "ask"]).size()
    asks = [(seat, ask) for seat in run.seats for ask in file.asks(seat)]
    moments = [(ask.due, False, seat, ask.number) for seat, ask in asks]
    moments += [(ask.tick, True, seat, ask.number) for seat, ask in asks]
    waited, answered = 0, Counter[tuple[str, int]]()
    for _, is_put, seat, number in sorted(moments):
        if is_put:
            answered[seat, number] = max(waited, answered[seat, number - 1]) + calls.get((seat, number), 0)
        else:
            waited = max(waited, answered[seat, number])
    return waited


def main() -> None:
    losses = Random(0)
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "day.db"
        with PlansBySeed() as server:
            runs = []
            for seed in SEEDS:
                server.seed = seed
                runs.append(day(server, out.with_stem(str(seed)), "--concurrency", "64", "--seed", str(seed)))
            report(server, runs)
        lexical, digests = ("--set", "memory.embedder=lexical"), {}
        for concurrency in ("64", "1"):
            with Server() as server:
                digests[f"concurrency {concurrency}"] = day(server, out, "--concurrency", concurrency, *lexical).digest
        with Server(lambda *_: error(503, "overloaded") if losses.random() < 0.2 else None) as server:
            digests["a fifth lost"] = day(server, out, "--concurrency", "64", *lexical).digest
        for name, digest in digests.items():
            print(f"  digest, {name + ':':<16}{digest[:16]}")
        for crowded, title in ((False, "in four towns' room"), (True, "crowded into one town")):
            with Server() as server:
                options = {"model": "actor", "base_url": server.url, "settings": hundred(crowded=crowded)}
                report(server, [tf.run("town", out=out.with_stem(f"hundred-{crowded}"), **options)], title)


if __name__ == "__main__":
    main()
