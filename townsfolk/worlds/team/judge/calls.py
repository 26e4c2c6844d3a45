"""Request and reply over the bus, with heartbeats, a time-out, and termination."""

from collections.abc import Callable
from typing import Literal

from townsfolk.sim.processes import First, Process, Signal, Sleep, Steps
from townsfolk.worlds.team.bus_settings import Purpose
from townsfolk.worlds.team.events import Envelope, Ruled
from townsfolk.worlds.team.handoffs import Handoff
from townsfolk.worlds.team.judge.shared import SharedState

Status = Literal["working", "done", "unreachable", "timed out", "stopped", "stopped by force"]


class StopFlag:
    """True once a job, or any job that it is part of, has been told to stop."""

    def __init__(self, parent: "StopFlag | None" = None) -> None:
        self.is_set = False
        self._parent = parent

    def __bool__(self) -> bool:
        return self.is_set or bool(self._parent)


class Call:
    """A request that is under way. Its receiver's work is cancelled with the caller's process."""

    def __init__(
        self,
        shared: SharedState,
        request: Envelope,
        respond: Callable[[], Steps[Handoff]],
        stop_flag: StopFlag,
        *,
        sealed: bool,
    ) -> None:
        self.to = request.to
        self.status: Status = "working"
        self._shared, self._request, self._stop_flag, self._sealed = shared, request, stop_flag, sealed
        self._reply, self._waiting_jobs, self._changed = Handoff(), 0, Signal()
        self._began = self._last_heard = shared.judge.now
        self._worker = shared.judge.start(self._serve(respond))
        shared.bus.send(request, self._take_request, lambda: self._end("unreachable"))

    def report(self) -> Steps[Handoff]:
        """Wait for the call to end, and return the reply. It is empty unless the status is done or stopped."""
        settings, judge = self._shared.settings.bus, self._shared.judge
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
            self._shared.show(envelope, self.to)
            self._stop_flag.is_set = True

        self._shared.bus.send(
            self._request.model_copy(update={"purpose": "control", "body": Handoff(task="Stop.")}), apply
        )
        deadline = self._shared.judge.now + self._shared.settings.bus.grace
        while self.status == "working" and self._shared.judge.now <= deadline:
            yield First(self._changed, Sleep(deadline + 1 - self._shared.judge.now))
        self._end("stopped by force")

    def _take_request(self, envelope: Envelope) -> None:
        """Queue a job for the receiver. A duplicate that the bus lets through is a second job."""
        self._shared.show(envelope, self.to)
        self._request = envelope
        self._waiting_jobs += 1
        self._changed.fire()

    def _serve(self, respond: Callable[[], Steps[Handoff]]) -> Process:
        while True:
            while not self._waiting_jobs:
                yield self._changed
            self._waiting_jobs -= 1
            beating = self._shared.judge.start(self._beat())
            report = yield from respond()
            beating.cancel()
            yield from self._shared.until_up(self.to)
            self._shared.bus.send(self._back("result", report), self._take_reply, lambda: self._end("unreachable"))

    def _beat(self) -> Process:
        while True:
            yield Sleep(self._shared.settings.bus.heartbeat)
            if not self._shared.bus.is_down(self.to):
                self._shared.bus.send(self._back("status", Handoff(task="Still working.")), self._take_heartbeat)

    def _back(self, purpose: Purpose, body: Handoff) -> Envelope:
        return Envelope(
            actor=self.to, to=self._request.actor, purpose=purpose, body=body, reply_to=self._request.number
        )

    def _take_heartbeat(self, envelope: Envelope) -> None:
        self._shared.tell(envelope, [envelope.to])
        self._last_heard = self._shared.judge.now

    def _take_reply(self, envelope: Envelope) -> None:
        self._shared.tell(envelope, () if self._sealed else self._shared.settings.sharing(envelope.to))
        if self.status == "working":
            self._reply = envelope.body
            self._end("stopped" if self._stop_flag.is_set else "done")

    def _end(self, status: Status) -> None:
        if self.status == "working":
            self.status = status
            self._worker.cancel()
            self._changed.fire()
            if status != "done":
                self._shared.tell(Ruled(what=status, who=(self.to,)), ())
