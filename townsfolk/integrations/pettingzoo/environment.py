"""Episodes behind PettingZoo's turn-by-turn interface. Importing this needs the `pettingzoo` extra."""

import operator
import warnings
from collections.abc import Mapping
from itertools import accumulate, pairwise
from math import prod
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import EzPickle
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from townsfolk.errors import BadInput, check_known, unknown
from townsfolk.integrations.pettingzoo.episodes import Episode
from townsfolk.integrations.pettingzoo.training import prepare
from townsfolk.runs.commands import check_seed
from townsfolk.sim.asks import Action
from townsfolk.text.words import listed

Observation = dict[str, NDArray[Any]]

_RENDER_MODES = ["ansi", "human"]
_IDLE: Mapping[int, None] = {0: None}
"""The one turn of a game that was over before any learner was asked: PettingZoo lets none end in `reset`."""


class Environment(AECEnv, EzPickle):  # type: ignore[misc]
    """Takes the arguments of `prepare`. A copy or a pickle is a new environment, with no game under way."""

    def __init__(self, *arguments: Any, render_mode: str | None) -> None:
        AECEnv.__init__(self)
        EzPickle.__init__(self, *arguments, render_mode=render_mode)
        if render_mode not in (None, *_RENDER_MODES):
            raise BadInput(unknown("render mode", str(render_mode), _RENDER_MODES))
        name, self._seating, self._encoding, learners = prepare(*arguments)
        parts, actions = self._encoding.layout, self._encoding.actions
        self.render_mode = render_mode
        self.metadata = {
            "name": f"townsfolk_{name}",
            "render_modes": _RENDER_MODES,
            "is_parallelizable": self._encoding.simultaneous,
        }
        self.possible_agents = list(learners)
        sizes = [prod(part.shape) for part in parts.values()]
        self.layout = {
            part: slice(*ends) for part, ends in zip(parts, pairwise(accumulate(sizes, initial=0)), strict=True)
        }
        """Where each part lies in the observation."""
        most = np.repeat([part.most for part in parts.values()], sizes).astype(np.float32)
        self.observation_spaces = {
            seat: spaces.Dict(observation=spaces.Box(0, most), action_mask=spaces.Box(0, 1, (actions,), np.int8))
            for seat in learners
        }
        self.action_spaces: dict[str, spaces.Space[Any]] = {seat: spaces.Discrete(actions) for seat in learners}
        self._seeds = Random()
        self._episode: Episode | None = None
        self._idle = False
        self._printed = 0

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[self._learner(agent)]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[self._learner(agent)]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """With a seed, the game of the run with that seed. With none, the next of a series that the last seed fixed."""
        if seed is None:
            seed = self._seeds.getrandbits(63)
        else:
            seed = int(seed) if isinstance(seed, np.integer) else seed
            check_seed(seed)
            self._seeds.seed(seed)
        self.close()
        self._episode = episode = Episode(self._seating, self._encoding, self.possible_agents, seed)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {seat: {} for seat in self.agents}
        self._printed = 0
        self._advance()
        self._idle = episode.over

    def step(self, action: Any) -> None:
        """An illegal action raises `BadInput` and changes nothing."""
        episode, seat = self._playing(), self.agent_selection
        if self.terminations[seat] or self.truncations[seat]:
            if action is not None:
                raise BadInput(f"the game is over, so {seat} cannot take action {action!r:.60}; step with None")
            self._was_dead_step(action)
            return
        number = self._legal(action)
        if not self._idle:
            episode.decide(number)
        self._idle = False
        self._advance()
        self._cumulative_rewards[seat] = 0.0
        self.rewards = {name: learner.collect() for name, learner in episode.learners.items()}
        self._accumulate_rewards()
        if episode.over:
            metrics = episode.judge.metrics()
            self.terminations = dict.fromkeys(self.agents, not episode.truncated)
            self.truncations = dict.fromkeys(self.agents, episode.truncated)
            self.infos = {name: {"seed": episode.seed, "metrics": dict(metrics)} for name in self.agents}

    def observe(self, agent: str) -> Observation:
        episode = self._playing()
        decision = episode.decision_of(self._learner(agent))
        mask = np.zeros(self._encoding.actions, np.int8)
        mask[list(self.choices(agent))] = 1
        view = episode.learners[agent].view
        return {"observation": view.observe(decision.pending.turn.ask if decision else None), "action_mask": mask}

    def choices(self, agent: str) -> dict[int, Action | None]:
        """What each action that the learner's mask allows would do."""
        if decision := self._playing().decision_of(self._learner(agent)):
            return dict(decision.choices)
        return dict(_IDLE) if self._idle and agent == self.agent_selection else {}

    def render(self) -> str | None:
        """The game so far, with each secret and who was told it. For a human, what is new is printed."""
        if self.render_mode is None:
            warnings.warn('nothing is rendered; make the environment with render_mode="ansi"', stacklevel=2)
            return None
        everyone, events = len(self._seating.scenario.cast), self._playing().transcript.events
        text = "\n".join(
            (f"[to {listed(audience) or 'nobody'}] " if len(audience) < everyone else "") + event.describe()
            for _, event, audience in events[self._printed :]
        )
        if self.render_mode == "ansi":
            return text
        self._printed = len(events)
        if text:
            print(text)
        return None

    def close(self) -> None:
        episode, self._episode = self._episode, None
        if episode:
            episode.close()

    def _advance(self) -> None:
        episode = self._playing()
        try:
            episode.advance()
        except BaseException:
            # A game that was left in the middle of a tick cannot go on.
            self.close()
            raise
        self.agent_selection: str = episode.decisions[0].pending.turn.seat if episode.decisions else self.agents[0]
        if self.render_mode == "human":
            self.render()

    def _playing(self) -> Episode:
        if self._episode is None:
            raise BadInput("no game is under way; call reset()")
        return self._episode

    def _learner(self, agent: str) -> str:
        check_known("learner", str(agent), self.possible_agents)
        return agent

    def _legal(self, action: Any) -> int:
        seat, legal = self.agent_selection, self.choices(self.agent_selection)
        try:
            number = operator.index(action)
        except TypeError:
            raise BadInput(f"{seat}'s action must be a whole number, not {action!r:.60}") from None
        if number not in legal:
            allowed = ", ".join(map(str, legal))
            raise BadInput(f"{seat} cannot take action {number} now; choose one that action_mask allows: {allowed}")
        return number
