"""Reading a gathering from sentences: one known place, one day and one time, and nothing that puts them in doubt."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from townsfolk.agents.persona import Gathering, KnownPlace, Persona
from townsfolk.agents.rules.doubts import is_aside, is_doubtful, with_sure_pronouns
from townsfolk.agents.rules.hours import TIME, UNTIL, meanings_of, span_of
from townsfolk.agents.rules.lexicon import GATHERING_WORDS, INVITING_WORDS, place_in
from townsfolk.text.names import Roster
from townsfolk.text.times import DAY_MINUTES, WEEKDAYS, day_in, split_off_days
from townsfolk.text.words import fold, sentences, terms, words_in

UNTITLED = "get-together"

_HOSTS = r"hosting|hosts?|holding|holds?|organi[sz](?:es|ing)|putting on"
_HOSTING = rf"{_HOSTS}|having|throw(?:s|ing)|giving|arranging|running|planning|leading"
_DETERMINER = r"(?:an?|the|my|our|his|her|their|your|[A-Z]\w+'s)"
_ENDS_TITLE = (
    rf"(?:at|in|on|from|to|with|for|is|will|starts|begins|this|next|to(?:day|night|morrow)|{'|'.join(WEEKDAYS)})"
)
_NOUN = r"((?:(?!(?:an?|the) )[\w'&-]+ ){0,4}?[\w'&-]+)"
_TITLES = tuple(
    re.compile(pattern)
    for pattern in (
        rf"\b(?:{_HOSTING}|[Tt]here(?:'s| is| will be)) {_DETERMINER} {_NOUN}(?= {_ENDS_TITLE}\b|[,.!?])",
        rf"\b(?:[Cc]ome|coming|[Gg]o|invit\w+(?: \w+){{0,2}}|[Jj]oin(?: \w+)?) (?:to |for )?{_DETERMINER} {_NOUN}"
        rf"(?= {_ENDS_TITLE}\b|[,.!?])",
        rf"\b(?:{_HOSTS}) {_NOUN}(?= {_ENDS_TITLE}\b|[,.!?])",
        rf"^(?i:{_DETERMINER}) {_NOUN}(?= (?:is|will|starts|begins)\b)",
    )
)
_WHEN = re.compile(
    rf"\b(?:(?:at |from )?({TIME})(?:{UNTIL}|,? until )({TIME})|(?:at|from) (?:around |about )?({TIME})"
    rf"|(?=\d\d?(?::| ?[ap]\.?m))({TIME}))"
)
_PART_OF_DAY = re.compile(r"(?:\bto|\bthis |(?:day|tomorrow) )(morning|afternoon|evening|night)\b")
_AT_HOME = re.compile(r"\bat (?:home|(?:my|his|her|your|our) (?:house|place))")
_NO_SUBJECT = re.compile(r"^(?:Hosting|Holding|Throwing|Organi[sz]ing|Planning|Wants)\b")
_TWO_READINGS = re.compile(r"next|last|(?:0?\d|1[012])/(?:0?\d|1[012])\b")
"""`Next Friday` is this week's to some and next week's to others, and `3/4` is in March or in April."""
_INVITING = re.compile(
    r"\b(?:host(?:s|ing)?|invit\w+|throw(?:s|ing)|(?:all|every(?:one|body))(?:'s| is| are)? welcome)\b", re.IGNORECASE
)
_ORDER = re.compile(r"(?:^|\b[Yy]ou (?:should|must) )(?:[Gg]o to|[Vv]isit)\b")
_SMALL_HOURS = 5 * 60


@dataclass(frozen=True, slots=True)
class Reader:
    """Someone who hears or remembers a text on a day."""

    me: Persona
    day: date
    places: tuple[KnownPlace, ...]
    roster: Roster


def gatherings_in(
    statements: Sequence[str], speaker: str, reader: Reader, *, is_speech: bool = False
) -> Iterator[tuple[Gathering, Sequence[str]]]:
    """Each gathering, with the one to three neighbouring sentences that give it.

    In speech they may hold other words too. Elsewhere every word must be one that the rules know,
    and no later sentence may be a correction.
    """
    found: list[tuple[Gathering, range]] = []
    used: set[int] = set()
    sure = set(statements if is_speech else with_sure_pronouns(statements, reader.me))
    for size in (1, 2, 3):
        for at in range(len(statements) - size + 1):
            own = statements[at : at + size]
            is_open = used.isdisjoint(range(at, at + size)) and own[0] in sure
            if is_open and (gathering := _gathering(" ".join(own), speaker, reader, is_speech)):
                used.update(range(at, at + size))
                found.append((gathering, range(at, at + size)))
    for gathering, span in found:
        own = statements[span.start : span.stop]
        later = [each for at, each in enumerate(statements) if at >= span.stop and at not in used]
        if is_speech or (
            _is_for_all(gathering, own, later, reader)
            and not any(_may_correct(each, gathering, speaker, reader) for each in later)
        ):
            yield gathering, own


def _may_correct(sentence: str, gathering: Gathering, speaker: str, reader: Reader) -> bool:
    """True unless the sentence only invites, gives the same place and start again, or is an aside on something else."""
    if INVITING_WORDS.issuperset(words_in(fold(sentence))):
        return False
    if again := _gathering(sentence, speaker, reader, is_speech=True):
        return (again.place, again.start) != (gathering.place, gathering.start) or not is_aside(sentence, reader.me)
    names_it = set(terms(gathering.title)[-1:]) & set(terms(sentence))
    return bool(names_it or names_a_time(sentence) or split_off_days(sentence)[0]) or not is_aside(sentence, reader.me)


def is_inviting(text: str) -> bool:
    """True if it speaks of hosting or inviting, or says that all are welcome."""
    return bool(_INVITING.search(text))


def names_a_time(text: str) -> bool:
    return bool(_WHEN.search(text.lower()))


def _gathering(text: str, speaker: str, reader: Reader, is_speech: bool) -> Gathering | None:
    if not names_a_time(text):
        return None
    text = _NO_SUBJECT.sub(lambda verb: f"I {verb[0].lower()}", text)
    hosting = re.search(rf"\b(?:{_HOSTING}|invit(?:es?|ing)|has invited|wants every\w+ to come)\b", text)
    host = _host(text[: hosting.start()], speaker, reader.roster) if hosting else None
    place = place_in(text, reader.places)
    if _AT_HOME.search(text) and host == speaker == reader.me.name:
        place = next((each for each in reader.places if each.name == reader.me.home), None)
    if place is None:
        return None
    title = _title(text, place)
    plain = _AT_HOME.sub(" ", text.replace(f" {title}", " ", 1) if title else text).replace(place.name, " ")
    days, rest = split_off_days(plain.lower())
    part = _PART_OF_DAY.search(plain.lower())
    day, hours = _day(days, reader.day), _hours(rest, part[1] if part else None)
    if day is None or hours is None or is_doubtful(rest if is_speech else text.replace(place.name, " ")):
        return None
    room = next((each.name for each in place.rooms[1:] if f"the {fold(each.name)}" in fold(text)), None)
    names = [
        place.name,
        room or place.rooms[0].name,
        title or "",
        *reader.roster.named_in(text),
        part[1] if part else "",
    ]
    known = INVITING_WORDS.union(words_in(fold(" ".join(names))))
    is_event = title or "invit" in text or _ORDER.search(text)
    if not (is_speech or (is_event and known.issuperset(words_in(fold(_WHEN.sub(" ", rest)))))):
        return None
    start = datetime.combine(day, time()) + timedelta(minutes=hours[0])
    end = start + timedelta(minutes=hours[1]) if hours[1] else None
    return Gathering(title or UNTITLED, place.name, room, start, end, host)


def _is_for_all(gathering: Gathering, own: Sequence[str], later: Sequence[str], reader: Reader) -> bool:
    """Whether its kind, or words of invitation, show it to be open. A robbery is not, nor is a picnic for two."""
    if len({gathering.host, *reader.roster.named_in(" ".join(own))} - {None}) > 1:
        return False
    text = " ".join([*own, *later])
    is_open = is_inviting(text) or not {"everyone", "everybody", "welcome"}.isdisjoint(words_in(fold(text)))
    return is_open or fold(gathering.title).split()[-1] in GATHERING_WORDS


def _day(phrases: list[str], today: date) -> date | None:
    """The one day on which all the phrases agree."""
    weekdays = {each.title() for each in phrases if each.title() in WEEKDAYS}
    dated = [each for each in phrases if each.title() not in WEEKDAYS] or phrases
    days = {None if _TWO_READINGS.match(each) else day_in(each, today) for each in dated}
    day = days.pop() if len(days) == 1 else None
    return day if day and day >= today and weekdays <= {WEEKDAYS[day.weekday()]} else None


def _hours(text: str, part_of_day: str | None) -> tuple[int, int] | None:
    """The start, and the length or else 0. In the small hours, it is not sure which night is meant."""
    if len(found := _WHEN.findall(text)) != 1:
        return None
    start, end, *alone = found[0]
    if end:
        hours = span_of(start, end, part_of_day)
    else:
        meanings = meanings_of("".join(alone), part_of_day)
        hours = (meanings[0], 0) if len(meanings) == 1 else None
    return hours if hours and hours[0] >= _SMALL_HOURS and hours[1] < DAY_MINUTES * 3 // 4 else None


def _host(lead_up: str, speaker: str, roster: Roster) -> str | None:
    """Whoever is named last before the verb."""
    mentions = roster.mentions(lead_up)
    pronouns = list(re.finditer(r"\b(?:I|[Ww]e|[Yy]ou|[Hh]e|[Ss]he|They)\b", lead_up))
    if pronouns and not (mentions and mentions[-1].start > pronouns[-1].start()):
        return mentions[-1].name if mentions and pronouns[-1][0].lower() in ("he", "she") else speaker
    return mentions[-1].name if mentions else None


def _title(text: str, place: KnownPlace) -> str | None:
    not_a_title = set(terms(" ".join([place.name, *(room.name for room in place.rooms), "news morning evening"])))
    matches = (match for pattern in _TITLES for each in sentences(text) for match in pattern.finditer(each))
    return next((match[1] for match in matches if not set(terms(match[1])) <= not_a_title), None)
