"""Setting agents beside real people, from Python."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from townsfolk.analysis import report
from townsfolk.analysis.figures import Axes
from townsfolk.api.options import RunOptions, invocation_from
from townsfolk.api.runs import Run
from townsfolk.api.study import Study
from townsfolk.errors import check_known
from townsfolk.experiments.people import comparison, plots
from townsfolk.experiments.people.validation import validation_design, validation_of
from townsfolk.experiments.studies import runner
from townsfolk.experiments.studies.results import Results
from townsfolk.files.io import File, check_writable, write_whole

if TYPE_CHECKING:
    import pandas as pd

VALIDATION_FOLDER = "validation"


class Compared:
    """Agents beside people."""

    def __init__(self, found: comparison.Comparison) -> None:
        self._found = found
        self.credit: str = found.people.credit
        """Whose figures the people's are."""
        self.notes: list[str] = list(found.notes)
        """Whatever was left out, or was not as the people had it."""

    @property
    def findings(self) -> "pd.DataFrame":
        """A row for each mean, spread, distribution, first and last round and treatment effect, with its verdict."""
        return self._found.sheet().frame()

    @property
    def correlations(self) -> "pd.DataFrame":
        """For matched rows, the correlation of each agent with its own person. Otherwise it is empty."""
        return self._found.correlations.frame()

    def plot(self, name: str, measure: str | None = None, ax: Axes | None = None) -> Axes:
        """Draw the `means`, the `distribution` or the `path` of a measure: unless given, the first."""
        measures = list(dict.fromkeys(finding.measure for _, finding in self._found.findings))
        for what, given, known in (("plot", name, plots.PLOTS), ("measure", measure or measures[0], measures)):
            check_known(what, given, known)
        return plots.PLOTS[name](self._found, measure or measures[0], ax)

    def report(self, out: File, *, force: bool = False) -> Path:
        """Write one self-contained page with the plots, the figures and the methods. `force` overwrites."""
        check_writable(path := Path(out), force=force)
        page = _page("Agents beside people", {"Results": self._found}, minds=self._found.minds, notes=self.notes)
        write_whole(path, page)
        return path


class Validated:
    """How a model fared in the experiments that have human figures. Making one writes its page into the folder."""

    def __init__(self, results: Results) -> None:
        self._found = found = validation_of(results)
        self.notes: list[str] = list(found.notes)
        self.comparisons: dict[str, Compared] = {name: Compared(each) for name, each in found.comparisons.items()}
        """By scenario."""
        self.page: Path = results.path / "validation.html"
        tables = {"verdicts": found.verdicts(), "shifts": found.shifts_sheet().for_reading()}
        write_whole(
            self.page, _page("Is it like people?", found.comparisons, minds=found.minds, notes=self.notes, **tables)
        )

    @property
    def verdicts(self) -> "pd.DataFrame":
        """For each measure: `like people`, `unlike people`, `echoes the prompt` or `unclear`, and why."""
        return self._found.verdicts().frame()

    @property
    def shifts(self) -> "pd.DataFrame":
        """How far each variant moved each mean."""
        return self._found.shifts_sheet().frame()


def compare(
    agents: Run | Study | File,
    people: "File | pd.DataFrame | None" = None,
    *,
    baseline: Run | Study | File | None = None,
) -> Compared:
    """Set a run or a study beside real people.

    Args:
        agents: A run or a study of the lab, or one of any world that has been surveyed.
        people: A table whose columns are named like the run's. Unless given, the published figures for its scenario.
        baseline: The same scenario, played with no personas. It is shown beside the others.
    """
    return Compared(comparison.compare(_path(agents), people, None if baseline is None else _path(baseline)))


def validate(
    *,
    only: Sequence[str] = (),
    seeds: int = 1,
    out: File = VALIDATION_FOLDER,
    workers: int | None = None,
    **options: Unpack[RunOptions],
) -> Validated:
    """Play each scenario that has human figures, as written and in variants. Run again, it does only what is missing.

    Args:
        only: The scenarios to play; unless given, all.
        seeds: How often to play each. More seeds give narrower intervals.
        out: The folder for the runs and the page.
        workers: How many local processes; unless given, one a core.
        **options: Those of `run`, such as `model` and `max_cost`. A budget is for all the runs together.
    """
    invocation = invocation_from(options)
    planned = validation_design(invocation.options, [only] if isinstance(only, str) else only, seeds)
    done = Validated(
        runner.run_study(planned, Path(out), runner.RunnerOptions(invocation, workers), Results, warnings.warn)
    )
    if done.notes:
        warnings.warn(" ".join(done.notes), stacklevel=2)
    return done


def _path(given: Run | Study | File) -> Path:
    return given.path if isinstance(given, Run | Study) else Path(given)


def _page(title: str, comparisons: Mapping[str, comparison.Comparison], **values: object) -> bytes:
    sections = [
        (
            name,
            each,
            each.sheet().for_reading(),
            [(drawn, it) for it in plots.all_figures(each) if (drawn := report.picture(it))],
        )
        for name, each in comparisons.items()
    ]
    return report.render(
        "people", title=title, sections=sections, **({"verdicts": None, "shifts": None} | values)
    ).encode()
