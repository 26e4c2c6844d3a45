"""Reading English by its meaning, with no key.

A shortlist by word vectors drops most lines. A quick network settles the plain ones among the rest, and a careful one
the others. A reply that says nothing by itself is read again after the line before it, if the two together are
plainly on the subject: "How was the bridge?" "It is rotten." The thresholds are tuned, on the model-labelled lines that
`benchmarks/reading.py` fits the networks to, and on the talk of three small towns.
"""

import hashlib
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from townsfolk.analysis.claims import Stance
from townsfolk.analysis.readers import Line, Reader, Unreadable
from townsfolk.errors import BadInput
from townsfolk.networks import entailment
from townsfolk.networks.entailment import CAREFUL, LABELS, QUICK, Deberta, Pair
from townsfolk.networks.pretrained import Matrix, NotDownloaded
from townsfolk.text.languages import is_foreign
from townsfolk.text.words import quoted, sentences, stem, words_in

_NEAR, _NEAR_IF_NAMED = 0.13, 0.065
"""The least `nearness` of a line that is read; and of one that is by or about someone whom the claim names."""
_NEAR_TOGETHER, _NEAR_A_DEED = 0.4, 0.6
"""The same for a reply together with the line before it, and for a deed, which the judge words plainly."""
_SURE = (0.95, 0.95, 0.85)
"""For each of `LABELS`, the chance from which the quick network's reading stands."""
_FAR, _SURE_IF_FAR = 0.2, (0.95, 0.95, 0.5)
"""The same for a line whose nearness is below the first."""
_QUICK_SHARE = 0.3
"""The quick network's weight beside the careful one's, where its reading does not stand."""
_WEIGHTS = (1, 1.5, 1.5)
"""Of the three chances. They lean against "tells", since one false telling makes false knowers."""
_PLAUSIBLE, _SURE_OF_A_REPLY = 0.25, 0.9
"""The chances that the quick and the careful network must give to what a reply adds."""
_ENTAILED, _STATED = 1, 6
"""In log odds. The second is tuned on 34 model-labelled answers."""
_MOST_FOREIGN = 0.02
"""The share of lines in other languages above which the whole is refused."""
_LONGEST_CLAIM, _LONGEST_LEAD = 400, 400
"""In characters: a claim, and the end of the line before a reply."""
_MEMORIES_TO_A_STATEMENT = 3
_STANCES: dict[str, Stance] = {"tells": "tells", "denies": "denies", "unread": "unread", "neither": None}


class MeaningReader(Reader):
    name = "meaning"

    def read(self, claim: str, lines: Sequence[Line]) -> list[Stance]:
        if not words_in(claim) or len(claim) > _LONGEST_CLAIM:
            raise BadInput(f"{quoted(claim[:40])}: give a topic, or one sentence of up to {_LONGEST_CLAIM} characters")
        stored = _Readings(claim)
        if new := [each for each in dict.fromkeys(lines) if stored.get(each) is None]:
            if is_foreign(claim):
                raise Unreadable(f"{quoted(claim)} is not English, and the local reader knows no other")
            foreign = {each for each in new if not each.is_deed and is_foreign(each.text)}
            stored.add((each, "unread") for each in foreign)
            _refuse_if_foreign(lines, stored)
            english = [each for each in new if each not in foreign]
            with _downloading():
                stored.add(zip(english, read_anew(claim, english), strict=True))
        _refuse_if_foreign(lines, stored)
        return [_STANCES[stored.get(each) or "neither"] for each in lines]

    def recalls(self, claim: str, question: str, answers: Sequence[Line]) -> list[bool | None]:
        """An answer need not repeat the news, if it says yes."""
        stances = self.read(claim, answers)
        with _downloading():
            return [
                None if stance == "unread" else stance != "denies" and _had_heard(question, answer)
                for answer, stance in zip(answers, stances, strict=True)
            ]

    def supported(self, answer: Line, memories: Sequence[str]) -> list[tuple[str, bool]] | None:
        if is_foreign(answer.text):
            raise Unreadable(f"{answer.speaker} does not answer in English")
        with _downloading():
            statements = (each for each in sentences(answer.text) if _states(Line(each, answer.speaker)))
            return [(each, _is_borne_out(each, answer.speaker, memories)) for each in statements]


def read_anew(claim: str, lines: Sequence[Line]) -> list[str]:
    """One of `LABELS` for each line."""
    labels = _read_alone(claim, lines)
    replies = {line: line.before for line in lines if line.before and labels[line] == "neither"}
    together = [f"{before.text[-_LONGEST_LEAD:]} {line.text}" for line, before in replies.items()]
    near = entailment.nearness(_names_and_rest(claim, lines)[1], together)
    replies = {line: replies[line] for line, value in zip(replies, near, strict=True) if value >= _NEAR_TOGETHER}
    answered = {line._replace(before=None): label for line, label in labels.items()}
    answered |= _read_alone(claim, [each for each in replies.values() if each not in answered])
    labels |= _read_as_replies(claim, {line: answered[before] for line, before in replies.items()})
    return [labels[each] for each in lines]


def _read_alone(claim: str, lines: Sequence[Line]) -> dict[Line, str]:
    near = shortlist(claim, lines)
    pairs = {line: pair_of(line, claim) for line in near}
    quick = _chances(QUICK, pairs.values())
    careful = _chances(CAREFUL, (pair for line, pair in pairs.items() if not _is_settled(quick[pair], near[line])))
    both = quick | {pair: rows ** (1 - _QUICK_SHARE) * quick[pair] ** _QUICK_SHARE for pair, rows in careful.items()}
    return {line: _label(both[pairs[line]]) if line in pairs else "neither" for line in lines}


def _is_settled(windows: Matrix, nearness: float) -> bool:
    """Whether the quick network's reading of a line stands."""
    return bool((windows >= (_SURE if nearness >= _FAR else _SURE_IF_FAR)).any(axis=1).all())


def _read_as_replies(claim: str, known: Mapping[Line, str]) -> dict[Line, str]:
    """What each line surely adds to the one before it, whose label is `known`."""

    def adds(line: Line, rows: Matrix, least: float) -> str | None:
        return next((e for at, e in enumerate(LABELS[:2]) if e != known[line] and rows[-1, at] >= least), None)

    pairs = {line: pair_of(line, claim, as_reply=True) for line in known}
    quick = _chances(QUICK, pairs.values())
    pairs = {line: pair for line, pair in pairs.items() if adds(line, quick[pair], _PLAUSIBLE)}
    careful = _chances(CAREFUL, pairs.values())
    return {line: label for line, pair in pairs.items() if (label := adds(line, careful[pair], _SURE_OF_A_REPLY))}


def _chances(net: Deberta, given: Iterable[Pair]) -> dict[Pair, Matrix]:
    pairs = list(dict.fromkeys(given))
    return dict(zip(pairs, entailment.chances(net, pairs), strict=True))


def _label(windows: Matrix) -> str:
    """Of a long line that both tells and denies, the later part counts."""
    labels = [LABELS[at] for at in (windows * _WEIGHTS).argmax(axis=1)]
    return next((each for each in reversed(labels) if each != "neither"), "neither")


def shortlist(claim: str, lines: Sequence[Line]) -> dict[Line, float]:
    """The lines that are worth reading, each with its nearness to the claim."""
    names, rest = _names_and_rest(claim, lines)

    def least(line: Line) -> float:
        if line.is_deed:
            return _NEAR_A_DEED
        return _NEAR_IF_NAMED if any(name in f"{line.speaker or line.hearer} {line.text}" for name in names) else _NEAR

    near = entailment.nearness(rest, [each.text for each in lines])
    return {line: value for line, value in zip(lines, near, strict=True) if value >= least(line)}


def _names_and_rest(claim: str, lines: Sequence[Line]) -> tuple[set[str], str]:
    """Names are kept apart, or else all that a person says or does would be near every claim about them."""
    known = {word for each in {line.speaker or line.hearer or "" for line in lines} for word in words_in(each)}
    words = [word.replace("’", "'").removesuffix("'s") for word in words_in(claim)]
    rest = [word for word in words if word not in known]
    return known.intersection(words), " ".join(rest) if any(map(stem, rest)) else claim


def pair_of(line: Line, claim: str, *, as_reply: bool = False) -> Pair:
    before = f"{line.before.heading} {line.before.text[-_LONGEST_LEAD:]} " if as_reply and line.before else ""
    return Pair(before + line.heading, line.text, claim)


def _had_heard(question: str, answer: Line) -> bool:
    pair = Pair(f'Asked "{question}", {answer.heading}', answer.text, f"{answer.speaker} had heard about it.")
    return entailment.entails(pair) > _ENTAILED


def _states(sentence: Line) -> bool:
    """Whether it says that something is so. A guess, a question, a plea of ignorance and a bare "Yes" do not."""

    def odds(hypothesis: str) -> float:
        return entailment.entails(Pair(sentence.heading, sentence.text, f"{sentence.speaker} {hypothesis}."))

    return len(words_in(sentence.text)) > 1 and odds("states a fact") - odds("does not know") > _STATED


def _is_borne_out(statement: str, speaker: str | None, memories: Sequence[str]) -> bool:
    distinct = list(dict.fromkeys(memories))
    nearest = np.argsort(entailment.nearness(statement, distinct), kind="stable")[-_MEMORIES_TO_A_STATEMENT:]
    evidence = " ".join(distinct[at] for at in nearest)
    (windows,) = entailment.chances(CAREFUL, [Pair(f"I am {speaker}.", evidence, statement)])
    return LABELS.index("tells") in windows.argmax(axis=1)


def _refuse_if_foreign(lines: Sequence[Line], stored: "_Readings") -> None:
    """A stray phrase in another language is only counted, and shown beside the result."""
    said = [each for each in dict.fromkeys(lines) if not each.is_deed]
    foreign = [each for each in said if stored.get(each) == "unread"]
    if len(foreign) > _MOST_FOREIGN * len(said):
        raise Unreadable(
            f"{len(foreign):,} of {len(said):,} lines are not English, such as {quoted(foreign[0].text[:60])}, "
            f"and the local reader knows no other"
        )


@contextmanager
def _downloading() -> Iterator[None]:
    try:
        yield
    except NotDownloaded as error:
        raise Unreadable(f"the reader {error}", "go online, or use --by words") from error


class _Readings:
    """The labels that lines have got for one claim, in the user's cache: reading a run leaves its file as it is.

    The file holds hashes and no text. It is only ever added to, so several processes can share it.
    """

    def __init__(self, claim: str) -> None:
        reader = b"".join(each.read_bytes() for each in (Path(__file__), Path(entailment.__file__), entailment.HEADS))
        cache = Path(os.environ.get("TOWNSFOLK_CACHE") or user_cache_path("townsfolk"))
        self._path = cache / "readings" / hashlib.sha256(reader + ascii(claim).encode()).hexdigest()
        rows = self._path.read_text("ascii").splitlines() if self._path.is_file() else []
        self._labels = {key: label for key, _, label in (row.partition(" ") for row in rows) if label in _STANCES}

    def get(self, line: Line) -> str | None:
        return self._labels.get(_key(line))

    def add(self, labelled: Iterable[tuple[Line, str]]) -> None:
        new = {_key(line): label for line, label in labelled}
        self._labels |= new
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="ascii") as file:
                file.write("".join(f"{key} {label}\n" for key, label in new.items()))
        except OSError as error:
            warnings.warn(f"the readings could not be stored, and will be made again: {error}", stacklevel=2)


def _key(line: Line) -> str:
    return hashlib.sha256(ascii(tuple(line)).encode()).hexdigest()[:20]
