"""A town scenario: its map, its residents, what is to happen, and the numbers in its rules."""

from datetime import date, datetime
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, NaiveDatetime, ValidationError

from townsfolk.agents.persona import Gathering, Habit, Persona
from townsfolk.errors import BadInput
from townsfolk.files.components import short_name
from townsfolk.files.limits import MOST_RESIDENTS
from townsfolk.files.validation import Names, Settings, When, located
from townsfolk.sim.clock import Clock
from townsfolk.sim.events import Event, Recalled
from townsfolk.sim.values import Line
from townsfolk.text.times import date_and_time
from townsfolk.text.words import fold
from townsfolk.worlds.personas import Language
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.town import events
from townsfolk.worlds.town.channels import Channel
from townsfolk.worlds.town.city.settings import CitySettings
from townsfolk.worlds.town.groups import Group, names_in, stays_of
from townsfolk.worlds.town.habits import BEDTIME, DINNER, WAKING, clash_in
from townsfolk.worlds.town.maps.layout import Layout, Name, Room, Site, Tile, is_bed
from townsfolk.worlds.town.maps.paths import regions
from townsfolk.worlds.town.polls import Poll, as_word
from townsfolk.worlds.town.timetable import GatheringSettings, Hour, Jobs, habits_at

Text = Annotated[Line, Field(max_length=2000)]
Statement = Annotated[Line, Field(min_length=1, max_length=2000)]
TickSeconds = Literal[1, 2, 5, 10, 15, 20, 30, 60]
Traits = Annotated[Text, BeforeValidator(lambda v: ", ".join(map(str, v)) if isinstance(v, list) else v)]


def _as_moment(given: object) -> date:
    if moment := given if isinstance(given, date) else date_and_time(str(given)[:100]):
        return moment
    raise ValueError(f'{given!r:.40} is not one sure date; write "2025-05-12 07:00" or "12 May 2025 7 am"')


Start = Annotated[NaiveDatetime, Field(gt=datetime(100, 1, 1), lt=datetime(9000, 1, 1)), BeforeValidator(_as_moment)]


class Resident(Settings):
    name: Name
    home: str
    """A place, or `place: room` for a room of one's own."""
    age: int | None = Field(default=None, ge=0)
    traits: Traits = ""
    about: Text = ""
    currently: Text = ""
    routine: Text = ""
    wakes: Hour | None = None
    dinner: Hour | None = None
    bedtime: Hour | None = None
    work: Jobs = ()
    language: Language = ""
    memories: tuple[Statement, ...] = ()
    knows: tuple[str, ...] | None = None
    """The places or rooms known at the start, besides home. Unset: every public place."""
    keys: tuple[str, ...] = ()
    """Private rooms that the resident may enter."""
    starts_at: Tile | None = None
    arrives: When | None = None
    leaves: When | None = None
    past: tuple[Recalled, ...] = ()
    """Written by `residents_from`: the memories of an earlier run."""

    def habits(self, layout: Layout) -> tuple[Habit, ...]:
        """Those that the typed settings give."""
        return (
            *habits_at(WAKING, self.wakes),
            *(each.habit(layout) for each in self.work),
            *habits_at(DINNER, self.dinner),
            *habits_at(BEDTIME, self.bedtime),
        )


class Happening(Settings):
    at: When
    where: str
    state: Statement | None = None
    """The new state of the thing that `where` names."""
    text: Statement | None = None
    """Or else what those in the room see."""


class Whisper(Settings):
    at: When
    to: Group
    thought: Statement


class Origin(Settings):
    """The run from which a town took its residents, and when."""

    digest: str
    tick: int


class Played(Settings):
    """An event of an imported recording."""

    tick: int = Field(ge=0)
    kind: Literal["walked", "began", "joined", "said", "parted"]
    data: str
    audience: tuple[str, ...]

    def event(self) -> Event:
        kinds = events.Walked, events.Began, events.Joined, events.Said, events.Parted
        return next(kind for kind in kinds if kind.kind == self.kind).model_validate_json(self.data)


class SenseSettings(Settings):
    sight: int = Field(default=8, ge=1)
    """Tiles. Indoors one sees the whole room; out of doors, a square of this side."""
    earshot: int = Field(default=2, ge=0)
    """Tiles, within one room."""
    attention: int = Field(default=8, ge=1)
    """How many of the nearest people one takes in (Park et al.'s code)."""


class TalkSettings(Settings):
    max_turns: int = Field(default=16, ge=2)
    """For a talk that nobody had planned (Park et al.'s code). A meeting goes on, more slowly after each so many."""
    max_people: int = Field(default=4, ge=2)
    """The most that idle chat takes in. Whoever has set out to meet one of them joins all the same."""
    patience_minutes: int = Field(default=15, ge=1)
    """How long a resident waits for someone, or for a thing, before they think again."""
    lull_minutes: int = Field(default=20, ge=1)
    """How long after the talk of a meeting those who are still together are asked whether they talk again."""
    turn_seconds: int = Field(default=120, ge=1)
    familiar_minutes: int = Field(default=120, ge=1)
    """How long after being noticed or talked to a person is nothing new to react to."""


class PaceSettings(Settings):
    """How long thinking takes in simulated time. The longer it is, the more model calls overlap."""

    plan_minutes: int = Field(default=30, ge=1)
    react_seconds: int = Field(default=100, ge=1)
    after_talk_minutes: int = Field(default=2, ge=1)
    """How long a resident takes to go over a conversation."""
    react_gap_minutes: int = Field(default=15, ge=1)
    """The least time between two reactions to people."""
    react_every_minutes: int = Field(default=85, ge=1)
    talk_every_minutes: int = Field(default=120, ge=1)
    burst: int = Field(default=3, ge=1)
    """A resident is prompted by the mere sight of people at most this often, and not after talking more often than
    that, but can save up this many of each. So a crowd does not multiply what each of them costs."""
    think_minutes: int = Field(default=30, ge=1)
    think_every_minutes: int = Field(default=130, ge=1)


class TownScenario(Scenario):
    map: Layout
    residents: tuple[Resident, ...] = Field(min_length=1, max_length=MOST_RESIDENTS)
    start: Start = datetime(2025, 5, 12)
    days: float = Field(default=1, gt=0, le=36_500)
    tick_seconds: TickSeconds = 10
    """A resident walks one tile a tick."""
    gatherings: tuple[GatheringSettings, ...] = ()
    happenings: tuple[Happening, ...] = ()
    whispers: tuple[Whisper, ...] = ()
    channels: tuple[Channel, ...] = ()
    polls: tuple[Poll, ...] = ()
    mechanics: Names = ()
    """The user's own, each as `python:module.Class`."""
    city: CitySettings | None = None
    """How the map and the residents were made, if they were."""
    origin: Origin | None = None
    senses: SenseSettings = SenseSettings()
    talk: TalkSettings = TalkSettings()
    pace: PaceSettings = PaceSettings()
    remarks: tuple[Line, ...] = ()
    """Written by what made the scenario from a folder or a cast, for the summary."""
    guesses: tuple[Line, ...] = ()
    """Written by the reader of a Generative Agents folder: what it mended or left out."""
    playback: tuple[Played, ...] = ()
    """Written by `import`. With any, nobody is asked anything, and these are all that happens."""

    @property
    def cast(self) -> tuple[str, ...]:
        return tuple(resident.name for resident in self.residents)

    @property
    def clock(self) -> Clock:
        return Clock(self.start, self.tick_seconds)

    @property
    def horizon(self) -> int:
        return self.clock.ticks(minutes=self.days * 24 * 60)

    @cached_property
    def stays(self) -> dict[str, tuple[int, int | None]]:
        """For each resident who arrives or leaves, the ticks at which they do."""
        return stays_of(map(vars, self.residents), self.clock)

    @cached_property
    def invitations(self) -> dict[str, tuple[Gathering, ...]]:
        """For each resident who hosts a gathering or is invited to one, those gatherings."""
        known: dict[str, tuple[Gathering, ...]] = {}
        for each in self.gatherings:
            gathering = each.gathering(self.map, self.clock, self.cast)
            for name in names_in((*filter(None, [each.host]), *each.invited), self.cast):
                known[name] = (*known.get(name, ()), gathering)
        return known

    def is_present(self, seat: str, tick: int) -> bool:
        first, last = self.stays.get(seat, (0, None))
        return first <= tick and (last is None or tick < last)

    def bedroom(self, resident: Resident) -> tuple[Site, Room]:
        """Where a resident lives, and the room: their own, or else the place's first with a bed."""
        home = self.map.find(resident.home)
        with_bed = (room for room in home.place.rooms if any(is_bed(thing.name) for thing in room.things))
        return home, home.room or next(with_bed, home.place.main_room)

    def persona_of(self, seat: str) -> Persona:
        return self.persona_for(self.residents[self._positions[seat]])

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {each.name: at for at, each in enumerate(self.residents)}

    def persona_for(self, resident: Resident) -> Persona:
        seat, (home, bedroom) = resident.name, self.bedroom(resident)
        texts = resident.traits, resident.about, resident.currently, resident.routine
        arrival = self.clock.when(self.stays.get(seat, (0, None))[0])
        since = next((old.time for old in reversed(resident.past) if resident.currently.endswith(old.text)), arrival)
        return Persona(
            seat,
            resident.age,
            *texts,
            home.place.name,
            bedroom.name,
            language=resident.language,
            as_of=since,
            about_as_of=(resident.past[0].time if resident.past else arrival).date(),
            habits=resident.habits(self.map),
            gatherings=self.invitations.get(seat, ()),
        )

    def households(self) -> dict[str, str]:
        """The place where each resident lives. One who would miss a treatment, by being away, takes no part."""
        ticks = [self.clock.parse(each.at) for each in self.treatments]
        present = (each for each in self.residents if all(self.is_present(each.name, tick) for tick in ticks))
        return {each.name: self.map.find(each.home).place.name for each in present}

    def code(self) -> tuple[str, ...]:
        return self.mechanics

    def changeable_settings(self) -> tuple[str, ...]:
        tables = map(short_name, self.mechanics)
        return tuple(f"python.{table}.{key}" for table in tables for key in self.python.get(table, ()))

    def check(self, source: str) -> None:
        for at, name in enumerate(self.mechanics):
            if not name.startswith("python:"):
                raise BadInput(f'{source}, mechanics[{at}]: "{name}" names no class; write python:module.Class')
            if name in self.mechanics[:at]:
                raise BadInput(f"{source}, mechanics[{at}]: {name} is listed twice; keep one")
        self._check_residents(source)
        self._check_gatherings(source)
        self._check_channels(source)
        self._check_polls(source)
        for at, played in enumerate(self.playback):
            try:
                played.event()
            except ValidationError:
                raise BadInput(f"{source}, playback[{at}].data: is no {played.kind} event") from None
            if not set(played.audience) <= set(self.cast):
                raise BadInput(f"{source}, playback[{at}].audience: names someone who is no resident")
        for at, happening in enumerate(self.happenings):
            with located(source, f"happenings[{at}].at"):
                self.clock.parse(happening.at)
            with located(source, f"happenings[{at}].where"):
                thing = self.map.find(happening.where).thing
            if bool(happening.state) == bool(happening.text) or (happening.state and not thing):
                raise BadInput(
                    f"{source}, happenings[{at}]: give either a state, with a thing "
                    '(where = "place: room: thing"), or a text'
                )
        for at, whisper in enumerate(self.whispers):
            with located(source, f"whispers[{at}].at"):
                tick = self.clock.parse(whisper.at)
            with located(source, f"whispers[{at}].to"):
                names = names_in(whisper.to, self.cast)
                away = [name for name in names if not self.is_present(name, tick)]
                if away and names != self.cast:
                    raise BadInput(f"{away[0]} is not in town at {self.clock.label(tick)}; choose another time")
        for at, treatment in enumerate(self.treatments):
            with located(source, f"treatments[{at}].at"):
                self.clock.parse(treatment.at)

    def _check_gatherings(self, source: str) -> None:
        for at, each in enumerate(self.gatherings):
            with located(source, f"gatherings[{at}]"):
                self._check_open_to_all(each.place)
                each.gathering(self.map, self.clock, self.cast)
            with located(source, f'gatherings[{at}].invited (names, or "*" for all)'):
                if not (names_in(each.invited, self.cast) or each.host):
                    raise BadInput('nobody knows of it; give it a host, or say who is invited, as in invited = "*"')

    def _check_channels(self, source: str) -> None:
        for at, channel in enumerate(self.channels):
            if fold(channel.name) in (fold(each.name) for each in self.channels[:at]):
                raise BadInput(f'{source}, channels[{at}]: another is called "{channel.name}" too; rename one')
            with located(source, f"channels[{at}].members"):
                if len(names_in(channel.members, self.cast)) < 2:
                    raise BadInput("a channel needs two members or more")
            with located(source, f"channels[{at}].place"):
                self._check_open_to_all(channel.place)

    def _check_polls(self, source: str) -> None:
        for at, poll in enumerate(self.polls):
            if as_word(poll.name) in (as_word(each.name) for each in self.polls[:at]):
                raise BadInput(f'{source}, polls[{at}]: another is called "{poll.name}" too; give each a name')
            ticks = []
            for key in ("announced", "opens", "closes"):
                with located(source, f"polls[{at}].{key}"):
                    ticks.append(self.clock.parse(getattr(poll, key)))
            if not ticks[0] <= ticks[1] <= ticks[2] - self.clock.ticks(minutes=5):
                announced, opens, closes = map(self.clock.label, ticks)
                raise BadInput(
                    f"{source}, polls[{at}]: is announced at {announced}, opens at {opens} and closes at {closes}; "
                    "these must be in order, with five minutes or more for voting"
                )
            with located(source, f"polls[{at}].voters"):
                names_in(poll.voters, self.cast)
            with located(source, f"polls[{at}].candidates"):
                if len(names_in(poll.candidates, self.cast)) != len(poll.candidates):
                    raise BadInput("name each candidate once; for those who are no residents, use options")
            with located(source, f"polls[{at}].place"):
                self._check_open_to_all(poll.place)

    def _check_open_to_all(self, address: str | None) -> None:
        if address is not None:
            site = self.map.find(address)
            if site.thing or (site.room or site.place.main_room).private:
                raise BadInput(f'"{address}" is {"a thing" if site.thing else "private"}; name a place or an open room')

    def _check_residents(self, source: str) -> None:
        region = regions(self.map.ground)
        names: dict[str, int] = {}
        for at, resident in enumerate(self.residents):
            if (first := names.setdefault(fold(resident.name), at)) != at:
                raise BadInput(
                    f'{source}, residents[{at}].name: "{resident.name}" is the name of residents[{first}] too; '
                    "rename one"
                )
            with located(source, f"residents[{at}].home"):
                _, room = self.bedroom(resident)
            with located(source, f"residents[{at}].work"):
                habits = resident.habits(self.map)
            if clash := habits and clash_in(habits):
                raise BadInput(f'{source}, residents[{at}]: {clash}; mend the hours, and write 5 pm as "17:00"')
            for key, addresses in (("knows", resident.knows or ()), ("keys", resident.keys)):
                for nth, address in enumerate(addresses):
                    with located(source, f"residents[{at}].{key}[{nth}]"):
                        self.map.find(address)
            with located(source, f"residents[{at}].arrives"):
                first = self.clock.parse(resident.arrives or 0)
            with located(source, f"residents[{at}].leaves"):
                if resident.leaves and self.clock.parse(resident.leaves) <= first:
                    raise BadInput(f'"{resident.leaves}" must come after the arrival, {self.clock.label(first)}')
            tile = resident.starts_at
            if tile and not (self.map.walkable(tile) and region[tile[::-1]] == region[room.tiles[0][::-1]]):
                raise BadInput(
                    f"{source}, residents[{at}].starts_at: no way leads from {list(tile)} to "
                    f"{resident.name}'s home; choose a free tile, or leave it out"
                )
