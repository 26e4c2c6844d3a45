"""Which statements are news, which are private, and which tell of something that one might attend."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from townsfolk.agents.persona import Gathering, KnownPlace, Persona
from townsfolk.agents.questions import Context
from townsfolk.agents.rules.grammar import as_sentence, in_first_person, in_third_person, with_article
from townsfolk.agents.rules.invitations import UNTITLED, Reader, gatherings_in, names_a_time
from townsfolk.agents.rules.lexicon import groups_in
from townsfolk.sim.records import Memory
from townsfolk.text.names import Roster
from townsfolk.text.times import MONTHS, spoken_date, times_in
from townsfolk.text.words import sentences, straightened, terms

_PRIVATE = re.compile(
    r"\bsecret|\bcrush\b|\bprivate|confiden(?:ce|tial)|ashamed|embarrass|strained|\bhid(?:e|es|ing|den)\b"
    r"|(?:no one|nobody)(?: else)? (?:knows|must|should|can know)|(?:told|tell) (?:no one|nobody)"
    r"|(?:not|n't|never) (?:yet )?(?:told|tell)\b|(?:not|n't) want \w+ to (?:know|find out)"
    r"|keep(?:s|ing)? (?:it|this) (?:quiet|to \w+self)|between (?:us|you and me)",
    re.IGNORECASE,
)
_REFERS_BACK = re.compile(r"\b(?:it|this|that|told|knows?|tell)\b", re.IGNORECASE)
_ANNOUNCEMENT = re.compile(
    r"\bplan(?:s|ning)? (?:on|to)\b|\b(?:decided|intends?) to\b|\bthinking of \w+ing|\bannounc|\bnews\b"
    r"|\b(?:is|are|am|'m|'s) (?:going to (?!the\b|bed\b)[a-z]|about to\b|to be\b)|\bfound out\b|\bheard that\b"
    r"|\b(?:has|have|'ve|just) (?:learn(?:ed|t)|discovered)\b|\btell(?:s|ing)? (?:\w+ ){1,2}(?:that|about)\b"
    r"|\b(?:hosting|holding|throwing|organi[sz]ing|putting on) an? "
    r"|\btell(?:s|ing)? (?:everyone|everybody|people|anyone)\b",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    r"^(?:\w+, )?(?:have you heard|did you (?:hear|know)|guess what|I(?: have|'ve got) (?:some )?news|listen to this"
    r"|you'll never guess|you should know|here's (?:some )?news"
    r"|(?:[\w'-]+ ){1,3}(?:told me|tells me)|word is|I hear)"
    r"(?: (?:the news|the latest|something|this))?(?:[?!.:,]| that\b)\s*",
    re.IGNORECASE,
)
_FRAME = re.compile(
    r"^.{0,60}?\b(?:(?:knows?|learn(?:ed|t)|heard|found out|discovered|announced|telling \w+) that|You know) "
)
_ASIDE = re.compile(
    r",? (?:and|but) (?:(?:he|she|they|you|I) )?(?:\w+ ){0,4}?(?:tell|telling|want|wants|eager|hopes?)\b.*"
    r"|, (?:your|my|his|her) \w+,|\balso |\*"
)
_CALLED_OFF = re.compile(
    r"\b(?:is|are|been|was|'s) (?:called )?off\b(?! (?:the|to|a|on|for)\b)|cancel|postpone|call\w* off|not happening"
)
_INSTRUCTION = re.compile(r"^(?:You (?:should|must|want|need|feel|ought)|Go|Visit|Head|Stay|Remember)\b")


@dataclass(frozen=True, slots=True)
class News:
    """Something worth passing on, worded as its holder would say it."""

    words: str
    source: str | None
    """Who told it; None if it is the holder's own."""
    gathering: Gathering | None = None

    @property
    def is_denial(self) -> bool:
        return not self.gathering and "not" in terms(self.words)

    def same_as(self, other: "News") -> bool:
        return self.is_denial == other.is_denial and self.same_matter_as(other)

    def same_matter_as(self, other: "News") -> bool:
        if self.gathering or other.gathering:
            return bool(self.gathering and other.gathering and self.gathering.key == other.gathering.key)
        mine, theirs = set(terms(self.words)), set(terms(other.words))
        same_way = calls_off(self.words) == calls_off(other.words)
        same_figures = not any(map(str.isdecimal, mine - theirs)) or not any(map(str.isdecimal, theirs - mine))
        return same_way and same_figures and len(mine & theirs) >= 0.6 * min(len(mine), len(theirs))


def describe(gathering: Gathering, today: date) -> str:
    """`a lecture at the hall tomorrow, May 13, from 6 pm to 8 pm`."""
    day = gathering.start.date()
    days = {0: "today", 1: f"tomorrow, {MONTHS[day.month - 1]} {day.day},"}
    when = days.get((day - today).days, f"on {spoken_date(day)},")
    room = f"in the {gathering.room} " if gathering.room else ""
    return f"{with_article(gathering.title)} {room}at {gathering.place} {when} {gathering.hours}"


def calls_off(words: str) -> bool:
    return bool(_CALLED_OFF.search(words))


def is_private(text: str) -> bool:
    return bool(_PRIVATE.search(straightened(text)))


def is_announcement(statement: str) -> bool:
    return bool(_ANNOUNCEMENT.search(statement)) and not statement.endswith("?")


def is_instruction(statement: str) -> bool:
    return bool(_INSTRUCTION.match(statement))


def open_statements(text: str) -> list[str]:
    """The sentences of a text but for the private ones, and those that the next sentence makes private."""
    found = sentences(straightened(text))
    private = [is_private(each) for each in found]
    return [
        each
        for at, each in enumerate(found)
        if not private[at] and not (any(private[at + 1 : at + 2]) and _REFERS_BACK.search(found[at + 1]))
    ]


def news_in(memory: Memory, context: Context) -> tuple[News, ...]:
    persona = context.persona
    if memory.kind == "background" and persona.says(memory.text):
        return ()  # It is read with the persona, where its neighbours can be seen.
    if not _may_hold_news(memory.kind, memory.content, context.roster):
        return ()
    day = context.clock.when(memory.tick).date()
    return _read(memory.kind, memory.content, memory.source, day, persona, context.places, context.roster)


def all_news(context: Context, *, with_past: bool = False) -> list[News]:
    """What the persona and the memories at hand hold that is still news, each thing once."""
    persona = context.persona
    first_day = (persona.as_of or context.clock.start).date()
    found = [News(each.title, None, each) for each in persona.gatherings]
    typed = {each.place for each in persona.gatherings}
    for news in _read("background", persona.currently, None, first_day, persona, context.places, context.roster):
        if not (news.gathering and news.gathering.place in typed):
            found.append(news)
    for memory in sorted(context.memories, key=lambda memory: memory.number):
        found += news_in(memory, context) if memory.source != persona.name else ()
    distinct: list[News] = []
    for news in found:
        at = next((at for at, known in enumerate(distinct) if known.same_matter_as(news)), None)
        if at is None:
            distinct.append(news)
        elif news.is_denial != distinct[at].is_denial and (news.is_denial or news.source is None):
            # A denial overtakes a rumour, and hearing the rumour again does not bring it back.
            distinct[at] = news
        elif (known := distinct[at].gathering) and news.gathering:
            fuller = replace(known, end=known.end or news.gathering.end, host=known.host or news.gathering.host)
            distinct[at] = replace(distinct[at], gathering=fuller)
    return [
        news
        for news in distinct
        if not news.gathering
        or ((with_past or news.gathering.until > context.now) and not is_called_off(news.gathering.title, context))
    ]


def orders_in(context: Context) -> Iterator[Gathering]:
    """Where and when a whisper has told the agent to be."""
    for memory in context.memories:
        if memory.kind == "whisper" and is_instruction(memory.content):
            reader = Reader(context.persona, context.clock.when(memory.tick).date(), context.places, context.roster)
            yield from (each for each, _ in gatherings_in(open_statements(memory.content), reader.me.name, reader))


def is_called_off(title: str, context: Context) -> bool:
    noun = terms(title)[-1:]
    heard = (memory.content for memory in context.memories if memory.kind in ("whisper", "conversation"))
    return any(calls_off(words) and set(noun) & set(terms(words)) for words in heard)


@lru_cache(maxsize=40_000)
def _may_hold_news(kind: str, text: str, roster: Roster) -> bool:
    """Most texts hold none for any reader, and that is worked out once for all who remember them."""
    if kind == "observation":
        return not any(each.start == 0 for each in roster.mentions(text))
    if kind == "conversation":
        statements = open_statements(text.replace("*", ""))
        is_told = any(_LEAD_IN.match(each) or is_announcement(each) or calls_off(each) for each in statements)
        return is_told or names_a_time(" ".join(statements))
    return kind == "background" or (kind == "whisper" and not is_private(text))


@lru_cache(maxsize=10_000)
def _read(
    kind: str, text: str, source: str | None, day: date, me: Persona, places: tuple[KnownPlace, ...], roster: Roster
) -> tuple[News, ...]:
    statements, found = open_statements(text.replace("*", "")), []
    speaker, reader = source or me.name, Reader(me, day, places, roster)
    gatherings = [each for each, _ in gatherings_in(statements, speaker, reader, is_speech=kind == "conversation")]
    # What the rules could not read is not passed on either, or a hearer might take it for an invitation.
    withheld = [each for _, used in gatherings_in(statements, speaker, reader, is_speech=True) for each in used]
    for before, statement in zip(["", *statements], statements, strict=False):
        if any(set(terms(each.title)[-1:]) & set(terms(statement)) or times_in(statement) for each in gatherings):
            continue
        if statement not in withheld and (words := _news_words(kind, statement, before, source, me.name)):
            found.append(News(words, source))
    is_order = kind == "whisper" and is_instruction(text)
    return (
        *(News(each.title, source, each) for each in gatherings if not (is_order and each.title == UNTITLED)),
        *found,
    )


def _news_words(kind: str, statement: str, before: str, source: str | None, me: str) -> str | None:
    if kind == "observation":
        trouble = {"fire", "trouble"}.intersection(groups_in("things", statement))
        return statement.replace(" is ", " was ", 1) if trouble else None
    bare = _LEAD_IN.sub("", statement)
    introduced = bare != statement or bool(_LEAD_IN.fullmatch(before))
    if kind == "conversation":
        told = introduced or is_announcement(statement) or calls_off(statement)
        if not told or len(terms(bare)) < 2 or _LEAD_IN.match(bare) or (bare.endswith("?") and bare == statement):
            return None
        words = as_sentence(bare.rstrip("?"))
        return words if source in (None, me) else in_third_person(words, str(source))
    if not (is_announcement(statement) or (kind == "whisper" and not is_instruction(statement))):
        return None
    core = _ASIDE.sub("", _FRAME.sub("", bare))
    # "She is telling everyone about it" has nothing in it to pass on.
    empty = len(terms(core)) < 2 or re.search(r"\btell(?:s|ing)?\b", core)
    return None if empty else as_sentence(in_first_person(core, me))
