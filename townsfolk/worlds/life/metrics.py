"""The figures of long lives, in a sentence."""

from townsfolk.judges.base import Metrics


def headline(metrics: Metrics) -> str:
    return (
        f"After year {metrics['years']}, the average person has a circle of {metrics['mean_acquaintances']:.0f}, earns "
        f"{metrics['mean_income']:.0f} a week, has saved {metrics['mean_savings']:,.0f}, "
        f"and has a mood of {metrics['mean_mood']:.0f}."
    )
