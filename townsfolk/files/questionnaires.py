"""A survey's items, as a user writes them and as one respondent gets them."""

import re
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import read_number, read_truth
from townsfolk.files.io import File, read_toml
from townsfolk.files.validation import Names, Settings, validate
from townsfolk.text.words import fold, one_line, terms, words_in

Words = Annotated[str, AfterValidator(one_line), Field(min_length=1, max_length=1000)]
Answer = str | int | float | tuple[str, ...] | None
Questions = File | Sequence[Mapping[str, Any]]
"""A TOML file of `[[items]]`, or the items themselves."""

_MOST_POINTS = 101
_TAKES = {
    "choice": {"options", "values", "shuffle", "anchored"},
    "multiple": {"options", "at_most", "shuffle", "anchored"},
    "ranking": {"options", "shuffle", "anchored"},
    "scale": {"low", "high", "labels"},
    "number": {"low", "high"},
    "open": set(),
}
"""The keys that each kind of item has, besides those that all have."""
_DOES_NOT_KNOW = re.compile(r"(?:i )?(?:don't know|do not know|can't say|cannot say)\.?|null")
_BETWEEN_OPTIONS = ("[;>]", "[,;>]", ",? and |[,;>]")
_PREAMBLE = re.compile(r"^(?:[a-z ]+(?::| is)|about|around|roughly) ?")
_WITH_UNIT = re.compile(r"(.*\d) ?(%|[a-z][a-z ]*)")
_PLAIN_UNITS = "dollars euros percent"
"""Those that an item need not name."""


def _is_unset(value: object) -> bool:
    """Studies and codebooks are told apart by a hash of their items, which an unused key must not change."""
    return not value


class Item(Settings):
    name: Words
    kind: Literal["choice", "multiple", "ranking", "scale", "number", "open"]
    text: Annotated[str, AfterValidator(one_line), Field(min_length=1, max_length=5000)]
    options: tuple[Annotated[Words, BeforeValidator(str)], ...] = Field(default=(), max_length=100)
    values: tuple[float, ...] = ()
    """What each option counts as in a mean. Yes and no need none."""
    low: float | None = None
    high: float | None = None
    labels: tuple[Words, ...] | None = None
    """The words at a scale's two ends, or at each of its points."""
    at_most: int | None = Field(default=None, ge=1, exclude_if=_is_unset)
    """How many options may be chosen."""
    shuffle: bool = Field(default=False, exclude_if=_is_unset)
    anchored: Names = Field(default=(), exclude_if=_is_unset)
    """The options that keep their place in a shuffle."""
    when: str = Field(default="", max_length=1000, exclude_if=_is_unset)
    """The condition on which it is asked."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        given = self.model_dump(exclude_defaults=True).keys() & set().union(*_TAKES.values())
        if extra := given - _TAKES[self.kind]:
            raise ValueError(f"{min(extra)} means nothing for the kind {self.kind}; take it out")
        if "options" in _TAKES[self.kind] and not 2 <= len(set(map(fold, self.options))) == len(self.options):
            raise ValueError("needs two or more different options")
        if self.values and len(self.values) != len(self.options):
            raise ValueError("give one value for each option")
        if strays := [each for each in self.anchored if each not in self.options]:
            raise ValueError(f"anchored names {unknown('option', strays[0], self.options)}")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("low must be below high")
        if self.kind == "scale" and not 1 < len(self.points) <= _MOST_POINTS:
            raise ValueError(f"a scale needs whole numbers low and high, with up to {_MOST_POINTS} points")
        if self.labels is not None and len(self.labels) not in (2, len(self.points)):
            raise ValueError(f"give a label for each of the two ends, or for each of the {len(self.points)} points")
        return self

    @property
    def points(self) -> range:
        if self.low is None or self.high is None or self.low % 1 or self.high % 1:
            return range(0)
        return range(int(self.low), min(int(self.high), int(self.low) + _MOST_POINTS) + 1)

    @property
    def labelled_points(self) -> dict[int, str]:
        """The points of a scale that have a label, each with it."""
        if not self.labels:
            return {}
        points = (self.points[0], self.points[-1]) if len(self.labels) == 2 else self.points
        return dict(zip(points, self.labels, strict=True))

    @property
    def is_list(self) -> bool:
        """True if an answer is a list of options."""
        return self.kind in ("multiple", "ranking")

    @property
    def is_yes_or_no(self) -> bool:
        return self.kind == "choice" and list(map(read_truth, self.options)) in ([True, False], [False, True])

    def option_for(self, truth: bool) -> str:
        """Of a yes-or-no item, the option that means yes, or the one that means no."""
        return next(each for each in self.options if read_truth(each) == truth)

    @property
    def counted_options(self) -> tuple[str, ...]:
        """Those that get a row in a summary. Of yes and no, yes says it all."""
        return (self.option_for(True),) if self.is_yes_or_no else self.options

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("scale", "number") or bool(self.values) or self.is_yes_or_no

    def allows(self, number: float) -> bool:
        if self.kind == "scale":
            return number in self.points
        return (self.low is None or number >= self.low) and (self.high is None or number <= self.high)

    def value(self, answer: Answer) -> float | None:
        """The answer as a number, if it is one or counts as one."""
        if not isinstance(answer, str):
            return None if isinstance(answer, tuple) else answer
        if self.values:
            return self.values[self.options.index(answer)]
        return int(bool(read_truth(answer))) if self.is_yes_or_no else None

    def shuffled(self, rng: Random) -> tuple[str, ...]:
        """The options in a random order, with the anchored ones in their places."""
        free = [each for each in self.options if each not in self.anchored]
        rng.shuffle(free)
        return tuple(each if each in self.anchored else free.pop() for each in self.options)

    def read(self, reply: object) -> object:
        """What a reply surely means, such as 4 for a scale's "Agree". Any other reply is returned as it is."""
        if self.is_yes_or_no and (truth := read_truth(str(reply))) is not None:
            return self.option_for(truth)
        if not isinstance(reply, str) or self.kind == "open" or fold(reply) in map(fold, self.options):
            return reply
        if self.is_list:
            splits = ([each.strip(" .") for each in re.split(marks, reply)] for marks in _BETWEEN_OPTIONS)
            return next((each for each in splits if set(map(fold, each)) <= set(map(fold, self.options))), reply)
        if not self.options and (number := self._number_in(reply)) is not None:
            return number
        says_so = _DOES_NOT_KNOW.fullmatch(said := fold(reply))
        return None if says_so and not any(terms(said) == terms(each) for each in self.options) else reply

    def checked(self, answer: Answer) -> Answer:
        """The answer as it is stored. Raises `ValueError`, in words for the respondent, if it breaks a limit."""
        if isinstance(answer, int | float) and not self.allows(answer):
            limits = (("at least", self.low), ("at most", self.high))
            raise ValueError(f"the answer must be {' and '.join(f'{a} {b:.15g}' for a, b in limits if b is not None)}")
        if self.kind == "ranking" and isinstance(answer, tuple) and sorted(answer) != sorted(self.options):
            raise ValueError("the answer must have every option once")
        if self.kind == "multiple" and isinstance(answer, tuple):
            answer = tuple(each for each in self.options if each in answer)
            if self.at_most and len(answer) > self.at_most:
                raise ValueError(f"choose at most {self.at_most}")
        return answer

    def _number_in(self, reply: str) -> float | None:
        """The point of a label, which may stand beside its number; or a number with a unit that the item names."""
        said = words_in(fold(reply))
        points = [
            point
            for point, label in self.labelled_points.items()
            if said in (words_in(fold(form)) for form in (label, f"{point} {label}", f"{label} {point}"))
        ]
        if len(points) == 1:
            return points[0]
        reply = _PREAMBLE.sub("", fold(reply)).removesuffix(".")
        if self.kind == "scale":
            reply = re.sub(rf" ?(?:/|out of) ?{self.points[-1]}$", "", reply)
        amount = _WITH_UNIT.fullmatch(reply)
        is_in_our_unit = amount and set(terms(amount[2])) <= {*terms(self.text), *terms(_PLAIN_UNITS)}
        return read_number(amount[1] if amount and is_in_our_unit else reply)


class PersonalItem(Item):
    """An item, and how one respondent gets it. It is stored with the answer."""

    wording: str = ""
    """The text with the respondent's own values in it, if it has any."""
    order: tuple[str, ...] = ()
    """The options as they were shuffled, if they were."""
    earlier: tuple[tuple[str, Answer], ...] = ()
    """The questions on which this one depends, each with the respondent's answer."""
    skipped: bool = False

    @property
    def written(self) -> Item:
        """The item as it is for everyone."""
        return Item.model_construct(**{key: getattr(self, key) for key in Item.model_fields})

    @property
    def shown(self) -> Item:
        """The item as this respondent sees it, which is without the values of its options."""
        own = {"text": self.wording or self.text, "options": self.order or self.options, "values": ()}
        return self.written.model_copy(update=own)


class _Questionnaire(Settings):
    items: tuple[Item, ...] = Field(min_length=1, max_length=500)


def read_items(given: Questions) -> tuple[Item, ...]:
    is_file = isinstance(given, str | PathLike)
    data = read_toml(Path(given)) if isinstance(given, str | PathLike) else {"items": given}
    items = validate(_Questionnaire, data, source := given if is_file else "the survey").items
    if len({fold(item.name) for item in items}) < len(items):
        raise BadInput(f"{source}: two items have one name; rename one")
    return items
