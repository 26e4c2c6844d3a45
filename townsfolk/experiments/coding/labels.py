"""A blinded sheet for a person to label, and a person's labels read back."""

import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from townsfolk.analysis.sheets import Sheet
from townsfolk.errors import BadInput, unknown
from townsfolk.experiments.coding.agreement import Labels
from townsfolk.experiments.coding.codebook import SHEET_COLUMNS, Codebook
from townsfolk.experiments.coding.units import Unit
from townsfolk.files.cells import MISSING_MARKS, read_truth
from townsfolk.files.questionnaires import Answer, Item
from townsfolk.files.spreadsheets import Spreadsheet, read_spreadsheet
from townsfolk.text.spelling import as_key, spelt
from townsfolk.text.words import fold, listed

_NEW_LINE = " ¶ "


def blinded(units: Sequence[Unit], book: Codebook) -> Sheet:
    """What a model is shown of each unit and nothing else, with an empty column for each item."""
    rows = [
        [unit.id, *(each.replace("\n", _NEW_LINE) for each in (context, thoughts, text)), *(None for _ in book.items)]
        for unit in units
        for text, context, thoughts in [unit.passage]
    ]
    return Sheet([*SHEET_COLUMNS, *(item.name for item in book.items)], rows)


def read_labels(path: Path, units: Sequence[Unit], book: Codebook) -> Labels:
    """One person's labels. A blank cell is no label."""
    sheet = _read(path, book)
    columns = {item: name for item in book.items if (name := spelt(item.name, sheet.columns)) in sheet.columns}
    if (listing := spelt(book.columns.codes, sheet.columns)) not in sheet.columns and not columns:
        raise BadInput(
            f"{path}: has no column for any of the items {listed([item.name for item in book.items])}; "
            "add those, or name a column that lists them with --set columns.codes=NAME"
        )
    listable = {as_key(item.name): item for item in book.items if item.is_yes_or_no and item not in columns}
    find, strays = _finder(sheet, units, book), set[str]()
    labels: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
    for line, cells in sheet.rows:
        given = {item: cells[name] for item, name in columns.items()}
        if names := {as_key(name) for name in re.split("[,;|]", cells.get(listing, "")) if name.strip()}:
            given |= {item: "yes" if name in names else "no" for name, item in listable.items()}
            strays |= names - listable.keys()
        try:
            answers = {
                item.name: each for item, cell in given.items() if (each := _answer(item, cell, sheet)) is not None
            }
            unit = find(cells) if answers else ""
            for name, answer in answers.items():
                if labels[name].setdefault(unit, answer) != answer:
                    raise BadInput("labels a passage otherwise than a row above; give each person a file of their own")
        except BadInput as error:
            raise BadInput(f"{path}, line {line}: {error}") from None
    if not labels:
        raise BadInput(f"{path}: nothing in it is labelled yet")
    if strays:
        warnings.warn(
            f"{path}: these are no yes-or-no items, and are passed over: {listed(sorted(strays))}", stacklevel=2
        )
    if unlabelled := [item.name for item in book.items if item.name not in labels and item.kind != "open"]:
        warnings.warn(f"{path}: has no labels for {listed(unlabelled)}", stacklevel=2)
    return labels


def _read(path: Path, book: Codebook) -> Spreadsheet:
    """The header is the first row with a column that says which passage is meant."""
    for column in ("passage", "id", book.columns.text, book.columns.conversation, book.columns.name):
        try:
            return read_spreadsheet(path, [column])
        except BadInput as error:
            if "no header row" not in str(error):
                raise
    raise BadInput(f"{path}: has no column passage, id or {book.columns.text}, to say what each row is about")


def _finder(sheet: Spreadsheet, units: Sequence[Unit], book: Codebook) -> Callable[[Mapping[str, str]], str]:
    """Gives the id of the unit that a row is about: by `passage`, by a CSV file's own `id`, or else by its words."""
    columns = book.columns
    facts = {
        unit.id: {as_key(key): cell for key, cell in unit.cells.items()}
        | {as_key(columns.name): unit.name, "passage": unit.id}
        | ({as_key(columns.text): unit.text} if book.unit in ("utterance", "thought") else {})
        for unit in units
    }
    shared = {as_key(name): name for name in sheet.columns if all(own.get(as_key(name)) for own in facts.values())}
    by_words = [key for key in map(as_key, (columns.conversation, columns.name, columns.text)) if key in shared]
    if not (keys := [key for key in ("passage", "id") if key in shared][:1] or by_words):
        raise BadInput(f"{sheet.source}: has no column passage; label a sheet that --blind has written")

    def as_typed(cell: object) -> str:
        """Without the apostrophe that keeps a spreadsheet from seeing a formula, or the point of an id like 7.0."""
        return re.sub(r"^(\d+)\.0$", r"\1", fold(str(cell)).lstrip("'"))

    known, rows = defaultdict[object, list[str]](list), defaultdict[object, list[Mapping[str, str]]](list)
    for number, own in facts.items():
        known[tuple(as_typed(own[key]) for key in keys)].append(number)
    for _, cells in sheet.rows:
        rows[tuple(as_typed(cells[shared[key]]) for key in keys)].append(cells)

    def find(cells: Mapping[str, str]) -> str:
        fitting = known.get(key := tuple(as_typed(cells[shared[each]]) for each in keys), [])
        if len(fitting) == 1:
            return fitting[0]
        if len(fitting) == len(rows[key]):  # Equal texts, all of which are in both files, are paired in their order.
            return next(number for number, row in zip(fitting, rows[key], strict=True) if row is cells)
        what = f'the {keys[-1]} "{cells[shared[keys[-1]]]:.60}"'
        if fitting:
            raise BadInput(f"{len(fitting)} passages have {what}; label a sheet that --blind has written")
        raise BadInput(f"no passage has {what}; these labels may be for other texts, or for another unit")

    return find


def _answer(item: Item, cell: str, sheet: Spreadsheet) -> Answer:
    """None for a blank, and for an open item, on which agreement cannot be counted."""
    typed = cell.removeprefix("'")
    number = sheet.number(typed)
    if item.is_yes_or_no and (truth := read_truth(typed)) is not None:
        return item.option_for(truth)
    for each in [typed] if number is None else [typed, str(number)]:
        if (option := spelt(each, item.options)) in item.options:
            return option
    if fold(typed) in map(fold, MISSING_MARKS) or item.kind == "open":
        return None
    if item.options:
        raise BadInput(f"{item.name} has {unknown('option', cell, item.options)}")
    if number is None or not item.allows(number):
        limits = [f"{word} {end:g}" for word, end in (("from", item.low), ("up to", item.high)) if end is not None]
        kind = "a whole number" if item.kind == "scale" else "a plain number"
        raise BadInput(f'{item.name} takes {" ".join([kind, *limits])}, not "{cell}"')
    return number
