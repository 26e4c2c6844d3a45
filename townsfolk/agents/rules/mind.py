"""The rule mind: each kind of question goes to the rule that answers it."""

from collections.abc import Callable, Mapping
from typing import Any

from townsfolk.agents.encounters import React, Speak
from townsfolk.agents.plans import PlanDay, PlanHours, PlanSteps
from townsfolk.agents.questions import Focus, Interview, Question, Rate, Reflect, V
from townsfolk.agents.rules import days, interviews, reactions, steps, surveys, talk, thoughts
from townsfolk.agents.surveys import SurveyItem
from townsfolk.sim.players import Turn

Rules = Mapping[type[Question[Any]], Callable[[Any], Any]]

THINKING: Rules = {
    Rate: thoughts.rate,
    Focus: thoughts.focus,
    Reflect: thoughts.reflect,
    Interview: interviews.interview,
    SurveyItem: surveys.respond,
}
"""For the questions that an agent asks in any world."""

DAILY_LIFE: Rules = {
    PlanDay: days.plan_day,
    PlanHours: days.plan_hours,
    PlanSteps: steps.plan_steps,
    React: reactions.react,
    Speak: talk.speak,
}


class RuleMind:
    needs_io = False

    def __init__(self, rules: Rules) -> None:
        self._rules = rules

    async def answer(self, question: Question[V], turn: Turn) -> V:
        answer: V = self._rules[type(question)](question)
        return answer
