"""The keywords that several functions share, and what is made from them."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from townsfolk.analysis.readers import Reader, reader_for
from townsfolk.errors import BadInput, unknown
from townsfolk.files.sources import load_allowed
from townsfolk.replays.reader import RunFile
from townsfolk.sim.clock import Time

if TYPE_CHECKING:
    from townsfolk.runs.commands import Invocation

Reading = Literal["meaning", "words", "model"]


class RunOptions(TypedDict, total=False):
    """The command line's options, as keywords."""

    settings: Mapping[str, Any]
    """`--set`: values by dotted key."""
    seats: Mapping[str, str]
    model: str | None
    base_url: str | None
    concurrency: int
    max_calls: int | None
    max_tokens: int | None
    max_cost: float | None
    allow: Iterable[str]
    force: bool
    progress: bool


class ReaderOptions(TypedDict, total=False):
    """Who reads for a report's traces."""

    by: Reading | None
    model: str | None
    base_url: str | None


class ContrastOptions(TypedDict, total=False):
    treatment: str | None
    before: Time | None
    after: Time | None
    answer: str | None
    wording: str | None
    mind: str | None
    weight: str | None


def reader_from(replay: RunFile, by: Reading | None, options: RunOptions, *, only_reads: bool = False) -> Reader:
    """The reader that `by` names. With `only_reads`, a model among the options can be meant for nothing else."""
    check_names(options, RunOptions)
    names_model = only_reads and any(options.get(each) for each in ("model", "base_url", "settings"))
    if names_model and by not in (None, "model"):
        raise BadInput(f"a model would not be used in reading by {by}; leave out one of the two")
    if by != "model" and not names_model:
        return reader_for(replay, by)
    from townsfolk.experiments.model_reader import ModelReader

    return ModelReader(replay, invocation_from(options))


def times_of(given: Time | Iterable[Time] | None) -> list[Time]:
    return (
        [] if given is None else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )


def invocation_from(options: RunOptions) -> "Invocation":
    from townsfolk.llm.settings import Limits
    from townsfolk.runs.commands import Invocation
    from townsfolk.runs.scenarios import Options

    check_names(options, RunOptions)
    return Invocation(
        Options(
            options.get("settings") or {}, options.get("seats") or {}, options.get("model"), options.get("base_url")
        ),
        Limits(
            options.get("concurrency", Limits().concurrency),
            options.get("max_calls"),
            options.get("max_tokens"),
            options.get("max_cost"),
        ),
        load_allowed(options.get("allow", ())),
        options.get("force", False),
        options.get("progress", False),
    )


def check_names(options: Mapping[str, object], known: type) -> None:
    """Refuse a keyword that the `known` TypedDict lacks."""
    if strange := options.keys() - known.__annotations__.keys():
        raise BadInput(unknown("option", min(strange), known.__annotations__))
