"""Who had heard of a gathering, and who came."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from itertools import filterfalse
from typing import NamedTuple

from townsfolk.agents import persona
from townsfolk.analysis.readers import Reader
from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.analysis.trace import Knower, Trace, trace
from townsfolk.errors import BadInput
from townsfolk.replays.reader import RunFile
from townsfolk.sim.clock import Time
from townsfolk.text.names import Gazetteer
from townsfolk.text.times import Occasion, occasion_in
from townsfolk.text.words import terms
from townsfolk.worlds.town.activities import stretches
from townsfolk.worlds.town.groups import stays_of
from townsfolk.worlds.town.maps.layout import Layout
from townsfolk.worlds.town.timetable import GatheringSettings

_USUAL_LENGTH = timedelta(hours=2)
_LEAST_MINUTES = 10
"""Whoever stays for less, or for less than half of a shorter gathering, was only passing."""


class Gathering(NamedTuple):
    news: str
    place: str
    start: int
    end: int
    knowers: tuple[Knower, ...]
    """By its start."""
    typed: persona.Gathering | None


class Guest(NamedTuple):
    name: str
    host: bool
    heard: bool
    source: str | None
    came: bool
    minutes: float


def gathering(
    replay: RunFile,
    news: str | Trace | None,
    place: str | None,
    start: Time | None,
    end: Time | None,
    by: str | Reader | None,
) -> Gathering:
    """What is not given comes from the scenario's gathering of that name, or else from the first words heard of it."""
    layout, clock = Layout.model_validate(replay.scenario["map"]), replay.clock
    settings = [GatheringSettings.model_validate(each) for each in replay.scenario.get("gatherings", ())]
    typed = [each.gathering(layout, clock, replay.header.seats) for each in settings]
    if not (news := news or (typed[0].title if len(typed) == 1 else replay.scenario.get("topic"))):
        raise BadInput('name the gathering, as in news="concert"')
    found = news if isinstance(news, Trace) else trace(replay, news, replay.progress.ticks, by)
    news, knowers = found.text, found.knowers
    fitting = [each for each in typed if set(terms(news)) <= set(terms(each.describe()))]
    fitting = fitting or [each for each in typed if set(terms(each.title)) <= set(terms(news))]
    fitting = [each for each in fitting if start is None or clock.tick_at(each.start) == replay.tick(start)]
    if len(fitting) > 1:
        raise BadInput(f'"{news}" fits {len(fitting)} of the scenario\'s gatherings; give start= too')
    places = Gazetteer(place.name for place in layout.places)
    named = (name for each in knowers for name in places.named_in(each.text))
    occasion = next(filter(None, (occasion_in(each.text, each.time.date()) for each in knowers)), None)
    if fitting:
        place, occasion = place or fitting[0].place, Occasion(fitting[0].start, fitting[0].end)
    place, start = place or next(named, None), occasion.start if start is None and occasion else start
    if place is None or start is None:
        raise BadInput(f'nobody has heard where and when "{news}" is; give place= and start=')
    first = replay.tick(start)
    stated = occasion.end if occasion and clock.tick_at(occasion.start) == first else None
    last = clock.parse((stated or clock.when(first) + _USUAL_LENGTH) if end is None else end)
    if last <= first:
        raise BadInput(f"the end, {clock.label(last)}, must come after the start, {clock.label(first)}")
    heard = tuple(each for each in knowers if each.tick <= first)
    return Gathering(news, layout.find(place).place.name, first, last, heard, fitting[0] if fitting else None)


def guests(replay: RunFile, view: View, occasion: Gathering) -> Iterator[Guest]:
    if view.seat:
        raise BadInput("attendance is not known to any one seat; leave out the seat")
    ticks: Counter[str] = Counter()
    for each in stretches(replay, view):
        if each.place == occasion.place and each.use != "asleep":
            ticks[each.name] += max(min(each.end, occasion.end) - max(each.start, occasion.start), 0)
    least = min(replay.clock.ticks(minutes=_LEAST_MINUTES), (occasion.end - occasion.start) / 2)
    stays = stays_of(replay.scenario["residents"], replay.clock).items()
    away = {name for name, (first, last) in stays if first >= occasion.end or (last and last <= occasion.start)}
    sources = {each.name: each.source for each in occasion.knowers}
    for name in filterfalse(away.__contains__, replay.header.seats):
        heard, minutes = name in sources, round(ticks[name] * replay.clock.tick_seconds / 60, 1)
        is_host = name == occasion.typed.host if occasion.typed else heard and not sources[name]
        yield Guest(name, is_host, heard, sources.get(name), ticks[name] >= least, minutes)


def _attendance(
    replay: RunFile,
    view: View,
    *,
    news: str | Trace | None = None,
    place: str | None = None,
    start: Time | None = None,
    end: Time | None = None,
    by: str | Reader | None = None,
) -> Rows:
    return guests(replay, view, gathering(replay, news, place, start, end, by))


ATTENDANCE = Table(("name", "host", "heard", "from", "came", "minutes"), _attendance)
