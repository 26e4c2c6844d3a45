"""Small casts, surveys and a respondent whose answers are known."""

import json
import re
from pathlib import Path
from random import Random

from tests.support.server import completion, prompt_of, purpose_of
from townsfolk.runs.scenarios import Options, resolve

MESSAGE = "The bus fare is going to be 3 dollars."
HEARD = {
    "name": "heard",
    "kind": "choice",
    "text": "Have you heard anything about the bus fare?",
    "options": ["yes", "no"],
}
TRUST = {"name": "trust", "kind": "number", "text": "How much do you trust the bus company?"}
NIGHT = {
    "days": 1 / 48,
    "treatments": [{"at": "day 1 00:10", "message": MESSAGE, "source": "the bus company", "share": 0.5}],
}
"""Half an hour in which everyone sleeps, so that nothing is passed on."""
TIMES = ["day 1 00:05", "day 1 00:20"]


def write_cast(text, name="people.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def numbered_cast(count):
    rows = (f"{100 + n},{'north' if n % 3 else 'south'},{n % 2},h{n // 3}" for n in range(count))
    return write_cast("\n".join(["id,area,arm,household", *rows]))


def city(**settings):
    return resolve("city", Options(settings))[2]


def respondent(effect):
    """Each has a level of their own, all drift by 5, each answer has noise of 1, and the message adds `effect`."""

    def answer(body, _):
        if purpose_of(body) != "survey":
            return None
        prompt = prompt_of(body)
        name, time = re.search(r"You are (.+), aged", prompt)[1], re.search(r"(\d\d:\d\d)\. A survey", prompt)[1]
        level, noise = Random(name).gauss(50, 10), Random(f"{name} {time}").gauss(0, 1)
        return completion(json.dumps({"answer": level + noise + 5 * (time > "00:10") + effect * (MESSAGE in prompt)}))

    return answer


def surveyed_by(server):
    """Settings by which rules live the lives, and the server answers the surveys."""
    return {
        "players.respondent": {"model": "actor", "base_url": server.url},
        "minds.survey": "respondent",
        "memory.embedder": "lexical",
    }
