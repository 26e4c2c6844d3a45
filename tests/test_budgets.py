import json
import warnings

import pytest

import townsfolk as tf
from tests.support.runs import model_run, one_hour
from tests.support.server import Reply, Server, error, prompt_of, purpose_of
from townsfolk.llm.prices import Tokens, cost_of
from townsfolk.llm.settings import ModelSettings

PRICE = {"llm.price": {"input": 2, "output": 10}}


def bought(server):
    usage = [response["usage"] for _, response in server.answered]
    cost = sum(2 * each["prompt_tokens"] + 10 * each["completion_tokens"] for each in usage) / 1e6
    return {"max_calls": len(usage), "max_tokens": sum(sum(each.values()) for each in usage), "max_cost": cost}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The digest of a run with no budget, and what it bought."""
    with Server() as server:
        return model_run(server, settings=PRICE, out=tmp_path_factory.mktemp("whole") / "run.db").digest, bought(server)


@pytest.mark.parametrize(("limit", "amount"), [("max_calls", 10), ("max_tokens", 15_000), ("max_cost", 0.06)])
def test_a_budget_holds_with_calls_in_flight_and_the_run_resumes_to_the_same_end(limit, amount, unbroken):
    with Server(latency=0.01) as server:
        run = model_run(server, settings=PRICE, concurrency=64, **{limit: amount})
        assert (run.status, "budget" in run.reason) == ("stopped", True)
        assert 0.7 * amount <= bought(server)[limit] <= amount
        assert len(run.calls) == len(server.answered)
        resumed = tf.resume(run.path, base_url=server.url)
    assert (resumed.digest, bought(server)) == unbroken
    assert resumed.calls.cost.sum() == pytest.approx(bought(server)["max_cost"])


SLOW = Reply(500, delay=0.3)


@pytest.mark.parametrize("failure", [SLOW, Reply(None), error(503, "down"), error(429, "slow down")])
def test_a_request_that_fails_counts_as_a_call(failure):
    with Server(lambda *_: failure) as server:
        run = model_run(server, settings={"llm.timeout": 0.1}, max_calls=3)
    assert (len(server.requests), run.reason) == (3, "the budget of 3 calls is spent")
    assert (run.summary()["calls"], run.summary()["unanswered"]) == (3, 3)


def test_a_request_that_may_have_been_billed_counts_for_all_that_it_could_have_cost(cli):
    with Server(lambda _, number: error(429, "slow down") if number == 1 else SLOW) as server:
        run = model_run(server, settings=PRICE | {"llm.timeout": 0.1}, max_cost=0.03)
        could_cost = [(2 * len(prompt_of(body)) / 4 + 10 * body["max_tokens"]) / 1e6 for body in server.requests[1:]]
        assert 0 < sum(could_cost) <= run.calls.cost.sum() <= 0.03
        assert list(run.calls.outcome) == ["failed"] + ["lost"] * len(could_cost)
        assert run.calls.cost[0] == 0
        shown = cli("resume", run.path, "--base-url", server.url, "--max-calls", 0, status=3).stdout
    assert f"{len(could_cost)} of those may have been billed" in shown


def test_a_connection_that_was_never_made_costs_nothing():
    with Server() as gone:
        pass
    run = model_run(gone, max_calls=1)
    assert ("is not answering" in run.reason, run.summary()["calls"]) == (True, 0)


def test_an_embedders_failures_count():
    with Server(lambda body, _: SLOW if "input" in body else None) as server:
        settings = {"memory.embedder": "model:vectors", "llm.timeout": 0.1}
        run = model_run(server, settings=settings, model=None, max_calls=3)
    assert (len(server.requests), run.reason) == (3, "the budget of 3 calls is spent")


@pytest.mark.slow
def test_failures_count_across_a_studys_runs_and_a_surveys_rounds(cli, tmp_path):
    with Server(lambda _, number: error(503, "down") if number % 2 else None) as server:
        options = "--base-url", server.url, "--model", "actor", "--set", "memory.embedder=lexical"
        cli("study", "town-small", *options, "--set", "days=0.01", "--seeds", 9, "--max-calls", 40, status=3)
        assert len(server.requests) == 40
        server.requests.clear()
        (tmp_path / "items.toml").write_text('[[items]]\nkind = "open"\nname = "news"\ntext = "What is new?"')
        run = tf.run("town-small")
        cli(
            "survey", run.path, "items.toml", *options[:4], "--at", "08:00", "--at", "09:00", "--max-calls", 8, status=3
        )
        assert len(server.requests) == 8


def test_a_budget_counts_only_this_invocation(server):
    run = model_run(server, max_calls=10)
    with pytest.warns(UserWarning, match="budget of 10 calls"):
        tf.resume(run.path, base_url=server.url, max_calls=10)
    assert len(server.answered) == 20


def test_an_unknown_price_is_said_to_be_unknown_and_a_listed_one_is_found(server, cli):
    options = ["run", "town-small", "--base-url", server.url, "--set", "memory.embedder=lexical", "--set", "days=0.01"]
    assert 'price of "actor" is unknown' in cli(*options, "--model", "actor", "--max-cost", 1, status=2).stderr
    assert "The price is unknown" in cli(*options, "--model", "actor").stdout
    cli(*options, "--model", "gpt-4o-mini", "--out", "listed.db")
    calls = tf.load("listed.db").calls
    assert list(calls.cost) == pytest.approx(list((0.15 * calls.input_tokens + 0.6 * calls.output_tokens) / 1e6))


def test_cached_tokens_have_their_own_prices_and_reasoning_that_is_counted_apart_is_output(server):
    details = {"cached_tokens": 600, "cache_write_tokens": 300}
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1100, "prompt_tokens_details": details}
    server.fault = lambda body, _: Reply(200, server.answer(body).body | {"usage": usage})
    call = one_hour(
        server, {"players.listed.model": "claude-sonnet-4-5"}, seats={"*": "listed"}, model=None
    ).calls.iloc[0]
    assert (call.input_tokens, call.output_tokens) == (1000, 100)
    assert call.cost == pytest.approx((100 * 3 + 600 * 0.3 + 300 * 3.75 + 100 * 15) / 1e6)


def test_an_embedding_model_of_openais_has_a_price():
    assert cost_of(ModelSettings(model="text-embedding-3-small"), Tokens(1_000_000, 0)) == pytest.approx(0.02)


def test_an_estimate_makes_no_call_or_file_and_is_near_the_mark(server, cli, tmp_path, unbroken):
    options = "--model", "actor", "--base-url", server.url, "--set", "llm.price={input=2, output=10}"
    predicted = json.loads(cli("run", "town-small", *options, "--estimate", "--json").stdout)
    assert (server.requests, list(tmp_path.iterdir())) == ([], [])
    for name in ("calls", "tokens", "cost"):
        assert 0.5 < predicted[name] / unbroken[1][f"max_{name}"] < 2


def test_an_interview_is_budgeted_recorded_and_free_the_second_time(server):
    run = model_run(server)
    before = len(server.answered)
    with pytest.raises(tf.Stopped, match="budget"):
        run.ask("Priya", "What is new?", base_url=server.url, max_calls=0)
    assert run.ask("Priya", "What is new?", base_url=server.url) == run.ask("Priya", "What is new?", max_calls=0)
    assert len(server.answered) == before + 1
    assert list(tf.load(run.path).calls.purpose).count("interview") == 1


def test_each_kind_of_question_and_each_seat_can_have_its_own_model_and_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-main-key")
    with Server() as main, Server() as other:
        settings = {
            "players.cheap": {"model": "small", "base_url": other.url, "temperature": 0},
            "minds": {"importance": "cheap", "steps": "rules", "day": "model:strong"},
        }
        run = model_run(main, settings=settings, seats={"priya": "rules"})
    assert {(purpose_of(body), body["model"], body["temperature"]) for body in other.requests} == {
        ("importance", "small", 0)
    }
    assert {body["model"] for body in main.requests if purpose_of(body) == "day"} == {"strong"}
    assert {"importance", "steps"}.isdisjoint(map(purpose_of, main.requests))
    assert set(run.calls.name) == {"Odile Ferrant", "Jonah Reed"}
    assert (main.keys, other.keys) == ({"Bearer the-main-key"}, {"Bearer none"})
    assert run.methods["players"]["Jonah Reed"] == ("model:actor", "model:small", "rules", "model:strong")


def test_resume_can_apply_the_mends_that_its_messages_name():
    def picky(body, _):
        return error(404, "no such model") if body["model"] == "typo" else None

    with Server(picky) as server, warnings.catch_warnings(action="ignore"):
        path = tf.run("town-small", model="typo", base_url=server.url, settings={"memory.embedder": "lexical"}).path
        assert "price" in tf.resume(path, model="actor", base_url=server.url, max_cost=1).reason
        run = tf.resume(path, base_url=server.url, max_cost=1, settings=PRICE)
    assert (run.status, run.minds) == ("finished", "model:actor (3)")
    tf.verify(path)


def test_a_variable_in_the_environment_does_not_redirect_an_endpoints_own_key(server, monkeypatch):
    monkeypatch.setenv("THEIR_KEY", "for-one-endpoint")
    path = model_run(server, settings={"llm.api_key_env": "THEIR_KEY"}, max_calls=2).path
    with Server() as other, pytest.warns(UserWarning, match=f"add --base-url {server.url}"):  # noqa: PT031
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        tf.resume(path, allow=["THEIR_KEY"])
    assert other.requests == []
