"""What a resident may know, and other towns that would have looked the same to them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from random import Random
from typing import cast

import numpy as np
from numpy.typing import NDArray

from townsfolk.sim.asks import Action
from townsfolk.sim.records import AskRecord
from townsfolk.sim.scripts import Actions, Cue
from townsfolk.sim.transcript import Transcript
from townsfolk.sim.values import Value
from townsfolk.worlds.secrets import Secrets
from townsfolk.worlds.town.actions import Agenda, Floor, Speech, Upcoming
from townsfolk.worlds.town.channels import ONE_TO_ONE, ChannelTurn, Message
from townsfolk.worlds.town.events import Began, Departed, Halted, Walked
from townsfolk.worlds.town.groups import names_in
from townsfolk.worlds.town.judge.rules import mechanics_of
from townsfolk.worlds.town.maps.compass import follow
from townsfolk.worlds.town.maps.layout import DOOR, Tile
from townsfolk.worlds.town.polls import Ballot, BallotCast, PollCalled
from townsfolk.worlds.town.settings import TownScenario


class TownSecrets(Secrets[TownScenario]):
    """Who could see whom is worked out from the paths that were walked, and the map."""

    def __init__(self, scenario: TownScenario, transcript: Transcript) -> None:
        super().__init__(scenario, transcript)
        rooms = [room for place in scenario.map.places for room in place.rooms]
        self._rooms = {tile: number for number, room in enumerate(rooms) for tile in room.tiles}
        self._mechanics = mechanics_of(scenario)
        self._zones = self._follow_everyone()
        self._beginnings: defaultdict[str, list[int]] = defaultdict(list)
        for tick, event, _ in transcript.events:
            if isinstance(event, Began):
                self._beginnings[event.actor].append(tick)

    @classmethod
    def marked(cls, scenario: TownScenario, mark: Callable[[str, str], str]) -> TownScenario:
        """A mark gets a sentence of its own, since the rule mind would not act on one that ends in a mark."""
        return cls._reworded(scenario, lambda owner, text: mark(owner, f"{text}\n\n" if text.endswith(".") else text))

    @staticmethod
    def _reworded(scenario: TownScenario, mark: Callable[[str, str], str]) -> TownScenario:
        residents = tuple(
            each.model_copy(
                update={
                    "memories": tuple(mark(each.name, text) for text in each.memories),
                    "past": tuple(old.model_copy(update={"text": mark(each.name, old.text)}) for old in each.past),
                    **{key: mark(each.name, getattr(each, key)) for key in ("traits", "about", "currently", "routine")},
                }
            )
            for each in scenario.residents
        )
        whispers = tuple(
            each.model_copy(update={"to": (name,), "thought": mark(name, each.thought)})
            for each in scenario.whispers
            for name in names_in(each.to, scenario.cast)
        )
        return scenario.model_copy(update={"residents": residents, "whispers": whispers})

    def misdirected_events(self) -> Iterator[str]:
        private = tuple(kind for mechanic in self._mechanics for kind in mechanic.private)
        for tick, event, audience in self.transcript.events:
            if isinstance(event, private) and (others := set(audience) - {getattr(event, "actor", None)}):
                when = self.scenario.clock.label(tick)
                yield f'at {when}, the private event {event.kind} is told to {min(others)}: "{event.describe():.100}"'

    def may_learn(self, reader: str, tick: int, origin: AskRecord, part: Value, field: str) -> bool:
        """The state in which a thing is left is there for anyone who comes by."""
        if isinstance(origin.action, Message):
            return self._reaches(reader, origin, tick)
        if (ruling := self._ruling(reader, origin)) is not None:
            return ruling
        if isinstance(floor := origin.ask.about, Floor):
            is_near = floor.by_phone or self._together(reader, origin.seat, tick, tick)
            return is_near and reader in (*floor.company, *floor.in_earshot)
        return field == "leaves_it" or self._together(reader, origin.seat, tick, tick)

    def redeal(self, seat: str, until: int, rng: Random) -> tuple[TownScenario, Actions]:
        """Others' private texts change, and so do the activities and words that were out of the seat's sight."""
        twist = f" (or else {rng.randrange(10**6)})"
        scenario = self._reworded(self.scenario, lambda owner, text: text if owner == seat else text + twist)
        return scenario, {
            cue: record.action
            if record.seat == seat or self._ruling(seat, record)
            else self._twisted(record, seat, twist)
            for cue, record in self.transcript.asks.items()
        } | self._swapped_ballots(seat)

    def _swapped_ballots(self, seat: str) -> dict[Cue, Action]:
        """In each secret poll, each of the others who voted gets the ballot of the one before."""
        counted = {(each.poll, each.actor) for _, each, _ in self.transcript.events if isinstance(each, BallotCast)}
        ballots: defaultdict[str, list[tuple[Cue, Action]]] = defaultdict(list)
        for cue, record in self.transcript.asks.items():
            is_anothers = cue.action is Ballot and cue.seat != seat
            if (
                is_anothers
                and isinstance(poll := cue.about, PollCalled)
                and poll.secret
                and (poll.poll, cue.seat) in counted
            ):
                ballots[poll.poll].append((cue, record.action))
        return {cue: own[at - 1][1] for own in ballots.values() for at, (cue, _) in enumerate(own)}

    def _reaches(self, reader: str, record: AskRecord, until: int) -> bool:
        """Whether a message is for the reader; and if it is on a board, whether they have been there since."""
        turn, message = cast(ChannelTurn, record.ask.about), cast(Message, record.action)
        if turn.medium in ONE_TO_ONE:
            return reader == message.to
        channel = next(each for each in self.scenario.channels if each.name == turn.channel)
        if reader not in names_in(channel.members, self.scenario.cast):
            return False
        if channel.place is None:
            return True
        site = self.scenario.map.find(channel.place)
        rooms = [self._rooms[room.tiles[0]] for room in ([site.room] if site.room else site.place.rooms)]
        return bool(np.isin(self._zones[reader][record.tick : until + 1], rooms).any())

    def _ruling(self, reader: str, record: AskRecord) -> bool | None:
        """Whether a mechanic lets a resident read another's action, or forbids it; None if none says."""
        rulings = (mechanic.may_read(reader, record.seat, record.action) for mechanic in self._mechanics)
        return next((ruling for ruling in rulings if ruling is not None), None)

    def _twisted(self, record: AskRecord, viewer: str, twist: str) -> Action:
        """Another's action, with `twist` added to each text that the viewer cannot have heard or seen."""
        action, due = record.action, record.tick + record.ask.ticks
        if isinstance(action, Speech) and action.words and not self.may_learn(viewer, due, record, action, "words"):
            return action.model_copy(update={"words": action.words + twist})
        if isinstance(action, Message) and action.words and not self._reaches(viewer, record, self.transcript.ticks):
            return action.model_copy(update={"words": action.words + twist})
        if not (isinstance(action, Agenda) and isinstance(record.ask.about, Upcoming)):
            return action
        steps, start = [], record.ask.about.start
        for step in action.steps:
            end = start + self.scenario.clock.ticks(minutes=step.minutes)
            # An activity can be seen until the next one begins.
            beginnings = [*self._beginnings[record.seat], self.transcript.ticks]
            seen = self._together(
                viewer, record.seat, start, beginnings[min(bisect_left(beginnings, end), len(beginnings) - 1)]
            )
            steps.append(step if seen else step.model_copy(update={"activity": step.activity + twist}))
            start = end
        return Agenda.model_construct(steps=tuple(steps))

    def _together(self, one: str, other: str, first: int, last: int) -> bool:
        """Whether two were in one room during these ticks. Within a tick, either may have moved first."""
        a, b = (self._zones[name][max(first - 1, 0) : last + 1] for name in (one, other))
        return bool((a == b).any() or (a[1:] == b[:-1]).any() or (a[:-1] == b[1:]).any())

    def _follow_everyone(self) -> dict[str, NDArray[np.int64]]:
        nowhere = {name: len(self._rooms) + number for number, name in enumerate(self.scenario.cast)}
        zones = {name: np.full(self.transcript.ticks + 1, own, np.int64) for name, own in nowhere.items()}
        for tick, event, _ in self.transcript.events:
            if isinstance(event, Halted):
                self._arrive(zones[event.actor], tick, event.tile)
            elif isinstance(event, Departed):
                zones[event.actor][tick:] = nowhere[event.actor]
            elif isinstance(event, Walked):
                tile = event.start
                for later, move in enumerate(event.path, tick + 1):
                    tile = follow(tile, move)
                    self._arrive(zones[event.actor], later, tile)
        return zones

    def _arrive(self, zones: NDArray[np.int64], tick: int, tile: Tile) -> None:
        (x, y), side = tile, self.scenario.senses.sight
        if self.scenario.map.ground[y][x] != DOOR:
            zones[tick:] = self._rooms.get(tile, -1 - (x // side << 16 | y // side))
        elif 0 < tick < len(zones):
            zones[tick:] = zones[tick - 1]
