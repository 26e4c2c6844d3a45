"""Doing the runs that a study still lacks, within one budget."""

import warnings
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, product
from pathlib import Path
from typing import NamedTuple, TypeVar

from townsfolk.agents.surveys import SurveyItem
from townsfolk.errors import BadInput
from townsfolk.experiments import estimates
from townsfolk.experiments.coding.coders import Coders
from townsfolk.experiments.studies import functions
from townsfolk.experiments.studies.design import Arm, Design
from townsfolk.experiments.studies.folder import StudyFolder
from townsfolk.experiments.studies.jobs import Job, JobResult
from townsfolk.experiments.studies.records import OUT_OF_BUDGET, RunRecord, spent_since, usage_of
from townsfolk.experiments.studies.results import Results
from townsfolk.experiments.studies.workers import Tasks, Workers, workers_for
from townsfolk.files.io import write_whole
from townsfolk.llm.budget import Spend, left_of
from townsfolk.llm.settings import Limits
from townsfolk.replays.rows import Usage
from townsfolk.replays.writer import whole_file
from townsfolk.runs import commands

R = TypeVar("R", bound=Results)

_RATE_LIMITS = ("requests_per_minute", "tokens_per_minute")
_MIN_CHECKPOINT_CALLS = 100
_CHECKPOINT_SHARE = 0.25
"""A cluster sends a run's file back after that many calls, or after this share of its calls so far if that is more."""


@dataclass(frozen=True, slots=True)
class RunnerOptions:
    """Where a study's runs are made, within what budget, and what is kept of them."""

    invocation: commands.Invocation
    workers: int | None = None
    scheduler: str | None = None
    replays: bool = True
    """Whether to keep the files of finished runs that cost nothing. Those that were paid for are always kept."""
    moved: bool = False
    """Whether a model at another endpoint is the same model, so that its earlier runs can be reused."""


class _Run(NamedTuple):
    seed: int
    arm: Arm
    was_kept: bool
    """Whether it had finished, and had a file, before this invocation. Such a file is never removed."""


def run_study(design: Design, path: Path, options: RunnerOptions, reader: type[R], notify: Callable[[str], None]) -> R:
    """Do the runs that the folder lacks, and write the tables however that ends.

    Returns the folder as `reader` reads it. `notify` is told where anything that gives way to new work is kept.
    """
    _check_ready(design, path, options)
    force = options.invocation.force
    with StudyFolder.locked(path, design, force=force, moved=options.moved, notify=notify) as folder:
        for seed, arm in product(design.seeds, design.arms):
            if force and folder.record(arm.name, seed).problem:
                notify(f"A run that was left out is kept as {folder.set_aside(arm.name, seed)}.")
        try:
            _run_missing(design, folder, options)
        finally:
            (done := reader(path)).write_tables()
    if done.naming_errors:
        raise BadInput(f"{done.naming_errors[0]}\nThe runs are kept; mend the name, and run the study again.")
    return done


def missing_runs(design: Design, folder: StudyFolder, *, replays: bool = False) -> list[_Run]:
    """The runs that have work left, by seed and then by arm. With `replays`, also free ones that have no file."""
    missing = []
    for seed, arm in product(design.seeds, design.arms):
        record = folder.record(arm.name, seed)
        has_file = folder.run_file(arm.name, seed).exists()
        unkept = replays and not record.calls and not has_file
        failed = record.surveyed(design.survey, design.outcomes).failed
        unmeasured = failed or record.lacks(design.outcomes, design.survey)
        if record.status != "finished" or unmeasured or unkept:
            missing.append(_Run(seed, arm, has_file and record.status == "finished"))
    return missing


def estimate(design: Design, folder: StudyFolder, *, progress: bool) -> list[Usage]:
    """What the missing runs would use, by purpose. Each arm's first missing seed stands for all of its others."""
    usage: dict[str, list[Usage]] = {}
    missing, survey = missing_runs(design, folder), design.survey
    items = survey.items * max(len(survey.at), 1) if survey else ()
    if design.codebooks:
        warnings.warn("this leaves out coding: one call for each passage and coder.", stacklevel=2)
    for arm in design.arms:
        if (seeds := [run.seed for run in missing if run.arm is arm]) and arm.seating.models():
            played = sum(folder.record(arm.name, seed).status == "finished" for seed in seeds)
            for each in estimates.estimate(arm.scenario, seeds[0], arm.options, progress=progress, survey=items):
                times = len(seeds) if each.purpose == SurveyItem.purpose else len(seeds) - played
                usage.setdefault(each.purpose, []).extend([each] * times)
    return [Usage.total(purpose, parts) for purpose, parts in sorted(usage.items())]


def _check_ready(design: Design, path: Path, options: RunnerOptions) -> None:
    if options.workers is not None and (options.workers < 1 or options.scheduler):
        raise BadInput("give either 1 or more workers, or a scheduler, which has its own")
    if options.scheduler and any(arm.version.needs_this_process for arm in design.arms):
        raise BadInput("a cluster cannot import what a notebook or the main script defines; move it into a module")
    found: set[str] = set()
    for book in () if options.scheduler else design.codebooks:
        Coders(book, options.invocation.limits).check_ready()
    # A cluster's workers have their own keys and code.
    for arm in () if options.scheduler else design.arms:
        commands.check_ready(arm.seating, options.invocation.access(None, arm.seating), options.invocation.limits)
        # A study that is there already may need nothing more from its agents.
        if not path.exists():
            commands.check_agents(arm.seating, known=found)
            found.update(arm.seating.remote_agents())


def _run_missing(design: Design, folder: StudyFolder, options: RunnerOptions) -> None:
    from loky import cpu_count

    if not (missing := missing_runs(design, folder, replays=options.replays)):
        return
    for seed, arm, _ in missing:
        record = folder.record(arm.name, seed)
        if record.status == "finished" and record.calls and not folder.run_file(arm.name, seed).exists():
            raise BadInput(
                f"{folder.run_file(arm.name, seed)}: is gone, and would have to be bought again; "
                "put it back, or choose another folder"
            )
    count = 1 if any(arm.version.needs_this_process for arm in design.arms) else options.workers or cpu_count()
    total = len(design.seeds) * len(design.arms)
    with (
        _recording_interruption(folder, missing),
        workers_for(min(count, len(missing)), options.scheduler) as workers,
        _progress(total, total - len(missing), shown=options.invocation.progress) as advance,
    ):
        (runner := _Runner(design, folder, options, workers, advance)).run(missing)
    if runner.faults:
        name, fault = runner.faults[0]
        mend = "The runs are kept; mend the function, and run the study again."
        raise BadInput(f"outcomes, {name}: {fault}\n{mend}") from fault.__cause__


@contextmanager
def _recording_interruption(folder: StudyFolder, runs: list[_Run]) -> Iterator[None]:
    """If the study is interrupted, record what the runs under way had spent, so that the tables show it."""
    try:
        yield
    except BaseException:
        for seed, arm, _ in runs:
            path = folder.run_file(arm.name, seed)
            if path.exists() and folder.record(arm.name, seed).status != "finished":
                folder.save_record(
                    arm.name, seed, RunRecord(status="stopped", reason="interrupted").with_usage(usage_of(path))
                )
        raise


class _Runner:
    """Hands runs to the workers, stores what comes back, and keeps count of the budget."""

    def __init__(
        self, design: Design, folder: StudyFolder, options: RunnerOptions, workers: Workers, advance: Callable[[], None]
    ) -> None:
        self._design = design
        self._folder = folder
        self._options = options
        self._workers = workers
        self._advance = advance
        self._spent = Spend()
        self.faults: list[tuple[str, BadInput]] = []
        """Of the user's functions, each with its outcome's name."""
        self._paying = {arm.name for arm in design.arms if arm.seating.makes_calls() or design.codebooks}

    def run(self, runs: list[_Run]) -> None:
        """Under a budget a seed's arms share what is left, and the next seed waits until all of them are over."""
        limits = self._options.invocation.limits
        if limits == Limits(limits.concurrency) or not self._paying:
            self._run_batch(runs, limits)
            return
        for _, group in groupby(runs, lambda run: run.seed):
            arms = list(group)
            paying = sum(run.arm.name in self._paying for run in arms)
            # One that has used up its share goes on with what the others have left.
            short = self._run_batch(arms, left_of(limits, self._spent, max(paying, 1)))
            if any(self._run_batch([run], left_of(limits, self._spent)) for run in short):
                return

    def _run_batch(self, runs: list[_Run], each: Limits) -> list[_Run]:
        """Make these runs in parallel, each within the same limits, and return those that ran out of budget.

        What a run has spent is read from its file, which outlives a worker.
        """
        first: dict[int, Usage] = {}
        latest: dict[int, Usage] = {}
        calling = sum(run.arm.name in self._paying for run in runs)

        def job(at: int) -> Job:
            now = latest[at] = self._usage(runs[at])
            left = left_of(each, spent_since(first.setdefault(at, now), now))
            if not self._workers.share_disk:
                calls = max(_MIN_CHECKPOINT_CALLS, int(now.calls * _CHECKPOINT_SHARE))
                left = replace(left, max_calls=calls if left.max_calls is None else min(calls, left.max_calls))
            return self._job(runs[at], left, calling)

        short = []
        tasks: Tasks[int] = deque((at, partial(job, at)) for at in range(len(runs)))
        for at, result in self._workers.run(tasks):
            record = result.record
            if record.status == "failed" and not result.file:
                record = record.with_usage(self._usage(runs[at]))
            ran_out = record.reason == OUT_OF_BUDGET
            self._save(runs[at], replace(result, record=record))
            if ran_out and not self._workers.share_disk and record.calls > latest[at].calls:
                tasks.appendleft((at, partial(job, at)))
                continue
            self._spent += spent_since(first[at], record)
            if ran_out:
                short.append(at)
            else:
                self._advance()
        return [runs[at] for at in sorted(short)]

    def _usage(self, run: _Run) -> Usage:
        return usage_of(self._folder.run_file(run.arm.name, run.seed))

    def _job(self, run: _Run, limits: Limits, calling: int) -> Job:
        """`calling` is how many runs of the batch call models. Those that go at once share the limits per minute."""
        scenario = run.arm.spec.scenario.model_dump(mode="json")
        for model, key in product([scenario["llm"], *scenario["players"].values()], _RATE_LIMITS):
            if model[key] and calling:
                model[key] = max(model[key] // min(calling, self._workers.capacity()), 1)
        path, shared = self._folder.run_file(run.arm.name, run.seed), self._workers.share_disk
        return Job(
            name=run.arm.spec.name,
            scenario=scenario,
            seed=run.seed,
            outcomes=self._design.outcomes,
            survey=self._design.survey,
            limits=limits,
            allow=self._options.invocation.allow,
            version=run.arm.version,
            keep_file=self._options.replays or bool(self._design.functions),
            scored=bool(self._design.lineups),
            path=path.resolve() if shared else None,
            file=None if shared or not path.exists() else whole_file(path),
        )

    def _save(self, run: _Run, result: JobResult) -> None:
        """Store a job's result, with what earlier jobs had measured in the same run."""
        path, before = self._folder.run_file(run.arm.name, run.seed), self._folder.record(run.arm.name, run.seed)
        if result.file:
            write_whole(path, result.file)
        record = result.record
        if before.status == "finished" and record.status != "finished":
            # Only a new outcome or survey is unfinished, and will be tried again.
            record = before.model_copy(update=record.model_dump(include={"reason", "calls", "tokens", "cost"}))
        kept = {
            "figures": before.figures | record.figures,
            "surveys": sorted({*before.surveys, *record.surveys}),
            "responses": before.responses | record.responses,
        }
        self._folder.save_record(run.arm.name, run.seed, record := record.model_copy(update=kept))
        if result.record.status == "finished":
            self._apply_functions(run, record)
        if record.status == "finished" and not (self._options.replays or record.calls or run.was_kept):
            path.unlink(missing_ok=True)

    def _apply_functions(self, run: _Run, record: RunRecord) -> None:
        """Store the value of each of the user's functions that the run lacks."""
        for name, function in self._design.functions.items():
            if (key := self._design.outcomes[name].key(None)) not in record.figures:
                try:
                    record.figures[key] = functions.measure(function, self._folder.run_file(run.arm.name, run.seed))
                except BadInput as fault:
                    self.faults.append((name, fault))
                    record.reason = f"{name}: {fault}"
                self._folder.save_record(run.arm.name, run.seed, record)


@contextmanager
def _progress(total: int, done: int, *, shown: bool) -> Iterator[Callable[[], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = "runs", BarColumn(24), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), disable=not shown, redirect_stdout=False) as bar:
        yield partial(bar.advance, bar.add_task("", total=total, completed=done))
