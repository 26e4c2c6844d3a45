"""What a world offers for analysis: `FINDINGS`, in a module `findings` of its package."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from townsfolk.analysis.figures import Plot
from townsfolk.analysis.tables import Table


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """Like the viewer's scene, all of it reads the run file alone."""

    tables: Mapping[str, Table] = field(default_factory=dict)
    plots: Mapping[str, Plot] = field(default_factory=dict)
    routine: Collection[str] = ()
    """The kinds of event that a report's transcript leaves out."""
    social: bool = False
    """Whether a report should show how news spread and who talked with whom."""
