"""Making the players that a line-up names."""

from collections.abc import Callable

from townsfolk.agents.agent import Surroundings
from townsfolk.agents.generative import Character, GenerativePlayer
from townsfolk.agents.minds import MixedMind, ModelMind
from townsfolk.agents.questions import Mind
from townsfolk.agents.rules.mind import RuleMind
from townsfolk.agents.simple import PythonPlayer, RandomPlayer
from townsfolk.llm.gateway import Gateway
from townsfolk.llm.model import LanguageModel
from townsfolk.memory.embedders import Embedder, LexicalEmbedder, MiniLMEmbedder, RemoteEmbedder
from townsfolk.runs.lineup import RANDOM, Lineup
from townsfolk.sim.players import Player
from townsfolk.text.names import Roster

StandIn = Callable[[ModelMind], Mind]
"""Something to answer in a model mind's place."""


class Casting:
    """Keeps each seat's agent, so that a change of mind or of settings leaves its memories as they are."""

    def __init__(self, lineup: Lineup, gateway: Gateway, stand_in: StandIn | None = None) -> None:
        self._gateway = gateway
        self._stand_in = stand_in
        self._templates = lineup.templates()
        self._characters: dict[str, Character] = {}
        scenario = lineup.scenario
        self._surroundings = Surroundings(
            scenario.clock, Roster(scenario.cast), self._embedder(lineup), scenario.memory
        )

    def player(self, lineup: Lineup, seat: str) -> Player:
        if lineup.has_mind(seat):
            return GenerativePlayer(self.character(lineup, seat), self.mind(lineup, seat), lineup.scenario.agent)
        if lineup.player(seat) == RANDOM or self._stand_in:
            return RandomPlayer()
        return PythonPlayer(lineup.player(seat), self._gateway)

    def character(self, lineup: Lineup, seat: str) -> Character:
        if seat not in self._characters:
            self._characters[seat] = lineup.world.character(lineup.scenario, seat, self._surroundings)
        return self._characters[seat]

    def mind(self, lineup: Lineup, seat: str) -> Mind:
        by_purpose = {purpose: self._named_mind(lineup, name) for purpose, name in lineup.minds(seat).items()}
        usual = self._named_mind(lineup, lineup.player(seat))
        return MixedMind(usual, by_purpose) if by_purpose else usual

    def _named_mind(self, lineup: Lineup, name: str) -> Mind:
        if (settings := lineup.model(name)) is None:
            return RuleMind(lineup.world.rules)
        mind = ModelMind(LanguageModel(settings, self._gateway), self._templates)
        return self._stand_in(mind) if self._stand_in else mind

    def _embedder(self, lineup: Lineup) -> Embedder:
        name = lineup.scenario.memory.embedder
        if self._stand_in or name in (None, "lexical"):
            return LexicalEmbedder()
        settings = lineup.model(name or "")
        return RemoteEmbedder(settings, self._gateway) if settings else MiniLMEmbedder(self._gateway.answers)
