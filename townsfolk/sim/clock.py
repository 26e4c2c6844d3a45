"""Simulated time: ticks, and the dates that they stand for."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from townsfolk.errors import BadInput
from townsfolk.text.times import WEEKDAYS, date_and_time, time_of_day

Time = str | int | datetime
"""A moment as users give it: `day 2 17:30`, `Friday 17:30`, a date and time, or a tick."""

_SECOND = timedelta(seconds=1)
_DAY_AND_TIME = re.compile(r"(?:day\s*(?P<day>\d{1,5})\b[\s,]*(?:at\s+)?)?(?P<time>.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True, slots=True)
class Clock:
    """Converts between ticks and dates. Tick 0 is `start`, and a tick lasts `tick_seconds`.

    Day 1 is the calendar day on which `start` falls.
    """

    start: datetime
    tick_seconds: int

    def when(self, tick: int) -> datetime:
        """The date and time of a `tick`."""
        return self.start + _SECOND * (tick * self.tick_seconds)

    def tick_at(self, moment: datetime) -> int:
        return int((moment - self.start).total_seconds() // self.tick_seconds)

    def ticks(self, *, minutes: float) -> int:
        """So many `minutes` as a number of ticks, which is at least one."""
        return max(1, round(minutes * 60 / self.tick_seconds))

    def label(self, tick: int) -> str:
        """`day 2 17:30`."""
        moment = self.when(tick)
        return f"day {(moment.date() - self.start.date()).days + 1} {moment:%H:%M}"

    def parse(self, given: Time) -> int:
        """The tick of the time that is `given`. `day 2` alone is that day's start, and `17:30` alone is on day 1."""
        if isinstance(given, datetime):
            tick = self.tick_at(given.replace(tzinfo=None))
        elif re.fullmatch(r"-?\d{1,15}", text := str(given).strip()):
            tick = int(text)
        else:
            tick = self.tick_at(self._moment(text))
        if tick < 0:
            raise BadInput(f'"{given}" is before the start, which is {self.label(0)}')
        return tick

    def _moment(self, text: str) -> datetime:
        weekday, _, rest = text.partition(" ")
        if weekday.title() in WEEKDAYS and time_of_day(rest := rest.removeprefix("at ")) is not None:
            text = f"day {(WEEKDAYS.index(weekday.title()) - self.start.weekday()) % 7 + 1} {rest}"
        if match := _DAY_AND_TIME.fullmatch(text):
            midnight = datetime.combine(self.start.date(), time()) + timedelta(int(match["day"] or 1) - 1)
            if match["day"] and not match["time"]:
                return self.start if int(match["day"]) == 1 else midnight
            if (minutes := time_of_day(match["time"])) is not None:
                seconds = re.search(r"\d:\d\d:(\d\d)", text)
                return midnight + timedelta(minutes=minutes, seconds=int(seconds[1]) if seconds else 0)
        if moment := date_and_time(text):
            return moment
        raise BadInput(f'"{text}" is not a time; write "day 2 17:30", "{self.start:%Y-%m-%dT%H:%M}" or a tick')
