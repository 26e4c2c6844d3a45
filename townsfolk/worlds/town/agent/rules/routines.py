"""The grammar of a routine. A sentence is read only if every word of it is one of the phrases here."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from townsfolk.agents.persona import Habit, KnownPlace, Persona
from townsfolk.agents.rules.hours import TIME, UNTIL, meanings_of, span_of
from townsfolk.text.times import DAY_MINUTES, EVERY_DAY, WEEKDAY_LIST, weekdays_in
from townsfolk.text.words import fold
from townsfolk.worlds.town.habits import BEDTIME, DINNER, WAKING

_SLEEPING, VISITING, _ENDING = "sleeping", "spending time", "finishing"
_VERBS = {
    WAKING: r"(?:(?:gets?|a?wakes?|is|am) )?up|wakes?|rises?",
    BEDTIME: r"go(?:es)? to (?:bed|sleep)|turns? in|(?:is |am )?(?:in bed|asleep)|bed",
    DINNER: r"(?:(?:eats?|has|have) )?(?:dinner|supper)",
    _SLEEPING: r"sleeps?",
    "working at the counter": r"opens?|serves?|(?:stands?|works?) (?:at |behind )?(?:the|its) counter",
    "working": r"(?:starts? )?works?",
    "teaching": r"teach(?:es)?",
    "taking classes": r"(?:takes?|has|have|attends?) class(?:es)?",
    "studying": r"stud(?:y|ies)",
    "writing": r"writes?",
    "reading": r"reads?(?: the paper)?",
    "going for a jog": r"go(?:es)? for a (?:run|jog)|jogs?",
    "taking a walk": r"(?:takes?|go(?:es)? for) a walk",
    "having a coffee": r"(?:has|have) (?:a )?coffee",
    "having breakfast": r"(?:eats?|has|have) breakfast",
    "having lunch": r"(?:eats?|has|have) lunch",
    VISITING: r"go(?:es)?(?= to )|visits?",
    _ENDING: r"closes?(?: it)?|finish(?:es)?",
}
_VERB = re.compile("|".join(rf"({pattern})\b" for pattern in _VERBS.values()))
_IDIOMS = {
    r"(?:is )?(?:rarely|seldom|never) (?:gets? )?up before": "gets up at",
    r"stays? up (?:until|till)|bedtime is(?: at)?": "goes to bed at",
    r"from home": "at home",
}
_ABOUT = r"(?:around |about )?"
_PHRASES = re.compile(
    rf"(?:from |at (?={TIME}{UNTIL}))?{_ABOUT}(?P<start>{TIME}){UNTIL}{_ABOUT}(?P<end>{TIME})"
    rf"|(?:at|around|about|by|from|starting(?: at)?) {_ABOUT}(?P<at>{TIME})"
    rf"|(?:until|till) {_ABOUT}(?P<until>{TIME})"
    rf"|(?:on |every |from )?(?P<days>{WEEKDAY_LIST})"
    r"|(?:at which point|and|then|to(?= teach| take| work| study)|usually|always|normally|typically)\b"
    r"|(?:he|she|they|i|you)\b|[,;]"
)
_TWO_WAYS = re.compile(
    rf"(?:,|\band|\bthen) (?:at|on|in|from|until|till|around|by|every) (?!which)(?=.* (?:{_VERB.pattern}))"
    r"|\bon (?:mon|tues|wednes|thurs|fri|satur|sun)day\b(?! ?(?:[–-]|to |through ))"
)
"""A phrase between two clauses may belong to either, and `on Monday` may be one Monday."""
_LONGEST_NAME = 120
_BARE_HOURS = {WAKING: (5, 11), BEDTIME: (21, 26), DINNER: (17, 21), "having lunch": (11, 14)}
"""From which hour to which a time with no am or pm is sure, for one who does not live by night."""
_WORK_STARTS = 7, 10
_WORKING = {"working", "working at the counter"}
_DUTIES = {*_WORKING, "teaching", "taking classes"}
_PREPOSITION = re.compile(r"(?:(?:at|in|on|to|around) )?")


class _Unsure(Exception):
    """The sentence is outside the grammar, or has more than one reading."""


@dataclass(slots=True)
class _Clause:
    verb: str
    slots: dict[str, str] = field(default_factory=dict)
    """Any of its `place`, `start`, `end` and `days`."""

    def fill(self, **phrases: str | None) -> None:
        for slot, phrase in phrases.items():
            if phrase and self.slots.setdefault(slot, phrase) != phrase:
                raise _Unsure


def habits_in(
    sentence: str, persona: Persona, places: tuple[KnownPlace, ...], workplace: str | None, *, by_night: bool
) -> list[Habit]:
    """All that a sentence says, or nothing. A visit with no end has no length.

    Work with no place is at `workplace`. For one who may live `by_night`, an hour needs its am or pm.
    """
    try:
        text = fold(sentence).rstrip(".! ")
        for idiom, plainly in _IDIOMS.items():
            text = re.sub(idiom, plainly, text)
        if _TWO_WAYS.search(text):
            raise _Unsure
        clauses = _joined(_clauses(text, persona, places))
        days = {each.slots.get("days") for each in clauses}
        if None in days and any(each and weekdays_in(each) != EVERY_DAY for each in days):
            raise _Unsure  # The days of one clause may or may not be meant for the others.
        return [habit for each in clauses for habit in _habits(each, workplace, by_night)]
    except _Unsure:
        return []


def _clauses(text: str, persona: Persona, places: tuple[KnownPlace, ...]) -> list[_Clause]:
    """A clause runs from its verb to the next. Days that come before the first verb hold for every clause."""
    names = dict.fromkeys([fold(persona.name), *fold(persona.name).split()]) | _ways_to_name(places, persona.home)
    clauses = [_Clause("")]
    while text:
        named = _PREPOSITION.sub("", text, count=1)
        if name := max((each for each in _openings(named) if each in names), key=len, default=""):
            clauses[-1].fill(place=names[name])
            text = named.removeprefix(name)
        elif verb := _VERB.match(text):
            clauses.append(_Clause(list(_VERBS)[(verb.lastindex or 1) - 1]))
            text = text[verb.end() :]
        elif phrase := _PHRASES.match(text):
            start, end = phrase["start"] or phrase["at"], phrase["end"] or phrase["until"]
            clauses[-1].fill(start=start, end=end, days=phrase["days"])
            text = text[phrase.end() :]
        else:
            raise _Unsure
        text = text.lstrip()
    lead, *clauses = clauses
    for clause in clauses:
        clause.fill(**(lead.slots if clause is clauses[0] else {"days": lead.slots.get("days")}))
    return clauses


def _openings(text: str) -> list[str]:
    """The text's first word, its first two words, and so on."""
    return [text[: gap.start()] for gap in re.finditer(r"[ ,;]|$", text[:_LONGEST_NAME])]


def _joined(clauses: list[_Clause]) -> list[_Clause]:
    """`Goes to the mill to work`, and `opens the mill at 8 am and closes it at 6 pm`, are one visit each."""
    joined: list[_Clause] = []
    for clause in clauses:
        last = joined[-1] if joined and joined[-1].verb not in (WAKING, BEDTIME, DINNER, _SLEEPING) else None
        if last and clause.verb == _ENDING:
            last.fill(end=clause.slots.pop("start", None))
            last.fill(**clause.slots)
        elif last and last.verb == VISITING and "place" not in clause.slots and clause.verb in _DUTIES:
            last.verb = clause.verb
            last.fill(**clause.slots)
        elif (
            last
            and (clause.verb == last.verb or {clause.verb, last.verb} <= _WORKING)
            and not clause.slots.keys() & {"start", "place"}
        ):
            last.fill(**clause.slots)
        else:
            joined.append(clause)
    return joined


def _habits(clause: _Clause, workplace: str | None, by_night: bool) -> Iterator[Habit]:
    verb, start, end = clause.verb, clause.slots.get("start"), clause.slots.get("end")
    place = clause.slots.get("place") or (workplace if verb in _DUTIES else None)
    habit = Habit(verb, 0, days=weekdays_in(clause.slots.get("days", "daily")))
    if verb == _SLEEPING and not place and (start or end):
        for activity, time in ((BEDTIME, start), (WAKING, end)):
            if time:
                yield replace(habit, activity=activity, start=_minute(time, activity, by_night))
    elif verb in (WAKING, BEDTIME, DINNER) and start and not (end or place):
        yield replace(habit, start=_minute(start, verb, by_night))
    elif verb in (WAKING, BEDTIME, _SLEEPING, _ENDING) or not (place and start):
        raise _Unsure
    elif not end:
        yield replace(habit, start=_minute(start, verb, by_night), place=place)
    else:
        first, minutes = span_of(start, end) or _across_noon(start, end, by_night)
        yield replace(habit, start=first, minutes=minutes, place=place)


def _minute(time: str, activity: str, by_night: bool) -> int:
    meanings = meanings_of(time)
    if len(meanings) > 1 and activity in _BARE_HOURS and not by_night:
        meanings = tuple(each for each in meanings if _is_within(each, *_BARE_HOURS[activity]))
    if len(meanings) != 1:
        raise _Unsure
    return meanings[0]


def _across_noon(start: str, end: str, by_night: bool) -> tuple[int, int]:
    """`From 9 to 5` is a working day. `From 7 to 11` may be a morning or an evening."""
    for first in (each for each in meanings_of(start) if _is_within(each, *_WORK_STARTS) and not by_night):
        for last in (each for each in meanings_of(end) if DAY_MINUTES // 2 <= each < first + DAY_MINUTES // 2):
            return first, last - first
    raise _Unsure


def _is_within(minute: int, first_hour: int, last_hour: int) -> bool:
    return (minute - first_hour * 60) % DAY_MINUTES <= (last_hour - first_hour) * 60


@lru_cache(maxsize=1024)
def _ways_to_name(places: tuple[KnownPlace, ...], home: str) -> dict[str, str]:
    """In lower case. `The library` names a place only where one public place has a room or a last word like it."""
    fitting: dict[str, set[str]] = {}
    for place in (each for each in places if not each.residence):
        for word in (place.name.split()[-1], *(room.name for room in place.rooms)):
            fitting.setdefault(f"the {fold(word)}", set()).add(place.name)
    names = {short: own.pop() for short, own in fitting.items() if len(own) == 1 and short != "the kitchen"}
    names["home"] = home
    for place in places:
        bare = fold(place.name).removeprefix("the ")
        names |= {bare: place.name, f"the {bare}": place.name}
    return names
