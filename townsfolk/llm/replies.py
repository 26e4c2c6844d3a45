"""Reading a model's reply: what is unambiguous is mended, and the rest is explained."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, Literal, TypeVar, get_args, get_origin

import json_repair
from pydantic import ValidationError

from townsfolk.files.validation import dotted, explain
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.asks import Option, breaches
from townsfolk.sim.values import Value, innermost
from townsfolk.text.words import fold

V = TypeVar("V", bound=Value)

LONGEST_REPLY = 50_000
"""Characters, after any reasoning block."""
LONGEST_PROBLEM = 1500
"""Characters of the explanation that goes with a second attempt."""

# These keep reading quick, whatever a reply holds. The last two are in characters.
_MOST_CANDIDATES = 20
_MOST_TO_REPAIR = 4000
_LONGEST_CHOICE = 1000
_NUMBER = re.compile(
    r"(?:[a-z ]+(?::| is)\s*)?[$€£]?(-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d+)?)\s*"
    r"(?:/\s*10|out of 10|min|mins|minutes?|[$€£%]|dollars?|euros?|percent)?\.?"
)
_ENUMERATOR = re.compile(r"^\(?(?:[a-z]|\d{1,2})[).]\s+|(?<!\s)\s*\([^()]*\)\W*$")
_NOTHING = frozenset({"none", "null", "nobody", "no one", "nothing", "n a"})
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|except|but|sorry)\b|n't")


class Unusable(ValueError):
    """A reply that cannot be used. The message is shown to the model when it is asked again."""


def read_reply(reply: str, form: AnswerSchema[V]) -> V:
    text = _after_reasoning(reply)
    if not text or text.startswith("<think>"):
        raise Unusable("it was empty")
    if len(text) > LONGEST_REPLY:
        raise Unusable("it was far too long")
    answers: list[V] = []
    problems: list[Unusable] = []
    for candidate in _candidates(text):
        try:
            answers.append(_validated(candidate, form))
        except Unusable as problem:
            problems.append(problem)
    if len(set(answers)) > 1:
        raise Unusable("it held more than one answer")
    if not answers:
        raise problems[0]
    return answers[0]


def objects_in(reply: str) -> list[dict[str, object]]:
    """The JSON objects in a reply that could be read, without any reasoning, fence or prose around them."""
    return [each for each in _candidates(_after_reasoning(reply)) if isinstance(each, dict)]


def _after_reasoning(reply: str) -> str:
    return reply.rpartition("</think>")[2].strip()


def match_option(given: object, options: tuple[Option, ...]) -> object:
    """The one option that fits what was given; or, where none or several do, what was given."""
    if given in options or not isinstance(given, str | int) or isinstance(given, bool):
        return given
    if len(str(given)) > _LONGEST_CHOICE:
        return given
    text = _ENUMERATOR.sub("", str(given).strip())
    words = _words_of(options)
    for wanted in (_plain(str(given)), _plain(_ENUMERATOR.sub("", text.lower()))):
        if exact := [option for option in words if words[option] == wanted]:
            return exact[0] if len(exact) == 1 else given
    if wanted in _NOTHING or not str(given).strip():
        return None if None in options else given
    part, whole = f" {wanted} ", " ".join(re.findall(r"\w+", fold(text)))
    fitting = [
        option
        for option, plain in words.items()
        if part in f" {plain} " or (plain in whole and _names(text, str(option)))
    ]
    return fitting[0] if len(fitting) == 1 else given


@lru_cache(maxsize=16)
def _words_of(options: tuple[Option, ...]) -> dict[Option, str]:
    return {option: _plain(str(option)) for option in options if option is not None}


def _names(text: str, option: str) -> bool:
    """Whether a sentence picks the option: `I vote for Marcus`, but not `not Marcus` or `Marcus Smith`."""
    mention = re.search(rf"(?<!\w)(?i:{re.escape(option)})(?![\w'’]| [A-Z])", text)
    return bool(mention) and not _NEGATION.search(fold(text))


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text))).removeprefix("the ")


def _candidates(text: str) -> list[object]:
    """The JSON values in a reply; failing that, the reply as a bare word or number."""
    with suppress(ValueError, RecursionError):
        return [json.loads(text)]
    found: list[object] = []
    repaired = 0
    for span in islice(_bracketed(text), _MOST_CANDIDATES):
        try:
            found.append(json.loads(span))
        except (ValueError, RecursionError):
            repaired += len(span)
            if repaired > _MOST_TO_REPAIR:
                raise Unusable("it was not valid JSON") from None
            with suppress(ValueError, RecursionError):
                found.append(json_repair.loads(span))
    objects = [each for each in found if isinstance(each, dict)]
    return [*objects] or found or [re.sub(r"^```\w*|```$", "", text).strip()]


def _bracketed(text: str) -> Iterator[str]:
    """The outermost spans whose brackets close. One that is cut off is never repaired."""
    closers: list[str] = []
    start = 0
    in_string = False
    for token in re.finditer(r'\\.|["{}\[\]]', text):
        mark = token[0]
        if mark == '"' and closers:
            in_string = not in_string
        elif in_string:
            continue
        elif mark in "{[":
            start = start if closers else token.start()
            closers.append("}" if mark == "{" else "]")
        elif mark in "}]" and closers:
            if closers.pop() != mark:
                return
            if not closers:
                yield text[start : token.end()]


def _validated(data: object, form: AnswerSchema[V]) -> V:
    try:
        answer = form.answer.model_validate(_mend_object(_unwrapped(data, form), form.answer, form))
    except ValidationError as failure:
        error = failure.errors()[0]
        raise Unusable(f"{dotted(error['loc'])}: {explain(form.answer, error)}") from None
    if breach := next(breaches(answer, form.options), None):
        raise Unusable(breach)
    for name, length in form.lengths.items():
        if len(getattr(answer, name)) != length:
            raise Unusable(f"{name} must have exactly {length} items, not {len(getattr(answer, name))}")
    return answer


def _unwrapped(data: object, form: AnswerSchema[V]) -> dict[str, object]:
    """The answer as an object with its own keys, whether it came bare or inside another."""
    fields = form.answer.model_fields
    while isinstance(data, dict | list) and data:
        if isinstance(data, dict) and any(_key(key) in fields for key in data):
            return data
        if isinstance(data, dict) and len(data) == 1 and "error" not in data:
            data = next(iter(data.values()))
        elif isinstance(data, list) and len(data) == 1 and _has_a_field(data[0], form.answer):
            data = data[0]
        else:
            break
    needed = [name for name, each in fields.items() if each.is_required()] or list(fields)
    if len(needed) == 1 and data not in (None, "", [], {}) and not isinstance(data, dict):
        # Bare prose is never taken for free text: it could be an apology or an error page.
        free_text = innermost(fields[needed[0]].annotation) is str and needed[0] not in form.options
        if not (free_text and isinstance(data, str)):
            return {needed[0]: data}
    raise Unusable(f"it was not a JSON object with the keys {', '.join(fields)}")


def _has_a_field(data: object, model: type[Value]) -> bool:
    return isinstance(data, dict) and any(_key(key) in model.model_fields for key in data)


def _key(key: object) -> str:
    return str(key).strip().lower().replace(" ", "_")


def _mend_object(data: dict[str, object], model: type[Value], form: AnswerSchema[V]) -> dict[str, object]:
    given = {_key(key): value for key, value in data.items()}
    return {
        name: _mend(form.mend(given[name]) if form.mend else given[name], field.annotation, name, form)
        for name, field in model.model_fields.items()
        if name in given and (given[name] is not None or field.is_required() or name in form.options)
    }


def _mend(value: object, kind: Any, name: str, form: AnswerSchema[V]) -> object:
    if get_origin(kind) is tuple:
        items = value if isinstance(value, list) else [value]
        return [_mend(item, get_args(kind)[0], name, form) for item in items]
    kind = innermost(kind)
    if isinstance(value, dict):
        return _mend_object(value, kind, form) if isinstance(kind, type) and issubclass(kind, Value) else value
    if kind in (int, float):
        if isinstance(value, bool):
            return str(value)
        if isinstance(value, str) and not form.mend and (number := _NUMBER.fullmatch(value.strip().lower())):
            digits = number[1].replace(",", "")
            return float(digits) if "." in digits else digits
    elif options := get_args(kind) if get_origin(kind) is Literal else form.options.get(name):
        return match_option(value, options)
    return value.strip(" .").lower() if kind is bool and isinstance(value, str) else value
