"""What a study keeps of each run, besides its file."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from townsfolk.errors import BadInput
from townsfolk.experiments.fallbacks import Tally
from townsfolk.experiments.studies.outcomes import Outcome, Survey
from townsfolk.experiments.surveys import Response
from townsfolk.llm.budget import Spend
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Usage

Status = Literal["finished", "stopped", "failed", "not run"]
OUT_OF_BUDGET = "the study's budget is spent"


class SeatRecord(BaseModel):
    """How one seat did in a tournament's game."""

    score: float
    figures: dict[str, float]
    calls: int
    tokens: int
    cost: float | None
    fallbacks: int
    retries: int | None = None


class SurveyRecord(BaseModel):
    """How a survey, or the coding by a codebook, went in one run."""

    digest: str = ""
    """Of the answers. A model's may differ between runs whose events are the same."""
    failed: int = 0
    """How many answers the mind could not give in a usable form."""
    mostly_failed: list[str] = []
    """The items to which most answers failed at one of the survey's times."""

    @classmethod
    def of(cls, responses: Sequence[Response]) -> Self:
        asked = Counter((each.item.name, each.tick) for each in responses if each.status != "not asked")
        failed = Counter((each.item.name, each.tick) for each in responses if each.status == "failed")
        answers = [(each.name, each.tick, each.item.name, each.answer) for each in responses]
        return cls(
            digest=hashlib.sha256(repr(answers).encode()).hexdigest()[:16],
            failed=failed.total(),
            mostly_failed=sorted({item for (item, tick), count in failed.items() if 2 * count > asked[item, tick]}),
        )


class RunRecord(BaseModel):
    """How one run ended, what it used, and what was measured in it."""

    status: Status
    reason: str = ""
    """Why it has not finished."""
    digest: str = ""
    minds: str = ""
    calls: int = 0
    tokens: int = 0
    cost: float | None = 0.0
    fallbacks: int = 0
    retries: int | None = None
    """None if they have not been counted."""
    problem: str = ""
    """Why it is no result, though it has finished."""
    flags: list[str] = []
    """The signs that it is degenerate. It counts all the same, since that may be what an arm does."""
    metrics: dict[str, float | int | None] = {}
    figures: dict[str, int | float | None] = {}
    """The outcomes that are not metrics, by `Outcome.key`."""
    surveys: list[str] = []
    """The fingerprints of the surveys that have been put."""
    responses: dict[str, SurveyRecord] = {}
    """By the fingerprint of the survey, or of a codebook."""
    seats: dict[str, SeatRecord] = {}
    """In a tournament."""

    def lacks(self, outcomes: Mapping[str, Outcome], survey: Survey | None) -> bool:
        """True if an outcome has not been measured, or the survey has not been put."""
        unmeasured = any(not each.metric and each.key(survey) not in self.figures for each in outcomes.values())
        return unmeasured or bool(survey and survey.fingerprint not in self.surveys)

    def surveyed(self, survey: Survey | None, outcomes: Mapping[str, Outcome]) -> SurveyRecord:
        """How the survey went, together with the coding of these outcomes."""
        keys = dict.fromkeys([survey and survey.fingerprint, *(each.item for each in outcomes.values() if each.code)])
        own = [self.responses[key] for key in keys if key in self.responses]
        return SurveyRecord(
            digest="".join(each.digest for each in own),
            failed=sum(each.failed for each in own),
            mostly_failed=[item for each in own for item in each.mostly_failed],
        )

    def with_usage(self, usage: Usage) -> Self:
        counts = {"calls": usage.calls, "tokens": usage.tokens, "cost": usage.cost}
        if self.status != "finished":
            counts["fallbacks"] = usage.fallbacks
        return self.model_copy(update=counts)

    def with_tally(self, tally: Tally) -> Self:
        seats = {
            name: seat.model_copy(update={"retries": tally.retries[name], "fallbacks": tally.fallbacks[name]})
            for name, seat in self.seats.items()
        }
        counts = {"fallbacks": tally.fallbacks.total(), "retries": tally.retries.total()}
        return self.model_copy(update={**counts, "problem": tally.problem, "seats": seats})

    def value(self, outcome: Outcome, survey: Survey | None) -> float | None:
        return self.metrics.get(outcome.metric) if outcome.metric else self.figures.get(outcome.key(survey))


def spent_since(before: Usage, now: Usage | RunRecord) -> Spend:
    return Spend(now.calls - before.calls, now.tokens - before.tokens, (now.cost or 0) - (before.cost or 0))


def usage_of(path: Path) -> Usage:
    """What a run and its surveys have used, without any interviews. A file that is not there has used nothing."""
    try:
        return Usage.total("", [each for each in RunFile(path).usage() if each.purpose != "interview"])
    except BadInput:
        return Usage("")
