"""What the rule mind takes from a scenario's settings and prose, and what it cannot read, by resident."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import NamedTuple

from townsfolk.agents.persona import KnownPlace, KnownRoom, Persona
from townsfolk.agents.rules.invitations import Reader, gatherings_in, is_inviting, names_a_time
from townsfolk.agents.rules.lexicon import place_in
from townsfolk.agents.rules.news import open_statements
from townsfolk.text.names import Gazetteer, Roster
from townsfolk.text.times import EVERY_DAY, has_time_in_words, hhmm
from townsfolk.text.words import quoted, sentences, straightened
from townsfolk.worlds.town.agent.rules.reading import (
    Status,
    findings_of,
    habits_of,
    haunts_in,
    is_about_hours,
    is_dated,
)
from townsfolk.worlds.town.groups import names_in
from townsfolk.worlds.town.habits import BEDTIME, WAKING, usual_day
from townsfolk.worlds.town.settings import Resident, TownScenario

_MOST_LISTED = 6
_OTHER_SCRIPT = re.compile(r"[^\x00-\u024f\u2000-\u206f]")
_SIGNS = is_inviting, has_time_in_words, _OTHER_SCRIPT.search, is_dated, is_about_hours
"""Any of these shows that a sentence may have been meant to be acted on."""


class Row(NamedTuple):
    name: str
    status: Status
    taken: str
    text: str


def rows_of(scenario: TownScenario) -> Iterator[Row]:
    """For each resident whose days the rules plan."""
    town = _Town(scenario)
    for resident in _planned_by_rule(scenario):
        persona, places = scenario.persona_for(resident), town.places_known_to(resident)
        rows = [*_habits(resident, persona, places), *town.gatherings(resident, persona, places)]
        yield from rows
        texts = persona.about, persona.currently, persona.routine
        for each in sentences(straightened("\n\n".join(texts).replace("*", ""))):
            if not any(each in straightened(row.text.replace("*", "")) for row in rows):
                yield Row(persona.name, "other", "", each)


def _planned_by_rule(scenario: TownScenario) -> list[Resident]:
    return [
        each
        for each in (() if scenario.playback else scenario.residents)
        if (scenario.seats.get(each.name) or scenario.seats.get("*")) != "random"
        and scenario.plays_by_rule(each.name, "day")
    ]


def what_was_taken(scenario: TownScenario) -> Iterator[str]:
    """Lines for a run's summary. Only a small cast is listed."""
    if (count := len(_planned_by_rule(scenario))) > _MOST_LISTED:
        yield f"The table routines has what the rules took from the scenario, for each of {count:,} residents."
    elif count:
        yield "The rules took this from the scenario:"
        for name, own in groupby(rows_of(scenario), key=lambda row: row.name):
            taken = (row.taken + (" (assumed)" if row.status == "assumed" else "") for row in own if row.taken)
            yield f"  {name}: {'; '.join(taken)}"


def what_was_not_read(scenario: TownScenario) -> Iterator[str]:
    """Lines for a run's summary: every unread sentence of a small cast, or else the first few."""
    rows = list(rows_of(scenario))
    if rows and scenario.treatments:
        yield from _Town(scenario).unread_treatments()
    if unread := [row for row in rows if row.status == "unread"]:
        counts = f"sentences: {len(unread):,}, residents: {len({row.name for row in unread}):,}"
        yield f"The rules could not read these, and do not act on them ({counts}):"
        shown = unread if len(scenario.residents) <= _MOST_LISTED else unread[:_MOST_LISTED]
        yield from (f"  {row.name}: {quoted(row.text)}" for row in shown)
        if len(shown) < len(unread):
            yield f"  and {len(unread) - len(shown):,} more, in that table"
        yield "  Say it with the settings wakes, bedtime, work and gatherings, or use a model."


def _habits(resident: Resident, persona: Persona, places: tuple[KnownPlace, ...]) -> Iterator[Row]:
    for status, habit, text in findings_of(persona, places):
        yield Row(persona.name, status, habit.describe() if habit else "", text)
    habits = habits_of(persona, places)
    for activity in (WAKING, BEDTIME):
        given = {day for each in habits if each.activity == activity and not each.place for day in each.days}
        for weekday in [day for day in EVERY_DAY if day not in given][:1]:
            day = usual_day(habits, weekday)
            taken = f"{activity} at {hhmm(day.wake if activity == WAKING else day.bed)}"
            yield Row(persona.name, "assumed", f"{taken} on other days" if given else taken, "")
    for statement in [*open_statements(f"{persona.about} {persona.currently}"), *resident.memories]:
        for haunt in haunts_in([statement], persona, places):
            yield Row(persona.name, "read", f"going to {haunt.place} now and then", statement)


class _Town:
    def __init__(self, scenario: TownScenario) -> None:
        self._scenario, self._roster = scenario, Roster(scenario.cast)
        homes = {scenario.map.find(each.home).place.name for each in scenario.residents}
        self._places = {
            place.name: KnownPlace(
                place.name,
                tuple(KnownRoom(room.name, ()) for room in place.rooms if not room.private),
                place.name in homes and not place.public,
            )
            for place in scenario.map.places
        }
        self._gazetteer = Gazetteer(self._places)
        self._whispers: dict[str, list[tuple[str, date]]] = {}
        for each in scenario.whispers:
            for name in names_in(each.to, scenario.cast):
                day = scenario.clock.when(scenario.clock.parse(each.at)).date()
                self._whispers.setdefault(name, []).append((each.thought, day))

    def places_known_to(self, resident: Resident) -> tuple[KnownPlace, ...]:
        """Home, the usual places, and any that the resident's texts name."""
        usual = resident.knows
        if usual is None:
            usual = tuple(name for name, place in self._places.items() if not place.residence)
        addresses = resident.home, *usual, *resident.keys, *(each.place for each in resident.work)
        texts = resident.about, resident.currently, resident.routine, *resident.memories
        texts += tuple(text for text, _ in self._whispers.get(resident.name, ()))
        names = [self._scenario.map.find(each).place.name for each in addresses]
        names += self._gazetteer.named_in(" ".join(texts))
        return tuple(map(self._places.__getitem__, dict.fromkeys(names)))

    def unread_treatments(self) -> Iterator[str]:
        """A line for each message that names a place and a time, but gives no gathering."""
        scenario, places = self._scenario, tuple(self._places.values())
        for each in scenario.treatments:
            day = scenario.clock.when(scenario.clock.parse(each.at)).date()
            reader = Reader(scenario.persona_for(scenario.residents[0]), day, places, self._roster)
            is_meant = names_a_time(each.message) and place_in(each.message, places)
            if is_meant and not any(gatherings_in(open_statements(each.message), reader.me.name, reader)):
                yield f"The rules read no gathering in the treatment {quoted(each.message)}"

    def gatherings(self, resident: Resident, persona: Persona, places: tuple[KnownPlace, ...]) -> Iterator[Row]:
        """Those that the resident knows of, and the sentences that may be about one but give none."""
        yield from (Row(persona.name, "setting", each.describe().rstrip("."), "") for each in persona.gatherings)
        typed, first_day = {each.place for each in persona.gatherings}, self._scenario.start.date()
        texts = [(persona.currently, (persona.as_of or self._scenario.start).date())]
        texts += [*((each, first_day) for each in resident.memories), *self._whispers.get(persona.name, ())]
        memories = set(resident.memories)
        for text, day in texts:
            unread, is_current = sentences(straightened(text.replace("*", ""))), text == persona.currently
            reader = Reader(persona, day, places, self._roster)
            for gathering, used in gatherings_in(open_statements(text.replace("*", "")), persona.name, reader):
                unread = [each for each in unread if each not in used]
                if not (is_current and gathering.place in typed):
                    yield Row(persona.name, "read", gathering.describe().rstrip("."), " ".join(used))
            for each in unread:
                place = place_in(each, places)
                if text in memories:
                    is_meant = is_inviting(each) or (place and is_dated(each))
                else:
                    is_meant = any(sign(each) for sign in _SIGNS)
                if is_meant and not (is_current and place and place.name in typed):
                    yield Row(persona.name, "unread", "", each)
