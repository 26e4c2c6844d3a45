"""Finding people and places by name, in a sentence or in what a user typed."""

import difflib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from townsfolk.errors import BadInput, unknown
from townsfolk.text.words import fold, terms, word_spans, words_in

_TITLES = frozenset(fold("Mr Mrs Ms Miss Dr Doctor Professor Madame Monsieur Señor Señora Herr Frau").split())
_TEXTS_IN_MIND = 40
"""About so many different texts for each person are read again and again at any time."""


@dataclass(frozen=True, slots=True)
class Mention:
    name: str
    start: int
    end: int


def first_name(name: str) -> str:
    return name.split()[0]


def lookup(what: str, typed: str, names: Iterable[str]) -> str:
    """The name that a user means, in any letter case, or by a unique first name. `what` is the noun for errors."""
    names = list(names)
    exact = [name for name in names if fold(name) == fold(typed)]
    fitting = exact or [name for name in names if fold(first_name(name)) == fold(typed)]
    if len(fitting) > 1:
        raise BadInput(f'"{typed}" could be {" or ".join(fitting)}; give the full name')
    if not fitting:
        raise BadInput(unknown(what, typed, names))
    return fitting[0]


class Roster:
    """People's names, found in full, slightly misspelt, or by a first name or titled surname that only one has."""

    def __init__(self, names: Iterable[str]) -> None:
        self._full = {words: name for name in names if (words := _words(name))}
        # With no capitals to go by, the first or last part of a name counts wherever it stands, if only one has it.
        ends = [(part, name) for name in self._full.values() for part in _caseless_ends(name)]
        shared = Counter(part for part, _ in ends)
        self._full = {_words(part): name for part, name in ends if shared[part] == 1} | self._full
        self._lengths = sorted({len(words) for words in self._full}, reverse=True)
        self._firsts = Counter(words[0] for words in self._full)
        self._by_first = {words[0]: words for words in self._full if self._firsts[words[0]] == 1}
        self._by_last: dict[str, list[tuple[str, ...]]] = {}
        for words in self._full:
            self._by_last.setdefault(words[-1], []).append(words)
        self.mentions = lru_cache(maxsize=2000)(self._mentions)
        self.named_in = lru_cache(maxsize=max(10_000, _TEXTS_IN_MIND * len(self._full)))(self._named_in)

    def _named_in(self, text: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mention.name for mention in self.mentions(text)))

    def _mentions(self, text: str, any_case: bool = False) -> tuple[Mention, ...]:
        """Unless `any_case`, part of a name counts only with its capital: `will` is not Will."""
        words = _words(text)
        # A name can begin only at a first name, or just before a surname.
        starts = [
            at
            for at, (word, then) in enumerate(pairwise((*words, "")))
            if word in self._firsts or then in self._by_last
        ]
        spans, found, end = word_spans(text) if starts else [], [], 0
        for at in starts:
            if at < end:
                continue
            name, length = self._whole(words, at)
            initial = spans[at][0][0]
            if not name and (initial.isupper() or (any_case and initial.islower())):
                surname_follows = at + 1 < len(words) and spans[at + 1][0][0].isupper()
                gaps = (" ", ". ") if words[at] in _TITLES else (" ",)
                surname_follows = surname_follows and text[spans[at].end() : spans[at + 1].start()] in gaps
                name, length = self._partial(words[at : at + (2 if surname_follows else 1)])
            if name:
                found.append(Mention(name, spans[at].start(), spans[at + length - 1].end()))
            end = at + length
        return tuple(found)

    def _whole(self, words: tuple[str, ...], at: int) -> tuple[str | None, int]:
        if words[at] in self._firsts:
            for length in self._lengths:
                if name := self._full.get(key := words[at : at + length]):
                    return name, len(key)
        return None, 1

    def _partial(self, words: tuple[str, ...]) -> tuple[str | None, int]:
        known = self._by_first.get(words[0])
        if len(words) == 1 or words[1] == "i" or words[1].startswith("i'"):
            return (self._full[known] if known else None), 1
        family = self._by_last.get(words[1], [])
        if words[0] in _TITLES and len(family) == 1:
            return self._full[family[0]], 2
        for candidate in filter(None, [known, *family]):
            if difflib.SequenceMatcher(None, " ".join(words), " ".join(candidate)).ratio() >= 0.85:
                return self._full[candidate], 2
        return None, 1


class Gazetteer:
    """Places' names, found by their stems.

    A long name is also found without its last word, as in `the Rose and Crown` for the pub.
    """

    def __init__(self, places: Iterable[str]) -> None:
        patterns = [(terms(place), place) for place in places]
        long = [(stems, place) for stems, place in patterns if len(stems) > 2 and len(place.split()) > 2]
        short = [(stems[:-1], place) for stems, place in long if "'" not in fold(place)]
        shared = Counter(stems for stems, _ in [*patterns, *short])
        patterns += [each for each in short if shared[each[0]] == 1]
        self._by_stems: dict[tuple[str, ...], list[tuple[int, str, str]]] = {}
        """Each as (rank, stems, place). The longest rank first."""
        self._lengths: dict[str, set[int]] = {}
        """Of the patterns that begin with each stem."""
        for rank, (stems, place) in enumerate(sorted(patterns, key=lambda each: -len(each[0]))):
            if stems:
                self._by_stems.setdefault(stems, []).append((rank, " ".join(stems), place))
                self._lengths.setdefault(stems[0], set()).add(len(stems))

    def named_in(self, text: str) -> tuple[str, ...]:
        """The places that a text names, in order. Of two names that overlap, the longer is meant."""
        stems = terms(text)
        rest = f" {' '.join(stems)} "
        found: dict[str, int] = {}
        runs = {stems[at : at + length] for at, stem in enumerate(stems) for length in self._lengths.get(stem, ())}
        for _, pattern, place in sorted(each for run in runs for each in self._by_stems.get(run, ())):
            if (at := rest.find(f" {pattern} ")) >= 0:
                found.setdefault(place, at)
                rest = rest.replace(f" {pattern} ", f" {'#' * len(pattern)} ")
        return tuple(sorted(found, key=found.__getitem__))


_gazetteer = lru_cache(maxsize=4096)(Gazetteer)


@lru_cache(maxsize=10_000)
def places_in(text: str, places: tuple[str, ...]) -> tuple[str, ...]:
    """Those of a few places that a text names, in order. For many places, keep a `Gazetteer`."""
    return _gazetteer(places).named_in(text)


def _caseless_ends(name: str) -> list[str]:
    parts = name.replace("・", " ").replace("·", " ").split()
    ends = dict.fromkeys([parts[0], parts[-1]])
    return [part for part in ends if len(part) > 1 and unicodedata.category(part[0]) == "Lo"]


def _words(text: str) -> tuple[str, ...]:
    if text.isascii() and "'" not in text:
        return tuple(words_in(text.lower()))
    return tuple(map(_bare, words_in(text)))


@lru_cache(maxsize=100_000)
def _bare(word: str) -> str:
    return fold(word).removesuffix("'s")
