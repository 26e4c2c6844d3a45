"""A city of 1,000 and one of 10,000: running them, using them, and what crosses between judge and players.

python -m benchmarks.cities [FOLDER]

With a folder, the runs are kept there, and those that are there already are not made again.
"""

import gc
import json
import os
import pickle
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import quantiles

import pygame

import townsfolk as tf
from benchmarks import viewer
from benchmarks.processes import ONE_THREAD, Spent, release, spent_by, verdict
from townsfolk.api.watching import Watch, open_viewer
from townsfolk.runs.in_memory import offline_players, run_in_memory
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.viewer.controls import Controls

RELEASE = "9e2418d"
SURVEY = '[[items]]\nname = "heard"\nkind = "choice"\ntext = "Is the bus fare going up?"\noptions = ["yes", "no"]\n'
SCREEN = 1920, 1080


def city_day(folder: Path, residents: int, source: Path | None = None) -> tuple[Path, Spent]:
    out = folder / f"{source.name if source else 'city'}-{residents}.db"
    if not (note := out.with_suffix(".json")).exists():
        spent = spent_by("run", "city", "--set", f"residents={residents}", "--out", out, "--force", source=source)
        note.write_text(json.dumps(spent))
    return out, Spent(*json.loads(note.read_text()))


def thousand(folder: Path) -> None:
    (out, now), (_, then) = city_day(folder, 1000), city_day(folder, 1000, release(folder, RELEASE))
    print(f"  {now.cpu:.0f} s of CPU and {now.megabytes:.0f} MB, against {then.cpu:.0f} s and {then.megabytes:.0f} MB.")
    verdict(f"CPU against {RELEASE}", now.cpu / then.cpu, "times", most=0.5)
    verdict("Memory", now.megabytes, "MB", most=600)
    verdict("Run file, for each agent-day", out.stat().st_size / 1e6, "kB", most=200)


def on_screen(folder: Path) -> None:
    run, _ = city_day(folder, 1000)
    controls, surface = Controls(open_viewer(run, Watch(at="day 1 09:00"))), pygame.Surface(SCREEN, depth=32)
    gc.freeze()  # As the window does.
    frames = []
    for _ in range(16):
        began = time.process_time()
        controls.draw(surface)
        frames.append(time.process_time() - began)
        controls.viewer.scene.camera.magnify(1.25)
    verdict("The first frame", frames[0], "s", most=0.3)
    verdict("The slowest of 15 steps of zoom", max(frames[1:]), "s", most=0.3)
    for what, watch in (
        ("All, on their way to work", Watch(at="day 1 09:00")),
        ("Tracing news, at night", Watch(at="day 1 21:00", trace="bus fare")),
        ("Following one", Watch(at="day 1 12:00", select=tf.load(run).seats[0])),
    ):
        frames, _ = viewer.frames_and_jumps(run, watch, SCREEN)
        slow = 1000 * quantiles(frames, n=20)[-1]
        verdict(f"{what}; 95th centile {slow:.0f} ms", len(frames) / sum(frames), "fps", least=30)


def traffic(_: Path, residents: int = 200) -> None:
    """What would be sent to players on other machines and back, pickled a tick at a time."""
    _, world, scenario = resolve("city", Options({"residents": residents}))
    factory = offline_players(world, scenario, "rules")
    transcript = run_in_memory(world, scenario, 0, {seat: factory.player(seat) for seat in scenario.cast}).transcript
    parts = {name: [[] for _ in range(transcript.ticks + 1)] for name in ("events", "asks", "actions", "journals")}
    for tick, event, audience in transcript.events:
        parts["events"][tick].append((event, audience))
    for each in transcript.asks.values():
        parts["asks"][each.tick].append((each.seat, each.ask.action, each.ask.about, dict(each.ask.options)))
        parts["actions"][each.tick].append(each.action)
        parts["journals"][each.tick].append(each.journal)
    for name, ticks in parts.items():
        sizes = [len(pickle.dumps(tick)) for tick in ticks if tick]
        print(f"  {name}: {sum(map(len, ticks)) / residents:.0f} and {sum(sizes) / residents / 1e3:.0f} kB a resident")
    asks = Counter(each.tick for each in transcript.asks.values())
    print(f"  {len(asks):,} of {transcript.ticks:,} ticks have asks, and the busiest has {max(asks.values())}.")


def ten_thousand(folder: Path) -> None:
    (_, small), (_, large) = city_day(folder, 1000), city_day(folder, 10_000)
    print(f"  {large.cpu:.0f} s of CPU.")
    verdict("Memory", large.megabytes, "MB", most=4000)
    verdict("CPU for each resident, against 1,000", large.cpu / small.cpu / 10, "times", most=1.3)


def uses(folder: Path) -> None:
    """Each use of the larger city, against the same of the smaller and against how much more its day took."""
    (survey := folder / "survey.toml").write_text(SURVEY)
    (small, small_day), (large, large_day) = city_day(folder, 1000), city_day(folder, 10_000)
    for name, *rest in (
        ("trace", "bus fare"),
        ("view", "--at", "day 1 09:00", "--screenshot", folder / "city.png", "--force"),
        ("survey", survey),
        ("resume", "--set", "days=1.001"),
    ):
        less, more = (spent_by(name, run, *rest) for run in (small, large))
        what = f"{name}: {less.cpu:.0f} s, then {more.cpu:.0f} s and {more.megabytes:,.0f} MB"
        verdict(what, more.cpu / less.cpu, "times", most=round(large_day.cpu / small_day.cpu, 1))


def main(kept: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for part in (thousand, on_screen, traffic, ten_thousand, uses):
            print(part.__name__.replace("_", " ").capitalize())
            part(Path(*kept or [scratch]).resolve())


if __name__ == "__main__":
    os.environ |= ONE_THREAD
    main(sys.argv[1:])
