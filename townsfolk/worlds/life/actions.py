"""What is asked of a person, and of the narrator."""

from typing import Annotated

from pydantic import Field

from townsfolk.sim.asks import Action
from townsfolk.sim.values import Line, Value
from townsfolk.worlds.life.settings import DAYS, STANDARDS, Standard

Words = Annotated[Line, Field(max_length=600)]

_COSTS = ", ".join(f"{standard} {cost}" for standard, (cost, _) in STANDARDS.items())


class Plan(Action):
    standard: Standard = Field(description=f"How do you live this week? The costs: {_COSTS}.")
    days: tuple[str, ...] = Field(min_length=DAYS, max_length=DAYS, description="What do you do with the day?")


class Invitation(Value):
    to: str = Field(description="Whom do you invite?")
    day: int = Field(description="For which day?")
    pastime: str = Field(description="To what?")
    words: Words = Field(default="", description="What do you say?")


class Message(Value):
    to: str = Field(description="To whom?")
    words: Words = Field(description="What do you write?")


class Contact(Action):
    """An invitation that is not accepted in the next round is declined."""

    invitations: tuple[Invitation, ...] = Field(default=(), max_length=2, description="Invite someone.")
    accept: tuple[str, ...] = Field(default=(), max_length=DAYS, description="Whose invitation do you accept?")
    cancel: tuple[int, ...] = Field(default=(), max_length=DAYS, description="Which day do you call off?")
    messages: tuple[Message, ...] = Field(default=(), max_length=2, description="Send a message.")


class Diary(Value):
    """What is fixed for the week, by day, and who is waiting for an answer."""

    round: int
    fixed: tuple[tuple[int, str], ...]
    waiting: tuple[tuple[str, int], ...]


class Say(Action):
    words: Words = Field(default="", description="What do you say?")


class Company(Value):
    pastime: str
    other: str
    turn: int


class Browse(Action):
    read: tuple[str, ...] = Field(default=(), max_length=4, description="Which of your files do you read?")


class Note(Value):
    file: Annotated[str, Field(min_length=1, max_length=80)]
    text: Words


class Review(Action):
    diary: Words = Field(default="", description="What do you write in your diary?")
    notes: tuple[Note, ...] = Field(
        default=(), max_length=4, description="You can begin a file, or replace one that you have just read."
    )


class YearEnd(Action):
    """The two rankings are private, with the first first."""

    liked: tuple[str, ...] = Field(default=(), max_length=20, description="Whom do you like? Begin with the dearest.")
    respected: tuple[str, ...] = Field(
        default=(), max_length=20, description="Whom do you respect? Begin with the highest."
    )
    apply: str | None = Field(default=None, description="For which job do you apply?")
    profile: Words = Field(default="", description="How do you describe yourself now?")


class Scene(Value):
    """An activity, as the narrator is shown it."""

    people: tuple[str, ...]
    pastime: str
    kind_of: str
    good_for: str
    vitality: int
    """The least among them."""
    lines: tuple[str, ...] = ()


class Scenes(Value):
    scenes: tuple[Scene, ...]
    most_change: int
    """To any one value, up or down."""


class Outcome(Value):
    scene: int
    feasible: bool = True
    mood: int = 0
    social: int = 0
    esteem: int = 0
    vitality: int = 0
    text: Words = ""


class Narration(Action):
    outcomes: tuple[Outcome, ...] = Field(default=(), max_length=50)


class Happening(Action):
    text: Words = ""


class Applications(Value):
    job: str
    places: int
    applicants: tuple[tuple[str, int], ...]
    """Each with their skill."""


class Hiring(Action):
    hired: tuple[str, ...] = Field(default=(), max_length=1000)
