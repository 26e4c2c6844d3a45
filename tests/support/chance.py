"""A stand-in for a language model that answers anything within the schema."""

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


def anything(schema, rng):
    if "anyOf" in schema:
        return anything(rng.choice(schema["anyOf"]), rng)
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if schema["type"] == "object":
        return {name: anything(each, rng) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        least = schema.get("minItems", 0)
        return [
            anything(schema["items"], rng) for _ in range(min(least + rng.randrange(6), schema.get("maxItems", 99)))
        ]
    if schema["type"] in ("integer", "number"):
        least, most = schema.get("minimum", -1), schema.get("maximum", 1)
        return rng.choice([least, min(10, most), most])
    return {"string": rng.choice(WORDS), "boolean": rng.random() < 0.3, "null": None}[schema["type"]]


def at_random(body, _):
    return completion(json.dumps(anything(body["response_format"]["json_schema"]["schema"], Random(prompt_of(body)))))
