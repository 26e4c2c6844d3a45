"""Finding a run's tables and plots, its world's own among them, and putting its report together."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from townsfolk.analysis import catalogue, degeneracy, report, trees
from townsfolk.analysis.figures import Axes, Plot, axes
from townsfolk.analysis.findings import Findings
from townsfolk.analysis.forks import compare
from townsfolk.analysis.notes import notes_in
from townsfolk.analysis.readers import Reader, Unreadable
from townsfolk.analysis.report import Contents, Figure, Listing
from townsfolk.analysis.sheets import Row
from townsfolk.analysis.tables import TABLES, Rows, Table, View, with_arguments
from townsfolk.analysis.trace import trace
from townsfolk.errors import BadInput, check_known
from townsfolk.experiments.coding.table import CODES
from townsfolk.experiments.effects import TREATMENTS
from townsfolk.experiments.surveys import SURVEYS, TOPLINES
from townsfolk.files.folders import write_folder
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Usage
from townsfolk.sim.clock import Time
from townsfolk.worlds.parts import find_part

FILES = "files"
_PHRASES_LISTED = 12


def findings_of(replay: RunFile) -> Findings:
    if part := find_part(replay.header.world, "analysis"):
        findings: Findings = part.FINDINGS
        return findings
    from townsfolk.worlds.world import users_world

    plots = getattr(users_world(replay.header.world), "plots", {})
    return Findings(social=True, plots={name: _plot_of_events(name, draw) for name, draw in plots.items()})


def _plot_of_events(name: str, draw: Callable[..., object]) -> Plot:
    """A user's function of the events' table and the axes, on axes that say who played."""

    def plot(replay: RunFile, ax: Axes | None) -> Axes:
        ax = axes(ax, name, replay.header.minds)
        draw(TABLES["events"].frame(replay, View()), ax)
        return ax

    return Plot(plot, draw.__doc__ or "")


def flags_of(replay: RunFile) -> list[degeneracy.Flag]:
    return degeneracy.flags(replay, findings_of(replay).openings)


def remarks_on(replay: RunFile) -> list[str]:
    """Nothing, for a world that is not at hand."""
    from townsfolk.runs.spec import RunSpec

    with suppress(BadInput):
        spec = RunSpec.of(replay)
        return spec.world.remarks_on(spec.scenario)
    return []


def _files(replay: RunFile, view: View) -> Rows:
    notes = {f"notes/{path}": text for path, text in notes_in(replay, view).items()}
    yield from {**findings_of(replay).files(replay, view), **notes}.items()


def tables_of(replay: RunFile) -> dict[str, Table]:
    findings = findings_of(replay)
    asked = {"surveys": SURVEYS, "toplines": TOPLINES, "treatments": TREATMENTS, "codes": CODES}
    return {**catalogue.tables(findings), **asked, FILES: Table(("path", "text"), _files), **findings.tables}


def plots_of(replay: RunFile) -> dict[str, Plot]:
    findings = findings_of(replay)
    return {**findings.plots, **catalogue.plots(findings)}


def read_table(
    replay: RunFile, name: str, seat: str | None, at: Time | None, arguments: Mapping[str, object]
) -> tuple[Sequence[str], Iterator[Row]]:
    """A table's columns and rows: all, or what one seat knew, or up to a time."""
    check_known("table", name, tables := tables_of(replay))
    return tables[name].given(arguments).read(replay, View.of(replay, seat, at))


def export_files(replay: RunFile, folder: Path, seat: str | None, at: Time | None, *, force: bool) -> None:
    """Write the table `files` out as real files."""
    if not (texts := {str(path): str(text) for path, text in _files(replay, View.of(replay, seat, at))}):
        raise BadInput(f"{replay.path}: has no files or notes to export")
    write_folder(folder, texts, force=force)


def plot(replay: RunFile, name: str, ax: Axes | None, arguments: Mapping[str, object]) -> Axes:
    check_known("plot", name, plots := plots_of(replay))
    return with_arguments(plots[name].draw, arguments)(replay, ax)


def summary_page(replay: RunFile) -> str:
    known = {"tables": tables_of(replay), "plots": plots_of(replay), "headline": _headline(replay)}
    counts = {"events": replay.count_events(), "usage": Usage.total("", replay.usage()), "flags": flags_of(replay)}
    known["remarks"] = remarks_on(replay)
    return report.render("run", header=replay.header, progress=replay.progress, clock=replay.clock, **known, **counts)


def report_page(replay: RunFile, news: Sequence[str], parent: RunFile | None, reader: Reader) -> str:
    """Unless `news` names what to trace, it is the scenario's topic."""
    findings = findings_of(replay)
    topic = replay.scenario.get("topic") if findings.social else None
    traced = list(news or filter(None, [topic]))
    try:
        figures = [figure for text in traced for figure in _spread(replay, text, reader)]
    except Unreadable as error:
        if news:
            raise
        warnings.warn(f"the report does not trace the scenario's topic, since {error}", stacklevel=2)
        figures = []
    figures += _plots(replay, findings, reader)
    if parent:
        both = compare(replay, parent)
        for text in (None, *traced):
            figures.append(Figure(partial(both.plot, text, by=reader), "The fork beside its parent."))
    listings = []
    if findings.social:
        figures += _reflections(replay)
        listings.append(_phrases(replay))
    if toplines := list(TOPLINES.rows(replay, View())):
        listings.append(Listing("Survey answers, with 95% intervals", TOPLINES.columns, toplines))
    return report.report(replay, Contents(_headline(replay), figures, listings, findings.routine, flags_of(replay)))


def _spread(replay: RunFile, text: str, reader: Reader) -> list[Figure]:
    found = trace(replay, text, replay.progress.ticks, reader)
    return [
        Figure(found.plot, f"From all that each was told, {found.method}."),
        Figure(found.plot_tree, "Each is listed under whoever told them first."),
    ]


def _plots(replay: RunFile, findings: Findings, reader: Reader) -> Iterator[Figure]:
    """The world's own plots, and those of the general ones that suit the run."""
    names = list(findings.plots)
    if findings.social:
        names += ["network", "density"]
    if any(each.calls for each in replay.usage()):
        names.append("usage")
    for name, each in plots_of(replay).items():
        if name in names:
            draw = partial(each.draw, replay, None)
            yield Figure(partial(draw, by=reader) if each.traces else draw, each.caption)


def _reflections(replay: RunFile) -> Iterator[Figure]:
    tree = trees.reflections(replay, replay.header.seats[0], replay.progress.ticks, most=3, depth=3)
    if tree.roots:
        yield Figure(
            partial(tree.plot, most=18), "The first seat's latest reflections, with their evidence.", wide=True
        )


def _phrases(replay: RunFile) -> Listing:
    stock = " (rules draw on stock lines, which recur by chance)" if "rules" in replay.header.minds else ""
    columns, rows = tables_of(replay)["phrases"].read(replay, View())
    return Listing(f"Phrases that spread though nobody planted them{stock}", columns, list(rows)[:_PHRASES_LISTED])


def _headline(replay: RunFile) -> str:
    """Nothing, for a world that is not at hand."""
    from townsfolk.worlds.world import find_world

    with suppress(BadInput):
        return find_world(replay.header.world).headline(replay.progress.metrics) if replay.progress.metrics else ""
    return ""
