"""Who is whose neighbour, from an edge list or a networkx graph."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from townsfolk.errors import BadInput, unknown
from townsfolk.files.io import read_text
from townsfolk.files.rows import Rows, header_index, split
from townsfolk.text.spelling import as_key, spelt
from townsfolk.text.words import fold, one_line

_HEADERS = (("source", "target"), ("from", "to"), ("ego", "alter"), ("node1", "node2"), ("node_1", "node_2"))


def read_edges(path: Path) -> list[list[str]]:
    """The pairs in a file with a tie on each line. Commas, semicolons, tabs or spaces part the two names."""
    text = "\n".join("" if line.lstrip().startswith(("#", "%")) else line for line in read_text(path).splitlines())
    rows = split(text, path).rows
    if all(len(cells) == 1 for _, cells in rows):
        rows = [(line, cells[0].split()) for line, cells in rows]
    columns, rows = _below_header(path, rows)
    pairs = [["".join(cells[at : at + 1]) for at in columns] for _, cells in rows]
    if short := [line for (line, _), pair in zip(rows, pairs, strict=True) if not all(pair)]:
        raise BadInput(f"{path}, line {short[0]}: a tie needs two names; part them with a comma")
    if not pairs:
        raise BadInput(f"{path}: has no ties; write two names on each line")
    for (line, cells), (one, other) in zip(rows, pairs, strict=True):
        if set(cells) - {one, other, "", "{}"}:
            left_out = f'is read as a tie between "{one}" and "{other}", and further columns are left out'
            warnings.warn(f"{path}, line {line}: {left_out}", stacklevel=2)
            break
    return pairs


def _below_header(path: Path, rows: Rows) -> tuple[list[int], Rows]:
    """The columns of the two names, and the rows that are ties."""
    for names in _HEADERS:
        if (at := header_index(rows, names)) is not None:
            return list(map([as_key(cell) for cell in rows[at][1]].index, names)), rows[at + 1 :]
    later = {fold(name) for _, cells in rows[1:] for name in cells[:2]}
    first = [fold(name) for _, cells in rows[:1] for name in cells[:2]]
    if not later or later.intersection(first) or all(map(str.isdecimal, first)):
        return [0, 1], rows
    if all(map(str.isdecimal, later)):
        return [0, 1], rows[1:]
    raise BadInput(
        f"{path}, line {rows[0][0]}: could be a header or a tie; begin the file with the header source,target"
    )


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
    """A name that comes again in another letter case is the same node."""
    spellings: dict[str, str] = {}

    def name(node: object) -> str:
        return spellings.setdefault(fold(str(node)), one_line(str(node)))

    neighbours: dict[str, set[str]] = {name(node): set() for node in nodes}
    for one, other in (map(name, pair) for pair in pairs):
        neighbours.setdefault(one, set()).add(other)
        neighbours.setdefault(other, set()).add(one)
    order = sorted(neighbours, key=int) if all(map(str.isdecimal, neighbours)) else neighbours
    return {node: sorted(neighbours[node] - {node}) for node in order}


Network = Annotated[dict[str, tuple[str, ...]], BeforeValidator(_as_neighbours)]


def seated(
    network: Mapping[str, Sequence[str]], cast: Sequence[str], columns: Mapping[str, Mapping[str, object]]
) -> dict[str, tuple[str, ...]]:
    """The network by the seats' names. A node is a name, or an id in one of the cast's `columns`.

    Other numbered nodes are the cast's rows in order; with no cast, P1 and so on.
    """
    if not network:
        return {}
    names = {node: spelt(node, cast) for node in network}
    ids = dict.fromkeys(column for cells in columns.values() for column in cells if as_key(column).endswith("id"))
    by_id = [{str(cells.get(column)): name for name, cells in columns.items()} for column in ids]
    seats = next((each for each in by_id if len(each) == len(cast) and network.keys() <= each.keys()), None)
    if seats and not set(names.values()) <= set(cast):
        names = {node: seats[node] for node in network}
    elif all(map(str.isdecimal, network)) and not set(network) <= set(cast):
        if cast and len(cast) != len(network):
            raise BadInput(f"has {len(network)} numbered nodes, and the cast {len(cast)} people; use the cast's names")
        names = dict(zip(network, cast or [f"P{node}" for node in network], strict=True))
    if cast and (strays := [name for name in names.values() if name not in cast]):
        raise BadInput(f"the cast has {unknown('person', strays[0], cast)}")
    ties: dict[str, set[str]] = {name: set() for name in cast or names.values()}
    for node, others in network.items():
        ties[names[node]].update(names[other] for other in others)
    return {name: tuple(sorted(others - {name})) for name, others in ties.items()}
