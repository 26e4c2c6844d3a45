"""What all of a run's teams share: each seat's context, the budget, the bus, the workspace and the problem."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from townsfolk.judges.base import Judge
from townsfolk.judges.tools import Toolbox
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Event
from townsfolk.sim.processes import Process, Signal, Sleep, Steps
from townsfolk.sim.tools import File, Run
from townsfolk.text.words import verbatim
from townsfolk.worlds.team.actions import Tool, work_with
from townsfolk.worlds.team.events import Appointed, Briefed, Colleague, Envelope, Spawned
from townsfolk.worlds.team.judge.bus import Bus
from townsfolk.worlds.team.judge.manuals import fields_for, manual
from townsfolk.worlds.team.judge.progress import Progress
from townsfolk.worlds.team.judge.tasks.problem import Problem
from townsfolk.worlds.team.judge.workspace import Workspace
from townsfolk.worlds.team.settings import CHECKER, HIDDEN, Role, TeamScenario

A = TypeVar("A", bound=Action)

_CHARACTERS_A_TOKEN = 4


class SharedState:
    def __init__(
        self, judge: Judge[TeamScenario], problem: Problem, workspace: Workspace, tools: tuple[type[Tool], ...]
    ) -> None:
        self.judge, self.problem, self.workspace, self.action = judge, problem, workspace, work_with(tools)
        self.settings = settings = judge.settings
        self.staff = settings.staff | dict.fromkeys(settings.spare_seats, Role())
        self.bus = Bus(judge, settings.bus, self.staff, settings.members[0])
        self.progress, self.toolbox = Progress(judge), Toolbox(judge)
        self.tools: dict[str, tuple[str, ...]] = {}
        """Of each member, by the names that a role lists."""
        self.free_spares = list(settings.spare_seats)
        self.hired: list[Colleague] = []
        self.jobs: Counter[str] = Counter()
        """How many each seat has under way."""
        self.has_mail: set[str] = set()
        """The seats to which mail or a helper's report has come since their last turn began."""
        self.mail_comes: defaultdict[str, Signal] = defaultdict(Signal)
        self.tokens = 0
        """Counted here, from the texts, so that it means the same for every kind of player."""
        self.largest_context = 0
        self.out_of_budget = False
        self._standing: Counter[tuple[str, str]] = Counter()
        self._seen: Counter[str] = Counter()
        self._unseen: Counter[str] = Counter()

    def brief(self) -> None:
        """Tell everyone the task, its parts and the team."""
        settings, problem = self.settings, self.problem
        team = (
            Colleague(name=name, tools=settings.tools_of(name), about=r.about) for name, r in settings.staff.items()
        )
        briefing = Briefed(
            task=settings.task,
            statement=problem.statement,
            parts=problem.parts,
            split=problem.split,
            team=(*team, *self.hired),
            pay=settings.pay if problem.has_score else None,
            one_is_enough=problem.one_is_enough,
        )
        self.tell(briefing, settings.cast)

    def appoint(self, seat: str, instructions: str, tools: tuple[str, ...]) -> Process:
        """Give a member its role and its tools, with their manuals. An MCP server takes a tick to give its own."""
        self.tools[seat] = tools
        manuals = {name: manual(self.action, name) for name in fields_for(self.action, tools, self.settings.mcp)}
        for name in manuals.keys() & {"spawn", "hire"}:
            manuals[name] += f" Workers and hires share {self.settings.spares} seats."
        for server in (name for name in tools if name in self.settings.mcp):
            offer = yield from self.toolbox.manual(seat, server)
            manuals["mcp"] += f' The server "{server}" says: {verbatim(offer.text)}'
        if "browse" in tools and self.settings.browser.sites:
            manuals["browse"] += f" It reaches only these sites: {', '.join(self.settings.browser.sites)}"
        if "browse" in tools and self.problem.pages:
            self.toolbox.host(seat, self.problem.pages)
        self.tell(Appointed(name=seat, instructions=instructions, tools=tuple(manuals.items())), [seat])

    def tell(self, event: Event, to: Iterable[str]) -> None:
        """Tell an event, and add its size to each hearer's context, which each turn pays for. A heartbeat is free."""
        self.judge.tell(event, to=(seats := tuple(dict.fromkeys(to))))
        if isinstance(event, Spawned):
            del self._seen[event.name], self._unseen[event.name]
        manuals = dict(event.tools).values() if isinstance(event, Appointed) else ()
        size = _tokens("".join([event.describe(), *manuals]))
        for seat in seats:
            if isinstance(event, Briefed | Appointed):
                self._standing[seat, event.kind] = size
            elif not (isinstance(event, Envelope) and event.purpose == "status"):
                self._unseen[seat] += size

    def show(self, event: Event, seat: str) -> None:
        """Tell an event to a seat, and to those who share its context."""
        self.tell(event, self.settings.sharing(seat))

    def ask(self, seat: str, ask: Ask[A]) -> Steps[A | None]:
        """Put an ask and charge its tokens. Returns None if the budget is spent, or the seat has crashed for good."""
        if not (yield from self.until_up(seat)):
            return None
        size = (
            sum(self._standing[seat, kind.kind] for kind in (Briefed, Appointed))
            + self._seen[seat]
            + self._unseen[seat]
        )
        budget = self.settings.budget
        if budget is not None and self.tokens + size > budget:
            self.out_of_budget = True
            return None
        self.tokens += size
        self.largest_context = max(self.largest_context, size)
        if (self._seen[seat] + self._unseen[seat]) * _CHARACTERS_A_TOKEN > self.settings.agent.context_characters:
            del self._seen[seat]  # An agent molts here.
        self._seen[seat] += self._unseen.pop(seat, 0)
        action = yield from self.judge.ask(seat, ask)
        self.tokens += _tokens(action.model_dump_json(exclude_defaults=True))
        return action if (yield from self.until_up(seat)) else None

    def until_up(self, seat: str) -> Steps[bool]:
        """Wait out any crash. False for one that has no end."""
        while crash := self.bus.crash_of(seat):
            if crash.until is None:
                return False
            yield Sleep(crash.until - self.judge.now)
        return True

    def sandbox_files(self, seat: str) -> list[File]:
        """What a command finds in its folder: the shared files at the top, and the mounted ones in `mounted/`."""
        files = self.workspace.visible(seat, "/mounted/") | self.workspace.visible(seat, "/shared/")
        return [File(path=path.removeprefix("/shared")[1:], text=file.text or "") for path, file in files.items()]

    def run_checks(self, answers: Mapping[str, str]) -> Process:
        """Run the commands that check the answered parts, and give the problem what came of them."""
        hidden = [
            File(path=path[1:], text=text) for path, text in self.settings.files.items() if path.startswith(HIDDEN)
        ]
        for name, part in self.settings.parts.items():
            if part.check and name in answers:
                files = [*self.sandbox_files(""), *hidden]
                self.problem.outcomes[name] = yield from self.toolbox.use(CHECKER, Run(command=part.check), files=files)


def _tokens(text: str) -> int:
    return -(-len(text) // _CHARACTERS_A_TOKEN)
