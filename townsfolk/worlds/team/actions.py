"""What a member of a team is asked for."""

from functools import cache
from typing import Annotated, Any

from pydantic import Field, create_model

from townsfolk.sim.asks import Action
from townsfolk.sim.tools import Browse, CallMcp, Run
from townsfolk.sim.values import Line, Text, Value
from townsfolk.text.words import one_line
from townsfolk.worlds.team.handoffs import Handoff

FINISH = "finish"
_MOST_CALLS = 8
"""Of one tool in one turn."""
_MOST_PARTS = 250

Words = Annotated[Text, Field(max_length=8000)]
Document = Annotated[Text, Field(max_length=30_000)]
Path = Annotated[str, Field(max_length=300)]


class Tool(Value):
    """A user's tool: its fields are its arguments, and its docstring is what agents are told of it."""

    def use(self) -> str:
        """The result, which must follow from the fields alone, or the run will not repeat."""
        raise NotImplementedError(f"{type(self).__name__} must define use()")


class Read(Value):
    """Shows a file, from the character `start` (0) if it is long; or lists a folder, such as "/"."""

    path: Path
    start: int = Field(default=0, ge=0)


class Write(Value):
    """Saves exactly this text as a file under /shared/ (the team's) or /private/ (your scratch space).

    To replace a file, you must have read or written its latest version.
    """

    path: Path
    text: Document


class Edit(Value):
    """Replaces `old`, which must occur exactly once in the file, with `new`. If `old` is empty, it appends."""

    path: Path
    old: Document
    new: Document


class Delete(Value):
    """Deletes a file whose latest version you have read or written."""

    path: Path


class Calculate(Value):
    """Works out numbers with + - * / % ^, brackets, pi, and sqrt, log, log10, exp, abs, round, min, max, sum, mean,
    median and stdev, as in round(100 * ((9 / 4) ^ (1 / 2) - 1), 1) or mean(2, 4, 9).
    """

    expression: Annotated[Line, Field(max_length=1000)]


class AskUser(Value):
    """Puts a question to the user who set the task, and gives you the answer."""

    question: Words


class CallIn(Value):
    """Gives a teammate a job, of which it knows only what you write. You work on meanwhile, and get its report."""

    teammate: str
    task: Words


class Mail(Value):
    """Sends words to a teammate, who sees them at its next turn. One who has no job is woken, and reports to you."""

    teammate: str
    words: Words


class Spawn(Value):
    """Starts a throwaway worker with a clean context and the `tools` that you name from your own, such as "read".

    It knows only the team's task and what you write. You work on meanwhile, and get only its report.
    """

    task: Words
    tools: tuple[Annotated[str, Field(max_length=60)], ...] = Field(default=(), max_length=20)


class Hire(Value):
    """Takes on a lasting teammate with a role and a first job. It keeps its context, and you reach it by mail."""

    role: Words
    task: Words


class Answer(Value):
    part: str = Field(description="Which part do you answer?")
    answer: Document = Field(description="What is your answer?")
    confidence: int = Field(default=50, ge=0, le=100, description="How sure are you, from 0 to 100?")


class SendBack(Value):
    faulty_part: str = Field(description="Which part do you send back?")
    reason: Words = Field(description="What must be mended?")


def _calls(description: str) -> Any:
    return Field(default=(), max_length=_MOST_CALLS, description=description)


class Work(Action):
    """One turn at a job. Tools are used in the order of these fields. Answers stand until they are replaced."""

    write: tuple[Write, ...] = _calls("Save a file.")
    edit: tuple[Edit, ...] = _calls("Change a passage of a file.")
    delete: tuple[Delete, ...] = _calls("Delete a file.")
    run: tuple[Run, ...] = _calls("Run a command in the sandbox.")
    read: tuple[Read, ...] = _calls("Read a file, or list a folder.")
    calculate: tuple[Calculate, ...] = _calls("Work out arithmetic.")
    browse: tuple[Browse, ...] = _calls("Use the browser.")
    mcp: tuple[CallMcp, ...] = _calls("Use a server's tool.")
    mail: tuple[Mail, ...] = _calls("Write to a teammate.")
    call_in: tuple[CallIn, ...] = _calls("Give a teammate a job.")
    spawn: tuple[Spawn, ...] = _calls("Start a throwaway worker.")
    hire: tuple[Hire, ...] = _calls("Take on a lasting teammate.")
    ask_user: tuple[AskUser, ...] = _calls("Ask the user a question.")
    answers: tuple[Answer, ...] = Field(default=(), max_length=_MOST_PARTS, description="Answer a part.")
    send_back: tuple[SendBack, ...] = Field(default=(), max_length=_MOST_PARTS, description="Reject another's work.")
    found: bool = Field(default=False, description="Have you found what makes the other parts needless?")
    words: Words = Field(default="", description="What do you tell whoever gets your report?")
    done: bool = Field(default=True, description="Are you done with this job?")


def tools_in(work: type[Action]) -> list[str]:
    """The fields of a kind of `Work` that are calls of tools."""
    return [name for name in work.model_fields if name not in ("answers", "send_back", "found", "words", "done")]


@cache
def work_with(tools: tuple[type[Tool], ...]) -> type[Work]:
    """`Work`, with a field for each of a user's tools."""
    fields: dict[str, Any] = {
        each.__name__.lower(): (tuple[each, ...], _calls(_about(each)))  # type: ignore[valid-type]
        for each in tools
    }
    return create_model("Work", __base__=Work, **fields) if tools else Work


def _about(tool: type[Tool]) -> str:
    return one_line(tool.__doc__ or "") or f"Use {tool.__name__}."


class AtWork(Value):
    job: Handoff
    answered: tuple[str, ...]
    turns_left: int
    lacking: tuple[str, ...] = ()
    """The fields of `Work` that could come to nothing in this job."""
    helpers: tuple[str, ...] = ()
    """Those whose reports the member is still to get."""


class Query(Value):
    """A member's question to the user."""

    asker: str
    question: str


class Reply(Action):
    words: Words = Field(default="", description="What do you answer?")


class NewPart(Value):
    name: Annotated[Line, Field(min_length=1, max_length=40)] = Field(description="What is the part called?")
    text: Words = Field(description="What is to be done in it?")
    needs: tuple[str, ...] = Field(default=(), max_length=20, description="Which earlier part does it build on?")


class Split(Action):
    """The parts into which a lead splits a task. With none, it stays whole."""

    parts: tuple[NewPart, ...] = Field(default=(), max_length=20, description="Split the task into parts.")


class Choose(Action):
    choice: str | int = Field(description="What do you choose?")


class Decision(Value):
    what: str
    text: str
    state: Handoff = Handoff()


class Assignment(Value):
    teammate: str = Field(description="Whom do you take on?")
    parts: tuple[str, ...] = Field(max_length=_MOST_PARTS, description="For which part?")
    role: Annotated[Line, Field(max_length=1000)] = Field(default="", description="In what role?")


class Delegate(Action):
    """Who is to do which parts."""

    assignments: tuple[Assignment, ...] = Field(default=(), max_length=50)


class Staffing(Value):
    statuses: tuple[tuple[str, str], ...]
    """How each teammate's last job ended."""
