"""Sending an endpoint no more than it bears: so much in a minute, and so many requests at once."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import inf

_MINUTE = 60.0
_RECOVERY = 0.1
"""What an answer adds to the concurrency, once the endpoint has been overloaded."""


class RateLimiter:
    """Holds requests back so that no minute has more requests or tokens than allowed.

    A leaky bucket would let twice as many through in its first minute.
    """

    def __init__(self, requests: int | None, tokens: int | None) -> None:
        self._requests = requests
        self._tokens = tokens
        self._sent: deque[tuple[float, int]] = deque()

    def delay(self, tokens: int, now: float) -> float:
        """Seconds to wait before asking again; at 0 the request is counted as sent."""
        while self._sent and self._sent[0][0] <= now - _MINUTE:
            self._sent.popleft()
        too_many = self._requests and len(self._sent) >= self._requests
        too_much = self._tokens and sum(size for _, size in self._sent) + tokens > self._tokens
        if self._sent and (too_many or too_much):
            return self._sent[0][0] + _MINUTE - now
        if self._requests or self._tokens:
            self._sent.append((now, tokens))
        return 0.0

    async def admit(self, tokens: int) -> None:
        while seconds := self.delay(tokens, time.monotonic()):
            await asyncio.sleep(seconds)


class ConcurrencyLimiter:
    """Finds how many requests an endpoint bears at once, up to `most`.

    The limit starts at one and grows with each answer. It is halved when the endpoint is overloaded, and grows
    slowly from then on.
    """

    def __init__(self, most: int) -> None:
        self.limit = 1.0
        self.active = 0
        self._most = most
        self._step = 1.0
        self._queue = asyncio.Lock()
        self._released = asyncio.Event()
        self._last_answer = -inf

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        async with self._queue:
            while self.active + 1 > self.limit:
                self._released.clear()
                await self._released.wait()
        self.active += 1
        try:
            yield
        finally:
            self.active -= 1
            self._released.set()

    @asynccontextmanager
    async def timeout(self, seconds: float) -> AsyncIterator[None]:
        """A time-out that begins again whenever another request is answered.

        A server may queue requests, and to give up one that is waiting its turn would only buy it twice.
        """
        loop = asyncio.get_running_loop()
        latest = loop.time() + seconds * self._most
        timer: asyncio.TimerHandle

        def expire_or_wait_on() -> None:
            nonlocal timer
            if (due := min(self._last_answer + seconds, latest)) > loop.time():
                timer = loop.call_at(due, expire_or_wait_on)
            else:
                deadline.reschedule(loop.time())

        async with asyncio.timeout(None) as deadline:
            timer = loop.call_later(seconds, expire_or_wait_on)
            try:
                yield
            finally:
                timer.cancel()

    def answered(self) -> None:
        self.limit = min(self.limit + self._step, self._most)
        self._last_answer = asyncio.get_running_loop().time()

    def overloaded(self, active: int) -> None:
        """`active` is as of when the request was sent, so that many failures at once halve the limit only once."""
        self.limit, self._step = max(1.0, min(self.limit, active / 2)), _RECOVERY
