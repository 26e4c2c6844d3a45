"""A treatment's effect in one run: how much more the treated changed than the controls, or how they differ after it."""

import warnings
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from townsfolk.analysis.intervals import Interval, Scale, unpaired_interval
from townsfolk.analysis.readers import Unreadable, reader_for
from townsfolk.analysis.tables import Rows, Table, View
from townsfolk.analysis.trace import passed_on
from townsfolk.errors import BadInput, unknown
from townsfolk.experiments.fallbacks import tally
from townsfolk.experiments.surveys import Response, bounds_of, check_countable, counted, responses, weights_of
from townsfolk.files.validation import located
from townsfolk.replays.reader import RunFile
from townsfolk.sim.clock import Clock, Time
from townsfolk.sim.events import Assigned
from townsfolk.text.words import fold, sentences, terms


@dataclass(frozen=True, slots=True, kw_only=True)
class Contrast:
    """Which effect to estimate.

    Unless given, the treatment is the only one, `before` is the last survey before it, and `after` is the last of all.
    With no survey before it, the groups are compared after it alone.
    """

    item: str
    treatment: str | None = None
    before: Time | None = None
    after: Time | None = None
    answer: str | None = None
    """For a choice: the effect on the share who give this one."""
    wording: str | None = None
    mind: str | None = None
    """If an item was asked in more than one way: some words of the wording that counts, and the mind."""
    weight: str | None = None
    """The cast's column of survey weights, in place of the scenario's `weight`. An empty text is none."""


class Effect(NamedTuple):
    effect: float | None
    low: float | None
    high: float | None
    treated: int
    controls: int
    """`treated` and `controls` count those who answered each time, and `missing` counts the rest."""
    missing: int
    treated_change: float | None
    control_change: float | None
    treated_after: float | None
    control_after: float | None
    design: str
    """`before and after` or `after only`, and whether it is weighted."""
    second_hand: int | None
    """Controls to whom the message had been passed on by the later survey. None if the talk could not be read."""
    answered_by: str
    fallbacks: int
    """The run's, and the failed answers of the two surveys."""
    retries: int
    problem: str | None
    """Why there is no effect, if most questions of some kind fell back."""


def effect(
    replay: RunFile, contrast: Contrast, given: Sequence[Response] | None = None, *, traced: bool = True
) -> Effect:
    """The effect in one run, from the `given` survey answers or else from all that the run file holds.

    Unless `traced`, the talk is not read for `second_hand`.
    """
    by_name = {each.treatment: each for each in assignments(replay)}
    with located(replay.path):
        assigned, weights = by_name[choose_treatment(contrast.treatment, by_name)], weights_of(replay, contrast.weight)
    own = _answers(replay, contrast, list(responses(replay)) if given is None else given)
    check_countable(item := own[0].item, contrast.answer)
    wanted = [None if each is None else replay.tick(each) for each in (contrast.before, contrast.after)]
    # A survey of a few people counts only if its time is named.
    sizes = Counter(each.tick for each in own)
    asked = [tick for tick, size in sizes.items() if 2 * size >= max(sizes.values()) or tick in wanted]
    ticks = surveys_around(asked, assigned.tick, wanted[0], wanted[1], replay.clock)
    people = {name for unit in assigned.units for name in unit if weights.get(name, 1)}
    values = [(each, counted(item, each.answer, contrast.answer)) for each in own if each.name in people]
    *before, after = ({e.name: v for e, v in values if e.tick == tick and v is not None} for tick in ticks)
    changes = {name: new - old[name] for old in before for name, new in after.items() if name in old}
    outcomes, treated = changes if before else after, set(assigned.treated)
    of_treated, of_controls = ([name for name in outcomes if (name in treated) == side] for side in (True, False))
    scale = Scale.of([v for each in (*before, after) for v in each.values()], bounds_of(item, contrast.answer))
    counts, failed = tally(replay), Counter(each.tick for each in own if each.status == "failed")
    problem, put = counts.problem, Counter(each.tick for each in own if each.status != "not asked")
    if any(2 * failed[tick] > put[tick] for tick in ticks):
        problem = "most answers to one of the surveys failed"
    found = difference(
        {} if problem else outcomes, treated, assigned.units, scale.of_differences if before else scale, weights
    )

    def mean(of: Mapping[str, float], names: Sequence[str]) -> float | None:
        return fmean([of[name] for name in names], [weights.get(name, 1) for name in names]) if of and names else None

    return Effect(
        effect=found.mean,
        low=found.low,
        high=found.high,
        treated=len(of_treated),
        controls=len(of_controls),
        missing=len(people) - len(outcomes),
        treated_change=mean(changes, of_treated),
        control_change=mean(changes, of_controls),
        treated_after=mean(after, of_treated),
        control_after=mean(after, of_controls),
        design=("before and after" if before else "after only") + (", weighted" if weights else ""),
        second_hand=_second_hand(replay, assigned, ticks[-1]) if traced else None,
        answered_by=", ".join(sorted({each.mind for each in own})),
        fallbacks=counts.fallbacks.total() + sum(failed[tick] for tick in ticks),
        retries=counts.retries.total(),
        problem=problem or None,
    )


def choose_treatment(name: str | None, treatments: Collection[str]) -> str:
    """The treatment of that name or, with none, the only one."""
    if not treatments:
        raise BadInput("the scenario has no treatments")
    if name is None and len(treatments) > 1:
        raise BadInput(f"say which treatment: {', '.join(treatments)}")
    if name is not None and name not in treatments:
        raise BadInput(unknown("treatment", name, treatments))
    return name or next(iter(treatments))


def surveys_around(
    asked: Collection[int], delivered: int, before: int | None, after: int | None, clock: Clock
) -> list[int]:
    """The surveys to compare: unless given, the last before the delivery if there is one, and the last of all."""
    first = max((tick for tick in asked if tick < delivered), default=None) if before is None else before
    last = max(asked, default=-1) if after is None else after
    ticks = [last] if first is None else [first, last]
    if not set(ticks) <= set(asked) or last < delivered or (first is not None and first >= delivered):
        raise BadInput(
            f"an effect needs a survey from {clock.label(delivered)} on, and can use one before that; "
            f"there are some at: {', '.join(map(clock.label, sorted(asked))) or 'the end'}"
        )
    return ticks


def difference(
    outcomes: Mapping[str, float],
    treated: set[str],
    units: Sequence[Sequence[str]],
    scale: Scale,
    weights: Mapping[str, float],
) -> Interval:
    """The mean outcome among the treated less that among the rest. `weights` is empty if there are none.

    The people of one unit were assigned together, so they count as one for the interval.
    """

    def clusters(of: Mapping[str, float], side: bool) -> list[list[float]]:
        found = ([of[name] for name in unit if name in outcomes and (name in treated) == side] for unit in units)
        return [each for each in found if each]

    own_weights = [clusters(weights, side) if weights else None for side in (True, False)]
    return unpaired_interval(clusters(outcomes, True), clusters(outcomes, False), scale, own_weights)


def _second_hand(replay: RunFile, assigned: Assigned, until: int) -> int | None:
    claims = [assigned.trace] if assigned.trace else [e for e in sentences(assigned.message) if len(terms(e)) > 1]
    since = [event for event in replay.events(until=until) if event.tick >= assigned.tick]
    if not any(event.actor for event in since):
        return 0
    try:
        return len(passed_on(reader_for(replay), claims, since, assigned.treated))
    except Unreadable as error:
        warnings.warn(f"second_hand is left empty, since {error.cause}", stacklevel=2)
        return None


def assignments(replay: RunFile, view: View | None = None) -> list[Assigned]:
    """Who was to get each treatment."""
    return [each for _, each in (view or View()).read(replay, Assigned)]


def _answers(replay: RunFile, contrast: Contrast, given: Sequence[Response]) -> list[Response]:
    """Answers to different wordings, or one person's through different minds, are never pooled."""
    item = contrast.item
    if not (own := [each for each in given if each.item.name == item]):
        known = dict.fromkeys(each.item.name for each in given)
        mend = "" if known else "; run survey first"
        raise BadInput(f"{replay.path} has {unknown('survey item', item, known)}{mend}")
    ways = dict.fromkeys(f"{each.item.text!r} by {each.mind!r}" for each in own)
    own = [each for each in own if contrast.mind in (None, each.mind)]
    texts = {each.item: " ".join([each.item.text, *each.item.options]) for each in own}
    fitting = [each for each in texts if fold(contrast.wording or "") in fold(texts[each])]
    fitting = [each for each in fitting if each.text == contrast.wording] or fitting
    own = [each for each in own if each.item in fitting]
    if len(fitting) != 1 or len({(each.name, each.mind) for each in own}) > len({each.name for each in own}):
        raise BadInput(f'"{item}" was asked as {"; ".join(ways)}. Choose one way with --wording or --mind')
    return own


def _treatments(replay: RunFile, view: View) -> Rows:
    for each in assignments(replay, view):
        treated, units = set(each.treated), {name: at for at, unit in enumerate(each.units) for name in unit}
        for name in filter(units.__contains__, replay.header.seats):
            yield name, each.treatment, each.tick, replay.clock.when(each.tick), name in treated, units[name]


TREATMENTS = Table(("name", "treatment", "tick", "time", "treated", "unit"), _treatments)
