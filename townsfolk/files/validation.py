"""Checking data from a file against a model, with errors that name the place and the mend."""

from collections.abc import Iterator, Sequence, Sized
from contextlib import contextmanager, suppress
from datetime import date, time
from typing import Annotated, Any, TypeVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from townsfolk.errors import BadInput, unknown
from townsfolk.text.spelling import respelt

M = TypeVar("M", bound=BaseModel)
When = Annotated[
    str,
    Field(max_length=100),
    BeforeValidator(lambda given: str(given) if isinstance(given, int | date | time) else given),
]
"""A moment in a file, which TOML may have read as a number or a date."""
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda given: (given,) if given and isinstance(given, str) else given or ())
]
"""A list, which may be given as its only item, or as an empty text."""

_MOST_ERRORS = 5
_EXPECTED = {"tuple_type": "a list", "dict_type": "a table", "model_type": "a table"}


class Settings(BaseModel):
    """A table of a user's file. An unknown key is an error, since it is usually a typo."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, protected_namespaces=())


def validate(model: type[M], data: object, source: object) -> M:
    """Data as a model, with keys and keywords in any letter case. Raises `BadInput`, naming `source` and the key."""
    with suppress(ValidationError):
        return model.model_validate(data)
    with located(source):
        data = respelt(data, model)
    try:
        return model.model_validate(data)
    except ValidationError as failure:
        # A misspelt key also makes the right one missing; the typo is the news.
        errors = sorted(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        lines = [
            f"{', '.join(filter(None, [str(source), dotted(error['loc'])]))}: {explain(model, error)}"
            for error in errors[:_MOST_ERRORS]
            if error["type"] != "too_short" or len(errors) == 1
        ]
        raise BadInput("\n".join(lines)) from None


@contextmanager
def located(source: object, key: str = "") -> Iterator[None]:
    """Put the file and the key in front of any complaint about input."""
    try:
        yield
    except BadInput as error:
        where = ", ".join(filter(None, [str(source), key]))
        raise BadInput(f"{where}: {error}" if where else str(error)) from None


def dotted(location: Sequence[str | int]) -> str:
    """A pydantic location as a user would write it, such as `residents[3].home`."""
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")


def explain(model: type[BaseModel], error: ErrorDetails) -> str:
    """One of pydantic's errors in plain words, to follow the name of its field."""
    if error["type"] == "extra_forbidden":
        return unknown("setting", str(error["loc"][-1]), _keys_at(model, error["loc"][:-1]))
    if error["type"] == "missing":
        return "is missing; add it"
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    if error["type"] in ("too_short", "string_too_short") and not _stripped(error["input"]):
        return f"is empty; give at least {_counted(error['ctx']['min_length'], error['input'])}"
    if error["type"] in ("too_long", "string_too_long"):
        length = f", with {_counted(len(given), given)}" if isinstance(given := error["input"], Sized) else ""
        return f"is too long{length}; the limit is {error['ctx']['max_length']:,}"
    expected = _EXPECTED.get(error["type"])
    message = f"should be {expected}" if expected else error["msg"].removeprefix("Input ")
    return f"{message}, not {error['input']!r:.60}"


def _counted(count: int, given: object) -> str:
    """A length, in the unit of what was given."""
    return f"{count:,} {'character' if isinstance(given, str) else 'item'}{'' if count == 1 else 's'}"


def _stripped(given: object) -> object:
    return given.strip() if isinstance(given, str) else given


def _keys_at(model: type[BaseModel], location: Sequence[str | int]) -> list[str]:
    for part in location:
        if isinstance(part, str) and (field := model.model_fields.get(part)):
            model = _model_in(field.annotation) or model
    return list(model.model_fields)


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)
