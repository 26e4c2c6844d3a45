"""The mistakes in an experiment's file that can be found without playing it."""

from collections import Counter
from collections.abc import Collection, Iterable
from math import prod

from townsfolk.errors import BadInput, unknown
from townsfolk.files.validation import located
from townsfolk.files.variables import identifier
from townsfolk.worlds.lab.formulas import Path, as_text, formula_template
from townsfolk.worlds.lab.phases import OF_OTHERS, OWN, Phase
from townsfolk.worlds.lab.reading import STRATEGY_NAMES, STRATEGY_SCOPES, Reading, facts_of, readings
from townsfolk.worlds.lab.settings import MOST_PEOPLE, LabScenario


def check_experiment(settings: LabScenario, source: str) -> None:
    """Raise `BadInput` for the first mistake, with its place in the file."""
    with located(source, "network"):
        _check_network(settings)
    with located(source):
        _check_people(settings)
        _check_treatments(settings)
        _check_variables(settings)
    for index, phase in enumerate(settings.phases):
        with located(source, f"phases[{index}]"):
            _check_phase(settings, phase)
    for reading in readings(settings):
        with located(source, reading.where):
            for path in reading.paths:
                _check_path(settings, reading, path)
            for path, text in reading.compared:
                _check_level(settings, path, text)
    with located(source, "strategies"):
        _require(settings.strategies, "strategy", settings.strategy_names)


def _require(names: Iterable[str], what: str, known: Collection[str]) -> None:
    if strays := [name for name in names if name not in known]:
        raise BadInput(f"there is {unknown(what, strays[0], known)}")


def _check_network(settings: LabScenario) -> None:
    if not (neighbours := settings.neighbours):
        return
    if not any(neighbours.values()):
        raise BadInput("has no ties")
    if settings.group_size or settings.people not in (None, len(neighbours)):
        raise BadInput(
            f"decides who takes part, and with whom; take out {'group_size' if settings.group_size else 'people'}"
        )


def _check_people(settings: LabScenario) -> None:
    people, size = len(settings.cast), settings.members
    if people > MOST_PEOPLE:
        raise BadInput(f"has {people:,} people, and the limit is {MOST_PEOPLE:,}")
    with located("role_column"):
        roles = settings.roles_in_cast()
    with located("between"):
        by_levels = settings.cast_by_levels()
    if settings.network:
        return
    if settings.roles and size != (filled := sum(role.count for role in settings.roles.values())):
        raise BadInput(
            f"group_size is {size}, and the roles fill a group of {filled}; take it out, or give each role a count"
        )
    for levels, names in by_levels.items():
        whose = "".join(f" with {name}={as_text(level)}" for name, level in levels)
        _check_groups(settings, len(names), Counter(roles[name] for name in names if roles), whose)


def _check_groups(settings: LabScenario, people: int, roles: Counter[str], whose: str) -> None:
    size = settings.members
    if people % size:
        nearest = " or ".join(str(each) for each in (people - people % size, people - people % size + size) if each)
        raise BadInput(f"{people} people{whose} do not make whole groups of {size}; have {nearest}")
    for name, role in settings.roles.items() if roles else ():
        if roles[name] != (needed := role.count * people // size):
            raise BadInput(
                f"role_column: the groups{whose} need {needed} with the role {name}, and the cast has {roles[name]}"
            )


def _check_treatments(settings: LabScenario) -> None:
    for name, levels in (settings.between | settings.within).items():
        if len(set(levels)) < len(levels) or (name in settings.between and name in settings.within):
            raise BadInput(f"the treatment {name}, or one of its levels, is there twice; keep one")
    cells, games = (prod(map(len, each.values())) for each in (settings.between, settings.within))
    unit = 1 if settings.network else settings.members
    if cells > len(settings.cast) // unit:
        raise BadInput(
            f"between: its {cells} conditions need a group each; have {cells * unit} people, or smaller groups"
        )
    if settings.game_count % games:
        raise BadInput(f"games: each of the {games} conditions of within needs as many; have a multiple of {games}")


def _check_variables(settings: LabScenario) -> None:
    """No name may stand for two things."""
    own = {name for phase in settings.phases for name in (phase.variable, *phase.set) if name}
    kinds = {
        "a value": {*settings.values, *settings.between, *settings.within},
        "a role": set(settings.roles),
        "a shared variable": set(settings.shared_variables),
        "a person's variable": own | (settings.start.keys() - set(settings.shared_variables)),
    }
    meanings: dict[str, str] = {}
    for kind, names in kinds.items():
        for name in sorted(names):
            if meanings.setdefault(name, kind) != kind:
                raise BadInput(f'"{name}" is both {meanings[name]} and {kind}; rename one')
    if clash := sorted(kinds["a value"] & LabScenario.model_fields.keys()):
        raise BadInput(f'"{clash[0]}" is both a value and a setting of the lab; rename the value')


def _check_phase(settings: LabScenario, phase: Phase) -> None:
    _require(phase.who, "role", settings.roles)
    with located("seen_by"):
        _require([phase.audience], "audience", ["nobody", "group", "everyone", *settings.roles])
    answers = [each.variable for each in settings.phases if each.variable]
    facts = facts_of(settings, phase)
    for strategy, formula in phase.rules.items():
        with located(f"rules.{strategy}"):
            for path in (each for each in formula_template(formula).paths if each not in facts):
                if path[0] in STRATEGY_SCOPES:
                    _require([".".join(path[1:])], "answer", answers)
                elif (name := ".".join(path)) not in STRATEGY_NAMES:
                    raise BadInput(
                        f"a strategy reads only what its seat is told; show {{{{ {name} }}}} in this phase's text, "
                        f"or use {', '.join([*STRATEGY_NAMES, *(f'{each}.NAME' for each in STRATEGY_SCOPES)])}"
                    )


def _check_path(settings: LabScenario, reading: Reading, path: Path) -> None:
    is_last = path[0] == "last" and len(path) > 1
    *scopes, variable = path[1:] if is_last else path
    all_scopes = ("last", "cast", "result", *OF_OTHERS, *settings.roles)
    if not scopes and variable in all_scopes:
        raise BadInput(f"{variable} needs the name of a variable after it, as in {variable}.payoff")
    if scopes[1:]:
        raise BadInput(f"{'.'.join(path)} has too many parts; the most is as in last.partner.payoff")
    _require(scopes, "group or role", all_scopes[1:])
    scope = "".join(scopes)
    _check_scope(settings, reading, scope, variable)
    if scope in ("cast", "result", "received"):
        _require([variable], *_special(settings, scope))
    else:
        _require([variable], "value or variable", _variables(settings))
    if scope != "cast" and not is_last and variable not in reading.ready:
        raise BadInput(
            f"{variable} has no value yet at this point of a round; for the round before, write last.{'.'.join(path)}"
        )


def _check_level(settings: LabScenario, path: Path, text: str) -> None:
    """A comparison with a text that the variable can never be is a slip."""
    variable = path[-1]
    asked = [each for each in settings.phases if each.variable == variable]
    levels = {"role": tuple(settings.roles), **settings.between, **settings.within}.get(variable, ())
    is_set = any(variable in each.set for each in settings.phases) or variable in settings.start
    if all(each.options for each in asked) and not is_set:
        levels += tuple(option for each in asked for option in each.options)
    if text and levels and "cast" not in path and text not in levels:
        known = [each if isinstance(each, str) else str(each).lower() for each in levels]
        if not any(isinstance(each, str) for each in levels):
            raise BadInput(f"{variable} is never a text; compare it with {' or '.join(known)}, without quotes")
        raise BadInput(f"{variable} has {unknown('value', text, known)}")


def _check_scope(settings: LabScenario, reading: Reading, scope: str, variable: str) -> None:
    if scope == "partner" and (settings.members != 2 or (settings.network and settings.regroup == "never")):
        raise BadInput(f"partner is for groups of two; write others.{variable}")
    if scope == "other":
        raise BadInput(f"other is for a strategy; write others.{variable}, or partner.{variable} in a group of two")
    if not reading.is_for_group:
        return
    # Where groups overlap, or do not last, only what is read from everyone is the same for all their members.
    is_lasting = settings.regroup == "each round" and not settings.start.keys().isdisjoint(reading.decides)
    is_for_all = is_lasting or (settings.network and settings.regroup == "never")
    alike = ["game", "round", "rounds", "group_size", *settings.values, *settings.shared_variables]
    alike += [] if settings.network else [*settings.between, *settings.within]
    scopes = ["everyone"] if is_for_all else ["group", "everyone", "result", *settings.roles]
    if (scope not in scopes) if scope else (variable not in alike):
        name = f"{scope}.{variable}" if scope else variable
        raise BadInput(
            f"is worked out once for all members, and {name} is not the same for all; use {scopes[0]}.{variable}"
        )


def _special(settings: LabScenario, scope: str) -> tuple[str, list[str]]:
    """What can follow `cast`, `result` or `received`, and what such a thing is called."""
    if scope == "cast":
        return "column in the cast called", [identifier(each) for row in settings.columns.values() for each in row]
    if scope == "result":
        return "vote", settings.votes
    return "choice with each_other called", [phase.variable for phase in settings.phases if phase.each_other]


def _variables(settings: LabScenario) -> list[str]:
    in_phases = (name for phase in settings.phases for name in (phase.variable, *phase.set, *phase.shared) if name)
    return [*OWN, *settings.values, *settings.between, *settings.within, *settings.start, *in_phases]
