"""Immutable values: the only things that pass between a judge and a player."""

import re
from collections.abc import Iterator, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic.fields import FieldInfo

from townsfolk.text.words import encodable, one_line

T = TypeVar("T")

Line = Annotated[str, AfterValidator(one_line)]
"""Free text from a player or a user, made into one line of printable characters."""
Text = Annotated[str, AfterValidator(encodable)]
"""Free text that is kept exactly, such as code. Show it to others through `verbatim`."""


class Value(BaseModel):
    """A frozen record. Its `kind` is its class's name in snake case, unless the class sets another."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    kind: ClassVar[str]

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        if "kind" in cls.model_fields:
            raise TypeError(f'{cls.__name__}.kind is taken, for the name of the class; call the field "sort" or "type"')
        if "kind" not in cls.__dict__:
            cls.kind = snake_case(cls.__name__)
        for name, field in cls.model_fields.items():
            # One event is handed to many seats, so a list inside it would be a channel between them.
            if _is_mutable(field.annotation):
                raise TypeError(f"{cls.__name__}.{name} can be changed by whoever holds it; use a tuple")


def snake_case(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


def subclasses(base: type[T]) -> Iterator[type[T]]:
    """All the classes defined so far that extend a class, however indirectly."""
    for each in base.__subclasses__():
        yield each
        yield from subclasses(each)


def all_fields(kind: Any, within: str = "") -> Iterator[tuple[str, str, FieldInfo]]:
    """A value's fields and those of the values in it, each with its dotted path and its name."""
    if isinstance(kind, type) and issubclass(kind, Value):
        for name, field in kind.model_fields.items():
            yield within + name, name, field
            yield from all_fields(field.annotation, f"{within}{name}.")
    else:
        for inner in get_args(kind):
            yield from all_fields(inner, within)


def innermost(kind: Any) -> Any:
    """`int` for `tuple[Annotated[int, ...] | None, ...]`."""
    while get_origin(kind) in (Annotated, Union, UnionType, tuple):
        kind = next(each for each in get_args(kind) if each is not NoneType)
    return kind


def literals(field: FieldInfo) -> tuple[Any, ...]:
    """The values of a field whose type is a `Literal`; none for any other."""
    kind = innermost(field.annotation)
    return get_args(kind) if get_origin(kind) is Literal else ()


def _is_mutable(annotation: Any) -> bool:
    if (get_origin(annotation) or annotation) in (list, set, dict, Mapping):
        return True
    return any(map(_is_mutable, get_args(annotation)))
