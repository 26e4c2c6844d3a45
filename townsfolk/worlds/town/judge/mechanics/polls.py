"""Polls: the notice, the way to the polling place, the ballots and the count."""

from collections import defaultdict
from math import ceil

from townsfolk.judges.base import Metrics
from townsfolk.sim.asks import Ask
from townsfolk.sim.events import EVERYONE
from townsfolk.sim.processes import First, Process, Signal, Sleep
from townsfolk.text.times import spoken_moment
from townsfolk.worlds.town.actions import Step
from townsfolk.worlds.town.events import Arrived, Began
from townsfolk.worlds.town.groups import names_in
from townsfolk.worlds.town.judge.mechanic import Mechanic
from townsfolk.worlds.town.judge.town import Town
from townsfolk.worlds.town.polls import Ballot, BallotCast, Count, Poll, PollCalled, PollClosed, PollVisit, as_word

_MOST_TIMES = 24
"""How many times of day a voter can choose among, to set off."""
_MOST_TRIPS = 3
_TRIP_MINUTES = 60
"""One who has not got in to vote after this long goes back to their agenda."""


class Polls(Mechanic):
    private = (BallotCast,)

    def __init__(self, town: Town) -> None:
        super().__init__(town)
        self._began: defaultdict[str, Signal] = defaultdict(Signal)
        self._votes = [_Vote(town, poll, self._began) for poll in town.settings.polls]

    def run(self) -> Process:
        yield from self.town.together(vote.hold() for vote in self._votes)

    def run_for(self, name: str) -> Process:
        yield from self.town.together(vote.attend(name) for vote in self._votes if name in vote.electorate)

    def on_began(self, event: Began, audience: tuple[str, ...]) -> None:
        self._began[event.actor].fire()

    def on_arrived(self, event: Arrived, audience: tuple[str, ...]) -> None:
        for vote in self._votes:
            if vote.announced < self.town.now < vote.closes:
                vote.announce([event.actor])

    def metrics(self) -> Metrics:
        return {name: value for vote in self._votes for name, value in vote.metrics().items()}


class _Vote:
    """One poll as it goes on."""

    def __init__(self, town: Town, poll: Poll, began: defaultdict[str, Signal]) -> None:
        self._town, self._poll, self._began = town, poll, began
        scenario, when = town.settings, town.clock.when
        self.announced, self._opens, self.closes = map(town.clock.parse, (poll.announced, poll.opens, poll.closes))
        self.electorate = {
            name
            for name in names_in(poll.voters, scenario.cast)
            if scenario.is_present(name, self._opens) or self._opens < scenario.stays.get(name, (0,))[0] < self.closes
        }
        self._ballots: dict[str, str | None] = {}
        self._on_their_way: set[str] = set()
        self._minute = town.clock.ticks(minutes=1)
        self._notice = PollCalled(
            poll=poll.name,
            question=poll.question,
            choices=poll.options or names_in(poll.candidates, scenario.cast),
            opens=when(self._opens),
            closes=when(self.closes),
            place=poll.place and scenario.map.find(poll.place).address,
            secret=poll.secret,
            may_vote=True,
        )

    def hold(self) -> Process:
        town, poll = self._town, self._poll
        yield Sleep(self.announced - town.now)
        self.announce([name for name in town.residents if name not in town.absent])
        yield Sleep(self.closes - town.now)
        counts = sorted(self._counts(), key=lambda count: -count.votes)
        winner = counts[0].choice if counts[0].votes > counts[1].votes else None
        town.tell(PollClosed(poll=poll.name, question=poll.question, counts=tuple(counts), winner=winner), to=EVERYONE)

    def announce(self, names: list[str]) -> None:
        self._town.give_directions(names, self._notice.place or "")
        for may_vote in (True, False):
            if told := [name for name in names if (name in self.electorate) == may_vote]:
                self._town.tell(self._notice.model_copy(update={"may_vote": may_vote}), to=told)

    def attend(self, name: str) -> Process:
        """A voter's part, from the opening to the close."""
        town = self._town
        yield Sleep(max(self._opens - town.now, 1))
        if town.now < self.closes:
            voting = town.start(self._vote(name))
            yield First(voting, Sleep(self.closes - town.now))
            voting.cancel()

    def metrics(self) -> Metrics:
        counts, name = self._counts(), as_word(self._poll.name)
        turnout = round(sum(count.votes for count in counts) / len(self.electorate), 4) if self.electorate else None
        return {f"{name}_turnout": turnout} | {f"{name}_votes_{as_word(each.choice)}": each.votes for each in counts}

    def _vote(self, name: str) -> Process:
        town, poll, place = self._town, self._poll, self._notice.place
        while town.residents[name].asleep:
            yield self._began[name]
        trip = town.start(self._make_trips(name, place)) if place and not self._can_vote(name) else None
        while not self._can_vote(name):
            yield self._began[name]
        if trip:
            trip.cancel()
        # A model leans towards what is listed first, so each voter gets an order of their own.
        choices = town.rng(f"ballot {poll.name}", name).sample(self._notice.choices, len(self._notice.choices))
        ask = Ask(Ballot, ticks=self._minute, about=self._notice, fallback=Ballot(), choice=(*choices, None))
        choice = (yield from town.ask(name, ask)).choice
        if town.now < self.closes:
            self._ballots[name] = choice
            town.tell(BallotCast(actor=name, poll=poll.name, question=poll.question, choice=choice), to=name)
        if place and name in self._on_their_way:
            town.divert(name, Step(where=place, activity="leaving the polling place", minutes=1))
        yield Sleep(1)
        town.interrupt(name)  # Their plan may still have them vote later.

    def _can_vote(self, name: str) -> bool:
        body, place = self._town.residents[name], self._notice.place
        return not body.asleep and (place is None or (not body.walking and name in self._town.occupants(place)))

    def _make_trips(self, name: str, place: str) -> Process:
        """Ask a voter when they set off, and send them then. They are asked again if something came between."""
        town, half_hour = self._town, 30 * self._minute
        for _ in range(_MOST_TRIPS):
            first = town.now + self._minute
            gap = half_hour * max(ceil((self.closes - first) / half_hour / _MOST_TIMES), 1)
            ticks = [first, *range((first // half_hour + 1) * half_hour, self.closes - half_hour + 1, gap)]
            times = {spoken_moment(town.clock.when(tick)): tick for tick in ticks}
            ask = Ask(PollVisit, ticks=self._minute, about=self._notice, fallback=PollVisit(), at=(*times, None))
            if (at := (yield from town.ask(name, ask)).at) is None:
                return
            yield Sleep(times[at] - town.now)
            town.divert(name, Step(where=place, activity="coming to vote", minutes=_TRIP_MINUTES))
            self._on_their_way.add(name)
            yield Sleep(_TRIP_MINUTES * self._minute)
            self._on_their_way.remove(name)

    def _counts(self) -> list[Count]:
        counts = []
        for choice in self._notice.choices:
            voters = tuple(sorted(name for name, chosen in self._ballots.items() if chosen == choice))
            counts.append(Count(choice=choice, votes=len(voters), voters=() if self._poll.secret else voters))
        return counts
