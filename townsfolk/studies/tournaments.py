"""Tournaments: players rotated through the seats of the same deals. It is a study whose arms are line-ups."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from math import perm
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from townsfolk.analysis import ratings, report
from townsfolk.analysis.intervals import Interval, interval
from townsfolk.analysis.ratings import Pair, Round
from townsfolk.analysis.sheets import Row, Sheet
from townsfolk.errors import BadInput
from townsfolk.replays.rows import Usage
from townsfolk.runs.lineup import HUMAN, Lineup
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.runs.script import Script
from townsfolk.studies.design import Arm, Design, design
from townsfolk.studies.jobs import SeatRecord
from townsfolk.studies.results import Study
from townsfolk.text.validation import located
from townsfolk.worlds.parts import find_part

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

DEALS = 20
"""Unless the user says how many."""
_MOST_LINEUPS = 60


def fixtures(
    given: str | Path, options: Options, players: Sequence[str], seeds: int | Sequence[int], first_seed: int = 0
) -> Design:
    """Over a deal's line-ups each player has each seat, and so each role, equally often."""
    players = [each.strip() for each in (players.split(",") if isinstance(players, str) else players)]
    if len(players) < 2 or not all(players) or options.seats:
        raise BadInput(
            "a tournament needs two or more players, as in --players rules,model:gpt-4o-mini, and seats them itself"
        )
    _, world, scenario = resolve(given, options)
    if not ((part := find_part(world.name, "findings")) and part.FINDINGS.scoring):
        raise BadInput(f"nobody wins in the world {world.name}; try werewolf, arena, vending or duopoly")
    ratings.ratings((), ())  # A missing extra is named before anything is played.
    for player in players:
        if player == HUMAN:
            raise BadInput("a person cannot take a seat in a tournament; use play")
        with located("--players"):
            Lineup(scenario, world).check_player(player)
    seats, count = scenario.cast, len(players)
    nths = [players[: at + 1].count(name) for at, name in enumerate(players)]
    labels = [f"{name} #{nth}" if players.count(name) > 1 else name for name, nth in zip(players, nths, strict=True)]
    # With more players than seats, turning a ring would keep some of them from ever meeting.
    if count > len(seats) and perm(count, len(seats)) <= _MOST_LINEUPS:
        orders = list(permutations(range(count), len(seats)))
    else:
        orders = [tuple((at + turn) % count for at in range(len(seats))) for turn in range(count)]
    lineups = {f"line-up {number}": dict(zip(seats, order, strict=True)) for number, order in enumerate(orders, 1)}
    arms = []
    for name, own in lineups.items():
        seated = replace(options, seats={seat: players[at] for seat, at in own.items()})
        arms.append(
            Arm(
                name,
                {f"seats.{seat}": labels[at] for seat, at in own.items()},
                seated,
                Script(*resolve(given, seated), 0),
            )
        )
    planned = design(given, options, seeds=seeds, first_seed=first_seed, arms={}, vary={}, outcomes={})
    contenders = {name: {seat: labels[at] for seat, at in own.items()} for name, own in lineups.items()}
    return replace(planned, arms=tuple(arms), lineups=contenders, measure=part.FINDINGS.scoring.measure)


class Tournament(Study):
    """Only deals whose line-ups have all finished count. A player's score in one is its mean over all its seats."""

    def __init__(self, path: str | PathLike[str]) -> None:
        super().__init__(path)
        if not (lineups := self._plan.lineups):
            raise BadInput(f"{path}: is a study, and no tournament")
        self.measure = self._plan.measure
        """What a score is."""
        whole = [seed for seed in self.seeds if all((seed, arm) in self._counted for arm in self.arms)]
        # Where nothing is left to chance, every seed gives the same games, which are no new evidence.
        games = {tuple(self._counted[seed, arm].digest for arm in self.arms): seed for seed in reversed(whole)}
        self.deals = [seed for seed in whole if seed in games.values()]
        self._repeats = len(whole) - len(self.deals)
        self._seats: dict[str, list[tuple[int, SeatRecord]]] = {p: [] for own in lineups.values() for p in own.values()}
        for (seed, arm), record in self._counted.items():
            for seat, player in lineups[arm].items() if seed in self.deals else ():
                self._seats[player].append((seed, record.seats[seat]))
        self._rounds: list[Round] = [
            {player: fmean(seat.score for own, seat in seats if own == seed) for player, seats in self._seats.items()}
            for seed in self.deals
        ]
        self._scores = {player: [each[player] for each in self._rounds] for player in self._seats}
        self.players = sorted(self._seats, key=lambda player: -round(sum(self._scores[player]), 9))
        """The best first."""

    def _repr_html_(self) -> str:
        return report.render("tournament", study=self, standings=self.standings_sheet())

    @property
    def standings(self) -> "pd.DataFrame":
        return self.standings_sheet().frame()

    @property
    def pairs(self) -> "pd.DataFrame":
        """The difference in score between each two, and whether they can be told apart."""
        return self.pairs_sheet().frame()

    @property
    def verdict(self) -> list[str]:
        repeats = [f"{self._repeats} deals only repeated another, and do not count."] * bool(self._repeats)
        if len(self.deals) < 2:
            return [*repeats, "Nobody can be told apart in fewer than two deals."]
        close = [each for each in self._pairs() if not each.told_apart]
        lines = [f"{each.better} and {each.other} cannot be told apart in {each.n} deals." for each in close]
        return repeats + (lines or ["Every two players can be told apart."])

    def plot_scores(self, ax: "Axes | None" = None) -> "Axes":
        from townsfolk.studies import plots

        return plots.means(
            ax,
            self.measure,
            ", ".join(self.players),
            {p: (self._scores[p], self._score(p)) for p in self.players},
        )

    def standings_sheet(self) -> Sheet:
        rated = ratings.ratings(self.players, self._rounds)
        figures = sorted({name for seats in self._seats.values() for _, seat in seats for name in seat.figures})
        rows: list[Row] = []
        for player in self.players:
            seats = [seat for _, seat in self._seats[player]]
            known = ([seat.figures[name] for seat in seats if name in seat.figures] for name in figures)
            used = Usage.total(player, [Usage("", e.calls, 0, e.tokens, e.cost, fallbacks=e.fallbacks) for e in seats])
            means = [fmean(own) if own else None for own in known]
            rows.append(
                [
                    player,
                    *self._score(player),
                    *means,
                    *rated[player],
                    used.calls,
                    used.tokens,
                    used.fallbacks,
                    used.cost,
                ]
            )
        columns = ["player", "deals", "score", "low", "high", *figures, "rating", "sigma"]
        return Sheet([*columns, "calls", "tokens", "fallbacks", "cost"], rows).rounded()

    def pairs_sheet(self) -> Sheet:
        return Sheet(Pair._fields, self._pairs()).rounded()

    def write_tables(self) -> None:
        super().write_tables()
        self.standings_sheet().save(self.path / "standings.csv")
        self.pairs_sheet().save(self.path / "pairs.csv")

    def _score(self, player: str) -> Interval:
        """A share's interval is kept between 0 and 1."""
        found = interval(self._scores[player])
        if found.low is None or found.high is None or not {seat.score for _, seat in self._seats[player]} <= {0, 1}:
            return found
        return found._replace(low=max(found.low, 0), high=min(found.high, 1))

    def _pairs(self) -> list[Pair]:
        return ratings.pairs(self.players, self._rounds)
