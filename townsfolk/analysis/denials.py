"""Telling a denial or a retraction from a report, and both from a plea of ignorance. It reads English."""

import re

from townsfolk.text.words import fold

_NOT = r"(?:\bnot|n't|\bnever|\bno longer)"
_UNDOING = re.compile(
    r"(?:\bis|'s|\bwas|\bare|\bbeen|\ball) (?:now |all )?off\b(?! to\b)|\bcall\w* (?:\w+ ){0,4}?off\b"
    r"|\bcancel|\bpostpon|\bscrapped|\bwithdr[ae]w|\bdropped out|\bfell through|\btake (?:that|it) back"
    r"|\buntrue|\bfalse\b|\bwas wrong|\bmistaken|\bmade (?:\w+ ){0,2}?up\b(?! of\b)|\ba hoax|\ba lie\b"
    rf"|{_NOT} (?:\w+ ){{0,3}}?(?:happen|true|go(?:ing)? ahead|tak\w+ place)"
)
_NEGATED = re.compile(rf"{_NOT} (?:been |be |going to |being )*$|{_NOT}$")
_IGNORANCE = re.compile(
    rf"{_NOT} (?:\w+ )?(?<!you )(?:heard|know|aware|recall|remember)|\bno idea\b|\bknow nothing|\bheard nothing"
    rf"|(?:\b(?:was|were) ?{_NOT}|{_NOT} been) (?:told|informed)\b|{_NOT} familiar\b"
    r"|\bno (?:recollection|memory|knowledge)\b|\bnews to me\b"
    r"|\bfirst (?:time )?i(?:'ve| have|'m| am)? hear|\b(?:nobody|no one)(?:'s| has| had)? (?:mentioned|told|said)"
)
_DOUBT = re.compile(r"\b(?:don't|do not) (?:think|believe)\b(?! (?:i|we|you|it's)\b)|\bi doubt\b")
_NOBODY_HOSTS = re.compile(r"\b(?:nobody|no one)(?:'s| is| was| will be) (?:hold|host|throw|organi[sz]|plann)ing\b")
_ASKS = re.compile(r"(?:is|are|was|were|will|has|have|did|does)\b(?!.*\b(?:you|true)\b).*\?$")
_REFERS_BACK = re.compile(r"(?:(?:but|no|well|sorry|actually|sadly),? )*(?:it|that|this|i was|i take|i made|they)\b")


def undoes(sentence: str) -> bool:
    """`It has been cancelled`, but not `It has not been cancelled`."""
    text = fold(sentence)
    return bool(_NOBODY_HOSTS.search(text)) or any(
        not _NEGATED.search(text[: match.start()]) for match in _UNDOING.finditer(text)
    )


def pleads_ignorance(sentence: str) -> bool:
    return bool(_IGNORANCE.search(fold(sentence)))


def doubts(sentence: str) -> bool:
    return bool(_DOUBT.search(fold(sentence)))


def only_asks(sentence: str) -> bool:
    """`Is the mill sold?`, but not `Did you hear that the mill is sold?`."""
    return bool(_ASKS.match(fold(sentence)))


def refers_back(sentence: str) -> bool:
    return bool(_REFERS_BACK.match(fold(sentence)))


def is_negative(sentence: str) -> bool:
    return bool(re.search(rf"{_NOT}\b|\bno\b(?!,)|\bnobody\b", fold(sentence)))
