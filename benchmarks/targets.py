"""The engine's speed and size against its targets, and beside Concordia and TextArena.

python -m benchmarks.targets [PART ...]
"""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
import openai

import townsfolk as tf
from benchmarks import smallville
from benchmarks.processes import ONE_THREAD, Rivals, spent_by, verdict
from tests.support.server import Server
from townsfolk.agents.simple import RandomPlayer
from townsfolk.memory.settings import MemorySettings
from townsfolk.memory.stream import MemoryStream
from townsfolk.runs.in_memory import run_in_memory
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.sim.records import Memory
from townsfolk.worlds.werewolf.actions import Speech

TURNS = 7
"""How often each side is timed, in turn. A ratio is the median of the turns' ratios."""
CONCURRENCY = 16


def cpu(work: Callable[[], object], times: int = 1) -> float:
    began = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - began) / times


def smallville_day(folder: Path, _: Rivals) -> None:
    source, out = Path(os.environ.get("TOWNSFOLK_SHARED", "."), smallville.FOLDER), folder / "smallville.db"
    if not source.is_dir():
        print("  Skipped: set TOWNSFOLK_SHARED to the folder of public data sets.")
        return
    seconds = median(spent_by("run", source, "--set", "days=1", "--out", out, "--force").cpu for _ in range(3))
    verdict("CPU of the whole process", seconds, "s", most=10)
    verdict("Run file, for each agent-day", out.stat().st_size / 25e3, "kB", most=200)


def long_town(folder: Path, _: Rivals) -> None:
    files = {days: folder / f"town-{days}.db" for days in (0.001, 2, 20)}
    start, short, long = (
        spent_by("run", "town", "--set", f"days={days}", "--out", out).cpu for days, out in files.items()
    )
    verdict(
        "CPU a day over 20 days against 2, without start-up", (long - start) / (short - start) / 10, "times", most=1.5
    )
    verdict("File size a day, likewise", files[20].stat().st_size / files[2].stat().st_size / 10, "times", most=1.5)
    verdict("Run file, for each agent-day", files[20].stat().st_size / 20 / 25e3, "kB", most=200)
    change = "--at", "day 20 23:00", "--tell", "Nora=It will rain."
    fork = spent_by("fork", files[20], *change, "--out", folder / "fork.db").cpu
    verdict("CPU of a fork near its end, against the whole run", fork / long, "times", most=1 / 3)


def retrieval(_: Path, rivals: Rivals) -> None:
    rng, count = np.random.default_rng(0), 10_000
    vectors = rng.standard_normal((count + 1, 256), np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    matrix, query, stream = vectors[1:], vectors[0], MemoryStream(tf.Retriever(MemorySettings()), 10)
    for number in range(count):
        stream.add(Memory(number, 10 * number, "observation", str(number), int(rng.integers(1, 11))))
    stream.embed({str(number): vector for number, vector in enumerate(matrix)})

    def retrieve() -> None:
        now = 10 * count
        stream.touch([each.memory for each in stream.search(query, now, 10, stream.within_reach(now))], now)

    turns = [
        (cpu(retrieve, 200), cpu(lambda: matrix @ query, 200), rivals.do("retrieval", 10)["seconds"])
        for _ in range(TURNS)
    ]
    print("  Ours {:.2f} ms, the bare product {:.2f} ms, Concordia {:.1f} ms.".format(*1000 * np.median(turns, axis=0)))
    print("  Not the same work: Concordia ranks by relevance alone, and we by recency and importance too.")
    verdict("As fast as Concordia", median(theirs / ours for ours, _, theirs in turns), "times", least=10)
    verdict("As slow as the bare product", median(ours / bare for ours, bare, _ in turns), "times", most=1.5)


def _engine(url: str, out: Path) -> tuple[float, int, int]:
    options = {"model": "actor", "base_url": url, "out": out, "concurrency": CONCURRENCY}
    out.unlink(missing_ok=True)
    tf.run("town", settings={"days": 0.001, "memory.embedder": "lexical"}, **options)  # Imports, and the templates
    out.unlink()
    seconds = cpu(lambda: tf.run("town", settings={"days": 1, "memory.embedder": "lexical"}, **options))
    run = tf.load(out)
    return seconds, run.summary()["calls"], len(run.table("actions"))


def _bare(url: str, bodies: list[dict[str, object]]) -> float:
    async def send(bodies: list[dict[str, object]]) -> None:
        async def in_turn(own: list[dict[str, object]]) -> None:
            for body in own:
                await client.chat.completions.create(**body)

        async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:
            await asyncio.gather(*(in_turn(bodies[at::CONCURRENCY]) for at in range(CONCURRENCY)))

    asyncio.run(send(bodies[:CONCURRENCY]))
    return cpu(lambda: asyncio.run(send(bodies))) / len(bodies)


def model_calls(folder: Path, rivals: Rivals) -> None:
    """Each side has a fresh process, away from the server's. Ours counts all that the day takes, the town included."""
    turns = []
    with Server() as server, ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for _ in range(3):
            seconds, calls, actions = pool.submit(_engine, server.url, folder / "model.db").result()
            turns.append((seconds / calls, pool.submit(_bare, server.url, server.requests[-calls:]).result()))
    print("  Ours {:.2f} ms a call, the bare client {:.2f} ms.".format(*1000 * np.median(turns, axis=0)))
    verdict("CPU above a bare call", 1000 * median(ours - bare for ours, bare in turns), "ms", most=1.5)
    theirs, ours = rivals.do("actions", 50), median(each for each, _ in turns) * calls / actions
    print(f"  An action: ours {1000 * ours:.1f} ms and {calls / actions:.2f} calls;", end=" ")
    print(f"Concordia's basic entity {1000 * theirs['seconds']:.1f} ms and {theirs['calls']:.0f} calls.")
    print("  Not the same work: ours has HTTP, the judge and the run file; theirs has no game master and no HTTP.")


class _Chatty(RandomPlayer):
    def act(self, turn):
        return Speech(words="Hello.") if turn.ask.action is Speech else super().act(turn)


def werewolf(_: Path, rivals: Rivals) -> None:
    """Set up as SecretMafia is: two wolves, a seer, a guard, and three rounds of talk."""
    rules = {"talk_rounds": 3, "pack_rounds": 0, "last_words": False, "tie": "random", "guard_self": False}
    settings = {"roles": {"werewolf": 2, "seer": 1, "guard": 1, "villager": 3}, "rules": rules}
    _, world, scenario = resolve("werewolf", Options(settings))
    games = 200

    def ours(player: type[RandomPlayer]) -> float:
        seeds = iter(range(games))
        return cpu(
            lambda: run_in_memory(world, scenario, next(seeds), {seat: player() for seat in scenario.all_seats}), games
        )

    turns = [(ours(RandomPlayer), ours(_Chatty), rivals.do("mafia", games)["seconds"]) for _ in range(TURNS)]
    print("  Games a second: ours {:.0f}, or {:.0f} with talk; TextArena {:.0f}.".format(*1 / np.median(turns, axis=0)))
    print("  Not the same work: TextArena writes out each player's whole prompt, and ours get typed events.")
    print("  Its players say one word a turn. Our random players pass, or with talk say that word too.")
    verdict("As fast as TextArena", median(theirs / own for own, _, theirs in turns), "times", least=1)
    verdict("With talk", median(theirs / own for _, own, theirs in turns), "times", least=1)


def start_up(_: Path, __: Rivals) -> None:
    verdict("townsfolk --help", median(spent_by("--help").seconds for _ in range(TURNS)), "s", most=0.7)
    command = [sys.executable, "-X", "importtime", "-m", "townsfolk", "--help"]
    imported = {
        line.split()[-1] for line in subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    }
    verdict("Of mesa, numpy and openai, it imports", len(imported & {"mesa", "numpy", "openai"}), "", most=0)


PARTS = {each.__name__: each for each in (start_up, smallville_day, long_town, retrieval, model_calls, werewolf)}


def main(names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(Rivals()) as rivals:
        print(*(f"{name} {version}." for name, version in rivals.do("versions").items()))
        for name in names or PARTS:
            print(name.replace("_", " ").capitalize())
            PARTS[name](Path(folder), rivals)


if __name__ == "__main__":
    if not ONE_THREAD.items() <= os.environ.items():
        # A BLAS reads these when it is loaded, and its idle threads would count as CPU.
        os.execve(sys.executable, sys.orig_argv, os.environ | ONE_THREAD)
    main(sys.argv[1:])
