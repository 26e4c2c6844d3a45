"""Request and reply over the bus, with heartbeats, a time-out, and termination."""

from collections.abc import Callable
from typing import Literal

from townsfolk.sim.processes import First, Process, Signal, Sleep, Steps
from townsfolk.worlds.team.events import Envelope, Ruled
from townsfolk.worlds.team.handoffs import Handoff
from townsfolk.worlds.team.judge.office import Office
from townsfolk.worlds.team.settings import Purpose

Status = Literal["working", "done", "unreachable", "timed out", "stopped", "stopped by force"]


class Halt:
    """True once a job, or any job that it is part of, has been told to stop."""

    def __init__(self, parent: "Halt | None" = None) -> None:
        self.called = False
        self._parent = parent

    def __bool__(self) -> bool:
        return self.called or bool(self._parent)


class Call:
    """Its receiver's work is a child of the caller's process, and so ends with it."""

    def __init__(
        self, office: Office, request: Envelope, respond: Callable[[], Steps[Handoff]], halt: Halt, *, sealed: bool
    ) -> None:
        self.to = request.to
        self.status: Status = "working"
        self._office, self._request, self._halt, self._sealed = office, request, halt, sealed
        self._reply, self._waiting_jobs, self._changed = Handoff(), 0, Signal()
        self._began = self._last_heard = office.judge.now
        self._worker = office.judge.start(self._serve(respond))
        office.bus.send(request, self._take_request, lambda: self._end("unreachable"))

    def report(self) -> Steps[Handoff]:
        """Empty unless it ends as done or stopped."""
        settings, judge = self._office.settings.bus, self._office.judge
        silence = settings.timeout + 2 * settings.delay * (settings.retries + 1)
        while self.status == "working":
            patience = min(self._last_heard + silence, self._began + settings.job_limit) - judge.now
            if patience <= 0:
                self._end("timed out")
            else:
                yield First(self._changed, Sleep(patience))
        return self._reply

    def stop(self) -> Process:
        """Ask the receiver to stop after its turn and report; and if it has not within the grace, stop it."""
        if self.status != "working":
            return

        def apply(envelope: Envelope) -> None:
            self._office.show(envelope, self.to)
            self._halt.called = True

        self._office.bus.send(
            self._request.model_copy(update={"purpose": "control", "body": Handoff(task="Stop.")}), apply
        )
        deadline = self._office.judge.now + self._office.settings.bus.grace
        while self.status == "working" and self._office.judge.now <= deadline:
            yield First(self._changed, Sleep(deadline + 1 - self._office.judge.now))
        self._end("stopped by force")

    def _take_request(self, envelope: Envelope) -> None:
        """A second copy is a second job, unless the bus has removed it."""
        self._office.show(envelope, self.to)
        self._request = envelope
        self._waiting_jobs += 1
        self._changed.fire()

    def _serve(self, respond: Callable[[], Steps[Handoff]]) -> Process:
        while True:
            while not self._waiting_jobs:
                yield self._changed
            self._waiting_jobs -= 1
            beating = self._office.judge.start(self._beat())
            report = yield from respond()
            beating.cancel()
            yield from self._office.until_up(self.to)
            self._office.bus.send(self._back("result", report), self._take_reply, lambda: self._end("unreachable"))

    def _beat(self) -> Process:
        while True:
            yield Sleep(self._office.settings.bus.heartbeat)
            if not self._office.bus.is_down(self.to):
                self._office.bus.send(self._back("status", Handoff(task="Still working.")), self._take_heartbeat)

    def _back(self, purpose: Purpose, body: Handoff) -> Envelope:
        return Envelope(
            actor=self.to, to=self._request.actor, purpose=purpose, body=body, reply_to=self._request.number
        )

    def _take_heartbeat(self, envelope: Envelope) -> None:
        self._office.tell(envelope, [envelope.to])
        self._last_heard = self._office.judge.now

    def _take_reply(self, envelope: Envelope) -> None:
        self._office.tell(envelope, () if self._sealed else self._office.settings.sharing(envelope.to))
        if self.status == "working":
            self._reply = envelope.body
            self._end("stopped" if self._halt.called else "done")

    def _end(self, status: Status) -> None:
        if self.status == "working":
            self.status = status
            self._worker.cancel()
            self._changed.fire()
            if status != "done":
                self._office.tell(Ruled(what=status, who=(self.to,)), ())
