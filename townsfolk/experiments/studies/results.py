"""A study's results: which runs count, and the tables that they give."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from townsfolk.analysis.intervals import Bounds, Interval, Scale, interval, paired_interval
from townsfolk.analysis.sheets import Row, Sheet
from townsfolk.errors import BadInput, unknown
from townsfolk.experiments.effects import Contrast, Effect, effect
from townsfolk.experiments.fallbacks import tally
from townsfolk.experiments.reading import flags_of
from townsfolk.experiments.studies.factorial import (
    Comparison,
    Observation,
    Sample,
    cells_of,
    levels_of,
    terms,
    verdicts,
)
from townsfolk.experiments.studies.folder import StudyFolder
from townsfolk.experiments.studies.outcomes import Outcome, Survey
from townsfolk.experiments.studies.records import OUT_OF_BUDGET, RunRecord, SurveyRecord
from townsfolk.experiments.surveys import responses
from townsfolk.files.io import File
from townsfolk.replays.reader import RunFile

OUTCOMES_SHOWN = 8


class Caveats(NamedTuple):
    """The counts that are shown beside a figure, so that a reader can judge it."""

    repeats: int
    """Seeds whose runs were copies of another seed's, and so add nothing to `n`."""
    left_out: int
    """Seeds that are not in the figure, since most questions of some kind fell back."""
    fallbacks: int
    """With failed survey answers, and with those of the seeds that are left out."""
    retries: int | None


class Estimate(NamedTuple):
    """A mean over seeds."""

    values: Sequence[float]
    """One for each seed that counts."""
    interval: Interval
    caveats: Caveats


class Results:
    """A study's folder, as far as it had got when it was opened."""

    def __init__(self, path: File) -> None:
        self.path = Path(path)
        self._folder = StudyFolder.read(self.path)
        self.plan = plan = self._folder.plan
        self.arms: tuple[str, ...] = tuple(arm.name for arm in plan.arms)
        self.seeds: tuple[int, ...] = tuple(plan.seeds)
        self.cells = cells_of({arm.name: arm.varied for arm in plan.arms})
        self.factors = levels_of(self.cells)
        """The levels of each thing that is varied."""
        self.records = {(seed, arm): self._record(arm, seed) for seed in self.seeds for arm in self.arms}
        finished = {key: record for key, record in self.records.items() if record.status == "finished"}
        # Cheap arms finish first, so a seed that the budget cut short would unbalance the means.
        cut_short = {seed for (seed, _), record in self.records.items() if record.reason == OUT_OF_BUDGET}
        self.finished = {(seed, arm): record for (seed, arm), record in finished.items() if seed not in cut_short}
        self.counted = {key: record for key, record in self.finished.items() if not record.problem}
        """The runs that figures are taken from."""
        metrics = dict.fromkeys(name for record in finished.values() for name in record.metrics)
        self._outcomes = dict(plan.outcomes)
        self._outcomes |= {name: Outcome(metric=name) for name in metrics if name not in plan.outcomes}
        self.outcomes: tuple[str, ...] = tuple(self._outcomes)
        """The study's own, and then each metric."""
        self.minds: str = "; ".join(dict.fromkeys(record.minds for record in finished.values())) or "nobody yet"
        self.unfinished: int = len(self.records) - len(finished)
        self.naming_errors = [
            f"outcomes, {name}: {unknown('metric', each.metric, metrics)}"
            for name, each in plan.outcomes.items()
            if each.metric and metrics and each.metric not in metrics
        ] + [
            f"outcomes, {name}: a metric has that name; choose another"
            for name, each in plan.outcomes.items()
            if name in metrics and each.metric != name
        ]
        """Outcomes that name no metric, or take one's name. This is known only once a run has finished."""

    @property
    def warnings(self) -> list[str]:
        """A sentence for each reason why finished runs or their answers are suspect, or missing from the figures."""
        problems = Counter((arm, each.problem) for (_, arm), each in self.finished.items() if each.problem)
        lines = [f'Left out: {count} of the runs of "{arm}", since {why}.' for (arm, why), count in problems.items()]
        if lines:
            lines.append("Once the player is well, --force makes those runs again.")
        if failed := sum(self._surveyed(each).failed for each in self.finished.values()):
            lines.append(f"Survey answers or codes that failed: {failed}. Run the study again to ask them again.")
        flagged = Counter((arm, ", ".join(each.flags)) for (_, arm), each in self.counted.items() if each.flags)
        for (arm, kinds), count in flagged.items():
            lines.append(f'May be degenerate, and still counted: {count} of the runs of "{arm}" ({kinds}).')
        return lines

    @property
    def sheets(self) -> dict[str, Callable[..., Sheet]]:
        """The study's own tables, each of which is saved under its name."""
        own = self.results_sheet, self.summary_sheet, self.differences_sheet, self.effects_sheet
        return dict(zip(("results", "summary", "differences", "effects"), own, strict=True))

    def chosen(self, outcomes: str | Sequence[str]) -> list[str]:
        """The outcomes that a user names; with none, the study's own, or else every metric."""
        names = list(dict.fromkeys([outcomes] if isinstance(outcomes, str) else outcomes))
        if strays := [name for name in names if name not in self.outcomes]:
            raise BadInput(unknown("outcome", strays[0], self.outcomes))
        return names or list(self.plan.outcomes or self.outcomes)

    def run_file(self, seed: int, arm: str | None) -> Path:
        return self._folder.run_file(self._arm(arm), seed)

    def run_files(self) -> list[tuple[str, int, Path]]:
        """The file of each run that counts, with its arm and seed."""
        files = [(arm, seed, self.run_file(seed, arm)) for seed, arm in self.counted]
        if not files and self.warnings:
            raise BadInput(f"{self.path}: has no run that counts. {self.warnings[0]}")
        if not files or not all(file.exists() for *_, file in files):
            raise BadInput(f"{self.path}: lacks the files of finished runs; run the study with its replays kept")
        return files

    def observed(self, arm: str, values: Mapping[int, float | None], *, surveyed: bool) -> Sample:
        """An arm's values by seed, each with what it rests on: the run's events, and if `surveyed`, its answers too."""
        sample = {}
        for seed, value in values.items():
            if value is not None:
                record = self.counted[seed, arm]
                answers = self._surveyed(record).digest if surveyed else ""
                sample[seed] = Observation(value, (record.digest, answers, value))
        return sample

    def mean(self, arm: str, sample: Sample, scale: Scale, item: str | None = None) -> Estimate:
        """The mean of an arm's observations. `item` is the survey item that they are of, if any."""
        values, distinct = [each.value for each in sample.values()], len(set(sample.values()))
        return Estimate(values, interval(values, scale, n=distinct), self.caveats([arm], len(values) - distinct, item))

    def means(self, name: str) -> dict[str, Estimate]:
        """An outcome's mean in each arm."""
        samples, scale = self._samples(outcome := self._outcomes[name])
        return {arm: self.mean(arm, sample, scale, outcome.item) for arm, sample in samples.items()}

    def caveats(self, arms: Sequence[str], repeats: int, item: str | None = None) -> Caveats:
        """For a figure that is taken from these arms, and from this survey item if any."""
        records = [
            (seed, self.finished[seed, arm]) for seed in self.seeds for arm in arms if (seed, arm) in self.finished
        ]
        left_out = {seed for seed, each in records if each.problem or item in self._surveyed(each).mostly_failed}
        fallbacks = sum(each.fallbacks + self._surveyed(each).failed for _, each in records)
        return Caveats(repeats, len(left_out), fallbacks, total(each.retries for _, each in records))

    def results_sheet(self) -> Sheet:
        varied = {arm.name: arm.varied for arm in self.plan.arms}
        keys = list(dict.fromkeys(key for own in varied.values() for key in own))
        last = ["calls", "tokens", "cost", "fallbacks", "retries", "failed_answers", "flags", "minds", "reason"]
        # A metric such as `residents` may be a setting too.
        figures = [f"{name} (metric)" if name in (*keys, *last, "seed", "arm") else name for name in self.outcomes]
        rows: list[Row] = []
        for (seed, arm), record in self.records.items():
            failed = self._surveyed(record).failed
            reason = f"left out: {record.problem}" if record.problem else record.reason
            rows.append(
                [seed, arm, *map(varied[arm].get, keys), record.status, record.digest or None]
                + [self._value(record, each) for each in self._outcomes.values()]
                + [record.calls, record.tokens, record.cost, record.fallbacks + failed, record.retries, failed]
                + [", ".join(record.flags), record.minds, reason]
            )
        return Sheet(["seed", "arm", *keys, "status", "digest", *figures, *last], rows).rounded()

    def summary_sheet(self) -> Sheet:
        rows = [
            [name, arm, *each.interval, *each.caveats]
            for name in self.outcomes
            for arm, each in self.means(name).items()
        ]
        return Sheet(["outcome", "arm", *Interval._fields, *Caveats._fields], rows).rounded()

    def differences_sheet(self, *, control: str | None = None) -> Sheet:
        control, rows = self._arm(control), []
        for name, outcome in self._outcomes.items():
            samples, scale = self._samples(outcome)
            base = samples.pop(control)
            for arm, sample in samples.items():
                pairs = [(each, base[seed]) for seed, each in sample.items() if seed in base]
                found = paired_interval([one.value - other.value for one, other in pairs], scale, n=len(set(pairs)))
                caveats = self.caveats([arm, control], len(pairs) - found.n, outcome.item)
                identical = sum(one == other for one, other in pairs)
                rows.append([name, arm, control, *found, identical, *caveats])
        columns = ["outcome", "arm", "control", "n", "difference", "low", "high", "identical", *Caveats._fields]
        return Sheet(columns, rows).rounded()

    def effects_sheet(self, *, outcomes: str | Sequence[str] = ()) -> Sheet:
        """Main effects and interactions. The verdicts allow for the number of rows."""
        all_terms, compared = list(terms(self.cells)), list[tuple[str, Comparison]]()
        for name in self.chosen(outcomes):
            samples, scale = self._samples(self._outcomes[name])
            compared += ((name, Comparison.of(term, samples, scale)) for term in all_terms)
        clear, rows = verdicts([each for _, each in compared]), list[Row]()
        for (name, each), verdict in zip(compared, clear, strict=True):
            seeds = len(each.totals)
            caveats = self.caveats(list(each.term.signs), seeds - each.n, self._outcomes[name].item)
            found = *each.interval(), verdict, len(self.seeds) - seeds, each.identical
            rows.append([name, each.term.kind, each.term.name, *found, *caveats])
        columns = ["outcome", "kind", "effect", "n", "difference", "low", "high", "verdict", "missing", "identical"]
        return Sheet([*columns, *Caveats._fields], rows).rounded()

    def effect_sheet(self, contrast: Contrast) -> Sheet:
        """Each arm's mean effect on an item, as the study last worded it. An arm with no treatment has no row."""
        items = {each.name: each for each in self.plan.survey.items} if self.plan.survey else {}
        runs = [(arm, seed, RunFile(file)) for arm, seed, file in self.run_files()]
        effects: dict[str, dict[int, Effect]] = {}
        for arm, seed, run in [each for each in runs if each[2].scenario.get("treatments")] or runs:
            given = [e for e in responses(run) if contrast.wording or items.get(e.item.name, e.item) == e.item]
            effects.setdefault(arm, {})[seed] = effect(run, contrast, given)
            items_asked = {each.item.name: each.item for each in given}
        outcome = Outcome(effect=contrast.item, answer=contrast.answer)
        bounds = outcome.bounds(Survey(items=(items_asked[contrast.item],)))
        columns = ["treated", "controls", "missing", "treated_change", "control_change"]
        columns += ["treated_after", "control_after", "second_hand"]
        rows: list[Row] = []
        for arm, own in effects.items():
            sample = self.observed(arm, {seed: each.effect for seed, each in own.items()}, surveyed=True)
            found = self.mean(arm, sample, scale_of([sample], bounds))
            # The survey may have been put after the study, so its failures are counted in the run files.
            left_out = [each for (_, name), each in self.finished.items() if name == arm and each.problem]
            caveats = found.caveats._replace(
                left_out=found.caveats.left_out + sum(bool(each.problem) for each in own.values()),
                fallbacks=sum(each.fallbacks for each in own.values()) + sum(each.fallbacks for each in left_out),
            )
            known = ([v for each in own.values() if (v := getattr(each, name)) is not None] for name in columns)
            means = [fmean(each) if each else None for each in known]
            first = next(iter(own.values()))
            rows.append([arm, *found.interval, *means, first.design, first.answered_by, *caveats])
        return Sheet(
            ["arm", "seeds", "effect", "low", "high", *columns, "design", "answered_by", *Caveats._fields], rows
        ).rounded()

    @cached_property
    def foremost(self) -> list[str]:
        """The study's own outcomes; or else each metric with a clear effect, and then the first few."""
        if self.plan.outcomes:
            return list(self.plan.outcomes)
        clear = {str(row["outcome"]): None for row in self.effects_sheet().records() if row["verdict"] != "unclear"}
        return list(clear | dict.fromkeys(self.outcomes))[: max(OUTCOMES_SHOWN, len(clear))]

    def headline(self, sheet: Sheet) -> Sheet:
        """The rows about the `foremost` outcomes."""
        return sheet._replace(rows=[row for name in self.foremost for row in sheet.rows if row[0] == name])

    def write_tables(self) -> None:
        for name, sheet in self.sheets.items():
            sheet().save(self.path / f"{name}.csv")

    def _record(self, arm: str, seed: int) -> RunRecord:
        """A run has not finished for the study until it has been surveyed and measured."""
        record, file = self._folder.record(arm, seed), self._folder.run_file(arm, seed)
        if record.status != "finished":
            return record
        if record.lacks(self.plan.outcomes, self.plan.survey):
            return record.model_copy(update={"status": "stopped", "reason": record.reason or "not yet measured"})
        if record.retries is None and file.exists():
            # A record of format 1 does not say how its questions went.
            run, survey = RunFile(file), self.plan.survey
            record = record.with_tally(tally(run)).model_copy(update={"flags": [each.kind for each in flags_of(run)]})
            if survey:
                answers = SurveyRecord.of([each for each in responses(run) if each.item in survey.items])
                record = record.model_copy(update={"responses": {survey.fingerprint: answers}})
        return record

    def _arm(self, name: str | None) -> str:
        if name is not None and name not in self.arms:
            raise BadInput(unknown("arm", name, self.arms))
        return name or self.arms[0]

    def _surveyed(self, record: RunRecord) -> SurveyRecord:
        return record.surveyed(self.plan.survey, self.plan.outcomes)

    def _value(self, record: RunRecord, outcome: Outcome) -> float | None:
        if outcome.item in self._surveyed(record).mostly_failed:
            return None
        return record.value(outcome, self.plan.survey)

    def _samples(self, outcome: Outcome) -> tuple[dict[str, Sample], Scale]:
        """An outcome's observations in each arm, and its scale."""
        values: dict[str, dict[int, float | None]] = {arm: {} for arm in self.arms}
        for (seed, arm), record in self.counted.items():
            values[arm][seed] = self._value(record, outcome)
        samples = {arm: self.observed(arm, own, surveyed=bool(outcome.item)) for arm, own in values.items()}
        return samples, scale_of(samples.values(), outcome.bounds(self.plan.survey))


def scale_of(samples: Iterable[Sample], bounds: Bounds | None) -> Scale:
    return Scale.of((each.value for sample in samples for each in sample.values()), bounds)


def total(counts: Iterable[int | None]) -> int | None:
    """The sum, or None if one of the counts is unknown."""
    listed = list(counts)
    return None if None in listed else sum(filter(None, listed))
