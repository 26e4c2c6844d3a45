"""What particular providers do, each played by a loopback server after its documents, SDK or bug reports."""

import json
import threading
import time
from datetime import UTC, datetime

import pytest
from genai_prices import data_snapshot

import townsfolk as tf
from tests.support.endpoints import chat, first, request, using
from tests.support.providers import anthropic, ollama, thinking_in_secret, vllm
from tests.support.runs import model_run, one_hour
from tests.support.server import Reply, Server, completion, error, purpose_of
from townsfolk.llm.dialect import Request
from townsfolk.llm.prices import Tokens, cost_of
from townsfolk.llm.settings import ModelSettings

OPENROUTER = "https://openrouter.ai/api/v1"


@pytest.mark.parametrize(("name", "value"), [("temperature", 0.2), ("reasoning_effort", "low")])
def test_a_rejected_setting_of_the_users_stops_the_run_and_is_never_dropped(name, value):
    rejection = error(400, f"Unsupported value: '{name}' does not support {value} with this model.", param=name)
    with Server(lambda body, _: rejection if name in body else None) as server:
        run = one_hour(server, {f"llm.{name}": value})
    assert (run.status, len(server.requests), run.methods["requests"]) == ("stopped", 1, [])
    assert f"leave {name} out" in run.reason


def test_methods_has_what_was_sent_with_further_fields():
    extra = {"service_tier": "flex", "prompt_cache_key": "town", "thinking": {"type": "disabled"}}
    with Server(first(error(400, "no schemas"))) as server:
        (methods,) = one_hour(server, {"llm.temperature": 0.2, "llm.extra_body": extra}).methods["requests"]
    sent = {"model": "actor", "temperature": 0.2, "response_format": {"type": "json_object"}, **extra}
    assert (methods["sent"], methods["calls"]) == (sent, len(server.answered))
    assert all(body.items() >= sent.items() for body, _ in server.answered)


@pytest.mark.parametrize("counted_in", ["completion_tokens", "total_tokens"])
def test_with_800_hidden_tokens_a_game_with_bidding_has_no_fallback_and_buys_little_twice(counted_in):
    with Server(thinking_in_secret(800, counted_in)) as server:
        run = model_run(server, "werewolf", {"rules.floor": "bidding", "rules.talk_rounds": 1})
    answers = run.calls.query("attempt == 0")
    assert (run.status, run.summary()["fallbacks"], "bid" in set(answers.purpose)) == ("finished", 0, True)
    assert len(server.requests) - len(answers) <= len(answers) / 10
    assert (run.calls.query("outcome == 'answered'").output_tokens > 800).all()


@pytest.mark.parametrize("context", [256, 512])
def test_a_prompt_that_ollama_cuts_stops_the_run_and_is_asked_again_with_more_context(context):
    with Server(ollama(context)) as server:
        run = one_hour(server, {"residents[0].about": "She keeps bees. " * 60})
        assert (run.status, "OLLAMA_CONTEXT_LENGTH=16384" in run.reason) == ("stopped", True)
        assert run.calls.query("call >= 0 and input_tokens >= @context").empty
        server.fault = ollama(16384)
        assert tf.resume(run.path, base_url=server.url).status == "finished"


@pytest.mark.slow
def test_a_server_that_answers_one_request_at_a_time_is_paid_for_no_answer_twice():
    lane = threading.Lock()

    def queueing(body, _):
        with lane:
            time.sleep(0.1)

    # The last of 16 requests waits longer than the time-out.
    with Server(queueing) as server:
        run = model_run(server, "town", {"llm.timeout": 1}, max_calls=35)
    assert (len(server.requests), run.summary()["unanswered"], server.most_in_flight > 10) == (35, 0, True)


def test_a_server_that_refuses_a_crowd_is_sent_fewer_at_once():
    with Server(lambda *_: error(429, "busy") if server.in_flight > 3 else None, latency=0.02) as server:
        # With so many calls, the share holds even if all 16 are sent at once before the first is refused.
        run = model_run(server, "town", {"days": 0.3})
    assert run.status == "finished"
    assert 0 < run.summary()["unanswered"] < len(server.answered) / 3


@pytest.mark.parametrize(
    "wording",
    [
        "However, you requested {total} tokens ({prompt} in the messages, {limit} in the completion).",
        "However, you requested {limit} output tokens and your prompt contains at least {prompt} input tokens.",
    ],
)
def test_where_vllm_finds_prompt_and_reply_too_large_the_reply_gives_way_first(wording):
    with Server(vllm(2048, wording)) as server:
        run = one_hour(server, {"llm.reasoning_effort": "low"})
    assert server.requests[0]["messages"] == server.answered[0][0]["messages"]
    assert server.requests[0]["max_tokens"] > 2048
    assert (run.status, run.calls.attempt.max(), run.summary()["unanswered"] <= 2) == ("finished", 0, True)


def test_keywords_that_anthropic_rejects_leave_the_schema_and_their_bounds_still_hold():
    def too_important_once(body, number):
        if (rejection := anthropic(body, number)) or purpose_of(body) != "importance" or server.prompts("importance"):
            return rejection
        ratings = json.loads(server.answer(body).body["choices"][0]["message"]["content"])["ratings"]
        return completion(json.dumps({"ratings": [11] * len(ratings)}))

    with Server(too_important_once) as server:
        run = model_run(server, concurrency=1)
    assert all(purpose_of(body) for body in server.requests)
    assert 0 < run.summary()["unanswered"] <= 4
    assert (run.status, run.summary()["fallbacks"]) == ("finished", 0)
    assert any("less than or equal to 10" in prompt for prompt in server.prompts("importance"))


def test_once_openai_charges_for_its_cache_only_a_long_prefix_that_comes_again_is_written():
    def caching(body, _):
        explicit = body.get("prompt_cache_options") == {"mode": "explicit"}
        details = {"cache_write_tokens": 0 if explicit else 1500}
        return Reply(200, completion("Yes").body | {"usage": {"prompt_tokens": 1500, "prompt_tokens_details": details}})

    def asking(system):
        return Request("answer", ({"role": "system", "content": system}, request().messages[1]), {}, 100)

    async def in_turn(endpoint, meter):
        long = asking("Be Ann. " * 600)
        return [await endpoint.chat(each, meter) for each in (request(), request(), request(), long, long)]

    with Server(caching) as server:
        responses = using(server.url, in_turn)
    assert [each.usage.cache_written for each in responses] == [1500, 0, 0, 0, 0]
    assert ["prompt_cache_breakpoint" in str(body) for body in server.requests] == [False] * 4 + [True]


def test_azure_gets_its_api_version_and_its_key(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "azure-key")
    server.url = server.url.replace("/v1", "/openai/deployments/town?api-version=2025-04-01-preview")
    assert one_hour(server).status == "finished"
    assert server.paths == {"/openai/deployments/town/chat/completions?api-version=2025-04-01-preview"}
    assert server.headers[0]["api-key"] == "azure-key"


RETRY_INFO = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0.3s"}
QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    "busy",
    [
        Reply(429, [error(429, QUOTA, code=429, details=[RETRY_INFO]).body]),
        Reply(402, {"error": {"metadata": {"limit_source": "openrouter_in_flight_budget"}}}, {"Retry-After": "0.3"}),
    ],
    ids=["Gemini", "OpenRouter"],
)
def test_a_wait_in_the_body_or_with_a_402_is_kept(busy):
    arrivals = []
    with Server(lambda _, number: arrivals.append(time.monotonic()) or (busy if number == 1 else None)) as server:
        assert chat(server.url).outcome == "answered"
    assert arrivals[1] - arrivals[0] >= 0.3


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (error(402, "This request requires more credits", code=402), "no credit left"),
        (error(400, "Provider returned error", code=400, metadata={"raw": "no such region"}), "no such region"),
        (error(200, "Provider returned error", code=400, metadata={"raw": "no such region"}), r"\(400 .*such region"),
    ],
)
def test_openrouters_lasting_errors_stop_with_their_cause_and_are_no_outage(reply, message):
    with Server(lambda *_: reply) as server, pytest.raises(tf.Stopped, match=message):
        chat(server.url)
    assert len(set(map(str, server.requests))) == len(server.requests)


def price(model, base_url=None):
    return cost_of(ModelSettings(model=model, base_url=base_url), Tokens(100_000, 0))


def test_a_price_goes_by_the_endpoint(monkeypatch):
    assert price("anthropic/claude-sonnet-4.5", OPENROUTER) == pytest.approx(0.3)
    assert price("deepseek-r1:8b", "http://localhost:11434/v1") is None
    assert price("qwen/qwen3-32b") is None
    monkeypatch.setenv("OPENAI_BASE_URL", OPENROUTER)
    assert price("qwen/qwen3-32b") == price("qwen/qwen3-32b", OPENROUTER) > 0


def test_deepseeks_price_goes_by_the_hour(monkeypatch):
    """On a day in the past, when this model cost half by night: today's prices change with the library's data."""

    def price_at(hour):
        class Clock(datetime):
            now = staticmethod(lambda tz=None: datetime(2025, 6, 1, hour, tzinfo=UTC))

        monkeypatch.setattr(data_snapshot, "datetime", Clock)
        return price("deepseek-chat", "https://api.deepseek.com")

    assert price_at(12) == pytest.approx(2 * price_at(20))
