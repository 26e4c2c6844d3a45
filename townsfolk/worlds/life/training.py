"""A run's model calls as chats to fine-tune on."""

import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from townsfolk.analysis.tables import View
from townsfolk.errors import BadInput
from townsfolk.llm.replies import objects_in
from townsfolk.replays import schema
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import StoredAction
from townsfolk.text.words import as_json, one_line
from townsfolk.worlds.life.events import Refused
from townsfolk.worlds.life.settings import WEEK

_DECISIONS = ("week", "contact", "talk", "shop", "files", "diary", "year")
"""The kinds of question whose answer is the person's action."""


def chats(replay: RunFile, years: Collection[tuple[str, int]]) -> Iterator[list[dict[str, str]]]:
    """A chat for each call in these years, which are given by name and number. It ends with the answer as plain JSON.

    A call that had to be asked again is left out, and so is one whose action the judge or the narrator refused.
    """
    ticks_a_year, calls, actions = replay.scenario["weeks"] * WEEK, schema.calls.c, replay.actions()
    refused, found = _refused(replay, actions), False
    again = {(call.seat, call.ask, call.call) for call in replay.pages(schema.calls, schema.IS_USED, calls.attempt > 0)}
    answered = calls.ask >= 0, calls.call >= 0, calls.outcome == "answered", schema.IS_USED, schema.IS_REQUEST
    for call in replay.pages(schema.calls, *answered):
        ask = call.seat, call.ask
        if (call.seat, call.tick // ticks_a_year + 1) not in years or (*ask, call.call) in again or ask in refused:
            continue
        action = actions.get(ask) if call.purpose in _DECISIONS else None
        if (answer := _answer(call.reply, action)) and "messages" in (request := json.loads(call.request)):
            found = True
            yield [*request["messages"], {"role": "assistant", "content": as_json(answer)}]
    if not found:
        raise BadInput(f"{replay.path}: has nothing to train on, which takes a whole year that a model has played")


def _answer(reply: str, action: StoredAction | None) -> dict[str, object] | None:
    """For a decision, the thought and then the action as the world took it, with names and numbers mended."""
    objects = objects_in(reply)
    if action is None:
        return objects[0] if len(objects) == 1 else None
    thoughts = (str(each["thought"]) for each in objects if each.get("thought"))
    return {"thought": one_line(next(thoughts, "")), **json.loads(action.action)}


def _refused(replay: RunFile, actions: Mapping[tuple[str, int], StoredAction]) -> set[tuple[str, int]]:
    """By seat and number, the last ask before each refusal."""
    ticks: defaultdict[str, list[int]] = defaultdict(list)
    for (seat, _), action in sorted(actions.items()):
        ticks[seat].append(action.tick)
    return {(each.name, bisect_left(ticks[each.name], tick) - 1) for tick, each in View().read(replay, Refused)}
