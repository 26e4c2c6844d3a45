"""What each formula and text of an experiment reads, and what it decides."""

from collections.abc import Iterator
from typing import NamedTuple

from townsfolk.worlds.lab.formulas import Path, formula_template, text_template
from townsfolk.worlds.lab.phases import OWN, Phase
from townsfolk.worlds.lab.settings import LabScenario

ENDING = "(the end of a game)"
"""What `until` and `go_on` decide. No variable can have this name."""
STRATEGY_NAMES = ("round", "game", "low", "high", "options", "other")
STRATEGY_SCOPES = ("mine", "seen", "all_seen")
"""What a strategy's formula can read, alone and before a variable's name. A seat has been told all of it."""


class Reading(NamedTuple):
    where: str
    """Its place in the file."""
    paths: tuple[Path, ...]
    ready: frozenset[str]
    """The variables that can have a value by then."""
    decides: tuple[str, ...] = ()
    """The variables whose values depend on it."""
    is_for_group: bool = False
    compared: tuple[tuple[Path, str], ...] = ()


def readings(settings: LabScenario) -> Iterator[Reading]:
    """In the order in which a round comes to them."""
    ready = {*OWN, *settings.values, *settings.between, *settings.within}

    def formula(where: str, source: str, *decides: str, is_for_group: bool = False) -> Reading:
        template = formula_template(source)
        return Reading(where, template.paths, frozenset(ready), decides, is_for_group, template.compared)

    def text(where: str, source: str) -> Reading:
        template = text_template(source)
        return Reading(where, template.paths, frozenset(ready), compared=template.compared)

    for name, source in settings.start.items():
        yield formula(f"start.{name}", source, name, is_for_group=name in settings.shared_variables)
        ready.add(name)
    yield text("instructions", settings.instructions)
    yield from (text(f"roles.{name}.brief", role.brief) for name, role in settings.roles.items())
    for index, phase in enumerate(settings.phases):
        at, paid = f"phases[{index}]", ("payoff", "total") if phase.pay else ()
        answer = phase.variable or f"(talk {index})"
        yield formula(f"{at}.when", phase.when, answer, *phase.set, *phase.shared, *paid)
        yield text(f"{at}.{'talk' if phase.talk else 'text'}", phase.question)
        for key, bound in (("options", phase.options_from), ("low", phase.low), ("high", phase.high)):
            yield formula(f"{at}.{key}", bound or "0", answer)
        if phase.each_other:
            yield Reading(f"{at}.each_other", (("others", phase.each_other),), frozenset(ready), (answer,))
        ready.add(answer)
        for key, table in (("set", phase.set), ("shared", phase.shared)):
            for name, source in table.items():
                yield formula(f"{at}.{key}.{name}", source, name, is_for_group=key == "shared")
                ready.add(name)
        yield formula(f"{at}.pay", phase.pay or "0", *paid)
        yield text(f"{at}.tell", phase.tell)
    yield formula("until", settings.until, ENDING, is_for_group=True)
    yield formula("go_on", settings.go_on, ENDING, is_for_group=True)


def facts_of(settings: LabScenario, phase: Phase) -> list[Path]:
    """The names whose values go with a phase's question, for strategies.

    They are those that it shows, and any value or treatment that a strategy reads, if it or the instructions use that.
    """
    question, constants = text_template(phase.question), {*settings.values, *settings.treatment_names}
    read = {path for formula in phase.rules.values() for path in formula_template(formula).paths}
    used = (path for path in (*question.paths, *text_template(settings.instructions).paths) if path in read)
    hinted = (path for path in used if path[0] in constants and path[0] not in STRATEGY_NAMES)
    return list(dict.fromkeys([*question.shown, *hinted]))


def unswayed(settings: LabScenario) -> frozenset[str]:
    """In a game of one round, the variables that are settled before anything passes between people."""
    if settings.rounds > 1 or settings.game_count > 1:
        return frozenset()
    shown = [at for at, phase in enumerate(settings.phases) if phase.audience != "nobody"]
    first = next(
        each
        for each in readings(settings)
        if each.is_for_group
        or any(path[1:] and path[0] != "cast" for path in each.paths)
        or (shown and each.where.startswith(f"phases[{shown[0] + 1}]"))
    )
    return first.ready - set(OWN)
