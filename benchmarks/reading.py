"""How well and how fast `trace` reads by meaning.

python -m benchmarks.reading          precision, recall and CPU
python -m benchmarks.reading --fit    fit the networks' heads again

The lines under claims/ are model-written and model-labelled. The heads are fitted to three files:

- fitting.tsv has lines that were written for each claim.
- indirect.tsv has more, whose denials state a contrary fact and do not negate the claim.
- stories.tsv has four whole stories, with every line that the shortlist keeps, and then lines that are paired with a
  like claim about something else.

replies.tsv has lines with the line before each, for checking the thresholds. No weight or threshold is fitted to
held-out.tsv or held-out-replies.tsv.
"""

import csv
import json
import os
import resource
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from itertools import cycle, product
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

import townsfolk as tf
from townsfolk.analysis.meanings import pair_of, read_anew, shortlist
from townsfolk.analysis.readers import Line, WordReader
from townsfolk.networks import entailment
from townsfolk.networks.entailment import CAREFUL, LABELS, QUICK
from townsfolk.networks.pretrained import Matrix

PENALTY = 100
"""On the squared weights of a head, over standardised features. Chosen by cross-validation over claims."""
STRAYS_A_CLAIM = 2


class Example(NamedTuple):
    claim: str
    line: Line
    label: str


def examples(name: str) -> list[Example]:
    with (Path(__file__).with_name("claims") / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Example(row["claim"], _line(row), row["label"]) for row in rows]


def _line(row: dict[str, str]) -> Line:
    speaker, hearer = row["speaker"] or None, row.get("hearer") or None
    return Line(row["line"], speaker, hearer, before=Line(row["before"], hearer, speaker) if "before" in row else None)


def strays(given: Sequence[Example]) -> list[Example]:
    """Lines on quite other claims that get through the shortlist, as most of those in a real run do."""
    rng, found = Random(0), []
    for claim in dict.fromkeys(each.claim for each in given):
        drawn = rng.sample(given, 60)
        alike = entailment.nearness(claim, [each.claim for each in drawn])
        lines = [each.line for each, near in zip(drawn, alike, strict=True) if near < 0.3]
        listed = list(shortlist(claim, lines))
        found += [Example(claim, line, "neither") for line in listed[:STRAYS_A_CLAIM]]
    return found


def fitted(features: Matrix, labels: Sequence[str], penalty: float = PENALTY) -> Matrix:
    """A logistic regression, as a row for each feature and one for the bias."""
    mean, spread = features.mean(axis=0), features.std(axis=0)
    x = np.c_[(features - mean) / spread, np.ones(len(features))]
    y = np.array([[label == each for each in LABELS] for label in labels])

    def loss(flat: Matrix) -> tuple[float, Matrix]:
        head = flat.reshape(-1, len(LABELS))
        logs = log_softmax(x @ head, axis=1)
        return penalty * (flat @ flat) / 2 - logs[y].sum(), penalty * flat + (x.T @ (np.exp(logs) - y)).ravel()

    head = minimize(loss, np.zeros(x.shape[1] * len(LABELS)), jac=True, method="L-BFGS-B").x.reshape(-1, len(LABELS))
    weights = head[:-1] / spread[:, None]
    return np.vstack([weights, head[-1] - mean @ weights]).astype(np.float32)


def fit() -> None:
    given = examples("fitting")
    given += [*strays(given), *examples("stories"), *examples("indirect")]
    pairs, labels = [pair_of(each.line, each.claim) for each in given], [each.label for each in given]
    heads = {
        net.revision: fitted(np.stack([windows[0] for windows in entailment.features(net, pairs)]), labels)
        for net in (QUICK, CAREFUL)
    }
    np.savez(entailment.HEADS, **heads)


def readings(given: Sequence[Example], by: str) -> list[tuple[str, str]]:
    """Each example's label, and the reader's."""
    pairs = []
    for claim in dict.fromkeys(each.claim for each in given):
        _, lines, labels = zip(*(each for each in given if each.claim == claim), strict=True)
        words = WordReader(list(dict.fromkeys(filter(None, (each.speaker for each in lines)))))
        read = read_anew(claim, lines) if by == "meaning" else [each or "neither" for each in words.read(claim, lines)]
        pairs += zip(labels, read, strict=True)
    return pairs


def accuracy() -> None:
    for name, by in product(("held-out", "held-out-replies"), ("meaning", "words")):
        true, read = np.array(readings(examples(name), by)).T
        told = np.mean((true == "tells") == (read == "tells"))
        print(f"{name}, by {by}: of {len(true)}, told or not {told:.1%}, all three {np.mean(true == read):.1%}")
        for label in LABELS[:2]:
            hits = np.sum((true == label) & (read == label))
            print(f"  {label}: precision {hits / np.sum(read == label):.1%}, recall {hits / np.sum(true == label):.1%}")


def natural_town(path: Path) -> int:
    """The two days of `town`, with a natural line added to each stock one, so that all are long and none repeats."""
    tf.run("town", out=path)
    natural = cycle(each.line.text for each in examples("fitting") if each.line.speaker)
    with closing(sqlite3.connect(path)) as connection, connection:
        said = connection.execute("SELECT id, data FROM events WHERE kind = 'said'").fetchall()
        for number, data in said:
            event = json.loads(data)
            event["words"] += f" {next(natural)}"
            connection.execute("UPDATE events SET data = ? WHERE id = ?", (json.dumps(event), number))
    return len(said)


def speed() -> None:
    """Whole processes, with an empty store of readings and the networks already downloaded."""
    with tempfile.TemporaryDirectory() as folder:
        print(f"A town of 25 for two days, with {natural_town(path := Path(folder, 'town.db')):,} lines of speech:")
        environment = os.environ | {"TOWNSFOLK_CACHE": folder}
        for claim in ("concert", "the footbridge is closed", "Nora is giving a concert"):
            command, seconds = [sys.executable, "-m", "townsfolk", "trace", path, claim, "--by=meaning"], []
            for _ in ("first", "repeated"):
                before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
                subprocess.run(command, env=environment, check=True, capture_output=True)
                seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
            print(f'  "{claim}": {seconds[0]:.1f} s of CPU, and {seconds[1]:.1f} s when repeated')


if __name__ == "__main__":
    if "--fit" in sys.argv:
        fit()
    else:
        accuracy()
        speed()
