"""Telling an endpoint's errors apart. Servers agree on status codes, and on little else."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from townsfolk.text.words import encodable, one_line

_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|too many (?:input )?tokens|(?:prompt|input|context) is too long"
    r"|maximum (?:model|prompt|input) length|input token count|reduce the length",
    re.IGNORECASE,
)
_EXCEEDED = re.compile(r"exceed|too (?:long|many)", re.IGNORECASE)
_FILTERED = re.compile(r"content[ _](?:filter|policy|management)|invalid_prompt|moderation|safety", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient[ _](?:quota|credit|balance|funds)|credit balance|billing_", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|(?:unknown|invalid|no such) model|not a valid model"
    r"|\bmodel\b.{0,80}(?:not found|not exist)",
    re.IGNORECASE,
)
# Placeholders for local servers, such as "ollama", are no secret, and may well occur in a reply.
_SHORTEST_SECRET = 8


@dataclass(frozen=True, slots=True)
class Failure:
    """A request that brought no completion. `status` is None where no response came at all."""

    status: int | None
    message: str
    retry_after: float | None = None
    from_proxy: bool = False

    @classmethod
    def of_response(cls, status: int, body: object, retry_after: str | None = None) -> "Failure":
        is_html = isinstance(body, str) and body.lstrip().startswith("<")
        message = "an HTML page" if is_html else one_line(_message(body))
        return cls(status, message, _seconds(retry_after), is_html)

    def __str__(self) -> str:
        return " ".join(filter(None, [str(self.status or ""), self.message.removeprefix(f"{self.status} ")]))

    @property
    def no_credit(self) -> bool:
        return self.status == 402 or bool(_NO_CREDIT.search(self.message))

    @property
    def no_model(self) -> bool:
        return self.status == 404 or bool(_NO_MODEL.search(self.message))

    @property
    def too_long(self) -> bool:
        # Some servers say it with a 500. But a crash that merely mentions the context is an outage.
        meant = self.status in (400, 422) or (self.status in (200, 500) and _EXCEEDED.search(self.message))
        return self.status == 413 or bool(meant and _TOO_LONG.search(self.message))

    @property
    def filtered(self) -> bool:
        return self.status in (400, 403, 422) and bool(_FILTERED.search(self.message))

    @property
    def in_transit(self) -> bool:
        """Whether the same request may well succeed later."""
        if self.status is None or self.status in (200, 408, 409, 425, 429):
            return True
        return self.status >= 500 or (self.from_proxy and self.status not in (401, 404))


def redacted(text: str, key: str) -> str:
    """A server's words, fit to be stored or shown even if they repeat the key that it was sent."""
    return encodable(text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text)


def _message(body: object) -> str:
    """The words of an error, without the copy of the request that some servers send back."""
    if isinstance(body, dict):
        keys = ("error", "param", "code", "loc", "message", "msg", "detail")
        return " ".join(_message(body[key]) for key in keys if body.get(key))
    return " ".join(map(_message, body)) if isinstance(body, list) else str(body or "")


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    if re.fullmatch(r"\d+(?:\.\d+)?", retry_after):
        return float(retry_after)
    try:
        return max(0.0, (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None
