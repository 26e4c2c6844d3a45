"""How the rule players do over many default games of Werewolf, and what the audit finds in as many.

python -m benchmarks.werewolf [GAMES]
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import mean

from tests.werewolf.games import play, scenario
from townsfolk.judges.base import Metrics
from townsfolk.testing import Audit, audit

MATCHES = (("rules", "rules"), ("rules", "random"), ("random", "random"))
REDEALS = 2


def game(village: str, wolves: str, seed: int) -> Metrics:
    return play(scenario(), seed, village, wolves).metrics


def audited(seed: int) -> Audit:
    return audit("werewolf", seeds=1, seed=seed, redeals=REDEALS)


def main(games: int) -> None:
    with ProcessPoolExecutor() as pool:
        print(f"{'village':<9}{'wolves':<9}village wins   votes on wolves   by chance   three rounds or more")
        for village, wolves in MATCHES:
            results = list(pool.map(partial(game, village, wolves), range(games), chunksize=25))
            wins, hits, chance = (
                mean(value for each in results if (value := each[name]) is not None)
                for name in ("village_won", "vote_accuracy", "vote_accuracy_by_chance")
            )
            long = mean((each["rounds"] or 0) >= 3 for each in results)
            print(f"{village:<9}{wolves:<9}{wins:>12.1%}{hits:>18.1%}{chance:>12.1%}{long:>23.1%}", flush=True)
        audits = list(pool.map(audited, range(games), chunksize=25))
    marks, redeals, changed = (sum(getattr(each, name) for each in audits) for name in ("marks", "redeals", "changed"))
    leaks = [leak for each in audits for leak in each.leaks]
    print(
        f"Audit: {marks:,} marks, {redeals:,} re-deals, {changed:,} that changed a secret, {len(leaks)} leaks",
        *leaks,
        sep="\n",
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
