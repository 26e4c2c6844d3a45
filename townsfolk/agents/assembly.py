"""Putting an agent's parts together: a world's own, with a scenario's changes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import filterfalse

from townsfolk.agents.molting import Molting
from townsfolk.agents.notes import Notes
from townsfolk.agents.parts import Part
from townsfolk.agents.settings import PartChoice
from townsfolk.agents.thinking import Rating, Reflecting, Thinking
from townsfolk.errors import BadInput, unknown
from townsfolk.files.components import check_methods, is_stock, with_own_attributes
from townsfolk.text.spelling import spelt
from townsfolk.text.words import fold


def assemble(
    own: Sequence[Part], choices: Sequence[PartChoice], make: Callable[[str], Part], notes: Mapping[str, str]
) -> list[Part]:
    """The parts in their order. `own` are the world's, which may replace the usual two, and
    `make` gives the part for a `python:` name. An agent that starts with `notes` gets the part for them."""
    optional = {part.name: part for part in (Notes(notes), Molting())}
    stock = Rating(), Reflecting(), *own, *([optional["notes"]] if notes else [])
    parts = list({part.name: part for part in stock}.values())
    for choice in choices:
        for name, code in choice.replace.items():
            parts[_position(name, parts)] = make(code)
        for name in choice.remove:
            del parts[_position(name, parts)]
        for name in choice.add:
            if fold(name) not in optional:
                parts.append(make(name))
            elif all(part.name != fold(name) for part in parts):
                parts.append(optional[fold(name)])
    parts.insert(0, Thinking())
    names = [part.name for part in parts]
    if twice := [name for name in names if names.count(name) > 1]:
        raise BadInput(f'an agent would have two parts called "{twice[0]}"; use replace, or give one another name')
    for part in filterfalse(is_stock, parts):
        _check(type(with_own_attributes(part)))  # type: ignore[arg-type]
    return parts


@cache
def _check(kind: type[Part]) -> None:
    """Refuse a part whose methods would not be called, or whose state could not be made."""
    check_methods(kind)
    name, state = kind.__name__, kind.State
    listeners = [each for each in dir(kind) if each.startswith("on_") and callable(getattr(kind, each))]
    if listeners and is_stock(kind.observe):
        raise BadInput(f"{name}.{listeners[0]} would never be called; write `def observe(self, told, agent)`")
    for parent in kind.__mro__:
        if issubclass(parent, Part) and not (isinstance(state, type) and issubclass(state, parent.State)):
            base = "tf.State" if parent.State is Part.State else f"{parent.__name__}.State"
            raise BadInput(f"{name}.State must extend {base}; write `class State({base}):`")
    if required := [field for field, info in state.model_fields.items() if info.is_required()]:
        raise BadInput(f"{name}.State.{required[0]} has no default; give it the value that it starts with")


def _position(typed: str, parts: Sequence[Part]) -> int:
    names = [part.name for part in parts]
    if (name := spelt(typed, names)) not in names:
        raise BadInput(f"the agent has {unknown('part', typed, names)}")
    return names.index(name)
