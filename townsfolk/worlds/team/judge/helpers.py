"""Those whom a member sets to work during its own job: teammates, throwaway workers and new hires."""

from textwrap import shorten
from typing import TYPE_CHECKING

from townsfolk.sim.processes import First, Process, Sleep, Steps, Task
from townsfolk.text.words import quoted, verbatim
from townsfolk.worlds.team.actions import CallIn, Hire, Mail, Spawn
from townsfolk.worlds.team.events import Colleague, Envelope, Hired, Refused, Spawned
from townsfolk.worlds.team.handoffs import Handoff, Note
from townsfolk.worlds.team.judge.calls import Call
from townsfolk.worlds.team.judge.shared import SharedState
from townsfolk.worlds.team.judge.workspace import Denied

if TYPE_CHECKING:
    from townsfolk.worlds.team.judge.team import Team

Request = CallIn | Mail | Spawn | Hire
_LONGEST_ABOUT = 300
_NOT_FOR_WORKERS = ("call_in", "mail", "spawn", "hire")


class Helpers:
    """Of one member, in one job. They work while it does, and are stopped when its job ends."""

    def __init__(self, team: "Team", seat: str) -> None:
        self._team, self._shared, self._seat = team, team.shared, seat
        self._tasks: list[Task] = []
        self._calls: list[Call] = []

    @property
    def at_work(self) -> tuple[str, ...]:
        return tuple(call.to for call in self._calls if call.status == "working")

    def start(self, request: Request) -> str:
        """Set a request going, and return a note for the member. Raises `Denied`."""
        shared = self._shared
        if isinstance(request, Mail | CallIn):
            name = request.teammate
            if name == self._seat or name in shared.free_spares:
                raise Denied("that is oneself" if name == self._seat else "nobody is in that seat")
            if isinstance(request, Mail):
                self._tasks.append(self._team.start(self._mail(name, request.words)))
                return f"sent to {name}: {request.words}"
            if shared.jobs[name]:
                raise Denied(f"{name} is at work already, and can be sent mail")
        else:
            able = [each for each in shared.tools[self._seat] if each not in _NOT_FOR_WORKERS]
            if isinstance(request, Spawn) and not set(request.tools) <= set(able):
                raise Denied(f"a worker's tools can be: {', '.join(able) or 'none'}")
            if not shared.free_spares:
                raise Denied("no seat is free; a worker's is free again once it has reported")
            name = shared.free_spares.pop(0 if isinstance(request, Spawn) else -1)
        shared.jobs[name] += 1
        self._tasks.append(task := self._team.start(self._give_job(name, request)))
        shared.judge.start(self._release(name, task, is_worker=isinstance(request, Spawn)), detached=True)
        return f"{name} begins: {request.task}" if isinstance(request, CallIn | Hire) else f"{name} begins"

    def wait(self) -> Steps[bool]:
        """Wait for mail or a report, unless there is no helper at work. True if one has come."""
        shared, seat = self._shared, self._seat
        while seat not in shared.has_mail and (tasks := [each for each in self._tasks if not each.done]):
            yield First(shared.mail_comes[seat], *tasks)
        return seat in shared.has_mail

    def stop(self) -> Process:
        yield from self._team.together(call.stop() for call in self._calls if call.status == "working")
        for task in self._tasks:
            task.cancel()

    def _mail(self, name: str, words: str) -> Process:
        """Deliver mail, and wake its receiver if that has no job."""
        shared = self._shared

        def apply(envelope: Envelope) -> None:
            shared.show(envelope, name)
            self._notify(name)

        body = Handoff(notes=(Note(by=self._seat, words=words),))
        yield shared.bus.send(Envelope(actor=self._seat, to=name, purpose="mail", body=body), apply)
        while name in shared.has_mail and shared.jobs[name]:
            yield Sleep(1)  # Its job may end before it has read the mail.
        if name in shared.has_mail and name not in shared.free_spares:
            shared.has_mail.discard(name)  # So that a second mail wakes it no second time.
            yield from self._call(name, Handoff(task=f"See to {self._seat}'s mail, and report in your words."))

    def _give_job(self, name: str, request: CallIn | Spawn | Hire) -> Process:
        shared, seat = self._shared, self._seat
        if not isinstance(request, CallIn):
            shared.tell(Spawned(actor=seat, name=name, role="", throwaway=isinstance(request, Spawn)), [name])
        if isinstance(request, Spawn):
            role = "You are a worker for one job. Only your report and your shared files are kept."
            yield from shared.appoint(name, role, request.tools)
        elif isinstance(request, Hire):
            yield from appoint_hired(shared, seat, name, request.role)
        task = f"Do what {seat} asks, and report in your words."
        yield from self._call(name, Handoff(task=task, notes=(Note(by=seat, words=request.task),)))

    def _release(self, name: str, job: Task, *, is_worker: bool) -> Process:
        """Free a helper once its job has ended or been cancelled."""
        yield job
        self._shared.jobs[name] -= 1
        if is_worker:
            self._shared.workspace.forget(name)
            self._shared.free_spares.append(name)

    def _call(self, name: str, job: Handoff) -> Process:
        self._calls.append(call := self._team.open_call(self._seat, name, job, purpose="request"))
        yield from call.report()
        if call.status not in ("done", "stopped"):
            self._shared.show(Refused(actor=self._seat, tool="help", given=name, result=call.status), self._seat)
        self._notify(self._seat)

    def _notify(self, name: str) -> None:
        self._shared.has_mail.add(name)
        self._shared.mail_comes[name].fire()


def appoint_hired(shared: SharedState, hirer: str, name: str, role: str) -> Process:
    """Make a spare seat a lasting teammate, with mail and with its hirer's tools, except that it cannot hire."""
    shared.tell(Hired(actor=hirer, name=name, role=role), ())
    tools = tuple(dict.fromkeys(each for each in (*shared.tools[hirer], "mail") if each != "hire"))
    shared.hired.append(Colleague(name=name, tools=tools, about=f"hired as {quoted(shorten(role, _LONGEST_ABOUT))}"))
    shared.brief()
    yield from shared.appoint(name, f"{hirer} has hired you for this: {verbatim(role)}", tools)
