"""Keeping within an endpoint's limits for a minute."""

import asyncio
import time
from collections import deque

_MINUTE = 60.0


class Pace:
    """Holds requests back so that no minute has more requests or tokens than allowed."""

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
