"""The forms in which the rule mind reads a time of day."""

import re

from townsfolk.text.times import DAY_MINUTES, HOUR_WORDS, time_of_day

_NOON = DAY_MINUTES // 2
_SHIFTS = {"half past": 30, "quarter past": 15, "quarter to": -15}
_PARTS_OF_DAY = {"morning": (1, 12), "afternoon": (12, 19), "evening": (16, 24), "night": (18, 29)}
"""From which hour to which."""
_TIME = re.compile(
    rf"(?:(?:a )?({'|'.join(_SHIFTS)}) )?(noon|midday|midnight|(?:\d\d?|{'|'.join(HOUR_WORDS)})(?:[:.]\d\d)?)"
    r"(?: o'clock)?( ?[ap]\.?m\.?(?:am)?)?(?: (?:in the|at) (morning|afternoon|evening|night))?(?![\w:])"
)
TIME = re.sub(r"\((?!\?)", "(?:", _TIME.pattern)
"""An expression for a time of day in lower case, with no groups."""
UNTIL = r"(?: (?:to|until|till) | ?[–-] ?)"


def meanings_of(time: str, part_of_day: str | None = None) -> tuple[int, ...]:
    """The minutes from midnight that a `TIME` may mean: one, or for a bare hour the morning's and the evening's."""
    shift, hour, half, part = _TIME.findall(time)[0]
    exact = time_of_day(hour + half.replace(".", "") if half or not hour.isdecimal() else f"{hour}:00")
    if half or hour.startswith(("0", "noon", "mid")) or (exact or 0) >= _NOON + 60:
        found = [exact]
    else:
        found = [time_of_day(f"{hour} am"), time_of_day(f"{hour} pm")]
    minutes = [each + _SHIFTS.get(shift, 0) for each in found if each is not None]
    first, last = _PARTS_OF_DAY.get(part or part_of_day or "", (0, 24))
    return tuple(each % DAY_MINUTES for each in minutes if (each - first * 60) % DAY_MINUTES < (last - first) * 60)


def span_of(start: str, end: str, part_of_day: str | None = None) -> tuple[int, int] | None:
    """The start and the length in minutes. A bare hour at one end is the one that is nearest to the other end."""
    starts, ends = meanings_of(start, part_of_day), meanings_of(end)
    if not (starts and ends) or min(len(starts), len(ends)) > 1:
        return None
    minutes, first = min(((last - first) % DAY_MINUTES or DAY_MINUTES, first) for first in starts for last in ends)
    return first, minutes
