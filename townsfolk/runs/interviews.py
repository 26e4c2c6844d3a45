"""Interviewing an agent as it was at some moment. It is rebuilt from the run file, and no judge is executed."""

import json
from contextlib import closing
from dataclasses import replace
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


def ask(path: Path, name: str, question: str, at: Time | None, how: Invocation) -> str | None:
    """The answer, or None if the mind gave no usable one. Asking the same again costs nothing."""
    replay, question = Replay(path), one_line(question)
    seat, tick, script = replay.seat(name), replay.tick(at), Script.of(replay)
    if not 0 < len(question) <= _LONGEST_QUESTION:
        raise BadInput(f"the question must have from 1 to {_LONGEST_QUESTION:,} characters")
    recorded = script.lineup_at(tick)
    if not recorded.has_mind(seat):
        raise BadInput(f"{seat} was played by {recorded.player(seat)}, which keeps no memories to answer from")
    options = replace(how.options, seats={seat: f"model:{how.options.model}"}) if how.options.model else how.options
    script = replace(script, changes=tuple(change for change in script.changes if change.tick <= tick))
    lineup = script.changed(tick, replace(options, base_url=None), {}).lineup_at(tick)
    mind = lineup.minds(seat).get("interview", lineup.player(seat))
    # An ablation is another interview, to be kept beside the first.
    mind += "".join(f" {key}={json.dumps(value)}" for key, value in sorted(options.settings.items()))

    with closing(Writer(path)) as writer, closing(BackgroundLoop()) as loop:
        number = _number(replay, writer, (seat, tick, mind, question))
        answers = AnswerBook(replay, writer)
        scenario = lineup.scenario
        gateway = Gateway(answers, scenario.llm, how.access(recorded, lineup), how.limits, scenario.fallbacks)
        casting = Casting(lineup, gateway)
        character = _as_it_was(casting.character(seat), replay, seat, tick)
        turn = Turn(seat, -number, tick, Ask(Think), seat_seed(script.seed, seat))
        this = Deliberation(character.agent, turn, casting.mind(seat), scenario.agent)
        try:
            answer = result_of(loop.submit(interview(this, question)))
        finally:
            result_of(loop.submit(gateway.close(0)))
        with writer.transaction() as connection:
            connection.execute(update(schema.interviews).where(schema.interviews.c.id == number).values(answer=answer))
            for each in turn.journal.fallbacks:
                row = {"seat": seat, "ask": -number, "tick": tick, "purpose": each.purpose, "reason": each.reason}
                connection.execute(insert(schema.fallbacks), row)
    return answer


def _number(replay: Replay, writer: Writer, key: tuple[str, int, str, str]) -> int:
    """An interview that was answered keeps its number, under which its calls are found again."""
    earlier = replay.interviews()
    if same := [row.id for row in earlier if row[1:5] == key and row.answer is not None]:
        return same[0]
    with writer.transaction() as connection:
        row = dict(zip(("seat", "tick", "mind", "question"), key, strict=True))
        connection.execute(insert(schema.interviews), {"id": len(earlier) + 1, **row})
    return len(earlier) + 1


def _as_it_was(character: Character, replay: Replay, seat: str, tick: int) -> Character:
    """Memories dated later are restored too, to keep the numbers, but they are out of reach."""
    for event in replay.events(until=tick, seat=seat):
        character.recover(event.kind, event.data)
    rows = replay.memories(seat)
    while rows and rows[-1].tick > tick:
        rows.pop()
    for row in rows:
        memory = Memory(row.number, row.tick, row.kind, row.text, row.importance(tick), None, row.source, row.cites)
        character.agent.restore(memory)
    for retrieval in replay.retrievals(seat):
        if retrieval.tick <= tick:
            character.agent.stream.touch((score.memory for score in retrieval.scores), retrieval.tick)
    return character
