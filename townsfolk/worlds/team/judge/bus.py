"""The message bus: an unreliable network, and the guarantees that are built on it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from random import Random
from typing import Any, Literal

from townsfolk.judges.base import Judge
from townsfolk.sim.events import NOBODY
from townsfolk.sim.processes import First, Process, Signal, Sleep, Steps, Task
from townsfolk.worlds.team.bus_settings import PURPOSES, BusSettings, Crash
from townsfolk.worlds.team.events import Alerted, DeadLetter, Envelope

Handler = Callable[[Envelope], None]


@dataclass(slots=True)
class _Message:
    envelope: Envelope
    apply: Handler
    degrade: Callable[[], None]
    rng: Random
    acknowledged: Signal = field(default_factory=Signal)
    applied: bool = False
    dead: bool = False
    failure: str = "it was lost"


class Bus:
    def __init__(self, judge: Judge[Any], settings: BusSettings, members: Collection[str], alerted: str) -> None:
        self.sent = 0
        self.transmissions = 0
        self.dead_letters: list[DeadLetter] = []
        self._judge, self._settings, self._members, self._alerted = judge, settings, members, alerted
        self._numbers: Counter[tuple[str, str]] = Counter()
        self._mailboxes: defaultdict[str, list[_Message]] = defaultdict(list)
        self._under_way: list[Task] = []

    def send(self, envelope: Envelope, apply: Handler, degrade: Callable[[], None] = lambda: None) -> Task:
        """Start to deliver a message, and return the task that ends once it is acknowledged or given up.

        `apply` is called for each copy that is accepted, and `degrade` if it fails under the policy of that name.
        """
        pair = envelope.actor, envelope.to
        self._numbers[pair] += 1
        envelope = envelope.model_copy(update={"number": self._numbers[pair]})
        rng = self._judge.rng(f"bus {envelope.to} {envelope.number}", envelope.actor)
        self.sent += 1
        task = self._judge.start(self._deliver(_Message(envelope, apply, degrade, rng)), detached=True)
        self._under_way = [*(each for each in self._under_way if not each.done), task]
        return task

    def crash_of(self, seat: str) -> Crash | None:
        now, own = self._judge.now, (each for each in self._settings.crashes if each.who == seat)
        return next((each for each in own if each.at <= now and (each.until is None or now < each.until)), None)

    def is_down(self, seat: str) -> bool:
        return self.crash_of(seat) is not None

    @property
    def is_idle(self) -> bool:
        return all(each.done for each in self._under_way)

    def drained(self) -> Process:
        """Wait until every message has been applied or given up."""
        while task := next((each for each in self._under_way if not each.done), None):
            yield task

    def _deliver(self, message: _Message) -> Process:
        envelope, settings = message.envelope, self._settings
        if reason := self._refusal(envelope):
            self._dead_letter(message, reason, "dropped")
        elif settings.guarantee_of(envelope.purpose) == "at_most_once":
            if not (yield from self._send_with_retries(message, 1)):
                self._dead_letter(message, message.failure, "dropped")
        elif not (yield from self._send_with_retries(message, settings.retries + 1)):
            self._dead_letter(message, message.failure, settings.dead_letters)
            if settings.dead_letters == "retry":
                yield Sleep(settings.timeout // 2)
                message.dead = False
                if not (yield from self._send_with_retries(message, settings.retries + 1)):
                    self._dead_letter(message, message.failure, "dropped")
            elif settings.dead_letters == "degrade":
                message.degrade()
            else:
                self._judge.tell(Alerted(sender=envelope.actor, receiver=envelope.to), to=self._alerted)

    def _refusal(self, envelope: Envelope) -> str | None:
        if envelope.to not in self._members:
            return "there is no such member"
        if self.is_down(envelope.actor):
            return f"{envelope.actor} has crashed"
        return "it is part of an event storm" if envelope.depth > self._settings.max_depth else None

    def _send_with_retries(self, message: _Message, most: int) -> Steps[bool]:
        """Send up to `most` times until it is acknowledged, waiting twice as long each time.

        Returns whether it was applied, so a message whose acknowledgements alone were lost is no dead letter.
        """
        settings, rng = self._settings, message.rng
        for attempt in range(most):
            self.transmissions += 1
            for _ in range(1 + (rng.random() < settings.duplication)):
                self._judge.start(self._transmit(message, lambda: self._arrive(message)), detached=True)
            which, _ = yield First(message.acknowledged, Sleep(2 * settings.delay + 2**attempt))
            if which == 0:
                break
        return message.applied

    def _transmit(self, message: _Message, arrive: Callable[[], None]) -> Process:
        """Call `arrive` after the network's delay, unless it is lost. A message to oneself arrives at once."""
        if message.envelope.actor == message.envelope.to:
            arrive()
        elif message.rng.random() >= self._settings.loss:
            yield Sleep(message.rng.randint(0, self._settings.delay))
            arrive()

    def _arrive(self, message: _Message) -> None:
        if self.is_down(to := message.envelope.to):
            message.failure = f"{to} has crashed"
            return
        if not self._mailboxes[to]:
            self._judge.start(self._read_mailbox(to), detached=True)
        self._mailboxes[to].append(message)

    def _read_mailbox(self, seat: str) -> Process:
        """Apply and acknowledge what has arrived in this tick, control messages first."""
        yield Sleep(0)
        for message in sorted(self._mailboxes.pop(seat), key=lambda each: PURPOSES.index(each.envelope.purpose)):
            if message.dead:
                continue
            if not message.applied or self._settings.guarantee_of(message.envelope.purpose) == "at_least_once":
                message.applied = True
                message.apply(message.envelope)
            self._judge.start(self._transmit(message, message.acknowledged.fire), detached=True)

    def _dead_letter(
        self, message: _Message, reason: str, fate: Literal["dropped", "retry", "degrade", "alert"]
    ) -> None:
        message.dead = True
        self.dead_letters.append(DeadLetter(letter=message.envelope, reason=reason, fate=fate))
        self._judge.tell(self.dead_letters[-1], to=NOBODY)
