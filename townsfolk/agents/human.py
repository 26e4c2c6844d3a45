"""A person in a seat, at a terminal or in a notebook."""

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from townsfolk.errors import Stopped
from townsfolk.sim.asks import Action, Option
from townsfolk.sim.events import Told
from townsfolk.sim.players import Player, Turn
from townsfolk.text.words import fold, one_line

_QUIT = ("quit", "/quit")


class Human(Player):
    """Is asked for each field of an action that has a description."""

    def act(self, turn: Turn) -> Action:
        fields = {name: field for name, field in turn.ask.action.model_fields.items() if field.description}
        while True:
            values = {name: _ask_for(field, turn.ask.options.get(name)) for name, field in fields.items()}
            try:
                return turn.ask.action(**values)
            except ValidationError as error:
                print(f"That will not do: {error.errors()[0]['msg']}.")


def show(told: Told) -> None:
    print(one_line(told.event.describe()), flush=True)


def _ask_for(field: FieldInfo, options: tuple[Option, ...] | None) -> object:
    if options is None:
        return _read(f"{field.description} (Enter to say nothing)")
    labels = {one_line("nobody" if option is None else str(option)): option for option in options}
    counting = len(options) > 2 and options == tuple(range(len(options)))
    offered = f"0 to {options[-1]}" if counting else ", ".join(labels)
    while True:
        typed = _read(f"{field.description} [{offered}]")
        if len(fitting := _fitting(fold(typed).rstrip(".!"), labels)) == 1:
            return fitting[0]
        print(f'"{typed}" is not one of those. Try again, or type quit to stop for now.')


def _fitting(typed: str, labels: dict[str, Option]) -> list[Option]:
    """A name or its start, and nothing looser: "spare Hugo" must not poison him."""
    options = list(labels.values())
    if exact := [option for label, option in labels.items() if fold(label) == typed]:
        return exact
    if None in options and typed in ("no", "none", "no one", "pass", "yes"):
        return [option for option in options if (option is not None) == (typed == "yes")]
    return [option for label, option in labels.items() if typed and fold(label).startswith(typed)]


def _read(question: str) -> str:
    try:
        typed = one_line(input(f"\n{question}\n> "))
    except EOFError:
        typed = _QUIT[0]
    if typed.lower() in _QUIT:
        raise Stopped("you have quit for now")
    return typed
