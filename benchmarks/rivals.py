"""Concordia and TextArena with stub models. It runs in their own environment, and imports nothing of ours.

Each line that it reads names a piece of work, and it answers with a line of JSON, so that both sides can be timed in
turn.
"""

import json
import random
import sys
import time
import zlib
from contextlib import redirect_stdout
from functools import cache
from importlib.metadata import version

import numpy as np
import textarena
from concordia.associative_memory.basic_associative_memory import AssociativeMemoryBank
from concordia.language_model.no_language_model import NoLanguageModel
from concordia.prefabs.entity import basic

MEMORIES, DIMENSIONS = 10_000, 256


@cache
def embedded(text: str) -> np.ndarray:
    vector = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(DIMENSIONS, np.float32)
    return vector / np.linalg.norm(vector)


@cache
def bank() -> AssociativeMemoryBank:
    memories = AssociativeMemoryBank(embedded)
    memories.extend(f"memory {number}" for number in range(MEMORIES))
    memories.retrieve_associative("query", 10)
    return memories


def retrieval(times: int) -> dict[str, float]:
    memories, began = bank(), time.process_time()
    for _ in range(times):
        memories.retrieve_associative("query", 10)
    return {"seconds": (time.process_time() - began) / times}


class Counting(NoLanguageModel):
    calls = 0

    def sample_text(self, *_: object, **__: object) -> str:
        self.calls += 1
        return "goes on with the day."


def actions(times: int) -> dict[str, float]:
    """Of the basic entity alone, with no game master."""
    model = Counting()
    entity = basic.Entity().build(model, AssociativeMemoryBank(embedded))
    began = time.process_time()
    for number in range(times):
        entity.observe(f"Something happens, for time number {number}.")
        entity.act()
    return {"seconds": (time.process_time() - began) / times, "calls": model.calls / times}


def mafia(times: int) -> dict[str, float]:
    rng, turns, began = random.Random(0), 0, time.process_time()
    for seed in range(times):
        game, over = textarena.make("SecretMafia-v0"), False
        game.reset(num_players=7, seed=seed)
        state, roles = game.state.game_state, game.state.game_state["player_roles"]
        while not over:
            me, _ = game.get_observation()
            phase = state["phase"].value
            among = [n for n in state["alive_players"] if n != me and (phase, roles[n]) != ("Night-Mafia", "Mafia")]
            over, _ = game.step("Hello." if phase == "Day-Discussion" else f"[{rng.choice(among)}]")
            turns += 1
        game.close()
    return {"seconds": (time.process_time() - began) / times, "turns": turns / times}


def versions(_: int) -> dict[str, str]:
    return {"Concordia": version("gdm-concordia"), "TextArena": version("textarena")}


if __name__ == "__main__":
    WORK = {each.__name__: each for each in (retrieval, actions, mafia, versions)}
    for name, count in map(str.split, sys.stdin):
        with redirect_stdout(sys.stderr):
            result = WORK[name](int(count))
        print(json.dumps(result), flush=True)
