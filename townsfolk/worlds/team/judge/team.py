"""The parts that patterns are made of: working, calling on another, choosing, checking, and waiting for several."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from townsfolk.errors import BadInput, unknown
from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import First, Sleep, Steps, Task
from townsfolk.worlds.team.actions import Choose, Decision
from townsfolk.worlds.team.bus_settings import Purpose
from townsfolk.worlds.team.events import Began, Checked, Chose, Envelope, Ruled
from townsfolk.worlds.team.handoffs import Fault, Handoff
from townsfolk.worlds.team.judge import tools
from townsfolk.worlds.team.judge.calls import Call, StopFlag
from townsfolk.worlds.team.judge.jobs import Job
from townsfolk.worlds.team.judge.shared import SharedState
from townsfolk.worlds.team.settings import TeamScenario

T = TypeVar("T")
Choice = TypeVar("Choice", str, int)
Pattern = Callable[["Team", Handoff], Steps[Handoff]]
"""Has a team do a job, and returns a report whose drafts are its answers."""


@dataclass(frozen=True, slots=True)
class Team:
    """Some members, of whom the first leads. The methods that take time are used with `yield from`."""

    shared: SharedState
    members: tuple[str, ...]
    patterns: Mapping[str, Pattern]
    stop_flag: StopFlag = field(default_factory=StopFlag)

    @property
    def lead(self) -> str:
        """The first member's name."""
        return self.members[0]

    @property
    def others(self) -> tuple[str, ...]:
        """All but the lead; or the lead, if it is alone."""
        return self.members[1:] or self.members

    @property
    def settings(self) -> TeamScenario:
        return self.shared.settings

    def rounds(self, times: int = 1) -> Iterable[int]:
        """Count up to `times` the setting `rounds`, ending early if the team is stopped or out of budget."""
        for number in range(self.settings.rounds * times):
            if self.stop_flag or (number and self.shared.out_of_budget):
                return
            yield number

    def of(self, members: Iterable[str]) -> "Team":
        return replace(self, members=tuple(members))

    def work(self, seat: str, job: Handoff, *, told: bool = False) -> Steps[Handoff]:
        """Have the member in `seat` do a `job`, and return its report. `told` is True if it has seen the job.

        If the role is a team, and is not leading this one, its team does the job.
        """
        if (role := self.shared.staff.get(seat)) is None:
            raise BadInput(f"the pattern has {unknown('member', seat, self.shared.staff)}")
        if role.pattern and not set(role.members) & set(self.members):
            return (yield from self.patterns[role.pattern](self.of([seat, *role.members]), job))
        if not told:
            self.shared.show(Began(actor=seat, job=job), seat)
        began = self.shared.judge.now
        report = yield from Job(self, seat, job).run()
        for event in tools.merge(self.shared, seat):
            self.shared.show(event, seat)
        # A stopped job takes a tick even with no turn, or a pattern that loops on it would freeze the clock.
        yield Sleep(began + (1 if self.stop_flag else role.ticks) - self.shared.judge.now)
        return report

    def work_or_fail(self, seat: str, job: Handoff) -> Steps[Handoff]:
        """Like `work`, but returns an empty report if the member crashes, in place of waiting for it."""
        working = self.start(self.work(seat, job))
        while not (working.done or self.shared.bus.is_down(seat)):
            yield First(working, Sleep(self.settings.bus.heartbeat))
        working.cancel()
        return working.result or Handoff()

    def call(self, sender: str, to: str, job: Handoff, *, sealed: bool = False) -> Steps[Handoff]:
        """Send a `job` from `sender` `to` a member, and wait for the report, which is empty if none comes.

        A `sealed` report is shown to nobody.
        """
        if sender == to:
            return (yield from self.work(to, job))
        return (yield from self.open_call(sender, to, job, sealed=sealed).report())

    def open_call(
        self,
        sender: str,
        to: str,
        job: Handoff,
        respond: Callable[["Team"], Steps[Handoff]] | None = None,
        *,
        purpose: Purpose = "task",
        sealed: bool = False,
    ) -> Call:
        """Start a call without waiting for it. The receiver works on the job, or runs `respond` if it is given."""
        team = replace(self, stop_flag=StopFlag(self.stop_flag))
        envelope = Envelope(actor=sender, to=to, purpose=purpose, body=job)
        steps = (lambda: respond(team)) if respond else (lambda: team.work(to, job, told=True))
        return Call(self.shared, envelope, steps, team.stop_flag, sealed=sealed)

    def send(self, sender: str, to: str, body: Handoff) -> Steps[Handoff]:
        """Send the handoff `body` from `sender` `to` a member. Returns it if it arrives, or else an empty one."""
        if sender == to:
            return body
        arrived = []

        def apply(envelope: Envelope) -> None:
            self.shared.show(envelope, to)
            arrived.append(envelope.body)

        yield self.shared.bus.send(Envelope(actor=sender, to=to, purpose="result", body=body), apply)
        return arrived[0] if arrived else Handoff()

    def together(self, steps: Iterable[Steps[T]]) -> Steps[list[T]]:
        """Run several `steps` at the same time, and return the result of each."""
        return self.shared.judge.together(steps)

    def start(self, steps: Steps[T]) -> Task:
        return self.shared.judge.start(steps)

    def choose(
        self,
        seat: str,
        what: str,
        text: str,
        options: Sequence[Choice],
        state: Handoff,
    ) -> Steps[Choice]:
        """Have a `seat` choose among `options`, of which the first is the fallback.

        `what` names the choice, `text` is the question, and `state` must hold only what the seat has been told.
        """
        ask = Ask(
            Choose,
            about=Decision(what=what, text=text, state=state),
            fallback=Choose(choice=options[0]),
            choice=options,
        )
        action = None if self.stop_flag or len(options) == 1 else (yield from self.shared.ask(seat, ask))
        if action:
            self.shared.show(Chose(actor=seat, what=what, choice=action.choice), seat)
        return next((each for each in options if action and each == action.choice), options[0])

    def check(self, seat: str, report: Handoff) -> Steps[tuple[Fault, ...]]:
        """Run the task's checker on the answers in a `report`. Its faults are shown to the `seat`, and returned."""
        if not (self.settings.checks and self.shared.problem.has_checker and report.answers):
            return ()
        yield from self.shared.run_checks(report.answers)
        faults = self.shared.problem.faults(report.answers)
        self.shared.show(Checked(faults=faults), seat)
        return faults

    def rule(self, what: str, *who: str) -> None:
        """Put a step of the procedure on record. Nobody is told."""
        self.shared.tell(Ruled(what=what, who=who), ())

    def deal(self, parts: Sequence[str], members: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Share parts out: each role gets its own, and the rest are split evenly. If too few, each gets them all."""
        own = {name: tuple(each for each in parts if each in self.shared.staff[name].parts) for name in members}
        rest = [each for each in parts if not any(each in theirs for theirs in own.values())]
        takers = [name for name in members if not self.shared.staff[name].parts] or members
        for at, name in enumerate(takers):
            run = rest[at * len(rest) // len(takers) : (at + 1) * len(rest) // len(takers)]
            own[name] += tuple(run if len(rest) >= len(takers) else rest)
        return own

    def open_parts(self, job: Handoff, report: Handoff) -> tuple[str, ...]:
        """The job's parts that have no answer in the report, or a faulty one."""
        faulty = {each.part for each in report.faults if report.answers.get(each.part) == each.answer}
        sound = {each.part: each for each in (*report.facts, *report.drafts) if each.part not in faulty}
        is_found = any(each.found for each in sound.values())
        return () if is_found else tuple(each for each in job.parts if each not in sound)

    def next_parts(self, seat: str, job: Handoff, report: Handoff) -> tuple[str, ...]:
        """What a seat should work on next: its own open parts, or its share of any; if none is open, all."""
        left = self.open_parts(job, report)
        own = tuple(each for each in left if each in self.shared.staff[seat].parts)
        return own or left[: -(-len(job.parts) // len(self.members))] or job.parts
