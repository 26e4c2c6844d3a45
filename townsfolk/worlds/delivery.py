"""Delivering a scenario's treatments, in any world."""

from collections.abc import Callable
from typing import Any

from townsfolk.judges.base import Judge
from townsfolk.sim.events import NOBODY, Assigned
from townsfolk.sim.processes import Process, Sleep
from townsfolk.worlds.treatments import Treatment


def give_treatments(judge: Judge[Any], deliver: Callable[[str, Treatment], None]) -> Process:
    """Draw the groups at the start. Each of the treated is told alone, and so cannot tell who else was."""
    scenario, later = judge.settings, []
    for treatment in scenario.treatments:
        homes, tick = scenario.households(), judge.clock.parse(treatment.at)
        treated = treatment.assign(homes, scenario.columns, judge.rng(f"treatment {treatment.name}"))
        what = treatment.model_dump(include={"message", "trace"})
        units = treatment.units(homes)
        judge.tell(Assigned(treatment=treatment.name, tick=tick, treated=treated, units=units, **what), to=NOBODY)
        for name in treated if treatment.message else ():
            if tick:
                later.append((tick, name, treatment))
            else:
                deliver(name, treatment)
    for tick, name, treatment in sorted(later, key=lambda delivery: delivery[0]):
        yield Sleep(tick - judge.now)
        deliver(name, treatment)
