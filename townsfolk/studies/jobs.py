"""One run of a study, as a worker does it. All that goes out and comes back is plain data."""

import tempfile
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from townsfolk.analysis.meanings import SIMILARITY
from townsfolk.analysis.trace import trace
from townsfolk.errors import BadInput, TownsfolkError
from townsfolk.llm.settings import Limits
from townsfolk.replays.reader import Replay
from townsfolk.replays.rows import Usage
from townsfolk.runs import commands, reading
from townsfolk.runs.lineup import Lineup
from townsfolk.runs.scenarios import Options, checked
from townsfolk.runs.script import CONNECTION, Script
from townsfolk.studies.design import Outcome, flattened
from townsfolk.version import __version__
from townsfolk.worlds.world import find_world

Status = Literal["finished", "stopped", "failed", "not run"]
OUT_OF_BUDGET = "the study's budget is spent"


class Record(BaseModel):
    """What a study keeps of a run, besides any file."""

    status: Status
    reason: str = ""
    digest: str = ""
    minds: str = ""
    calls: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    fallbacks: int = 0
    metrics: dict[str, float | int | None] = {}
    traces: dict[str, int] = {}
    """How many had heard, by the outcome as JSON."""

    def lacks(self, outcomes: Mapping[str, Outcome]) -> list[Outcome]:
        return [each for each in outcomes.values() if each.trace and each.model_dump_json() not in self.traces]

    def having_used(self, usage: Usage) -> "Record":
        return self.model_copy(update={name: getattr(usage, name) for name in ("calls", "tokens", "cost", "fallbacks")})

    def value(self, outcome: Outcome) -> float | None:
        return self.metrics.get(outcome.metric) if outcome.metric else self.traces.get(outcome.model_dump_json())


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    name: str
    scenario: dict[str, Any]
    """Resolved, so that it needs no file."""
    seed: int
    outcomes: Mapping[str, Outcome]
    limits: Limits
    keep: bool
    """Whether the file of a run that has finished is wanted."""
    path: Path | None = None
    """Where the run file is to be, for a worker on the same disk."""
    file: bytes | None = field(default=None, repr=False)
    """For any other: the run so far."""
    version: str = __version__


@dataclass(frozen=True, slots=True)
class Result:
    record: Record
    file: bytes | None = field(default=None, repr=False)


def work(job: Job) -> Result:
    """Start the run, or go on with it. Whatever goes wrong is in the result."""
    if job.version != __version__:
        reason = f"the worker has Townsfolk {__version__}, and the study {job.version}; install the same on both"
        return Result(Record(status="failed", reason=reason))
    if job.path:
        return _work_at(job.path, job)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.db")
        if job.file:
            path.write_bytes(job.file)
        result = _work_at(path, job)
        wanted = path.exists() and (job.keep or result.record.status != "finished")
        return replace(result, file=path.read_bytes() if wanted else None)


def _work_at(path: Path, job: Job) -> Result:
    try:
        reason = _execute(path, job)
        record = Record(status="stopped", reason=reason) if reason else _finished(Replay(path), job.outcomes)
    except Exception as error:
        plain = isinstance(error, TownsfolkError)
        record = Record(
            status="failed", reason=str(error) if plain else traceback.format_exception_only(error)[-1].strip()
        )
    return Result(record.having_used(usage_of(path)))


def _execute(path: Path, job: Job) -> str | None:
    world = find_world(job.scenario["world"])
    script = Script(job.name, world, checked(world, job.scenario, job.name), job.seed)
    # The scenario is the user's own word, though the file that is resumed may not be.
    how = commands.Invocation(Options(), job.limits, Lineup(script.scenario, world).outside_names(), guests={})
    if not path.exists():
        return commands.record(script, path, how)[1]
    if Replay(path).progress.status == "finished":
        return None
    connection = {key: value for key, value in flattened(job.scenario).items() if CONNECTION.match(key)}
    return commands.resume(path, replace(how, options=Options(connection)))[1]


def _finished(replay: Replay, outcomes: Mapping[str, Outcome]) -> Record:
    progress, traces = replay.progress, {}
    for each in outcomes.values():
        if each.trace:
            # A game may be over before the time that is asked for, and by then nobody more has heard.
            until = min(replay.clock.parse(each.at), progress.ticks) if each.at else progress.ticks
            claim = reading.claim(replay, each.trace, each.by, SIMILARITY)
            traces[each.model_dump_json()] = len(trace(replay, each.trace, until, claim).knowers)
    return Record(
        status="finished", digest=progress.digest, minds=replay.header.minds, metrics=progress.metrics, traces=traces
    )


def usage_of(path: Path) -> Usage:
    """Interviews are no part of the run."""
    try:
        return Usage.total("", [each for each in Replay(path).usage() if each.purpose != "interview"])
    except BadInput:
        return Usage("")
