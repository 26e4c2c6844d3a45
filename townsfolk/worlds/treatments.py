"""A message for some of the seats, and how they are chosen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import Cell, read_truth
from townsfolk.files.validation import Settings, When, located
from townsfolk.sim.clock import Clock
from townsfolk.sim.values import Line
from townsfolk.text.words import fold, terms

Columns = Mapping[str, Mapping[str, Cell]]
"""By seat."""

_ARMS = {"treated": True, "treatment": True, "control": False, "none": False}


class Treatment(Settings):
    name: Annotated[Line, Field(min_length=1, max_length=100)] = "treatment"
    """No seat is told it."""
    at: When
    source: Annotated[Line, Field(max_length=200)] = ""
    message: Annotated[Line, Field(min_length=1, max_length=2000)]
    share: float | None = Field(default=None, ge=0, le=1)
    by: Literal["resident", "household"] = "resident"
    strata: Annotated[tuple[str, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)] = ()
    """Columns of the cast, within each value of which the share is drawn."""
    column: str | None = None
    value: Cell | bool = None
    """In place of a draw: those who have this in that column; with none, those who have a yes."""
    trace: str | None = None
    """The words by which to tell who has heard it at second hand. Unset: any sentence of the message."""

    @model_validator(mode="after")
    def _has_one_group(self) -> Self:
        if (
            (self.share is None) == (self.column is None)
            or (self.column and self.strata)
            or (self.value is not None and not self.column)
        ):
            raise ValueError("give either a share, with any strata; or a column of the cast, with any value")
        return self

    def units(self, homes: Mapping[str, str]) -> tuple[tuple[str, ...], ...]:
        """Those who are assigned together."""
        together: defaultdict[str, list[str]] = defaultdict(list)
        for name, home in homes.items():
            together[home if self.by == "household" else name].append(name)
        return tuple(map(tuple, together.values()))

    def assign(self, homes: Mapping[str, str], columns: Columns, rng: Random) -> tuple[str, ...]:
        """Each stratum gets its share to within one unit, and each unit has the same chance."""
        if self.column:
            named = {name: self._is_named(cell_of(columns, name, self.column)) for name in homes}
            if split := [unit for unit in self.units(homes) if len({named[name] for name in unit}) > 1]:
                raise BadInput(f"the column {self.column} splits the household of {split[0][0]}; take out `by`")
            return tuple(filter(named.__getitem__, homes))
        strata: defaultdict[tuple[Cell, ...], list[tuple[str, ...]]] = defaultdict(list)
        for unit in self.units(homes):
            strata[tuple(cell_of(columns, unit[0], column) for column in self.strata)].append(unit)
        queue = [unit for units in strata.values() for unit in rng.sample(units, len(units))]
        share, start = self.share or 0, rng.random()
        chosen = {
            name
            for at, unit in enumerate(queue)
            if int(start + (at + 1) * share) > int(start + at * share)
            for name in unit
        }
        return tuple(name for name in homes if name in chosen)

    def _is_named(self, cell: Cell) -> bool:
        if self.value is not None:
            return cell == self.value or fold(str(cell)) == fold(str(self.value))
        if (is_treated := _ARMS.get(fold(str(cell)), read_truth(str(cell)))) is None:
            raise BadInput(
                f'the column {self.column} holds "{cell}", which is no yes or no; say which value is treated'
            )
        return is_treated


def check_treatments(
    treatments: Sequence[Treatment], homes: Mapping[str, str], columns: Columns, clock: Clock, source: str
) -> None:
    """Raise `BadInput` for a treatment whose time, name or group cannot be meant."""
    for at, treatment in enumerate(treatments):
        with located(source, f"treatments[{at}].at"):
            clock.parse(treatment.at)
        with located(source, f"treatments[{at}]"):
            if treatment.name in (each.name for each in treatments[:at]):
                raise BadInput(f'another is called "{treatment.name}" too; give each a name of its own')
            if treatment.trace is not None and not terms(treatment.trace):
                raise BadInput("trace has no word to look for; give a few words of the message")
            if not treatment.assign(homes, columns, Random(0)) and treatment.column:
                raise BadInput(f"nobody has that value in the column {treatment.column}")


def cell_of(columns: Columns, name: str, column: str) -> Cell:
    """A seat's cell in a column, which may be typed in any letter case."""
    own = {fold(key): cell for key, cell in columns.get(name, {}).items()}
    if fold(column) not in own:
        raise BadInput(f"the cast has {unknown('column', column, columns.get(name, ()))}")
    return own[fold(column)]
