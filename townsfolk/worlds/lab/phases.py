"""One step of a round, and the names, formulas and texts that it is written with."""

import keyword
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from townsfolk.files.validation import Names, Settings
from townsfolk.sim.values import Line
from townsfolk.worlds.lab.formulas import formula_template, text_template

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

_NUMBER = ("low", "high", "decimals", "each_other")
_SETTINGS_OF = {
    "talk": ("turns", "at_once", "seen_by", "named", "rules"),
    "choose": ("text", "label", "options", *_NUMBER, "seen_by", "named", "rules"),
    "vote": ("text", "label", "options", "needs", "seen_by", "named", "rules"),
    "answer": ("text", "label", "seen_by", "named", "rules"),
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
    label: Line = ""
    """What the answer is called where people are reminded of it or shown it. Unless given, its variable's name."""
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
