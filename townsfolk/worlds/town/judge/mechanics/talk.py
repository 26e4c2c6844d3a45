"""Conversations: who can start or join one, whose turn it is, and who overhears."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from townsfolk.judges.base import Metrics
from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import Process, Sleep, Task
from townsfolk.worlds.town.actions import Floor, Speech
from townsfolk.worlds.town.events import Joined, Parted, Said
from townsfolk.worlds.town.judge.bodies import TimedStep
from townsfolk.worlds.town.judge.mechanic import Mechanic
from townsfolk.worlds.town.judge.town import Town
from townsfolk.worlds.town.metrics import TalkCounts

_SLOWING = 3
"""How many times as long a turn takes each time that a talk has gone on for `max_turns` more."""
_LONG_DAY = 4
"""A speaker slows down likewise after this many times `max_turns` lines in a day."""


@dataclass(slots=True)
class RateLimit:
    """A token bucket: one use every `interval` ticks, of which `burst` can be saved up."""

    full_at: int = 0
    """The tick at which the bucket is full again."""

    def allows(self, now: int, interval: int, burst: int) -> bool:
        return self.full_at - now <= interval * (burst - 1)

    def use(self, now: int, interval: int) -> None:
        self.full_at = max(self.full_at, now) + interval


@dataclass(eq=False, slots=True)
class Conversation:
    members: dict[str, int]
    """Each with the tick of joining, in the order in which they will speak."""
    turns: int = 0
    is_meeting: bool = False
    """Whether anyone came to it on purpose."""


class Talk(Mechanic):
    def __init__(self, town: Town) -> None:
        super().__init__(town)
        self._counts = TalkCounts()
        self._conversations: dict[str, Conversation] = {}
        self._limits: defaultdict[str, RateLimit] = defaultdict(RateLimit)
        self._last_noticed: defaultdict[str, dict[str, int]] = defaultdict(dict)
        self.wanted: defaultdict[str, set[str]] = defaultdict(set)
        """For each resident, those whom they sought in vain, heard speak of them, or have fallen silent with."""
        self._last_met: dict[frozenset[str], int] = {}
        """When each pair last came out of the talk of a meeting."""
        self._last_talked: dict[frozenset[str], int] = {}
        self._lines_by_day: Counter[tuple[str, date]] = Counter()

    def metrics(self) -> Metrics:
        return self._counts.metrics(len(self.town.residents))

    def company(self, name: str) -> tuple[str, ...]:
        """Those whom a resident could go up to now."""
        body = self.town.residents[name]
        return () if body.asleep or body.company else tuple(self.town.witnesses(name))

    def new_company(self, name: str) -> tuple[str, ...]:
        """Those of them who are staying, and were not noticed lately; or nobody, with no time for idle chat."""
        town, body = self.town, self.town.residents[name]
        current = body.current_step(town.now)
        is_busy = body.walking or body.holds or not current or (current.step.meeting and self._finds(name, current))
        if is_busy or not self._limits[name].allows(town.now, self._interval, town.settings.pace.burst):
            return ()
        long_ago = town.now - town.clock.ticks(minutes=town.settings.talk.familiar_minutes)
        staying = (other for other in self.company(name) if not town.residents[other].walking)
        return tuple(other for other in staying if self._last_noticed[name].get(other, long_ago) <= long_ago)

    def wanted_company(self, name: str) -> tuple[str, ...]:
        """Those of the `wanted` whom a resident could go up to now, and no step is about to. No limit holds here."""
        town, body = self.town, self.town.residents[name]
        if not self.wanted[name] or body.walking or body.holds:
            return ()
        current = body.current_step(town.now)
        sought = self.wanted[name].difference(current.step.meeting if current else ())
        return tuple(other for other in self.company(name) if other in sought and not town.residents[other].walking)

    def _finds(self, name: str, current: TimedStep) -> bool:
        """Whether someone whom a resident has come to meet is here, and yet to be talked with."""
        here = set(current.step.meeting).intersection(self.town.near(name))
        return any(not self.has_talked(name, other, since=current.start) for other in here)

    def has_talked(self, name: str, other: str, *, since: int) -> bool:
        is_talking = other in self.town.residents[name].company
        return is_talking or self._last_talked.get(frozenset((name, other)), -1) >= since

    def notice(self, name: str, others: Collection[str]) -> None:
        """For a while, these others are no new company to a resident."""
        self._last_noticed[name] |= dict.fromkeys(others, self.town.now)
        self.wanted[name].difference_update(others)

    def obstacle(self, name: str, other: str, *, on_purpose: bool = False) -> str | None:
        """Why a resident cannot talk to another now. One who has come `on_purpose` joins a talk of any size."""
        town, body = self.town, self.town.residents[other]
        if other not in town.near(name):
            return "they are no longer near"
        if body.asleep:
            return "they are asleep"
        if not on_purpose and len(body.company) + 1 >= town.settings.talk.max_people:
            return "too many are talking already"
        return town.objection(name, "talk", other)

    def attempt(self, name: str, other: str, *, on_purpose: bool = False) -> None:
        """Have a resident go over to another, and start a conversation or join theirs."""
        town, body = self.town, self.town.residents[name]
        if body.asleep or other in body.company:
            return
        if body.company:  # Someone else was quicker, so this can wait until that talk is over.
            self.wanted[name].add(other)
            return
        last_met = self._last_met.get(frozenset((name, other)))
        on_purpose = on_purpose or (last_met is not None and town.now - last_met <= 2 * self._lull)
        if reason := self.obstacle(name, other, on_purpose=on_purpose):
            town.refuse(name, f"talk to {other}", reason)
            return
        if is_new := other not in self._conversations:
            self._conversations[other] = Conversation({other: town.now})
            self._limits[other].use(town.now, self._interval)
            town.hold(other)
        conversation = self._conversations[name] = self._conversations[other]
        self._limits[name].use(town.now, self._interval)
        conversation.is_meeting |= on_purpose
        others = tuple(conversation.members)
        conversation.members = {name: town.now, **conversation.members}  # The newcomer speaks next.
        self._show_company(conversation)
        approach = town.hold(name, beside=other)
        if is_new:
            self._counts.conversations += 1
            town.start(self._converse(conversation, approach), detached=True)
        town.tell(Joined(actor=name, others=others, place=body.place), to=[name, *others, *town.witnesses(other)])

    def leave(self, name: str) -> None:
        """Take a resident out of any conversation. One that has a single member left is over."""
        if (conversation := self._conversations.pop(name, None)) is None:
            return
        self.town.tell(Parted(actor=name), to=conversation.members)
        del conversation.members[name]
        self.notice(name, conversation.members)
        for member in conversation.members:
            self.notice(member, [name])
            self._last_talked[frozenset((name, member))] = self.town.now
            if conversation.is_meeting:
                self._last_met[frozenset((name, member))] = self.town.now
                self.town.start(self._after_lull(name, member), detached=True)
        self.town.residents[name].company, self.town.residents[name].activity = (), "pausing"
        self._show_company(conversation)
        self.town.release(name)
        if len(conversation.members) == 1:
            self.leave(next(iter(conversation.members)))

    def _after_lull(self, one: str, other: str) -> Process:
        """Two who are still in one room a while after their meeting's talk are asked whether they talk again."""
        town, ended = self.town, self.town.now
        yield Sleep(self._lull)
        if other in town.near(one) and not self.has_talked(one, other, since=ended + 1):
            self._offer(one, other)
            self._offer(other, one)

    def _offer(self, name: str, other: str) -> None:
        """Have a resident asked whether they go up to another, whatever the limits on idle chat."""
        self.wanted[name].add(other)
        self.town.residents[name].saw_change.fire()

    @property
    def _lull(self) -> int:
        return self.town.clock.ticks(minutes=self.town.settings.talk.lull_minutes)

    @property
    def _interval(self) -> int:
        return self.town.clock.ticks(minutes=self.town.settings.pace.talk_every_minutes)

    def _show_company(self, conversation: Conversation) -> None:
        for member in conversation.members:
            self.town.residents[member].company = tuple(sorted(conversation.members.keys() - {member}))

    def _converse(self, conversation: Conversation, approach: Task | None) -> Process:
        if approach:
            yield approach
        while conversation.members and self._turns_left(conversation) > 0:
            yield Sleep(self._turn_ticks(conversation) - self._line_ticks)
            if conversation.members:
                yield from self._take_turn(conversation)
        for member in list(conversation.members):
            self.leave(member)

    def _take_turn(self, conversation: Conversation) -> Process:
        town, (speaker, *hearers) = self.town, conversation.members
        meeting = self._meeting(speaker)
        floor = Floor(
            company=tuple(hearers),
            since=conversation.members[speaker],
            turns_left=max(self._turns_left(conversation), 1),
            situation=town.situation(speaker),
            purpose=meeting.step.activity if meeting else "",
            in_earshot=tuple(self._bystanders(speaker)),
        )
        speech = yield from town.ask(speaker, Ask(Speech, ticks=self._line_ticks, about=floor, fallback=Speech()))
        conversation.turns += 1
        if speaker not in conversation.members:
            return
        conversation.members[speaker] = conversation.members.pop(speaker)
        if speech.words and (hearers := [name for name in hearers if name in conversation.members]):
            self._say(speaker, hearers, floor.in_earshot, speech.words)
            asked = [name for name in town.roster.named_in(speech.words) if name in hearers]
            if len(asked) == 1 and {"?", "？"} & set(speech.words):  # They answer next.
                conversation.members = {asked[0]: conversation.members[asked[0]], **conversation.members}
        if speech.leaving or not speech.words:
            self.leave(speaker)

    def _meeting(self, name: str) -> TimedStep | None:
        """A resident's current step, if it is to meet someone with whom they are talking."""
        body = self.town.residents[name]
        current = body.current_step(self.town.now)
        return current if current and set(current.step.meeting) & set(body.company) else None

    def _turns_left(self, conversation: Conversation) -> int:
        """A talk may go on for as long as any of its members had set aside for it."""
        town, meetings = self.town, filter(None, map(self._meeting, conversation.members))
        ticks_left = max((meeting.end for meeting in meetings), default=0) - town.now
        return max(town.settings.talk.max_turns - conversation.turns, -(-ticks_left // self._turn_ticks(conversation)))

    @property
    def _line_ticks(self) -> int:
        return self.town.clock.ticks(minutes=self.town.settings.talk.turn_seconds / 60)

    def _turn_ticks(self, conversation: Conversation) -> int:
        """Pauses grow in a long talk and on a talkative day, which bounds the cost without cutting anyone off."""
        lines = self._lines_by_day[next(iter(conversation.members)), self.town.clock.when(self.town.now).date()]
        rounds = max(conversation.turns, lines // _LONG_DAY) // self.town.settings.talk.max_turns
        return self._line_ticks * int(_SLOWING**rounds)

    def _bystanders(self, speaker: str) -> list[str]:
        in_earshot = self.town.witnesses(speaker, self.town.settings.senses.earshot)
        return [name for name in in_earshot if name not in self._conversations]

    def _say(self, speaker: str, hearers: list[str], in_earshot: Collection[str], words: str) -> None:
        """A line is overheard only by those who were in earshot when it was asked for, and can still hear it."""
        town = self.town
        can_hear = {*self._bystanders(speaker), *town.residents[speaker].company}
        bystanders = [name for name in in_earshot if name in can_hear]
        audience = [*hearers, *bystanders]
        town.give_directions(audience, words, by=speaker)
        said = Said(actor=speaker, to=tuple(sorted(hearers)), words=words)
        town.tell(said, to=[speaker, *audience])
        for name in town.roster.named_in(words) if bystanders else ():
            if name in bystanders:
                self._offer(name, speaker)
        self._counts.add_line(said, overheard=bool(bystanders))
        self._lines_by_day[speaker, town.clock.when(town.now).date()] += 1
