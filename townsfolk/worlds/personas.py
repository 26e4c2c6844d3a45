"""Who the people of a cast are: the templates that say so, and what they give for each row."""

from functools import lru_cache
from typing import Annotated

from pydantic import BeforeValidator, Field

from townsfolk.files.cells import Cell, read_number
from townsfolk.files.limits import LONGEST_ABOUT, LONGEST_PERSONA_TEMPLATE
from townsfolk.files.validation import Names, Settings
from townsfolk.files.variables import identifier
from townsfolk.sim.values import Line, Value
from townsfolk.text.words import fold

Code = int | float | str
Template = Annotated[str, Field(max_length=LONGEST_PERSONA_TEMPLATE)]
Text = Annotated[Line, Field(max_length=2000)]
Language = Annotated[Line, Field(max_length=200)]


class PersonaSettings(Settings):
    """Templates over a row's columns. A sentence that needs a missing value is left out."""

    name: Template | None = None
    age: Template | None = None
    traits: Template | None = None
    about: Template | None = None
    currently: Template | None = None
    routine: Template | None = None
    language: Template | None = None
    memories: tuple[Template, ...] | None = Field(default=None, max_length=200)
    facts: Names = Field(default=(), max_length=500)
    """Columns that are added to `about` as they are, each after its title."""
    household: Template | None = None
    """Those for whom it gives the same text live together."""
    employed: Template | None = None
    """A city makes up a job for those for whom it gives a yes."""
    labels: dict[str, dict[Annotated[str, BeforeValidator(str)], str]] = Field(default_factory=dict)
    """By column and code. Once a cast is read, these and the `titles` include its file's own."""
    titles: dict[str, Line] = Field(default_factory=dict)
    """By column, the words that stand before its value among the `facts`."""
    missing: tuple[Code, ...] | dict[str, tuple[Code, ...]] = ()
    """Codes for every column, or by column. An empty cell is always missing."""
    blank: bool = False
    """Gives agents nothing of their rows but name and language: a baseline for what the personas add."""

    def label(self, column: str, cell: Cell) -> str | None:
        """The label of a cell in a cast that has been read."""
        labels = next((own for name, own in self.labels.items() if identifier(name) == identifier(column)), {})
        return next((label for code, label in labels.items() if as_code(code) == as_code(cell)), None)


@lru_cache(maxsize=10_000)
def as_code(given: Cell) -> Code:
    """So that 1, 1.0 and "1" are one code, and so are "Refused" and "refused"."""
    number = read_number(str(given))
    return fold(str(given)) if number is None else number


class CastMember(Value):
    """One row of a cast, with its templates filled in."""

    age: int | None = None
    traits: Text = ""
    about: Annotated[Line, Field(max_length=LONGEST_ABOUT)] = ""
    currently: Text = ""
    routine: Text = ""
    language: Language = ""
    memories: tuple[Text, ...] = ()
    household: str = ""
