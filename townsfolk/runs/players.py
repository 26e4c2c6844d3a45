"""Making the players that a scenario puts in its seats."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeVar

from townsfolk.agents.agent import Agent, AgentPast, AgentServices
from townsfolk.agents.assembly import assemble
from townsfolk.agents.human.console import Console
from townsfolk.agents.human.guide import Guide
from townsfolk.agents.human.player import Human, HumanMeanwhile
from townsfolk.agents.minds import MixedMind, ModelMind
from townsfolk.agents.parts import Part
from townsfolk.agents.player import GenerativePlayer
from townsfolk.agents.questions import Mind
from townsfolk.agents.rules.mind import RuleMind
from townsfolk.agents.simple import OutsidePlayer, RandomPlayer
from townsfolk.errors import Stopped
from townsfolk.files.components import configured, is_stock, short_name
from townsfolk.files.sources import Sources
from townsfolk.llm.gateway import Gateway
from townsfolk.llm.model import LanguageModel
from townsfolk.memory.embedders import Embedder, LexicalEmbedder, LocalEmbedder, RemoteEmbedder, SentenceEmbedder
from townsfolk.memory.retrieval import Retriever
from townsfolk.runs.seating import HUMAN, RANDOM, RECORDED, SeatAssignment, a2a, is_code, is_remote, tools
from townsfolk.sim.players import Player
from townsfolk.sim.tools import TOOL_PLAYER
from townsfolk.text.names import Roster
from townsfolk.worlds.parts import find_part

T = TypeVar("T")

MindOverride = Callable[[ModelMind], Mind]
"""Something to answer in a model mind's place."""


@dataclass(frozen=True, slots=True)
class ExternalIO:
    """The outside players that are at hand."""

    console: Console | None = None
    """Where a person sits."""
    recording: Callable[[], Player] | None = None


class PlayerFactory:
    def __init__(
        self,
        seating: SeatAssignment,
        gateway: Gateway,
        mind_override: MindOverride | None = None,
        external_io: ExternalIO | None = None,
        *,
        cast: Sequence[str] = (),
    ) -> None:
        """`cast` stands in for the scenario's."""
        self.seating = seating
        self._gateway = gateway
        self._mind_override = mind_override
        self._external_io = external_io or ExternalIO()
        self._templates = seating.templates()
        self._roster = Roster(tuple(cast) or seating.scenario.cast)
        self._service_seats = seating.scenario.service_seats()
        self._classes: dict[tuple[str, type], Any] = {}

    def player(self, seat: str, past: Callable[[], AgentPast | None] = lambda: None) -> Player:
        """`past` is called only for a seat that gets an agent."""
        name, scenario = self.seating.player(seat), self.seating.scenario
        if self.seating.has_mind(seat):
            return self.generative(seat, past())
        if name == RANDOM or self._mind_override:
            return RandomPlayer()
        if is_remote(name):
            remote: Player = a2a().RemotePlayer(name, self.seating.world.name, scenario.clock, self._gateway)
            return remote
        answers = self._gateway.answers
        if name == TOOL_PLAYER:
            return OutsidePlayer(
                name, answers, partial(tools().ToolPlayer, scenario, self._gateway), str, needs_io=True
            )
        if name == HUMAN and self._external_io.console:
            person = Human(self._external_io.console, self._guide(seat))
            if scenario.goes_on_without(seat):
                return HumanMeanwhile(name, answers, person)
            # Otherwise a person is asked on the engine's thread, where Ctrl-C reaches them.
            player = OutsidePlayer(name, answers, lambda: person, str, needs_io=False)
            player.show = person.show
            return player
        summon, identity = partial(self._summon, name), partial(self._identity, name)
        return OutsidePlayer(name, answers, summon, identity, needs_io=is_code(name))

    def generative(self, seat: str, past: AgentPast | None = None) -> GenerativePlayer:
        """The seat's agent, made of the world's parts and the scenario's, with its mind."""
        scenario = self.seating.scenario
        choices = [] if seat in self._service_seats else scenario.agent.choices(seat)
        notes = {} if seat in self._service_seats else scenario.notes_of(seat)
        parts = assemble(self.seating.world.parts(scenario, seat), choices, lambda n: self._class(n, Part)(), notes)
        chosen = [choice.retriever for choice in choices if choice.retriever]
        retriever = self._class(chosen[-1], Retriever) if chosen else Retriever
        own = scenario.persona_of(seat)
        persona = replace(own, language=own.language or scenario.language)
        agent = Agent(persona, parts, retriever(scenario.memory), self._services)
        if past:
            # A stock part with nothing stored starts afresh. Only the user's keep what they make of the past.
            stock: dict[str, Mapping[str, str]] = {part.name: {} for part in parts if is_stock(part)}
            agent.load(past._replace(states=stock | dict(past.states)))
        return GenerativePlayer(agent, self.mind(seat), scenario.agent)

    def mind(self, seat: str) -> Mind:
        by_purpose = {purpose: self._named_mind(name) for purpose, name in self.seating.minds(seat).items()}
        usual = self._named_mind(self.seating.player(seat))
        return MixedMind(usual, by_purpose) if by_purpose else usual

    @cached_property
    def _services(self) -> AgentServices:
        return AgentServices(self.seating.scenario.clock, self._roster, self._embedder())

    def _class(self, name: str, base: type[T]) -> type[T]:
        """One of the user's classes, if they have allowed it."""
        if (name, base) not in self._classes:
            self._gateway.access.require(name)
            self._classes[name, base] = configured(name, self.seating.scenario.python, base)
        found: type[T] = self._classes[name, base]
        return found

    def _identity(self, name: str) -> str:
        """What the answers of the user's own player depend on: its code and its settings."""
        if not is_code(name):
            return ""
        self._gateway.access.require(name)
        return json.dumps([Sources([name]).hashes(), self.seating.scenario.python.get(short_name(name))])

    def _summon(self, name: str) -> Player:
        if is_code(name):
            return self._class(name, Player)()
        if name != RECORDED or self._external_io.recording is None:
            raise Stopped(f"the {name} player has no answer to this; put another in its seat with --seat")
        return self._external_io.recording()

    def _guide(self, seat: str) -> Guide:
        part = find_part(self.seating.world.name, "human_text")
        guide: type[Guide] = part.GUIDE if part else Guide
        return guide(self.seating.scenario.persona_of(seat), self.seating.scenario.clock)

    def _named_mind(self, name: str) -> Mind:
        if (settings := self.seating.model(name)) is None:
            return RuleMind(self.seating.world.rules, self._templates)
        mind = ModelMind(LanguageModel(settings, self._gateway), self._templates)
        return self._mind_override(mind) if self._mind_override else mind

    def _embedder(self) -> Embedder:
        name = self.seating.scenario.memory.embedder or "lexical"
        if self._mind_override or name == "lexical":
            return LexicalEmbedder()
        if is_code(name):
            return self._class(name, LocalEmbedder)(self._gateway.answers)  # type: ignore[type-abstract]
        settings = self.seating.model(name)
        return RemoteEmbedder(settings, self._gateway) if settings else SentenceEmbedder(name, self._gateway.answers)
