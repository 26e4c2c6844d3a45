"""The rule mind's stock of lines, from `phrases.toml` and `exchanges.toml`: saying one, and knowing one."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from random import Random

_MOVES, _EXCHANGES = (
    tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
    for name in ("phrases.toml", "exchanges.toml")
)


def openers(where: str, daytime: str) -> list[str]:
    return [exchange[0] for key in (where, f"{where}_{daytime}") for exchange in _EXCHANGES.get(key, ())]


@lru_cache(maxsize=1024)
def replies_to(words: str) -> Sequence[str]:
    return next((each[1:] for exchanges in _EXCHANGES.values() for each in exchanges if each[0] in words), [])


def say(move: str, voice: str, rng: Random, **blanks: str) -> str:
    """A line for the move. Gentle voices borrow plain lines now and then; a curt one never does."""
    lines = _MOVES[move]
    own = lines.get(voice, [])
    return str(rng.choice(own if own and voice == "curt" else 2 * own + lines["plain"])).format(**blanks)


@lru_cache(maxsize=4096)
def heard(move: str, words: str) -> Mapping[str, str] | None:
    """What filled the blanks, if the words make this move; otherwise None."""
    for pattern in _patterns(move):
        if match := pattern.search(words):
            return match.groupdict()
    return None


@cache
def _patterns(move: str) -> list[re.Pattern[str]]:
    lines = [line for voice, lines in _MOVES[move].items() if voice != "cue" for line in lines]
    patterns = [re.compile(re.sub(r"\\{(\w+)\\}", r"(?P<\1>[^.!?]+)", re.escape(line))) for line in lines]
    return patterns + [re.compile(cue, re.IGNORECASE) for cue in [_MOVES[move].get("cue")] if cue]
