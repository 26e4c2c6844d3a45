"""The team's rule book: the task is set, a pattern is followed, and code scores what is handed in."""

import inspect
from random import Random
from typing import TYPE_CHECKING, Any

from townsfolk.errors import BadInput, unknown
from townsfolk.files.loading import load
from townsfolk.judges.base import Judge, Metrics
from townsfolk.sim.asks import Ask
from townsfolk.sim.events import NOBODY
from townsfolk.sim.processes import First, Process, Sleep
from townsfolk.worlds.team import events
from townsfolk.worlds.team.actions import Choose, Decision, Tool
from townsfolk.worlds.team.handoffs import Handoff
from townsfolk.worlds.team.judge.helpers import appoint_hired
from townsfolk.worlds.team.judge.patterns import PATTERNS
from townsfolk.worlds.team.judge.shared import SharedState
from townsfolk.worlds.team.judge.tasks import problem_of
from townsfolk.worlds.team.judge.team import Team
from townsfolk.worlds.team.judge.workspace import Workspace
from townsfolk.worlds.team.settings import GRADER, HIDDEN, ROLE_NOTE, USER, TeamScenario

if TYPE_CHECKING:
    from townsfolk.sim.engine import Simulation

_HANDBOOK_PATH = "/builtin/handbook"
_HANDBOOK = (
    "Files under /private/ are yours alone, those under /shared/ are the team's, and the rest are read-only.",
    "In a shared file, [[/shared/other]] or [[/shared/other#some words]] is a link, which is checked after each write.",
)
_POOLED_SHARE = {"shared": 1.0, "mixed": 0.5, "competitive": 0.0}
_TOP_GRADE = 10
_PREREQUISITES = {
    "ask_user": f'has nobody to ask; give a brief with user = "...", or play with --as {USER}',
    **dict.fromkeys(["spawn", "hire"], "needs a seat to fill; add spares = 2"),
}


class TeamJudge(Judge[TeamScenario]):
    def __init__(self, simulation: "Simulation", settings: TeamScenario) -> None:
        super().__init__(simulation, settings)
        self.problem = problem = problem_of(settings, self.rng("problem"))
        self.files = {("", _HANDBOOK_PATH): _HANDBOOK, **problem.files}
        given = {path: text for path, text in settings.files.items() if not path.startswith(HIDDEN)}
        self.files |= {("", path): tuple(text.split("\n")) for path, text in given.items()}
        texts = {("", f"/mounted/{path}"): text for path, text in settings.mount.items()}
        texts |= {place: "\n".join(lines) for place, lines in self.files.items()}
        problem.workspace = workspace = Workspace(texts, self.record_file, merging=settings.merge)
        self.shared = SharedState(self, problem, workspace, tuple(map(_tool, settings.tools)))
        own = (path for path in given if ("", path) not in problem.files and path != _HANDBOOK_PATH)
        self.named_files = (*own, *(["/mounted/"] if settings.mount else []))
        named = filter(None, [settings.pattern, *(role.pattern for role in settings.roles.values())])
        users = {name: _pattern(name) for name in named if name not in PATTERNS}
        self.team = Team(self.shared, settings.members, PATTERNS | users)
        self.results: dict[str, float | int | None] = {}

    def run(self) -> Process:
        yield from self.brief()
        job = Handoff(
            task="Do the task.", parts=tuple(part.name for part in self.problem.parts), files=self.named_files
        )
        working = self.start(self.team.patterns[self.settings.pattern](self.team, job))
        ending, report = yield First(working, Sleep(self.settings.time_limit), self.shared.progress.stalled)
        late, stalled = ending == 1, ending == 2
        if stalled:
            self.team.rule("the team is stopped for making no progress")
        if late or stalled:
            self.team.stop_flag.is_set = True
            _, report = yield First(working, Sleep(self.settings.bus.timeout))
            working.cancel()
            report = report or Handoff()
        self.results = {"ticks": self.now, "out_of_time": int(late), "stalled": int(stalled)}
        if not isinstance(report, Handoff):
            raise BadInput(f"{self.settings.pattern} must return a Handoff")
        yield from self.shared.bus.drained()
        yield from self.hand_in(report)

    def metrics(self) -> Metrics:
        shared, bus = self.shared, self.shared.bus
        return self.results | {
            "tokens": shared.tokens,
            "largest_context": shared.largest_context,
            "out_of_budget": int(shared.out_of_budget),
            "stalled_jobs": shared.progress.stalled_jobs,
            "messages": bus.sent,
            "transmissions": bus.transmissions,
            "dead_letters": len(bus.dead_letters),
            "files": len(shared.workspace.visible("", "/shared/")),
            "refused_writes": shared.workspace.refusals,
            "broken_links": len(shared.workspace.broken_links()),
        }

    def record_file(self, path: str, text: str | None) -> None:
        self.tell(events.Saved(path=path, text=text), to=NOBODY)

    def brief(self) -> Process:
        """Tell each seat the task and its role. Teammates who were hired in an earlier run are there again."""
        shared, settings = self.shared, self.settings
        self.tell(events.Dealt(files=tuple((*place, lines) for place, lines in self.files.items())), to=NOBODY)
        shared.brief()
        for name, role in settings.staff.items():
            yield from shared.appoint(name, role.instructions, settings.tools_of(name))
        for name in settings.spare_seats:
            if kept_role := settings.notes_of(name).get(ROLE_NOTE):
                shared.free_spares.remove(name)
                yield from appoint_hired(shared, self.team.lead, name, kept_role)
        if settings.has_user:
            self.tell(events.Appointed(name=USER, instructions=self.problem.user_brief, tools=()), to=USER)

    def hand_in(self, report: Handoff) -> Process:
        """Score the team's answers by code, and work out each member's pay. What was sent back is held back."""
        rejected = {each.part for each in report.sent_back}
        answered = Handoff(drafts=report.facts).revised(report.settled()).drafts
        findings = tuple(each for each in answered if each.part not in rejected)
        answers = {each.part: each.answer for each in findings}
        yield from self.shared.run_checks(answers)
        credit, staff = self.problem.credit(answers) if self.problem.has_score else {}, self.settings.staff
        score, pooled = round(sum(credit.values()), 6), _POOLED_SHARE[self.settings.pay]
        own = {name: sum(credit.get(each.part, 0) for each in findings if each.by == name) for name in staff}
        pay = {name: round(pooled * score / len(staff) + (1 - pooled) * own[name], 6) for name in staff}
        self.results = {"score": score if self.problem.has_score else None, **self.results, "rejected": len(rejected)}
        self.results |= self.problem.figures(answers)
        self.results |= {f"pay_{name}": amount for name, amount in pay.items()}
        if self.settings.grader:
            yield from self.grade(Handoff(task="This is the team's work.", drafts=findings))
        outcome = events.HandedIn(
            findings=findings, score=self.results["score"], pay=tuple(pay.items()), rejected=report.sent_back
        )
        self.tell(outcome, to=USER if self.settings.has_user else NOBODY)

    def grade(self, work: Handoff) -> Process:
        """Have the grader rate the work. The grade is reported beside the score, and does not change it."""
        self.tell(events.Began(actor=GRADER, job=work), to=GRADER)
        about = Decision(what="grade", text=f"How good is it, from 0 to {_TOP_GRADE}?", state=work)
        grade = yield from self.ask(
            GRADER, Ask(Choose, about=about, fallback=Choose(choice=""), choice=range(_TOP_GRADE + 1))
        )
        self.results["grade"] = grade.choice / _TOP_GRADE if isinstance(grade.choice, int) else None


def preflight(settings: TeamScenario) -> None:
    """Refuse a role's unknown parts and useless tools, and tools, checkers or patterns that cannot be loaded."""
    names = [part.name for part in problem_of(settings, Random(0)).parts]
    for seat, role in settings.roles.items():
        for key, known in (("parts", names), ("subscribes", ["task", *names])):
            if strays := [each for each in getattr(role, key) if each not in known]:
                raise BadInput(f"roles.{seat}.{key}: the task has {unknown('part', strays[0], known)}")
        for tool, mend in _PREREQUISITES.items():
            if tool in settings.tools_of(seat) and seat in settings.staff and tool not in settings.offered_tools:
                raise BadInput(f"roles.{seat}.tools: {tool} {mend}")
    for name in settings.code():
        if name in settings.tools:
            _tool(name)
        elif name == settings.problem.checker:
            load(name)
        else:
            _pattern(name)


def _tool(name: str) -> type[Tool]:
    if not (isinstance(found := load(name), type) and issubclass(found, Tool)):
        raise BadInput(f"{name} is not a tool; make it a subclass of townsfolk.Tool")
    return found


def _pattern(name: str) -> Any:
    if not inspect.isgeneratorfunction(found := load(name)):
        raise BadInput(f"{name} is not a pattern; write a function of (team, job) that uses yield from")
    return found
