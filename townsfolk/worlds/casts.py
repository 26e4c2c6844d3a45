"""Turning a spreadsheet's rows into personas. Only what a template uses can reach an agent."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import jinja2

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import Cell, ListText, is_amount, missing_marks, read_number
from townsfolk.files.datasets import FORMATS
from townsfolk.files.limits import MOST_RESIDENTS
from townsfolk.files.sandbox import FAILURES
from townsfolk.files.spreadsheets import Spreadsheet, of_frame
from townsfolk.files.validation import located
from townsfolk.files.variables import (
    MISSING,
    Gap,
    Items,
    Text,
    cell_sandbox,
    identifier,
    is_blank,
    opening_truth,
    variable,
)
from townsfolk.text.words import one_line
from townsfolk.worlds.demographics import Age, Gender, genders, read_age
from townsfolk.worlds.personas import PersonaSettings, as_code
from townsfolk.worlds.scenario import Scenario

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z]\.[A-Za-z]\.)(?<!\b(?:Mr|Ms|Dr|St|vs)\.)(?<!\bMrs\.)"
    r"(?:(?<=[.!?])|(?<=[.!?]\{% endif %\})|(?<=[.!?]\{% endfor %\}))(?=\s+[^\sa-z])"
    r"|(?<=[.!?] \{% endif %\})|(?<=[.!?] \{% endfor %\})|(?<=[。！？])"
)
_TAG = re.compile(r"\{[{%].*?[}%]\}", re.DOTALL)
_DOTTED = re.compile(r"\w+(?:\.\w+)+")
_BARE_CONDITION = re.compile(r"\b(?:if|elif|and|or) +(?:not +)?(\w+) *(?=-?[%}]\}|else\b|and\b|or\b)")
_COLUMNS_SHOWN = 8
_FIELDS = ("name", "age", "traits", "about", "currently", "routine", "language", "household", "employed")
_OLDEST = 125


@dataclass(slots=True)
class Row:
    line: int
    columns: dict[str, Cell] = field(default_factory=dict)
    """As in the file, with None for what is missing."""
    shown: dict[str, object] = field(default_factory=dict)
    """The same for templates, with labels for codes."""
    gender: Gender | None = None
    """What a made-up name has to fit. None if the cast says nothing of gender."""


def used_columns(scenario: Scenario) -> dict[str, bool]:
    """For each column of a scenario's cast, whether it fills a field, is a fact, or is read by name."""
    settings = scenario.persona or PersonaSettings()
    templates = [*(getattr(settings, key) or "" for key in _FIELDS), *(settings.memories or ())]
    tags = " ".join(_TAG.findall(" ".join(templates)))
    used = {key for key in (*_FIELDS, "memories") if getattr(settings, key) is None}
    used |= set(map(identifier, [*re.findall(r"\w+", tags), *settings.facts, *scenario.columns_read()]))
    return {column: identifier(column) in used for column in next(iter(scenario.columns.values()), {})}


def unused_columns(scenario: Scenario) -> Iterator[str]:
    """A warning about the columns that reach no persona, if there are any."""
    if idle := [f"{column:.40}" for column, is_used in used_columns(scenario).items() if not is_used]:
        shown = ", ".join(idle[:_COLUMNS_SHOWN]) + (", ..." if idle[_COLUMNS_SHOWN:] else "")
        yield f"These columns of the cast go into tables, and reach no agent unless [persona] uses them: {shown}."


def as_spreadsheet(cast: Any) -> Spreadsheet:
    """A cast as a file's reader gave it, or from a DataFrame, or from a list of tables with one for each person."""
    if isinstance(cast, Spreadsheet):
        return cast
    if isinstance(cast, list | tuple) and all(isinstance(each, dict) for each in cast):
        import pandas as pd

        return of_frame(pd.DataFrame(list(cast), dtype=object), "the cast")
    if hasattr(cast, "to_csv"):
        return of_frame(cast)
    raise BadInput(f"cast must be the name of a file in {FORMATS}, or a list with a table for each person")


class Cast:
    def __init__(self, sheet: Spreadsheet, settings: PersonaSettings) -> None:
        if not 0 < len(sheet.rows) <= MOST_RESIDENTS:
            raise BadInput(f"{sheet.source}: a cast needs from 1 to {MOST_RESIDENTS:,} rows")
        self._sheet, self._columns = sheet, dict[str, list[str]]()
        for column in sheet.columns:
            self._columns.setdefault(identifier(column), []).append(column)
        self._environment = cell_sandbox()
        # A column that bears a field's name fills it, unless the field has a template.
        sources = {key: getattr(settings, key) for key in _FIELDS}
        sources = {
            key: f"{{{{ {key} }}}}" if text is None and key in self._columns else text for key, text in sources.items()
        }
        sources |= {f"memories[{at}]": text for at, text in enumerate(settings.memories or ())}
        self._variables: dict[str, dict[str, str]] = {}
        """By template, the column of each variable."""
        self._tested: set[str] = set()
        """The variables that are conditions by themselves, as in `{% if smokes %}`."""
        self._templates = {key: self._compiled(key, text) for key, text in sources.items() if text}
        self._facts = [self._column("facts", each) for each in settings.facts]
        used = {*self._facts, *(column for own in self._variables.values() for column in own.values())}
        self._used = [column for column in sheet.columns if column in used]
        self._memories = self._columns.get("memories", []) if settings.memories is None else []
        told = ("about", "currently", "routine", "memories")
        self._has_prose = bool(self._facts or self._memories or any(k.startswith(told) for k in self._templates))
        """Whether the personas hold words of the user's own, which a made-up job might contradict."""
        if settings.blank:
            self._templates = {
                key: it for key, it in self._templates.items() if key in ("name", "language", "household", "employed")
            }
            self._facts, self._memories = [], []
        own_labels = {self._column("labels", column): own for column, own in settings.labels.items()}
        labels = {
            key: {**sheet.labels.get(key, {}), **own_labels.get(key, {})} for key in {**sheet.labels, **own_labels}
        }
        titles = {**sheet.titles, **{self._column("titles", key): text for key, text in settings.titles.items()}}
        self.settings = settings.model_copy(update={"labels": labels, "titles": titles})
        """With the file's own labels and titles, which the run keeps."""
        self.rows = [Row(line) for line, _ in sheet.rows]
        for column in sheet.columns:
            self._read(column, needs_labels=column in own_labels and column not in sheet.labels)
        shown = {column: [row.shown[column] for row in self.rows] for column in sheet.columns}
        for row, gender in zip(self.rows, genders(shown, titles), strict=False):
            row.gender = gender
        for doubt in self._doubts():
            warnings.warn(f"{sheet.source}: {doubt}", stacklevel=2)

    def text(self, key: str, row: Row, name: str = "") -> str:
        """A template, filled in for a row. A sentence that needs a missing value is left out."""
        if key not in self._templates:
            return ""
        whole, *sentences = self._templates[key]
        values = {
            each: name if name and identifier(each) == "name" else row.shown.get(column, MISSING)
            for each, column in self._variables[key].items()
        }
        try:
            text = self._rendered(whole, values)
            if text is None:
                text = "".join(self._rendered(each, values) or "" for each in sentences)
            return one_line(text)
        except FAILURES as error:
            raise BadInput(
                f"{self._sheet.source}, line {row.line}: persona.{key} cannot be filled in: {error}"
            ) from None

    def about(self, row: Row, name: str) -> str:
        """The template `about`, with the facts after it, and before it an age that is only known as a band."""
        text, age = self.text("about", row, name), self.age(row)
        facts = [(self.settings.titles.get(key, key), row.shown[key]) for key in self._facts]
        parts = [text, *(_fact(title, str(value)) for title, value in facts if not is_blank(value))]
        if age and age.band and not any(age.band in each for each in parts):
            parts.insert(0, _fact("Age", age.band))
        return " ".join(filter(None, parts))

    def memories(self, row: Row, name: str) -> list[str]:
        cells = [row.shown[column] for column in self._memories if not is_blank(row.shown[column])]
        texts = [each for cell in cells for each in (cell if isinstance(cell, Items) else [str(cell)])]
        return texts + [
            text for key in self._templates if key.startswith("mem") and (text := self.text(key, row, name))
        ]

    def age(self, row: Row) -> Age | None:
        """None if the row has no age, or one that cannot be read."""
        number = read_number(text := self.text("age", row))
        if number is not None and not 0 <= number <= _OLDEST:
            raise BadInput(
                f"{self._sheet.source}, line {row.line}: {number} is no age; "
                "if it is a code, list it in persona.missing"
            )
        return read_age(text) if number is None else Age(int(number))

    def may_work(self, row: Row) -> bool:
        """Whether a job can be made up for a row: if `employed` says yes, or if nothing could say otherwise."""
        return bool(opening_truth(self.text("employed", row))) if "employed" in self._templates else not self._has_prose

    def _doubts(self) -> Iterator[str]:
        """What was not read, or may not be meant as it was."""
        if unread := Counter(text for row in self.rows if (text := self.text("age", row)) and not self.age(row)):
            yield f'ages that were not read: {unread.total():,}, such as "{unread.most_common(1)[0][0]:.40}"'
        for column in self._used:
            if any(str(row.shown[column]) == "NA" for row in self.rows if row.columns[column]):
                yield f'"NA" in {column} is read as a code; if it means no value, list it in persona.missing'
            texts = {str(cell): bool(cell) for row in self.rows if isinstance(cell := row.shown[column], Text)}
            if identifier(column) in self._tested and list(texts.values()) == [True, True] and self.rows[2:]:
                one, other = texts
                yield f'"{one:.40}" and "{other:.40}" in {column} both count as true; if one means no, compare with =='
            words = [text for text, is_true in texts.items() if is_true and not re.search(r"\d", text)]
            has_numbers = any(
                read_number(str(row.shown[column])) is not None for row in self.rows if row.columns[column]
            )
            if identifier(column) in self._tested and has_numbers and words and not opening_truth(words[0]):
                yield f'"{words[0]:.40}" in {column} counts as true; if it means no value, list it in persona.missing'
        channels = [cells.get("DistributionChannel") for _, cells in self._sheet.rows]
        if tests := channels.count("preview") + channels.count("test"):
            yield f"rows that Qualtrics marks as previews or tests: {tests:,}; take them out, or they count as people"

    def _compiled(self, key: str, text: str) -> list[jinja2.Template]:
        """The whole, and then its sentences, for a row that lacks something."""
        text = _TAG.sub(lambda tag: _DOTTED.sub(self._undotted, tag[0]), text)
        self._tested.update(map(identifier, _BARE_CONDITION.findall(" ".join(_TAG.findall(text)))))
        try:
            with located(f"persona.{key}"):
                used = sorted(self._environment.variables(text))
                templates, piece = [self._environment.from_string(text)], ""
        except jinja2.TemplateSyntaxError as error:
            raise BadInput(f"persona.{key}: {error.message}") from None
        self._variables[key] = {
            each: "" if identifier(each) == "name" and "name" not in self._columns else self._column(key, each)
            for each in used
        }
        for part in _SENTENCE_END.split(text):
            piece += part
            with suppress(jinja2.TemplateSyntaxError):  # It ends inside a block, which must stay in one piece.
                templates.append(self._environment.from_string(piece))
                piece = ""
        return templates

    def _undotted(self, name: re.Match[str]) -> str:
        """The column `home.city` can be written so, and not only as `home_city`."""
        return identifier(name[0]) if name[0] in self._sheet.columns else name[0]

    def _read(self, column: str, *, needs_labels: bool) -> None:
        """Put a column into the rows. A file's own labels may leave codes out, as of a scale's middle points."""
        sheet, missing = self._sheet, self.settings.missing
        if isinstance(missing, dict):
            missing = tuple(
                code for key, own in missing.items() if self._column("missing", key) == column for code in own
            )
        labels = {as_code(code): label for code, label in self.settings.labels.get(column, {}).items()}
        texts, gaps = [cells[column] for _, cells in sheet.rows], set(map(as_code, missing))
        marks, number = missing_marks(texts), cache(sheet.number)

        @cache
        def label_of(text: str) -> str | None:
            return labels.get(as_code(text if number(text) is None else number(text)))

        @cache
        def words_for(text: str) -> str | None:
            """How a cell reads, if not as its value: as its label, or as an amount with its currency sign."""
            return label_of(text) or (text if is_amount(text) else None)

        def is_missing(text: str) -> bool:
            return (text in marks and not label_of(text)) or any(
                as_code(each) in gaps for each in (text, number(text), label_of(text)) if each is not None
            )

        for row, text, value in zip(self.rows, texts, sheet.values(column, is_missing), strict=True):
            if value is not None and needs_labels and not label_of(text):
                raise BadInput(
                    f'{sheet.source}, line {row.line}: "{text}" in {column} has no label; '
                    "add one, or list it in persona.missing"
                )
            row.columns[column] = str(value) if isinstance(value, ListText) else value
            row.shown[column] = variable(
                column, text if isinstance(text, ListText) and not text else value, words_for(text)
            )

    def _column(self, key: str, typed: str) -> str:
        """The column that a setting or a variable names."""
        fitting, source = self._columns.get(identifier(typed), []), self._sheet.source
        if typed in fitting and typed != identifier(typed):
            return typed
        if not fitting:
            raise BadInput(f"persona.{key}: {source} has {unknown('column', typed, self._columns)}")
        if fitting[1:]:
            raise BadInput(f'{source}: "{fitting[0]}" and "{fitting[1]}" would be one name in a template; rename one')
        return fitting[0]

    def _rendered(self, template: jinja2.Template, values: dict[str, object]) -> str | None:
        try:
            return self._environment.fill(template, values)
        except Gap:
            return None


def _fact(title: str, value: str) -> str:
    """Such as `Diet: vegan.` or `Do you cycle? Yes.`"""
    title += "" if title.endswith(("?", ":", ".", "？", "：")) else ":"
    return f"{title} {value}" if value.endswith((".", "!", "?")) else f"{title} {value}."
