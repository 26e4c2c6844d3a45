import asyncio
import math
from types import SimpleNamespace
from unittest.mock import AsyncMock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import townsfolk as tf
from tests.support.runs import model_run
from tests.support.server import Reply
from townsfolk.llm.access import Access
from townsfolk.llm.gateway import Gateway
from townsfolk.llm.settings import FallbackSettings, Limits, ModelSettings
from townsfolk.memory.embedders import RemoteEmbedder, lexical_counts
from townsfolk.memory.retrieval import Retriever
from townsfolk.memory.settings import MemorySettings
from townsfolk.memory.stream import MemoryStream
from townsfolk.memory.vectors import VectorList, VectorTable
from townsfolk.sim.records import Memory

HOUR = 360
NOW = 200 * HOUR

vectors = st.lists(st.integers(-3, 3), min_size=4, max_size=4).filter(any)
entries = st.lists(st.tuples(st.integers(0, 200), st.integers(1, 10), vectors), min_size=1, max_size=90)
weights = st.sampled_from([0, 0.5, 1, 3])


def unit(vector):
    return np.array(vector, np.float32) / np.float32(math.hypot(*vector))


def stream_of(memories, settings=None):
    stream = MemoryStream(Retriever(settings or MemorySettings()), tick_seconds=10)
    for number, (hours_ago, importance, vector) in enumerate(memories):
        stream.add(Memory(number, NOW - hours_ago * HOUR, "observation", str(number), importance))
        stream.embed({str(number): unit(vector)})
    return stream


def by_the_paper(memories, query, weights):
    """Section 4.1 of Park et al. 2023, one memory at a time."""

    def scaled(values):
        low, high = min(values), max(values)
        return [(value - low) / (high - low) if high - low > 1e-9 else 0.5 for value in values]

    def cosine(a, b):
        return sum(x * y for x, y in zip(a, b, strict=True)) / math.hypot(*a) / math.hypot(*b)

    recency = scaled([0.995**hours for hours, _, _ in memories])
    importance = scaled([rating for _, rating, _ in memories])
    relevance = scaled([cosine(vector, query) for _, _, vector in memories])
    return [
        weights[0] * r + weights[1] * i + weights[2] * c for r, i, c in zip(recency, importance, relevance, strict=True)
    ]


@given(entries, vectors, st.integers(1, 12), st.tuples(weights, weights, weights))
def test_retrieval_matches_a_plain_statement_of_the_papers_formula(memories, query, k, weights):
    settings = MemorySettings(
        formula="paper", recency_weight=weights[0], importance_weight=weights[1], relevance_weight=weights[2]
    )
    stream = stream_of(memories, settings)
    found = stream.search(unit(query), NOW, k, stream.within_reach(NOW))
    expected = by_the_paper(memories, query, weights)
    assert len({score.memory for score in found}) == min(k, len(memories))
    assert [score.total for score in found] == pytest.approx([expected[score.memory] for score in found], abs=1e-4)
    assert [score.total for score in found] == pytest.approx(sorted(expected, reverse=True)[:k], abs=1e-4)


def test_recency_counts_from_the_last_retrieval_and_a_tie_goes_to_the_newer_memory():
    stream = stream_of([(50, 5, [1, 0]), (10, 5, [1, 0]), (10, 5, [1, 0])])

    def order():
        return [score.memory for score in stream.search(unit([1, 0]), NOW, 3, stream.within_reach(NOW))]

    assert order() == [2, 1, 0]
    stream.touch([0], NOW)
    assert order() == [0, 2, 1]


def test_only_the_window_of_memories_that_are_not_dated_later_is_within_reach():
    stream = stream_of([(3, 1, [1]), (2, 1, [1]), (-1, 1, [1]), (1, 1, [1])])
    assert [stream.within_reach(NOW, window=window).tolist() for window in (None, 2, 0)] == [[0, 1, 3], [1, 3], []]


def test_an_empty_memory_gives_nothing():
    stream = stream_of([])
    assert stream.search(unit([1]), NOW, 5, stream.within_reach(NOW)) == ()


def test_the_lexical_embedder_goes_by_stems():
    query = unit(lexical_counts("painting boats"))
    assert unit(lexical_counts("She PAINTED the boat.")) @ query == pytest.approx(1)
    assert abs(unit(lexical_counts("Bread is in the oven.")) @ query) < 0.3


def test_a_remote_embedder_is_sent_each_text_once_and_is_not_needed_to_verify(server):
    run = model_run(server, settings={"memory.embedder": "model:vectors"})
    sent = [text for body in server.requests for text in body.get("input", ())]
    assert len(sent) == len(set(sent)) > 50
    assert set(run.calls[run.calls.purpose == "embedding"].model) == {"vectors"}
    requests = len(server.requests)
    assert tf.verify(run.path).digest == run.digest
    assert len(server.requests) == requests


def test_a_remote_embedder_is_sent_nothing_that_openai_would_refuse(server):
    texts, kept, model = ["", *(f"{number} {'茶' * 3000}" for number in range(40))], {}, ModelSettings(model="vectors")
    answers = SimpleNamespace(
        wait_until_stored=AsyncMock(),
        find_vector=kept.get,
        vector_size=lambda: None,
        keep=None,
        keep_vectors=lambda texts, vectors, call: kept.update(zip(texts, vectors, strict=True)),
    )

    async def embed():
        gateway = Gateway(answers, model, Access(server.url), Limits(), FallbackSettings())
        await RemoteEmbedder(model, gateway).embed(texts, SimpleNamespace(seat="Ann", number=0, tick=0))
        await gateway.close(0)

    asyncio.run(embed())
    assert kept.keys() == set(texts)
    for body in server.requests:
        sizes = [len(text.encode()) for text in body["input"]]
        assert 0 < min(sizes) <= max(sizes) <= 8192
        assert sum(sizes) <= 300_000


def test_a_memory_names_the_event_and_the_speaker_that_it_came_from(small):
    events, memories = small.events, small.memories
    perceived = memories[memories.event.notna()]
    assert set(memories.kind) >= {"background", "whisper", "observation", "conversation", "plan"}
    assert set(memories.kind[memories.event.isna()]) <= {"plan", "reflection", "summary", "commitment"}
    for memory in perceived.itertuples():
        event = events.iloc[int(memory.event)]
        # An activity is in quotation marks for all but the one who chose it.
        is_own_activity = (event.kind, event.actor) == ("began", memory.name)
        text = event.text.replace('"', "") if is_own_activity else event.text
        if (event.kind, event.actor) == ("changed", memory.name):
            text = "{actor} has left the {thing} at {place} like this: {state}.".format(**event.data)
        if event.kind == "joined":
            text = text.replace("is talking with", "goes up to")
        assert (text, event.tick, memory.name in event.audience) == (memory.text, memory.tick, True)
        assert memory.kind != "conversation" or memory.source == event.actor


def test_a_vector_of_another_length_stops_the_run_and_is_not_kept(server):
    run = model_run(server, settings={"memory.embedder": "model:vectors"}, max_calls=15)
    server.fault = lambda body, _: "input" in body and Reply(200, {"data": [{"embedding": [1]} for _ in body["input"]]})
    with pytest.warns(UserWarning, match="vectors of 1 numbers, and this run's have 32"):
        tf.resume(run.path, base_url=server.url)
    server.fault = None
    assert tf.resume(run.path, base_url=server.url).status == "finished"


@pytest.mark.parametrize("as_counts", [True, False])
def test_agents_share_the_vectors_that_they_have_in_common_and_each_searches_only_its_own(monkeypatch, as_counts):
    monkeypatch.setattr("townsfolk.memory.vectors._OWN_COPY_FROM", 6)
    counts = np.random.default_rng(0).integers(-100, 100, (8, 4), np.int8)
    rows = np.array([unit(each.tolist()) for each in counts])
    table, query = VectorTable(), np.ones(4, np.float32)
    ann, bo = VectorList(table), VectorList(table)
    table.add(dict(zip("abcd", counts if as_counts else rows, strict=False)))
    ann.extend("abcb")
    bo.extend("cda")
    assert table.missing("hahb") == ["h"]
    assert bo.dot(query) == pytest.approx(rows[[2, 3, 0]] @ query, abs=1e-6)
    table.add(dict(zip("abcdefgh", counts if as_counts else rows, strict=True)))
    ann.extend("efg")
    ann.extend("h")  # With so many, she gets a matrix of her own.
    for chosen in (np.array([6]), np.array([0, 3, 7]), slice(2, 6)):
        assert ann.dot(query, chosen) == pytest.approx(rows[[0, 1, 2, 1, 4, 5, 6, 7]][chosen] @ query, abs=1e-6)
