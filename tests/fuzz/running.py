"""Trying mutations until the time is up."""

import time
import traceback
from collections import Counter
from contextlib import suppress
from random import Random

from tests.fuzz.mutations import mutated
from tests.fuzz.targets import TARGETS
from townsfolk.errors import BadInput
from townsfolk.llm.replies import Unusable


def attempt(name, text):
    """Anything but an answer or a refusal is raised."""
    with suppress(BadInput, Unusable):
        TARGETS[name][0](text)


def cases(name, seed):
    rng = Random(f"{seed} {name}")
    while True:
        yield mutated(rng.choice(TARGETS[name][1]), rng)


def fuzz(seconds, seed, slow):
    """Yields each new fault, with its input. Each target gets an equal share of the time."""
    seen, count, spent = set(), 0, Counter(dict.fromkeys(TARGETS, 0.0))
    streams = {name: cases(name, seed) for name in TARGETS}
    while spent.total() < seconds:
        name = min(spent, key=spent.get)
        text, start, fault = next(streams[name]), time.process_time(), None
        try:
            attempt(name, text)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} at {place.filename}:{place.lineno}"
        spent[name] += (took := time.process_time() - start)
        count += 1
        if (fault := fault or (took > slow and f"more than {slow} s")) and (name, fault) not in seen:
            seen.add((name, fault))
            yield name, fault, text
    print(f"{count:,} inputs, {len(seen)} faults")
