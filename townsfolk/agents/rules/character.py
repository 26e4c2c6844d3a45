"""What the rule mind reads out of a persona: temperament, trade, interests, and ties to others."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from townsfolk.agents.persona import Acquaintance, Persona
from townsfolk.agents.questions import Context
from townsfolk.agents.rules.lexicon import count_in, groups_in
from townsfolk.agents.rules.news import is_announcement, open_statements
from townsfolk.agents.rules.thoughts import EASY_TO_TALK_TO
from townsfolk.files.limits import MOST_RESIDENTS
from townsfolk.text.names import Roster
from townsfolk.text.times import times_in
from townsfolk.text.words import straightened

Tie = Literal["family", "close", "known", "stranger", "hostile"]

_PURSUIT = re.compile(
    r"\b(?:is|are|been) (?:also |still |now |busy )?"
    r"(\w+ing\b(?:(?!,? and (?:is|are|has|he|she|lives|works|spends|likes|loves)\b)[^.;])*)"
)
_NOT_A_PURSUIT = re.compile(r"(?:living|planning|telling|asking|hoping|wondering|going|thinking|looking|trying to)\b")
_TRADE = re.compile(r"\b(?:is|are) ((?:an?|the) (?:(?! who\b| that\b)[^.,;])+)")
_FONDNESS = re.compile(r"\b(?:loves?|likes?|enjoys?) ((?:to \w+|\w+ing)\b(?:(?! and (?:is|has|\w+s)\b)[^.,;])*)")
_CURIOSITY = re.compile(
    r"\b(?:curious about|wonders?|wondering|wants? to know) ((?:who|what|whether|why|when)\b(?:(?! and )[^.,;])*)"
)
_DISLIKE = re.compile(r"(?:n't|not) (?:really )?(?:like|trust|stand)\b|cannot stand|rather not see|fell out")
_LONGEST_PHRASE = 110


@dataclass(frozen=True, slots=True)
class Character:
    sociability: float
    """From 0.1 to 0.9."""
    voice: str
    trade: str | None
    """`a baker at the mill`."""
    pursuits: tuple[str, ...]
    """`writing her thesis`."""
    fondnesses: tuple[str, ...]
    """`to read old maps`."""
    curiosities: tuple[str, ...]
    """`who bought the mill`."""


@lru_cache(maxsize=MOST_RESIDENTS)
def character_of(persona: Persona) -> Character:
    """Only what is fit for others to see or hear: nothing here comes from a private statement."""
    lean = count_in("traits", "sociable", persona.traits) - count_in("traits", "reserved", persona.traits)
    about, currently = open_statements(persona.about), open_statements(persona.currently)
    ordinary = [each for each in currently if not is_announcement(each) and not times_in(each)]
    return Character(
        sociability=min(max(0.5 + 0.14 * lean, 0.1), 0.9),
        voice=next(iter(groups_in("voices", persona.traits)), "plain"),
        trade=next(iter(_phrases(_TRADE, about[:1])), None),
        pursuits=tuple(each for each in _phrases(_PURSUIT, ordinary) if not _NOT_A_PURSUIT.match(each)),
        fondnesses=_phrases(_FONDNESS, about),
        curiosities=_phrases(_CURIOSITY, currently),
    )


def tie_to(name: str | None, context: Context) -> Tie:
    person = next((each for each in context.people if each.name == name), None)
    return _tie(person, context.roster, context.persona.name) if person else "stranger"


def _tie(person: Acquaintance, roster: Roster, me: str) -> Tie:
    # A note that names others too may be about them: "Ann's husband Ben" is no husband of mine.
    own = " ".join(note for note in person.notes if set(roster.named_in(note)) <= {person.name, me})
    groups = groups_in("ties", own)
    if "family" in groups and re.search(r"\b(?:your|his|her|their|my)\b|married", own, re.IGNORECASE):
        return "family"
    if "hostile" in groups or _DISLIKE.search(straightened(own)):
        return "hostile"
    if "close" in groups or EASY_TO_TALK_TO in own:
        return "close"
    return "known" if person.notes or person.last_talk is not None else "stranger"


def _phrases(pattern: re.Pattern[str], statements: list[str]) -> tuple[str, ...]:
    found = (match[1].strip(" ,") for statement in statements for match in pattern.finditer(statement))
    return tuple(phrase for phrase in found if len(phrase) <= _LONGEST_PHRASE)
