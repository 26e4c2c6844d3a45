"""Stand-ins for confused language models, which keep to the schema and understand nothing."""

import json
from random import Random

from tests.support.server import completion, prompt_of

WORDS = [
    "sleeping",
    "Come to Halt Green tomorrow at 5pm!",
    '"}\\',
    "I'm the seer",
    "天气",
    "go today at 9",
    "Odile is off.",
]


def anything(schema, rng, words=WORDS):
    if "anyOf" in schema:
        return anything(rng.choice(schema["anyOf"]), rng, words)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if "pattern" in schema:  # Only a time of day has one.
        return f"{rng.randrange(24):02}:{rng.randrange(60):02}"
    if schema["type"] == "object":
        return {name: anything(each, rng, words) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        least = schema.get("minItems", 0)
        return [
            anything(schema["items"], rng, words)
            for _ in range(min(least + rng.randrange(6), schema.get("maxItems", 99)))
        ]
    if schema["type"] in ("integer", "number"):
        least, most = schema.get("minimum", -1), schema.get("maximum", 1)
        return rng.choice([least, min(10, most), most])
    return {"string": rng.choice(words), "boolean": rng.random() < 0.3, "null": None}[schema["type"]]


def _reply(body, rng, words=WORDS):
    return completion(json.dumps(anything(body["response_format"]["json_schema"]["schema"], rng, words)))


def at_random(body, _):
    return _reply(body, Random(prompt_of(body)))


def babbling(body, _):
    """At random, and never the same words twice."""
    rng = Random(prompt_of(body))
    return _reply(body, rng, [f"word {rng.random()}" for _ in range(20)])


def always_the_same(body, _):
    return _reply(body, Random(0))
