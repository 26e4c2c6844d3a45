"""One run of a study, as a worker does it. All that goes out and comes back is plain data."""

import tempfile
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from townsfolk.errors import BadInput, BudgetSpent, Stopped, TownsfolkError
from townsfolk.experiments import questioning, reading
from townsfolk.experiments.fallbacks import tally
from townsfolk.experiments.studies import coded
from townsfolk.experiments.studies.design import flattened
from townsfolk.experiments.studies.outcomes import Outcome, Survey
from townsfolk.experiments.studies.records import (
    OUT_OF_BUDGET,
    RunRecord,
    SeatRecord,
    SurveyRecord,
    spent_since,
    usage_of,
)
from townsfolk.experiments.studies.versions import Version, load_current
from townsfolk.files.sources import IN_MAIN
from townsfolk.llm.access import Access
from townsfolk.llm.budget import left_of
from townsfolk.llm.settings import Limits
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Usage
from townsfolk.runs import commands
from townsfolk.runs.changes import CONNECTION
from townsfolk.runs.execution import Execution
from townsfolk.runs.players import ExternalIO
from townsfolk.runs.scenarios import Options, checked
from townsfolk.runs.seating import SeatAssignment, is_outside
from townsfolk.runs.spec import RunSpec
from townsfolk.worlds.world import load_world


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """All that a worker needs to make one run and measure it."""

    name: str
    scenario: dict[str, Any]
    """Resolved, so that it needs no file."""
    seed: int
    outcomes: Mapping[str, Outcome]
    survey: Survey | None
    limits: Limits
    keep_file: bool
    """Whether the file of a finished run is wanted even if nothing in it was paid for."""
    scored: bool
    """Whether each seat's score is wanted."""
    path: Path | None = None
    """Where the run file is to be, for a worker on the same disk."""
    file: bytes | None = field(default=None, repr=False)
    """The run file so far, for a worker on another disk."""
    version: Version
    allow: frozenset[str] = frozenset()
    """What the user gave to `--allow`."""


@dataclass(frozen=True, slots=True)
class JobResult:
    record: RunRecord
    file: bytes | None = field(default=None, repr=False)


def run_job(job: Job) -> JobResult:
    """Start the run, or go on with it. Whatever goes wrong is in the result."""
    if job.path:
        return _run_at(job.path, job)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.db")
        if job.file:
            path.write_bytes(job.file)
        result = _run_at(path, job)
        wanted = path.exists() and (job.keep_file or result.record.calls or result.record.status != "finished")
        return replace(result, file=path.read_bytes() if wanted else None)


def _run_at(path: Path, job: Job) -> JobResult:
    try:
        record = _finish(path, job)
    except BudgetSpent:
        record = RunRecord(status="stopped", reason=OUT_OF_BUDGET)
    except Stopped as stop:
        record = RunRecord(status="stopped", reason=str(stop))
    except Exception as error:
        plain = isinstance(error, TownsfolkError)
        record = RunRecord(
            status="failed", reason=str(error) if plain else traceback.format_exception_only(error)[-1].strip()
        )
    return JobResult(record.with_usage(usage_of(path)) if path.exists() else record)


def _spec(job: Job) -> RunSpec:
    """The run to make. Raises `BadInput` if this process would make it with other code than the study's."""

    def load() -> RunSpec:
        world = load_world(job.scenario["world"])
        return RunSpec(job.name, world, checked(world, job.scenario, job.name), job.seed)

    spec, version = load_current(load)
    # What a notebook defines cannot be edited while the study runs, but may change its own variables.
    if changed := [name for name in version.changed_code(job.version) if not name.startswith(IN_MAIN)]:
        raise BadInput(
            f"the code of {', '.join(changed)} is not what the study began with; "
            "it was edited since, or the worker has another version"
        )
    return spec


def _finish(path: Path, job: Job) -> RunRecord:
    """Take the run to its end, put the survey, and measure the outcomes."""
    spec, before = _spec(job), usage_of(path)
    world = spec.world
    if not path.exists() and _needs_no_file(job, SeatAssignment(spec.scenario, world)):
        record = _in_memory(spec)
        # Which kinds of question fell back can only be read from a file.
        if not record.fallbacks:
            return record
    # Only the endpoints and code that the user's scenario names are allowed, whatever a resumed file names.
    invocation = commands.Invocation(
        Options(),
        job.limits,
        job.allow,
        named=SeatAssignment(spec.scenario, world).outside_names(),
        external_io=ExternalIO(),
        checks_agents=False,
    )
    connection = {key: value for key, value in flattened(job.scenario).items() if CONNECTION.match(key)}
    again, reason = replace(invocation, options=Options(connection)), None
    if not path.exists():
        reason = commands.record(spec, path, invocation).stop
    elif RunFile(path).progress.status != "finished":
        reason = commands.resume(path, again).stop
    if reason:
        raise reason
    replay, responses = RunFile(path), []
    if survey := job.survey:
        # A game may be over before a survey's time, and is then surveyed at its end.
        ticks = [min(tick, replay.progress.ticks) for tick in survey.ticks(spec.scenario)]
        again = replace(again, limits=left_of(job.limits, spent_since(before, usage_of(path))))
        responses = questioning.survey(replay, survey.items, ticks or [None], None, again)
    figures, coding = coded.measure(
        job.outcomes.values(), replay, left_of(job.limits, spent_since(before, usage_of(path)))
    )
    for each in job.outcomes.values():
        if not (each.metric or each.function or each.code):
            figures[each.key(survey)] = each.measure(replay, responses)
    return RunRecord(
        status="finished",
        digest=replay.progress.digest,
        minds=replay.header.minds,
        metrics=replay.progress.metrics,
        flags=[flag.kind for flag in reading.flags_of(replay)],
        figures=figures,
        surveys=[survey.fingerprint] if survey else [],
        responses=coding | ({survey.fingerprint: SurveyRecord.of(responses)} if survey else {}),
        seats=_seats(replay) if job.scored else {},
    ).with_tally(tally(replay))


def _needs_no_file(job: Job, seating: SeatAssignment) -> bool:
    """True if nothing would be read from the run's file, and nothing in it would be paid for."""
    read = job.keep_file or job.scored or job.survey or not all(each.metric for each in job.outcomes.values())
    outside = seating.uses_tools() or any(is_outside(seating.player(seat)) for seat in seating.scenario.cast)
    return not (read or seating.models() or outside)


def _in_memory(spec: RunSpec) -> RunRecord:
    with Execution(spec, Access(None, frozenset(spec.scenario.all_code())), Limits()) as execution:
        execution.seat_players()
        execution.run_to_end()
    recorder = execution.recorder
    metrics, minds = dict(execution.judge.metrics()), spec.header().minds
    return RunRecord(
        status="finished", digest=recorder.digest, minds=minds, metrics=metrics, fallbacks=recorder.fallbacks, retries=0
    )


def _seats(replay: RunFile) -> dict[str, SeatRecord]:
    if (scoring := reading.findings_of(replay).scoring) is None:
        return {}
    usage = {each.purpose: each for each in replay.usage("seat")}
    return {
        seat: SeatRecord(score=score.value, figures=dict(score.figures), **usage.get(seat, Usage(seat))._asdict())
        for seat, score in scoring.scores(replay).items()
    }
