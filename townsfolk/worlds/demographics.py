"""Reading ages and genders from a cast, so that what is made up about a person does not contradict the row."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from townsfolk.files.variables import is_blank
from townsfolk.text.words import fold

Gender = Literal["woman", "man", "anyone"]

_WOMAN = "f w female females woman women girl fem feminine weiblich frau femme feminin mujer femenino mulher feminino"
_MAN = "m male males man men boy masc masculine mannlich mann homme masculin hombre masculino homem"
_GENDERS: dict[str, Gender] = {
    **dict.fromkeys([*_WOMAN.split(), "donna", "femmina", "vrouw", "女", "女性", "she/her"], "woman"),
    **dict.fromkeys([*_MAN.split(), "uomo", "maschio", "男", "男性", "he/him"], "man"),
}
_HEADING = re.compile(
    r"gender|(?<![a-z])(?:sex[eo]?|sesso|genre|genero|(?:fe)?male|woman|pronouns?)(?![a-z])|geschlecht|geslacht|性[别別]"
)
_UNIT = re.compile(r"\b(?:years?|yrs?|y/?o|old|aged?|of|between|from|ans|jahre|anos|anni|jaar)\b|[.:]")
_OVER = re.compile(
    r"(?:>=?|≥|over|above|older than) ?(\d\d)"
    r"|(\d\d) ?(?:\+|(?:et )?plus|und alter|(?:or|and|&) (?:older|over|above|more|up))"
)
_UNDER = re.compile(r"(?:<=?|≤|under|below|(?:less|younger) than) ?(\d\d?)|(\d\d?) (?:or|and|&) (?:younger|under|less)")
_OPEN_BAND = 5
"""How many years past the start of a band such as `65+` a typical member is taken to be."""


class Age(NamedTuple):
    years: int
    """For a band, a typical age within it. It decides on school, work or retirement, and is told to nobody."""
    band: str = ""
    """The band as it was written."""

    @property
    def exact(self) -> int | None:
        return None if self.band else self.years


def read_age(text: str) -> Age | None:
    """`34 years`, or a band such as `18-29`, `89 or older` or `under 18`. None for any other text."""
    plain = " ".join(_UNIT.sub(" ", fold(text)).split())
    if re.fullmatch(r"\d{1,2}", plain):
        return Age(int(plain))
    if ends := re.fullmatch(r"(\d{1,2}) ?(?:[-–—]|to|and) ?(\d{1,3})", plain):
        return Age((int(ends[1]) + int(ends[2])) // 2, text)
    if over := _OVER.fullmatch(plain):
        return Age(int(over[1] or over[2]) + _OPEN_BAND, text)
    if under := _UNDER.fullmatch(plain):
        return Age(max(int(under[1] or under[2]) - 1, 0), text)
    return None


def genders(columns: Mapping[str, Sequence[object]], titles: Mapping[str, str]) -> list[Gender]:
    """Each row's gender, from a cast's columns by heading. Empty if no column is about gender.

    That is the column `gender`, or `sex`. With neither, it is each column whose heading or most of whose cells say so.
    Where those disagree, or hold a code or any other word, the row is `anyone`.
    """
    named = [cells for key in ("gender", "sex") for heading, cells in columns.items() if fold(heading) == key]
    found = named[:1] or [
        cells
        for heading, cells in columns.items()
        if _HEADING.search(fold(f"{heading} {titles.get(heading, '')}")) or _holds_genders(cells)
    ]
    said = ({_gender(str(cell)) for cell in row if not is_blank(cell)} for row in zip(*found, strict=True))
    return [each.pop() if len(each) == 1 else "anyone" for each in said]


def _holds_genders(cells: Sequence[object]) -> bool:
    """An `M` alone may be a size, so initials count only if both are there."""
    counts = Counter(str(cell) for cell in cells if not is_blank(cell))
    known = [text for text in counts if _gender(text) != "anyone"]
    is_sure = len(set(map(_gender, known))) > 1 or any(len(text) > 1 or not text.isascii() for text in known)
    return is_sure and 2 * sum(counts[text] for text in known) > counts.total()


def _gender(text: str) -> Gender:
    """A label may begin with its code, as in `2. Female`."""
    return _GENDERS.get(re.sub(r"^\W*\d+\W*", "", fold(text)), "anyone")
