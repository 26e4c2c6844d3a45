"""The rule mind's plans for a day and its hours: the routine, some outings, and whatever is on."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import groupby
from random import Random
from typing import Any

from townsfolk.agents.persona import Gathering, Habit, KnownPlace
from townsfolk.agents.questions import Context
from townsfolk.agents.rules.character import character_of, tie_to
from townsfolk.agents.rules.invitations import UNTITLED
from townsfolk.agents.rules.lexicon import kinds_of, place_in
from townsfolk.agents.rules.news import all_news, is_called_off, open_statements, orders_in
from townsfolk.agents.rules.thoughts import OFTEN_FOUND
from townsfolk.sim.records import Memory
from townsfolk.text.times import DAY_MINUTES, hhmm
from townsfolk.worlds.town.agent.plans import (
    DAY_TURNS,
    Arranging,
    Commitment,
    Entry,
    Period,
    PlanDay,
    PlanHours,
    Schedule,
    is_sleep,
    moment,
)
from townsfolk.worlds.town.agent.rules import chances
from townsfolk.worlds.town.agent.rules.reading import day_of, haunts_in, is_duty
from townsfolk.worlds.town.agent.rules.routines import VISITING
from townsfolk.worlds.town.habits import DINNER, UsualDay

_SLOT = 15
_HOUR = 60
_LUNCH = 12 * _HOUR
_WALK = 15
_WAITING, _PREPARING = "waiting for things to start", "getting things ready"
_AT_HOME = "relaxing"
_WITH_OTHERS = ("managing", "running", "teaching", "attending", "mentoring", "taking classes", "shop")
_PASTIMES = {"eatery": "having a coffee", "pub": "having a drink", "park": "taking a walk", "shop": "shopping"}
_PASTIMES |= {"library": "reading"}
_OUTING = Habit(VISITING, _LUNCH, _HOUR)
_BUSY_HOURS = ((11, 15, "eatery"), (18, 20, "pub"))


class _Day:
    """The waking day in quarters of an hour. What is put in later covers what was there."""

    def __init__(self, home: str, start: int, end: int) -> None:
        self.home = home
        self.slots = dict.fromkeys(range(start - start % _SLOT, max(end, start + _SLOT), _SLOT), (_AT_HOME, home))
        self.taken: set[int] = set()
        """The minutes of visits at fixed hours, which may be at home."""

    def put(self, start: int, minutes: int, activity: str, place: str) -> None:
        for slot in self.slots:
            if start <= slot < start + minutes:
                self.slots[slot] = activity, place

    def stay_up(self, start: int, end: int) -> None:
        """Lengthen the day to take these minutes in."""
        first, last = min(*self.slots, start - start % _SLOT), max(max(self.slots) + _SLOT, end)
        slots = range(max(first, 0), min(last, first + DAY_MINUTES - _HOUR), _SLOT)
        self.slots = {slot: self.slots.get(slot, (_AT_HOME, self.home)) for slot in slots}

    def free(self, minutes: int, earliest: int, latest: int) -> list[int]:
        """The full and half hours at which one is at home and free for that long."""
        return [
            start
            for start in range(-(-earliest // 30) * 30, latest + 1, 30)
            if all(self.slots.get(slot, ("", ""))[1] == self.home for slot in range(start, start + minutes, _SLOT))
            and self.taken.isdisjoint(range(start, start + minutes, _SLOT))
        ]

    def schedule(self, context: Context, question: PlanDay) -> Schedule:
        runs = groupby(self.slots, key=self.slots.__getitem__)
        return Schedule.model_construct(
            parts=tuple(Period(start=hhmm(next(run)), activity=what, place=place) for (what, place), run in runs),
            bedtime=hhmm(max(self.slots) + _SLOT),
            commitments=new_commitments(context, question),
            settled=called_off(context, question),
        )


def plan_day(question: PlanDay) -> Schedule:
    context = question.context
    day = _usual_day(context, question.day)
    _add_gatherings(day, context, question.day, question.diary, with_rounds=True)
    return day.schedule(context, question)


def plan_hours(question: PlanHours) -> Schedule:
    context, plan = with_memories(question.context, question.news), question.plan
    awake = [each for each in plan if not is_sleep(each.activity)] or plan[:1]
    day = _Day(context.persona.home, *(_minute(each, question.day) for each in (awake[0].start, awake[-1].end)))
    for each in awake:
        day.put(_minute(each.start, question.day) // _SLOT * _SLOT, each.minutes + _SLOT, each.activity, each.place)
    before = dict(day.slots)
    for each, following in zip(awake, [*awake[1:], awake[-1]], strict=True):
        main = following if each.activity in (_WAITING, _PREPARING) else each
        if main.activity.startswith(("attending", "hosting")) and is_called_off(_title_in(main.activity), context):
            day.put(_minute(each.start, question.day) // _SLOT * _SLOT, each.minutes, _AT_HOME, day.home)
    _add_gatherings(day, context, question.day, question.diary)
    schedule = day.schedule(context, question)
    return schedule.model_copy(update={"parts": ()}) if day.slots == before else schedule


def with_memories(context: Context, memories: Sequence[Memory]) -> Context:
    return replace(context, memories=(*context.memories, *memories))


def new_commitments(context: Context, question: Arranging[Any]) -> tuple[Commitment, ...]:
    """The gatherings that the resident has heard of, means to go to, and does not have in the diary."""
    known = {(entry.place, entry.start) for entry in question.diary}
    return tuple(
        Commitment(
            what=_activity(each, context),
            days_from_today=(each.start.date() - question.today).days,
            time=f"{each.start:%H:%M}",
            where=each.place,
        )
        for each in _gatherings(context)
        if each.key not in known and not obstacle(each, context)
        if 0 <= (each.start.date() - question.today).days <= 366
    )[:8]


def _gatherings(context: Context) -> list[Gathering]:
    """Those that come to mind, and the places and times to which a whisper has sent the resident."""
    heard_of = [news.gathering for news in all_news(context) if news.gathering]
    orders = (each for each in orders_in(context) if each.until > context.now and each.title == UNTITLED)
    return [*heard_of, *(replace(each, title="", end=each.end or each.start + timedelta(hours=1)) for each in orders)]


def called_off(context: Context, question: Arranging[Any]) -> tuple[int, ...]:
    return tuple(at for at, entry in enumerate(question.diary, 1) if is_called_off(_title_in(entry.what), context))


def doing_at(context: Context, when: datetime) -> tuple[str, str]:
    """What someone with no plan does, and where: the routine, or something that is on and comes to mind."""
    for today in (when.date() - timedelta(days=1), when.date()):
        day, minute = _usual_day(context, today), _minute(when, today) + _HOUR // 2
        _add_gatherings(day, context, today)
        if doing := day.slots.get(minute - minute % _SLOT):
            return doing
    return "sleeping", context.persona.home


def obstacle(gathering: Gathering, context: Context) -> str | None:
    """Why someone will stay away: `asleep`, `busy` or `unwilling`. The same every time they consider it."""
    if gathering.host == context.persona.name or any(each.key == gathering.key for each in orders_in(context)):
        return None
    for today in (gathering.start.date(), gathering.start.date() - timedelta(days=1)):
        usual, minute = day_of(context.persona, context.places, today.weekday()), _minute(gathering.start, today)
        if usual.wake <= minute <= usual.bed - _HOUR:
            break
    else:
        return "asleep"
    duties = (each for each in usual.visits if is_duty(each) and each.place != gathering.place)
    busy = any(each.start <= minute + _SLOT < each.start + each.minutes for each in duties)
    chance = chances.attending(character_of(context.persona).sociability, tie_to(gathering.host, context), busy)
    if context.rng(f"attend {gathering.place} {gathering.start}", 0).random() < chance:
        return None
    return "busy" if busy else "unwilling"


def _usual_day(context: Context, today: date) -> _Day:
    persona, rng = context.persona, context.rng(f"day {today}", 0)
    usual, character = day_of(persona, context.places, today.weekday()), character_of(persona)
    day = _Day(persona.home, usual.wake, usual.bed)
    alone = [each for each in character.pursuits if not each.startswith(_WITH_OTHERS)]
    pursuits = rng.sample(alone, len(alone)) or ["doing the housework"]
    day.put(usual.wake, _LUNCH + _HOUR - usual.wake, pursuits[0], day.home)
    day.put(_LUNCH + _HOUR, usual.dinner - _LUNCH - _HOUR, pursuits[-1], day.home)
    day.put(min(day.slots), _HOUR, "waking up and having breakfast", day.home)
    places = {place.name: place for place in context.places}
    for visit in sorted(usual.visits, key=lambda each: -each.minutes):
        if place := places.get(visit.place or ""):
            day.taken.update(range(visit.start, visit.start + visit.minutes))
            is_pursuit = visit.activity == "working" and alone
            day.put(visit.start, visit.minutes, pursuits[0] if is_pursuit else _pastime(visit, place), place.name)
    background = [each.text for each in context.memories if each.kind == "background" and not persona.says(each.text)]
    statements = [*open_statements(f"{persona.about} {persona.currently}"), *background]
    for visit in haunts_in(statements, persona, context.places):
        if rng.random() < chances.HAUNT:
            _fit(day, visit, places[visit.place or ""], usual, rng)
    for place in _where_others_are_found(context):
        if rng.random() < chances.SEEKING_OUT:
            _fit(day, _OUTING, place, usual, rng)
    others = [place for place in context.places if set(kinds_of(place)) & set(_PASTIMES)]
    if others and rng.random() < chances.outing(character.sociability):
        _fit(day, _OUTING, rng.choice(others), usual, rng)
    _add_meals(day, usual)
    return day


def _where_others_are_found(context: Context) -> list[KnownPlace]:
    """The public places at which, on reflection, someone is often to be found."""
    thoughts = [each.text for each in context.memories if each.kind == "reflection" and OFTEN_FOUND in each.text]
    return [place for text in thoughts if (place := place_in(text, context.places)) and not place.residence]


def _fit(day: _Day, visit: Habit, place: KnownPlace, usual: UsualDay, rng: Random) -> None:
    """Put a visit with no fixed hour where there is time for it, and where the place is likely to be open."""
    if any(there == place.name for _, there in day.slots.values()):
        return
    evening = kinds_of(place)[:1] == ("pub",) or visit.start >= 18 * _HOUR
    earliest, latest = (max(usual.dinner + _HOUR, 18 * _HOUR), 21 * _HOUR) if evening else (9 * _HOUR, 16 * _HOUR)
    if starts := day.free(visit.minutes, max(earliest, usual.wake + _HOUR), latest):
        start = rng.choice(starts)
        at_lunch = "eatery" in kinds_of(place) and abs(start - _LUNCH) <= _HOUR and visit.activity == VISITING
        day.put(start, visit.minutes, "having lunch" if at_lunch else _pastime(visit, place), place.name)


def _pastime(visit: Habit, place: KnownPlace) -> str:
    """What is done on a visit: what the habit says, or else what the place is for."""
    if visit.activity != VISITING:
        return visit.activity
    return next((_PASTIMES[kind] for kind in kinds_of(place) if kind in _PASTIMES), "passing the time")


def _add_meals(day: _Day, usual: UsualDay) -> None:
    lunch = max(_LUNCH, usual.wake + 3 * _HOUR)
    meals = {"having lunch": lunch} if lunch + 3 * _HOUR <= usual.dinner else {}
    for meal, earliest in (meals | {DINNER: usual.dinner}).items():
        if all(activity != meal for activity, _ in day.slots.values()):
            for start in day.free(_HOUR, earliest, earliest + 2 * _HOUR)[:1]:
                day.put(start, _HOUR, meal, day.home)
    if day.slots[max(day.slots)][1] == day.home and max(day.slots) not in day.taken:
        day.put(max(day.slots) - _SLOT, 2 * _SLOT, "getting ready for bed", day.home)


def _add_gatherings(
    day: _Day, context: Context, today: date, diary: Sequence[Entry] = (), *, with_rounds: bool = False
) -> None:
    """What comes to mind says when a gathering ends. What is only in the diary is given the usual length."""
    gatherings = _gatherings(context)
    for entry in diary:
        is_on = entry.day == today and entry.time and not is_called_off(_title_in(entry.what), context)
        if is_on and entry.place and (entry.place, entry.start) not in (each.key for each in gatherings):
            day.put(_minute(entry.start, today) - _WALK, _WALK, _WAITING, entry.place)
            day.put(_minute(entry.start, today), 2 * _HOUR, entry.what, entry.place)
    for gathering in gatherings:
        start, end = _minute(gathering.start, today), _minute(gathering.until, today)
        if gathering.host == context.persona.name and with_rounds:
            _make_the_rounds(day, context, today, start - _HOUR)
        is_today = start - start % _SLOT in day.slots or (gathering.start.date() == today and start >= DAY_TURNS)
        if not is_today or obstacle(gathering, context):
            continue
        if gathering.host == context.persona.name or not gathering.title:
            day.stay_up(start - _HOUR, end + _HOUR)
        if gathering.host == context.persona.name:
            day.put(start - 2 * _SLOT, 2 * _SLOT, _PREPARING, gathering.place)
        else:
            day.put(start - _WALK, _WALK, _WAITING, gathering.place)
        day.put(start, end - start, _activity(gathering, context), gathering.place)


def _activity(gathering: Gathering, context: Context) -> str:
    where = f" in the {gathering.room}" if gathering.room else ""
    if not gathering.title:
        return f"looking around{where}"
    return f"{'hosting' if gathering.host == context.persona.name else 'attending'} the {gathering.title}{where}"


def _make_the_rounds(day: _Day, context: Context, today: date, before: int) -> None:
    """A host goes where people are, whenever there is time for it."""
    rng = context.rng(f"rounds {today}", 0)
    for earliest, latest, kind in _BUSY_HOURS:
        there = [place for place in context.places if kind in kinds_of(place)]
        starts = day.free(2 * _HOUR, earliest * _HOUR, min(latest * _HOUR, before - 2 * _HOUR))
        if there and starts:
            day.put(rng.choice(starts), 2 * _HOUR, "making the rounds", rng.choice(there).name)


def _title_in(activity: str) -> str:
    return activity.partition(" in the ")[0]


def _minute(when: datetime, day: date) -> int:
    return (when - moment(day, 0)) // timedelta(minutes=1)
