"""A survey's item, as a question for a mind."""

from typing import Annotated

from pydantic import Field

from townsfolk.agents.context import AskContext
from townsfolk.agents.questions import Question, require_words
from townsfolk.agents.thinking import interview_context
from townsfolk.files.questionnaires import Answer, Item, PersonalItem
from townsfolk.llm.replies import Unusable
from townsfolk.llm.schemas import AnswerSchema
from townsfolk.sim.values import Line, Value


class Response(Value):
    answer: Answer
    """None for `I don't know`, which is an answer and no failure."""


class _Choice(Response):
    answer: str | None


class _Choices(Response):
    answer: tuple[str, ...]


class _Point(Response):
    answer: int | None


class _Number(Response):
    answer: float | None


class _Words(Response):
    answer: Annotated[Line, Field(max_length=4000)] | None


class SurveyItem(Question[Response]):
    purpose = "survey"
    max_tokens = 400

    item: Item
    earlier: tuple[tuple[str, Answer], ...] = ()
    """The questions on which this one depends, each with the respondent's answer."""

    def form(self) -> AnswerSchema[Response]:
        item = self.item
        if item.is_list:
            return AnswerSchema(_Choices, {"answer": item.options}, mend=item.read)
        if item.kind == "choice":
            return AnswerSchema(_Choice, {"answer": (*item.options, None)}, mend=item.read)
        if item.kind == "scale":
            return AnswerSchema(_Point, {"answer": (*item.points, None)}, mend=item.read)
        return AnswerSchema(_Number, mend=item.read) if item.kind == "number" else AnswerSchema(_Words)

    def check(self, answer: Response) -> Response:
        if self.item.kind == "open" and isinstance(answer.answer, str):
            require_words(answer.answer, "answer")
        try:
            self.item.checked(answer.answer)
        except ValueError as problem:
            raise Unusable(str(problem)) from None
        return answer


async def respond(ctx: AskContext, item: PersonalItem) -> Response | None:
    """From memory, as in an interview. Neither the item nor the answer is remembered."""
    shown = item.shown
    response = await ctx.ask(SurveyItem(await interview_context(ctx, shown.text), shown, item.earlier))
    # Several choices are stored in the order in which they were written, so that equal answers look alike.
    return response and Response(answer=item.checked(response.answer))
