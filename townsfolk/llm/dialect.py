"""The form of a chat request that one endpoint accepts, learned from what it rejects."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Literal, TypedDict

from townsfolk.llm.schemas import Schema
from townsfolk.llm.settings import ModelSettings

Body = dict[str, Any]

REASONING_ROOM = 4000
"""Tokens. Endpoints count reasoning against the reply's limit."""

_ROOMS = ("max_completion_tokens", "max_tokens")
_OPTIONAL = (*_ROOMS, "temperature", "top_p", "seed", "reasoning_effort")
_TOO_MUCH = re.compile(r"too (?:large|big|high)|at most|less than|<=|range|exceed|maximum|greater than (?!or)")
_LEAST_ROOM = 16
_NO_SYSTEM = re.compile(r"'system'|system (?:role|message|prompt|instruction)|developer instruction|must alternate")
_FORMATS = ("json_schema", "json_object", None)


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Request:
    """A question as we mean it, before any adaptation to an endpoint."""

    name: str
    messages: tuple[Message, ...]
    schema: Schema
    room: int
    """The most tokens that the reply may take."""


class Dialect:
    def __init__(self, *, openai: bool) -> None:
        self.reasons = False
        """Whether the model has been seen to reason."""
        self._format = 0
        self._most_room: int | None = None
        # OpenAI has deprecated `max_tokens`, but other servers may ignore its successor without a word.
        self._rooms = _ROOMS if openai else _ROOMS[::-1]
        self._rejected: set[str] = set()

    def with_room(self, request: Request, settings: ModelSettings) -> Request:
        """The request, with room for reasoning that nobody asked for."""
        if self.reasons and not (settings.reasons or settings.max_tokens):
            return replace(request, room=request.room + REASONING_ROOM)
        return request

    def body(self, request: Request, settings: ModelSettings) -> Body:
        messages = list(request.messages)
        if "system" in self._rejected:
            messages = [Message(role="user", content="\n\n".join(message["content"] for message in messages))]
        body: Body = {"model": settings.model, "messages": messages, **settings.sampling}
        if room := next((name for name in self._rooms if name not in self._rejected), None):
            body[room] = min(request.room, self._most_room or request.room)
        if _FORMATS[self._format] == "json_schema":
            schema = {
                "name": re.sub(r"[^A-Za-z0-9_-]", "_", request.name)[:64],
                "strict": True,
                "schema": request.schema,
            }
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        else:
            schema_text = json.dumps(request.schema, ensure_ascii=False, separators=(",", ":"))
            content = f"{messages[-1]['content']}\n\nYour JSON must follow this schema:\n{schema_text}"
            messages[-1] = Message(role="user", content=content)
            if _FORMATS[self._format]:
                body["response_format"] = {"type": "json_object"}
        return {key: value for key, value in body.items() if key not in self._rejected}

    def adapt(self, sent: Body, complaint: str) -> bool:
        """Give up what the endpoint complains of, or else a step of structure. False if nothing is left to try.

        It goes by what was sent, so that many requests rejected at once take one step between them.
        """
        complaint = complaint.lower()
        # An error names the parameter at fault before any that it clashes with.
        if named := min((key for key in _OPTIONAL if key in sent and key in complaint), key=complaint.find, default=""):
            if named in _ROOMS and sent[named] > _LEAST_ROOM and _TOO_MUCH.search(complaint):
                self._lower_room(sent[named], complaint)
            else:
                self._rejected.add(named)
            return True
        if sent["messages"][0]["role"] == "system" and _NO_SYSTEM.search(complaint):
            self._rejected.add("system")
            return True
        if "response_format" not in sent:
            return False
        self._format = max(self._format, _FORMATS.index(sent["response_format"]["type"]) + 1)
        return True

    def _lower_room(self, room: int, complaint: str) -> None:
        """To the limit that the complaint names, or else to a half. With no limit at all, a budget could not hold."""
        numbers = map(int, re.findall(r"\b\d{1,9}\b", complaint))
        most = max([room // 2, *(number for number in numbers if number < room)])
        self._most_room = min(most, self._most_room or most)
