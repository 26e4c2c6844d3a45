"""Asks, times and memories in plain words, for prompts and for people."""

from datetime import datetime
from functools import lru_cache

from pydantic.fields import FieldInfo

from townsfolk.sim.asks import Options
from townsfolk.sim.values import Value, all_fields, literals
from townsfolk.text.times import WEEKDAYS
from townsfolk.text.words import as_json


def in_words(about: Value | None) -> str:
    """What an ask is about: as it describes itself, or else field by field."""
    if about is None:
        return ""
    if describe := getattr(about, "describe", None):
        return str(describe())
    return "; ".join(f"{spaced(name)}: {_shown(content)}" for name, content in about if content not in (None, (), ""))


def describe_fields(answer: type[Value], options: Options) -> list[tuple[str, str, list[str]]]:
    """Each field of an answer, however deep: its dotted path, its question, and its options as JSON."""
    return [
        (path, question_for(name, field), list(map(as_json, options.get(name) or literals(field))))
        for path, name, field in all_fields(answer)
    ]


def question_for(name: str, field: FieldInfo) -> str:
    return field.description or f"{spaced(name).capitalize()}?"


def spaced(name: str) -> str:
    return name.replace("_", " ")


def _shown(content: object) -> str:
    if isinstance(content, tuple):
        return ", ".join(f"({_shown(each)})" if isinstance(each, tuple | Value) else str(each) for each in content)
    return in_words(content) if isinstance(content, Value) else str(content)


@lru_cache(maxsize=10_000)
def stamp(moment: datetime) -> str:
    return f"{WEEKDAYS[moment.weekday()][:3]} {moment:%H:%M}"


def clip(text: str, length: int) -> str:
    """A memory cut short. If it ends in someone's words, the quotation is closed."""
    ending = '..."' if text.endswith('"') else "..."
    return text if len(text) <= length else text[:length].rstrip("\\") + ending
