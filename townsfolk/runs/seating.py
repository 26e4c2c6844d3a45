"""Who a scenario puts in each seat, and which model stands behind each name."""

import importlib
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import filterfalse
from pathlib import Path
from types import ModuleType
from typing import Any

from townsfolk.agents.templates import Templates
from townsfolk.errors import BadInput, unknown
from townsfolk.files.components import short_name
from townsfolk.files.validation import located
from townsfolk.llm.settings import ModelSettings
from townsfolk.sim.tools import TOOL_PLAYER
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.world import World

RULES, RANDOM, HUMAN, RECORDED = "rules", "random", "human", "recorded"
LOCAL_EMBEDDERS = ("lexical", "minilm", "multilingual")
DELIVERY = ("api_key_env", "price", "timeout", "retries", "requests_per_minute", "tokens_per_minute")
"""A model's settings that cannot change what it answers."""


def is_code(player: str) -> bool:
    return player.startswith("python:")


def is_remote(player: str) -> bool:
    return player.startswith("a2a:")


def a2a() -> ModuleType:
    """The module behind `a2a:` players. It lies in a higher layer, so it is found by name."""
    return importlib.import_module("townsfolk.integrations.a2a.player")


def tools() -> ModuleType:
    """The module that carries out calls of tools. It too lies in a higher layer."""
    return importlib.import_module("townsfolk.integrations.tools.player")


def is_outside(player: str) -> bool:
    """Whether a run file that names this player needs the user's leave to use it."""
    return is_code(player) or is_remote(player)


class SeatAssignment:
    def __init__(self, scenario: Scenario, world: World[Any]) -> None:
        self.scenario = scenario
        self.world = world
        self._fixed = scenario.fixed_seats() | scenario.service_seats()

    def player(self, seat: str) -> str:
        llm = self.scenario.llm
        return self._given(seat) or (f"model:{llm.model}" if llm.model else RULES)

    def has_mind(self, seat: str) -> bool:
        return self.player(seat) not in (RANDOM, HUMAN, RECORDED, TOOL_PLAYER) and not is_outside(self.player(seat))

    def people(self) -> list[str]:
        return [seat for seat in self.scenario.cast if self.player(seat) == HUMAN]

    def minds(self, seat: str) -> dict[str, str]:
        """The kinds of question that someone other than the seat's player answers."""
        return {} if self._given(seat) == RULES or not self.has_mind(seat) else self.scenario.minds

    def labels(self, seat: str) -> tuple[str, ...]:
        """What plays in a seat, with models under their own names."""
        return tuple(dict.fromkeys(map(self.label, [self.player(seat), *self.minds(seat).values()])))

    def label(self, name: str) -> str:
        return f"model:{model.model}" if (model := self.model(name)) else name

    def model(self, name: str) -> ModelSettings | None:
        """The settings behind `model:NAME` or a `[players]` table, with `[llm]` for what they leave out."""
        own = self.scenario.players.get(name)
        if name.startswith("model:"):
            own = ModelSettings(model=name.removeprefix("model:").strip() or None)
        return own.over(self.scenario.llm) if own else None

    def models(self) -> list[ModelSettings]:
        """Every model that the run may call, a remote embedder included."""
        names = [name for seat in self.scenario.all_seats for name in (self.player(seat), *self.minds(seat).values())]
        return list(filter(None, map(self.model, dict.fromkeys([*names, self.scenario.memory.embedder or ""]))))

    def remote_agents(self) -> list[str]:
        return list(filter(is_remote, dict.fromkeys(map(self.player, self.scenario.cast))))

    def uses_tools(self) -> bool:
        return TOOL_PLAYER in self._fixed.values()

    def makes_calls(self) -> bool:
        return bool(self.models() or self.remote_agents())

    def in_effect(self) -> dict[str, Any]:
        """The scenario without what no seat uses. Two scenarios with equal values give the same runs."""
        scenario = self.scenario
        agents = [seat for seat in scenario.cast if self.has_mind(seat)]
        unused = {"seats", "llm", "players", "minds", "fallbacks", "description", "topic"}
        if not agents:
            unused |= {"agent", "memory"}
        if not self.models():
            unused |= {"prompts", "language"}
        used = scenario.model_dump(mode="json", exclude=unused)
        if agents:
            used["agent"]["seats"] = {seat: each for seat, each in used["agent"]["seats"].items() if seat in agents}
        classes = set(map(short_name, scenario.all_code()))
        used["python"] = {name: table for name, table in scenario.python.items() if name in classes}
        used["seats"] = {seat: self.answerers(seat) for seat in scenario.cast}
        used["embedder"] = self._described(scenario.memory.embedder or "") if agents else None
        return used

    def answerers(self, seat: str) -> dict[str, object]:
        """Who answers each kind of question in a seat (`*` for the rest), with a model's sampling and endpoint."""
        usual = self._described(self.player(seat))
        others = {purpose: self._described(name) for purpose, name in self.minds(seat).items()}
        return {"*": usual} | {purpose: other for purpose, other in others.items() if other != usual}

    def endpoints(self, seat: str) -> set[str | None]:
        """Where the models that answer in a seat are. None stands for OpenAI."""
        return {
            model.base_url for name in (self.player(seat), *self.minds(seat).values()) if (model := self.model(name))
        }

    def _described(self, name: str) -> object:
        model = self.model(name)
        return model.model_dump(mode="json", exclude=set(DELIVERY)) if model else name

    def outside_names(self) -> frozenset[str]:
        """The endpoints, keys' variables, agents, sites and code that the scenario would reach out to."""
        tables = [self.scenario.llm, *self.scenario.players.values()]
        names = [name for table in tables for name in (table.base_url, table.api_key_env) if name]
        players = [*self.scenario.seats.values(), *self.scenario.fixed_seats().values()]
        names += [site.rstrip("/") for site in self.scenario.browsable_sites()]
        return frozenset([*names, *filter(is_outside, players), *self.scenario.all_code()])

    def templates(self) -> Templates:
        return _templates(self.world.folder / "prompts", self.world.filters, tuple(self.scenario.prompts.items()))

    def check(self, source: str) -> None:
        scenario = self.scenario
        for name in scenario.players.keys() & {RULES, RANDOM, HUMAN, RECORDED, *LOCAL_EMBEDDERS}:
            raise BadInput(f'{source}, players.{name}: "{name}" is taken; give the table another name')
        for seat, name in scenario.seats.items():
            with located(source, f"seats.{seat}"):
                self.check_player(name)
        for seat, name in scenario.service_seats().items():
            with located(source, seat):
                self._check_name("mind", name, [RULES, TOOL_PLAYER] if self.uses_tools() else [RULES])
        if self.people()[1:]:
            raise BadInput(f"{source}, seats: two people at one screen would see each other's secrets; seat one")
        for purpose, name in scenario.minds.items():
            with located(source, f"minds.{purpose}"):
                # The questions of the user's own parts are known only once their code is loaded.
                if purpose not in self.world.purposes and not scenario.agent.all_code():
                    raise BadInput(unknown("kind of question", purpose, self.world.purposes))
                self._check_name("mind", name, [RULES])
        if not is_code(embedder := scenario.memory.embedder or "lexical"):
            with located(source, "memory.embedder"):
                self._check_name("embedder", embedder, LOCAL_EMBEDDERS)
        if strays := list(filterfalse(is_code, scenario.agent.all_code())):
            raise BadInput(f'{source}, agent: "{strays[0]}" names no class; write python:module.Class')
        with located(source, "prompts"):
            self.templates()

    def check_player(self, name: str) -> None:
        if is_remote(name):
            a2a().AgentAddress.of(name)
        elif not is_code(name) and name != RECORDED:
            self._check_name("player", name, [RULES, RANDOM, HUMAN, "a2a:URL", "python:module.Class"])

    def _given(self, seat: str) -> str | None:
        return self._fixed.get(seat) or self.scenario.seats.get(seat) or self.scenario.seats.get("*")

    def _check_name(self, what: str, name: str, plain: Iterable[str]) -> None:
        model = self.model(name)
        if model is None and name not in plain:
            raise BadInput(unknown(what, name, [*plain, "model:NAME", *self.scenario.players]))
        if model is not None and model.model is None:
            raise BadInput(f'"{name}" names no model; give one, as in model:NAME or model = "NAME"')


@lru_cache(maxsize=16)
def _templates(
    folder: Path, filters: tuple[Callable[..., str], ...], overrides: tuple[tuple[str, str], ...]
) -> Templates:
    """Compiling the templates takes longer than a whole game on rules."""
    return Templates(folder, dict(overrides), filters)
