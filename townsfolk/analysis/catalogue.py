"""The tables and plots that every world has."""

from functools import partial

from townsfolk.analysis import network, phrases
from townsfolk.analysis.figures import Plot
from townsfolk.analysis.findings import Findings
from townsfolk.analysis.tables import TABLES, Table
from townsfolk.analysis.usage import plot_usage


def tables(findings: Findings) -> dict[str, Table]:
    return TABLES | {
        "density": Table(network.DENSITY_COLUMNS, partial(network.density, findings.copies)),
        "phrases": Table(phrases.COLUMNS, partial(phrases.phrases, findings.copies)),
    }


def plots(findings: Findings) -> dict[str, Plot]:
    return {
        "network": Plot(
            partial(network.plot_network, findings.copies),
            "A line for each pair who know each other or have talked; the thicker, the more was said.",
        ),
        "density": Plot(
            partial(network.plot_density, findings.copies),
            "The share of all pairs who know each other, from the start or from talking.",
        ),
        "usage": Plot(plot_usage, "What the model calls were for."),
    }
