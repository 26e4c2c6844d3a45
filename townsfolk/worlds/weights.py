"""Survey weights, from a column of a cast."""

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import read_number
from townsfolk.worlds.treatments import Columns, cell_of


def weights_in(columns: Columns, column: str) -> dict[str, float]:
    """Each seat's weight. Raises `BadInput` unless all are numbers from 0 up."""
    if not columns:
        raise BadInput(f"there is no cast, and so {unknown('column', column, ())}")
    weights = {}
    for seat in columns:
        cell = cell_of(columns, seat, column)
        if (weight := read_number(str(cell))) is None or weight < 0:
            has = "no weight" if cell is None else f'the weight "{cell}"'
            raise BadInput(f"{seat} has {has} in {column}; give each row a number, and 0 to leave it out")
        weights[seat] = float(weight)
    return weights
