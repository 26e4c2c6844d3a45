"""What a member of a team is asked for."""

from functools import cache
from typing import Annotated, Any

from pydantic import Field, create_model

from townsfolk.sim.asks import Action
from townsfolk.sim.values import Line, Value
from townsfolk.text.words import one_line
from townsfolk.worlds.team.handoffs import Handoff

MOST_CALLS = 8
"""Of one tool in one turn."""
FINISH = "finish"

Words = Annotated[Line, Field(max_length=4000)]
Short = Annotated[Line, Field(max_length=300)]


class Tool(Value):
    """A user's tool: its fields are its arguments, and its docstring is what agents are told of it."""

    def use(self) -> str:
        """The result, which must follow from the fields alone, or the run will not repeat."""
        raise NotImplementedError(f"{type(self).__name__} must define use()")


class Read(Value):
    """Shows a file and its version. /builtin/handbook says how files work."""

    path: Annotated[str, Field(max_length=200)]


class Write(Value):
    """Replaces a file under /private/ or /shared/. Give the version that you read, or 0 for a new file."""

    path: Annotated[str, Field(max_length=200)]
    version: int = Field(ge=0)
    lines: tuple[Words, ...] = Field(max_length=200)


class Calculate(Value):
    """Works out arithmetic, such as (7 - 2) / 4."""

    expression: Short


class AskUser(Value):
    """Asks the user about one part."""

    part: str


class CallIn(Value):
    """Has a teammate do one part, and waits for the answer."""

    teammate: str
    part: str


class Answer(Value):
    part: str = Field(description="Which part do you answer?")
    answer: Words = Field(description="What is your answer?")
    confidence: int = Field(default=50, ge=0, le=100, description="How sure are you, from 0 to 100?")


class Work(Action):
    """One turn at a job. Answers stand until they are replaced."""

    read: tuple[Read, ...] = Field(default=(), max_length=MOST_CALLS, description="Read a file.")
    write: tuple[Write, ...] = Field(default=(), max_length=MOST_CALLS, description="Replace a file.")
    calculate: tuple[Calculate, ...] = Field(default=(), max_length=MOST_CALLS, description="Work out arithmetic.")
    ask_user: tuple[AskUser, ...] = Field(default=(), max_length=MOST_CALLS, description="Ask the user about a part.")
    call_in: tuple[CallIn, ...] = Field(default=(), max_length=MOST_CALLS, description="Have a teammate do a part.")
    answers: tuple[Answer, ...] = Field(default=(), max_length=32, description="Answer a part.")
    words: Words = Field(default="", description="What do you tell whoever gets your report?")
    done: bool = Field(default=True, description="Are you done with this job?")


def tools_in(work: type[Action]) -> list[str]:
    """The fields of a kind of `Work` that are calls of tools."""
    return [name for name in work.model_fields if name not in ("answers", "words", "done")]


@cache
def work_with(tools: tuple[type[Tool], ...]) -> type[Work]:
    """`Work`, with a field for each of a user's tools."""
    fields: dict[str, Any] = {
        each.__name__.lower(): (tuple[each, ...], Field(default=(), max_length=MOST_CALLS, description=_about(each)))  # type: ignore[valid-type]
        for each in tools
    }
    return create_model("Work", __base__=Work, **fields) if tools else Work


def _about(tool: type[Tool]) -> str:
    return one_line(tool.__doc__ or "") or f"Use {tool.__name__}."


class AtWork(Value):
    job: Handoff
    answered: tuple[str, ...]
    turns_left: int


class Choose(Action):
    choice: str | int = Field(description="What do you choose?")


class Decision(Value):
    what: str
    text: str
    state: Handoff = Handoff()


class Assignment(Value):
    teammate: str = Field(description="Whom do you take on?")
    parts: tuple[str, ...] = Field(max_length=32, description="For which part?")
    role: Short = Field(default="", description="In what role?")


class Delegate(Action):
    """Who is to do which parts."""

    assignments: tuple[Assignment, ...] = Field(default=(), max_length=50)


class Staffing(Value):
    statuses: tuple[tuple[str, str], ...]
    """How each teammate's last job ended."""


class Program(Value):
    expression: str
    inputs: tuple[int, ...]


class Outputs(Action):
    """For each input, a number or what went wrong."""

    values: tuple[float | str, ...] = ()
