"""Conversations: who can start or join one, who has the floor, and who overhears."""

from townsfolk.judges.base import Judge
from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import Process
from townsfolk.worlds.town.actions import Floor, Speech
from townsfolk.worlds.town.events import Joined, Parted, Said
from townsfolk.worlds.town.judge.bodies import Body, Conversation
from townsfolk.worlds.town.judge.movement import Movement
from townsfolk.worlds.town.judge.senses import Senses
from townsfolk.worlds.town.metrics import Tally
from townsfolk.worlds.town.settings import TownScenario


class Talk:
    def __init__(self, judge: Judge[TownScenario], senses: Senses, movement: Movement, tally: Tally) -> None:
        self._judge = judge
        self._senses = senses
        self._movement = movement
        self._tally = tally

    @property
    def _interval(self) -> int:
        return self._judge.clock.ticks(minutes=self._judge.settings.pace.talk_every_minutes)

    def has_time(self, body: Body) -> bool:
        return body.talks.has_turn(self._judge.now, self._interval, self._judge.settings.pace.burst)

    def attempt(self, body: Body, other: Body) -> None:
        """Go over to someone, and start a conversation or join theirs."""
        if body.conversation or body.asleep:
            return
        if reason := self._obstacle(body, other):
            self._movement.refuse(body, f"talk to {other.name}", reason)
            return
        conversation = other.conversation or Conversation({other: self._judge.now})
        if other.conversation is None:
            self._movement.take_over(other, None)
            other.talks.use(self._judge.now, self._interval)
        body.talks.use(self._judge.now, self._interval)
        others = tuple(member.name for member in conversation.members)
        # The newcomer speaks next.
        conversation.members = {body: self._judge.now, **conversation.members}
        self._movement.take_over(body, self._movement.approach(body, other))
        if other.conversation is None:
            self._tally.conversations += 1
            self._judge.start(self._converse(conversation, body), detached=True)
        body.conversation = other.conversation = conversation
        audience = [body.name, *others, *(each.name for each in self._senses.watchers(other))]
        self._judge.tell(Joined(actor=body.name, others=others, place=body.zone.place_name), to=audience)

    def leave(self, body: Body) -> None:
        """Go back to one's agenda. A conversation of one is over."""
        if (conversation := body.conversation) is None:
            return
        self._judge.tell(Parted(actor=body.name), to=[member.name for member in conversation.members])
        del conversation.members[body]
        for member in conversation.members:
            member.last_noticed[body.name] = body.last_noticed[member.name] = self._judge.now
        body.conversation = None
        self._movement.resume(body)
        if len(conversation.members) == 1:
            self.leave(next(iter(conversation.members)))

    def _obstacle(self, body: Body, other: Body) -> str | None:
        if other.zone is not body.zone:
            return "they are no longer near"
        if other.asleep:
            return "they are asleep"
        if other.conversation and len(other.conversation.members) >= self._judge.settings.talk.max_people:
            return "too many are talking already"
        return None if other.conversation or self.has_time(other) else "they have no time just now"

    def _converse(self, conversation: Conversation, opener: Body) -> Process:
        judge = self._judge
        if opener.task:
            yield opener.task
        while conversation.members and conversation.turns < judge.settings.talk.max_turns:
            speaker, *hearers = conversation.members
            floor = Floor(
                company=tuple(each.name for each in hearers),
                since=conversation.members[speaker],
                turns_left=judge.settings.talk.max_turns - conversation.turns,
            )
            ticks = judge.clock.ticks(minutes=judge.settings.talk.turn_seconds / 60)
            speech = yield from judge.ask(speaker.name, Ask(Speech, ticks=ticks, about=floor, fallback=Speech()))
            conversation.turns += 1
            if speaker.conversation is not conversation:
                continue
            conversation.members[speaker] = conversation.members.pop(speaker)
            if speech.words:
                self._say(speaker, conversation, speech.words)
            if speech.leaving or not speech.words:
                self.leave(speaker)
        for member in list(conversation.members):
            self.leave(member)

    def _say(self, speaker: Body, conversation: Conversation, words: str) -> None:
        hearers = [member for member in conversation.members if member is not speaker]
        earshot = self._judge.settings.senses.earshot
        bystanders = [each for each in self._senses.watchers(speaker, earshot) if each.conversation is None]
        # Whoever names a place that they know can say where it is.
        places = [place for place in self._senses.places_in(words) if place.name in speaker.addresses]
        for each in hearers + bystanders:
            self._senses.direct(each, places)
        said = Said(actor=speaker.name, to=tuple(sorted(each.name for each in hearers)), words=words)
        self._judge.tell(said, to=[each.name for each in (speaker, *hearers, *bystanders)])
        self._tally.lines += 1
        self._tally.lines_overheard += bool(bystanders)
        self._tally.pairs.update(frozenset((speaker.name, name)) for name in said.to)
