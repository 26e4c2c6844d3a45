"""A study and a tournament, as users hold them in Python."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from townsfolk.analysis.readers import usual_reader
from townsfolk.analysis.report import Figure, render
from townsfolk.analysis.sheets import Sheet, export
from townsfolk.api.coding import Coded, CodeOptions, code
from townsfolk.api.options import ContrastOptions, ReaderOptions
from townsfolk.api.runs import Run
from townsfolk.errors import BadInput
from townsfolk.experiments.effects import Contrast
from townsfolk.experiments.studies import plots, reading
from townsfolk.experiments.studies.folder import StudyFolder
from townsfolk.experiments.studies.results import Results
from townsfolk.experiments.studies.standings import Standings
from townsfolk.files.io import File, check_writable, write_whole
from townsfolk.replays.reader import RunFile
from townsfolk.sim.clock import Time

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from townsfolk.experiments.coding.codebook import Book


class Study:
    """A study's results, as its folder stood when it was opened. `Study(path)` opens one.

    A run counts toward the figures if it has finished, unless most of its questions of some kind got no usable answer.
    """

    _reader: ClassVar[type[Results]] = Results

    def __init__(self, path: File) -> None:
        self._results = results = self._reader(path)
        self.path: Path = results.path
        """The study's folder."""
        self.arms: tuple[str, ...] = results.arms
        """The names of the conditions that are compared."""
        self.seeds: tuple[int, ...] = results.seeds
        """The seeds on which each arm is run."""
        self.outcomes: tuple[str, ...] = results.outcomes
        """The names of what was measured: the study's own outcomes, and then each of the world's metrics."""
        self.minds: str = results.minds
        self.unfinished: int = results.unfinished

    def __repr__(self) -> str:
        runs = len(self._results.records)
        done = f"{runs - self.unfinished} of {runs} runs finished"
        size = f"arms: {len(self.arms)}, seeds: {len(self.seeds)}"
        return f"<Study {self.path} ({size}): {done}, played by {self.minds}>"

    def _repr_html_(self) -> str:
        return render(
            "study",
            study=self,
            summary=self._results.headline(self._results.summary_sheet()),
            runs=len(self._results.records),
            warnings=self._results.warnings,
        )

    @property
    def results(self) -> "pd.DataFrame":
        """A row for each run, as in `results.csv`."""
        return self._results.results_sheet().frame()

    def summary(self) -> "pd.DataFrame":
        """Each arm's mean of each outcome, with its 95% interval."""
        return self._results.summary_sheet().frame()

    def differences(self, control: str | None = None) -> "pd.DataFrame":
        """Each arm's outcomes minus those of the arm `control`, paired by seed, with 95% intervals.

        Unless given, the control is the first arm.
        """
        return self._results.differences_sheet(control=control).frame()

    def effects(self, outcomes: str | Sequence[str] = ()) -> "pd.DataFrame":
        """The main effects and interactions of what was varied, with 95% intervals and corrected verdicts.

        Unless `outcomes` names some, they are the study's own, or else every metric.
        """
        return self._results.effects_sheet(outcomes=outcomes).frame()

    def effect(self, item: str, **contrast: Unpack[ContrastOptions]) -> "pd.DataFrame":
        """For each arm, a treatment's effect on a survey's `item`, over seeds. `contrast` is as in `Run.effect`."""
        return self._results.effect_sheet(Contrast(item=item, **contrast)).frame()

    def code(self, codebook: "Book", **options: Unpack[CodeOptions]) -> Coded:
        """Have models apply a `codebook` to every run that counts. The `options` are those of `tf.code`."""
        return code(self.path, codebook, **options)

    def run(self, seed: int, arm: str | None = None) -> Run:
        """The `Run` of one `seed` and `arm`. A study with one arm needs only the seed."""
        return Run(self._results.run_file(seed, arm))

    def table(
        self, name: str, *, seat: str | None = None, at: Time | None = None, **arguments: object
    ) -> "pd.DataFrame":
        """The table called `name`: one of the study's own, or that of every run with `arm` and `seed` in front.

        `seat`, `at` and the `arguments` are those of `Run.table`.
        """
        columns, rows = reading.read_table(self._results, name, seat, at, arguments)
        return Sheet(columns, list(rows)).frame()

    def export(
        self,
        name: str,
        out: File,
        *,
        seat: str | None = None,
        at: Time | None = None,
        force: bool = False,
        **arguments: object,
    ) -> Path:
        """Write a table to the file `out`, whose name ends in .csv, .jsonl or .parquet.

        `name`, `seat`, `at` and the `arguments` are those of `table`. `force` overwrites.
        """
        check_writable(path := Path(out), force=force)
        export(path, *reading.read_table(self._results, name, seat, at, arguments))
        return path

    def report(
        self,
        out: File | None = None,
        *,
        outcomes: str | Sequence[str] = (),
        trace: Iterable[str] = (),
        force: bool = False,
        **reader: Unpack[ReaderOptions],
    ) -> Path:
        """Write one self-contained web page with the effects, plots, means and methods, and return its path.

        Unless `out` names a file, it goes in the study's folder. `outcomes` are as for `effects`. `trace`, `force` and
        the `reader` options are as for `Run.report`.
        """
        check_writable(path := Path(out) if out else self.path / "report.html", force=force)
        traces = [self._spread(text, reader) for text in ([trace] if isinstance(trace, str) else trace)]
        write_whole(path, reading.report_page(self._results, outcomes, traces).encode())
        return path

    def plot(
        self, outcome: str, ax: "Axes | None" = None, *, table: str | None = None, by: str | None = None
    ) -> "Axes":
        """Draw an `outcome` by arm, with each seed and the 95% interval, on the axes `ax` or on new ones.

        With `table`, the outcome is a column of that table, and `by` names another column to group it by.
        """
        if table is not None:
            return plots.means(ax, outcome, self.minds, plots.by_group(self._results, self.table(table), outcome, by))
        if by is not None:
            raise BadInput(f'"{by}" can only be a column of a table; name one too, as in table="fates"')
        return plots.outcome(ax, self._results, *self._results.chosen(outcome))

    def plot_trace(self, text: str, ax: "Axes | None" = None, **options: Any) -> "Axes":
        """Draw how many have heard the news in `text` over time: each arm's mean, with its 95% band.

        It draws on the axes `ax`, or on new ones. The `options` are those of `Run.trace`.
        """
        runs = list(self.runs())
        if not (options.get("by") or options.get("model")):
            options["by"] = usual_reader(*(RunFile(run.path) for *_, run in runs))
        traces = {(seed, arm): run.trace(text, **options) for arm, seed, run in runs}
        return plots.curves(ax, text, self._results, traces)

    def _spread(self, text: str, reader: ReaderOptions) -> Figure:
        """It is drawn at once, so that news that cannot be traced is refused, and not just left off the page."""
        ax = self.plot_trace(text, **reader)
        return Figure(lambda: ax, "Each arm's mean over seeds, with its 95% band.", wide=True)

    def runs(self) -> Iterator[tuple[str, int, Run]]:
        """Each run that counts, as a tuple of its arm, its seed and the `Run`."""
        return ((arm, seed, Run(file)) for arm, seed, file in self._results.run_files())


class Tournament(Study):
    """A `Study` whose arms are line-ups of players. `Tournament(path)` opens one.

    A deal counts once all its line-ups have finished. A player's score in it is its mean over all its seats.
    """

    _reader = Standings
    _results: Standings

    def __init__(self, path: File) -> None:
        super().__init__(path)
        self.measure: str = self._results.measure
        """What a score is."""
        self.deals: list[int] = self._results.deals
        self.players: list[str] = self._results.players
        """The best first."""
        self.verdict: list[str] = self._results.verdict
        """Sentences that say which players can be told apart."""

    def _repr_html_(self) -> str:
        return render(
            "tournament", study=self, standings=self._results.standings_sheet(), warnings=self._results.warnings
        )

    @property
    def standings(self) -> "pd.DataFrame":
        """A row for each player, with its mean score, 95% interval, rating and cost."""
        return self._results.standings_sheet().frame()

    @property
    def pairs(self) -> "pd.DataFrame":
        """The difference in score between each two, and whether they can be told apart."""
        return self._results.pairs_sheet().frame()

    def plot_scores(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each player's score with its interval, on the axes `ax` or on new ones."""
        return plots.scores(ax, self._results)


def opened(path: Path) -> Study:
    """The study or the tournament in a folder."""
    return Tournament(path) if StudyFolder.read(path).plan.lineups else Study(path)
