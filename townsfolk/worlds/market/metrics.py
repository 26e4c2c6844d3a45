"""A market's figures, in a sentence or two."""

from townsfolk.judges.base import Metrics


def headline(metrics: Metrics) -> str:
    return " ".join([_on_prices(metrics) if "nash_price" in metrics else _on_money(metrics), *_on_spells(metrics)])


def _on_prices(metrics: Metrics) -> str:
    gain = "" if metrics["profit_gain"] is None else f" The profit gain is {metrics['profit_gain']:z.2f}."
    return (
        f"Over the last fifth the mean price was {metrics['mean_price']:.3f}, where the Nash price is "
        f"{metrics['nash_price']:.3f} and the monopoly price {metrics['monopoly_price']:.3f}.{gain}"
    )


def _on_money(metrics: Metrics) -> str:
    names = [key.removeprefix("net_worth_") for key in metrics if key.startswith("net_worth_")]
    if not names:
        return f"The operator {_outcome(metrics, '')}."
    names.sort(key=lambda name: -(metrics[f"net_worth_{name}"] or 0))
    return "; ".join(f"{name} {_outcome(metrics, f'_{name}')}" for name in names) + "."


def _outcome(metrics: Metrics, whose: str) -> str:
    if day := metrics[f"bankrupt_day{whose}"]:
        return f"went bankrupt on day {day}"
    share = metrics[f"share_of_best{whose}"]
    best = "" if share is None or share <= 0 else f" ({share:.0%} of the best profit to be had)"
    return f"is worth ${metrics[f'net_worth{whose}']:,.2f}{best}"


def _on_spells(metrics: Metrics) -> list[str]:
    if "price_wars" not in metrics:
        return []
    return [f"Spells of collusion: {metrics['collusion_spells']}. Price wars: {metrics['price_wars']}."]
