"""The habits by which a resident on rules lives: those of the typed settings, and those that the prose surely gives."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import filterfalse, groupby, pairwise
from typing import Literal, NamedTuple

from townsfolk.agents.persona import Habit, KnownPlace, Persona
from townsfolk.agents.rules.doubts import is_aside, is_doubtful, predicate, with_sure_pronouns
from townsfolk.agents.rules.lexicon import TRADE_WORDS, kinds_of, place_in
from townsfolk.files.limits import MOST_RESIDENTS
from townsfolk.text.times import DAY_MINUTES, EVERY_DAY, WEEKDAY_LIST, WEEKDAYS, part_of_day, split_off_days, times_in
from townsfolk.text.words import fold, sentences, terms, words_in
from townsfolk.worlds.town.agent.rules.routines import VISITING, habits_in
from townsfolk.worlds.town.habits import UsualDay, clash_in, usual_day

_HOUR = 60
_USUAL_HOURS = {"working": 8, "working at the counter": 8, "teaching": 5, "taking classes": 4}
"""How long a visit lasts whose end is not given. Any other takes an hour."""
_JOB = re.compile(
    r"(?:(?:is|am|are) (?:an?|the) (?P<trade>[\w ]+?)|works?) (?:at|of|in) (?P<place>.+?)"
    r"(?:(?:,? and| who|,) (?:love|like|enjoy)s? .*| studying .*)?\.?"
)
_AT_WORK = {"teach|professor|lecturer": "teaching", "student|pupil": "taking classes"}
_AT_WORK |= {"bartender|keeper|cashier|barista": "working at the counter"}
_BY_NIGHT = re.compile(r"\bnights\b|overnight|nocturnal|graveyard|(?<!at )(?<!every )(?<!each )\bnight\b")
_OF_SOME_DAYS = re.compile(rf"(?:on |every |at )?(?!every ?day|daily){WEEKDAY_LIST}")
_TIME_OFF = re.compile(r"\b(?:on (?:\w+ )?leave|off work)\b")
_OF_HOURS = re.compile(rf"\b(?:nights|shifts?|a?sleeps?|wakes?|gets? up|lies?[ -]in|bed)\b|{_TIME_OFF.pattern}")
_OUTING = re.compile(r"(?:in the \w+, \w+ )?(?:go|goe|like|open|spend|stand|walk|work)s?\b")
_HAUNTING = re.compile(
    r"frequents?\b|visits?\b|(?:is|are) (?:a regular|at .* most (?:days|\w+ings|nights))"
    r"|(?:often|sometimes|regularly|likes? to) (?:ha[sv]|go|visit|spend|stud|writ|read|shop|buy|take|eat|sit|walk)"
)
_WORDLESS = re.compile(r"\W*(?:[a-z]+\d\w*)?")
"""A ruled line, or a code such as the audit's marks. It says nothing, and so corrects nothing."""
_LEAD_IN = re.compile(r"^[\w ]+ plan(?:s|ning)?, ")
"""`In terms of your daily plans, ` as the histories of Generative Agents have it."""
_AT_HAUNTS = {
    r"\bstud(?:y|ies)": "studying",
    r"\bwrit": "writing",
    r"\bwalk|stroll": "taking a walk",
    r"\bread": "reading",
}

Status = Literal["setting", "read", "assumed", "unread", "other"]


class Finding(NamedTuple):
    """A habit and the sentence that gave it, or a sentence that gave none."""

    status: Status
    habit: Habit | None
    text: str = ""


@lru_cache(maxsize=MOST_RESIDENTS)
def day_of(persona: Persona, places: tuple[KnownPlace, ...], weekday: int) -> UsualDay:
    return usual_day(habits_of(persona, places), weekday)


def habits_of(persona: Persona, places: tuple[KnownPlace, ...]) -> list[Habit]:
    return [each.habit for each in findings_of(persona, places) if each.habit]


def is_duty(habit: Habit) -> bool:
    """Work or school, which is not lightly missed."""
    return habit.activity in _USUAL_HOURS or habit.minutes >= 3 * _HOUR


@lru_cache(maxsize=MOST_RESIDENTS)
def findings_of(persona: Persona, places: tuple[KnownPlace, ...]) -> tuple[Finding, ...]:
    """A sentence is taken whole or not at all, and not if it clashes with another or may be corrected by one."""
    found = [Finding("setting", each) for each in persona.habits]
    routine, about = (list(filterfalse(_WORDLESS.fullmatch, sentences(it))) for it in (persona.routine, persona.about))
    own = [*with_sure_pronouns(routine, persona), *with_sure_pronouns(about, persona)]
    jobs = {each: job for each in own if (job := _job(each, persona, places))}
    workplace = next((job.place for job in jobs.values()), None)
    by_night = bool(_BY_NIGHT.search(fold(f"{persona.routine} {persona.about}")))
    for before, sentence in pairwise(["", *(each for each in routine if each not in jobs)]):
        said = habits_in(sentence, persona, places, workplace, by_night=by_night) if sentence in own else []
        may_be_of_some_days = _OF_SOME_DAYS.match(fold(before)) and any(each.days == EVERY_DAY for each in said)
        new = [_with_length(habit, sentence) for each in said if (habit := _left_by_settings(each, persona))]
        found += new if said and not may_be_of_some_days and _fits(new, found) else [Finding("unread", None, sentence)]
    found = list(_without_the_corrected(found, persona, places))
    has_duty = any(each.habit and is_duty(each.habit) for each in found)
    has_own_hours = by_night or any(
        is_dated(each.text) or ((place := place_in(each.text, places)) and place.name == workplace)
        for each in found
        if each.status == "unread"
    )
    for sentence, job in jobs.items() if not has_duty else ():
        up = usual_day([each.habit for each in found if each.habit], 0).wake
        new = [Finding("assumed", replace(job, start=max(job.start, up + _HOUR)), sentence)]
        text = about if sentence in about else routine
        later = [
            each for each in text[text.index(sentence) + 1 :] if not any(f.habit and f.text == each for f in found)
        ]
        is_sure = not (has_own_hours or _has_time_off(persona)) and all(is_aside(each, persona) for each in later)
        found += new if is_sure and _fits(new, found) else [Finding("unread", None, sentence)]
    for sentence in (each for each in about if each not in jobs and not haunts_in([each], persona, places)):
        may_be_a_job = not has_duty and (place := place_in(sentence, places)) and not place.residence
        if may_be_a_job or (not persona.habits and (is_dated(sentence) or is_about_hours(sentence))):
            found.append(Finding("unread", None, sentence))
    return tuple(found)


def haunts_in(statements: Iterable[str], persona: Persona, places: tuple[KnownPlace, ...]) -> list[Habit]:
    """The places that someone goes to on some days, from `You often have a coffee at The Mill`."""
    found = {}
    for statement in statements:
        place = _HAUNTING.match(predicate(_LEAD_IN.sub("", statement), persona)) and place_in(statement, places)
        if place and not (place.residence or is_doubtful(statement) or is_dated(statement)):
            activity = next((name for cue, name in _AT_HAUNTS.items() if re.search(cue, statement)), VISITING)
            start = part_of_day(statement) or (20 if "late" in statement.split() else 12) * _HOUR
            found[place.name] = Habit(activity, start, _HOUR, place.name)
    return list(found.values())


def is_about_hours(statement: str) -> bool:
    """Whether a statement speaks of sleep, shifts or time off."""
    return bool(_OF_HOURS.search(statement.lower()))


def is_dated(statement: str) -> bool:
    """Whether a statement names a time of day or a day."""
    days = re.search(rf"\b(?:{'|'.join(WEEKDAYS)}|weekend|weekday)", statement, re.IGNORECASE)
    return bool(days or times_in(statement) or split_off_days(statement)[0])


def _without_the_corrected(found: list[Finding], persona: Persona, places: tuple[KnownPlace, ...]) -> Iterator[Finding]:
    """A sentence of a routine counts as unread if an unread one may change what it says."""
    unread = [each.text for each in found if each.status == "unread"]
    for text, group in groupby(found, key=lambda each: each.text):
        own = list(group)
        habits = [each.habit for each in own if each.habit and each.status != "setting"]
        is_corrected = any(_may_correct(each, habit, persona, places) for each in unread for habit in habits)
        is_suspended = _has_time_off(persona) and any(map(is_duty, habits))
        yield from [Finding("unread", None, text)] if is_corrected or is_suspended else own


def _may_correct(sentence: str, habit: Habit, persona: Persona, places: tuple[KnownPlace, ...]) -> bool:
    """True unless the sentence plainly tells of an outing, and one that is not this habit."""
    said, place = predicate(sentence, persona), place_in(sentence, places)
    is_outing = _OUTING.match(said or fold(sentence)) or (said and place and not is_doubtful(said))
    if not is_outing or is_about_hours(sentence):
        return True
    is_elsewhere = place and place.name != habit.place and not (is_doubtful(sentence) or "work" in sentence.lower())
    return bool(habit.place) and not is_elsewhere


def _has_time_off(persona: Persona) -> bool:
    return bool(_TIME_OFF.search(fold(f"{persona.about} {persona.currently} {persona.routine}")))


def _job(sentence: str, persona: Persona, places: tuple[KnownPlace, ...]) -> Habit | None:
    """From `Ann is the baker at The Mill`. The hours are the usual ones."""
    match = _JOB.fullmatch(predicate(sentence, persona))
    if not match or not TRADE_WORDS.issuperset(words_in(trade := match["trade"] or "")):
        return None
    place = place_in(f"at {match['place']}", places)
    if not place or place.residence or not set(terms(match["place"])) <= set(terms(place.name)):
        return None
    activity = next((name for cue, name in _AT_WORK.items() if re.search(cue, trade)), "working")
    return Habit(activity, (17 if "pub" in kinds_of(place)[:1] else 10) * _HOUR, 5 * _HOUR, place.name)


def _with_length(habit: Habit, sentence: str) -> Finding:
    if habit.place and not habit.minutes:
        return Finding("assumed", replace(habit, minutes=_USUAL_HOURS.get(habit.activity, 1) * _HOUR), sentence)
    return Finding("read", habit, sentence)


def _left_by_settings(habit: Habit, persona: Persona) -> Habit | None:
    """The habit on those days on which no typed setting takes its place. Typed work replaces all other work."""
    days = set(habit.days)
    for typed in persona.habits:
        if habit.place and typed.place:
            if is_duty(habit):
                return None
            gap = (habit.start - typed.start) % DAY_MINUTES
            if gap < typed.minutes or DAY_MINUTES - gap < habit.minutes:
                days -= set(typed.days)
        elif (habit.activity, habit.place) == (typed.activity, typed.place):
            days -= set(typed.days)
    return replace(habit, days=tuple(sorted(days))) if days else None


def _fits(new: list[Finding], found: list[Finding]) -> bool:
    habits = [each.habit for each in (*found, *new) if each.habit]
    hours = {(each.activity, each.days, each.start) for each in habits if not each.place}
    return len(hours) == len({each[:2] for each in hours}) and not clash_in(habits)
