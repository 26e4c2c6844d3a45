"""What someone's habits come to on one day of the week."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from townsfolk.agents.persona import Habit
from townsfolk.text.times import DAY_MINUTES, EVERY_DAY, hhmm

WAKING, BEDTIME, DINNER = "getting up", "going to bed", "having dinner"
"""The activities of the habits that have no place."""

_HOUR = 60
_USUAL_WAKING, _USUAL_BEDTIME, _USUAL_DINNER = 7 * _HOUR, 23 * _HOUR, 18 * _HOUR + 30
_USUAL_SLEEP = 8 * _HOUR
_LEAST_SLEEP, _MOST_SLEEP = 3 * _HOUR, 16 * _HOUR
_LONGEST_VISIT = 16 * _HOUR


@dataclass(frozen=True, slots=True)
class UsualDay:
    """Times are in minutes from the day's midnight, so a bedtime of 01:00 is 25 hours."""

    wake: int
    bed: int
    dinner: int
    visits: tuple[Habit, ...]


def usual_day(habits: Sequence[Habit], weekday: int) -> UsualDay:
    """A habit for fewer days overrides one for more. Hours that no habit gives are fitted around the week's visits."""
    todays = sorted((each for each in habits if weekday in each.days), key=lambda each: -len(each.days))
    given = {each.activity: each.start for each in todays if each.place is None}
    spans = [(each.start, each.start + each.minutes) for each in habits if each.place]
    wake, bed = given.get(WAKING), given.get(BEDTIME)
    if wake is None:
        wake = _waking_for(bed, spans)
    if bed is None:
        usual = _USUAL_BEDTIME if 5 * _HOUR <= wake <= 12 * _HOUR else wake + DAY_MINUTES - _USUAL_SLEEP
        bed = max([usual, *(_after(wake, start) + end - start + _HOUR for start, end in spans)]) % DAY_MINUTES
    visits = (replace(each, start=_after(wake, each.start)) for each in todays if each.place)
    dinner = given.get(DINNER)
    return UsualDay(wake, _after(wake, bed), _USUAL_DINNER if dinner is None else _after(wake, dinner), tuple(visits))


def clash_in(habits: Sequence[Habit]) -> str | None:
    """Why nobody could keep all these habits; None if one could."""
    if too_long := [each for each in habits if each.minutes > _LONGEST_VISIT]:
        return f"{too_long[0].describe()} takes {too_long[0].minutes / _HOUR:g} hours"
    for weekday in EVERY_DAY if any(each.days != EVERY_DAY for each in habits) else EVERY_DAY[:1]:
        day = usual_day(habits, weekday)
        hours = f"up at {hhmm(day.wake)} and in bed at {hhmm(day.bed)}"
        if not _LEAST_SLEEP <= DAY_MINUTES - (day.bed - day.wake) <= _MOST_SLEEP:
            return f"one who is {hours} sleeps for {(day.wake - day.bed) / _HOUR % 24:g} hours"
        for visit in day.visits:
            if visit.start + visit.minutes > day.bed:
                return f"one who is {hours} cannot be {visit.describe()}"
    return None


def _waking_for(bed: int | None, spans: list[tuple[int, int]]) -> int:
    """In time for the first visit, and a night's sleep after a bedtime or a shift that ends in the small hours."""
    if bed is None:
        bed = max([_USUAL_BEDTIME, *(end + _HOUR for _, end in spans)])
    bed %= DAY_MINUTES
    wake = (bed + _USUAL_SLEEP) % DAY_MINUTES if _HOUR < bed < 20 * _HOUR else _USUAL_WAKING
    return min([wake, *(max(start - _HOUR, 0) for start, _ in spans if bed > wake or start > bed)])


def _after(wake: int, minute: int) -> int:
    """The first time that the clock shows this minute once one is up."""
    return wake + (minute - wake) % DAY_MINUTES
