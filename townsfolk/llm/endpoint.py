"""One OpenAI-compatible endpoint: sends a request until it is answered, or says why the run must stop."""

import asyncio
import random
from collections.abc import Callable

from townsfolk.errors import Stopped
from townsfolk.llm.access import Address
from townsfolk.llm.dialect import Body, Dialect, Request
from townsfolk.llm.failures import Failure, redacted
from townsfolk.llm.pace import Pace
from townsfolk.llm.prices import Tokens
from townsfolk.llm.responses import Response, broken_off, read_completion, read_vectors
from townsfolk.llm.settings import ModelSettings

FIRST_WAIT = 0.25
LONGEST_WAIT = 8.0
LONGEST_RETRY_AFTER = 120.0
"""Seconds. An endpoint that asks for more patience than this stops the run."""

_RETRIES_BEFORE_FIRST_CONTACT = 3


class Endpoint:
    def __init__(self, address: Address, settings: ModelSettings, check_halt: Callable[[], None]) -> None:
        from townsfolk.llm.transport import Transport  # It imports openai, which is slow.

        self.dialect = Dialect(openai=address.is_openai)
        self.in_flight = 0
        self._address = address
        self._check_halt = check_halt
        self._pace = Pace(settings.requests_per_minute, settings.tokens_per_minute)
        self._transport = Transport(address)

    async def chat(self, request: Request, settings: ModelSettings, tokens: int) -> Response:
        while True:
            body = self.dialect.body(request, settings)
            result = await self._post("/chat/completions", body, settings, tokens)
            if not isinstance(result, Failure):
                response = read_completion(body, result, self._address.key)
                self.dialect.reasons |= response.reasoned
                return response
            if result.outcome == "cut_off":
                # This is how OpenAI says that reasoning took all the room.
                self.dialect.reasons = True
                return Response(body, "", "cut_off")
            if result.outcome:
                return Response(body, "", result.outcome, usage=Tokens(0, 0))
            if result.status not in (400, 422) or not self.dialect.adapt(body, result.message):
                raise self._stop("rejected the request", result, "check the model's settings")

    async def embed(self, texts: list[str], settings: ModelSettings, tokens: int) -> Response:
        body = {"model": settings.model, "input": texts, "encoding_format": "float"}
        result = await self._post("/embeddings", body, settings, tokens)
        if isinstance(result, Failure):
            raise self._stop("rejected the request", result, "check memory.embedder")
        if response := read_vectors(body, result, self._address.key):
            return response
        raise Stopped(f"{self._address.url} did not send one vector for each text; check memory.embedder")

    async def close(self) -> None:
        await self._transport.close()

    async def _post(self, path: str, body: Body, settings: ModelSettings, tokens: int) -> Body | Failure:
        """The response, or a failure that is down to this request. Anything else is retried, or stops."""
        attempt = 0
        while True:
            await self._pace.admit(tokens)
            self._check_halt()
            result = await self._send(path, body, settings.timeout)
            if not isinstance(result, Failure) or result.outcome:
                return result
            self._stop_if_hopeless(result, settings)
            if not result.in_transit:
                return result
            if not await back_off(attempt, result, settings, reached=self._transport.reached):
                if result.status == 429:
                    mend = "wait, lower --concurrency, or set requests_per_minute or tokens_per_minute"
                    raise self._stop("is limiting this key", result, mend)
                raise self._stop("is not answering", result, "check that it is up")
            attempt += 1

    async def _send(self, path: str, body: Body, timeout: float) -> Body | Failure:
        self.in_flight += 1
        try:
            result = await self._transport.post(path, body, timeout)
        finally:
            self.in_flight -= 1
        return result if isinstance(result, Failure) else broken_off(result) or result

    def _stop_if_hopeless(self, failure: Failure, settings: ModelSettings) -> None:
        if failure.no_credit:
            raise self._stop("has no credit left for this key", failure, "add some, or raise its limit")
        if failure.in_transit:
            return
        if 300 <= (failure.status or 0) < 400:
            raise self._stop("redirects", failure, "make the base URL point there, if you trust it")
        if failure.no_model and failure.status != 401:
            mend = "check the model's name, and that the base URL ends as it should (often in /v1)"
            raise self._stop(f'has no model "{settings.model}"', failure, mend)
        if failure.status in (401, 403):
            variable = self._address.key_variable or "api_key_env for this player"
            raise self._stop("refused the key", failure, f"set {variable}")

    def _stop(self, what: str, failure: Failure, mend: str) -> Stopped:
        return Stopped(f"{self._address.url} {what} ({redacted(str(failure), self._address.key)[:300]}); {mend}")


async def back_off(failures: int, failure: Failure, settings: ModelSettings, *, reached: bool) -> bool:
    """Wait before the next try, after so many earlier failures; or say that there is to be none."""
    retries = settings.retries if reached else min(settings.retries, _RETRIES_BEFORE_FIRST_CONTACT)
    if failures >= retries or failure.should_retry is False or (failure.retry_after or 0) > LONGEST_RETRY_AFTER:
        return False
    wait = min(FIRST_WAIT * 2**failures, LONGEST_WAIT) * random.uniform(0.75, 1.25)
    await asyncio.sleep(max(wait, failure.retry_after or 0))
    return True
