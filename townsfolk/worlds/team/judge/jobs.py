"""One member at one job, turn by turn."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from townsfolk.sim.asks import Ask
from townsfolk.sim.events import Event
from townsfolk.sim.processes import Steps
from townsfolk.sim.values import Value
from townsfolk.worlds.team.actions import AtWork, Delete, Edit, Work, Write, tools_in
from townsfolk.worlds.team.events import Answered, Idled, Refused, Said, Used, Wrote
from townsfolk.worlds.team.handoffs import Fault, Finding, Handoff, Note
from townsfolk.worlds.team.judge import tools
from townsfolk.worlds.team.judge.helpers import Helpers, Request
from townsfolk.worlds.team.judge.manuals import fields_for
from townsfolk.worlds.team.judge.workspace import Denied
from townsfolk.worlds.team.settings import USER

if TYPE_CHECKING:
    from townsfolk.worlds.team.judge.team import Team


class Job:
    def __init__(self, team: "Team", seat: str, job: Handoff) -> None:
        self._team, self._shared, self._seat, self._job = team, team.shared, seat, job
        self._helpers = Helpers(team, seat)
        self._fields = fields_for(team.shared.action, team.shared.tools.get(seat, ()), team.settings.mcp)
        self._findings: dict[str, Finding] = {}
        self._faults: tuple[Fault, ...] = ()
        self._files: dict[str, None] = {}
        self._words = ""
        self._has_browsed = False

    def run(self) -> Steps[Handoff]:
        """The member's report. Its browser is closed however the job ends."""
        shared, seat = self._shared, self._seat
        shared.jobs[seat] += 1
        try:
            yield from self._take_turns()
            yield from self._helpers.stop()
        finally:
            shared.jobs[seat] -= 1
            if self._has_browsed:
                shared.judge.start(shared.toolbox.close(seat), detached=True)
        notes = (Note(by=seat, words=self._words),) if self._words else ()
        return Handoff(
            drafts=tuple(self._findings.values()), notes=notes, faults=self._faults, files=tuple(self._files)
        )

    def _take_turns(self) -> Steps[None]:
        shared, seat, settings = self._shared, self._seat, self._team.settings
        gained, idle_turns = set[Hashable](), 0
        for left in range(settings.steps, 0, -1):
            if idle_turns == settings.patience - 1:
                shared.show(Idled(actor=seat, turns=idle_turns), seat)
            shared.has_mail.discard(seat)
            if self._team.stop_flag or (work := (yield from shared.ask(seat, self._ask(left)))) is None:
                return
            gains, needs_turn = yield from self._use_tools(work)
            self._take_report(work)
            is_cut_short = self._faults or any(each.found for each in self._findings.values())
            if is_cut_short or (work.done and not needs_turn and not (yield from self._helpers.wait())):
                answers = sorted((part, each.answer) for part, each in self._findings.items())
                shared.progress.count_turn({(seat, self._words, self._faults, *answers)}, advances_job=False)
                return
            gains |= set(self._findings)
            was_woken = not needs_turn and seat in shared.has_mail
            idle_turns = 0 if gains - gained or was_woken else idle_turns + 1
            gained |= gains
            shared.progress.count_turn(gains, advances_job=not idle_turns)
            if idle_turns >= settings.patience:
                shared.progress.stalled_jobs += 1
                self._team.rule("ended for making no progress", seat)
                return

    def _ask(self, turns_left: int) -> Ask[Work]:
        shared, job = self._shared, self._job
        uses = {"answers": job.parts, "send_back": job.returnable, "found": job.parts and shared.problem.one_is_enough}
        lacking = [name for name in tools_in(shared.action) if name not in self._fields]
        lacking += [name for name, has_use in uses.items() if not has_use]
        about = AtWork(
            job=job,
            answered=tuple(self._findings),
            turns_left=turns_left,
            lacking=tuple(lacking),
            helpers=self._helpers.at_work,
        )
        every_part = [part.name for part in shared.problem.parts]
        parts, returnable = job.parts or every_part, job.returnable or every_part
        action = shared.action
        return Ask(action, about=about, fallback=action(), part=parts, faulty_part=returnable, teammate=shared.staff)

    def _take_report(self, work: Work) -> None:
        """Keep a turn's answers, what it sends back and its words."""
        seat, job, found = self._seat, self._job, work.found and self._shared.problem.one_is_enough
        if new := tuple(Finding(by=seat, found=found, **dict(each)) for each in work.answers if each.part in job.parts):
            self._findings |= {each.part: each for each in new}
            self._shared.show(Answered(actor=seat, findings=new), seat)
        for part in list(self._findings) if found and not new else ():
            self._findings[part] = self._findings[part].model_copy(update={"found": True})
        self._faults = tuple(
            Fault(part=each.faulty_part, answer=job.answers.get(each.faulty_part, ""), reason=each.reason, by=seat)
            for each in work.send_back
            if each.faulty_part in job.returnable
        )
        for fault in self._faults:
            self._shared.show(Used(actor=seat, tool="send_back", given=fault.part, result=fault.reason), seat)
        self._words = work.words or self._words

    def _use_tools(self, work: Work) -> Steps[tuple[set[Hashable], bool]]:
        """What the calls gave, which is nothing if one failed; and whether there is a result for the member to see."""
        gains, has_failed, has_result = set[Hashable](), False, False
        answered = {*self._findings, *(each.part for each in work.answers)}
        is_last = answered >= set(self._job.parts) and bool(work.answers or work.words)
        calls = [(tool, call) for tool in tools_in(type(work)) for call in getattr(work, tool)]
        for tool, call in calls:
            try:
                outcome = yield from self._use(tool, call)
            except Denied as denial:
                outcome = Refused(actor=self._seat, tool=tool, given=tools.given_to(call), result=str(denial))
            hearers = self._team.settings.sharing(self._seat)
            self._shared.tell(outcome, (*hearers, USER) if isinstance(outcome, Said) else hearers)
            if isinstance(outcome, Wrote) and outcome.path.startswith("/shared/"):
                self._files[outcome.path] = None
            gains.add(tools.gain(outcome))
            has_failed |= isinstance(outcome, Refused)
            if isinstance(call, Write | Edit | Delete):
                has_result |= not is_last or bool(self._shared.workspace.broken_links())
            else:
                has_result |= not isinstance(call, Request)
        return set() if has_failed else gains, has_result or has_failed

    def _use(self, tool: str, call: Value) -> Steps[Event]:
        if tool not in self._fields:
            raise Denied("it is not among their tools")
        if isinstance(call, Request):
            return Used(actor=self._seat, tool=tool, given=tools.given_to(call), result=self._helpers.start(call))
        self._has_browsed |= tool == "browse"
        return (yield from tools.use(self._shared, self._seat, tool, call))
