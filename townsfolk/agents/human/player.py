"""A person in a seat, at a terminal or in a notebook."""

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from townsfolk.agents.human.console import Console, Prompt
from townsfolk.sim.asks import Action, Option
from townsfolk.sim.players import Player, Turn
from townsfolk.text.words import fold, one_line


class Human(Player):
    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self.show = self._console.show

    def act(self, turn: Turn) -> Action:
        fields = {name: field for name, field in turn.ask.action.model_fields.items() if field.description}
        while True:
            values = {name: self._ask_for(turn, field, turn.ask.options.get(name)) for name, field in fields.items()}
            try:
                return turn.ask.action(**values)
            except ValidationError as error:
                self._console.remark(f"That will not do: {error.errors()[0]['msg']}.")

    def _ask_for(self, turn: Turn, field: FieldInfo, options: tuple[Option, ...] | None) -> object:
        labels = {one_line("nobody" if option is None else str(option)): option for option in options or ()}
        hint = "" if options else "Enter to say nothing"
        while True:
            reply = self._console.read(Prompt(turn.ask.action, field.description or "", tuple(labels), hint))
            turn.journal.heard += reply.heard
            if options is None:
                return reply.text
            if len(fitting := _fitting(fold(reply.text).rstrip(".!"), labels)) == 1:
                return fitting[0]
            self._console.remark(f'"{reply.text}" is not one of those. Try again, or type quit to stop for now.')


def _fitting(typed: str, labels: dict[str, Option]) -> list[Option]:
    """A name or its start, and nothing looser: "spare Hugo" must not poison him."""
    options = list(labels.values())
    if exact := [option for label, option in labels.items() if fold(label) == typed]:
        return exact
    if None in options and typed in ("no", "none", "no one", "pass", "yes"):
        return [option for option in options if (option is not None) == (typed == "yes")]
    return [option for label, option in labels.items() if typed and fold(label).startswith(typed)]
