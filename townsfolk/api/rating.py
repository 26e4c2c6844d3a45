"""Blinded rating from Python."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from townsfolk.api.runs import Run
from townsfolk.errors import BadInput
from townsfolk.experiments import blinding
from townsfolk.files.io import File, check_writable
from townsfolk.replays.reader import RunFile

if TYPE_CHECKING:
    import pandas as pd


class Rated(NamedTuple):
    ratings: "pd.DataFrame"
    pairs: "pd.DataFrame"


def blind(runs: Run | File | Iterable[Run | File], *, out: File, key: File, seed: int = 0, force: bool = False) -> None:
    """Write the interview answers of `runs` to the CSV file `out`, for raters to rank.

    They are shuffled by `seed`. Only the file `key` says which condition each came from. `force` overwrites.
    """
    given = [runs] if isinstance(runs, Run | str | PathLike) else runs
    sources = [each.path if isinstance(each, Run) else Path(each) for each in given]
    paths = Path(out), Path(key)
    if len({path.resolve() for path in (*sources, *paths)}) < len(sources) + len(paths):
        raise BadInput("the sheet, the key and each run must be different files")
    for path in paths:
        check_writable(path, force=force)
    for sheet, path in zip(blinding.blind(list(map(RunFile, sources)), seed), paths, strict=True):
        sheet.save(path, "utf-8-sig")  # Without the mark, Excel misreads accents.


def rate(sheets: File | Iterable[File], *, key: File) -> Rated:
    """Read the raters' filled-in `sheets`, with the `key` that `blind` wrote.

    Returns two tables: the conditions from best to worst, and which pairs of them can be told apart.
    """
    given = [sheets] if isinstance(sheets, str | PathLike) else sheets
    ratings, pairs = blinding.rate(list(map(Path, given)), Path(key))
    return Rated(ratings.frame(), pairs.frame())
