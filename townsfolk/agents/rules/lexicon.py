"""The rule mind's general knowledge of words, read from `lexicon.toml`."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from townsfolk.agents.persona import KnownPlace
from townsfolk.text.names import places_in
from townsfolk.text.words import fold, terms

_WORDS = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text(encoding="utf-8"))


def _stems(words: Iterable[str]) -> frozenset[str]:
    return frozenset(terms(" ".join(words)))


_GROUPS = {
    section: {name: _stems(words) for name, words in _WORDS[section].items()}
    for section in ("traits", "voices", "ties", "places", "things")
}
INVITING_WORDS = frozenset(_WORDS["sure"]["inviting"].split())
GATHERING_WORDS = frozenset(_WORDS["sure"]["gatherings"].split())
TRADE_WORDS = frozenset(_WORDS["sure"]["trades"].split())


@dataclass(frozen=True, slots=True)
class Routine:
    """The usual steps of a kind of activity: what is done, and words for the things it is done at."""

    cues: frozenset[str]
    where: frozenset[str]
    in_order: bool
    steps: tuple[tuple[str, tuple[str, ...]], ...]


ROUTINES = tuple(
    Routine(
        _stems(each["cues"]),
        frozenset(each.get("where", ())),
        each.get("in_order", False),
        tuple((step[0], tuple(step[1:])) for step in each["steps"]),
    )
    for each in _WORDS["activities"]
)


@lru_cache(maxsize=10_000)
def groups_in(section: str, text: str) -> tuple[str, ...]:
    """The groups of a section that have a word in the text, in the lexicon's order."""
    return tuple(name for name, stems in _GROUPS[section].items() if not stems.isdisjoint(terms(text)))


def count_in(section: str, group: str, text: str) -> int:
    return len(_GROUPS[section][group].intersection(terms(text)))


def kinds_of(place: KnownPlace) -> tuple[str, ...]:
    """What a place is good for, by its name and its rooms' names. Someone's home is good for none of them."""
    return () if place.residence else groups_in("places", " ".join([place.name, *(r.name for r in place.rooms)]))


@lru_cache(maxsize=10_000)
def place_in(text: str, places: tuple[KnownPlace, ...]) -> KnownPlace | None:
    """The place that a text speaks of: by its name, or as `the pub` where there is only one."""
    by_name = {place.name: place for place in places}
    if named := places_in(text, tuple(by_name)):
        return by_name[named[0]]
    words = f" {' '.join(fold(text).replace(',', ' ').replace('.', ' ').replace('!', ' ').split())} "
    fitting = [
        place
        for place in places
        if not place.residence
        and any(
            f" {lead} the {fold(word)} " in words
            for word in [place.name.split()[-1], *(room.name for room in place.rooms)]
            for lead in ("at", "in", "to", "around", "tending")
        )
    ]
    fitting = fitting or [
        place
        for place in places
        if not place.residence and re.search(rf"\bat {re.escape(place.name.split()[0])}\b", text)
    ]
    return fitting[0] if len(fitting) == 1 else None
