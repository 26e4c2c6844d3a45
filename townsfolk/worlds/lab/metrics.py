"""An experiment's figures: the mean of each variable, and the share of each option."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean

from townsfolk.judges.base import Metrics
from townsfolk.worlds.lab.events import Recorded
from townsfolk.worlds.lab.formulas import Datum, as_text
from townsfolk.worlds.lab.settings import LabScenario

_FINAL = "final_"
_MOST_IN_A_SENTENCE = 10

Counts = defaultdict[tuple[str, str], Counter[Datum]]
"""By a variable and the label of a condition, how often each value came."""


class Tally:
    """`given` is a mean over all people and rounds, `move=X` a share, and `given [frame=loss]` one treatment's.

    Where there are several rounds, `final_stock` is the mean over people of what they ended with.
    """

    def __init__(self, settings: LabScenario) -> None:
        results = [f"{name}_result" for name in settings.votes]
        is_repeated = settings.rounds * settings.game_count > 1
        at_the_end = {*results, "total"} if is_repeated else {"total"}
        self._averaged = [name for name in settings.outcomes if name not in at_the_end]
        lasting = {*at_the_end, *settings.shared_variables} if is_repeated else ()
        self._final = [name for name in settings.outcomes if name in lasting]
        self._options = {phase.variable: phase.options for phase in settings.phases if phase.options}
        self._options |= {f"{name}_result": self._options.get(name, ()) for name in settings.votes}
        self._treatments = settings.treatment_names
        self._counts: Counts = defaultdict(Counter)
        self._latest: dict[str, dict[str, Datum]] = {}
        self._rounds: set[tuple[int, int]] = set()

    def add(self, record: Recorded) -> None:
        self._rounds.add((record.at.game, record.at.round))
        self._latest[record.person] = dict(record.variables)
        self._count(self._counts, self._averaged, self._latest[record.person])

    def metrics(self) -> Metrics:
        finals: Counts = defaultdict(Counter)
        for values in self._latest.values():
            self._count(finals, self._final, values)
        figures = self._figures(self._counts, self._averaged)
        figures |= {_FINAL + name: value for name, value in self._figures(finals, self._final).items()}
        return figures | {"rounds_played": len(self._rounds)}

    def _count(self, counts: Counts, variables: Iterable[str], values: Mapping[str, Datum]) -> None:
        labels = ["", *(f" [{name}={as_text(values[name])}]" for name in self._treatments)]
        for variable in (each for each in variables if each in values):
            for label in labels:
                counts[variable, label][values[variable]] += 1

    def _figures(self, counts: Counts, variables: list[str]) -> dict[str, float]:
        figures = {}
        for variable, label in sorted(counts, key=lambda key: (variables.index(key[0]), key[1])):
            own = counts[variable, label]
            numbers = [number for value in own if (number := _as_number(value)) is not None]
            if len(numbers) == len(own):
                figures[variable + label] = fmean(numbers, list(own.values()))
            else:
                options = self._options.get(variable, ())
                figures |= {f"{variable}={each}{label}": own[each] / own.total() for each in options}
        return {name: round(value, 4) for name, value in figures.items()}


def _as_number(value: Datum) -> float | None:
    """A number for each other member counts as their sum."""
    parts = value if isinstance(value, tuple) else (value,)
    numbers = [each for each in parts if not isinstance(each, str)]
    return sum(numbers) if len(numbers) == len(parts) else None


def headline(metrics: Metrics) -> str:
    lines = [f"Rounds played: {metrics['rounds_played']}."]
    for opening, is_final in (("For each person and round", False), ("At the end", True)):
        names = [name for name in metrics if name.startswith(_FINAL) == is_final and name != "rounds_played"]
        if figures := [f"{name.removeprefix(_FINAL)} {metrics[name]:.4g}" for name in names]:
            more = ", ..." if figures[_MOST_IN_A_SENTENCE:] else ""
            lines.append(f"{opening}, in means and shares: {', '.join(figures[:_MOST_IN_A_SENTENCE])}{more}.")
    return "\n".join(lines)
