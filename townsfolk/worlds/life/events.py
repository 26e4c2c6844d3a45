"""What is told in a life."""

from townsfolk.agents.speech import speech_text
from townsfolk.sim.events import Event
from townsfolk.text.words import listed, quoted

GENERAL, DIARY = "general", "diary"
"""The file that is always before a person, and the one under which the weeks are written up."""
VALUES = ("mood", "material", "social", "esteem", "vitality")
"""How a person is, each out of 100."""


class Opened(Event):
    place: str
    pastimes: tuple[tuple[str, str, str, bool], ...]
    """Each with its kind, what it is good for, and whether it teaches."""
    jobs: tuple[tuple[str, int, int], ...]
    """Each with its income, and the skill that it needs."""

    def describe(self) -> str:
        pastimes = "; ".join(
            f"{name} ({kind}, good for {good_for}{', and adds skill' if teaches else ''})"
            for name, kind, good_for, teaches in self.pastimes
        )
        jobs = "; ".join(f"{name} ({income} a week, for skill {skill} or more)" for name, income, skill in self.jobs)
        return f"{self.place} The pastimes: {pastimes}. The jobs: {jobs}."


class Standing(Event):
    """At the start, and at the end of each week."""

    name: str
    year: int
    week: int
    mood: float
    material: float
    social: float
    esteem: float
    vitality: float
    savings: int
    skill: int
    job: str

    def describe(self) -> str:
        values = ", ".join(f"{name} {getattr(self, name):.0f}" for name in VALUES)
        return f"{self.name} is {self.job}, with {self.savings} saved and skill {self.skill}; out of 100: {values}."


class Happened(Event):
    text: str

    def describe(self) -> str:
        return f"This week: {quoted(self.text)}"


class Said(Event):
    actor: str
    to: str
    words: str

    def describe(self) -> str:
        return speech_text(self.actor, [self.to], self.words)


class Invited(Event):
    actor: str
    to: str
    day: int
    pastime: str
    words: str

    def describe(self) -> str:
        words = f" {quoted(self.words)}" if self.words else ""
        return f"{self.actor} invites {self.to} to {self.pastime} on day {self.day}.{words}"


class Answered(Event):
    actor: str
    to: str
    day: int
    answer: str

    def describe(self) -> str:
        return f"{self.actor} {self.answer} day {self.day} with {self.to}."


class Did(Event):
    people: tuple[str, ...]
    pastime: str
    kind_of: str
    text: str

    def describe(self) -> str:
        outcome = f" {quoted(self.text)}" if self.text else ""
        return f"{listed(self.people)}: {self.pastime}.{outcome}"


class Filed(Event):
    """One of an agent's own files, as it is read or has been written."""

    name: str
    file: str
    text: str
    written: bool

    def describe(self) -> str:
        verb = "writes in" if self.written else "reads"
        return f"{self.name} {verb} the file {quoted(self.file)}: {quoted(self.text)}"


class Refused(Event):
    name: str
    reason: str

    def describe(self) -> str:
        return f"{self.name} cannot: {self.reason}."


class Profiled(Event):
    name: str
    text: str

    def describe(self) -> str:
        return f"{self.name} now says of themselves: {quoted(self.text)}"


class Ruled(Event):
    name: str
    job: str
    hired: bool

    def describe(self) -> str:
        return f"{self.name} {'is now' if self.hired else 'is turned down as'} {self.job}."


class Rewarded(Event):
    """Told to nobody. For each person: the social, subjective, economic and life reward."""

    year: int
    rewards: tuple[tuple[str, float, float, float, float], ...]

    def describe(self) -> str:
        return f"Year {self.year} is over. The best life was {max(self.rewards, key=lambda each: each[-1])[0]}'s."
