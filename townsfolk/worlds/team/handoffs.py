"""What passes between a team's members."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, Self

from townsfolk.sim.values import Value
from townsfolk.text.words import fold, quoted, verbatim


class Part(Value):
    """One question of a task."""

    name: str
    text: str
    needs: tuple[str, ...] = ()
    """The parts whose answers it builds on."""
    tool: str | None = None
    """The one without which it cannot be done."""


class Finding(Value):
    part: str
    answer: str
    by: str
    confidence: int = 50
    found: bool = False
    """Whether its author holds that it makes the other parts needless."""


class Note(Value):
    by: str
    words: str


class Fault(Value):
    """What the task's checker, or the member who sends it back, has against an answer."""

    part: str
    answer: str
    reason: str
    by: str | None = None

    def describe(self) -> str:
        who = f"{self.by} sends back" if self.by else "The checker rejects"
        return f"{who} {self.part}, which was {verbatim(self.answer)}, because: {verbatim(self.reason)}"


class Handoff(Value):
    """A job, or the report on one. It is all that its receiver learns of the sender's work."""

    task: str = ""
    parts: tuple[str, ...] = ()
    facts: tuple[Finding, ...] = ()
    """Confirmed, and to be built on."""
    drafts: tuple[Finding, ...] = ()
    """Offered. In a report these are its answers."""
    notes: tuple[Note, ...] = ()
    faults: tuple[Fault, ...] = ()
    files: tuple[str, ...] = ()
    returnable: tuple[str, ...] = ()
    """The parts whose answers its receiver may send back."""

    @property
    def answers(self) -> dict[str, str]:
        """The answers in its facts and drafts, by part."""
        return {each.part: each.answer for each in (*self.facts, *self.drafts)}

    @property
    def sent_back(self) -> tuple[Fault, ...]:
        """The faults that a member, and not the checker, has found."""
        return tuple(each for each in self.faults if each.by)

    def but(self, **changes: Any) -> Self:
        """A copy with the `changes` made to its fields."""
        return type(self)(**{**dict(self), **changes})

    def after(self, *reports: "Handoff") -> Self:
        """A copy with what the `reports` add: their notes and files, and each author's latest draft of each part."""
        everything: tuple[Handoff, ...] = (self, *reports)
        drafts = {(each.part, each.by): each for one in everything for each in one.drafts}
        notes = {each.by: each for one in everything for each in one.notes}
        files = dict.fromkeys(path for one in everything for path in one.files)
        return self.but(drafts=tuple(drafts.values()), notes=tuple(notes.values()), files=tuple(files))

    def revised(self, report: "Handoff") -> Self:
        """Like `after`, but the answers in `report` replace everyone's."""
        return self.but(drafts=[each for each in self.drafts if each.part not in report.answers]).after(report)

    def settled(self) -> Self:
        """A copy with one draft of each part: the answer that most give, in a tie the surest, and then the first."""
        by_part: defaultdict[str, list[Finding]] = defaultdict(list)
        for each in self.drafts:
            by_part[each.part].append(each)
        return self.but(drafts=tuple(map(_most_given, by_part.values())))

    def is_unanimous(self, members: Iterable[str]) -> bool:
        """Whether each of them has answered, and no part has two answers."""
        answers = {(each.part, fold(each.answer)) for each in self.drafts}
        return set(members) <= {each.by for each in self.drafts} and len(answers) == len(dict(answers))

    def describe(self) -> str:
        lines = [self.task, f"Parts: {', '.join(self.parts)}." if self.parts else ""]
        lines += [f"{each.by} has done {each.part}: {verbatim(each.answer)}." for each in self.facts]
        lines += [
            f"{each.by}'s answer to {each.part} ({each.confidence}% sure): {verbatim(each.answer)}."
            for each in self.drafts
        ]
        lines += [f"{each.by} says: {verbatim(each.words)}" for each in self.notes]
        files = map(quoted, self.files)
        lines += [*(each.describe() for each in self.faults), f"Files: {', '.join(files)}." if self.files else ""]
        return " ".join(filter(None, lines)) or "Nothing."


def _most_given(drafts: list[Finding]) -> Finding:
    votes = Counter(fold(each.answer) for each in drafts)
    return max(drafts, key=lambda each: (votes[fold(each.answer)], each.confidence))
