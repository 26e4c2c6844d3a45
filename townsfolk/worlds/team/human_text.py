"""A team, as it reads to a person who works in it, or is its user."""

from collections.abc import Collection

from townsfolk.agents.human.guide import Guide
from townsfolk.sim.asks import Action, Ask
from townsfolk.sim.events import Told
from townsfolk.sim.players import Turn
from townsfolk.text.words import listed
from townsfolk.worlds.team.actions import AtWork, Decision, Query, Staffing
from townsfolk.worlds.team.events import Appointed
from townsfolk.worlds.team.settings import USER


class TeamGuide(Guide):
    def take(self, told: Told) -> str | None:
        if isinstance(told.event, Appointed) and told.event.name == USER:
            return f"You have set this task, and the team may ask you about it. {told.event.instructions}".strip()
        return None

    def situation(self, turn: Turn) -> list[str]:
        match about := turn.ask.about:
            case AtWork():
                parts, done = ", ".join(about.job.parts) or "none", listed(about.answered)
                return [
                    f"Your job: {about.job.task} Your parts: {parts}.{f' You have answered {done}.' if done else ''}",
                    f"Turns left: {about.turns_left}. After using a tool you get another, to see what came of it.",
                ]
            case Staffing():
                return [f"You lead. Your teammates: {', '.join(f'{name} ({how})' for name, how in about.statuses)}."]
            case Decision():
                return [about.text]
            case Query():
                return []  # The question has just been shown.
        return super().situation(turn)

    def impossible(self, ask: Ask[Action]) -> Collection[str]:
        return ask.about.lacking if isinstance(ask.about, AtWork) else ()


GUIDE = TeamGuide
