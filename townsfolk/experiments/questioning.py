"""Putting questions to many agents: a survey, whether they recall some news, and the battery of five kinds."""

import tomllib
import warnings
from collections import Counter
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from townsfolk.analysis.casts import CastColumns
from townsfolk.analysis.readers import Line, Reader, wordings
from townsfolk.analysis.sheets import Sheet
from townsfolk.analysis.trace import trace
from townsfolk.errors import BadInput
from townsfolk.experiments import interviews
from townsfolk.experiments.effects import assignments
from townsfolk.experiments.interviews import ABLATIONS, Posed, Round
from townsfolk.experiments.surveys import SURVEYS, Response
from townsfolk.files.questionnaires import Item
from townsfolk.replays.reader import RunFile
from townsfolk.runs.commands import Invocation
from townsfolk.runs.spec import RunSpec
from townsfolk.sim.clock import Time
from townsfolk.text.names import Roster
from townsfolk.worlds.routing import Respondent, Routing

_STRANGERS = ("Corwin Hallett", "Isaura Penhale", "Tobiah Quennell")
_FACTUAL = ("self-knowledge", "memory", "plans", "reflections")
"""A reaction is to something that has not happened, so no memory could support it."""


def survey(
    replay: RunFile,
    items: Sequence[Item],
    times: Sequence[Time | None],
    names: Sequence[str] | None,
    invocation: Invocation,
) -> list[Response]:
    """Each respondent's answer to each item, at each time. An item waits for those on which it depends."""
    spec, interviewer = RunSpec.of(replay), interviews.Interviewer(replay, invocation)
    routing, found = Routing(items, spec.scenario), list[Response]()
    assigned = [(each, set(each.treated)) for each in assignments(replay)]
    for tick in sorted(set(map(replay.tick, times))):
        respondents = [
            Respondent(seat, {each.treatment: seat in group and each.tick <= tick for each, group in assigned})
            for seat in _agents(replay, names, tick)
        ]
        given: dict[tuple[str, str], Response] = {}
        for wave in routing.waves:
            asked = [(each, routing.put(item, each, spec.seed)) for each in respondents for item in wave]
            answers = interviewer.put(Round(tick, [Posed(each.seat, item) for each, item in asked]))
            for (each, item), (mind, answer) in zip(asked, answers, strict=True):
                given[each.seat, item.name] = response = Response.of(each.seat, tick, item, answer or "{}", mind)
                each.answers[item.name] = item, response.answer
        found += (given[each.seat, item.name] for each in respondents for item in items)
    was_asked = {each.item.name for each in found if each.status != "not asked"}
    if unasked := [item.name for item in items if item.name not in was_asked]:
        cause = "no one meets the condition, or has the values that the text needs"
        warnings.warn(f"nobody was asked {', '.join(unasked)}: {cause}", stacklevel=2)
    return found


def as_sheet(replay: RunFile, responses: Sequence[Response]) -> Sheet:
    return CastColumns.of(replay).sheet(SURVEYS.columns, (each.row(replay) for each in responses))


def recall(
    replay: RunFile, text: str, reader: Reader, question: str | None, tick: int, invocation: Invocation
) -> Sheet:
    found, seats = trace(replay, text, tick, reader), _agents(replay, None, tick)
    heard, denied = ({each.name for each in group} for group in (found.knowers, found.denials))
    text = wordings(text)[0]
    asked = question or f"Have you heard anything about this: {text.rstrip('.')}?"
    answers = [each.answer for each in interviews.ask(replay.path, [(seat, asked) for seat in seats], tick, invocation)]
    lines = [Line(answer, seat) for seat, answer in zip(seats, answers, strict=True) if answer is not None]
    recalls = dict(zip((each.speaker for each in lines), reader.recalls(text, asked, lines), strict=True))
    rows = [
        (seat, seat in heard, seat in denied, recalls.get(seat), answer, reader.name)
        for seat, answer in zip(seats, answers, strict=True)
    ]
    return CastColumns.of(replay).sheet(["name", "heard", "denied", "recalls", "answer", "reader"], rows)


def battery(
    replay: RunFile, names: Sequence[str] | None, tick: int, reader: Reader, invocation: Invocation, *, ablate: bool
) -> Sheet:
    kinds: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("battery.toml").read_text(encoding="utf-8"))
    roster, seats = Roster(replay.header.seats), _agents(replay, names, tick)
    stranger = next((name for name in _STRANGERS if not roster.named_in(name)), "Zebedee Quoll")
    evidence, asked = {}, []
    for seat in seats:
        memories = [each for each in replay.memories(seat) if each.tick <= tick]
        evidence[seat] = [each.text for each in memories]
        sources = Counter(each.source for each in memories if each.source not in (None, seat))
        others = [
            *(name for name, _ in sources.most_common(1)),
            *(n for n in replay.header.seats if n != seat),
            stranger,
        ]
        asked += [
            (seat, kind, each.format(known=others[0], stranger=stranger)) for kind in kinds for each in kinds[kind]
        ]
    conditions = ABLATIONS if ablate else {"full": {}}
    posed = [Posed(seat, question) for seat, _, question in asked]
    answers = interviews.put(replay, [Round(tick, posed, settings) for settings in conditions.values()], invocation)
    rows = []
    for (condition, (seat, kind, question)), (_, answer) in zip(product(conditions, asked), answers, strict=True):
        claims = reader.supported(Line(answer, seat), evidence[seat]) if answer and kind in _FACTUAL else []
        unsupported = [claim for claim, supported in claims or () if not supported]
        counts = (None, None) if claims is None else (len(claims), len(unsupported))
        whose = (seat, condition) if ablate else (seat,)
        rows.append((*whose, kind, question, answer, *counts, unsupported, reader.name))
    first = ["name", "condition"] if ablate else ["name"]
    columns = [*first, "kind", "question", "answer", "claims", "unsupported", "which", "reader"]
    return CastColumns.of(replay).sheet(columns, rows)


def _agents(replay: RunFile, names: Sequence[str] | None, tick: int) -> list[str]:
    if names is not None:
        return list(dict.fromkeys(map(replay.seat, [names] if isinstance(names, str) else names)))
    seating = RunSpec.of(replay).seating_at(tick)
    if not (seats := list(filter(seating.has_mind, replay.header.seats))):
        raise BadInput(f"{replay.path} was played by {replay.header.minds}, and none of them has a mind to ask")
    played = max(min(tick, replay.progress.ticks - 1), 0)
    return [seat for seat in seats if seating.scenario.is_present(seat, played)]
