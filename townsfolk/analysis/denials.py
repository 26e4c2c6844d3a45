"""Telling a denial or a retraction from a report, and both from a plea of ignorance. It reads English."""

import re

from townsfolk.text.words import fold

_NOT = r"(?:\bnot|n't|\bnever|\bno longer)"
_UNDOING = re.compile(
    r"(?:\bis|'s|\bwas|\bare|\bbeen|\ball) (?:now |all )?off\b(?! to\b)|\bcall\w* (?:\w+ ){0,4}?off\b"
    r"|\bcancel|\bpostpon|\bwithdr[ae]w|\bdropped out|\bfell through|\btake (?:that|it) back"
    r"|\buntrue|\bfalse\b|\bwas wrong|\bmistaken|\bmade (?:\w+ ){0,2}?up\b|\ba hoax|\ba lie\b"
    rf"|{_NOT} (?:\w+ ){{0,3}}?(?:happen|true|go(?:ing)? ahead|tak\w+ place)"
)
_NEGATED = re.compile(rf"{_NOT} (?:been |be |going to |being )*$|{_NOT}$")
_IGNORANCE = re.compile(
    rf"{_NOT} (?:\w+ )?(?<!you )(?:heard|know|aware|recall|remember)|\bno idea\b|\bknow nothing|\bheard nothing"
)
_REFERS_BACK = re.compile(r"(?:(?:but|no|well|sorry|actually|sadly),? )*(?:it|that|this|i was|i take|i made|they)\b")


def undoes(sentence: str) -> bool:
    """`It has been cancelled`, but not `It has not been cancelled`."""
    text = fold(sentence)
    return any(not _NEGATED.search(text[: match.start()]) for match in _UNDOING.finditer(text))


def pleads_ignorance(sentence: str) -> bool:
    return bool(_IGNORANCE.search(fold(sentence)))


def refers_back(sentence: str) -> bool:
    return bool(_REFERS_BACK.match(fold(sentence)))


def is_negative(sentence: str) -> bool:
    return bool(re.search(rf"{_NOT}\b|\bno\b(?!,)|\bnobody\b", fold(sentence)))
