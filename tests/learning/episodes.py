"""Playing episodes, and players for the seats beside the learners."""

from collections import deque
from random import Random
from typing import ClassVar, NamedTuple

import numpy as np
import pytest

import townsfolk as tf
from tests.werewolf.games import EVERY_ROLE
from townsfolk.sim.asks import Action, Think
from townsfolk.sim.scripts import ScriptedPlayer

pytest.importorskip("pettingzoo")

OTHER_RULES = {
    "roles": EVERY_ROLE,
    "rules": {"floor": "bidding", "confession": True, "ballots": "secret", "abstain": True, "talk_rounds": 1},
}


class Move(NamedTuple):
    seat: str
    seen: list
    mask: list
    number: int
    action: Action | None


class Game(NamedTuple):
    moves: list
    returns: dict
    endings: dict
    info: dict


def play(env, seed, policy=None):
    """`policy(seat, choices)` gives a number. With none, it is drawn at random."""
    rng = Random(seed)
    env.reset(seed=seed)
    moves, returns, endings = [], dict.fromkeys(env.agents, 0), {}
    for seat in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        returns[seat] += reward
        number = None
        if terminated or truncated:
            endings[seat] = "terminated" * terminated + "truncated" * truncated
        else:
            choices = env.choices(seat)
            assert np.flatnonzero(seen["action_mask"]).tolist() == sorted(choices)
            number = policy(seat, choices) if policy else rng.choice(sorted(choices))
            moves.append(Move(seat, seen["observation"].tolist(), sorted(choices), number, choices[number]))
        env.step(number)
    return Game(moves, returns, endings, info)


def part(env, seen, name, *shape):
    return np.array(seen)[env.layout[name]].reshape(*shape or (-1,))


def transcript(env):
    return env.unwrapped._episode.transcript


class Repeats(tf.Player):
    """Takes the actions that a learner took."""

    actions: ClassVar[dict[str, deque]] = {}

    def act(self, turn):
        return Think() if turn.ask.action is Think else self.actions[turn.seat].popleft()


class Scripted(ScriptedPlayer):
    script: ClassVar[dict] = {}

    def __init__(self):
        super().__init__(self.script)


class Dear(tf.Player):
    def act(self, turn):
        if turn.ask.action is not Think and turn.ask.about.day == 3:
            raise ValueError("no third price")
        return turn.ask.action(price=9)


def named(player):
    return f"python:{__name__}.{player.__name__}"
