"""A day's activities: who is with whom, what they say, and what the narrator makes of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from townsfolk.judges.base import Judge
from townsfolk.sim.asks import Ask
from townsfolk.sim.processes import Process, Steps
from townsfolk.worlds.life.actions import Company, Narration, Outcome, Say, Scene, Scenes
from townsfolk.worlds.life.events import Did, Said
from townsfolk.worlds.life.judge.person import Person
from townsfolk.worlds.life.settings import IDLE, NARRATOR, LifeScenario, Pastime

_ENCOUNTER = Pastime(name="a chance encounter", kind="solo", good_for="social")
_REST = Pastime(name=IDLE, kind="solo", good_for="vitality")
_ENCOUNTER_TURNS = 2
_TABLE = 4
"""How many at a public event get to know each other."""
_SCENES_AN_ASK = 12


def spend_day(judge: Judge[LifeScenario], people: Mapping[str, Person], day: int) -> Process:
    groups = list(_groups(judge, people, day))
    talks = [judge.start(_talk(judge, *group)) for group in groups]
    scenes = []
    for (names, pastime, kind), talk in zip(groups, talks, strict=True):
        vitality = round(min(people[name].values["vitality"] for name in names))
        scenes.append(
            Scene(
                people=names,
                pastime=pastime.name,
                kind_of=kind,
                good_for=pastime.good_for,
                vitality=vitality,
                lines=(yield talk),
            )
        )
    teaching = {each.name for each in judge.settings.pastimes if each.teaches}
    batches = (scenes[at : at + _SCENES_AN_ASK] for at in range(0, len(scenes), _SCENES_AN_ASK))
    for task in [judge.start(_narrate(judge, people, batch, teaching)) for batch in batches]:
        _ = yield task


def _groups(
    judge: Judge[LifeScenario], people: Mapping[str, Person], day: int
) -> Iterator[tuple[tuple[str, ...], Pastime, str]]:
    """A date goes before the plan. The idle meet each other by chance."""
    pastimes, crowds = {each.name: each for each in judge.settings.pastimes}, defaultdict[str, list[str]](list)
    for name, person in people.items():
        if day in person.dates:
            pastime, other = person.dates[day]
            yield from [((name, other), pastimes[pastime], "joint")] * (name < other)
        elif person.days[day] != IDLE and pastimes[person.days[day]].kind == "solo":
            yield (name,), pastimes[person.days[day]], "solo"
        else:
            crowds[person.days[day]].append(name)
    for pastime, crowd in crowds.items():
        judge.rng(f"crowd {pastime}").shuffle(crowd)
        size = 2 if pastime == IDLE else _TABLE
        for group in (tuple(crowd[at : at + size]) for at in range(0, len(crowd), size)):
            if pastime != IDLE:
                yield group, pastimes[pastime], "public"
            else:
                yield (group, _ENCOUNTER, "encounter") if group[1:] else (group, _REST, "solo")


def _talk(judge: Judge[LifeScenario], names: tuple[str, ...], pastime: Pastime, kind: str) -> Steps[tuple[str, ...]]:
    lines = []
    for turn in range({"joint": judge.settings.turns, "encounter": _ENCOUNTER_TURNS}.get(kind, 0)):
        speaker, other = names[turn % 2], names[1 - turn % 2]
        said = yield from judge.ask(
            speaker, Ask(Say, about=Company(pastime=pastime.name, other=other, turn=turn), fallback=Say())
        )
        if said.words:
            judge.tell(event := Said(actor=speaker, to=other, words=said.words), to=[*names, NARRATOR])
            lines.append(event.describe())
    return tuple(lines)


def _narrate(
    judge: Judge[LifeScenario], people: Mapping[str, Person], scenes: Sequence[Scene], teaching: set[str]
) -> Process:
    """What the narrator proposes is bounded. A scene that it passes over changes no value."""
    ask = Ask(Narration, about=Scenes(scenes=tuple(scenes)), fallback=Narration(), scene=range(1, len(scenes) + 1))
    outcomes, most = (
        {each.scene: each for each in (yield from judge.ask(NARRATOR, ask)).outcomes},
        judge.settings.most_change,
    )
    for number, scene in enumerate(scenes, 1):
        outcome = outcomes.get(number) or Outcome(scene=number)
        for person in (people[name] for name in scene.people if outcome.feasible):
            for value in ("mood", "social", "esteem", "vitality"):
                person.change(value, min(max(getattr(outcome, value), -most), most))
            person.skill += scene.pastime in teaching
            for other in (name for name in scene.people if name != person.name):
                person.meet(other)
        pastime = scene.pastime if outcome.feasible else f"{scene.pastime}, which fell through"
        judge.tell(Did(people=scene.people, pastime=pastime, kind_of=scene.kind_of, text=outcome.text), to=scene.people)
