"""An experiment, as its file gives it."""

from math import prod
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, model_validator

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import Cell, read_number, read_truth
from townsfolk.files.validation import Names, Settings
from townsfolk.text.spelling import spelt
from townsfolk.worlds.lab.formulas import Datum, Scalar, as_text
from townsfolk.worlds.lab.networks import Network, seated
from townsfolk.worlds.lab.phases import Formula, Name, Phase, Text
from townsfolk.worlds.scenario import Scenario

MOST_PEOPLE = 2000
_MOST_ROUNDS = 1000
_LONGEST_CELL = 40

Levels = Annotated[tuple[Scalar, ...], Field(min_length=2, max_length=50)]


def _like(name: str, given: Any, usual: Any) -> Any:
    """A value that is set, as the kind of thing that the file has under its name: "no" must not count as true."""
    usual = usual if isinstance(usual, list | tuple) else [usual]
    if not isinstance(given, str) or not all(isinstance(each, int | float) for each in usual):
        return given
    is_truth = all(isinstance(each, bool) for each in usual)
    if (value := read_truth(given) if is_truth else read_number(given)) is None:
        raise ValueError(f'{name} should be {"true or false" if is_truth else "a number"}, and is "{given:.60}"')
    return value


def _level(whose: str, cell: object, levels: tuple[Scalar, ...]) -> Scalar:
    """The level that a cell of the cast names."""
    known = {as_text(each): each for each in levels}
    level = next(
        (each for each in levels if each in (cell, read_truth(str(cell)))), known.get(spelt(as_text(cell), known))
    )
    if level is None:
        raise BadInput(f"{whose} has {unknown('level', '' if cell is None else str(cell), known)}")
    return level


class Role(Settings):
    brief: Text = ""
    """Told only to those who have the role."""
    count: int = Field(default=1, ge=1, le=MOST_PEOPLE)
    """How many in each group have it."""


class LabScenario(Scenario):
    unnamed: ClassVar[str] = "Participant"

    people: int | None = Field(default=None, ge=1, le=MOST_PEOPLE)
    """How many take part. Unless given, those of the cast or the network; or else one group."""
    instructions: Text = ""
    roles: dict[Name, Annotated[Role, BeforeValidator(lambda it: {"brief": it} if isinstance(it, str) else it)]] = (
        Field(default_factory=dict)
    )
    role_column: str | None = None
    """The column of the cast that gives each person's role. Without it, roles are drawn."""
    group_size: int | None = Field(default=None, ge=1, le=MOST_PEOPLE)
    """Unless given, the roles fill a group; with no roles, all are in one."""
    regroup: Literal["never", "each game", "each round"] = "never"
    network: Network = Field(default_factory=dict)

    games: int | None = Field(default=None, ge=1, le=_MOST_ROUNDS)
    """Unless given, one for each combination of the levels in `within`."""
    rounds: int = Field(default=1, ge=1, le=_MOST_ROUNDS)
    """The most that a game has."""
    go_on: Formula = "1"
    """The chance that another round follows."""
    until: Formula = "false"
    """A group's game ends after a round in which this is true."""
    phases: tuple[Phase, ...] = Field(min_length=1, max_length=200)

    values: dict[Name, Datum] = Field(default_factory=dict)
    start: dict[Name, Formula] = Field(default_factory=dict)
    """The variables that last from round to round, with their values at the start of a game."""
    between: dict[Name, Levels] = Field(default_factory=dict)
    """Values of which each person gets one level."""
    within: dict[Name, Levels] = Field(default_factory=dict)
    """Values of which each person gets every level, a game at a time."""
    option_order: Literal["listed", "reversed", "shuffled"] = "listed"

    strategies: Names = ()
    """Those of the rule players, dealt to the seats in turn. Unless given, all that the phases name."""
    reflect_every: int | None = Field(default=None, ge=1)
    """Agents rate their memories and reflect after so many rounds."""
    compare_with: str = ""
    """The experiment with real people, among those that ship, that this one repeats."""

    @model_validator(mode="before")
    @classmethod
    def _with_values_set(cls, raw: Any) -> Any:
        """`punishment = true` sets the value of that name. A treatment of that name then has this one level."""
        tables = {key: raw.get(key, {}) for key in ("values", "between", "within")} if isinstance(raw, dict) else {}
        if not tables or not all(isinstance(each, dict) for each in tables.values()):
            return raw
        names = [name for table in tables.values() for name in table if name not in cls.model_fields]
        given = {spelt(key, names): value for key, value in raw.items() if spelt(key, names) in names}
        usual = tables["values"] | tables["between"] | tables["within"]
        given = {name: _like(name, value, usual[name]) for name, value in given.items()}
        rest = {key: value for key, value in raw.items() if spelt(key, names) not in given}
        tables = {key: {name: it for name, it in table.items() if name not in given} for key, table in tables.items()}
        return rest | tables | {"values": raw.get("values", {}) | given}

    @classmethod
    def for_cast(cls, names: tuple[str, ...]) -> dict[str, object]:
        return {"people": len(names)}

    @property
    def cast(self) -> tuple[str, ...]:
        if self.personas or self.network:
            return tuple(self.personas or self.neighbours)
        return tuple(f"P{number}" for number in range(1, (self.people or self._filled_by_roles or 1) + 1))

    @property
    def neighbours(self) -> dict[str, tuple[str, ...]]:
        """The network, by the seats' names."""
        return seated(self.network, tuple(self.personas), self.columns)

    @property
    def members(self) -> int:
        """How many are in a group. On a network that is everyone, unless neighbours are drawn in pairs."""
        if self.network:
            return len(self.cast) if self.regroup == "never" else 2
        return self.group_size or self._filled_by_roles or len(self.cast)

    @property
    def _filled_by_roles(self) -> int:
        return sum(role.count for role in self.roles.values()) or self.group_size or 0

    @property
    def game_count(self) -> int:
        return self.games or prod(map(len, self.within.values()))

    @property
    def shared_variables(self) -> list[str]:
        return [name for phase in self.phases for name in phase.shared]

    @property
    def votes(self) -> list[str]:
        return [phase.vote for phase in self.phases if phase.vote]

    @property
    def treatment_names(self) -> list[str]:
        return [*self.between, *self.within]

    @property
    def outcomes(self) -> list[str]:
        """What people answer, and then what is worked out from that."""
        worked_out = (name for phase in self.phases for name in (*phase.set, *phase.shared))
        paid = ["payoff", "total"] if any(phase.pay for phase in self.phases) else []
        answers = (phase.variable for phase in self.phases if phase.variable)
        return list(dict.fromkeys([*answers, *(f"{name}_result" for name in self.votes), *worked_out, *paid]))

    @property
    def conditions(self) -> list[str]:
        """The treatments, and the values that are short enough to be a table's cells."""
        short = (
            name for name, it in self.values.items() if not isinstance(it, tuple) and len(str(it)) <= _LONGEST_CELL
        )
        return list(dict.fromkeys([*self.treatment_names, *short]))

    @property
    def recorded(self) -> list[str]:
        """The variables in the table of rounds."""
        role = ["role"] if self.roles else []
        return list(dict.fromkeys([*role, *self.treatment_names, *self.outcomes, *self.start, *self.conditions]))

    def fixed_bounds(self) -> dict[str, tuple[float, float]]:
        """The least and the most of each number that is chosen, where those are plain numbers or values."""
        constants = {name: it for name, it in self.values.items() if name not in self.treatment_names}
        bounds = {}
        for phase in (each for each in self.phases if each.high and not each.each_other):
            low, high = (constants.get(each, read_number(each)) for each in (phase.low, phase.high or ""))
            is_only = [each.variable for each in self.phases].count(phase.variable) == 1
            if isinstance(low, int | float) and isinstance(high, int | float) and is_only:
                bounds[phase.variable] = low, high
        return bounds

    def strategy_of(self, seat: str) -> str:
        """The one that rules follow in a seat, or nothing."""
        strategies = self.strategies or self.strategy_names or ("",)
        return strategies[self.cast.index(seat) % len(strategies)]

    @property
    def strategy_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for phase in self.phases for name in phase.rules))

    def changeable_settings(self) -> tuple[str, ...]:
        """A phase's formulas and texts may change, but not which variables there are."""
        keys = list(self.values)
        for index, phase in enumerate(self.phases):
            given = phase.model_dump(include={"talk", "text", "high", "pay"}, exclude_defaults=True)
            shown = ("seen_by", "named") if phase.kind else ()
            formulas = (f"{table}.{name}" for table in ("set", "shared") for name in getattr(phase, table))
            keys += [f"phases[{index}].{key}" for key in (*given, "when", "tell", *shown, *formulas)]
        return tuple(keys)

    def columns_read(self) -> tuple[str, ...]:
        from townsfolk.worlds.lab.reading import readings

        in_formulas = (path[-1] for each in readings(self) for path in each.paths if "cast" in path)
        return (*self.between, self.role_column or "", *in_formulas)

    def roles_in_cast(self) -> dict[str, str]:
        """Each person's role by `role_column`; or nothing, if there is none."""
        if not self.role_column:
            return {}
        if not (cells := self._column(self.role_column)):
            headings = [heading for row in self.columns.values() for heading in row]
            raise BadInput(f"the cast has {unknown('column', self.role_column, dict.fromkeys(headings))}")
        roles = {name: spelt(str(cell or ""), self.roles) for name, cell in cells.items()}
        if stray := next((name for name, role in roles.items() if role not in self.roles), None):
            raise BadInput(f"for {stray}, the file has {unknown('role', roles[stray], self.roles)}")
        return roles

    def cast_by_levels(self) -> dict[tuple[tuple[str, Scalar], ...], list[str]]:
        """The people, by their levels of those treatments in `between` that are also columns of the cast."""
        columns = {key: cells for key in self.between if (cells := self._column(key))}
        people: dict[tuple[tuple[str, Scalar], ...], list[str]] = {}
        for name in self.cast:
            own = (
                (key, _level(f"for {name}, {key}", cells[name], self.between[key])) for key, cells in columns.items()
            )
            people.setdefault(tuple(own), []).append(name)
        return people

    def _column(self, heading: str) -> dict[str, Cell]:
        """Each person's cell in a column of the cast; or nothing, if it has no such column."""
        return {name: row[key] for name, row in self.columns.items() if (key := spelt(heading, row)) in row}

    def check(self, source: str) -> None:
        from townsfolk.worlds.lab.checks import check_experiment

        check_experiment(self, source)
