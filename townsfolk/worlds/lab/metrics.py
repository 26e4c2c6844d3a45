"""An experiment's figures: the mean of each variable, and the share of each option."""

from collections import Counter, defaultdict

from townsfolk.judges.base import Metrics
from townsfolk.worlds.lab.events import Recorded
from townsfolk.worlds.lab.formulas import Datum, as_text
from townsfolk.worlds.lab.settings import LabScenario

_MOST_IN_HEADLINE = 12


class Tally:
    """`given` is a mean over all people and rounds, `move=X` a share, and `given [frame=loss]` one treatment's."""

    def __init__(self, settings: LabScenario) -> None:
        self._variables = [name for name in settings.outcomes if name != "total"]
        self._options = {phase.variable: phase.options for phase in settings.phases if phase.options}
        self._options |= {f"{name}_result": self._options.get(name, ()) for name in settings.votes}
        self._treatments = settings.treatment_names
        self._counts: defaultdict[tuple[str, str], Counter[Datum]] = defaultdict(Counter)
        self._rounds: set[tuple[int, int]] = set()

    def add(self, record: Recorded) -> None:
        values = dict(record.variables)
        self._rounds.add((record.at.game, record.at.round))
        levels = [f" [{name}={as_text(values[name])}]" for name in self._treatments]
        for variable in self._variables:
            if variable in values:
                for suffix in ("", *levels):
                    self._counts[variable, suffix][values[variable]] += 1

    def metrics(self) -> Metrics:
        figures: dict[str, float] = {}
        for variable, suffix in sorted(self._counts, key=lambda key: (self._variables.index(key[0]), key[1])):
            counts = self._counts[variable, suffix]
            # A number for each other member counts as their sum.
            numbers = [(_as_number(value), count) for value, count in counts.items()]
            if all(number is not None for number, _ in numbers):
                figures[variable + suffix] = sum((number or 0) * count for number, count in numbers) / counts.total()
            else:
                options = self._options.get(variable, ())
                figures |= {f"{variable}={each}{suffix}": counts[each] / counts.total() for each in options}
        return {name: round(value, 4) for name, value in figures.items()} | {"rounds_played": len(self._rounds)}


def _as_number(value: Datum) -> float | None:
    parts = value if isinstance(value, tuple) else (value,)
    numbers = [each for each in parts if not isinstance(each, str)]
    return sum(numbers) if len(numbers) == len(parts) else None


def headline(metrics: Metrics) -> str:
    figures = [f"{name} {value:.4g}" for name, value in metrics.items() if name != "rounds_played"]
    more = ", ..." if figures[_MOST_IN_HEADLINE:] else ""
    means = f" Means and shares: {', '.join(figures[:_MOST_IN_HEADLINE])}{more}." if figures else ""
    return f"Rounds played: {metrics['rounds_played']}.{means}"
