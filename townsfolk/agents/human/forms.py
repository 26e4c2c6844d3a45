"""Filling in any action with a person, a field at a time."""

from collections.abc import Callable, Collection, Sequence
from enum import Enum
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from annotated_types import MaxLen, MinLen
from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from townsfolk.agents.human.choices import NOBODY, fitting
from townsfolk.agents.human.console import Prompt
from townsfolk.agents.wording import question_for, spaced
from townsfolk.sim.asks import Action, Ask, Option, bounds
from townsfolk.sim.values import Value, innermost
from townsfolk.text.words import one_line

V = TypeVar("V", bound=Value)

_MOST_SHOWN = 20
"""With more choices than this, they are listed only when the person asks."""
_MOST_IN_A_ROW = 2
"""With more optional fields than this, the person picks from a menu."""
_END = "end"
_BACK = "/back"
_REASONS = {
    **dict.fromkeys(["int_parsing", "int_type", "int_from_float"], "give a whole number, with no unit"),
    **dict.fromkeys(["float_parsing", "float_type", "finite_number"], "give a number, with no unit"),
}


class _LeftOut(Exception):
    """The person gives no value here."""


class _Back(Exception):
    """The person wants to drop what they are filling in."""


class Form:
    """The questions are the fields' descriptions. Where some fields have one, the other optional ones are not put."""

    def __init__(self, read: Callable[[Prompt], str], remark: Callable[[str], None]) -> None:
        self._read = read
        self._remark = remark
        self._ask: Ask[Action]
        self._explained: set[tuple[type[Action], str]] = set()

    def fill(self, ask: Ask[Action], impossible: Collection[str] = ()) -> Action:
        self._ask = ask
        while True:
            try:
                return self._record(ask.action, impossible=impossible)
            except _Back:
                self._remark("From the start, then.")

    def _record(self, model: type[V], way_out: str = "", impossible: Collection[str] = ()) -> V:
        """With a `way_out`, an empty answer to the first question leaves the whole record out."""
        described = any(field.description for field in model.model_fields.values())
        fields = {
            n: each for n, each in model.model_fields.items() if each.is_required() or each.description or not described
        }
        optional = [name for name, field in fields.items() if not field.is_required()]
        fields = {name: field for name, field in fields.items() if field.is_required() or name not in impossible}
        has_menu = model is self._ask.action and len(optional) > _MOST_IN_A_ROW
        on_menu = {name: field for name, field in fields.items() if has_menu and name in optional}
        while True:
            values: dict[str, Any] = {}
            for at, name in enumerate(name for name in fields if name not in on_menu):
                if fields[name].description and _is_record(fields[name].annotation):
                    self._remark(question_for(name, fields[name]))
                self._enter(values, name, fields[name], "" if at else way_out)
            if on_menu:
                self._menu(values, on_menu)
            try:
                return model(**values)
            except ValidationError as error:
                self._refuse(error)

    def _menu(self, values: dict[str, Any], fields: dict[str, FieldInfo]) -> None:
        names = {spaced(name): name for name in fields}
        for label, name in names.items():
            if (self._ask.action, name) not in self._explained:
                self._explained.add((self._ask.action, name))
                self._remark(f"- {label}: {question_for(name, fields[name])}")
        prompt = Prompt(self._ask.action, "What next?", (*names, _END), f"{', '.join(names)}; Enter to end the turn")
        while (picked := self._choice(prompt, may_skip=True) or _END) != _END:
            name = names[picked]
            try:
                self._enter(values, name, fields[name], "")
            except _Back:
                self._remark("That is dropped.")

    def _enter(self, values: dict[str, Any], name: str, field: FieldInfo, way_out: str) -> None:
        if get_origin(field.annotation) is tuple:
            self._extend(values, name, field)
            return
        if way_out or not self._may_pass(name, field):
            values[name] = self._value(name, field, field.annotation, way_out)
            return
        try:
            values[name] = self._value(name, field, field.annotation, _for_default(field.default))
        except _LeftOut:
            values.pop(name, None)

    def _may_pass(self, name: str, field: FieldInfo) -> bool:
        """A choice that is the whole action, such as a vote, is not given away by a stray Enter."""
        if field.is_required() or (legal := self._ask.options.get(name)) is None:
            return not field.is_required()
        return field.default in legal and list(self._ask.action.model_fields) != [name]

    def _extend(self, values: dict[str, Any], name: str, field: FieldInfo) -> None:
        least = next((rule.min_length for rule in field.metadata if isinstance(rule, MinLen)), 0)
        most = next((rule.max_length for rule in field.metadata if isinstance(rule, MaxLen)), None)
        items = values.setdefault(name, [])
        if len(items) == most:
            self._remark(f"There can be no more than {most}.")
        while len(items) != most:
            way_out = "" if len(items) < least else "Enter for no more" if items else "Enter for none"
            nth = f" ({len(items) + 1} of {most})" if least == most and most != 1 else ""
            one = FieldInfo(description=question_for(name, field) + nth)
            try:
                items.append(self._value(name, one, get_args(field.annotation)[0], way_out))
            except _LeftOut:
                return

    def _value(self, name: str, field: FieldInfo, annotation: Any, way_out: str) -> object:
        kind, text = innermost(annotation), question_for(name, field)
        if _is_record(kind):
            return self._record(kind, way_out)
        if options := self._ask.options.get(name) or (get_args(kind) if get_origin(kind) is Literal else ()):
            return self._option(text, {_label(each): each for each in options}, way_out)
        if isinstance(kind, type) and issubclass(kind, Enum):
            return self._option(text, {_label(each.value): each for each in kind}, way_out)
        if kind is bool:
            return self._option(text, {"yes": True, "no": False}, way_out)
        adapter: TypeAdapter[object] = TypeAdapter(Annotated[annotation, *field.metadata, None])
        hint = "; ".join(filter(None, [_range(field, kind), way_out]))
        while True:
            if not (typed := self._line(Prompt(self._ask.action, text, hint=hint))) and way_out:
                raise _LeftOut
            if typed == "?":
                self._remark(f"There is no list here: {'give a number' if kind in (int, float) else 'write freely'}.")
                continue
            try:
                return adapter.validate_python(_number(typed) if kind in (int, float) else typed)
            except ValidationError as error:
                self._refuse(error)

    def _option(self, text: str, labels: dict[str, Any], way_out: str) -> object:
        prompt = Prompt(self._ask.action, text, tuple(labels), _hint(labels, way_out))
        if (label := self._choice(prompt, may_skip=bool(way_out))) is None:
            raise _LeftOut
        return labels[label]

    def _choice(self, prompt: Prompt, *, may_skip: bool) -> str | None:
        while (typed := self._line(prompt)) or not may_skip:
            if typed.endswith("?") and typed not in prompt.choices:
                self._remark("; ".join(_browse(typed[:-1], prompt.choices)))
            elif len(found := fitting(typed, prompt.choices)) == 1:
                return found[0]
            elif found:
                self._remark(f'"{typed}" could be: {"; ".join(found[:_MOST_SHOWN])}.')
            else:
                self._remark(f'"{typed}" is not one of those. Try again, or type quit to stop for now.')
        return None

    def _line(self, prompt: Prompt) -> str:
        if (typed := self._read(prompt)).lower() == _BACK:
            raise _Back
        return typed

    def _refuse(self, error: ValidationError) -> None:
        first = error.errors()[0]
        reason = _REASONS.get(first["type"]) or first["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
        self._remark(f"That will not do: {reason}.")


def _is_record(annotation: Any) -> bool:
    """Whether it is a value with fields of its own, or a list of such."""
    kind = innermost(annotation)
    return isinstance(kind, type) and issubclass(kind, Value)


def _range(field: FieldInfo, kind: Any) -> str:
    low, high = bounds(field, int(kind is int))
    return "" if low is None or high is None else f"{low:,} to {high:,}"


def _number(typed: str) -> object:
    """Strict fields take no text, so a number is read here; what is none is left for the field to refuse."""
    for kind in (int, float):
        try:
            return kind(typed.removeprefix("$"))
        except ValueError:
            continue
    return typed


def _label(option: Option) -> str:
    return NOBODY if option is None else one_line(str(option))


def _for_default(default: object) -> str:
    if default == "":
        return "Enter to say nothing"
    shown = {True: "yes", False: "no"}[default] if isinstance(default, bool) else default
    return "Enter for none" if default is None else f"Enter for {shown}"


def _hint(labels: dict[str, Any], way_out: str) -> str:
    options = list(labels.values())
    if options[2:] and isinstance(options[0], int) and options == list(range(options[0], options[0] + len(options))):
        offered = f"{options[0]} to {options[-1]}"
    elif len(options) > _MOST_SHOWN:
        offered = "a few letters; ? lists the choices"
    else:
        offered = ", ".join(label for label in labels if labels[label] is not None) if way_out else ""
    return "; ".join(filter(None, [offered, way_out]))


def _browse(start: str, labels: Sequence[str]) -> list[str]:
    """`?` lists the outermost choices, and `cafe?` those inside the cafe."""
    outer = fitting(start, labels) if start.strip() else []
    inside = [label for label in labels if any(label.startswith(f"{each}: ") for each in outer)]
    return inside or outer or list(dict.fromkeys(label.partition(": ")[0] for label in labels))
