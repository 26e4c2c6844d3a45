"""An experiment, as its file gives it."""

import keyword
from math import prod
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import read_number
from townsfolk.files.validation import Names, Settings
from townsfolk.sim.values import Line
from townsfolk.text.spelling import spelt
from townsfolk.worlds.lab.formulas import Datum, Scalar, formula_template, text_template
from townsfolk.worlds.lab.networks import Network, seated
from townsfolk.worlds.scenario import Scenario

MOST_PEOPLE = 2000
_MOST_ROUNDS = 1000
_LONGEST_CELL = 40

OWN = ("name", "role", "game", "round", "rounds", "group_size", "payoff", "total")
"""The variables that everyone has."""
OF_OTHERS = ("group", "others", "partner", "everyone", "other", "received")
"""What can stand before a variable's name to read other people's, besides the name of a role."""
_TAKEN = (*OWN, *OF_OTHERS, "last", "cast", "result", "nobody", "fallbacks", "strategy", "arm", "seed")
_TAKEN_BY_JINJA = ("true", "false", "none", "self", "loop", "get", "items", "keys", "values")


def _usable(name: str) -> str:
    if not name.isidentifier() or name.startswith("_"):
        raise ValueError(f'"{name}" cannot stand in a formula; use letters, digits and _, and begin with a letter')
    if name in (*_TAKEN, *_TAKEN_BY_JINJA) or keyword.iskeyword(name):
        raise ValueError(f'"{name}" has a meaning of its own in the lab; choose another name')
    return name


def _as_formula(given: object) -> object:
    """A number is the formula that gives it."""
    return str(given).lower() if isinstance(given, int | float) else given


Name = Annotated[str, AfterValidator(_usable)]
Formula = Annotated[
    str, Field(min_length=1), BeforeValidator(_as_formula), AfterValidator(lambda text: formula_template(text).source)
]
Text = Annotated[str, AfterValidator(lambda text: text_template(text).source)]
Levels = Annotated[tuple[Scalar, ...], Field(min_length=2, max_length=50)]


class Role(Settings):
    brief: Text = ""
    """Told only to those who have the role."""
    count: int = Field(default=1, ge=1, le=MOST_PEOPLE)
    """How many in each group have it."""


_NUMBER = ("low", "high", "decimals", "each_other")
_SETTINGS_OF = {
    "talk": ("turns", "at_once", "seen_by", "named", "rules"),
    "choose": ("text", "options", *_NUMBER, "seen_by", "named", "rules"),
    "vote": ("text", "options", "needs", "seen_by", "named", "rules"),
    "answer": ("text", "seen_by", "named", "rules"),
}
"""What people can be asked to do in a phase, each with the settings that belong to it."""


class Phase(Settings):
    """One step of a round. People talk, choose, vote or answer; then come `set`, `shared`, `pay` and `tell`."""

    who: Names = ()
    """The roles that take part. With none, all do."""
    when: Formula = "true"
    """Only those for whom it is true take part."""

    talk: Text | None = None
    turns: int = Field(default=1, ge=1, le=100)
    at_once: bool = False
    """Whether all write at the same time, and not one after another."""

    choose: Name | None = None
    vote: Name | None = None
    answer: Name | None = None
    text: Text = ""
    options: tuple[int | Line, ...] = Field(default=(), max_length=200)
    """A single text in their place is a formula that gives them, and is kept as `options_from`."""
    options_from: Formula | None = None
    low: Formula = "0"
    high: Formula | None = None
    decimals: bool = False
    each_other: str | None = None
    """A variable. The chooser is shown that of each other member, and gives a number for each."""
    needs: float = Field(default=0, ge=0, le=1)
    """The share of the votes that the leading option needs to win."""

    seen_by: str | None = None
    """`nobody`, `group`, `everyone` or a role. Unless given, the group for talk and votes, and else nobody."""
    named: bool | None = None
    """Whether they are also told whose it was. Unless given, only for talk."""
    rules: dict[str, Formula] = Field(default_factory=dict)
    """By strategy: what a rule player answers."""

    set: dict[Name, Formula] = Field(default_factory=dict)
    shared: dict[Name, Formula] = Field(default_factory=dict)
    """Worked out once for a group, and given to all its members."""
    pay: Formula | None = None
    tell: Text = ""

    @model_validator(mode="before")
    @classmethod
    def _with_options_formula(cls, raw: Any) -> Any:
        if isinstance(raw, dict) and isinstance(raw.get("options"), str):
            return raw | {"options": (), "options_from": raw["options"]}
        return raw

    @model_validator(mode="after")
    def _is_one_step(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys()
        if len(kinds := [kind for kind in _SETTINGS_OF if kind in given]) > 1:
            raise ValueError(f"has both {kinds[0]} and {kinds[1]}; give each a phase of its own")
        if not given - {"who", "when"}:
            raise ValueError("does nothing; give it talk, choose, vote, answer, set, shared, pay or tell")
        for key in sorted(each.removesuffix("_from") for each in given):
            fitting = [kind for kind, keys in _SETTINGS_OF.items() if key in keys]
            if fitting and self.kind not in fitting:
                raise ValueError(f"{key} belongs to a phase with {' or '.join(fitting)}")
        if self.variable and not self.text.strip():
            raise ValueError('needs the question; add text = "..."')
        if self.kind in ("choose", "vote"):
            self._check_choices(is_number=bool(given & {*_NUMBER}))
        return self

    def _check_choices(self, *, is_number: bool) -> None:
        if is_number and self.has_options:
            raise ValueError("has options, so it cannot also have low, high, decimals or each_other")
        if not self.has_options and self.high is None:
            raise ValueError("needs options" if self.vote else "needs options, or for a number its high end")
        if len({str(each).casefold() for each in self.options} - {""}) < len(self.options):
            raise ValueError("has an option that is empty, or is there twice")
        if self.each_other and self.audience != "nobody":
            raise ValueError("cannot show what was given to each; tell people their sum(received.NAME)")
        if self.vote and self.audience == "everyone":
            raise ValueError('is counted in each group, so seen_by can be "group", "nobody" or a role')

    @property
    def kind(self) -> str:
        """What people are asked to do, or nothing."""
        return next((kind for kind in _SETTINGS_OF if getattr(self, kind) is not None), "")

    @property
    def variable(self) -> str:
        """The name under which the answer is kept, or nothing."""
        return self.choose or self.vote or self.answer or ""

    @property
    def question(self) -> str:
        """The text with which people are asked."""
        return self.talk or self.text

    @property
    def has_options(self) -> bool:
        return bool(self.options or self.options_from)

    @property
    def audience(self) -> str:
        return self.seen_by or ("group" if self.kind in ("talk", "vote") else "nobody")

    @property
    def shows_names(self) -> bool:
        return self.kind == "talk" if self.named is None else self.named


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
        return seated(self.network, tuple(self.personas))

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

    def roles_in_cast(self) -> dict[str, str]:
        """Each person's role by `role_column`; or nothing, if there is none."""
        roles = {}
        for name in self.cast if self.role_column else ():
            cells = self.columns.get(name, {})
            if (column := spelt(self.role_column or "", cells)) not in cells:
                raise BadInput(f"the cast has {unknown('column', column, cells)}")
            roles[name] = spelt(str(cells[column] or ""), self.roles)
            if roles[name] not in self.roles:
                raise BadInput(f"for {name}, the file has {unknown('role', roles[name], self.roles)}")
        return roles

    def check(self, source: str) -> None:
        from townsfolk.worlds.lab.checks import check_experiment

        check_experiment(self, source)
