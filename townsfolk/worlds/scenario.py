"""The settings that every scenario has, whatever its world: who plays, and with which models."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, ClassVar, Self

from pydantic import Field, JsonValue

from townsfolk.agents.notes import LONGEST_NOTE
from townsfolk.agents.persona import Persona
from townsfolk.agents.settings import AgentSettings
from townsfolk.errors import BadInput, unknown
from townsfolk.files.cells import Cell
from townsfolk.files.folders import folder_name
from townsfolk.files.validation import Settings, located
from townsfolk.llm.settings import FallbackSettings, ModelSettings
from townsfolk.memory.settings import MemorySettings
from townsfolk.sim.clock import Clock
from townsfolk.text.names import lookup
from townsfolk.text.spelling import spelt
from townsfolk.text.words import fold
from townsfolk.worlds.personas import CastMember, Language, PersonaSettings
from townsfolk.worlds.treatments import Treatment, check_treatments
from townsfolk.worlds.weights import weights_in

_PLAYERS = ("rules", "random", "human", "lexical", "minilm", "multilingual")


class Scenario(Settings):
    """The settings that every world has. Subclass it, and add your world's own as pydantic fields."""

    unnamed: ClassVar[str] = ""
    """What a cast's row with no name is called, before its number. With none, it gets a made-up name."""

    world: str
    description: str = ""
    topic: str = ""
    """A few words of the news that the scenario plants, which the summary offers to trace."""
    language: Language = ""
    """What models think and speak in, for each seat whose persona has no language of its own."""
    seats: dict[str, str] = Field(default_factory=dict)
    """The player in each seat; `*` stands for the rest."""
    llm: ModelSettings = ModelSettings()
    """The main model, and the defaults of every other."""
    players: dict[str, ModelSettings] = Field(default_factory=dict)
    minds: dict[str, str] = Field(default_factory=dict)
    """Who answers a kind of question, in every seat that is not expressly given to `rules`."""
    prompts: dict[str, str] = Field(default_factory=dict)
    """Templates by name: in a scenario's file their paths, and once it is resolved their texts."""
    agent: AgentSettings = AgentSettings()
    notes: dict[str, Annotated[str, Field(max_length=LONGEST_NOTE)]] = Field(default_factory=dict)
    """The agents' notes at the start: in a scenario's file a folder, and once it is resolved the texts by path."""
    memory: MemorySettings = MemorySettings()
    fallbacks: FallbackSettings = FallbackSettings()
    python: dict[str, dict[str, JsonValue]] = Field(default_factory=dict)
    """The settings of the user's own classes, by each class's name."""
    treatments: tuple[Treatment, ...] = ()
    persona: PersonaSettings | None = None
    """The templates that turn a cast's rows into personas."""
    personas: dict[str, CastMember] = Field(default_factory=dict)
    """What they gave, by seat."""
    columns: dict[str, dict[str, Cell]] = Field(default_factory=dict)
    """A cast's own columns, by seat. They go into tables, and no player gets them."""
    weight: str = ""
    """The column of survey weights."""

    @classmethod
    def model_for(cls, raw: Mapping[str, object]) -> type["Scenario"]:
        """The class to read a file as, in a world that has several games."""
        return cls

    @classmethod
    def for_cast(cls, names: tuple[str, ...]) -> dict[str, object]:
        """The settings that give the seats these `names`, which are those of a cast's rows."""
        return {}

    @property
    def cast(self) -> tuple[str, ...]:
        """The seats' names. By default, those of the people in the scenario's `cast`."""
        return tuple(self.personas)

    def persona_of(self, seat: str) -> Persona:
        """Who the agent in a seat is. No other seat gets any of it."""
        own = self.personas.get(seat, CastMember())
        about = " ".join(filter(None, [own.about, *own.memories]))
        return Persona(seat, own.age, own.traits, about, own.currently, own.routine, language=own.language)

    def notes_of(self, seat: str) -> dict[str, str]:
        """The notes that a seat starts with: those under `skills/`, and those in the folder with its name."""
        skills = {path: text for path, text in self.notes.items() if path.startswith("skills/")}
        folder = f"{folder_name(seat)}/"
        return skills | {path[len(folder) :]: text for path, text in self.notes.items() if path.startswith(folder)}

    def is_present(self, seat: str, tick: int) -> bool:
        """False before a seat has come into the world, and after it has left, where the scenario says when."""
        return True

    def households(self) -> dict[str, str]:
        """For each seat that a treatment may reach, the name of its household. One with none is its own."""
        homes = {seat: fold(own.household) for seat, own in self.personas.items()}
        return {seat: f"household {homes[seat]}" if homes.get(seat) else seat for seat in self.cast}

    @property
    def clock(self) -> Clock:
        """The world's `Clock`. By default a tick is a minute."""
        return Clock(datetime(2025, 1, 6, 9), 60)

    @property
    def horizon(self) -> int | None:
        """The tick before which the engine stops. With none, the run lasts until the judge is done."""
        return None

    def fixed_seats(self) -> dict[str, str]:
        """Seats that the world fills itself, whatever `seats` says."""
        return {}

    def service_seats(self) -> dict[str, str]:
        """Seats outside the cast that work for the judge, each with its player. `EVERYONE` leaves them out."""
        return {}

    def goes_on_without(self, seat: str) -> bool:
        """True if the others play on while a person in this seat thinks, until the person's answer is due."""
        return False

    def plays_by_rule(self, seat: str, purpose: str) -> bool:
        """Whether rules, or chance, answer a seat's questions of one kind."""
        given = self.seats.get(seat) or self.seats.get("*")
        if given and not self.is_model(given):
            return given in ("rules", "random")
        return (self.minds.get(purpose) or given or self.llm.model or "rules") == "rules"

    def service_mind(self, chosen: str | None, purpose: str) -> str:
        """Who fills a service seat that deals with the cast's answers of one kind.

        Rules, if rules give them all. Otherwise the `chosen` mind; or the main model, unless only others play.
        """
        if all(self.plays_by_rule(seat, purpose) for seat in self.cast):
            return "rules"
        # The first by name, and not by seat, so that it does not matter who sits where.
        seated = min(filter(self.is_model, [*self.seats.values(), *self.minds.values()]), default="rules")
        is_overridden = seated != "rules" and all(self.seats.get(seat) or self.seats.get("*") for seat in self.cast)
        return chosen or (f"model:{self.llm.model}" if self.llm.model and not is_overridden else seated)

    def check_service_mind(self, chosen: str | None, where: str) -> None:
        if chosen and chosen != "rules" and not self.is_model(chosen):
            raise BadInput(f"{where}: {unknown('mind', chosen, ['rules', 'model:NAME', *self.players])}")

    def is_model(self, player: str) -> bool:
        return player.startswith("model:") or player in self.players

    def unset_services(self) -> list[str]:
        """The settings for service seats that are left to follow the players' model, and would skew a comparison."""
        return []

    @property
    def all_seats(self) -> tuple[str, ...]:
        return (*self.cast, *self.service_seats())

    def code(self) -> tuple[str, ...]:
        """The `python:` names that the judge loads. Nothing else may load them, since a run file is not trusted."""
        return ()

    def browsable_sites(self) -> tuple[str, ...]:
        """The addresses that a browser may reach."""
        return ()

    def needs_leave(self) -> tuple[str, ...]:
        """What is used only if the user gives it to `--allow`, even in a scenario of their own."""
        return ()

    def columns_read(self) -> tuple[str, ...]:
        """The columns of the cast that the world's own rules read."""
        return ()

    def changeable_settings(self) -> tuple[str, ...]:
        """The dotted keys that a fork may change, besides those of `World.changeable`."""
        return ()

    def all_code(self) -> tuple[str, ...]:
        """Every `python:` name in the scenario: the judge's, the players' and those of the agents' parts."""
        names = [*self.seats.values(), *self.fixed_seats().values(), *self.agent.all_code(), self.memory.embedder or ""]
        return tuple(dict.fromkeys([*self.code(), *(name for name in names if name.startswith("python:"))]))

    def treatment_ticks(self) -> dict[str, int]:
        """When each treatment is delivered."""
        return {each.name: self.clock.parse(each.at) for each in self.treatments}

    def by_seat(self, typed: Mapping[str, str]) -> dict[str, str]:
        """A table whose keys are seats as a user typed them, or `*`, with the seats' own names."""
        cast = self.cast
        known = {"*", *cast}
        seats: dict[str, str] = {}
        for name, value in typed.items():
            seat = name.strip() if name.strip() in known else lookup("seat", name, cast)
            if seats.setdefault(seat, value) != value:
                raise BadInput(f'{seat} is named twice, with "{seats[seat]}" and "{value}"; keep one')
        return seats

    def respelt(self) -> Self:
        """With each reference to a name spelt as the name is. What refers to nothing is left for `check`."""
        embedder = self.memory.embedder and self._player(self.memory.embedder)
        return self.model_copy(
            update={
                "seats": {seat: self._player(name) for seat, name in self.seats.items()},
                "minds": {kind: self._player(name) for kind, name in self.minds.items()},
                "memory": self.memory.model_copy(update={"embedder": embedder}),
            }
        )

    def _player(self, typed: str) -> str:
        kind, colon, name = typed.partition(":")
        if colon and (kind := kind.strip().lower()) in ("model", "python", "a2a"):
            return f"{kind}:{name.strip()}"
        return spelt(typed, (*_PLAYERS, *self.players))

    def check_people(self, source: str) -> None:
        """Raise `BadInput` if the seats, the cast and the treatments do not fit together."""
        seats = Counter(self.cast)
        if not seats:
            raise BadInput(f'{source}: has no seats; add a line like cast = [{{ name = "Ann" }}, {{ name = "Bo" }}]')
        if twice := [name for name, count in seats.items() if count > 1]:
            raise BadInput(f'{source}: two seats are called "{twice[0]}"; rename one')
        strays = [name for name in self.personas if name not in seats]
        if strays and not self.for_cast(tuple(self.personas)):
            raise BadInput(
                f"{source}, cast: the world has {unknown('seat', strays[0], seats)}. Use the seats' names in the cast, "
                f"or let the cast name the seats with {type(self).__name__}.for_cast"
            )
        if self.weight and isinstance(self.weight, str):  # A user's world may have a number of that name.
            with located(source, "weight"):
                weights_in(self.columns, self.weight)
        folders = [*map(folder_name, seats), "skills"]
        if misplaced := [path for path in self.notes if not any(path.startswith(f"{each}/") for each in folders)]:
            raise BadInput(
                f'{source}, notes: "{misplaced[0]}" must be in skills/, or in a folder such as {folders[0]}/'
            )
        if self.treatments:
            check_treatments(self.treatments, self.households(), self.columns, self.clock, source)

    def check(self, source: str) -> None:
        """Raise `BadInput` for whatever the types alone let through."""
