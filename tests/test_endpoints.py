"""What endpoints do, against a real HTTP server."""

import json
import re
import time
from pathlib import Path
from random import Random

import pytest

import townsfolk as tf
from tests.support.runs import model_run, one_hour, texts
from tests.support.server import Reply, Server, completion, error, prompt_of, purpose_of

KEY = "sk-test-0123456789abcdef"


def first(*replies):
    return lambda body, number: replies[number - 1] if number <= len(replies) else None


@pytest.fixture
def undisturbed():
    with Server() as server:
        return one_hour(server, out="undisturbed.db")


@pytest.mark.parametrize(
    "reply",
    [
        completion("[{[}]"),
        completion(""),
        completion(None),
        Reply(200, {"choices": []}),
        Reply(200, {"choices": [{"message": None}], "usage": "lots"}),
        completion(None, refusal="I cannot help with that."),
        completion("I cannot help with that."),
    ],
)
def test_an_unusable_reply_is_kept_and_asked_again(reply):
    with Server(first(reply)) as server:
        run = one_hour(server)
    assert list(run.calls.attempt[:2]) == [0, 1]
    assert "Your last reply could not be used" in prompt_of(server.requests[1])
    assert (run.status, run.summary()["fallbacks"]) == ("finished", 0)


def test_a_place_that_does_not_exist_is_answered_with_those_that_do():
    plan = {"parts": [{"start": "07:00", "activity": "flying", "place": "The Moon"}], "bedtime": "23:00"}
    with Server(first(completion(json.dumps(plan)))) as server:
        one_hour(server)
    assert "'The Moon' is not an option for place; choose from 'Ash Cottage', " in prompt_of(server.requests[1])


def test_a_reply_that_was_cut_off_gets_more_room_and_is_not_used():
    plan = {"parts": [{"start": "07:00", "activity": "half a sen", "place": "Ash Cottage"}], "bedtime": "23:00"}
    with Server(first(completion(json.dumps(plan), "length"))) as server:
        run = one_hour(server)
    assert server.requests[1]["max_tokens"] > server.requests[0]["max_tokens"]
    assert not run.memories.text.str.contains("half a sen").any()


@pytest.mark.parametrize("status", [400, 422])
@pytest.mark.parametrize("accepted", ["json_object", None])
def test_a_rejected_format_is_given_up_once_for_the_run(status, accepted):
    def formats(body, number):
        kind = body.get("response_format", {}).get("type")
        return None if kind in (accepted, None) else Reply(status, {"detail": [{"msg": "bad input", "input": body}]})

    with Server(formats, latency=0.01) as server:
        run = model_run(server, settings={"days": 0.05, "llm.temperature": 0.5})
    assert (run.status, run.summary()["fallbacks"]) == ("finished", 0)
    assert len(server.requests) - len(server.answered) <= 2 * len(run.seats)
    for sent in run.calls.request:
        assert (sent.get("response_format", {}).get("type"), sent["temperature"]) == (accepted, 0.5)
        assert "must follow this schema" in prompt_of(sent)
        assert "tools" not in sent


@pytest.mark.parametrize("name", ["temperature", "seed", "top_p", "reasoning_effort", "max_tokens"])
def test_a_rejected_parameter_is_dropped_or_renamed_once_and_that_is_recorded(name):
    sampling = {"llm.temperature": 0.2, "llm.seed": 4, "llm.top_p": 0.9, "llm.reasoning_effort": "low"}
    with Server(lambda body, _: error(400, f"Unsupported parameter: '{name}'") if name in body else None) as server:
        run = one_hour(server, sampling)
    assert len(server.requests) == len(server.answered) + 1
    assert list(run.calls.request) == [body for body, _ in server.answered]
    assert (server.requests[0].keys() - server.requests[-1].keys()) == {name}
    assert ("max_completion_tokens" in server.requests[-1]) == (name == "max_tokens")
    assert set(run.calls.model) == {"actor-2025"}


@pytest.mark.parametrize(
    "reply",
    [
        error(400, "This model's maximum context length is 8 tokens; lower max_tokens", code="context_length_exceeded"),
        error(400, "The response was filtered", code="content_filter"),
        completion("", "content_filter"),
    ],
)
def test_a_prompt_that_is_too_long_or_filtered_is_shortened_and_then_falls_back_alone(reply):
    with Server(first(reply, reply, reply)) as server:
        settings = {"residents[1].memories": [f"You often think of train {number}." for number in range(4)]}
        run = model_run(server, settings=settings, concurrency=1, seats={"*": "rules", "Jonah Reed": "model:actor"})
    memories = [len(re.findall("^- ", prompt_of(body), re.MULTILINE)) for body in server.requests[:3]]
    assert memories[0] > memories[1] > memories[2]
    assert (run.status, list(run.table("fallbacks").purpose)) == ("finished", ["day"])
    assert tf.verify(run.path).digest == run.digest


@pytest.mark.parametrize(
    "reply",
    [
        error(429, "slow down"),
        error(500, "oops"),
        error(503, "a worker crashed while allocating its context window"),
        Reply(502, "<html>Bad gateway</html>"),
        Reply(403, "<html>Checking your browser</html>"),
        Reply(200, "<html>Please log in</html>"),
        Reply(200, "{not json", {"Content-Type": "application/json"}),
        Reply(200, {"error": {"message": "upstream failed"}}),
        Reply(None),
        Reply(500, delay=3),
    ],
)
def test_a_failure_in_transit_is_sent_again_and_leaves_no_trace(reply, undisturbed):
    with Server(first(reply, reply)) as server:
        run = one_hour(server, {"llm.timeout": 1.5})
    assert (run.digest, len(run.calls)) == (undisturbed.digest, len(undisturbed.calls))


def test_the_wait_that_an_endpoint_asks_for_is_kept():
    arrivals = []

    def busy(body, number):
        arrivals.append(time.monotonic())
        return Reply(429, {}, {"Retry-After": "0.4"}) if number == 1 else None

    with Server(busy) as server:
        one_hour(server)
    assert arrivals[1] - arrivals[0] >= 0.4


def test_an_outage_stops_the_run_and_resuming_it_loses_nothing(undisturbed):
    with Server(lambda _, number: error(503, "down") if number > 2 else None) as server:
        run = one_hour(server)
        assert (run.status, len(server.requests)) == ("stopped", 2 + 9)
        assert "is not answering (503 down)" in run.reason
        server.fault = None
        assert tf.resume(run.path, base_url=server.url).digest == undisturbed.digest
    assert len(server.answered) == len(undisturbed.calls)


@pytest.mark.parametrize(
    ("reply", "mend"),
    [
        (error(401, f"Incorrect API key provided: {KEY}"), "set OPENAI_API_KEY"),
        (error(404, "model 'actor' not found"), "check the model's name"),
        (error(400, "The model `actor` does not exist"), "check the model's name"),
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "no credit left"),
    ],
)
def test_what_cannot_get_better_stops_at_once_and_names_the_mend_but_not_the_key(reply, mend, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with Server(lambda *_: reply) as server:
        run = one_hour(server)
    assert (run.status, len(server.requests), server.keys) == ("stopped", 1, {f"Bearer {KEY}"})
    assert mend in run.reason
    assert KEY not in run.reason
    assert all(KEY.encode() not in file.read_bytes() for file in Path().iterdir())


def test_tokens_that_the_endpoint_does_not_count_are_estimated_and_said_to_be(cli):
    def uncounted(body, _):
        return Reply(200, server.answer(body).body | {"usage": None})

    with Server(uncounted) as server:
        run = one_hour(server)
    assert run.calls.estimated.all()
    assert (run.calls.input_tokens > 100).all()
    assert "~ marks an estimate" in cli("resume", run.path).stdout


def test_a_failure_is_never_a_memory_or_a_line_of_speech():
    with Server(lambda body, _: completion("ERROR 42") if purpose_of(body) == "speech" else None) as server:
        run = model_run(server)
    assert set(run.table("fallbacks").purpose) == {"speech"}
    assert texts(run, "said") == []
    assert not any("ERROR" in text for text in [*run.memories.text, *run.events.text])


def test_a_town_of_fallbacks_stops_and_can_go_on_with_the_limit_raised():
    with Server(lambda *_: completion("no")) as server:
        run = model_run(server)
        assert run.status == "stopped"
        assert "11 of the last 11 questions to the model fell back" in run.reason
        assert tf.resume(run.path, base_url=server.url, settings={"fallbacks.max_share": 1}).status == "finished"


def test_neither_concurrency_nor_reply_order_nor_loss_changes_the_digest():
    chance = Random(1)

    def erratic(body, _):
        time.sleep(chance.random() / 50)
        return error(503, "lost") if chance.random() < 0.2 else None

    with Server() as serial, Server(erratic) as parallel:
        assert model_run(serial, concurrency=1).digest == model_run(parallel, concurrency=64).digest
    assert serial.most_in_flight == 1 < parallel.most_in_flight


def strict(node, depth=0):
    """OpenAI's documented rules for strict schemas."""
    allowed = {"type", "enum", "anyOf", "items", "properties", "required", "additionalProperties"}
    assert node.keys() <= allowed | {"pattern", "minimum", "maximum", "minItems", "maxItems"}
    assert depth <= 10
    assert "type" in node or "anyOf" in node
    if node.get("type") == "object":
        assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
    children = [*node.get("properties", {}).values(), *node.get("anyOf", ()), *filter(None, [node.get("items")])]
    return len(node.get("enum", ())) + sum(strict(child, depth + 1) for child in children)


def test_every_schema_that_is_sent_is_one_that_strict_mode_accepts(server):
    run = model_run(server, settings={"agent.reflection_threshold": 30})
    run.ask("Jonah", "How are you?", base_url=server.url)
    assert len(set(map(purpose_of, server.requests))) == 9
    for body in server.requests:
        sent = body["response_format"]["json_schema"]
        assert (sent["strict"], sent["schema"]["type"]) == (True, "object")
        assert re.fullmatch(r"[\w-]{1,64}", sent["name"])
        assert strict(sent["schema"]) <= 1000
