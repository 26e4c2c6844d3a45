"""Moving a plain English statement between the first, second and third person."""

import re

from townsfolk.text.names import first_name
from townsfolk.text.words import straightened

_COMMON_VERBS = "know|think|want|like|love|hope|need|plan|intend|live|work|feel|see|run|own|keep|find|mean|owe"
_ADVERB = r"(?:(?:also|really|often|just|still|always|never|sometimes|secretly|now) )?"
_TO_FIRST = {"are": "am", "is": "am", "were": "was", "has": "have", "does": "do", "doesn't": "don't"}
_TO_THIRD = {"am": "is", "have": "has", "do": "does", "don't": "doesn't", "haven't": "hasn't"}
_SHORT = {"'m": " is", "'ve": " has", "'ll": " will", "'d": " would"}
_OBJECT = r"\b(to|with|for|at|about|of|from|than|[a-z]+(?:ed|s)|told|tell|see|saw|help|give|gave|let|taught) you\b"


def in_first_person(text: str, name: str) -> str:
    """A statement to or about someone, as they would say it themselves."""
    text = straightened(text)
    named = rf"(?:{re.escape(name)}|{re.escape(first_name(name))})"
    text = re.sub(rf"\b{named}'s\b", "my", text)
    if re.match(rf"(?:{named}|He|She|They) ", text):
        text = own_words(re.sub(rf"^(?:{named}|He|She|They) ", "I ", text))
        text = re.sub(r"\b(and|but|that|because|so) (?:he|she) ", r"\1 I ", text)
        text = re.sub(rf"\b(I|and) ({_ADVERB})({_COMMON_VERBS}|spend)s\b", r"\1 \2\3", text)
        text = re.sub(r"\band is\b", "and am", text)
    text = re.sub(r"\b[Yy]ou two\b", "we", text)
    text = re.sub(r"^You and ((?:[A-Z]\S* )+)", r"\1and I, ", text)
    text = re.sub(_OBJECT + r"(?!'| are| were| have)", r"\1 me", text)
    for old, new in (("you're", "I'm"), ("yourself", "myself"), ("yours", "mine"), ("your", "my"), ("you", "I")):
        text = re.sub(rf"\b{old}\b", new, text, flags=re.IGNORECASE)
    text = re.sub(rf"\bI ({_ADVERB})({'|'.join(_TO_FIRST)})\b(?!')", lambda m: f"I {m[1]}{_TO_FIRST[m[2]]}", text)
    return capitalised(text.replace("and I, ", "and I ").replace("I am ", "I'm "))


def in_third_person(text: str, name: str) -> str:
    """What someone said of themselves, as another would pass it on."""
    text = re.sub(r"\bI('m|'ve|'ll|'d)\b", lambda m: f"I{_SHORT[m[1]]}", straightened(text))
    text = re.sub(rf"\b(I|and) ({_ADVERB})(am)\b", r"\1 \2is", text)
    text = re.sub(rf"\bI ({_ADVERB})({'|'.join(_TO_THIRD)})\b(?!')", lambda m: f"I {m[1]}{_TO_THIRD[m[2]]}", text)
    text = re.sub(rf"\bI ({_ADVERB})({_COMMON_VERBS})\b", r"I \1\2s", text)
    text, named = re.subn(r"\bI\b", lambda _: name, text, count=1)
    text = re.sub(r"\b(?:I|me)\b", lambda _: first_name(name), text)
    text = re.sub(r"\b[Mm]y\b", lambda _: "their" if named else f"{name}'s", text)
    return capitalised(re.sub(r"\bmyself\b", "themselves", text))


def own_words(phrase: str) -> str:
    """`writing her thesis` as the writer would say it."""
    phrase = re.sub(r"\bs?he (is|has|does|\w+(?=s\b))s?", lambda m: f"I {_TO_FIRST.get(m[1], m[1])}", phrase)
    phrase = re.sub(r"\bs?he\b", "I", phrase)
    phrase = re.sub(r"\b(?:himself|herself|yourself)\b", "myself", phrase)
    phrase = re.sub(r"\bher(?=\W*$| (?:to|and|at|in|for|with|a|the)\b)", "me", phrase)
    return re.sub(r"\b(?:his|her|your)\b|(?<=putting )their", "my", phrase)


def to_listener(phrase: str) -> str:
    """`writing my thesis` as it is said back to the writer."""
    return re.sub(r"\b(?:me|I)\b", "you", re.sub(r"\bmy(self)?\b", r"your\1", phrase.replace("I am", "I are")))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def as_sentence(text: str) -> str:
    text = capitalised(text.strip(" ,;*"))
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."


def with_article(noun: str) -> str:
    if re.search(r"[^su']s$", noun) and " of " not in noun:
        return f"some {noun}"
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"
