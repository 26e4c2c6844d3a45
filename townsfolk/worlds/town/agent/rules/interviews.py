"""What a resident on rules can tell an interviewer of their routine and their plans."""

import re

from townsfolk.agents.persona import Gathering
from townsfolk.agents.questions import Context
from townsfolk.agents.rules.grammar import own_words
from townsfolk.agents.rules.interviews import Life
from townsfolk.text.times import day_in, hhmm, part_of_day, spoken_time, times_in
from townsfolk.worlds.town.agent.plans import minute_of_day, moment
from townsfolk.worlds.town.agent.rules.days import obstacle
from townsfolk.worlds.town.agent.rules.reading import day_of

_ABOUT_PLANS = re.compile(r"\bplan(?:s|ning)?\b|will you|are you going|doing\b")
_PART = re.compile(r"(\d\d:\d\d) ([^;]+?) \(([^;]+)\)")


class TownLife(Life):
    def intention(self, gathering: Gathering, context: Context) -> str:
        return " I don't expect to go." if obstacle(gathering, context) else " I mean to go."

    def routine(self, context: Context) -> list[str]:
        def at(minute: int) -> str:
            return spoken_time(moment(context.now.date(), minute))

        usual = day_of(context.persona, context.places, context.now.weekday())
        visits = [f"From {at(v.start)} I'm at {v.place}." for v in usual.visits]
        return [f"I get up at {at(usual.wake)}.", *visits, f"I go to bed at {at(usual.bed)}."]

    def plans(self, asked: str, context: Context) -> list[str]:
        plan = max((m for m in context.memories if m.text.startswith("Plan for")), key=lambda m: m.number, default=None)
        if plan is None or not _ABOUT_PLANS.search(asked.lower()) or context.roster.named_in(asked):
            return []
        today = context.now.date()
        if day_in(asked, today) not in (None, day_in(plan.text, today)):
            return ["I haven't planned that day."]
        parts = [
            (start, "bed" if what == "sleeping" else f"{what} at {place}")
            for start, what, place in _PART.findall(plan.text)
        ]
        minute = next((found.minutes for found in times_in(asked)), part_of_day(asked))
        then = minute_of_day(f"{context.now:%H:%M}" if minute is None else hhmm(minute))
        if minute is None:
            ahead = dict.fromkeys(what for start, what in parts if minute_of_day(start) >= then and what != "bed")
            return [f"I'll be {own_words(', then '.join(list(ahead)[:4]))}."] if ahead else ["Only going to bed."]
        doing = next((what for start, what in reversed(parts) if minute_of_day(start) <= then), None)
        return [f"At {hhmm(minute)} I plan to be {'in bed' if doing == 'bed' else own_words(doing)}."] if doing else []
