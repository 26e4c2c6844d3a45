"""Marking private texts, so that a copy of one is known wherever it turns up."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import AfterValidator

from townsfolk.sim.values import Value
from townsfolk.text.words import encodable, one_line

V = TypeVar("V", bound=Value)

_MARK = re.compile(r" ?\bzq(\d+)x\b")


class Marks:
    def __init__(self) -> None:
        self.texts: list[tuple[str, str]] = []
        """By mark: whose text it is, and the text."""

    def mark(self, seat: str, text: str) -> str:
        """A text that its owner writes loses any older marks. So no player passes one on, and only a leak can."""
        self.texts.append((seat, _MARK.sub("", text)))
        return f"{self.texts[-1][1]} zq{len(self.texts) - 1}x".strip()

    def marked(self, seat: str, value: V) -> V:
        """A value with each of its free texts marked, however deep."""

        def visit(content: Any, free: bool) -> Any:
            if isinstance(content, tuple):
                return tuple(visit(item, free) for item in content)
            if isinstance(content, Value):
                return self.marked(seat, content)
            return self.mark(seat, content) if free and isinstance(content, str) else content

        fields = type(value).model_fields.items()
        update = {
            name: visit(getattr(value, name), _is_free([each.annotation, *each.metadata])) for name, each in fields
        }
        return value.model_copy(update=update)


def marks_in(text: str) -> set[int]:
    return set(map(int, _MARK.findall(text)))


def marks_by_part(value: Value) -> Iterator[tuple[Value, str, int]]:
    """Each mark, with the innermost value that holds it, and its field there."""
    for name, content in value:
        for item in content if isinstance(content, tuple) else (content,):
            if isinstance(item, Value):
                yield from marks_by_part(item)
            elif isinstance(item, str):
                yield from ((value, name, mark) for mark in marks_in(item))


def _is_free(annotations: Any) -> bool:
    """Free text is what is declared as a `Line` or a `Text`."""
    free = AfterValidator(one_line), AfterValidator(encodable)
    return any(each in free or _is_free(get_args(each)) for each in annotations)
