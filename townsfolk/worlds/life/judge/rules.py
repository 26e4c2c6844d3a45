"""The rule book of a life: each week is planned, arranged, lived and reviewed, and each year is reckoned."""

from math import ceil
from statistics import fmean
from typing import TYPE_CHECKING

import numpy as np

from townsfolk.judges.base import Judge, Metrics
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.events import EVERYONE, NOBODY
from townsfolk.sim.processes import Process, Sleep
from townsfolk.text.words import fold
from townsfolk.worlds.life import events, rewards
from townsfolk.worlds.life.actions import Applications, Browse, Happening, Hiring, Plan, Review, YearEnd
from townsfolk.worlds.life.judge.activities import spend_day
from townsfolk.worlds.life.judge.contact import contact
from townsfolk.worlds.life.judge.person import Person
from townsfolk.worlds.life.settings import DAYS, IDLE, NARRATOR, STANDARDS, TICKS_A_DAY, WEEK, LifeScenario

if TYPE_CHECKING:
    from townsfolk.sim.engine import Simulation

_NEIGHBOURS = (-2, -1, 1, 2)
"""Whom each knows at the start, by their places in the cast."""
_MOST_FILES, _OTHER_FILES = 200, 6
_WEEKS_A_THOUGHT = 5
_WEEKEND_REST = 10


class LifeJudge(Judge[LifeScenario]):
    def __init__(self, simulation: "Simulation", settings: LifeScenario) -> None:
        super().__init__(simulation, settings)
        names = settings.people
        self.people = {name: Person(name, settings.jobs[0], settings.savings) for name in names}
        for at, person in enumerate(self.people.values()):
            person.met = {
                other: None for step in _NEIGHBOURS if (other := names[(at + step) % len(names)]) != person.name
            }
        self.year, self.week = 1, 0

    def run(self) -> Process:
        settings = self.settings
        pastimes = tuple((each.name, each.kind, each.good_for, each.teaches) for each in settings.pastimes)
        jobs = tuple((each.name, each.income, each.skill) for each in settings.jobs)
        self.tell(events.Opened(place=settings.place, pastimes=pastimes, jobs=jobs), to=EVERYONE)
        self.take_stock()
        while True:
            opening, weeks = [each.savings for each in self.people.values()], []
            for self.week in range(1, settings.weeks + 1):
                yield Sleep(-self.now % WEEK)
                yield from self.live_week()
                weeks.append([list(each.values.values()) for each in self.people.values()])
            yield from self.end_year(opening, weeks)
            self.year += 1

    def metrics(self) -> Metrics:
        people = self.people.values()
        figures = {value: fmean(each.values[value] for each in people) for value in next(iter(people)).values}
        figures |= {
            "savings": fmean(each.savings for each in people),
            "income": fmean(each.job.income for each in people),
        }
        figures["acquaintances"] = fmean(len(each.met) for each in people)
        return {"years": self.year - 1} | {f"mean_{name}": round(value, 2) for name, value in figures.items()}

    def live_week(self) -> Process:
        monday = self.now
        if text := (yield from self.ask(NARRATOR, Ask(Happening, fallback=Happening()))).text:
            self.tell(events.Happened(text=text), to=EVERYONE)
        yield from self.plan()
        yield from contact(self, self.people)
        for day in range(1, DAYS + 1):
            yield Sleep(monday + day * TICKS_A_DAY + TICKS_A_DAY // 3 - self.now)
            yield from spend_day(self, self.people, day)
        yield Sleep(monday + (DAYS + 1) * TICKS_A_DAY - self.now)
        for person in self.people.values():
            for value in ("mood", "social", "esteem"):
                person.change(value, -self.settings.decay * person.values[value])
            person.change("vitality", _WEEKEND_REST)
        self.take_stock()
        yield from self.review()
        if self.week % _WEEKS_A_THOUGHT == 0 or self.week == self.settings.weeks:
            yield dict.fromkeys(self.people, Ask(Think))

    def plan(self) -> Process:
        """Wages come first. A standard that cannot be paid for is not on offer."""
        pastimes, asks = [IDLE, *(each.name for each in self.settings.pastimes if each.kind != "joint")], {}
        for name, person in self.people.items():
            person.savings += person.job.income
            affordable = [each for each, (cost, _) in STANDARDS.items() if cost <= person.savings]
            asks[name] = Ask(
                Plan, fallback=Plan(standard="frugal", days=(IDLE,) * DAYS), standard=affordable, days=pastimes
            )
        for name, plan in (yield asks).items():
            person, (cost, comfort) = self.people[name], STANDARDS[plan.standard]
            person.savings, person.days, person.dates = person.savings - cost, dict(enumerate(plan.days, 1)), {}
            person.change("material", comfort)

    def take_stock(self) -> None:
        for name, each in self.people.items():
            means = {"savings": each.savings, "skill": each.skill, "job": each.job.name}
            self.tell(
                events.Standing.model_validate(
                    {"name": name, "year": self.year, "week": self.week, **each.values, **means}
                ),
                to=name,
            )

    def review(self) -> Process:
        """A file can be changed only if it has been read in this review."""
        shelves = {
            name: [events.GENERAL, *each.circle, *[f for f in each.files if f not in each.met][-_OTHER_FILES:]]
            for name, each in self.people.items()
        }
        reading = yield {
            name: Ask(Browse, fallback=Browse(), read=dict.fromkeys(shelf)) for name, shelf in shelves.items()
        }
        for name, browse in reading.items():
            for file in dict.fromkeys(browse.read):
                self.tell(
                    events.Filed(name=name, file=file, text=self.people[name].files.get(file, ""), written=False),
                    to=name,
                )
        for name, review in (yield dict.fromkeys(self.people, Ask(Review, fallback=Review()))).items():
            files = self.people[name].files
            if review.diary:
                self.tell(events.Filed(name=name, file=events.DIARY, text=review.diary, written=True), to=name)
            for note in review.notes:
                file = next((each for each in (*shelves[name], *files) if fold(each) == fold(note.file)), note.file)
                if file in files and file not in reading[name].read:
                    self.tell(events.Refused(name=name, reason="a file must be read before it is changed"), to=name)
                elif file not in files and len(files) >= _MOST_FILES:
                    self.tell(events.Refused(name=name, reason="there is no room for another file"), to=name)
                else:
                    files[file] = note.text
                    self.tell(events.Filed(name=name, file=file, text=note.text, written=True), to=name)

    def end_year(self, opening: list[int], weeks: list[list[list[float]]]) -> Process:
        names, jobs = list(self.people), (None, *(each.name for each in self.settings.jobs))
        circles = {name: each.circle for name, each in self.people.items()}
        answers: dict[str, YearEnd] = yield {
            name: Ask(YearEnd, fallback=YearEnd(), liked=circle, respected=circle, apply=jobs)
            for name, circle in circles.items()
        }
        graphs = (
            {name: list(dict.fromkeys(getattr(each, key))) for name, each in answers.items()}
            for key in ("liked", "respected")
        )
        social = np.mean([rewards.standing(names, graph) for graph in graphs], axis=0)
        felt, gains = rewards.subjective(weeks), np.subtract([each.savings for each in self.people.values()], opening)
        table = np.array([social, felt, gains, rewards.life_reward(social, felt, gains)]).round(6) + 0.0
        self.tell(events.Rewarded(year=self.year, rewards=tuple(zip(names, *table.tolist(), strict=True))), to=NOBODY)
        for name in (name for name in names if answers[name].profile):
            self.tell(events.Profiled(name=name, text=answers[name].profile), to=name)
        for task in [
            self.start(self.hire(at, [n for n in names if answers[n].apply == job])) for at, job in enumerate(jobs[1:])
        ]:
            _ = yield task

    def hire(self, at: int, names: list[str]) -> Process:
        """The narrator chooses, but only among the qualified, and for no more places than are free."""
        job = self.settings.jobs[at]
        names = [name for name in names if self.people[name].job != job]
        places = ceil(job.share * len(self.people)) - sum(each.job == job for each in self.people.values())
        qualified, hired = (
            {name: skill for name in names if (skill := self.people[name].skill) >= job.skill},
            list[str](),
        )
        if qualified and places > 0:
            about = Applications(job=job.name, places=places, applicants=tuple(qualified.items()))
            hiring = yield from self.ask(NARRATOR, Ask(Hiring, about=about, fallback=Hiring(), hired=qualified))
            hired = list(dict.fromkeys(hiring.hired))[:places]
        for name in names:
            self.people[name].job = job if name in hired else self.people[name].job
            self.tell(events.Ruled(name=name, job=job.name, hired=name in hired), to=name)
