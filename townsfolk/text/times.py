"""Times of day and dates as people write them, alone or inside a sentence."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from dateutil import parser

DAY_MINUTES = 24 * 60

# Spelt out because the `calendar` module's names follow the locale, and a run must not.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
EVERY_DAY = tuple(range(7))
HOUR_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")

_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in MONTHS) + "|Sept"
_CLOCK = re.compile(
    r"\b(?P<lead>(?:at|from|until|till|to|around|by|between|and|starting)\s+)?"
    r"(?:(?P<named>noon|midday|midnight)\b"
    rf"|(?P<hour>\d{{1,2}}|{'|'.join(HOUR_WORDS)})(?:[:.](?P<minute>\d\d)(?::\d\d)?)?"
    r"(?:\s*(?P<half>[ap])(?:\.m\.?|m(?:[ap]m)?\b)|(?P<oclock>\s*o['’]clock)|\b))",
    re.IGNORECASE,
)
# What may follow a bare number for it to be an hour: "at seven tonight", but not "at seven shops".
_AFTER_BARE_HOUR = re.compile(
    r"\s*(?:$|[,.!?;)\"–-]|(?:to|until|till|and|on|in|at|to(?:day|night|morrow)|this|sharp|every)\b)", re.IGNORECASE
)
_RANGE_JOIN = re.compile(r"\s*(?:[–-]|to|until|till|and)\s*", re.IGNORECASE)
_DATE = re.compile(
    r"\b(?:(?P<iso>\d{4}-\d\d-\d\d)"
    rf"|(?P<month>{_MONTH})\.?\s+(?:the\s+)?(?P<day>\d{{1,2}})(?:st|nd|rd|th)?\b(?!:|\s*[ap]m)"
    rf"|(?<!:)(?P<day2>\d{{1,2}})(?:st|nd|rd|th)?\s+(?:of\s+)?(?P<month2>{_MONTH})\b"
    r"|(?P<numbers>\d\d?/\d\d?)(?:/\d{2,4})?\b"
    rf"|the\s+(?P<nth>\d\d?)(?:st|nd|rd|th)\b(?!\s+(?:of\s+)?(?:{_MONTH})\b)(?=\W*$|\W*(?:at|from|in|around)\b|[,.!?]))"
    r"(?:,?\s+(?P<year>\d{4}))?",
    re.IGNORECASE,
)
_RELATIVE_DAY = re.compile(
    r"\b(?:(?P<in2>day after tomorrow)|(?P<in1>tomorrow)|(?P<back>yesterday|last night)"
    r"|(?P<in0>today|tonight|this (?:morning|afternoon|evening))"
    rf"|(?P<shift>last |next )?(?P<weekday>{'|'.join(WEEKDAYS)}))\b",
    re.IGNORECASE,
)
_PART_OF_DAY = {"morning": 9 * 60, "lunchtime": 12 * 60, "afternoon": 15 * 60, "evening": 19 * 60}
_PART_OF_DAY |= {"night": 20 * 60, "tonight": 20 * 60}
_PARTS = re.compile(rf"(?<!good )\b(?:{'|'.join(_PART_OF_DAY)})\b", re.IGNORECASE)
_IN_WORDS = re.compile(r"\b(?:half past|quarter (?:past|to)|o'clock|in \w+ days)\b", re.IGNORECASE)
_HABIT = re.compile(r"\b(?:every ?day|every \w+|daily|usually|each (?:day|morning|evening))\b", re.IGNORECASE)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?"
_DAYS = rf"(?:every ?day|daily|weekdays?|weekends?|{_WEEKDAY}(?: ?(?:[–-]|to|through) ?{_WEEKDAY})?)\b"
WEEKDAY_LIST = rf"{_DAYS}(?:(?:,? and |, ?| & |/| ){_DAYS})*"
"""An expression for days of the week in lower case, which `weekdays_in` reads."""
_LOOKALIKES = str.maketrans("İıſ", "Iis")
"""Letters that an expression which ignores case takes for plain ones."""


@dataclass(frozen=True, slots=True)
class ClockTime:
    """A time of day found in a text: minutes after midnight, and where it stands."""

    minutes: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Occasion:
    """A moment that a text names, with its end if the text gives one."""

    start: datetime
    end: datetime | None


def time_of_day(text: str) -> int | None:
    """Minutes after midnight for `17:00`, `5pm`, `noon` or `24:00`; None for anything else."""
    match = _CLOCK.fullmatch(text.strip().translate(_LOOKALIKES))
    if match is None or not (match["named"] or match["minute"] or match["half"]):
        return None
    return _minutes(match, match["half"])


def weekdays_in(text: str) -> tuple[int, ...]:
    """The days of `Mon-Fri`, `weekends` or `Tuesday and Friday`, with Monday as 0. None at all for anything else."""
    if not re.fullmatch(WEEKDAY_LIST, text := " ".join(text.lower().split())):
        return ()
    days: set[int] = set()
    for item in re.findall(_DAYS, text):
        if named := [[day[:3].lower() for day in WEEKDAYS].index(each[:3]) for each in re.findall(_WEEKDAY, item)]:
            days.update((named[0] + later) % 7 for later in range((named[-1] - named[0]) % 7 + 1))
        else:
            days.update({"weekday": EVERY_DAY[:5], "weekend": EVERY_DAY[5:]}.get(item[:7], EVERY_DAY))
    return tuple(sorted(days))


def date_and_time(text: str) -> datetime | None:
    """`2025-05-12 7am` or `12 May 2025 07:00`. None if it lacks its year or is ambiguous. A zone is ignored."""
    text = re.sub(r"(?i)\bnoon\b", "12:00", re.sub(r"(?i)\bmidnight\b", "00:00", text.strip()))
    text = re.sub(r"(?i)(?<![\d.])(\d\d?)\.(\d\d)(?= ?[ap]\.?m|$)", r"\1:\2", text)
    # What a text leaves open comes out differently with other defaults, or with the day read before the month.
    ways = (datetime(2001, 1, 1), False), (datetime(2004, 3, 3), not text[:4].isdecimal())
    try:
        one, other = (parser.parse(text, default=base, dayfirst=first, ignoretz=True) for base, first in ways)
    except (ValueError, ArithmeticError):
        return None
    weekday = re.search(rf"\b{_WEEKDAY}\b", text.lower())
    if one != other or (weekday and weekdays_in(weekday[0]) != (one.weekday(),)):
        return None
    return one


@lru_cache(maxsize=10_000)
def times_in(text: str) -> tuple[ClockTime, ...]:
    """The times of day in a sentence. An hour with no am or pm takes it from what stands around it."""
    text = text.translate(_LOOKALIKES)
    undated = _DATE.sub(lambda match: "#" * len(match[0]), text)
    matches = list(_CLOCK.finditer(undated))
    found, part = [], _PARTS.search(text) if matches else None
    for match, following in zip(matches, [*matches[1:], None], strict=False):
        half = match["half"]
        if not half and following and following["half"] and _joined(undated, match, following):
            half = _half_of_start(match, following)
        if not (half or match["named"] or match["minute"] or match["oclock"] or _is_bare_hour(match)):
            continue
        if (minutes := _minutes(match, half or _likely_half(match, part))) is not None:
            found.append(ClockTime(minutes, match.start(), match.end()))
    return tuple(found)


@lru_cache(maxsize=10_000)
def day_in(text: str, today: date) -> date | None:
    """The day that a sentence said on `today` names: a date, `tomorrow`, `on Friday`."""
    text = text.translate(_LOOKALIKES)
    if match := _DATE.search(text):
        return _calendar_date(match, today)
    if not (match := _RELATIVE_DAY.search(text)):
        return None
    if not match["weekday"]:
        return today + timedelta({"in2": 2, "in1": 1, "in0": 0, "back": -1}[str(match.lastgroup)])
    ahead = (WEEKDAYS.index(match["weekday"].title()) - today.weekday()) % 7
    shift = (match["shift"] or "").strip().lower()
    return today + timedelta({"last": ahead - 7, "next": ahead or 7, "": ahead}[shift])


@lru_cache(maxsize=10_000)
def occasion_in(text: str, today: date) -> Occasion | None:
    """The one moment that a text names with both a day and a time. A habit names none."""
    day = day_in(text, today)
    if day is None or (_HABIT.search(text) and not _DATE.search(text)):
        return None
    minutes = list(dict.fromkeys(found.minutes for found in times_in(text)))
    if not minutes and (part := part_of_day(text)):
        minutes = [part]
    if not minutes:
        return None
    start, *later = (datetime.combine(day, time()) + timedelta(minutes=each) for each in minutes)
    return Occasion(start, next((end for end in later if end > start), None))


def split_off_days(text: str) -> tuple[list[str], str]:
    """The phrases of a text that name a day, and the text without them."""
    undated = _DATE.sub(" ", text)
    phrases = [match[0] for match in (*_DATE.finditer(text), *_RELATIVE_DAY.finditer(undated))]
    return phrases, _RELATIVE_DAY.sub(" ", undated)


def has_time_in_words(text: str) -> bool:
    """True for `half past six` or `in three days`, which the other functions here may not read."""
    return bool(_IN_WORDS.search(text))


def part_of_day(text: str) -> int | None:
    """A typical minute for the `morning` or `evening` that a text speaks of."""
    return _PART_OF_DAY[part[0].lower()] if (part := _PARTS.search(text.translate(_LOOKALIKES))) else None


def without_times(text: str) -> str:
    """The text with its dates and times of day cut out."""
    for found in reversed(times_in(text)):
        text = f"{text[: found.start]} {text[found.end :]}"
    return split_off_days(text)[1]


def hhmm(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def spoken_time(moment: datetime) -> str:
    """`5 pm`, or `5:30 pm`."""
    minutes = f":{moment.minute:02}" if moment.minute else ""
    return f"{moment.hour % 12 or 12}{minutes} {'am' if moment.hour < 12 else 'pm'}"


def spoken_date(day: date) -> str:
    """`Tuesday, May 13`."""
    return f"{WEEKDAYS[day.weekday()]}, {MONTHS[day.month - 1]} {day.day}"


def spoken_moment(moment: datetime) -> str:
    """`Tuesday, May 13 at 17:30`."""
    return f"{spoken_date(moment.date())} at {moment:%H:%M}"


def _hour(match: re.Match[str]) -> int:
    word = match["hour"].lower()
    return HOUR_WORDS.index(word) + 1 if word in HOUR_WORDS else int(word)


def _minutes(match: re.Match[str], half: str | None) -> int | None:
    if match["named"]:
        return DAY_MINUTES if match["named"].lower() == "midnight" else DAY_MINUTES // 2
    hour, minute = _hour(match), int(match["minute"] or 0)
    if half and hour <= 12:
        hour = hour % 12 + (12 if half.lower() == "p" else 0)
    return hour * 60 + minute if minute < 60 and hour * 60 + minute <= DAY_MINUTES else None


def _is_bare_hour(match: re.Match[str]) -> bool:
    lead = (match["lead"] or "and").strip().lower()
    return lead != "and" and _hour(match) <= 12 and bool(_AFTER_BARE_HOUR.match(match.string, match.end()))


def _joined(text: str, first: re.Match[str], second: re.Match[str]) -> bool:
    return bool(first["hour"] and _RANGE_JOIN.fullmatch(text, first.end(), second.start("hour")))


def _half_of_start(start: re.Match[str], end: re.Match[str]) -> str:
    """`5 to 7 pm` starts in the afternoon, and `11 to 1 pm` in the morning."""
    same = _hour(start) % 12 <= _hour(end) % 12
    return "p" if same == (end["half"].lower() == "p") else "a"


def _likely_half(match: re.Match[str], part: re.Match[str] | None) -> str | None:
    if match["named"] or match["hour"].startswith("0"):
        return None
    if part:
        return None if part[0].lower() in ("morning", "lunchtime") else "p"
    return "p" if not match["minute"] and _hour(match) < 7 else None


def _calendar_date(match: re.Match[str], today: date) -> date | None:
    if match["nth"] or match["numbers"]:
        # 2/3 is read whichever way falls in the coming four weeks.
        wanted = sorted(map(int, (match["nth"] or match["numbers"]).split("/")))
        coming = (today + timedelta(days) for days in range(28))
        return next((day for day in coming if wanted in ([day.day], sorted([day.day, day.month]))), None)
    if match["iso"]:
        year, month, day = map(int, match["iso"].split("-"))
    else:
        month = [name[:3] for name in MONTHS].index((match["month"] or match["month2"])[:3].title()) + 1
        day = int(match["day"] or match["day2"])
        # With no year, the nearest such month is meant.
        year = int(match["year"] or today.year + round((today.month - month) / 12))
    real = 1 <= year < 9999 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    return date(year, month, day) if real else None
