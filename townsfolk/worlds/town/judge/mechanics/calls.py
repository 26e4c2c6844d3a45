"""Phone calls: who can reach whom, and the turns of a call."""

from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import Process
from townsfolk.worlds.town.actions import Floor, Speech
from townsfolk.worlds.town.channels import CallEnded, CallMissed, HasPhone, MessageSent
from townsfolk.worlds.town.groups import names_in
from townsfolk.worlds.town.judge.mechanic import Attempt, Mechanic
from townsfolk.worlds.town.judge.town import Town

_MOST_NAMED = 20
"""With more contacts than this, a resident is not told them one by one."""


class Calls(Mechanic):
    """Two who share a channel of the type `call` can phone each other. Nobody overhears, and neither is held still."""

    private = (HasPhone, CallMissed, CallEnded)

    def __init__(self, town: Town) -> None:
        super().__init__(town)
        phones = (channel for channel in town.settings.channels if channel.type == "call")
        self._members = {each.name: dict.fromkeys(names_in(each.members, town.settings.cast)) for each in phones}
        self.on_the_line: dict[str, str] = {}
        """For each resident who is in a call, with whom."""
        self._last_ended: dict[frozenset[str], int] = {}
        self.count = 0

    def run_for(self, name: str) -> None:
        town = self.town
        for members in self._members.values():
            if name in members and len(members) == len(town.residents):
                town.tell(HasPhone(actor=name, to_all=True), to=name)
            elif name in members:
                others = tuple(each for each in members if each != name and each not in town.absent)
                town.tell(HasPhone(actor=name, contacts=others if len(others) <= _MOST_NAMED else ()), to=name)

    def objection(self, name: str, attempt: Attempt, target: str) -> str | None:
        if attempt == "talk" and (name in self.on_the_line or target in self.on_the_line):
            return "a phone call is going on"
        return None

    def channel_between(self, name: str, other: str) -> str | None:
        return next((channel for channel, members in self._members.items() if {name, other} <= members.keys()), None)

    def has_talked(self, name: str, other: str, *, since: int) -> bool:
        return self.on_the_line.get(name) == other or self._last_ended.get(frozenset((name, other)), -1) >= since

    def is_free(self, name: str) -> bool:
        """Whether a resident is in town, awake, and neither in a conversation nor in a call."""
        body = self.town.residents[name]
        return not (name in self.town.absent or name in self.on_the_line or body.asleep or body.company)

    def ring(self, channel: str, caller: str, callee: str, *, opening: str = "", purpose: str = "") -> bool:
        """Start a call if both are free, and say whether they were. With no `opening`, the caller is asked for one."""
        if not (self.is_free(caller) and self.is_free(callee)):
            return False
        self.count += 1
        self.on_the_line |= {caller: callee, callee: caller}
        self.town.start(self._call(channel, caller, callee, opening, purpose), detached=True)
        return True

    def _call(self, channel: str, caller: str, callee: str, opening: str, purpose: str) -> Process:
        """The two speak in turn, until one hangs up, falls asleep or leaves town, or the turns run out."""
        town, since, speaker, hearer = self.town, self.town.now, caller, callee
        for turns_left in range(town.settings.talk.max_turns, 0, -1):
            if opening:
                speech, opening = Speech(words=opening), ""
            else:
                floor = Floor(
                    company=(hearer,),
                    since=since,
                    turns_left=turns_left,
                    situation=town.situation(speaker),
                    purpose=purpose if speaker == caller else "",
                    by_phone=True,
                )
                ticks = town.clock.ticks(minutes=town.settings.talk.turn_seconds / 60)
                speech = yield from town.ask(speaker, Ask(Speech, ticks=ticks, about=floor, fallback=Speech()))
            if not speech.words or any(name in town.absent or town.residents[name].asleep for name in (caller, callee)):
                break
            town.give_directions([hearer], speech.words, by=speaker)
            line = MessageSent(actor=speaker, to=(hearer,), words=speech.words, channel=channel, medium="call")
            town.tell(line, to=[caller, callee])
            if speech.leaving:
                break
            speaker, hearer = hearer, speaker
        self._last_ended[frozenset((caller, callee))] = town.now
        for name in (caller, callee):
            town.tell(CallEnded(actor=name, other=self.on_the_line.pop(name)), to=name)
