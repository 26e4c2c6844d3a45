"""Who is whose neighbour, from an edge list or a networkx graph."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from townsfolk.errors import BadInput, unknown
from townsfolk.files.io import read_text
from townsfolk.files.rows import split
from townsfolk.text.spelling import as_key, spelt
from townsfolk.text.words import one_line

_HEADERS = {("source", "target"), ("from", "to"), ("ego", "alter"), ("node1", "node2"), ("node_1", "node_2")}


def read_edges(path: Path) -> list[list[str]]:
    """The pairs in a file with a tie on each line. Commas, semicolons, tabs or spaces part the two names."""
    text = "\n".join("" if line.lstrip().startswith(("#", "%")) else line for line in read_text(path).splitlines())
    rows = split(text, path).rows
    if all(len(cells) == 1 for _, cells in rows):
        rows = [(line, cells[0].split()) for line, cells in rows]
    if short := [line for line, cells in rows if len(cells) < 2 or not all(cells[:2])]:
        raise BadInput(f"{path}, line {short[0]}: a tie needs two names; part them with a comma")
    if rows and _is_header(path, *rows[0], {name for _, cells in rows[1:] for name in cells[:2]}):
        rows = rows[1:]
    if not rows:
        raise BadInput(f"{path}: has no ties; write two names on each line")
    if wide := [(line, cells) for line, cells in rows if cells[2:] not in ([], ["{}"])]:
        line, (one, other, *_) = wide[0]
        warnings.warn(
            f'{path}, line {line}: is read as a tie between "{one}" and "{other}"; further columns are left out',
            stacklevel=2,
        )
    return [cells[:2] for _, cells in rows]


def _is_header(path: Path, line: int, cells: Sequence[str], later_names: set[str]) -> bool:
    first = cells[:2]
    if tuple(map(as_key, first)) in _HEADERS:
        return True
    if later_names.intersection(first) or not later_names or all(map(str.isdecimal, first)):
        return False
    if all(map(str.isdecimal, later_names)):
        return True
    raise BadInput(f"{path}, line {line}: could be a header or a tie; begin the file with the header source,target")


def _as_neighbours(given: Any) -> Any:
    """A graph, a list of pairs or a table of lists, as each node's neighbours. Every tie runs both ways."""
    if hasattr(given, "is_directed"):
        if given.is_directed():
            raise ValueError("is directed, and ties in the lab run both ways; give graph.to_undirected()")
        given = {node: list(given[node]) for node in given}
    if isinstance(given, Mapping) and all(isinstance(each, list | tuple) for each in given.values()):
        return _tied(given, [(node, other) for node in given for other in given[node]])
    if isinstance(given, list | tuple) and all(isinstance(each, list | tuple) and len(each) == 2 for each in given):
        return _tied((), given)
    raise ValueError('should be a file of ties, a list of pairs such as [["Ann", "Bo"]], or a networkx graph')


def _tied(nodes: Iterable[object], pairs: Iterable[Sequence[object]]) -> dict[str, list[str]]:
    neighbours: dict[str, set[str]] = {one_line(str(node)): set() for node in nodes}
    for pair in pairs:
        one, other = (one_line(str(node)) for node in pair)
        neighbours.setdefault(one, set()).add(other)
        neighbours.setdefault(other, set()).add(one)
    order = sorted(neighbours, key=int) if all(map(str.isdecimal, neighbours)) else neighbours
    return {node: sorted(neighbours[node] - {node}) for node in order}


Network = Annotated[dict[str, tuple[str, ...]], BeforeValidator(_as_neighbours)]


def seated(network: Mapping[str, Sequence[str]], cast: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """The network by the seats' names. Numbered nodes are the cast's rows in order; with no cast, P1 and so on."""
    if not network:
        return {}
    names = {node: spelt(node, cast) for node in network}
    if all(map(str.isdecimal, network)) and not set(network) <= set(cast):
        if cast and len(cast) != len(network):
            raise BadInput(f"has {len(network)} numbered nodes, and the cast {len(cast)} people; use the cast's names")
        names = dict(zip(network, cast or [f"P{node}" for node in network], strict=True))
    if cast and (strays := [name for name in names.values() if name not in cast]):
        raise BadInput(f"the cast has {unknown('person', strays[0], cast)}")
    ties: dict[str, set[str]] = {name: set() for name in cast or names.values()}
    for node, others in network.items():
        ties[names[node]].update(names[other] for other in others)
    return {name: tuple(sorted(others - {name})) for name, others in ties.items()}
