"""The form of a chat request that one endpoint accepts, learned from what it rejects."""

import json
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from townsfolk.llm.schemas import Schema
from townsfolk.llm.settings import ModelSettings

Body = dict[str, Any]

_OPTIONAL = ("max_completion_tokens", "max_tokens", "temperature", "top_p", "seed", "reasoning_effort")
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
    def __init__(self) -> None:
        self._format = 0
        self._rejected: set[str] = set()

    def body(self, request: Request, settings: ModelSettings) -> Body:
        messages = list(request.messages)
        body: Body = {"model": settings.model, "messages": messages, **settings.sampling}
        body["max_completion_tokens" if "max_tokens" in self._rejected else "max_tokens"] = request.room
        if _FORMATS[self._format] == "json_schema":
            schema = {"name": request.name, "strict": True, "schema": request.schema}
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
        if named := [key for key in _OPTIONAL if key in sent and key in complaint.lower()]:
            self._rejected.update(named)
            return True
        if "response_format" not in sent:
            return False
        self._format = max(self._format, _FORMATS.index(sent["response_format"]["type"]) + 1)
        return True
