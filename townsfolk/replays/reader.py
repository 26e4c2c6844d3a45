"""Reading a run file, even while it is being written. Nothing here executes a judge or changes the file."""

import json
import shutil
import sqlite3
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError
from sqlalchemy import ColumnElement, Executable, Table, func, select, text, tuple_
from sqlalchemy.exc import DBAPIError

from townsfolk.errors import BadInput
from townsfolk.replays import schema
from townsfolk.replays.database import copy_database, lacks_its_log, migrate, reading, writing_engine
from townsfolk.replays.rows import (
    LOG_MISSING,
    AskRow,
    CallRow,
    Change,
    EventRow,
    Header,
    InterviewRow,
    MemoryRow,
    Progress,
    RetrievalRow,
    StateRow,
    StoredAction,
    Usage,
)
from townsfolk.sim.clock import Time
from townsfolk.text.names import lookup
from townsfolk.text.words import one_line

_PAGE = 20_000


class RunFile:
    """A run as far as it had got when it was opened. A file of an older format is read through a migrated copy."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise BadInput(f"{path}: no such run file")
        self._file = path.absolute()
        self._copy: Path | None = None
        self._copied: list[tuple[int, int]] = []
        self._open()
        try:
            (run,) = self._rows(select(schema.run))
            self.header = Header.model_validate_json(run.header)
            self.scenario: dict[str, Any] = json.loads(run.scenario)
            reason = LOG_MISSING if run.status != "finished" and lacks_its_log(path) else run.reason
            self.progress = Progress(run.status, reason, run.ticks, run.digest, json.loads(run.metrics))
        except (ValueError, ValidationError):
            raise BadInput(f"{path}: holds no run; it is damaged, or belongs to another program") from None
        self.clock = self.header.clock

    @property
    def is_old(self) -> bool:
        """Whether the file is of an earlier format."""
        return self._copy is not None

    def copy_to(self, target: Path) -> None:
        """Write the run, in the latest format, to another file."""
        copy_database(self._copy or self._file, target)

    def check_whole(self) -> None:
        """Raise `BadInput` for a file that is torn, as a copy made in the middle of a write may be."""
        if (found := self._rows(text("PRAGMA quick_check(1)"))[0][0]) != "ok":
            raise BadInput(
                f"{self.path}: is damaged ({one_line(found)}); if it is a copy, make it again, "
                "with any file beside it that ends in -journal or -wal"
            )

    def seat(self, typed: str) -> str:
        return lookup("seat", typed, self.header.seats)

    def tick(self, at: Time | None) -> int:
        """The tick that a user means, which the run must have reached; with none, its end."""
        end = self.progress.ticks
        tick = end if at is None else self.clock.parse(at)
        if tick > end:
            raise BadInput(f'"{at}" is after the end of {self.path}, which is {self.clock.label(end)}')
        return tick

    def changes(self) -> list[Change]:
        return [Change(r.tick, r.kind, r.target, json.loads(r.value)) for r in self.pages(schema.changes)]

    def groups(self) -> dict[int, str]:
        return {row.id: row.members for row in self.pages(schema.groups)}

    def events(
        self,
        *,
        until: int | None = None,
        seat: str | None = None,
        kinds: Sequence[str] = (),
        after: int = -1,
        field: str = "",
    ) -> Iterator[EventRow]:
        """The events up to and including a tick: all, or those told to a seat, of some kinds or with a field."""
        columns = schema.events.c
        last = self.progress.ticks - 1 if until is None else min(until, self.progress.ticks - 1)
        groups = self.groups()
        audiences: dict[int, tuple[str, ...]] = {}
        wanted = [columns.tick <= last, *([columns.kind.in_(kinds)] if kinds else [])]
        if field:
            wanted.append(columns.data.contains(f'"{field}":'))
        for row in self.pages(schema.events, *wanted, after=after):
            number, tick, kind, actor, group, sentence, data = row
            if group not in audiences:
                audiences[group] = tuple(json.loads(groups[group]))
            if seat is None or seat in audiences[group]:
                yield EventRow(number, tick, kind, actor, audiences[group], sentence, data)

    def count_events(self) -> int:
        query = select(func.count()).where(schema.events.c.tick < self.progress.ticks)
        return int(self._rows(query)[0][0])

    def actions(self) -> dict[tuple[str, int], StoredAction]:
        """By seat and ask number."""
        asks = schema.asks.c
        query = select(asks.seat, asks.number, *(asks[name] for name in StoredAction._fields))
        return {(row[0], row[1]): StoredAction._make(row[2:]) for row in self._rows(query)}

    def asks(self, seat: str) -> list[AskRow]:
        asks = schema.asks.c
        query = select(*(asks[name] for name in AskRow._fields)).where(asks.seat == seat).order_by(asks.number)
        return [AskRow._make(row) for row in self._rows(query)]

    def outside_actions(self) -> list[tuple[str, str, str]]:
        """The seat, the kind and the action as JSON of each ask that took an outside answer, in the order of time."""
        asks, calls = schema.asks.c, schema.calls.c
        outside = select(calls.seat, calls.ask).where(schema.IS_USED, calls.purpose != "embedding")
        answered = tuple_(asks.seat, asks.number).in_(outside)
        query = select(asks.seat, asks.kind, asks.action).where(answered, asks.due <= self.progress.ticks)
        return [tuple(row) for row in self._rows(query.order_by(asks.due, asks.seat, asks.number))]

    def calls(self, seat: str, ask: int) -> list[CallRow]:
        """Those of one ask, in order."""
        calls = schema.calls.c
        query = select(*(calls[name] for name in CallRow._fields)).order_by(calls.call, calls.attempt)
        own = query.where(calls.seat == seat, calls.ask == ask, calls.call >= 0, schema.IS_USED)
        return [CallRow._make(row) for row in self._rows(own)]

    def fallbacks(self, seat: str, ask: int) -> list[tuple[str, str]]:
        """Those of one ask: each purpose, and the reason."""
        own = (schema.fallbacks.c.seat == seat) & (schema.fallbacks.c.ask == ask)
        return [(row.purpose, row.reason) for row in self.pages(schema.fallbacks, own)]

    def memories(self, seat: str) -> list[MemoryRow]:
        query = select(schema.memories).where(schema.memories.c.seat == seat).order_by("number")
        return [
            MemoryRow._make((*row[:-4], _listed(row[-4]), _listed(row[-3]), *row[-2:])) for row in self._rows(query)
        ]

    def states(self, seat: str) -> list[StateRow]:
        """Each change to a field of the state of an agent's parts, in order."""
        return [StateRow._make(row[1:]) for row in self.pages(schema.states, schema.states.c.seat == seat)]

    def retrieved(self, seat: str) -> list[tuple[int, int, list[int]]]:
        """For each retrieval, in order: its ask, its tick and the numbers of the memories that it brought."""
        own = schema.retrievals.c
        query = select(own.ask, own.tick, own.scores).where(own.seat == seat).order_by(own.id)
        return [(ask, tick, schema.unpack_memories(scores)) for ask, tick, scores in self._rows(query)]

    def retrievals(self, seat: str) -> Iterator[RetrievalRow]:
        for row in self.pages(schema.retrievals, schema.retrievals.c.seat == seat):
            yield RetrievalRow._make((*row[1:-1], schema.unpack_scores(row.scores)))

    def interviews(self) -> list[InterviewRow]:
        return [InterviewRow._make(row) for row in self.pages(schema.interviews)]

    def has_answers(self) -> bool:
        """Whether it holds any outside answer that was given for this run itself, or may be an incomplete copy."""
        own = (
            select(schema.calls.c.id)
            .where(schema.calls.c.origin.in_(["live", "discarded"]), ~schema.IS_UNANSWERED)
            .limit(1)
        )
        return bool(self._rows(own)) or self.progress.reason == LOG_MISSING

    def usage(self, by: Literal["purpose", "seat"] = "purpose") -> list[Usage]:
        """Calls, tokens, cost and fallbacks. A person's or a script's answer is no call."""
        calls, fallbacks = schema.calls.c, schema.fallbacks.c
        totals = select(
            calls[by],
            func.count(),
            func.count().filter(calls.origin == "inherited"),
            func.sum(calls.input_tokens + calls.output_tokens),
            func.sum(calls.cost),
            func.max(calls.estimated),
            func.count(calls.cost),
            func.count().filter(schema.IS_UNANSWERED),
            func.count().filter(calls.outcome == "lost"),
        )
        usage = {
            purpose: Usage(
                purpose, count, inherited, tokens, cost if priced == count else None, bool(estimated), 0, *failed
            )
            for purpose, count, inherited, tokens, cost, estimated, priced, *failed in self._rows(
                totals.where(calls.origin != "spare", schema.IS_REQUEST).group_by(calls[by])
            )
        }
        for purpose, count in self._rows(select(fallbacks[by], func.count()).group_by(fallbacks[by])):
            usage[purpose] = usage.get(purpose, Usage(purpose))._replace(fallbacks=count)
        return sorted(usage.values())

    def requests(self) -> list[dict[str, Any]]:
        """Each set of parameters with which a model was asked and answered, as they were sent."""
        calls, limits = schema.calls.c, ("$.max_tokens", "$.max_completion_tokens")
        sent = func.json_remove(calls.request, "$.messages", "$.input", "$.response_format.json_schema", *limits)
        limit = func.coalesce(*(func.json_extract(calls.request, path) for path in limits))
        query = select(sent, calls.model, func.count(), func.min(limit), func.max(limit)).group_by(sent, calls.model)
        answered = query.where(calls.origin != "spare", calls.request.startswith('{"model"'), ~schema.IS_UNANSWERED)
        return [
            {"sent": json.loads(body), "max_tokens": (least, most), "answered_by": model, "calls": count}
            for body, model, count, least, most in self._rows(answered)
        ]

    def pages(self, source: Table, *conditions: ColumnElement[bool], after: int = -1) -> Iterator[Any]:
        """A table's rows by `id`, a page at a time, so that neither memory nor the file is held."""
        query = select(source).where(*conditions).order_by(source.c.id).limit(_PAGE)
        while page := self._rows(query.where(source.c.id > after)):
            yield from page
            after = page[-1].id

    def _open(self) -> None:
        self._copy = None
        formats = [row[0] for row in self._rows(select(schema.version))]
        if formats not in ([], [schema.FORMAT]):
            if formats[0] not in schema.EARLIER_FORMATS:
                raise BadInput(
                    f"{self.path}: was written by a newer Townsfolk (format {formats[0]}); upgrade to open it"
                )
            self._copied = self._last_written()
            self._copy = self._migrated_copy()

    def _migrated_copy(self) -> Path:
        copy = Path(tempfile.mkdtemp(prefix="townsfolk-"), self._file.name)
        weakref.finalize(self, shutil.rmtree, copy.parent, ignore_errors=True)
        engine = writing_engine(copy)
        try:
            copy_database(self._file, copy)
            with engine.begin() as connection:
                migrate(connection)
        except (DBAPIError, sqlite3.Error, ValueError) as error:
            raise BadInput(f"{self.path}: cannot be read in today's format ({getattr(error, 'orig', error)})") from None
        finally:
            engine.dispose()
        return copy

    def _last_written(self) -> list[tuple[int, int]]:
        files = [file for file in (self._file, Path(f"{self._file}-wal")) if file.exists()]
        return [(file.stat().st_mtime_ns, file.stat().st_size) for file in files]

    def _rows(self, query: Executable) -> Sequence[Any]:
        if self._copy and self._copied != self._last_written():
            self._open()
        try:
            with reading(self._copy or self._file) as connection:
                return connection.execute(query).all()
        except DBAPIError as error:
            mend = "; a scenario gives one with townsfolk run" if self.path.suffix.lower() == ".toml" else ""
            raise BadInput(f"{self.path}: is not a run file, or is cut short ({error.orig}){mend}") from None


def _listed(stored: str | None) -> tuple[Any, ...]:
    return tuple(json.loads(stored)) if stored else ()
