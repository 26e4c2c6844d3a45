"""A study's results: its tables, and its plots."""

from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Unpack

from townsfolk.analysis import report
from townsfolk.analysis.effects import Contrast, effect
from townsfolk.analysis.intervals import Interval, interval, share_interval
from townsfolk.analysis.sheets import Row, Sheet
from townsfolk.analysis.surveys import responses
from townsfolk.errors import BadInput, unknown
from townsfolk.replays.reader import Replay
from townsfolk.runs.api import ContrastOptions, Run
from townsfolk.studies.folder import TABLES, Folder
from townsfolk.studies.jobs import OUT_OF_BUDGET, Record

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

_OUTCOMES_SHOWN = 8


class Study:
    """A study's folder, as far as it had got when it was opened. Only finished runs count toward any figure."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._folder = Folder(self.path)
        self._plan = plan = self._folder.plan()
        self.arms: tuple[str, ...] = tuple(arm.name for arm in plan.arms)
        self.seeds: tuple[int, ...] = tuple(plan.seeds)
        self._records = {(seed, arm): self._record(arm, seed) for seed in self.seeds for arm in self.arms}
        finished = {key: record for key, record in self._records.items() if record.status == "finished"}
        # Cheap arms finish first, so a seed that the budget cut short would unbalance the means.
        cut_short = {seed for (seed, _), record in self._records.items() if record.reason == OUT_OF_BUDGET}
        self._counted = {(seed, arm): record for (seed, arm), record in finished.items() if seed not in cut_short}
        metrics = dict.fromkeys(name for record in finished.values() for name in record.metrics)
        self.outcomes: tuple[str, ...] = tuple({**plan.outcomes, **metrics})
        """The study's own, and then each metric."""
        self.minds: str = "; ".join(dict.fromkeys(record.minds for record in finished.values())) or "nobody yet"
        self.unfinished: int = len(self._records) - len(finished)
        self.misnamed = [
            f"outcomes, {name}: {unknown('metric', each.metric, metrics)}"
            for name, each in plan.outcomes.items()
            if each.metric and metrics and each.metric not in metrics
        ] + [
            f"outcomes, {name}: a metric has that name; choose another"
            for name, each in plan.outcomes.items()
            if name in metrics and each.metric != name
        ]
        """A metric's name can be checked only once a run has finished."""

    def __repr__(self) -> str:
        done = f"{len(self._records) - self.unfinished} of {len(self._records)} runs finished"
        size = f"arms: {len(self.arms)}, seeds: {len(self.seeds)}"
        return f"<Study {self.path} ({size}): {done}, played by {self.minds}>"

    def _repr_html_(self) -> str:
        return report.render("study", study=self, summary=self.headline_sheets()[0], runs=len(self._records))

    @property
    def results(self) -> "pd.DataFrame":
        """A row for each run, as in `results.csv`."""
        return self.results_sheet().frame()

    def summary(self) -> "pd.DataFrame":
        """Each arm's mean of each outcome, with its 95% interval."""
        return self.summary_sheet().frame()

    def differences(self, control: str | None = None) -> "pd.DataFrame":
        """Each arm less the control, which unless given is the first, paired by seed, with 95% intervals."""
        return self.differences_sheet(control).frame()

    def effect(self, item: str, **contrast: Unpack[ContrastOptions]) -> "pd.DataFrame":
        """For each arm, how much more the treated changed in an item than the controls: the mean over seeds."""
        return self.effect_sheet(Contrast(item=item, **contrast)).frame()

    def run(self, seed: int, arm: str | None = None) -> Run:
        return Run(self._folder.run_file(self._arm(arm), seed))

    def table(self, name: str, **arguments: object) -> "pd.DataFrame":
        """A table of every finished run, with the columns `arm` and `seed` in front."""
        import pandas as pd

        frames = {(arm, seed): run.table(name, **arguments) for arm, seed, run in self.runs()}  # type: ignore[arg-type]
        table = pd.concat(frames, names=["arm", "seed", None]).rename(columns={"arm": "cast_arm", "seed": "cast_seed"})
        return table.reset_index(["arm", "seed"]).reset_index(drop=True)

    def plot(
        self, outcome: str, ax: "Axes | None" = None, *, table: str | None = None, by: str | None = None
    ) -> "Axes":
        """An outcome by arm, with each seed and the 95% interval; or a column of a table, by another of its columns."""
        from townsfolk.studies import plots

        if table is not None:
            return plots.means(ax, outcome, self.minds, plots.by_group(self.table(table), outcome, by))
        if by is not None:
            raise BadInput(f'"{by}" can only be a column of a table; name one too, as in table="fates"')
        if outcome not in self.outcomes:
            raise BadInput(unknown("outcome", outcome, self.outcomes))
        groups = {arm: list(self._values(arm, outcome).values()) for arm in self.arms}
        return plots.means(
            ax, outcome, self.minds, {arm: (each, self._interval(arm, outcome)) for arm, each in groups.items()}
        )

    def plot_trace(self, text: str, ax: "Axes | None" = None, **matching: object) -> "Axes":
        """How many have heard, over time: each arm's mean with its 95% band."""
        from townsfolk.studies import plots

        traces = [(arm, run.trace(text, **matching)) for arm, _, run in self.runs()]  # type: ignore[arg-type]
        return plots.curves(ax, text, self.minds, {arm: [t for own, t in traces if own == arm] for arm in self.arms})

    def runs(self) -> Iterator[tuple[str, int, Run]]:
        """Each finished run, with its arm and seed."""
        if not self._counted or not all(self._folder.run_file(arm, seed).exists() for seed, arm in self._counted):
            raise BadInput(
                f"{self.path}: lacks the files of finished runs; run the study with its replays kept, "
                "in another folder if a model played"
            )
        return ((arm, seed, self.run(seed, arm)) for seed, arm in self._counted)

    def results_sheet(self) -> Sheet:
        varied = {arm.name: arm.varied for arm in self._plan.arms}
        keys = list(dict.fromkeys(key for own in varied.values() for key in own))
        last = ["calls", "tokens", "cost", "fallbacks", "minds", "reason"]
        # A metric such as `residents` may be a setting too.
        figures = [f"{name} (metric)" if name in (*keys, *last, "seed", "arm") else name for name in self.outcomes]
        rows: list[Row] = [
            [seed, arm, *map(varied[arm].get, keys), record.status, record.digest or None]
            + [self._value(record, name) for name in self.outcomes]
            + [getattr(record, name) for name in last]
            for (seed, arm), record in self._records.items()
        ]
        return Sheet(["seed", "arm", *keys, "status", "digest", *figures, *last], rows).rounded()

    def summary_sheet(self) -> Sheet:
        rows = [[name, arm, *self._interval(arm, name)] for name in self.outcomes for arm in self.arms]
        return Sheet(["outcome", "arm", *Interval._fields], rows).rounded()

    def differences_sheet(self, control: str | None = None) -> Sheet:
        control, rows = self._arm(control), []
        for name in self.outcomes:
            base = self._values(control, name)
            for arm in (each for each in self.arms if each != control):
                paired = [value - base[seed] for seed, value in self._values(arm, name).items() if seed in base]
                rows.append([name, arm, control, *interval(paired)])
        return Sheet(["outcome", "arm", "control", "n", "difference", "low", "high"], rows).rounded()

    def effect_sheet(self, contrast: Contrast) -> Sheet:
        """Of the item as the study last put it. An arm with no treatment has no row."""
        items = {each.name: each for each in self._plan.survey.items} if self._plan.survey else {}
        replays = [(arm, Replay(run.path)) for arm, _, run in self.runs()]
        found = [
            (
                arm,
                effect(
                    replay,
                    contrast,
                    [e for e in responses(replay) if contrast.wording or items.get(e.item.name, e.item) == e.item],
                ),
            )
            for arm, replay in [each for each in replays if each[1].scenario.get("treatments")] or replays
        ]
        columns = ["treated", "controls", "missing", "treated_change", "control_change", "second_hand"]
        rows: list[Row] = []
        for arm in dict(found):
            own = [each for name, each in found if name == arm]
            figures = (
                [v for each in own if (v := getattr(each, column)) is not None] for column in ["effect", *columns]
            )
            rows.append(
                [
                    arm,
                    *interval(next(figures)),
                    *(fmean(each) if each else None for each in figures),
                    own[0].answered_by,
                ]
            )
        return Sheet(["arm", "seeds", "effect", "low", "high", *columns, "answered_by"], rows).rounded()

    def headline_sheets(self) -> tuple[Sheet, Sheet]:
        """The summary and the differences, of the study's own outcomes or else of the first few metrics."""
        shown = list(self._plan.outcomes) or self.outcomes[:_OUTCOMES_SHOWN]
        summary, differences = (
            sheet._replace(rows=[row for row in sheet.rows if row[0] in shown])
            for sheet in (self.summary_sheet(), self.differences_sheet())
        )
        return summary, differences

    def write_tables(self) -> None:
        for name, sheet in zip(
            TABLES, (self.results_sheet(), self.summary_sheet(), self.differences_sheet()), strict=True
        ):
            sheet.save(self.path / name)

    def _record(self, arm: str, seed: int) -> Record:
        """A run has not finished for the study until it has been surveyed and measured."""
        record = self._folder.record(arm, seed)
        if record.status == "finished" and record.lacks(self._plan.outcomes, self._plan.survey):
            return record.model_copy(update={"status": "stopped", "reason": record.reason or "not yet measured"})
        return record

    def _arm(self, name: str | None) -> str:
        if name is not None and name not in self.arms:
            raise BadInput(unknown("arm", name, self.arms))
        return name or self.arms[0]

    def _value(self, record: Record, name: str) -> float | None:
        outcome = self._plan.outcomes.get(name)
        return record.value(outcome, self._plan.survey) if outcome else record.metrics.get(name)

    def _values(self, arm: str, name: str) -> dict[int, float]:
        """By seed."""
        values = ((seed, self._value(record, name)) for (seed, own), record in self._counted.items() if own == arm)
        return {seed: value for seed, value in values if value is not None}

    def _interval(self, arm: str, name: str) -> Interval:
        """An outcome that is only ever 0 or 1 is a share."""
        values = list(self._values(arm, name).values())
        is_share = {self._value(record, name) for record in self._counted.values()} <= {None, 0, 1}
        return share_interval(values) if is_share else interval(values)
