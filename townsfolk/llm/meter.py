"""Sending a request within the budget, and recording what it cost, whether or not it is answered."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from townsfolk.llm.budget import Budget, Spend
from townsfolk.llm.dialect import Body
from townsfolk.llm.failures import Failure
from townsfolk.llm.prices import Tokens, cost_of, estimate_tokens
from townsfolk.llm.responses import Response
from townsfolk.llm.settings import ModelSettings
from townsfolk.sim.records import Call
from townsfolk.text.words import as_json

# Tokenizers differ, so a budget sets aside this many times the estimate of a prompt.
_PROMPT_MARGIN = 1.5


@dataclass(frozen=True, slots=True)
class Meter:
    """Every request that is made for one answer goes through its meter, retries included."""

    blank: Call
    """Who asks, when, and for what purpose."""
    settings: ModelSettings
    budget: Budget
    store: Callable[[Call], None]
    check_halt: Callable[[], None]

    async def send(
        self, body: Body, size: Tokens, post: Callable[[], Awaitable[Response | Failure]]
    ) -> Response | Failure:
        """Call `post`, which sends `body`, once the budget has set aside the most that this could cost.

        `size` is the estimate of the prompt and the limit of the reply. A failure is stored here. A response is
        the caller's to store, with `record` or `discard`.
        """
        padded = round(size.input * _PROMPT_MARGIN)
        # Writing a prompt to the provider's cache may cost more than plain input.
        most = self._spend(Tokens(padded, size.output, cache_written=padded))
        await self.budget.reserve(most)
        result: Response | Failure = Failure(None, "it was not sent", sent=False)
        started = time.monotonic()
        try:
            self.check_halt()
            result = Failure(None, "the run ended before the reply came")
            result = await post()
        finally:
            seconds = round(time.monotonic() - started, 3)
            if isinstance(result, Response):
                usage = result.usage or Tokens(size.input, estimate_tokens(result.text))
                result = replace(result, usage=usage, estimated=result.usage is None, seconds=seconds)
                self.budget.settle(most, self._spend(usage))
            elif not result.sent:
                self.budget.settle(most, Spend())
            else:
                lost = result.may_be_billed
                usage = size if lost else Tokens(0, 0)
                self.budget.settle(most, self._spend(usage))
                failed = Response(body, str(result), "lost" if lost else "failed", usage=usage, estimated=lost)
                self.discard(replace(failed, seconds=seconds))
        return result

    def record(self, response: Response) -> Call:
        """The row of the run file for a response that `send` returned."""
        assert response.usage is not None
        return replace(
            self.blank,
            reply=response.text,
            outcome=response.outcome,
            model=response.model or self.settings.model or "",
            request=as_json(response.sent),
            input_tokens=response.usage.input,
            output_tokens=response.usage.output,
            estimated=response.estimated,
            cost=cost_of(self.settings, response.usage),
            seconds=response.seconds,
        )

    def discard(self, response: Response) -> None:
        """Store a request for what it cost, with no number and no hash, so that it is never taken for an answer."""
        key = self.blank.key._replace(call=-1, attempt=0)
        self.store(replace(self.record(response), key=key, prompt_hash=""))

    def _spend(self, tokens: Tokens) -> Spend:
        return Spend.of_call(tokens.input + tokens.output, cost_of(self.settings, tokens))
