"""The rule mind's steps for an hour: the usual ones for that kind of activity, at things that fit them."""

from functools import lru_cache

from townsfolk.agents.plans import Breakdown, PlannedStep, PlanSteps, is_sleep
from townsfolk.agents.rules.days import doing_at
from townsfolk.agents.rules.lexicon import ROUTINES, Routine, groups_in, kinds_of
from townsfolk.text.words import fold, terms

_LENGTHS = (10, 15, 15, 15)
_SHORTEST, _LONGEST = 5, 15


def plan_steps(question: PlanSteps) -> Breakdown:
    context, rng = question.context, question.context.rng("steps", None)
    activity, place = (question.activity, question.place) if question.activity else doing_at(context, question.start)
    if is_sleep(activity):
        return Breakdown(steps=(PlannedStep(activity=activity, spot=place, minutes=question.minutes),))
    known = next(each for each in context.places if each.name == place)
    at_home = place == context.persona.home
    routine = _routine_for(activity, ("home",) if at_home else kinds_of(known))
    spots = question.spots if place == question.place else ()
    room = next((each.name for each in known.rooms if f" in the {fold(each.name)}" in fold(activity)), None)
    spots = tuple(spot for spot in spots if room in (None, spot.partition(": ")[0]))
    anywhere = spots[0] if room and spots else place
    lengths = _even(question.minutes, len(routine.steps)) if routine.in_order else []
    while (left := question.minutes - sum(lengths)) > 0:
        lengths.append(left if left <= _LONGEST else min(rng.choice(_LENGTHS), left - _SHORTEST))
    steps = []
    for at, minutes in enumerate(lengths):
        turn = at * len(routine.steps) // len(lengths)
        words, things = routine.steps[turn] if routine.in_order or not at else rng.choice(routine.steps)
        spot = _spot_for(things, spots, context.persona.bedroom if at_home else "", "wash" in words) or anywhere
        steps.append(PlannedStep(activity=words.replace("{}", activity), spot=spot, minutes=minutes))
    return Breakdown(steps=tuple(steps))


def _even(minutes: int, wanted: int) -> list[int]:
    """As near to the wanted number of steps as the bounds on their length allow."""
    count = max(min(wanted, minutes // _SHORTEST), -(-minutes // _LONGEST))
    return [(minutes + at) // count for at in range(count)]


@lru_cache(maxsize=4096)
def _routine_for(activity: str, kinds: tuple[str, ...]) -> Routine:
    return next(
        routine
        for routine in ROUTINES
        if (not routine.cues or routine.cues.intersection(terms(activity)))
        and (not routine.where or routine.where.intersection(kinds))
    )


@lru_cache(maxsize=20_000)
def _spot_for(things: tuple[str, ...], spots: tuple[str, ...], bedroom: str, washing: bool) -> str | None:
    """The best thing for a step: one's own before a shared one, and a washroom's only for washing."""
    usable = [spot for spot in spots if washing or "washroom" not in groups_in("things", spot)]
    usable.sort(key=lambda spot: not spot.startswith(f"{bedroom}: "))
    for thing in things:
        for spot in usable:
            if set(terms(thing)) <= set(terms(spot.partition(": ")[2])):
                return spot
    return None
