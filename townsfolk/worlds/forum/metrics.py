"""A forum's figures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from statistics import fmean

from townsfolk.judges.base import Metrics
from townsfolk.text.words import fold
from townsfolk.worlds.forum.threads import NUDGES, Item


def cascade(post: Item) -> tuple[int, int, int]:
    """A thread's size, its depth, and its breadth at its widest level."""
    levels = Counter(each.depth for each in (post, *post.thread))
    return levels.total(), max(levels), max(levels.values())


def measures(items: Sequence[Item], *, herding: bool) -> Metrics:
    posts, comments = ([each for each in items if (each.parent is None) == is_post] for is_post in (True, False))
    replies = {(each.author, each.parent.author) for each in items if each.parent and each.parent.author != each.author}
    answered, copies = {each.parent for each in items}, Counter(fold(each.words) for each in items)
    cascades, activity = list(map(cascade, posts)), Counter(each.author for each in items).values()
    figures = {
        **{
            f"cascade_{name}": _mean(each[at] for each in cascades)
            for at, name in enumerate(("size", "depth", "breadth"))
        },
        "reciprocity": _mean((other, one) in replies for one, other in replies),
        "thread_depth": _mean(each.depth for each in comments),
        "unanswered": _mean(each not in answered for each in comments),
        "duplicates": 1 - len(copies) / len(items) if items else None,
        "attention_gini": gini([len(each.thread) + abs(each.earned) for each in posts]),
        # The estimate for a discrete power law from 1 up, by Clauset, Shalizi and Newman's approximation.
        "activity_exponent": 1 + len(activity) / sum(log(2 * count) for count in activity) if items else None,
    }
    if herding:
        figures |= {f"score_{nudge}": _mean(each.earned for each in posts if each.nudge == nudge) for nudge in NUDGES}
        for nudge in ("up", "down"):
            treated, control = figures[f"score_{nudge}"], figures["score_none"]
            figures[f"herding_{nudge}"] = None if treated is None or control is None else treated - control
    return {"posts": len(posts), "comments": len(comments)} | {
        k: v if v is None else round(v, 4) for k, v in figures.items()
    }


def gini(values: Sequence[int]) -> float | None:
    if not (total := sum(values)):
        return None
    return sum((2 * rank - len(values) - 1) * value for rank, value in enumerate(sorted(values), 1)) / (
        len(values) * total
    )


def _mean(values: Iterable[float]) -> float | None:
    return fmean(known) if (known := list(values)) else None


def headline(metrics: Metrics) -> str:
    unanswered = "" if metrics["unanswered"] is None else f", of which {metrics['unanswered']:.0%} went unanswered"
    herding = (
        "" if metrics.get("herding_up") is None else f" A first vote up was worth {metrics['herding_up']:+.1f} more."
    )
    return f"{metrics['posts']:,} posts and {metrics['comments']:,} comments{unanswered}.{herding}"
