"""Turning finished ticks into rows, and writing them in batches that end between two ticks."""

import json
import time
from array import array
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, insert, update

from townsfolk.replays import schema
from townsfolk.replays.answers import CallCache
from townsfolk.replays.past import RecordedHistory
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import UNENDED, Digest, EventRow, Status
from townsfolk.replays.writer import Writer
from townsfolk.sim.records import AskRecord, Memory, Telling, TickRecord
from townsfolk.text.words import as_json

_SAVE_SECONDS = 1.0

Rows = list[dict[str, Any]]


class Recorder:
    """Implements `Store`: keeps the digest, checks the ticks of a run's past, and writes those that are new."""

    def __init__(self, past: RecordedHistory | None = None) -> None:
        self.ticks = 0
        self.events = 0
        self.fallbacks = 0
        self.event_ids: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        """By seat, the ids of the events that it was told."""
        self._past = past
        self._writer: Writer | None = None
        self._answers = CallCache()
        self._changes = 0
        self._digest = Digest()
        self._audience_json = lru_cache(maxsize=10_000)(as_json)
        # A resident's every ask has the same hundred addresses for its options.
        self._options_json = lru_cache(maxsize=10_000)(json.dumps)
        self._groups: dict[str, int] = {}
        self._rows: defaultdict[Table, Rows] = defaultdict(list)
        self._unsaved_memories: dict[tuple[str, int], dict[str, Any]] = {}
        self._ratings: Rows = []
        self._withdrawn: Rows = []
        self._saved = time.monotonic()
        self._between_ticks = True

    @property
    def digest(self) -> str:
        return self._digest.hex

    def write_to(self, writer: Writer, answers: CallCache, changes: int) -> None:
        """Write what follows to a file that holds the run so far, and so many changes."""
        self._writer, self._answers, self._changes = writer, answers, changes
        if self._past:
            self._groups = {members: number for number, members in RunFile(writer.path).groups().items()}
        self._past = None

    def add(self, record: TickRecord) -> None:
        self._between_ticks = False
        self._take(record)
        self.ticks = record.tick + 1
        self._between_ticks = True
        if not self.seconds_to_next_save:
            self.save()

    @property
    def seconds_to_next_save(self) -> float:
        return max(0.0, self._saved + _SAVE_SECONDS - time.monotonic())

    def save(self) -> None:
        """Write the ticks that are complete, as those of a run that has not ended."""
        self._between_ticks = False
        self._save("stopped", UNENDED, {})
        self._between_ticks = True

    def finish(self, rest: TickRecord, metrics: Mapping[str, object]) -> None:
        self._between_ticks = False
        self._take(rest)
        self._save("finished", None, metrics)

    def stop(self, reason: str, metrics: Mapping[str, object], answered: Sequence[AskRecord]) -> None:
        """Save the ticks that are complete, and the asks that were answered before they were due.

        After an interruption in here, the last batch saved stands.
        """
        if self._between_ticks:
            self._take(TickRecord(self.ticks, asks=list(answered)))
            self._save("stopped", reason, metrics)

    def _take(self, record: TickRecord) -> None:
        for telling in record.events:
            self._take_event(telling)
        if self._past:
            self._past.check_tick_is_over(record.tick)
        self.fallbacks += sum(len(ask.journal.fallbacks) for ask in record.asks)
        if self._writer:
            for ask in record.asks:
                self._take_ask(ask)
            self._withdrawn += [{"whose": seat, "which": number} for seat, number in record.withdrawn]
            for seat, memory in record.last_memories:
                self._take_memory(seat, memory, None)

    def _take_event(self, telling: Telling) -> None:
        tick, event, seats = telling
        audience = self._audience_json(seats)
        if self._writer:
            row = EventRow.of(self.events, *telling)
            self._rows[schema.events].append(row._asdict() | {"audience": self._group(audience)})
            data = row.data
        else:
            data = event.model_dump_json()
        if self._past:
            self._past.check_event(telling, data)
        self._digest.add(tick, event.kind, audience, data)
        if self._writer or self._past:
            for seat in seats:
                self.event_ids[seat].append(self.events)
        self.events += 1

    def _take_ask(self, record: AskRecord) -> None:
        ask, journal = record.ask, record.journal
        self._rows[schema.asks].append(
            {
                "seat": record.seat,
                "number": record.number,
                "tick": record.tick,
                "due": record.tick + ask.ticks,
                "kind": ask.action.kind,
                "options": self._group(
                    json.dumps({k: self._group(self._options_json(v)) for k, v in ask.options.items()})
                ),
                "about": ask.about and ask.about.model_dump_json(),
                "action": record.action.model_dump_json(),
                "withdrawn": False,
                "changes": self._changes,
                "output_tokens": journal.output_tokens,
            }
        )
        for memory in journal.memories:
            self._take_memory(record.seat, memory, record.number)
        for number, rating in journal.ratings:
            rated = {"rating": rating, "rated": record.tick}
            if row := self._unsaved_memories.get((record.seat, number)):
                row |= rated
            else:
                self._ratings.append({"whose": record.seat, "which": number} | rated)
        during = {"seat": record.seat, "ask": record.number, "tick": record.tick}
        self._rows[schema.retrievals] += [
            during | {"purpose": each.purpose, "query": each.query, "scores": schema.pack_scores(each.scores)}
            for each in journal.retrievals
        ]
        self._rows[schema.states] += [
            during | {"tick": record.tick + ask.ticks, "part": part, "field": name, "value": value}
            for (part, name), value in journal.states.items()
        ]
        self._rows[schema.fallbacks] += [
            during | {"purpose": each.purpose, "reason": each.reason} for each in journal.fallbacks
        ]

    def _take_memory(self, seat: str, memory: Memory, ask: int | None) -> None:
        event = None if memory.event is None else self.event_ids[seat][memory.event]
        row = self._unsaved_memories[seat, memory.number] = memory_row(seat, memory, event, ask)
        self._rows[schema.memories].append(row)

    def _group(self, members: str) -> int:
        if members not in self._groups:
            self._groups[members] = len(self._groups)
            self._rows[schema.groups].append({"id": self._groups[members], "members": members})
        return self._groups[members]

    def _save(self, status: Status, reason: str | None, metrics: Mapping[str, object]) -> None:
        self._saved = time.monotonic()
        if self._writer is None:
            return
        self._answers.save_free()
        with self._writer.transaction() as connection:
            self._write_rows(connection)
            if status == "finished":
                connection.execute(delete(schema.calls).where(schema.calls.c.origin == "spare"))
            progress = {"status": status, "reason": reason, "ticks": self.ticks, "digest": self.digest}
            connection.execute(update(schema.run).values(metrics=json.dumps(dict(metrics)), **progress))
        self._rows.clear()
        self._unsaved_memories.clear()
        self._ratings, self._withdrawn = [], []

    def _write_rows(self, connection: Connection) -> None:
        for table, rows in self._rows.items():
            if rows:
                # The values are plain already, and SQLAlchemy's look at each would double the cost.
                compiled = insert(table).compile(connection, column_keys=list(rows[0]))
                connection.exec_driver_sql(str(compiled), list(map(itemgetter(*compiled.positiontup or ()), rows)))
        for table, rows, values in (
            (schema.memories, self._ratings, {}),
            (schema.asks, self._withdrawn, {"withdrawn": True}),
        ):
            if rows:
                row = (table.c.seat == bindparam("whose")) & (table.c.number == bindparam("which"))
                connection.execute(update(table).where(row), [each | values for each in rows])


def memory_row(seat: str, memory: Memory, event: int | None, ask: int | None = None) -> dict[str, Any]:
    return {
        "seat": seat,
        "number": memory.number,
        "tick": memory.tick,
        "kind": memory.kind,
        "text": memory.text,
        "provisional": memory.importance,
        "event": event,
        "source": memory.source,
        "cites": json.dumps(memory.cites) if memory.cites else None,
        "hearers": as_json(memory.to) if memory.to else None,
        "words": memory.words,
        "rating": None,
        "rated": None,
        "ask": ask,
    }
