"""Whether a text tells a claim, denies it or does neither, as two English entailment networks read it.

Entailment is not quite the question: "What shall I bring to the concert?" tells of a concert, and entails little. So
each network's own classifier gives way to a linear head, fitted to model-labelled speech by `benchmarks/reading.py`.
"""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from townsfolk.networks.pretrained import Matrix, Pretrained, attend, by_head, one_thread
from townsfolk.text.words import stem, words_in


class Deberta(Pretrained):
    prefix, epsilon = "deberta.", 1e-7

    def activation(self, x: Matrix) -> Matrix:
        """GELU as Hendrycks and Gimpel (2016) approximate it, which takes a fifth of the time."""
        y = np.square(x) * 0.0356774 + 0.7978846
        y *= x
        np.tanh(y, out=y)
        y += 1
        y *= x
        y *= 0.5
        return np.asarray(y)


class Pair(NamedTuple):
    heading: str
    """Says whose words they are. It goes before each window of a long text."""
    text: str
    claim: str


class _Window(NamedTuple):
    pair: int
    """The number of the pair that it is a part of."""
    tokens: list[int]
    closing: int
    """How many of the last tokens are the claim and its separator."""


QUICK = Deberta("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24")
CAREFUL = Deberta("MoritzLaurer/deberta-v3-base-zeroshot-v2.0", "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8")
HEADS = Path(__file__).with_name("entailment.npz")
"""By each network's revision: a row for each feature and one for the bias, and a column for each of `LABELS`."""
LABELS = ("tells", "denies", "neither")

_LAYERS_READ = (10, 12)
"""The last alone is too bent on entailment."""
_HEAD_SIZE, _BUCKETS, _FARTHEST = 64, 256, 512
"""From both networks' config.json."""
_START, _SEPARATOR = 1, 2
_WINDOW, _OVERLAP = 128, 40
"""A longer text is read so many tokens at a time."""
_BATCH = 8


def chances(net: Deberta, pairs: Sequence[Pair]) -> list[Matrix]:
    """For each pair: a row for each window of its text, with the chance of each of `LABELS`."""
    from scipy.special import softmax

    head = _heads()[net.revision]
    return [softmax(each @ head[:-1] + head[-1], axis=1) for each in features(net, pairs)]


def entails(pair: Pair) -> float:
    """The log odds that some window of the text entails the claim, by the careful network's own classifier."""
    (rows,), size = features(CAREFUL, [pair]), len(CAREFUL.weight("pooler.dense.bias"))
    first_token = np.hsplit(rows, 2)[0][:, -size:]
    yes, no = CAREFUL.linear(CAREFUL.activation(CAREFUL.linear(first_token, "pooler.dense")), "classifier").T
    return float(max(yes - no))


def features(net: Deberta, pairs: Sequence[Pair]) -> list[Matrix]:
    """For each pair: a row for each window of its text, with the first token's vector and the mean of the claim's."""
    windows = [
        _Window(at, [_START, *heading, *text[start : start + _WINDOW], _SEPARATOR, *claim, _SEPARATOR], len(claim) + 1)
        for at, (heading, text, claim) in enumerate(map(_tokens, pairs))
        for start in range(0, max(len(text) - _OVERLAP, 1), _WINDOW - _OVERLAP)
    ]
    rows: list[list[Matrix]] = [[] for _ in pairs]
    for batch in (windows[start : start + _BATCH] for start in range(0, len(windows), _BATCH)):
        for window, x in zip(batch, _forward(net, batch), strict=True):
            rows[window.pair].append(np.concatenate([x[0], x[1:].mean(axis=0)]))
    return list(map(np.stack, rows))


def nearness(claim: str, texts: Sequence[str]) -> list[float]:
    """For each text, how near its nearest token is to each token of the claim: the mean of those cosines.

    It takes no pass through a network, and so is a thousand times quicker than reading.
    """
    wanted, *tokens = _tokens([_content(each) for each in (claim, *texts)])
    rows = {token: row for row, token in enumerate(dict.fromkeys(chain(wanted, *tokens)))}
    vectors = CAREFUL.token_vectors(list(rows)) - _mean_token()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = vectors @ vectors[[rows[token] for token in wanted]].T
    return [round(float(cosines[[rows[token] for token in each]].max(axis=0, initial=0).mean()), 4) for each in tokens]


def _content(text: str) -> str:
    """Without such words as "the" and "is", unless it has no others."""
    return (" ".join(filter(stem, words_in(text))) or text).lower()


def _tokens(texts: Sequence[str]) -> list[list[int]]:
    """The two networks share a vocabulary."""
    QUICK.tokenizer.encode_special_tokens = True  # So "[SEP]" in a text stays text.
    return [QUICK.tokenizer.encode(each, add_special_tokens=False).ids for each in texts]


def _forward(net: Deberta, windows: Sequence[_Window]) -> list[Matrix]:
    """For each window, the vectors of its first token and of its closing ones.

    The windows are stacked, since most of the time goes into fetching weights.
    """
    spans = [slice(*ends) for ends in pairwise(accumulate((len(each.tokens) for each in windows), initial=0))]
    wanted = [[at.start, *range(at.stop - each.closing, at.stop)] for each, at in zip(windows, spans, strict=True)]
    rows = np.concatenate(wanted)
    x = net.normalised(net.token_vectors([token for each in windows for token in each.tokens]), "embeddings")
    read = []
    with one_thread():
        for number in range(1, max(_LAYERS_READ) + 1):
            layer = f"encoder.layer.{number - 1}"
            projected = [_project(net, x, layer, name) for name in ("query", "key", "value")]
            attended = np.concatenate([_attend(net, layer, *(each[:, span] for each in projected)) for span in spans])
            if number == max(_LAYERS_READ):
                read.append(net.finish_layer(x[rows], attended[rows], layer))  # No later layer needs the other rows.
                break
            x = net.finish_layer(x, attended, layer)
            if number in _LAYERS_READ:
                read.append(x[rows])
    return np.split(np.hstack(read), list(accumulate(map(len, wanted)))[:-1])


def _attend(net: Deberta, layer: str, query: Matrix, key: Matrix, value: Matrix) -> Matrix:
    """In DeBERTa (He et al. 2021), a token attends to another by its content and by its distance."""
    heads, rows = len(query), np.arange(query.shape[1])
    buckets = _distance_buckets(len(rows))
    used, at, width = slice(buckets.min(), buckets.max() + 1), buckets - buckets.min(), np.ptp(buckets) + 1
    scores = query @ key.mT
    for tokens, name, own in ((query, "key", rows[:, None]), (key, "query", rows)):
        by_distance = tokens @ _distances(net, layer, name)[:, used].mT
        scores += by_distance.reshape(heads, -1).take(own * width + at, axis=1)
    return attend(scores / (3 * _HEAD_SIZE) ** 0.5, value)


def _project(net: Deberta, x: Matrix, layer: str, name: str) -> Matrix:
    return by_head(net.linear(x, f"{layer}.attention.self.{name}_proj"), _HEAD_SIZE)


@cache
def _distances(net: Deberta, layer: str, name: str) -> Matrix:
    return _project(net, net.normalised(net.weight("encoder.rel_embeddings.weight"), "encoder"), layer, name)


@cache
def _distance_buckets(length: int) -> NDArray[np.intp]:
    """For each pair of tokens, the row of their distance. Far ones share rows, on a log scale."""
    apart, near = np.subtract.outer(np.arange(length), np.arange(length)), _BUCKETS // 2
    far = np.ceil(np.log(np.maximum(abs(apart), near) / near) / np.log((_FARTHEST - 1) / near) * (near - 1)) + near
    return np.asarray(np.sign(apart) * np.minimum(abs(apart), np.minimum(far, _BUCKETS - 1)) + _BUCKETS, np.intp)


@cache
def _mean_token() -> Matrix:
    return np.asarray(CAREFUL.token_vectors(range(100, 30_000, 10)).mean(axis=0))


@cache
def _heads() -> dict[str, Matrix]:
    return dict(np.load(HEADS))
