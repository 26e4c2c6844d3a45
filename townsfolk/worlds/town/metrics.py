"""A town's figures."""

from dataclasses import dataclass, field

from townsfolk.judges.base import Metrics


@dataclass(slots=True)
class Tally:
    conversations: int = 0
    lines: int = 0
    lines_overheard: int = 0
    refusals: int = 0
    pairs: set[frozenset[str]] = field(default_factory=set)
    """Those of whom one has spoken to the other."""

    def metrics(self, residents: int) -> Metrics:
        possible = residents * (residents - 1) // 2
        return {
            "residents": residents,
            "conversations": self.conversations,
            "lines": self.lines,
            "lines_overheard": self.lines_overheard,
            "talk_density": round(len(self.pairs) / possible, 4) if possible else None,
            "refusals": self.refusals,
        }


def headline(metrics: Metrics) -> str:
    return (
        f"{metrics['conversations']:,} conversations of {metrics['lines']:,} lines in all, "
        f"{metrics['lines_overheard']:,} of them overheard; "
        f"{metrics['talk_density'] or 0:.0%} of all pairs of residents talked."
    )
