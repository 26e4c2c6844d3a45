"""Reading ages and genders from a cast, so that what is made up about a person does not contradict the row."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from townsfolk.files.variables import MISSING
from townsfolk.text.words import fold, words_in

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
_UNIT = re.compile(r"\b(?:years?|yrs?|y/?o|old|aged?|of|between|from)\b|[.:]")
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
    if over := re.fullmatch(
        r"(?:>=?|≥|over|above|older than) ?(\d\d)|(\d\d) ?(?:\+|plus|(?:or|and|&) (?:older|over|above|more|up))", plain
    ):
        return Age(int(over[1] or over[2]) + _OPEN_BAND, text)
    if under := re.fullmatch(
        r"(?:<=?|≤|under|below|(?:less|younger) than) ?(\d\d?)|(\d\d?) (?:or|and|&) (?:younger|under|less)", plain
    ):
        return Age(max(int(under[1] or under[2]) - 1, 0), text)
    return None


def genders(columns: Mapping[str, Sequence[object]]) -> list[Gender]:
    """Each row's gender, from a cast's columns by heading. Empty if no column is about gender.

    A column is about it if its heading or most of its cells say so. Where such columns disagree, or hold a code or any
    other word, the row is `anyone`.
    """
    found = []
    for heading, cells in columns.items():
        counts = Counter(str(cell) for cell in cells if cell is not MISSING)
        meanings = {text: _gender(text) for text in counts}
        known = sum(count for text, count in counts.items() if meanings[text] and len(words_in(text)[0]) > 1)
        if _HEADING.search(fold(heading)) or 2 * known > counts.total():
            found.append([None if cell is MISSING else meanings[str(cell)] for cell in cells])
    said = (set(filter(None, row)) for row in zip(*found, strict=True))
    return [each.pop() if len(each) == 1 else "anyone" for each in said]


def _gender(text: str) -> Gender | None:
    """A label may begin with its code, as in `2. Female`."""
    return _GENDERS.get(re.sub(r"^\W*\d+\W*", "", fold(text)))
