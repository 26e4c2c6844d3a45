"""The headers that survey tools write: Qualtrics's and SurveyMonkey's of several rows, and Google Forms's."""

import re
from collections import Counter
from itertools import accumulate, zip_longest

from townsfolk.files.cells import ListText, is_number
from townsfolk.files.rows import Rows
from townsfolk.text.words import fold, one_line

_QUALTRICS_COLUMNS = {"startdate", "enddate", "recordeddate", "responseid", "progress", "finished", "durationinseconds"}
_NO_SUBHEADING = ("Response", "Open-Ended Response")
"""What SurveyMonkey writes under a question that has one column."""
_TITLE_ROWS = 5
"""How many rows may stand above the header."""


def read_export(rows: Rows) -> tuple[Rows, dict[str, str] | None]:
    """The rows under a header of one row, and each column's question. Any other table is returned with None."""
    for at in range(min(len(rows) - 1, _TITLE_ROWS + 1)):
        (line, header), (_, second), *body = rows[at:]
        second = list(map(one_line, second))
        if _has_import_ids(second):
            return [(line, _numbered(header)), *body], {}
        if (has_ids := bool(body) and _has_import_ids(body[0][1])) or _is_qualtrics_wording(header, second):
            header = _numbered(header)
            titles = {
                name: text.removesuffix(" - Selected Choice")
                for name, text in zip(header, second, strict=False)
                if text
            }
            return [(line, header), *body[has_ids:]], titles
        if _is_subheader(header, second, body):
            return _with_one_header(line, header, second, body), {}
        if _squashed(header[0]) in ("timestamp", "respondentid") and len(set(map(fold, header))) < len(header):
            return [(line, _numbered(header)), *rows[at + 1 :]], {}
    return rows, None


def _has_import_ids(cells: list[str]) -> bool:
    return any(re.match(r"""\{["']ImportId""", cell) for cell in cells)


def _is_qualtrics_wording(header: list[str], second: list[str]) -> bool:
    """True if Qualtrics's own columns have words in the second row, where answers have dates and numbers."""
    below = dict(zip(map(_squashed, header), second, strict=False))
    own = [below[key] for key in below.keys() & _QUALTRICS_COLUMNS]
    is_worded = len(own) > 2 and all(cell and not re.search(r"\d", cell) for cell in own)
    names_itself = any(_squashed(below[key]) == key for key in below.keys() & _QUALTRICS_COLUMNS)
    return (header != second and (is_worded or names_itself)) or _squashed(below.get("v1", "")) == "responseid"


def _is_subheader(header: list[str], second: list[str], body: Rows) -> bool:
    """True if the second row continues the header, as in SurveyMonkey. It then has no id in its first cell."""
    if not (body and header[0] and header[1:]):
        return False
    above, here, below = (sum(cell in _NO_SUBHEADING for cell in row) for row in (header, second, body[0][1]))
    if here > above + below and (here > 1 or not second[0]):
        return True
    spans = [part for name, part in zip_longest(header, second, fillvalue="") if not name]
    is_ours = _squashed(header[0]) == "respondentid" or (any(spans) and not any(map(is_number, second)))
    return is_ours and not second[0] and all(cells[0] for _, cells in body) and (any(spans) or not second[1])


def _with_one_header(line: int, header: list[str], second: list[str], body: Rows) -> Rows:
    """Each column is named by its question and its subheading. Those of ticked options become one, of lists."""
    width = max(len(header), len(second), *(len(cells) for _, cells in body))
    header, second, *table = (cells + [""] * (width - len(cells)) for cells in (header, second, *(c for _, c in body)))
    starts = list(accumulate((at if name else 0 for at, name in enumerate(header)), max))
    columns: dict[tuple[int, int | None], list[int]] = {}
    for at, start in enumerate(starts):
        is_ticked = bool(second[at]) and all(one_line(cells[at]) in ("", second[at]) for cells in table)
        columns.setdefault((start, None if is_ticked else at), []).append(at)
    names, texts = [], list[list[str]]()
    for (start, alone), members in columns.items():
        part = "" if alone is None or second[alone] in _NO_SUBHEADING else second[alone]
        names.append(f"{header[start]} - {part}" if part else header[start])
        given = [[cells[each] for each in members if cells[each]] for cells in table]
        if any(each[1:] for each in given):
            # Who ticked nothing, and wrote nothing under "Other" either, may have skipped the question.
            question = [at for at in range(width) if starts[at] == start]
            answered = (any(cells[at] for at in question) for cells in table)
            texts.append([ListText.of(each) if known else "" for each, known in zip(given, answered, strict=True)])
        else:
            texts.append(list(map("".join, given)))
    return [
        (line, _numbered(names)),
        *((number, list(cells)) for (number, _), *cells in zip(body, *texts, strict=True)),
    ]


def _numbered(header: list[str]) -> list[str]:
    """A survey may ask one question twice. The second is then `Why? (2)`."""
    seen, names = Counter[str](), []
    for name in map(one_line, header):
        seen[fold(name)] += 1
        names.append(f"{name} ({seen[fold(name)]})" if name and seen[fold(name)] > 1 else name)
    return names


def _squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))
