"""What people in the lab are told, and what is recorded for the experimenter alone."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field

from townsfolk.agents.wording import spaced
from townsfolk.sim.asks import Ask
from townsfolk.sim.events import Event
from townsfolk.sim.values import Line
from townsfolk.text.words import listed, quoted
from townsfolk.worlds.lab.actions import Answer, Moment, Prompt, Words
from townsfolk.worlds.lab.formulas import Datum, as_text, in_order
from townsfolk.worlds.lab.phases import Phase

Label = Annotated[str, Field(exclude_if=lambda label: not label)]
"""What people know a variable as, if not by its name."""


class InRound(Event):
    at: Moment


class Instructed(InRound):
    """The instructions and the role's brief. They are told again whenever their text changes."""

    pinned = True
    text: str

    def describe(self) -> str:
        return self.text


class Informed(InRound):
    text: str

    def describe(self) -> str:
        return self.at.before(self.text)


class Said(InRound):
    actor: str
    words: Line

    def describe(self) -> str:
        return self.at.before(f"{self.actor} said: {quoted(self.words)}")


class Answered(InRound):
    """Told only to the one who answered."""

    actor: str
    variable: str
    question: str
    answer: Datum
    label: Label = ""
    is_words: bool = False
    options: tuple[int | str, ...] = ()
    """In the order in which they were offered."""
    others: tuple[Datum, ...] = ()
    """With a number for each other member: what was shown of each."""

    @classmethod
    def of(cls, actor: str, phase: Phase, ask: Ask[Answer], action: Answer) -> Self:
        prompt = ask.about
        assert isinstance(prompt, Prompt)
        asked: dict[str, Any] = {
            "options": ask.options.get("option", ()),
            "others": prompt.others,
            "question": prompt.text,
            "variable": phase.variable,
            "label": phase.label,
        }
        return cls(at=prompt.at, actor=actor, answer=action.value, is_words=ask.action is Words, **asked)

    def describe(self) -> str:
        return self.at.before(self.in_words(self.actor, f"{self.actor}'s"))

    def in_words(self, who: str, whose: str) -> str:
        answer, name = (
            quoted(str(self.answer)) if self.is_words else as_text(self.answer),
            self.label or spaced(self.variable),
        )
        if self.others:
            return f"{who} gave these {name}: {answer}, to those with {as_text(self.others)} in that order"
        return f"{whose} {name}: {answer}"


class Shown(InRound):
    """Other people's answers. Without names they are sorted, so that their order tells nothing."""

    variable: str
    answers: tuple[Datum, ...]
    label: Label = ""
    names: tuple[str, ...] = ()

    @classmethod
    def of(cls, at: Moment, phase: Phase, answers: Mapping[str, Datum], **more: Any) -> Self:
        named = phase.shows_names
        names = tuple(sorted(answers)) if named else ()
        shown = [answers[name] for name in names] if named else in_order(answers.values())
        return cls(at=at, variable=phase.variable, label=phase.label, answers=tuple(shown), names=names, **more)

    def describe(self) -> str:
        name = self.label or spaced(self.variable)
        what = f"The {name} of each of the others" if self.answers[1:] else f"The other's {name}"
        return self.at.before(f"{what}: {self._listed()}")

    def _listed(self) -> str:
        if self.names:
            return listed([f"{as_text(each)} ({name})" for name, each in zip(self.names, self.answers, strict=True)])
        return as_text(self.answers)


class Counted(Shown):
    """The ballots of a vote, one's own among them."""

    result: Datum | None

    def describe(self) -> str:
        counts = listed([f"{self.answers.count(each)} for {each}" for each in dict.fromkeys(self.answers)])
        ballots = f" The votes were {self._listed()}." if self.names else ""
        outcome = "Nothing was decided" if self.result is None else f"The result is {self.result}"
        return self.at.before(f"The count: {counts}. {outcome}.{ballots}")


class Grouped(InRound):
    """Who plays with whom in a round. It is told to nobody."""

    groups: tuple[tuple[str, ...], ...]
    roles: tuple[tuple[str, str], ...]

    def describe(self) -> str:
        return self.at.before(f"The groups: {'; '.join(map(listed, self.groups))}.")


class Recorded(InRound):
    """One person's variables at the end of a round. It is told to nobody."""

    person: str
    group: int
    variables: tuple[tuple[str, Datum], ...]

    def describe(self) -> str:
        values = ", ".join(f"{name} {as_text(value) or 'none'}" for name, value in self.variables)
        return self.at.before(f"{self.person} has {values}.")
