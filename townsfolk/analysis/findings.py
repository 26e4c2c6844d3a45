"""What a world offers for analysis: `FINDINGS`, in a module `analysis` of its package."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from townsfolk.analysis.figures import Plot
from townsfolk.analysis.tables import Table, View
from townsfolk.replays.reader import RunFile


@dataclass(frozen=True, slots=True)
class Score:
    """How a seat did in a run that has finished."""

    value: float
    """More is better."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """What else a tournament is to average, over the seats that have it."""


@dataclass(frozen=True, slots=True)
class Scoring:
    measure: str
    """What a score is, in a few words."""
    scores: Callable[[RunFile], Mapping[str, Score]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """Like the viewer's scene, all of it reads the run file alone."""

    tables: Mapping[str, Table] = field(default_factory=dict)
    plots: Mapping[str, Plot] = field(default_factory=dict)
    files: Callable[[RunFile, View], Mapping[str, str]] = lambda _, __: {}
    """What the seats have made, by relative path, for the table `files`."""
    routine: Collection[str] = ()
    """The kinds of event that a report's transcript leaves out."""
    speech: Collection[str] = ()
    """The kinds of event that are their actor's utterances, though they have no field `words`."""
    copies: Collection[str] = ()
    """The kinds of event that only pass on words written earlier, as a feed does. They are no utterances."""
    openings: Collection[str] = ()
    """The kinds of ask in which a seat may begin to talk. A run in which most never do is flagged."""
    threads: Callable[[RunFile], Mapping[int, int]] = lambda _: {}
    """Where conversations are threads: by the id of each utterance's event, the number of its thread."""
    social: bool = False
    """Whether a report should show how news spread and who talked with whom."""
    scoring: Scoring | None = None
    """For a world that can hold tournaments."""
