"""The questions of planning: a new day, the hours that are left of it, and the steps of the next stretch."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from itertools import accumulate, pairwise
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema

from townsfolk.agents.questions import Context, Question, V, require_words
from townsfolk.llm.replies import Unusable
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Options
from townsfolk.sim.records import Memory
from townsfolk.sim.values import Line, Value
from townsfolk.text.times import DAY_MINUTES, hhmm, spoken_date, time_of_day
from townsfolk.text.words import listed
from townsfolk.worlds.town.channels import HasPhone

DAY_TURNS = 3 * 60
"""When the next day is planned, unless the resident is up at that hour."""

_MOST_PARTS, _MOST_STEPS = 18, 24
_LONGEST_PART = 16 * 60
"""Minutes. A part that seems longer is followed by one that is out of order."""
_SLEEP = re.compile(r"^(?:go(?:es|ing)? to |is )?(?:sleep|asleep|nap\b|napping|taking a nap)", re.IGNORECASE)


def _time(given: object) -> str:
    minutes = time_of_day(given) if isinstance(given, str) else None
    if minutes is None:
        raise ValueError(f"{given!r:.40} is not a time such as 07:30")
    return hhmm(minutes)


def _activity(text: str) -> str:
    require_words(text, "activity")
    return text.rstrip(".")


# Every endpoint that takes a schema honours a list of values, and not all honour a pattern. Any time is read.
_QUARTER_HOURS = [hhmm(minute) for minute in range(6 * 60, 30 * 60, 15)]
TimeOfDay = Annotated[str, BeforeValidator(_time), WithJsonSchema({"type": "string", "enum": _QUARTER_HOURS})]
_HH_MM = r"^([01]\d|2[0-3]):[0-5]\d$"
AnyTime = Annotated[str, BeforeValidator(_time), WithJsonSchema({"type": "string", "pattern": _HH_MM})]
"""For a commitment, which may be at any minute. Its schema is also far shorter."""
Activity = Annotated[Line, Field(max_length=300), AfterValidator(_activity)]


def minute_of_day(text: str) -> int:
    """Minutes from the planned day's midnight: 01:00 is 25 hours."""
    return (int(text[:2]) * 60 + int(text[3:]) - DAY_TURNS) % DAY_MINUTES + DAY_TURNS


def moment(day: date, minute: int) -> datetime:
    return datetime.combine(day, time()) + timedelta(minutes=minute)


def is_sleep(activity: str) -> bool:
    return bool(_SLEEP.match(activity))


class NamingPeople(Question[V]):
    """A question whose answer can name people to meet."""

    @property
    def can_phone(self) -> bool:
        return any(each.kind == HasPhone.kind for each in self.context.pinned)

    def schema(
        self, answer: type[V], people: tuple[str, ...], options: Options, omitted: tuple[str, ...] = ()
    ) -> AnswerSchema[V]:
        """The form of an answer in which `meet` lists some of these people."""
        omitted += () if self.can_phone else ("by_phone",)
        return AnswerSchema(answer, {**options, "meet": people} if people else options, omitted=omitted)


class Commitment(Value):
    """Something that the resident means to be at."""

    what: Activity
    days_from_today: int = Field(ge=0, le=366)
    time: AnyTime | None = None
    where: str | None = None
    meet: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Entry:
    """A commitment in the diary."""

    what: str
    day: date
    time: str | None
    place: str | None
    meet: tuple[str, ...]
    memory: int
    """The number of the memory of having made it."""

    @property
    def start(self) -> datetime:
        return datetime.combine(self.day, time.fromisoformat(self.time or "23:00"))

    def describe(self) -> str:
        when = f"{spoken_date(self.day)}, {self.time or 'no time set'}"
        return f"{when}: {_described(self.what, self.place, self.meet)}"


@dataclass(frozen=True, slots=True)
class Stretch:
    """A part of the plan, from when to when."""

    start: datetime
    end: datetime
    activity: str
    place: str
    meet: tuple[str, ...] = ()
    met: tuple[str, ...] = ()
    """Those with whom the talk that it was for is over."""
    by_phone: bool = False

    @property
    def minutes(self) -> int:
        return -((self.start - self.end) // timedelta(minutes=1))

    def describe(self) -> str:
        over = f", the talk with {listed(self.met)} being over" if self.met else ""
        return f"{self.start:%H:%M} {_described(self.activity, self.place, self.meet, self.by_phone)}{over}"


def _described(activity: str, place: str | None, meet: tuple[str, ...], by_phone: bool = False) -> str:
    how = "phoning" if by_phone else "meeting"
    details = ", ".join(filter(None, [place, f"{how} {listed(meet)}" if meet else ""]))
    return f"{activity} ({details})" if details else activity


class Period(Value):
    """It lasts until the next part starts, so a plan can have neither gaps nor overlaps."""

    start: TimeOfDay
    activity: Activity
    place: str
    meet: tuple[str, ...] = Field(default=(), max_length=12)
    by_phone: bool = False


class Schedule(Value):
    currently: Line | None = Field(default=None, max_length=1000)
    """What is on the resident's mind now, if that has changed."""
    parts: tuple[Period, ...] = Field(max_length=30)
    bedtime: TimeOfDay
    commitments: tuple[Commitment, ...] = Field(default=(), max_length=8)
    settled: tuple[int, ...] = ()
    """Positions in the diary, from 1, of what is over or called off."""

    def stretches(self, day: date, opens: int = 0) -> list[Stretch]:
        """The parts in order, from the first at or after the minute `opens`. One that is left no time goes."""
        *starts, end = self._as_listed(opens) or self._as_sorted()
        parts = sorted(item for item in dict(zip(starts, self.parts, strict=True)).items() if item[0] < end)
        times = [moment(day, minute) for minute in (*(start for start, _ in parts), end)]
        return [
            Stretch(start, end, part.activity, part.place, part.meet, by_phone=part.by_phone)
            for start, end, (_, part) in zip(times, times[1:], parts, strict=False)
        ]

    def _as_listed(self, opens: int) -> list[int] | None:
        """The minutes of the parts and of bedtime, if they go once round the clock. Such a day may cross any hour."""
        clock_times = map(minute_of_day, [*(part.start for part in self.parts), self.bedtime])
        _, *minutes = accumulate(clock_times, lambda last, time: last + (time - last) % DAY_MINUTES, initial=opens)
        awake = (minute for minute, part in zip(minutes, self.parts, strict=False) if not is_sleep(part.activity))
        longest = max((end - start for start, end in pairwise(minutes)), default=0)
        return minutes if 0 < minutes[-1] - next(awake, minutes[0]) < DAY_MINUTES and longest <= _LONGEST_PART else None

    def _as_sorted(self) -> list[int]:
        """For parts that are out of order: their minutes, and that of bedtime, in a day from 03:00 to 03:00."""
        starts, bedtime = [minute_of_day(part.start) for part in self.parts], minute_of_day(self.bedtime)
        return [*starts, bedtime if bedtime > min(starts, default=0) else DAY_TURNS + DAY_MINUTES]


class Arranging(NamingPeople[V]):
    """A question whose answer can change the diary."""

    people: tuple[str, ...]
    """Those whom the resident knows of, and so can mean to meet."""
    diary: tuple[Entry, ...]

    @property
    def today(self) -> date:
        return self.context.now.date()

    @property
    def calendar(self) -> str:
        return "; ".join(f"{days} is {spoken_date(self.today + timedelta(days))}" for days in (0, 1))

    def arranging(self, answer: type[V], options: Options) -> AnswerSchema[V]:
        options = {"place": self.context.place_names, "where": (*self.context.place_names, None), **options}
        return self.schema(answer, self.people, options, () if self.diary else ("settled",))


class PlanDay(Arranging[Schedule]):
    """A new day, from `since` until bed."""

    purpose = "day"
    max_tokens = 1800

    day: date
    since: datetime

    @property
    def today(self) -> date:
        return self.day

    @property
    def recalls_small_hours(self) -> bool:
        """Whether a memory in the prompt has the word "tomorrow", and is from just after midnight."""
        tomorrows = (each for each in self.context.memories if "tomorrow" in each.text.lower())
        return any(self.context.clock.when(each.tick).hour < DAY_TURNS // 60 for each in tomorrows)

    def form(self) -> AnswerSchema[Schedule]:
        return replace(self.arranging(Schedule, {}), longest={"parts": _MOST_PARTS, "settled": len(self.diary)})

    def check(self, answer: Schedule) -> Schedule:
        if not answer.parts and type(self) is PlanDay:
            raise Unusable("parts is empty; plan the day")
        return answer

    def stretches(self, answer: Schedule) -> list[Stretch]:
        return answer.stretches(self.day)


class PlanHours(PlanDay):
    """The hours that are left, after something has come up. With no parts, the plan stands."""

    purpose = "hours"

    plan: tuple[Stretch, ...]
    """From `since` on. Its last stretch is the night."""
    news: tuple[Memory, ...]

    @property
    def today(self) -> date:
        """After midnight this is no longer the planned day."""
        return self.context.now.date()

    def stretches(self, answer: Schedule) -> list[Stretch]:
        """A time of day is taken to lie in the 24 hours before the night ends."""
        return answer.stretches(self.day, (self.plan[-1].end - moment(self.day, DAY_MINUTES)) // timedelta(minutes=1))

    @property
    def quarter(self) -> str:
        """The time that stands for "at once"."""
        return hhmm(self.since.hour * 60 + self.since.minute // 15 * 15)


class PlannedStep(Value):
    activity: Activity
    spot: str
    minutes: int = Field(ge=1, le=DAY_MINUTES)
    meet: tuple[str, ...] = Field(default=(), max_length=12)
    by_phone: bool = False
    leaves_it: Line | None = Field(default=None, max_length=200)
    """The state in which the thing at that spot is left, if it changes."""
    finishes: str | None = None
    """What in the diary is done when the step is over, in the diary's words."""

    def as_attempt(self, context: Context) -> Self:
        """An activity is shown and remembered as done. So one that names another is a meeting, which may fail."""
        return self if self.meet else self.model_copy(update={"meet": tuple(people_in(self.activity, context))[:12]})


def people_in(activity: str, context: Context) -> list[str]:
    for place in context.place_names:
        activity = activity.replace(place, "")
    return [name for name in context.roster.named_in(activity) if name != context.persona.name]


class Breakdown(Value):
    steps: tuple[PlannedStep, ...] = Field(min_length=1, max_length=40)


class PlanSteps(NamingPeople[Breakdown]):
    """The next stretches at one place, in steps. With no plan there are none, and the resident decides."""

    purpose = "steps"
    max_tokens = 1200

    start: datetime
    minutes: int
    place: str
    stretches: tuple[Stretch, ...]
    people: tuple[str, ...]
    states: Mapping[str, str]
    """As the resident last saw them, by spot."""
    tasks: tuple[str, ...] = ()
    """What in the diary a step could finish."""

    @property
    def activity(self) -> str | None:
        return ", then ".join(each.activity for each in self.stretches) or None

    @property
    def spots(self) -> tuple[str, ...]:
        """The spots of the place in question. Any known place as a whole will do too."""
        return next((place.spots for place in self.context.places if place.name == self.place), ())

    def form(self) -> AnswerSchema[Breakdown]:
        places = (self.place,) if self.stretches else self.context.place_names
        options: Options = {"spot": (*self.spots, *places), "finishes": (None, *self.tasks)}
        form = self.schema(Breakdown, self.people, options, () if self.tasks else ("finishes",))
        return replace(form, longest={"steps": min(self.minutes // 10 + 1, _MOST_STEPS)})

    def check(self, answer: Breakdown) -> Breakdown:
        """Steps that overrun are cut, and the last one takes up any time that is left."""
        steps, left = [], self.minutes
        for at, step in enumerate(answer.steps, 1):
            if minutes := left if at == len(answer.steps) else min(step.minutes, left):
                steps.append(step.as_attempt(self.context).model_copy(update={"minutes": minutes}))
                left -= minutes
        return Breakdown(steps=tuple(steps))
