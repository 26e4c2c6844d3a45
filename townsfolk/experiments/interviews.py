"""Interviewing agents as they were at some moment. They are rebuilt from the run file, and no judge is executed."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, starmap
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import bindparam, insert, update

from townsfolk.agents.context import AskContext
from townsfolk.agents.questions import Interview
from townsfolk.agents.surveys import Response, SurveyItem, respond
from townsfolk.agents.thinking import interview
from townsfolk.errors import BadInput, Stopped
from townsfolk.experiments.afterwards import adding_to, finish_all, resumable
from townsfolk.files.questionnaires import PersonalItem
from townsfolk.llm.budget import Spend, left_of
from townsfolk.llm.gateway import Gateway
from townsfolk.replays import schema
from townsfolk.replays.answers import CallCache
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import InterviewRow
from townsfolk.replays.writer import Writer
from townsfolk.runs.changes import CONNECTION, changed
from townsfolk.runs.commands import Invocation
from townsfolk.runs.loading import pasts_at
from townsfolk.runs.players import PlayerFactory
from townsfolk.runs.spec import RunSpec
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.clock import Time
from townsfolk.sim.players import Turn
from townsfolk.sim.streams import seat_seed
from townsfolk.text.words import one_line

ABLATIONS: dict[str, dict[str, object]] = {
    "full": {},
    "no reflection": {"agent.reflection": False},
    "no reflection or planning": {"agent.reflection": False, "agent.planning": False},
    "no memory": {"agent.reflection": False, "agent.planning": False, "agent.memory_window": 0},
}
"""The conditions of Park et al."""

_LONGEST_QUESTION = 2000


class Posed(NamedTuple):
    """A question to one seat: a few words, or a survey's item."""

    seat: str
    question: str | PersonalItem


class Round(NamedTuple):
    tick: int
    asked: Sequence[Posed]
    settings: Mapping[str, object] = {}
    """On top of the user's."""


class Answered(NamedTuple):
    mind: str
    answer: str | None
    """As the table `interviews` holds it."""


class _Key(NamedTuple):
    seat: str
    tick: int
    mind: str
    question: str
    item: str | None

    @classmethod
    def of(cls, row: InterviewRow) -> "_Key":
        return cls(row.seat, row.tick, row.mind, row.question, row.item)


def ask(path: Path, questions: Sequence[tuple[str, str]], at: Time | None, invocation: Invocation) -> list[Answered]:
    """For each name and question the answer, or None if the mind gave no usable one. Asking again costs nothing."""
    replay = RunFile(path)
    asked = [(replay.seat(name), one_line(question)) for name, question in questions]
    if not all(0 < len(question) <= _LONGEST_QUESTION for _, question in asked):
        raise BadInput(f"the question must have from 1 to {_LONGEST_QUESTION:,} characters")
    return put(replay, [Round(replay.tick(at), list(starmap(Posed, asked)))], invocation)


def put(replay: RunFile, rounds: Sequence[Round], invocation: Invocation) -> list[Answered]:
    """The answers to all the questions, in their order, within one budget."""
    interviewer = Interviewer(replay, invocation)
    return [answer for each in rounds for answer in interviewer.put(each)]


class Interviewer:
    """Puts one round of questions after another, all within one budget."""

    def __init__(self, replay: RunFile, invocation: Invocation) -> None:
        self._replay, self._spec, self._invocation = replay, RunSpec.of(replay), invocation
        self._spent = Spend()

    def put(self, questions: Round) -> list[Answered]:
        given = self._invocation
        options = replace(given.options, settings={**given.options.settings, **questions.settings})
        invocation = replace(given, options=options, limits=left_of(given.limits, self._spent))
        batch = _Batch(self._replay, self._spec, questions.tick, questions.asked, invocation)
        try:
            answers = batch.answers()
        except Stopped as stop:
            raise resumable(stop, is_later_batch=bool(self._spent.calls)) from None
        self._spent += batch.spent
        return answers


class _Batch:
    """The questions of one moment."""

    def __init__(
        self, replay: RunFile, spec: RunSpec, tick: int, asked: Sequence[Posed], invocation: Invocation
    ) -> None:
        self._replay, self._spec, self._tick, self._invocation = replay, spec, tick, invocation
        recorded = spec.seating_at(tick)
        seats = list(dict.fromkeys(seat for seat, _ in asked))
        if others := [seat for seat in seats if not recorded.has_mind(seat)]:
            raise BadInput(
                f"{others[0]} was played by {recorded.player(others[0])}, which keeps no memories to answer from"
            )
        options = replace(invocation.options, base_url=None)
        if options.model:
            options = replace(options, seats=dict.fromkeys(seats, f"model:{options.model}"))
        self._seating = changed(spec.until(tick), tick, options, {}).seating_at()
        self._access = invocation.access(recorded, self._seating)
        self._earlier = replay.interviews()
        self._first_endpoints = {row.mind: row.endpoint for row in reversed(self._earlier) if row.endpoint}
        self._endpoints: dict[str, str | None] = {}
        self._keys = list(map(self._key, asked))
        self._questions = {key: each.question for key, each in zip(self._keys, asked, strict=True)}
        self._found: dict[_Key, str | None] = {
            _Key.of(row): row.answer for row in self._earlier if row.answer not in (None, "{}")
        }
        self.spent = Spend()

    def answers(self) -> list[Answered]:
        if missing := [key for key in self._questions if key not in self._found]:
            with adding_to(self._replay) as writer:
                self._interview(self._numbered(missing, writer), writer)
        return [Answered(key.mind, self._found[key]) for key in self._keys]

    def _key(self, posed: Posed) -> _Key:
        seat, question = posed
        purpose = Interview.purpose if isinstance(question, str) else SurveyItem.purpose
        name = self._seating.minds(seat).get(purpose, self._seating.player(seat))
        mind, endpoint = name + _noted(self._invocation.options.settings), None
        if model := self._seating.model(name):
            endpoint = self._access.url(model, self._seating.scenario.llm)
            # One name at two endpoints may be two models.
            if self._first_endpoints.get(mind, endpoint) != endpoint:
                mind = f"{mind} at {endpoint}"
        self._endpoints[mind] = endpoint
        if isinstance(question, str):
            return _Key(seat, self._tick, mind, question, None)
        stored = question.model_dump_json(exclude_defaults=True)
        return _Key(seat, self._tick, mind, question.wording or question.text, stored)

    def _numbered(self, keys: list[_Key], writer: Writer) -> dict[_Key, int]:
        """What was cut short keeps its number, under which its calls are found. What failed starts afresh."""
        earlier, failed = self._replay.interviews(), {-row.ask for row in self._replay.pages(schema.fallbacks)}
        numbers = {_Key.of(row): row.id for row in earlier if row.id not in failed}
        new = dict(zip((key for key in keys if key not in numbers), count(len(earlier) + 1), strict=False))
        if new:
            rows = [{"id": n, "endpoint": self._endpoints[key.mind], **key._asdict()} for key, n in new.items()]
            with writer.transaction() as connection:
                connection.execute(insert(schema.interviews), rows)
        return {key: new.get(key) or numbers[key] for key in keys}

    def _interview(self, numbers: Mapping[_Key, int], writer: Writer) -> None:
        scenario, by_seat = self._seating.scenario, defaultdict[str, dict[_Key, int]](dict)
        answers = CallCache(self._replay, writer, schema.calls.c.ask < 0)
        gateway = Gateway(answers, scenario.llm, self._access, self._invocation.limits, scenario.fallbacks)
        for key, number in numbers.items():
            by_seat[key.seat][key] = number
        factory, past_of = PlayerFactory(self._seating, gateway), pasts_at(self._replay, by_seat, self._tick)
        loaded = asyncio.Semaphore(self._invocation.limits.concurrency)  # A city's agents take gigabytes together.
        done: list[tuple[Turn, str | None]] = []

        async def question_one(seat: str) -> None:
            async with loaded:
                gateway.check_halt()
                player = factory.generative(seat, past_of(seat))
                for key, number in by_seat[seat].items():
                    turn = Turn(seat, -number, self._tick, Ask(Think), seat_seed(self._spec.seed, seat))
                    self._found[key] = await _answer(player.context(turn), self._questions[key])
                    done.append((turn, self._found[key]))

        try:
            finish_all(gateway, map(question_one, by_seat))
        finally:
            self.spent = gateway.budget.spent
            answers.save_free()
            _store(writer, done)


async def _answer(ctx: AskContext, question: str | PersonalItem) -> str | None:
    if isinstance(question, str):
        return await interview(ctx, question)
    response = Response(answer=None) if question.skipped else await respond(ctx, question)
    return response.model_dump_json() if response else "{}"


def _noted(settings: Mapping[str, object]) -> str:
    """An interview under other settings is another interview, to be kept beside the first."""
    own = {key: value for key, value in sorted(settings.items()) if not CONNECTION.match(key)}
    name = next(
        (name for name, ablation in reversed(ABLATIONS.items()) if ablation and ablation.items() <= own.items()), ""
    )
    rest = (f" {key}={json.dumps(value)}" for key, value in own.items() if key not in ABLATIONS.get(name, ()))
    return "".join([f", {name}" if name else "", *rest])


def _store(writer: Writer, done: Sequence[tuple[Turn, str | None]]) -> None:
    """At the end, since the calls behind them, which are all that was paid for, were stored as they came."""
    answers = [{"number": -turn.number, "given": answer} for turn, answer in done]
    fallbacks = [
        {"seat": turn.seat, "ask": turn.number, "tick": turn.tick, "purpose": each.purpose, "reason": each.reason}
        for turn, _ in done
        for each in turn.journal.fallbacks
    ]
    answering = update(schema.interviews).where(schema.interviews.c.id == bindparam("number"))
    with writer.transaction() as connection:
        if answers:
            connection.execute(answering.values(answer=bindparam("given")), answers)
        if fallbacks:
            connection.execute(insert(schema.fallbacks), fallbacks)
