"""The typed settings for a resident's hours and work, and for gatherings."""

from collections.abc import Iterator
from datetime import time, timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from townsfolk.agents.persona import Gathering, Habit
from townsfolk.errors import BadInput
from townsfolk.files.validation import Names, Settings, When
from townsfolk.sim.clock import Clock
from townsfolk.sim.values import Line
from townsfolk.text.names import lookup
from townsfolk.text.times import DAY_MINUTES, EVERY_DAY, hhmm, time_of_day, weekdays_in
from townsfolk.worlds.town.maps.layout import Layout

Words = Annotated[Line, Field(min_length=1, max_length=200)]


def _clock_time(given: object) -> str:
    minutes = time_of_day(str(given)) if isinstance(given, str | time) else None
    if minutes is None:
        raise ValueError(f'{given!r:.40} is not a time of day; write "07:30" or "7:30 am"')
    return hhmm(minutes)


def _days(given: str) -> str:
    if not weekdays_in(given):
        raise ValueError(f'"{given:.40}" names no days of the week; write "Mon-Fri", "weekends" or "Tuesday, Friday"')
    return given


def _by_days(given: object) -> object:
    return given if isinstance(given, dict) else {"every day": _clock_time(given)}


ClockTime = Annotated[str, BeforeValidator(_clock_time)]
Days = Annotated[
    str,
    Field(max_length=200),
    BeforeValidator(lambda given: ", ".join(map(str, given)) if isinstance(given, list | tuple) else given),
    AfterValidator(_days),
]
Hour = Annotated[dict[Days, ClockTime], BeforeValidator(_by_days)]
"""A time of day, or a table of them by the days of the week."""


def minutes_of(clock_time: str) -> int:
    return int(clock_time[:2]) * 60 + int(clock_time[3:])


def habits_at(activity: str, hour: dict[str, str] | None) -> Iterator[Habit]:
    for days, clock_time in (hour or {}).items():
        yield Habit(activity, minutes_of(clock_time), days=weekdays_in(days))


class Work(Settings):
    """A job, a school, or anything else that someone goes to at fixed hours."""

    place: str
    start: ClockTime
    end: ClockTime
    """If it is before the start, it is on the next day."""
    days: Days | None = None
    """Those on which it starts. Unset: every day."""
    activity: Words = "working"

    def habit(self, layout: Layout) -> Habit:
        start = minutes_of(self.start)
        minutes = (minutes_of(self.end) - start) % DAY_MINUTES or DAY_MINUTES
        days = weekdays_in(self.days) if self.days else EVERY_DAY
        return Habit(self.activity, start, minutes, layout.find(self.place).place.name, days)


Jobs = Annotated[
    tuple[Work, ...], Field(max_length=20), BeforeValidator(lambda given: [given] if isinstance(given, dict) else given)
]


class GatheringSettings(Settings):
    """Something to attend. At the start only its host and those invited know of it."""

    name: Words
    place: str
    start: When
    end: When | None = None
    """A time of day alone is the first such time after the start."""
    host: str | None = None
    invited: Names = ()

    def gathering(self, layout: Layout, clock: Clock, cast: tuple[str, ...]) -> Gathering:
        site, start, end = layout.find(self.place), clock.when(clock.parse(self.start)), None
        if self.end and (minutes := time_of_day(self.end)) is not None:
            end = start + timedelta(minutes=(minutes - start.hour * 60 - start.minute) % DAY_MINUTES)
        elif self.end:
            end = clock.when(clock.parse(self.end))
        if end and not start < end < start + timedelta(hours=18):
            raise BadInput(f'it starts at {self.start}, and must end within 18 hours, not at "{self.end}"')
        article, _, rest = self.name.partition(" ")
        title = rest if rest and article.lower() in ("a", "an", "the") else self.name
        host = self.host and lookup("resident", self.host, cast)
        return Gathering(title, site.place.name, site.room.name if site.room else None, start, end, host)
