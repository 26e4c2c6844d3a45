"""When a resident is asked to react, and what comes of it."""

from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import First, Process, Sleep
from townsfolk.worlds.town.actions import Noticed, Reaction
from townsfolk.worlds.town.channels import CallEnded
from townsfolk.worlds.town.events import Parted
from townsfolk.worlds.town.judge.mechanic import Mechanic
from townsfolk.worlds.town.judge.mechanics.planning import Planning
from townsfolk.worlds.town.judge.mechanics.talk import RateLimit, Talk


class Reacting(Mechanic):
    """A resident reacts to each interruption, after each talk or call, and at a limited rate to people who are new."""

    def run_for(self, name: str) -> Process:
        town, body, talk, limit = self.town, self.town.residents[name], self.town.mechanic(Talk), RateLimit()
        while True:
            new = talk.new_company(name) if limit.allows(town.now, self._interval, town.settings.pace.burst) else ()
            new = tuple(dict.fromkeys([*talk.wanted_company(name), *new]))
            if not new and (body.asleep or not body.needs_reaction):
                yield body.saw_change
                continue
            if new:
                limit.use(town.now, self._interval)
            interruptions = body.interruptions
            talk.notice(name, new)
            company = talk.company(name)
            noticed = Noticed(situation=town.situation(name), company=company, new=new, talking_with=body.company)
            yield from self._react(name, noticed, town.settings.pace.react_seconds / 60)
            body.interruptions_answered = interruptions
            body.reacted.fire()
            if not body.needs_reaction:
                yield First(Sleep(town.clock.ticks(minutes=town.settings.pace.react_gap_minutes)), body.interrupted)

    def on_parted(self, event: Parted, audience: tuple[str, ...]) -> Process:
        """A resident lingers, since the talk may have changed their plans; unless they left it for something urgent."""
        town, name = self.town, event.actor
        if name in town.absent:
            return
        body = town.residents[name]
        if lingers := not (body.detour and body.detour.start == town.now):
            town.hold(name)
        yield from self._go_over(name)
        if lingers:
            town.release(name)

    def on_call_ended(self, event: CallEnded, audience: tuple[str, ...]) -> Process:
        if event.actor not in self.town.absent:
            yield from self._go_over(event.actor)

    def _go_over(self, name: str) -> Process:
        noticed = Noticed(situation=self.town.situation(name), after_talk=True)
        return self._react(name, noticed, self.town.settings.pace.after_talk_minutes)

    def _react(self, name: str, noticed: Noticed, minutes: float) -> Process:
        town, talk = self.town, self.town.mechanic(Talk)
        ask = Ask(
            Reaction,
            ticks=town.clock.ticks(minutes=minutes),
            about=noticed,
            fallback=Reaction(),
            talk_to=(None, *noticed.company),
            where=town.residents[name].addresses,
        )
        reaction = yield from town.ask(name, ask)
        if name in town.absent:
            return
        if reaction.instead:
            talk.leave(name)
            town.divert(name, reaction.instead)
        elif reaction.talk_to:
            talk.attempt(name, reaction.talk_to)
        if reaction.replan:
            body = town.residents[name]
            if body.detour and not reaction.instead and (body.detour.step.meeting or body.holds):
                body.detour = None  # Only a task that is in hand, such as putting out a fire, is seen through.
            town.mechanic(Planning).start_afresh(name)

    @property
    def _interval(self) -> int:
        return self.town.clock.ticks(minutes=self.town.settings.pace.react_every_minutes)
