"""The claims in a speech that came with none typed, such as a person's."""

import re
from functools import lru_cache

from townsfolk.text.names import Roster
from townsfolk.text.words import sentences, straightened
from townsfolk.worlds.werewolf.actions import Claim

_OWN_ROLE = re.compile(
    r"\b(?:i am|i'm|im|as) (?:actually |really |just |only )?(?:the |a |your )?(?:real |true |plain |simple )?"
    r"(seer|witch|guard|bodyguard|hunter|medium|villager)\b|^(seer|witch|guard|hunter|medium) here"
)
_CHECKING = re.compile(
    r"\b(?:check|divin|inspect|investigat|peek|scr[iy]|looked (?:at|into)|sensed|my (?:result|vision))"
)
_WOLF = re.compile(r"\b(?:were)?wol(?:f|ves)\b|\bevil\b|\bguilty\b|\bbad\b")
_DOUBT = re.compile(r"\bsus|\bvot(?:e|ing)\b|\bexile|\blynch|\baccuse|\bl(?:ying|iar|ies)\b|\bfake\b|\bdistrust")
_GOOD = re.compile(
    r"\b(?:good|human|innocent|clean|clear|villager|safe|honest)\b|\btrust|\bbelieve (?=@(?! is))|\btruth\b"
)
_NOT = re.compile(r"\b(?:not|no|never)\b|n't\b")
_SUPPOSING = re.compile(r"\b(?:if|whether|suppose|says?|said|claims?|claimed)\b")
# A clause that names nobody goes on about whoever was named last: "I checked Bo, and he is a wolf".
_CLAUSE = re.compile(r"[;:,]| but | and (?=(?:i|he|she|they|it)\b|@\S* (?:is|was|seems)\b)| so | because ")


@lru_cache(maxsize=4096)
def claims_in(words: str, speaker: str, roster: Roster) -> tuple[Claim, ...]:
    found: dict[tuple[str, str], None] = {}
    subjects: list[str] = []
    checking = False
    for sentence in sentences(words):
        mentions = roster.mentions(sentence, True)
        for mention in reversed(mentions):
            sentence = f"{sentence[: mention.start]}@{sentence[mention.end :]}"
        names = iter(mention.name for mention in mentions)
        checking = checking and not mentions
        for clause in _CLAUSE.split(straightened(sentence.lower())):
            named = [name for _, name in zip(range(clause.count("@")), names, strict=False) if name != speaker]
            subjects = named or subjects
            if sentence.endswith("?") or _SUPPOSING.search(clause):
                continue
            checking = checking or (bool(_CHECKING.search(clause)) and not re.search(r"@ (?:check|divin)", clause))
            if own := _OWN_ROLE.search(clause.strip()):
                found[speaker, (own[1] or own[2]).removeprefix("body")] = None
            elif says := _verdict(clause, checking, bool(named)):
                found |= dict.fromkeys((name, says) for name in subjects)
    return tuple(Claim.model_validate({"player": player, "says": says}) for player, says in found)


def _verdict(clause: str, checking: bool, named: bool) -> str | None:
    if not named and re.search(r"\b(?:i am|i'm|me)\b", clause):
        return None
    if "saved" in clause:
        return "saved"
    bad = bool(_WOLF.search(clause) or (_DOUBT.search(clause) and not checking))
    if not (bad or _GOOD.search(clause)):
        return None
    bad = bad != bool(_NOT.search(clause))
    if checking:
        return "checked_werewolf" if bad else "checked_human"
    return "suspect" if bad else "trust"
