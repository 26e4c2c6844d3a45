"""A team scenario: its task, its pattern, its roles and their tools."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field

from townsfolk.errors import BadInput, check_known, unknown
from townsfolk.files.validation import Names, Settings, located
from townsfolk.sim.clock import Clock
from townsfolk.sim.values import Line, Text
from townsfolk.text.spelling import all_spelt, spelt
from townsfolk.text.words import fold
from townsfolk.worlds.team.bus_settings import BusSettings, Chance
from townsfolk.worlds.tooling import ToolScenario

Context = Literal["isolated", "shared"]
Pay = Literal["shared", "competitive", "mixed"]
Prose = Annotated[Text, Field(max_length=20_000)]
PartName = Annotated[str, Field(pattern=r"^[\w-]{1,60}$")]

GENERATED = ("decision", "search", "translation", "figures")
ON_THE_WEB = ("sites", "form")
TASKS = (*GENERATED, *ON_THE_WEB, "markdown", "own")
RETIRED = ("essay", "code")
"""Tasks that only stored runs have."""
TASK_TOOLS: dict[str, tuple[str, ...]] = {"sites": ("browse",), "form": ("browse", "ask_user")}
"""The tools that a generated task needs, of those that are not always offered."""
PATTERNS = (
    *("single", "callin", "pipeline", "handoff", "vote", "review", "debate", "consensus", "brainstorm", "panel"),
    *("groupchat", "manager", "hierarchy", "pool", "blackboard", "topk", "contract"),
)
TOOLS = ("write", "run", "read", "calculate", "browse", "ask_user", "call_in", "mail", "spawn", "hire")
GRADER, USER, CHECKER = "Grader", "User", "Checker"
HIDDEN = "/checker/"
ROLE_NOTE = "role.md"
"""The note that holds a hired teammate's role, with which it is there again in a later run."""
_RESERVED = ("edit", "delete", "mcp", "answers", "send_back", "found", "words", "done", "thought")
_NAMES = "Ada Bram Cleo Dev Esme Finn Gita Hugo Iris Jude Kira Leo Mina Noel Orla Piet Quin Rosa Saul Tess"


class Role(Settings):
    about: Annotated[Line, Field(max_length=300)] = ""
    """Told to the whole team."""
    instructions: Prose = ""
    """Told to this role alone."""
    tools: tuple[str, ...] | None = None
    """Unset: all that the scenario offers."""
    context: Context | None = None
    parts: tuple[str, ...] = ()
    """Those of the task that are its own, where a pattern deals them out."""
    subscribes: tuple[str, ...] = ()
    ticks: int = Field(default=0, ge=0, le=100_000)
    """The least that a job takes it."""
    error: Chance | None = None
    pattern: str | None = None
    members: tuple[str, ...] = ()
    """With these two, the role leads a team of its own, which does its jobs."""


class ProblemSettings(Settings):
    """Each is for the tasks that it names."""

    parts: int = Field(default=6, ge=1, le=16)
    """Directories or sites to search, or chapters to translate."""
    split: bool = True
    """decision: whether each member holds a clue that the others lack."""
    copies: int = Field(default=1, ge=0)
    """search, sites: how many of them list the person."""
    down: int = Field(default=0, ge=0)
    """sites: how many of the others do not work."""
    planted: bool = True
    """translation: whether the glossary has an error."""
    independent: bool = True
    """translation: whether the checker goes back to the dictionary, or trusts the glossary."""
    into: Annotated[Line, Field(max_length=100)] = ""
    """markdown: the language to translate into."""
    text: Prose = ""
    """own: the task. markdown: further instructions."""
    checker: str | None = None
    """own: `python:module.function`, which scores the last part's answer."""
    limit: int | None = Field(default=None, ge=1)
    """own: the most characters of the last part's answer."""
    one_is_enough: bool = False
    """own: whether one find makes the other parts needless."""
    expect: tuple[str, ...] = ()
    """Only stored runs have it."""


class PartSettings(Settings):
    text: Prose
    needs: Names = ()
    check: Annotated[str, Field(max_length=2000)] = ""
    """A command that passes the part by ending with 0. It runs in the sandbox, on the shared files."""


class TeamScenario(ToolScenario):
    task: str = "decision"
    pattern: str = "manager"
    size: int = Field(default=4, ge=2, le=20)
    """Unless there are roles."""
    roles: dict[Annotated[Line, Field(min_length=1, max_length=60)], Role] = Field(default_factory=dict, max_length=50)
    context: Context = "isolated"
    rounds: int = Field(default=3, ge=1, le=50)
    steps: int = Field(default=24, ge=1, le=200)
    """The most turns in one job."""
    patience: int = Field(default=6, ge=2, le=200)
    """The turns in a row that may bring nothing new before a job is ended. The team may waste twice that a member."""
    budget: int | None = Field(default=None, ge=0)
    """Tokens, for the whole team."""
    time_limit: int = Field(default=5000, ge=1, le=500_000)
    checks: bool = True
    """Whether patterns can have answers checked by the task's own checker."""
    stages: tuple[str | tuple[str, ...], ...] = ()
    parallel: bool = True
    span: int = Field(default=2, ge=1)
    keep: int = Field(default=2, ge=1)
    merge: bool = False
    """Whether members write to working copies, which are merged when a job ends, in place of locking."""
    pay: Pay = "shared"
    trust: bool = False
    """Whether agents keep track of how reliable each teammate is."""
    error: Chance = 0.1
    """The chance that a rule player gets a part wrong."""
    problem: ProblemSettings = ProblemSettings()
    bus: BusSettings = BusSettings()
    parts: dict[PartName, PartSettings] = Field(default_factory=dict, max_length=100)
    """Of the user's own task. With none it has one, which a manager may split."""
    user: Prose = ""
    """What the user wants and knows, which is told to the user's seat alone."""
    user_ticks: int = Field(default=4, ge=1, le=1000)
    """How long the user takes to answer."""
    spares: int = Field(default=0, ge=0, le=20)
    """Seats for the workers and teammates whom members take on."""
    files: dict[str, str] = Field(default_factory=dict)
    """Texts by path, under /mounted or /builtin; or under /checker, which only a part's `check` sees."""
    mount: dict[str, str] = Field(default_factory=dict)
    """In a scenario's file a folder, and once it is resolved its texts by path. It appears as /mounted."""
    tools: tuple[str, ...] = ()
    """The user's own, as `python:module.Class`."""
    grader: bool = False
    run_code: bool = False
    """Whether roles that list no tools get `run`."""

    @classmethod
    def for_cast(cls, names: tuple[str, ...]) -> dict[str, object]:
        return {"size": len(names)}

    @property
    def roster(self) -> dict[str, Role]:
        return self.roles or dict.fromkeys(self.personas or _NAMES.split()[: self.size], Role())

    @property
    def staff(self) -> dict[str, Role]:
        """Those who take part. The baseline is the first alone, with every tool, and no instructions for a part."""
        if self.pattern != "single":
            return self.roster
        name, role = next(iter(self.roster.items()))
        instructions = role.instructions if len(self.roster) == 1 else ""
        return {name: Role(instructions=instructions, ticks=role.ticks, error=role.error)}

    @property
    def members(self) -> tuple[str, ...]:
        """Those of the outermost team, whose first leads it."""
        inner = {name for role in self.staff.values() for name in role.members}
        return tuple(name for name in self.staff if name not in inner)

    @property
    def spare_seats(self) -> tuple[str, ...]:
        return () if self.pattern == "single" else tuple(f"Helper {number + 1}" for number in range(self.spares))

    @property
    def has_user(self) -> bool:
        return self.task in ("markdown", "own") or "ask_user" in self.offered_tools

    @property
    def cast(self) -> tuple[str, ...]:
        return (*self.staff, *self.spare_seats, *([USER] if self.has_user else []), *([GRADER] if self.grader else []))

    @property
    def clock(self) -> Clock:
        return Clock(datetime(2025, 1, 6, 9), 60)

    @property
    def tool_names(self) -> tuple[str, ...]:
        """All that a role may list."""
        return (*TOOLS, *self.mcp, *self.own_tool_names)

    @property
    def own_tool_names(self) -> tuple[str, ...]:
        return tuple(each.rpartition(".")[2].lower() for each in self.tools)

    @property
    def offered_tools(self) -> tuple[str, ...]:
        """What a role gets if it lists none. Members write to each other only where the pattern leaves that to them."""
        needed = TASK_TOOLS.get(self.task, ())
        wanted = {*needed, *(tool for role in self.roles.values() for tool in role.tools or ())}
        conditions = {
            "ask_user": self.user or USER in self.seats or "ask_user" in needed,
            "run": self.run_code or "run" in wanted,
            "browse": self.browser.sites or "browse" in wanted,
            "call_in": self.pattern == "callin",
            "mail": self.pattern == "callin" or self.spare_seats,
            "spawn": self.spare_seats,
            "hire": self.spare_seats,
        }
        return tuple(name for name in self.tool_names if conditions.get(name, True))

    def tools_of(self, seat: str) -> tuple[str, ...]:
        own = self.staff.get(seat, Role()).tools
        return self.offered_tools if own is None else own

    def outside_tools(self) -> dict[str, tuple[str, ...]]:
        checker = {CHECKER: ("run",)} if any(part.check for part in self.parts.values()) else {}
        return {name: self.tools_of(name) for name in (*self.staff, *self.spare_seats)} | checker

    def goes_on_without(self, seat: str) -> bool:
        return seat == USER

    def households(self) -> dict[str, str]:
        return {name: home for name, home in super().households().items() if name in self.staff}

    def notes_of(self, seat: str) -> dict[str, str]:
        return {} if seat in (USER, GRADER) else super().notes_of(seat)

    def code(self) -> tuple[str, ...]:
        patterns = [self.pattern, *(role.pattern or "" for role in self.roles.values())]
        return (*self.tools, *filter(None, [self.problem.checker]), *(p for p in patterns if p.startswith("python:")))

    def sharing(self, seat: str) -> tuple[str, ...]:
        """Those who see all that a seat does, itself among them."""
        shared = [name for name, role in self.staff.items() if (role.context or self.context) == "shared"]
        return tuple(shared) if seat in shared else (seat,)

    def respelt(self) -> Self:
        names = tuple(self.roster)
        roles = {
            name: role.model_copy(
                update={
                    "tools": role.tools and all_spelt(role.tools, self.tool_names),
                    "pattern": role.pattern and spelt(role.pattern, PATTERNS),
                    "members": all_spelt(role.members, names),
                }
            )
            for name, role in self.roles.items()
        }
        crashes = tuple(each.model_copy(update={"who": spelt(each.who, names)}) for each in self.bus.crashes)
        update = {
            "task": spelt(self.task, TASKS),
            "pattern": spelt(self.pattern, PATTERNS),
            "roles": roles,
            "stages": tuple(spelt(s, names) if isinstance(s, str) else all_spelt(s, names) for s in self.stages),
            "bus": self.bus.model_copy(update={"crashes": crashes}),
        }
        return super().respelt().model_copy(update=update)

    def check(self, source: str) -> None:
        super().check(source)
        if strays := [name for name in self.personas if name not in self.roster]:
            raise BadInput(f"{source}, cast: the team has {unknown('role', strays[0], self.roster)}")
        with located(source, "task"):
            self._check_task()
        with located(source, "pattern"):
            _require_pattern(self.pattern)
        with located(source, "tools"):
            if bare := [each for each in self.code() if not each.startswith("python:")]:
                raise BadInput(f'"{bare[0]}" must be written as python:module.Name')
            if len({*self.tool_names, *_RESERVED}) < len(self.tool_names) + len(_RESERVED):
                raise BadInput("a class or an MCP server has a name that is taken; rename it")
        for name, role in self.roles.items():
            with located(source, f"roles.{name}"):
                self._check_role(name, role)
        with located(source, "stages"):
            names = [each for stage in self.stages for each in ([stage] if isinstance(stage, str) else stage)]
            for name in names:
                check_known("member", name, tuple(self.roster))
            if () in self.stages or len(set(names)) < len(names):
                raise BadInput("each stage needs a member, and a member can be in only one")
        with located(source, "bus.crashes"):
            for crash in self.bus.crashes:
                check_known("member", crash.who, tuple(self.roster))
        if misplaced := [each for each in self.files if not each.startswith(("/mounted/", "/builtin/", HIDDEN))]:
            raise BadInput(f'{source}, files: "{misplaced[0]}" must begin with /mounted/, /builtin/ or {HIDDEN}')

    def _check_task(self) -> None:
        if self.task not in RETIRED:
            check_known("task", self.task, TASKS)
        if self.task != "markdown" and (self.task == "own") != bool(self.problem.text):
            raise BadInput('problem.text and task = "own" go together')
        if (self.task == "markdown") != bool(self.problem.into):
            raise BadInput('task = "markdown" and a language, such as problem.into = "German", go together')
        if self.parts and self.task != "own":
            raise BadInput(f"{self.task} has its own parts; remove the table parts, or state a task of your own")
        for at, (name, part) in enumerate(self.parts.items()):
            with located(f"parts.{name}.needs"):
                for needed in part.needs:
                    check_known("earlier part", needed, tuple(self.parts)[:at])

    def _check_role(self, name: str, role: Role) -> None:
        if (
            sum(fold(each) == fold(name) for each in (*self.roles, *self.cast[len(self.staff) :], CHECKER, "finish"))
            > 1
        ):
            raise BadInput("that name is taken; choose another")
        for tool in role.tools or ():
            check_known("tool", tool, self.tool_names)
        if bool(role.pattern) != bool(role.members):
            raise BadInput("a role that is a team needs both a pattern and members")
        if role.pattern:
            _require_pattern(role.pattern)
        names = list(self.roles)
        for member in role.members:
            check_known("later role", member, tuple(names[names.index(name) + 1 :]))


def _require_pattern(name: str) -> None:
    if not name.startswith("python:"):
        check_known("pattern", name, PATTERNS)
