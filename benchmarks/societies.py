"""The three societies at their full size on rules, and what their experiments show.

python -m benchmarks.societies [life] [forum] [gigs]
"""

import sys
import tempfile
from pathlib import Path

import townsfolk as tf
from benchmarks.processes import spent_by

SEEDS = 20


def at_size(folder: Path, world: str, *settings: str) -> tf.Run:
    out = folder / f"{world}.db"
    spent = spent_by("run", world, "--out", out, *(word for each in settings for word in ("--set", each)))
    print(
        f"{world}, {', '.join(settings)}: {spent.seconds:.0f} s ({spent.cpu:.0f} s of CPU), {spent.megabytes:.0f} MB",
        flush=True,
    )
    return tf.load(out)


def life(folder: Path) -> None:
    at_size(folder, "life", "agents=100", "years=10")


def forum(folder: Path) -> None:
    print(at_size(folder, "forum", "agents=1000", "days=3").metrics)
    study = tf.study("herding", seeds=SEEDS, vary={"conformity": [0.15, 0]}, out=folder / "herding", replays=False)
    print(study.summary().query("outcome in ('herding_up', 'herding_down')").to_string(index=False), flush=True)


def gigs(folder: Path) -> None:
    study = tf.study("gigs", seeds=SEEDS, vary={"reputation": [False, True]}, out=folder / "gigs", replays=False)
    for table in (study.summary(), study.differences()):
        print(table.query("outcome in ('efficiency', 'completion', 'mean_price')").to_string(index=False))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in (life, forum, gigs):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(scratch))
