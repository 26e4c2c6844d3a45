"""What is told in a team."""

from typing import Literal

from townsfolk.sim.events import Event
from townsfolk.sim.values import Value
from townsfolk.text.words import listed, quoted, verbatim
from townsfolk.worlds.team.bus_settings import Purpose
from townsfolk.worlds.team.handoffs import Fault, Finding, Handoff, Part
from townsfolk.worlds.team.settings import Pay

_PAY = {
    "shared": "The team's score is shared equally.",
    "competitive": "Each is paid only for right answers of their own that the team hands in.",
    "mixed": "Half of the score is shared, and half goes to those whose right answers are handed in.",
}


class Dealt(Event):
    """The files as they were at the start, by owner and path. It is told to nobody."""

    files: tuple[tuple[str, str, tuple[str, ...]], ...]

    def describe(self) -> str:
        return f"The workspace starts with {len(self.files)} files."


class Colleague(Value):
    name: str
    tools: tuple[str, ...]
    about: str = ""

    def describe(self) -> str:
        return f"{self.name} (tools: {', '.join(self.tools) or 'none'}{'; ' if self.about else ''}{self.about})"


class Briefed(Event):
    """The task, which everyone is told; and told again if the lead splits it."""

    task: str
    statement: str
    parts: tuple[Part, ...]
    split: bool
    """Whether members hold evidence that the others lack."""
    team: tuple[Colleague, ...]
    pay: Pay | None
    """None for a task that has no score."""
    one_is_enough: bool = False

    def describe(self) -> str:
        parts = " ".join(f"{each.name}: {each.text}" for each in self.parts)
        team, pay = listed([each.describe() for each in self.team]), _PAY[self.pay] if self.pay else ""
        return f"{self.statement} The parts are these. {parts} The team is {team}. {pay}".strip()


class Appointed(Event):
    name: str
    instructions: str
    tools: tuple[tuple[str, str], ...]
    """Each with what it does."""

    def describe(self) -> str:
        return f"{self.name} has the tools: {', '.join(dict(self.tools)) or 'none'}. {self.instructions}".strip()


class Spawned(Event):
    """A fresh start, with nothing in context but the task and the role."""

    actor: str
    name: str
    role: str
    throwaway: bool = False
    """True for a worker, of whom nothing is kept after its job."""

    def describe(self) -> str:
        return f"{self.actor} takes {self.name} on{f' as {quoted(self.role)}' if self.role else ''}."


class Hired(Event):
    """A spare seat becomes a lasting teammate. It is told to nobody, since all are briefed again."""

    actor: str
    name: str
    role: str

    def describe(self) -> str:
        return f"{self.actor} hires {self.name} as a lasting teammate, with the role {verbatim(self.role)}"


class Said(Event):
    """A question to the user, or the user's answer."""

    actor: str
    to: str
    words: str

    def describe(self) -> str:
        return f"{self.actor} to {self.to}: {verbatim(self.words)}"


class Envelope(Event):
    """A message, which is told to its receiver when it is applied."""

    actor: str
    to: str
    purpose: Purpose
    body: Handoff
    number: int = 0
    """Counted between these two alone."""
    reply_to: int | None = None
    topic: str | None = None
    depth: int = 0

    def describe(self) -> str:
        topic = f" on {self.topic}" if self.topic else ""
        return f"{self.actor} to {self.to}, {self.purpose}{topic}: {self.body.describe()}"


class DeadLetter(Event):
    letter: Envelope
    reason: str
    fate: Literal["dropped", "retry", "degrade", "alert"]

    def describe(self) -> str:
        letter = self.letter
        return f"A {letter.purpose} message from {letter.actor} to {letter.to} is dead: {self.reason}."


class Alerted(Event):
    sender: str
    receiver: str

    def describe(self) -> str:
        return f"Alert: a message from {self.sender} did not reach {self.receiver}."


class Began(Event):
    """A job that came in no message."""

    actor: str
    job: Handoff

    def describe(self) -> str:
        return f"{self.actor} begins: {self.job.describe()}"


class Shown(Event):
    actor: str
    path: str
    version: int
    lines: tuple[str, ...]
    start: int = 0
    remaining: int = 0
    """How many of the file's characters come before and after those shown."""

    def describe(self) -> str:
        text = "\n".join(self.lines)
        start = f" from character {self.start}" if self.start else ""
        rest = f" {self.remaining} more characters follow, at start {self.start + len(text)}." if self.remaining else ""
        return f"{self.actor} reads {quoted(self.path)}{start}: {verbatim(text)}{rest}"


class Used(Event):
    actor: str
    tool: str
    given: str
    result: str

    def describe(self) -> str:
        return f"{self.actor} uses {self.tool} on {verbatim(self.given)}: {verbatim(self.result)}"


class Refused(Used):
    def describe(self) -> str:
        return f"{self.actor} cannot use {self.tool} on {quoted(self.given)}: {self.result}."


class Wrote(Event):
    """What a member wrote. In an edit, `text` has taken the place of `old`."""

    actor: str
    path: str
    text: str
    old: str | None
    result: str

    def describe(self) -> str:
        how = "writes" if self.old is None else f"replaces {verbatim(self.old)} with" if self.old else "appends"
        return f"In {quoted(self.path)}, {self.actor} {how} {verbatim(self.text)}: {self.result}."


class Saved(Event):
    """A new version of a shared file, which has no text if it was deleted. It is told to nobody."""

    path: str
    text: str | None

    def describe(self) -> str:
        return f"{quoted(self.path)} is {'deleted' if self.text is None else 'saved'}."


class Answered(Event):
    actor: str
    findings: tuple[Finding, ...]

    def describe(self) -> str:
        return f"{self.actor} answers {'; '.join(f'{each.part}: {verbatim(each.answer)}' for each in self.findings)}"


class Idled(Event):
    """The warning before the last turn of a job that is getting nowhere."""

    actor: str
    turns: int

    def describe(self) -> str:
        return (
            f"{self.actor} has had no new answered part, and no new result from tools that all worked, "
            f"for {self.turns} turns. Without one, the next turn is the last of this job."
        )


class Checked(Event):
    faults: tuple[Fault, ...]

    def describe(self) -> str:
        return " ".join(each.describe() for each in self.faults) or "The checker finds no fault."


class Chose(Event):
    actor: str
    what: str
    choice: str | int

    def describe(self) -> str:
        return f"{self.actor}'s choice ({self.what}) is {self.choice}."


class Ruled(Event):
    """A step of a pattern's procedure, such as a roll-back, a cull or an award."""

    what: str
    who: tuple[str, ...] = ()

    def describe(self) -> str:
        return f"{self.what[0].upper()}{self.what[1:]}{': ' if self.who else ''}{listed(self.who)}."


class HandedIn(Event):
    findings: tuple[Finding, ...]
    score: float | None
    pay: tuple[tuple[str, float], ...]
    rejected: tuple[Fault, ...] = ()
    """Work that was sent back and never mended, and so is not handed in."""

    def describe(self) -> str:
        answers = "; ".join(f"{each.part}: {verbatim(each.answer)}" for each in self.findings) or "nothing"
        score = [] if self.score is None else [f"It scores {self.score:.0%}."]
        return " ".join([f"The team hands in {answers}.", *score, *(each.describe() for each in self.rejected)])
