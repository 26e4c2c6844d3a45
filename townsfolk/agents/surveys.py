"""A survey's item, as a question for a mind."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from townsfolk.agents.deliberation import Deliberation
from townsfolk.agents.questions import Question, require_words
from townsfolk.agents.thinking import interview_context
from townsfolk.llm.replies import Unusable
from townsfolk.llm.schemas import Form
from townsfolk.sim.values import Line, Value
from townsfolk.text.questionnaires import Item


class Response(Value):
    answer: str | int | float | None
    """None for `I don't know`, which is an answer and no failure."""


class _Choice(Response):
    answer: str | None


class _Point(Response):
    answer: int | None


class _Number(Response):
    answer: float | None


class _Words(Response):
    answer: Annotated[Line, Field(max_length=4000)] | None


@dataclass(frozen=True)
class SurveyItem(Question[Response]):
    purpose = "survey"
    room = 400

    item: Item

    def form(self) -> Form[Response]:
        item = self.item
        forms: dict[str, Form[Response]] = {
            "choice": Form(_Choice, {"answer": (*item.options, None)}),
            "scale": Form(_Point, {"answer": (*item.points, None)}),
            "number": Form(_Number),
            "open": Form(_Words),
        }
        return forms[item.kind]

    def check(self, answer: Response) -> Response:
        item, given = self.item, answer.answer
        if isinstance(given, float) and not item.allows(given):
            limits = [
                f"at {word} {limit:g}"
                for word, limit in (("least", item.low), ("most", item.high))
                if limit is not None
            ]
            raise Unusable(f"the answer must be {' and '.join(limits)}")
        if item.kind == "open" and isinstance(given, str):
            require_words(given, "answer")
        return answer


async def respond(this: Deliberation, item: Item) -> Response | None:
    """From memory, as in an interview. Neither the item nor the answer is remembered."""
    return await this.ask(SurveyItem(await interview_context(this, item.text), item))
