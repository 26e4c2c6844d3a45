"""Steps that involve other people: looking for them, waiting for them or phoning them, and then talking."""

from townsfolk.sim.processes import Process, Sleep
from townsfolk.worlds.town.actions import Step
from townsfolk.worlds.town.events import Missed
from townsfolk.worlds.town.judge.bodies import TimedStep
from townsfolk.worlds.town.judge.mechanic import Mechanic
from townsfolk.worlds.town.judge.mechanics.calls import Calls
from townsfolk.worlds.town.judge.mechanics.talk import Talk

_LOOK_EVERY_MINUTES = 0.5
_RINGING_MINUTES = 3
"""How long a resident tries to get through before they think again."""


class Meeting(Mechanic):
    """No limit on idle chat holds here. A resident who waits in vain is told so once, and asked to react."""

    def run_for(self, name: str) -> Process:
        body, last = self.town.residents[name], None
        while True:
            if body.arrived_for and body.arrived_for is not last and body.arrived_for.step.meeting:
                yield from self._seek(name, last := body.arrived_for)
            else:
                yield body.arrived

    def _seek(self, name: str, current: TimedStep) -> Process:
        town, body = self.town, self.town.residents[name]
        minutes = _RINGING_MINUTES if current.step.by_phone else town.settings.talk.patience_minutes
        patience: int | None = town.now + town.clock.ticks(minutes=minutes)
        while True:
            is_current = body.current_step(town.now) is current
            if is_current and not (self._is_busy(name) or body.asleep):
                self._try(name, current.step, self._awaited(name, current))
            if not (awaited := self._awaited(name, current)):
                return
            is_late = patience is not None and town.now >= (patience if is_current else current.end)
            if is_late and not self._is_busy(name):
                for other in awaited:
                    town.refuse(name, f"talk to {other}", self._reason(name, other, current.step), Missed)
                town.mechanic(Talk).wanted[name].update(awaited)
                town.interrupt(name)
                patience = None
            if not is_current:
                return
            yield Sleep(min(town.clock.ticks(minutes=_LOOK_EVERY_MINUTES), current.end - town.now))

    def _is_busy(self, name: str) -> bool:
        return bool(self.town.residents[name].holds) or name in self.town.mechanic(Calls).on_the_line

    def _awaited(self, name: str, current: TimedStep) -> list[str]:
        """A talk face to face does in place of a call, but a call does not do in place of a meeting."""
        talk, calls, since = self.town.mechanic(Talk), self.town.mechanic(Calls), current.start
        return [
            other
            for other in dict.fromkeys(current.step.meeting)
            if other != name
            and not talk.has_talked(name, other, since=since)
            and not (current.step.by_phone and calls.has_talked(name, other, since=since))
        ]

    def _try(self, name: str, step: Step, awaited: list[str]) -> None:
        town, talk, calls = self.town, self.town.mechanic(Talk), self.town.mechanic(Calls)
        in_town = [other for other in awaited if other in town.residents and other not in town.absent]
        for other in in_town:
            if not talk.obstacle(name, other, on_purpose=True):
                talk.attempt(name, other, on_purpose=True)
                return
        for other in in_town:
            if step.by_phone:
                if channel := calls.channel_between(name, other):
                    calls.ring(channel, name, other, purpose=step.activity)
            elif not (town.residents[other].asleep or town.residents[other].walking or town.residents[name].walking):
                town.go_to_find(name, other)

    def _reason(self, name: str, other: str, step: Step) -> str:
        town = self.town
        if step.by_phone:
            has_phone = town.mechanic(Calls).channel_between(name, other)
            return "they do not answer the phone" if has_phone else "they cannot be reached by phone"
        if other in town.near(name):
            return town.mechanic(Talk).obstacle(name, other, on_purpose=True) or "there was no time"
        place = town.residents[name].place
        return f"they are not to be found at {place}" if place else "they are nowhere to be seen"
