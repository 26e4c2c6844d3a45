"""Interviewing agents as they were at some moment. They are rebuilt from the run file, and no judge is executed."""

import json
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import count, filterfalse
from pathlib import Path

from sqlalchemy import insert, update

from townsfolk.agents.deliberation import Deliberation
from townsfolk.agents.generative import Character
from townsfolk.agents.thinking import interview
from townsfolk.errors import BadInput
from townsfolk.llm.gateway import Gateway
from townsfolk.replays import schema
from townsfolk.replays.answers import AnswerBook
from townsfolk.replays.reader import Replay
from townsfolk.replays.writer import Writer
from townsfolk.runs.casting import Casting
from townsfolk.runs.commands import Invocation
from townsfolk.runs.script import Script
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.clock import Time
from townsfolk.sim.loop import BackgroundLoop, result_of
from townsfolk.sim.players import Turn
from townsfolk.sim.records import Memory
from townsfolk.sim.streams import seat_seed
from townsfolk.text.words import one_line

_LONGEST_QUESTION = 2000
_PATIENCE_SECONDS = 10
"""How long the calls for other seats, which are paid for, are waited for when one seat's has stopped."""


def ask(path: Path, questions: Sequence[tuple[str, str]], at: Time | None, how: Invocation) -> list[str | None]:
    """For each name and question the answer, or None if the mind gave no usable one. Asking again costs nothing."""
    replay = Replay(path)
    tick, script = replay.tick(at), Script.of(replay)
    asked = [(replay.seat(name), one_line(question)) for name, question in questions]
    seats, recorded = list(dict.fromkeys(seat for seat, _ in asked)), script.lineup_at(tick)
    if not all(0 < len(question) <= _LONGEST_QUESTION for _, question in asked):
        raise BadInput(f"the question must have from 1 to {_LONGEST_QUESTION:,} characters")
    for seat in filterfalse(recorded.has_mind, seats):
        raise BadInput(f"{seat} was played by {recorded.player(seat)}, which keeps no memories to answer from")
    model = how.options.model
    options = replace(how.options, seats=dict.fromkeys(seats, f"model:{model}")) if model else how.options
    script = replace(script, changes=tuple(change for change in script.changes if change.tick <= tick))
    lineup = script.changed(tick, replace(options, base_url=None), {}).lineup_at(tick)
    # An ablation is another interview, to be kept beside the first.
    ablation = "".join(f" {key}={json.dumps(value)}" for key, value in sorted(options.settings.items()))
    minds = {seat: lineup.minds(seat).get("interview", lineup.player(seat)) + ablation for seat in seats}

    with closing(Writer(path)) as writer, closing(BackgroundLoop()) as loop:
        numbers = _numbers(replay, writer, [(seat, tick, minds[seat], question) for seat, question in asked])
        scenario, found = lineup.scenario, dict[int, str | None]()
        gateway = Gateway(
            AnswerBook(replay, writer), scenario.llm, how.access(recorded, lineup), how.limits, scenario.fallbacks
        )
        casting = Casting(lineup, gateway)
        _restore({seat: casting.character(seat) for seat in seats}, replay, tick)

        async def question_one(seat: str) -> None:
            for number, (_, question) in {
                n: pair for n, pair in zip(numbers, asked, strict=True) if pair[0] == seat
            }.items():
                turn = Turn(seat, -number, tick, Ask(Think), seat_seed(script.seed, seat))
                this = Deliberation(casting.character(seat).agent, turn, casting.mind(seat), scenario.agent)
                found[number] = await interview(this, question)
                _store(writer, turn, found[number])

        try:
            for each in [loop.submit(question_one(seat)) for seat in seats]:
                result_of(each)
        finally:
            result_of(loop.submit(gateway.close(_PATIENCE_SECONDS)))
    return [found[number] for number in numbers]


def _store(writer: Writer, turn: Turn, answer: str | None) -> None:
    with writer.transaction() as connection:
        connection.execute(
            update(schema.interviews).where(schema.interviews.c.id == -turn.number).values(answer=answer)
        )
        for each in turn.journal.fallbacks:
            row = {
                "seat": turn.seat,
                "ask": turn.number,
                "tick": turn.tick,
                "purpose": each.purpose,
                "reason": each.reason,
            }
            connection.execute(insert(schema.fallbacks), row)


def _numbers(replay: Replay, writer: Writer, keys: list[tuple[str, int, str, str]]) -> list[int]:
    """An interview that was answered keeps its number, under which its calls are found again."""
    earlier = replay.interviews()
    numbers = {row[1:5]: row.id for row in earlier if row.answer is not None}
    new = dict(zip(dict.fromkeys(key for key in keys if key not in numbers), count(len(earlier) + 1), strict=False))
    with writer.transaction() as connection:
        for key, number in new.items():
            connection.execute(
                insert(schema.interviews),
                dict(zip(("id", "seat", "tick", "mind", "question"), (number, *key), strict=True)),
            )
    return [new.get(key) or numbers[key] for key in keys]


def _restore(characters: Mapping[str, Character], replay: Replay, tick: int) -> None:
    for event in replay.events(until=tick):
        for seat in characters.keys() & event.audience:
            characters[seat].recover(event.kind, event.data)
    for seat, character in characters.items():
        _restore_memories(character, replay, seat, tick)


def _restore_memories(character: Character, replay: Replay, seat: str, tick: int) -> None:
    """Memories dated later are restored too, to keep the numbers, but they are out of reach."""
    rows = replay.memories(seat)
    while rows and rows[-1].tick > tick:
        rows.pop()
    for row in rows:
        memory = Memory(row.number, row.tick, row.kind, row.text, row.importance(tick), None, row.source, row.cites)
        character.agent.restore(memory)
    for retrieval in replay.retrievals(seat):
        if retrieval.tick <= tick:
            character.agent.stream.touch((score.memory for score in retrieval.scores), retrieval.tick)
