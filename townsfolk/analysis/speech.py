"""What is said in a run, in any world, going by the fields `actor`, `words`, `to` and `answers` of its events."""

import json
from collections.abc import Collection

from townsfolk.replays.rows import EventRow


def words_in(event: EventRow) -> str | None:
    words = json.loads(event.data).get("words") if '"words"' in event.data else None
    return words if isinstance(words, str) else None


def hearers_of(event: EventRow) -> tuple[str, ...]:
    """Those whom the event itself says were addressed."""
    to = json.loads(event.data).get("to") if '"to"' in event.data else None
    return (to,) if isinstance(to, str) else tuple(map(str, to)) if isinstance(to, list) else ()


def channel_of(event: EventRow) -> str:
    """What the words went through, if they were not said face to face."""
    return str(json.loads(event.data).get("channel", "")) if '"channel"' in event.data else ""


def addressed(event: EventRow, seats: Collection[str]) -> list[str]:
    """The other seats to whom something was said, and who were told it. Those who overheard are not among them.

    A comment that is left for others to read is addressed to the one whom it `answers`.
    """
    named = hearers_of(event)
    told = [name for name in event.audience if name in named or not named]
    if '"answers"' in event.data and isinstance(answered := json.loads(event.data).get("answers"), str):
        told = [answered]
    return [name for name in told if name != event.actor and name in seats]
