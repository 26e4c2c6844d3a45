"""Channels: who is asked whether to write, and who reads what and when."""

from collections import defaultdict, deque
from dataclasses import dataclass

from townsfolk.judges.base import Metrics
from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import First, Process, Signal, Sleep, Steps
from townsfolk.text.words import quoted
from townsfolk.worlds.town.channels import (
    ONE_TO_ONE,
    CallEnded,
    CallMissed,
    Channel,
    ChannelTurn,
    Message,
    MessageRead,
    MessageSent,
)
from townsfolk.worlds.town.events import Began, Briefed, Missed, Parted
from townsfolk.worlds.town.groups import names_in
from townsfolk.worlds.town.judge.mechanic import Mechanic
from townsfolk.worlds.town.judge.mechanics.calls import Calls
from townsfolk.worlds.town.judge.town import Town

_NOTICES = 10
"""A board has room for this many. A new one takes the place of the oldest."""
_MOST_NAMED = 20
"""Members of a larger group are not listed in an ask."""
_PAUSE_MINUTES = 10
"""Between two asks about a group or a board, so that one reply answers several messages."""


@dataclass(slots=True)
class _Inbox:
    """What one member has from one channel."""

    unread: deque[tuple[int, MessageSent]]
    has_news: bool = False
    """Whether they have read something since they were last asked."""
    is_needed: bool = False
    """Whether they have since sought someone in vain."""


class Channels(Mechanic):
    def __init__(self, town: Town) -> None:
        super().__init__(town)
        self._inboxes = {
            channel.name: {
                name: _Inbox(deque(maxlen=_NOTICES if channel.place else None))
                for name in names_in(channel.members, town.settings.cast)
            }
            for channel in town.settings.channels
        }
        self._stirred: defaultdict[str, Signal] = defaultdict(Signal)
        """Fired when a resident may have become free, or has been written to."""
        self._calls = town.mechanic(Calls)
        self._messages = 0

    def run_for(self, name: str) -> Process:
        own = [channel for channel in self.town.settings.channels if name in self._inboxes[channel.name]]
        yield from self.town.together(self._use(channel, name) for channel in own)

    def on_began(self, event: Began | Parted, audience: tuple[str, ...]) -> None:
        self._stirred[event.actor].fire()

    on_parted = on_began

    def on_call_ended(self, event: CallEnded, audience: tuple[str, ...]) -> Process:
        """A resident first thinks back on the call."""
        yield Sleep(self.town.clock.ticks(minutes=self.town.settings.pace.after_talk_minutes) + 1)
        self._stirred[event.actor].fire()

    def on_missed(self, event: Missed, audience: tuple[str, ...]) -> None:
        """Whoever cannot be found may be written to, whatever the interval."""
        for channel in self.town.settings.channels:
            if channel.type == "direct" and (inbox := self._inboxes[channel.name].get(event.actor)):
                inbox.is_needed = True
        self._stirred[event.actor].fire()

    def metrics(self) -> Metrics:
        return {"messages": self._messages, "phone_calls": self._calls.count}

    def _use(self, channel: Channel, name: str) -> Process:
        """A member is asked once in each interval, and a few times more after being written to."""
        town, inbox = self.town, self._inboxes[channel.name][name]
        interval, replies = town.clock.ticks(minutes=channel.every_minutes), channel.replies
        due = town.now + town.rng(f"channel {channel.name}", name).randrange(interval)
        if channel.place:
            due, place = town.now, town.settings.map.find(channel.place).address
            town.give_directions([name], place)
            town.tell(Briefed(statement=f"There is a noticeboard, {quoted(channel.name)}, at {place}."), to=name)
        while True:
            if not self._can_use(channel, name) or town.residents[name].holds:
                yield self._stirred[name]
                continue
            self._catch_up(channel, name)
            has_news, inbox.has_news = inbox.has_news, False
            is_asked = town.now >= due or (has_news and replies > 0)
            if is_asked:
                due, replies = (town.now + interval, channel.replies) if town.now >= due else (due, replies - 1)
            is_asked, inbox.is_needed = is_asked or inbox.is_needed, False
            wrote = is_asked and (yield from self._offer(channel, name))
            if wrote or (has_news and channel.type == "direct"):
                town.interrupt(name)
            if not is_asked:
                yield First(Sleep(due - town.now), self._stirred[name])
            elif channel.type not in ONE_TO_ONE:
                yield Sleep(town.clock.ticks(minutes=min(_PAUSE_MINUTES, channel.every_minutes)))

    def _can_use(self, channel: Channel, name: str) -> bool:
        body = self.town.residents[name]
        if not self._calls.is_free(name):
            return False
        return channel.place is None or (not body.walking and name in self.town.occupants(channel.place))

    def _catch_up(self, channel: Channel, name: str) -> None:
        inbox = self._inboxes[channel.name][name]
        while inbox.unread:
            tick, message = inbox.unread.popleft()
            inbox.has_news = True
            self.town.give_directions([name], message.words, by=message.actor)
            self.town.tell(MessageRead(reader=name, written=self.town.clock.when(tick), **dict(message)), to=name)

    def _offer(self, channel: Channel, name: str) -> Steps[bool]:
        """Ask a member whether they use the channel. The result says whether that gives them cause to react."""
        town = self.town
        others = tuple(each for each in self._inboxes[channel.name] if each != name and self._has_come(each))
        is_private = channel.type in ONE_TO_ONE
        named = others if channel.type == "group" and len(others) <= _MOST_NAMED else ()
        turn = ChannelTurn(channel=channel.name, medium=channel.type, place=town.residents[name].place, members=named)
        here = town.witnesses(name) if channel.type == "call" else []
        to = (None, *(each for each in others if each not in here)) if is_private else (None,)
        ticks = town.clock.ticks(minutes=town.settings.talk.turn_seconds / 60)
        message = yield from town.ask(name, Ask(Message, ticks=ticks, about=turn, fallback=Message(), to=to))
        if not message.words:
            return False
        if is_private and message.to is None:
            town.refuse(name, "send a message", "it is addressed to nobody")
        elif channel.place and name not in town.occupants(channel.place):
            town.refuse(name, "pin up a notice", "the noticeboard is no longer near")
        elif message.to and channel.type == "call":
            if self._calls.on_the_line.get(name) == message.to:
                return False  # The two were put through while the caller was making up their mind.
            if not self._calls.is_free(name):
                town.refuse(name, f"phone {message.to}", "something else has come up meanwhile")
            elif not self._calls.ring(channel.name, name, message.to, opening=message.words):
                town.tell(CallMissed(actor=name, callee=message.to), to=name)
                return True
        else:
            self._send(channel, name, message)
            return True
        return False

    def _has_come(self, name: str) -> bool:
        return self.town.settings.stays.get(name, (0,))[0] <= self.town.now

    def _send(self, channel: Channel, writer: str, message: Message) -> None:
        town, inboxes, to = self.town, self._inboxes[channel.name], (message.to,) if message.to else ()
        sent = MessageSent(actor=writer, to=to, words=message.words, channel=channel.name, medium=channel.type)
        self._messages += 1
        at_once = []
        for name in to or inboxes:
            if name == writer:
                continue
            if self._can_use(channel, name) and not inboxes[name].unread:
                at_once.append(name)
                inboxes[name].has_news = True
                self._stirred[name].fire()
            elif channel.place or name not in town.absent:
                inboxes[name].unread.append((town.now, sent))
        town.give_directions(at_once, sent.words, by=writer)
        town.tell(sent, to=[writer, *at_once])
