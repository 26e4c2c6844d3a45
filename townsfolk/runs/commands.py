"""Starting, resuming and forking: each is an execution with its own past and its own file."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from townsfolk.agents.human.console import Console
from townsfolk.agents.questions import Question
from townsfolk.errors import BadInput, Stopped, TownsfolkError, unknown
from townsfolk.files.components import configured
from townsfolk.files.io import File, check_writable
from townsfolk.files.validation import located, validate
from townsfolk.llm.access import Access
from townsfolk.llm.gateway import no_price
from townsfolk.llm.prices import has_price
from townsfolk.llm.settings import Limits, ModelSettings
from townsfolk.replays import schema
from townsfolk.replays.answers import CallCache
from townsfolk.replays.cutting import cut, drop_spares, has_stored_ask, inherit, undo
from townsfolk.replays.past import RecordedHistory
from townsfolk.replays.reader import RunFile
from townsfolk.replays.replacing import replacing
from townsfolk.replays.rows import LOG_MISSING, Header
from townsfolk.replays.writer import Writer, describe_run
from townsfolk.runs.changes import CONNECTION, changed, check_model_plays, check_someone_is_asked
from townsfolk.runs.execution import Execution
from townsfolk.runs.in_memory import unrecorded
from townsfolk.runs.languages import warn_of_language
from townsfolk.runs.players import ExternalIO
from townsfolk.runs.progress import progress_bar
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.runs.seating import SeatAssignment, a2a, is_code, tools
from townsfolk.runs.spec import RunSpec, warn_of_doubts
from townsfolk.sim.clock import Time
from townsfolk.sim.engine import Simulation
from townsfolk.sim.garbage import collecting_rarely
from townsfolk.sim.players import Player
from townsfolk.sim.values import subclasses


@dataclass(frozen=True, slots=True)
class Invocation:
    """How the user wants this execution done. None of it is recorded."""

    options: Options
    limits: Limits
    allow: frozenset[str] = frozenset()
    force: bool = False
    progress: bool = False
    external_io: ExternalIO = field(default_factory=lambda: ExternalIO(Console()))
    pause_at: int | None = None
    checks_agents: bool = True
    """Off in a study's runs, where an agent that has gone down stops a run and is no bad input."""
    named: frozenset[str] = frozenset()
    """What the user's own scenario names, for resuming a run that was made from it."""

    def access(self, recorded: SeatAssignment | None, wanted: SeatAssignment) -> Access:
        """The user has named what they allow, what they typed, and whatever the run file did not already hold."""
        typed = [
            value for value in (*self.options.seats.values(), *self.options.settings.values()) if isinstance(value, str)
        ]
        named = wanted.outside_names() - (recorded.outside_names() if recorded else frozenset())
        named |= {name.rstrip("/") for name in (*self.allow, *self.named, *typed)}
        # A variable left in a shell profile must not redirect a key that belongs to the recorded endpoint.
        llm = wanted.scenario.llm
        ambient = None if llm.api_key_env or llm.base_url in named else os.environ.get("OPENAI_BASE_URL")
        url = self.options.as_settings().get("llm.base_url") or ambient
        if not (url and wanted.models()):
            return Access(None, named, self.allow)
        return Access(validate(ModelSettings, {"base_url": url}, "the endpoint").base_url, named, self.allow)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, after which the run in `path` can be resumed."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} can be resumed")
        self.path = path


class Outcome(NamedTuple):
    path: Path
    stop: Stopped | None = None
    """Why the run stopped, if it did. A full disk keeps that reason out of the file."""
    code: frozenset[str] = frozenset()
    """The `python:` names that the user has allowed or named."""


def start(given: File, seed: int, out: Path | None, invocation: Invocation) -> Outcome:
    spec = spec_for(given, seed, invocation.options)
    check_model_plays(spec.seating_at(), invocation.options.model)
    warn_of_language(spec.seating_at())
    warn_of_doubts([spec])
    return record(spec, out, invocation)


def spec_for(given: File, seed: int, options: Options) -> RunSpec:
    check_seed(seed)
    return RunSpec(*resolve(given, options), seed)


def check_seed(seed: object) -> None:
    if isinstance(seed, bool) or not isinstance(seed, int) or not 0 <= seed < 2**63:
        raise BadInput(f"the seed must be a whole number from 0 up, not {seed!r}")


def record(spec: RunSpec, out: Path | None, invocation: Invocation) -> Outcome:
    with new_run(spec, out, invocation) as (execution, writer):
        return _go_on(execution, writer, invocation)


@contextmanager
def new_run(
    spec: RunSpec, out: Path | None, invocation: Invocation, engine: type[Simulation] = Simulation
) -> Iterator[tuple[Execution, Writer]]:
    """An execution at its first tick, with a file of its own and no players yet."""
    seating = spec.seating_at()
    access = invocation.access(None, seating)
    check_ready(seating, access, invocation.limits)
    if invocation.checks_agents:
        check_agents(seating)
    execution = Execution(spec, access, invocation.limits, engine=engine)
    with _new_file(out or free_name(spec.name), force=invocation.force) as writer:
        with writer.creating() as connection:
            _describe(connection, spec, spec.header())
        _attach(execution, writer)
        yield execution, writer


def resume(path: Path, invocation: Invocation) -> Outcome:
    RunFile(path)  # What is no run file is refused before a lock is put beside it.
    with closing(Writer(path)) as writer:
        run_file = RunFile(path)
        run_file.check_whole()
        if run_file.progress.reason == LOG_MISSING:
            raise BadInput(f"{path}: {LOG_MISSING}; copy that too, or else fork this file where it ends")
        recorded, now = RunSpec.of(run_file), run_file.progress.ticks
        unanswered = all(each.calls == each.unanswered for each in run_file.usage())
        spec, access = _as_invoked(recorded, now, {}, invocation, unanswered=unanswered)
        if run_file.progress.status == "finished" and spec.scenario.horizon in (None, recorded.scenario.horizon):
            if not all(CONNECTION.match(each.target) for each in spec.changes[len(recorded.changes) :]):
                raise BadInput(f"{path} is finished, so nothing is left to change; extend it, or fork it")
            return Outcome(path)
        execution = _caught_up(spec, run_file, now, len(recorded.changes), access, invocation)
        writer.upgrade(run_file)
        with writer.transaction() as connection:
            cut(connection, now, execution.recorder.digest, len(recorded.changes))
            drop_spares(connection, _moved(recorded, spec))
            played = {"players": spec.players(), "lineup": spec.lineup()}
            _describe(connection, spec, run_file.header.model_copy(update=played))
        _attach(execution, writer)
        return _go_on(execution, writer, invocation)


def fork(path: Path, at: Time, out: Path | None, tell: Mapping[str, str], invocation: Invocation) -> Outcome:
    parent = RunFile(path)
    parent.check_whole()
    tick = parent.tick(at)
    whole = RunSpec.of(parent)
    recorded = whole.until(tick)
    spec, access = _as_invoked(recorded, tick, tell, invocation)
    access.check_allowed(spec.seating_at().scenario.all_code())
    check_someone_is_asked(parent, tick, recorded, spec)
    out = out or free_name(f"{path.stem}-fork")
    if out.exists() and out.samefile(path):
        raise BadInput(f"{out}: a fork cannot take its parent's place; choose another name")
    check_writable(out, force=invocation.force, is_run=True)
    execution = _caught_up(spec, parent, tick, len(recorded.changes), access, invocation)
    with _new_file(out, force=invocation.force) as writer:
        with writer.creating(parent) as connection:
            cut(connection, tick, execution.recorder.digest, len(recorded.changes))
            inherit(connection, tick)
            drop_spares(connection, {*_moved(recorded, spec), *_moved(whole, spec)})
            _describe(connection, spec, spec.header(parent.progress.digest, tick))
        _attach(execution, writer)
        return _go_on(execution, writer, invocation)


def save_stopped(execution: Execution, writer: Writer, reason: str) -> None:
    """Record that a run has stopped. A spell of unusable replies that led up to it is taken back, to be asked again."""
    with suppress(Stopped):
        execution.recorder.stop(reason, execution.judge.metrics(), execution.simulation.answered_early())
        if failed := execution.gateway.brake.spell():
            with writer.transaction() as connection:
                undo(connection, failed)


def _as_invoked(
    recorded: RunSpec, tick: int, tell: Mapping[str, str], invocation: Invocation, *, unanswered: bool = False
) -> tuple[RunSpec, Access]:
    """The run with the user's changes, among them any other endpoint for its main model."""
    options = invocation.options
    spec = changed(recorded, tick, replace(options, base_url=None), tell, unanswered=unanswered)
    access = invocation.access(recorded.seating_at(), spec.seating_at())
    if access.base_url and any(
        each.base_url == spec.seating_at().scenario.llm.base_url for each in spec.seating_at().models()
    ):
        spec = changed(spec, tick, Options(base_url=access.base_url), {}, unanswered=unanswered)
    known = recorded.seating_at().outside_names()
    check_agents(spec.seating_at(), known)
    if spec.changes != recorded.changes or spec.seating_at().scenario.all_code():
        check_code(spec.seating_at(), access)
    warn_of_language(spec.seating_at())
    return spec, access


def _moved(before: RunSpec, after: RunSpec) -> list[str]:
    """The seats whose models are now at other endpoints, where the same name may mean another model."""
    old, new = before.seating_at(), after.seating_at()
    return [seat for seat in new.scenario.all_seats if old.endpoints(seat) not in (set(), new.endpoints(seat))]


@collecting_rarely()
def _caught_up(
    spec: RunSpec, run_file: RunFile, tick: int, changes: int, access: Access, invocation: Invocation
) -> Execution:
    past = RecordedHistory(run_file, tick, changes, rules=spec.world.version)
    execution = Execution(spec, access, invocation.limits, past)
    with progress_bar(execution, shown=invocation.progress, transient=True):
        execution.catch_up()
    return execution


@contextmanager
def _new_file(path: Path, *, force: bool) -> Iterator[Writer]:
    with closing(Writer(path)) as writer:
        check_writable(path, force=force, is_run=True)
        with replacing(path):
            try:
                yield writer
            finally:
                writer.release_file()


def _describe(connection: Connection, spec: RunSpec, header: Header) -> None:
    describe_run(connection, header, spec.scenario.model_dump(mode="json"), list(spec.changes))


def _attach(execution: Execution, writer: Writer) -> None:
    """From here on, the execution writes to the file, and finds in it any answers to the asks to come."""
    is_open = (schema.calls.c.ask >= 0) & (schema.calls.c.call >= 0) & ~has_stored_ask(schema.calls)
    answers = execution.gateway.answers = CallCache(RunFile(writer.path), writer, is_open)
    execution.recorder.write_to(writer, answers, len(execution.spec.changes))


@collecting_rarely()
def _go_on(execution: Execution, writer: Writer, invocation: Invocation) -> Outcome:
    code = frozenset(filter(is_code, execution.gateway.access.named))
    try:
        with execution, progress_bar(execution, shown=invocation.progress and not execution.seating.people()):
            execution.seat_players(invocation.external_io)
            execution.run_to_end(invocation.pause_at)
    except Stopped as stop:
        save_stopped(execution, writer, str(stop))
        return Outcome(writer.path, stop, code)
    except KeyboardInterrupt:
        save_stopped(execution, writer, "it was interrupted")
        raise Interrupted(writer.path) from None
    except Exception as error:
        with suppress(Exception):  # A judge that has raised may have no metrics to give.
            save_stopped(execution, writer, str(error) or type(error).__name__)
        if not isinstance(error, TownsfolkError):
            error.add_note(f"{writer.path} keeps every answer so far. Once this is mended, it can be resumed.")
        raise
    return Outcome(writer.path, None, code)


def check_ready(seating: SeatAssignment, access: Access, limits: Limits) -> None:
    """What would stop a run at its first call is refused before there is a file."""
    for model in seating.models():
        check_model(model, seating.scenario.llm, access, limits)
    check_code(seating, access)
    seating.world.preflight(seating.scenario)
    if seating.uses_tools():
        tools().check_ready(seating.scenario, access)


def check_model(model: ModelSettings, main: ModelSettings, access: Access, limits: Limits) -> None:
    if limits.max_cost is not None and not has_price(model):
        raise BadInput(no_price(model))
    try:
        access.address(model, main)
    except Stopped as stop:
        raise BadInput(str(stop)) from None


def check_code(seating: SeatAssignment, access: Access) -> None:
    """Load those of the user's classes that they have named, and check that the agents can be made of them."""
    scenario = seating.scenario
    for name in scenario.seats.values():
        if is_code(name) and name in access.named:
            configured(name, scenario.python, Player)
    code = [*scenario.agent.all_code(), *filter(is_code, [scenario.memory.embedder or ""])]
    agents = list(filter(seating.has_mind, scenario.cast))
    if agents and access.named.issuperset(code):
        factory = unrecorded(seating, access)
        with located("agent"):
            for seat in {agents[0], *scenario.agent.seats}:
                factory.generative(seat)
        purposes = [*seating.world.purposes, *(each.purpose for each in subclasses(Question) if each.template)]
        if strays := [purpose for purpose in scenario.minds if purpose not in purposes]:
            raise BadInput(f"minds.{strays[0]}: {unknown('kind of question', strays[0], purposes)}")


def check_agents(seating: SeatAssignment, known: Collection[str] = ()) -> None:
    """A remote agent that cannot be found is refused before it is written into a file, unless it is `known`."""
    if names := seating.remote_agents():
        a2a().check_tokens(names)
    for name in names:
        if name not in known:
            a2a().check_reachable(name, seating.world.name)


def free_name(stem: str) -> Path:
    names = (Path(f"{stem}.db" if number == 1 else f"{stem}-{number}.db") for number in count(1))
    return next(name for name in names if not name.exists())
