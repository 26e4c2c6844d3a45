"""What endpoints do, against a real HTTP server."""

import asyncio
import gzip
import json
import re
import socket
import threading
import time
from pathlib import Path
from random import Random

import pytest

import townsfolk as tf
from tests.support.endpoints import chat, first, request, using
from tests.support.runs import model_run, one_hour, texts
from tests.support.server import Reply, Server, completion, error, prompt_of, purpose_of
from townsfolk.llm import transport
from townsfolk.llm.access import Address
from townsfolk.llm.dialect import Dialect, Request
from townsfolk.llm.failures import Failure
from townsfolk.llm.model import LanguageModel
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.llm.settings import ModelSettings
from townsfolk.sim.values import Value

KEY = "sk-test-0123456789abcdef"


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    with Server() as server:
        return one_hour(server, out=tmp_path_factory.mktemp("undisturbed") / "run.db")


@pytest.mark.parametrize(
    ("reply", "is_empty"),
    [
        (completion("[{[}]"), False),
        (completion(""), True),
        (completion(None), True),
        (Reply(200, {"choices": []}), True),
        (Reply(200, {"choices": [{"message": None}], "usage": "lots"}), True),
        (completion(None, refusal="I cannot help with that."), False),
        (completion("I cannot help with that."), False),
    ],
)
def test_an_unusable_reply_is_kept_and_asked_again(reply, is_empty):
    with Server(first(reply)) as server:
        run = one_hour(server)
    assert list(run.calls.attempt[:2]) == [0, 1]
    # An empty reply is no mistake to explain, so the very same prompt is sent again.
    is_explained = "Your last reply could not be used" in prompt_of(server.requests[1])
    assert (is_explained, server.requests[1] == server.requests[0]) == (not is_empty, is_empty)
    assert (run.status, run.summary()["fallbacks"]) == ("finished", 0)


def test_a_place_that_does_not_exist_is_answered_with_those_that_do():
    plan = {"parts": [{"start": "07:00", "activity": "flying", "place": "The Moon"}], "bedtime": "23:00"}
    with Server(first(completion(json.dumps(plan)))) as server:
        one_hour(server, {"minds.importance": "rules"})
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
    for sent in run.calls.query("outcome == 'answered'").request:
        assert (sent.get("response_format", {}).get("type"), sent["temperature"]) == (accepted, 0.5)
        assert "must follow this schema" in prompt_of(sent)
        assert "tools" not in sent


def test_a_rejected_name_for_the_limit_is_changed_once_and_that_is_recorded():
    unsupported = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    with Server(lambda body, _: unsupported if "max_tokens" in body else None) as server:
        run = one_hour(server, {"llm.temperature": 0.2})
    assert list(run.calls.request) == server.requests
    assert list(run.calls.outcome) == ["failed"] + ["answered"] * len(server.answered)
    assert server.requests[0].keys() ^ server.requests[-1].keys() == {"max_tokens", "max_completion_tokens"}
    assert set(run.calls.model[1:]) == {"actor-2025"}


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
        settings["minds.importance"] = "rules"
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
def test_a_failure_in_transit_is_sent_again_and_changes_nothing_but_the_usage(reply, undisturbed):
    with Server(first(reply, reply)) as server:
        run = one_hour(server, {"llm.timeout": 1.5})
    assert (run.digest, len(run.calls), run.summary()["unanswered"]) == (
        undisturbed.digest,
        len(undisturbed.calls) + 2,
        2,
    )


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


def nodes(node, depth=0):
    yield node, depth
    for child in [*node.get("properties", {}).values(), *node.get("anyOf", ()), *filter(None, [node.get("items")])]:
        yield from nodes(child, depth + 1)


def assert_strict(sent):
    """OpenAI's documented rules for strict schemas."""
    assert (sent["strict"], sent["schema"]["type"]) == (True, "object")
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", sent["name"])
    allowed = {"type", "enum", "anyOf", "items", "properties", "required", "additionalProperties"}
    names, values = [], []
    for node, depth in nodes(sent["schema"]):
        assert node.keys() <= allowed | {"pattern", "minimum", "maximum", "minItems", "maxItems"}
        assert depth <= 10
        assert "type" in node or "anyOf" in node
        assert node.get("type") != "array" or "items" in node
        if node.get("type") == "object":
            assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
            assert node["properties"]
        assert "enum" not in node or 0 < len(node["enum"]) <= 250
        names += node.get("properties", ())
        values += node.get("enum", ())
    assert len(names) <= 5000
    assert len(values) <= 1000
    assert sum(len(str(each)) for each in names + values) <= 120_000


def format_of(asked):
    return Dialect(openai=True).body(asked, ModelSettings())["response_format"]["json_schema"]


def test_every_schema_that_is_sent_is_one_that_strict_mode_accepts(server):
    run = model_run(server, settings={"agent.reflection_threshold": 30})
    run.ask("Jonah", "How are you?", base_url=server.url)
    assert len(set(map(purpose_of, server.requests))) == 10
    for body in server.requests:
        assert_strict(body["response_format"]["json_schema"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "scenario",
    ["forum", "herding", "gigs", "life", "arena", "duopoly", "vending", "team", "team-form", "werewolf"],
)
def test_every_worlds_schemas_are_ones_that_strict_mode_accepts(scenario, server, cli, monkeypatch):
    asked, make = [], LanguageModel.request
    monkeypatch.setattr(LanguageModel, "request", lambda *given: asked.append(make(*given)) or asked[-1])
    cli("run", scenario, "--model", "actor", "--base-url", server.url, "--estimate")
    assert asked
    for each in asked:
        assert_strict(format_of(each))


class Wide(Value):
    a: str
    b: str
    c: str
    d: str
    e: str


@pytest.mark.parametrize(("values", "length", "kept"), [(250, 3, 4), (100, 300, 3), (200, 3, 5)])
def test_lists_that_are_too_many_together_leave_the_schema_and_a_name_is_made_legal(values, length, kept):
    options = tuple(str(number).zfill(length) for number in range(values))
    schema = AnswerSchema(Wide, dict.fromkeys("abcde", options)).schema()
    assert_strict(format_of(Request("café order " * 9, request().messages, schema, 100)))
    assert sum("enum" in field for field in schema["properties"].values()) == kept


def test_what_the_environment_holds_for_openai_goes_to_no_other_endpoint(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for name in ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private\nauthorization: Bearer private")
    chat(server.url)
    assert "private" not in str(server.headers[0])
    assert "X-Stainless-OS" not in server.headers[0]
    assert server.keys == {f"Bearer {KEY}"}
    monkeypatch.setattr(Address, "is_openai", True)
    chat(server.url)
    assert {server.headers[1][name] for name in ("OpenAI-Organization", "OpenAI-Project", "X-Team")} == {"private"}
    assert [body.get("max_completion_tokens") for body in server.requests] == [None, 100]


def test_openai_is_known_by_its_host():
    hosts = "api.openai.com", "eu.api.openai.com", "api.openai.com.example", "myapi.openai.com", "localhost"
    assert [Address(f"https://{host}/v1", None).is_openai for host in hosts] == [True, True, False, False, False]


def test_a_local_endpoint_is_not_reached_through_a_proxy(server, monkeypatch):
    with Server() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        chat(server.url)
    assert (len(server.requests), proxy.requests) == (1, [])


def test_a_proxy_that_cannot_be_used_is_named(monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://127.0.0.1")
    with pytest.raises(tf.Stopped, match="check HTTP_PROXY"):
        transport.Transport(Address("https://127.0.0.1/v1", None))


def test_a_redirect_is_named_and_not_followed(server):
    with Server() as other:
        server.fault = lambda *_: Reply(307, "<html>Moved</html>", {"Location": other.url})
        with pytest.raises(tf.Stopped, match=re.escape(f"redirects (307 to {other.url})")):
            chat(server.url)
    assert (len(server.requests), other.requests) == (1, [])


def test_a_connection_that_is_never_made_is_not_waited_for_as_a_reply_is(monkeypatch):
    monkeypatch.setattr(transport, "SECONDS_TO_CONNECT", 0.01)
    monkeypatch.setenv("no_proxy", "*")
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(tf.Stopped, match=r"answering \(.*timed out"):
        chat(f"https://127.0.0.1:{silent.getsockname()[1]}/v1", timeout=5, retries=0)


@pytest.mark.slow
def test_connections_are_kept_however_many_calls_are_in_flight():
    everyone = threading.Barrier(110, timeout=30)

    async def twice(endpoint, meter):
        for _ in range(2):
            await asyncio.gather(*(endpoint.chat(request(), meter) for _ in range(110)))

    with Server(lambda *_: everyone.wait() and None) as server:
        using(server.url, twice)
    assert (len(server.requests), len(server.clients)) == (220, 110)


@pytest.mark.parametrize(("status", "packed"), [(200, False), (200, True), (500, False)])
def test_a_body_beyond_the_limit_is_not_read(status, packed, server, monkeypatch):
    monkeypatch.setattr(transport, "LARGEST_BODY", 10_000)

    def reply(status, length):
        body = json.dumps(completion("a" * length).body).encode()
        return Reply(status, gzip.compress(body), {"Content-Encoding": "gzip"}) if packed else Reply(status, body)

    server.fault = first(reply(200, 9000), reply(status, 11_000))
    assert len(chat(server.url).text) == 9000
    with pytest.raises(tf.Stopped, match="a body of more than 10,000 bytes"):
        chat(server.url, retries=0)


def test_the_forms_of_a_completion_are_read(server):
    parts = [{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "Ye"}, {"type": "text", "text": "s"}]
    forms = [
        (completion(parts), "Yes", "answered"),
        (completion([{"type": "refusal", "refusal": "No."}]), "No.", "refused"),
        (completion({"a": 0}), '{"a": 0}', "answered"),
        (completion(0), "0", "answered"),
        (completion("Ye", "model_length"), "Ye", "cut_off"),
        (Reply(200, completion("Yes").body, {"Content-Type": "text/plain"}), "Yes", "answered"),
        (error(400, "Flagged", code="cyber_policy"), "", "refused"),
    ]
    server.fault = first(*(reply for reply, *_ in forms))
    assert [((read := chat(server.url)).text, read.outcome) for _ in forms] == [form[1:] for form in forms]


@pytest.mark.parametrize(
    "reply",
    [
        completion("Ye", "error"),
        completion("Ye", "insufficient_system_resource"),
        Reply(400, {}, {"x-should-retry": "true"}),
        Reply(500, '{"error":' * 900 + "1" + "}" * 900),
        Reply(200, "[" * 100_000),
    ],
)
def test_what_broke_off_or_is_said_to_be_worth_another_try_is_sent_again_as_it_was(reply):
    with Server(first(reply, completion("Yes"))) as server:
        assert chat(server.url).text == "Yes"
    assert server.requests[0] == server.requests[1]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(503, {}, {"x-should-retry": "false"}), "is not answering"),
        (Reply(429, {}, {"retry-after-ms": "121000"}), "lower --concurrency"),
        (error(429, "No", type="insufficient_quota"), "no credit"),
        (error(429, "No", code="credit_balance_exhausted"), "no credit"),
        (error(429, "No", code="project_spend_limit_exceeded"), "no credit"),
        (error(403, "This project may not use it", code="model_not_found"), "has no model"),
    ],
)
def test_headers_and_codes_that_rule_out_another_try_are_heeded(reply, message):
    with Server(first(reply)) as server, pytest.raises(tf.Stopped, match=message):
        chat(server.url)


def test_a_wait_in_milliseconds_goes_before_one_in_seconds():
    headers = [{"retry-after-ms": "250", "retry-after": "1"}, {"retry-after-ms": "soon", "retry-after": "1"}, {}]
    assert [Failure.of_response(429, "", each).retry_after for each in headers] == [0.25, 1, None]


@pytest.mark.parametrize(
    ("complaint", "room"),
    [("max_tokens is too large: 4800. This model supports at most 4096 tokens", 4096), ("max_tokens too high", 2400)],
)
def test_more_room_than_a_model_has_is_lowered_and_the_limit_is_not_dropped(complaint, room):
    with Server(first(error(400, complaint))) as server:
        assert chat(server.url, request(4800)).sent["max_tokens"] == room


def test_of_two_parameters_that_clash_the_one_at_fault_is_named():
    clash = error(400, "With reasoning_effort there is no temperature", param="temperature")
    with Server(first(clash)) as server, pytest.raises(tf.Stopped, match="rejected your temperature"):
        chat(server.url, temperature=0, reasoning_effort="low")


def test_a_misspelt_reasoning_effort_is_refused_before_any_call(server):
    with pytest.raises(tf.BadInput, match="reasoning_effort"):
        one_hour(server, {"llm.reasoning_effort": "hihg"})
    assert server.requests == []


def test_a_model_with_no_system_role_gets_one_message_and_keeps_its_schema():
    with Server(first(error(400, "System role not supported"))) as server:
        sent = chat(server.url).sent
    assert sent["messages"] == [{"role": "user", "content": "Be Ann.\n\nWell?"}]
    assert sent["response_format"]["type"] == "json_schema"


def test_json_mode_is_told_to_write_json():
    with Server(first(error(400, "no schemas"))) as server:
        sent = chat(server.url).sent
    assert (sent["response_format"], "JSON" in prompt_of(sent)) == ({"type": "json_object"}, True)


@pytest.mark.parametrize(
    "spent",
    [
        completion("", "length", reasoning_content="Let me see"),
        error(400, "Could not finish the message because max_tokens or model output limit was reached."),
    ],
)
def test_a_model_that_reasons_unasked_is_given_room_for_it_from_then_on(spent):
    with Server(lambda body, _: spent if body["max_tokens"] < 4000 else None) as server:
        run = one_hour(server)
    assert list(run.calls.outcome) == ["cut_off"] + ["answered"] * (len(server.requests) - 1)
    assert tf.verify(run.path).digest == run.digest


def test_vectors_go_by_their_index_and_must_be_real_numbers(server):
    def embed(*rows):
        server.fault = lambda *_: Reply(200, {"data": [{"index": at, "embedding": row} for at, row in rows]})
        return using(server.url, lambda endpoint, meter: endpoint.embed(["a", "b"], meter)).vectors

    assert embed((1, [0, 1]), (0, [1, 0])) == ([1, 0], [0, 1])
    for number in (float("nan"), 1e300, 10**400):
        with pytest.raises(tf.Stopped, match="one vector for each text"):
            embed((0, [1]), (1, [number]))
