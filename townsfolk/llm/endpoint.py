"""One OpenAI-compatible endpoint: sends a request until it is answered, or says why the run must stop."""

import asyncio
import json
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from townsfolk.errors import Stopped
from townsfolk.llm.access import Address
from townsfolk.llm.budget import Pace
from townsfolk.llm.dialect import Body, Dialect, Request
from townsfolk.llm.failures import Failure, redacted
from townsfolk.llm.settings import ModelSettings
from townsfolk.sim.records import Outcome

FIRST_WAIT = 0.25
LONGEST_WAIT = 8.0
LONGEST_RETRY_AFTER = 120.0
"""Seconds. An endpoint that asks for more patience than this stops the run."""

_RETRIES_BEFORE_FIRST_CONTACT = 3


@dataclass(frozen=True, slots=True)
class Response:
    sent: Body
    text: str
    outcome: Outcome = "answered"
    model: str = ""
    usage: tuple[int, int] | None = None
    """Input and output tokens, where the endpoint counts them."""
    vectors: tuple[list[float], ...] = ()


class Endpoint:
    def __init__(self, address: Address, settings: ModelSettings, check_halt: Callable[[], None]) -> None:
        import openai

        self._address = address
        self._check_halt = check_halt
        self._dialect = Dialect()
        self._pace = Pace(settings.requests_per_minute, settings.tokens_per_minute)
        self._reached = False
        self.in_flight = 0
        # Retries are ours, because the client's own cannot tell a spent quota from a busy server.
        self._client = openai.AsyncOpenAI(
            base_url=address.url, api_key=address.key or "none", max_retries=0, timeout=None
        )

    async def chat(self, request: Request, settings: ModelSettings, tokens: int) -> Response:
        while True:
            body = self._dialect.body(request, settings)
            result = await self._post("/chat/completions", body, settings, tokens)
            if not isinstance(result, Failure):
                return self._completion(body, result)
            if result.too_long or result.filtered:
                return Response(body, "", "too_long" if result.too_long else "refused", usage=(0, 0))
            if result.status not in (400, 422) or not self._dialect.adapt(body, result.message):
                raise self._stop("rejected the request", result, "check the model's settings")

    async def embed(self, texts: list[str], settings: ModelSettings, tokens: int) -> Response:
        body = {"model": settings.model, "input": texts, "encoding_format": "float"}
        result = await self._post("/embeddings", body, settings, tokens)
        if isinstance(result, Failure):
            raise self._stop("rejected the request", result, "check memory.embedder")
        try:
            rows = sorted(result["data"], key=lambda row: row.get("index", 0))
            vectors = tuple([float(value) for value in row["embedding"]] for row in rows)
        except (KeyError, TypeError, ValueError, AttributeError):
            vectors = ()
        if len(vectors) != len(texts) or len({len(vector) for vector in vectors}) != 1 or not vectors[0]:
            raise Stopped(f"{self._address.url} did not send one vector for each text; check memory.embedder")
        return Response(body, "", model=self._model(result), usage=_usage(result), vectors=vectors)

    async def close(self) -> None:
        await self._client.close()

    async def _post(self, path: str, body: Body, settings: ModelSettings, tokens: int) -> Body | Failure:
        """The response, or a failure that is down to this request. Anything else is retried, or stops."""
        attempt = 0
        while True:
            await self._pace.admit(tokens)
            self._check_halt()
            result = await self._send(path, body, settings.timeout)
            if not isinstance(result, Failure) or result.too_long or result.filtered:
                return result
            self._stop_if_hopeless(result, settings)
            if not result.in_transit:
                return result
            if not await back_off(attempt, result, settings, reached=self._reached):
                raise self._stop("is not answering", result, "check that it is up")
            attempt += 1

    async def _send(self, path: str, body: Body, timeout: float) -> Body | Failure:
        import openai

        self.in_flight += 1
        try:
            async with asyncio.timeout(timeout):
                # The typed methods trust a server to send a well-formed completion, and many do not.
                reply = await self._client.post(path, body=body, cast_to=object)
        except openai.APIStatusError as error:
            self._reached = True
            return Failure.of_response(error.status_code, error.body, error.response.headers.get("retry-after"))
        except TimeoutError:
            return Failure(None, f"no reply in {timeout:g} seconds")
        except openai.APIError as error:
            self._reached |= type(error.__cause__).__name__ != "ConnectError"
            return Failure(None, str(error.__cause__ or "") or error.message)
        except (ValueError, RecursionError):
            reply = "a body that is not JSON"
        finally:
            self.in_flight -= 1
        self._reached = True
        return reply if isinstance(reply, dict) and not reply.get("error") else Failure.of_response(200, reply)

    def _stop_if_hopeless(self, failure: Failure, settings: ModelSettings) -> None:
        if failure.no_credit:
            raise self._stop("has no credit left for this key", failure, "add some")
        if failure.in_transit:
            return
        if failure.status in (401, 403):
            variable = self._address.key_variable or "api_key_env for this player"
            raise self._stop("refused the key", failure, f"set {variable}")
        if failure.no_model:
            mend = "check the model's name, and that the base URL ends as it should (often in /v1)"
            raise self._stop(f'has no model "{settings.model}"', failure, mend)

    def _stop(self, what: str, failure: Failure, mend: str) -> Stopped:
        cause = " ".join(filter(None, [str(failure.status or ""), self._redacted(failure.message)[:300]]))
        return Stopped(f"{self._address.url} {what} ({cause}); {mend}")

    def _completion(self, sent: Body, reply: Body) -> Response:
        choices = reply.get("choices")
        choice = _table(choices[0] if isinstance(choices, list) and choices else None)
        message = _table(choice.get("message"))
        content = message.get("content")
        if isinstance(content, list):
            content = "".join(str(_table(part).get("text") or "") for part in content)
        text = json.dumps(content) if isinstance(content, dict | int | float) else str(content or "")
        outcome: Outcome = "cut_off" if choice.get("finish_reason") == "length" else "answered"
        if message.get("refusal") or choice.get("finish_reason") == "content_filter":
            text, outcome = str(message.get("refusal") or text), "refused"
        return Response(sent, self._redacted(text), outcome, self._model(reply), _usage(reply))

    def _model(self, reply: Body) -> str:
        return self._redacted(str(reply.get("model") or ""))

    def _redacted(self, text: str) -> str:
        return redacted(text, self._address.key)


async def back_off(failures: int, failure: Failure, settings: ModelSettings, *, reached: bool) -> bool:
    """Wait before the next try, after so many earlier failures; or say that there is to be none."""
    retries = settings.retries if reached else min(settings.retries, _RETRIES_BEFORE_FIRST_CONTACT)
    if failures >= retries or (failure.retry_after or 0) > LONGEST_RETRY_AFTER:
        return False
    wait = min(FIRST_WAIT * 2**failures, LONGEST_WAIT) * random.uniform(0.75, 1.25)
    await asyncio.sleep(max(wait, failure.retry_after or 0))
    return True


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _usage(reply: Body) -> tuple[int, int] | None:
    usage = _table(reply.get("usage"))
    counts = usage.get("prompt_tokens"), usage.get("completion_tokens") or 0
    if isinstance(counts[0], int) and isinstance(counts[1], int) and 0 < counts[0] < 2**31 > counts[1] >= 0:
        return counts[0], counts[1]
    return None
