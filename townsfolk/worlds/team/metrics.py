"""A team's figures, in a sentence."""

from townsfolk.judges.base import Metrics


def headline(metrics: Metrics) -> str:
    score = metrics.get("score")
    result = "The work has no score" if score is None else f"The team scored {score:.0%}"
    trouble = [f" {metrics['dead_letters']} were dead letters."] if metrics["dead_letters"] else []
    trouble += [f" It ran out of {what}." for what in ("budget", "time") if metrics.get(f"out_of_{what}")]
    cost = f"{metrics['tokens']:,} tokens, {metrics.get('ticks')} ticks and {metrics['messages']} messages"
    return f"{result}, for {cost}.{''.join(trouble)}"
