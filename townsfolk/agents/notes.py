"""An agent's own files, which outlive its context and the run. Those under `skills/` are its skills."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from townsfolk.agents import parts
from townsfolk.agents.agent import Agent
from townsfolk.agents.context import AskContext
from townsfolk.agents.parts import Part
from townsfolk.agents.questions import Question
from townsfolk.files.folders import PATH_RULE, clash_with, is_portable
from townsfolk.sim.values import Text, Value
from townsfolk.text.words import quoted, verbatim

LONGEST_NOTE = 10_000
PAD = "pad.md"
_MOST_OPEN = 3
_MOST_LISTED = 100
_LONGEST_TITLE = 150
_LATEST = 30
"""How many of the newest memories an agent has before it when it looks over its notes."""


def _portable(name: str) -> str:
    if not is_portable(name):
        raise ValueError(PATH_RULE)
    if "/." in f"/{name}":
        raise ValueError("a name cannot begin with a dot, since the next run would leave such a note out")
    return name


class Note(Value):
    name: Annotated[str, Field(max_length=200), AfterValidator(_portable)]
    text: Annotated[Text, Field(max_length=LONGEST_NOTE)]


class NoteChanges(Value):
    """The fields with which an answer writes and opens notes."""

    write_notes: tuple[Note, ...] = Field(default=(), max_length=8)
    open_notes: tuple[Annotated[str, Field(max_length=200)], ...] = Field(default=(), max_length=_MOST_OPEN)


class TendNotes(Question[NoteChanges]):
    """Which notes does the agent write or open, after what has lately happened?"""

    purpose = "notes"
    answer = NoteChanges
    max_tokens = 1500

    def rule(self) -> NoteChanges:
        return NoteChanges()


class Notes(Part):
    """Every prompt shows the pad and the open notes whole, and the first line of each other note."""

    longest_context = None

    class State(parts.State):
        written: dict[str, str] = Field(default_factory=dict)
        """By name. An empty one has been deleted."""
        open: list[str] = Field(default_factory=list)

    def __init__(self, initial: Mapping[str, str] | None = None) -> None:
        self._initial = dict(initial or {})
        self.is_put_away = False
        """True while whoever has the seat, such as a throwaway worker, neither sees nor writes them."""

    @property
    def files(self) -> dict[str, str]:
        """The texts by name."""
        return {name: text for name, text in (self._initial | self.state.written).items() if text}

    def change(self, changes: NoteChanges, ctx: AskContext) -> None:
        """Write and open what an answer names. A closed note is added to, since its text would be lost unseen."""
        for note in changes.write_notes:
            name, is_closed = quoted(note.name), note.name not in (PAD, *self.state.open)
            unseen = self.files.get(note.name) if is_closed and note.text else None
            text = f"{unseen}\n{note.text}" if unseen else note.text
            if len(text) > LONGEST_NOTE:
                ctx.remember(f"The note {name} is too long to add to; open it, and write it anew.")
                continue
            if other := clash_with(note.name, [PAD, *self.files]):
                ctx.remember(f"The note {name} is not written, since its name clashes with {quoted(other)}.")
                continue
            self.state.written[note.name] = text
            verb = "add to" if unseen else "write" if text else "delete"
            ctx.remember(f"You {verb} the note {name}" + (f": {verbatim(note.text)}" if is_closed and text else "."))
        self.state.open = list(changes.open_notes or self.state.open)

    def context(self, question: Question[Any], agent: Agent) -> str | None:
        if self.is_put_away:
            return None
        files, shown = self.files, dict.fromkeys([PAD, *self.state.open])
        closed = [name for name in files if name not in shown]
        lines = [
            f"- {quoted(name)}: {verbatim(files[name]) if name in files else 'nothing is written there'}"
            for name in shown
        ]
        lines += [
            f"- {quoted(name)}, closed, begins: {quoted(files[name].strip().splitlines()[0][:_LONGEST_TITLE])}"
            for name in closed[-_MOST_LISTED:]
            if files[name].strip()
        ]
        if older := closed[:-_MOST_LISTED]:
            lines.append(f"- {len(older)} older notes are not listed.")
        return "\n".join(["Your notes:", *lines])

    async def think(self, ctx: AskContext) -> None:
        has_news = any(memory.event is not None for memory in ctx.new_memories)
        if has_news and (changes := await ctx.ask(TendNotes(ctx.context(ctx.latest(_LATEST))))):
            self.change(changes, ctx)


def notes_at_hand(agent: Agent) -> Notes | None:
    notes = agent.part(Notes)
    return None if notes is None or notes.is_put_away else notes
