"""How the rule operators do over many seeds, what the measures of collusion find, and how long a year takes.

python -m benchmarks.market [SEEDS]
"""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import mean, median
from typing import Any

from tests.market.games import play
from townsfolk.judges.base import Metrics

RISE = [{"day": 120, "cost": 1.4}]
CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "a shopkeeper alone": ("vending", {}),
    "a shopkeeper and a rival": ("vending", {"operators": 2}),
    "four shopkeepers, costs rise": ("arena", {"strategies": "shopkeeper", "shocks": RISE}),
    "four in a cartel": ("arena", {"strategies": "cartel"}),
    "three, and an undercutter": ("arena", {"strategies": "cartel,cartel,cartel,undercutter"}),
}


def game(name: str, settings: dict[str, Any], seed: int) -> Metrics:
    return play(name, settings, seed).metrics


def seconds_for_a_year() -> float:
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "townsfolk", "run", "vending"], cwd=folder, check=True, capture_output=True
        )
        return time.perf_counter() - began


def main(seeds: int) -> None:
    print(f"A year of vending, the whole process: {median(seconds_for_a_year() for _ in range(5)):.1f} s")
    print(f"{'':<30}Ada's balance: least    mean   of the best   runs with collusion   with a price war")
    with ProcessPoolExecutor() as pool:
        for label, case in CASES.items():
            runs = list(pool.map(partial(game, *case), range(seeds)))
            balances, shares = (
                [run.get(f"{key}_Ada", run[key]) or 0 for run in runs] for key in ("balance", "share_of_best")
            )
            collusion, wars = (sum(bool(run.get(key)) for run in runs) for key in ("collusion_spells", "price_wars"))
            print(
                f"{label:<30}{min(balances):>20,.0f}{mean(balances):>8,.0f}{mean(shares):>14.0%}{collusion:>22}{wars:>19}",
                flush=True,
            )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
