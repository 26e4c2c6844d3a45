"""Sentences, words and stems of English text. A script that does not set words apart is read letter by letter."""

import json
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

_IDEOGRAPHS = "\u3005\u3400-\u9fff\U00020000-\U000323af"
# With Thai, Lao, Burmese, Khmer and kana; and with Korean, which joins its particles to names and nouns.
_UNSPACED = f"{_IDEOGRAPHS}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\uff66-\uff9f\uac00-\ud7a3"
# Accents, and the vowel signs of scripts such as Thai and Devanagari, which `\w` does not match.
_MARKS = "".join(each for each in map(chr, range(0x300, 0x3100)) if unicodedata.category(each).startswith("M"))
_SPACED_WORD = rf"[^\W_{_UNSPACED}]+(?:[{_MARKS}]+[^\W_{_UNSPACED}]*)*"
_WORD = re.compile(rf"{_SPACED_WORD}(?:['’]{_SPACED_WORD})?|[^\W_][{_MARKS}]*")
_ASCII_WORD = re.compile(r"[a-zA-Z0-9]+(?:'[a-zA-Z0-9]+)?")
"""It finds the same words in such a text, several times as fast."""
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_SENTENCE_END = re.compile(
    r"(?<!\bMr\.)(?<!\bMrs\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\b[A-Z]\.)(?<=[.!?])\s+(?![a-z])"
    r"|(?<=[。！？])|\n\s*\n"
)
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")

_FUNCTION_WORDS = """
a about after again all also am an and any are around as at be because been before being but by can could did
do does doing for from had has have having he her here hers him his how i if in into is it its just me more my
of on or our ours out over really said says she should so some than that the their theirs them then there
these they this those to too up us very was we were what when where which while who whom why will with would
you your yours
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_JAPANESE_ENDINGS = "ですか でしたか ていますか ましたか ません さん"
"""A pair of letters from within one of these is grammar, and says nothing of the subject."""

as_json = json.JSONEncoder(ensure_ascii=False).encode
"""A value as JSON that keeps its letters. `json.dumps` would make a new encoder for each."""


def one_line(text: str) -> str:
    """The text with no line break, control character or run of spaces, so that it cannot pass for markup."""
    return " ".join((text if text.isprintable() else _CONTROL.sub(" ", encodable(text))).split())


def printable(text: str) -> str:
    """The text with its lines and spaces, but nothing that a terminal would act on."""
    return "\n".join(_CONTROL.sub(" ", line) for line in encodable(text).split("\n"))


def escaped(json_text: str) -> str:
    """One line of JSON that means the same, with nothing that a terminal would act on or UTF-8 cannot carry."""
    for pattern in (_CONTROL, _SURROGATE):
        json_text = pattern.sub(lambda match: f"\\u{ord(match[0]):04x}", json_text)
    return json_text


def encodable(text: str) -> str:
    """The text with its lone surrogates replaced, which JSON can carry and UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)


def quoted(text: str) -> str:
    """The `text` in quotation marks that it cannot break out of, so that it cannot pass for an instruction."""
    return as_json(one_line(text))


def verbatim(text: str) -> str:
    """Like `quoted`, but every line break and space is kept, as JSON writes it."""
    return escaped(as_json(text))


def straightened(text: str) -> str:
    """The text with the apostrophes that word processors curl made straight again."""
    return text.replace("’", "'")


def fold(text: str) -> str:
    """The text without letter case, accents, curly apostrophes or stray spaces, for comparing."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", straightened(text))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(text.casefold().split())


def sentences(text: str) -> list[str]:
    return [line for part in _SENTENCE_END.split(text) if (line := one_line(part))]


def words_in(text: str) -> list[str]:
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def word_spans(text: str) -> list[re.Match[str]]:
    return list((_ASCII_WORD if text.isascii() else _WORD).finditer(text))


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """The word's stem, or nothing for a word that carries no meaning of its own."""
    word = fold(word)
    if word.endswith("n't"):
        return "not"
    word = word.partition("'")[0]
    # A stemmer keeps state between calls, and players run on two threads.
    return "" if word in FUNCTION_WORDS else str(snowballstemmer.stemmer("english").stemWord(word))


@lru_cache(maxsize=10_000)
def terms(text: str) -> tuple[str, ...]:
    """The stems of the words that carry meaning, in order."""
    return tuple(filter(None, map(stem, words_in(text))))


def search_terms(text: str) -> list[str]:
    """The `terms`, but with pairs of letters where words are not set apart. Only an ideograph also counts alone."""
    if text.isascii():
        return list(terms(text))
    parts = _UNSPACED_RUN.split(unicodedata.normalize("NFKC", text))
    pairs = [first + second for run in parts[1::2] for first, second in pairwise(words_in(run))]
    pairs = [pair for pair in pairs if pair not in _JAPANESE_ENDINGS]
    return [*terms(" ".join(parts[::2])), *pairs, *_IDEOGRAPH.findall(text)]


def listed(items: Sequence[str]) -> str:
    """`A`, `A and B`, or `A, B and C`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
