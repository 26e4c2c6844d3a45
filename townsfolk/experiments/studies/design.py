"""A study's design: its arms, seeds and outcomes, from a study file and from what the user adds to it."""

import hashlib
import json
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, product
from math import prod
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from townsfolk.agents.questions import Interview
from townsfolk.agents.surveys import SurveyItem
from townsfolk.analysis.readers import one_reader
from townsfolk.errors import BadInput
from townsfolk.experiments.coding.codebook import Codebook
from townsfolk.experiments.studies import coded
from townsfolk.experiments.studies.functions import Function, find_function
from townsfolk.experiments.studies.outcomes import Outcome, Survey, usual_outcomes
from townsfolk.experiments.studies.versions import Version, load_current
from townsfolk.files.components import check_tables_used
from townsfolk.files.io import File, read_toml
from townsfolk.files.limits import MOST_RUNS
from townsfolk.files.loading import code_name
from townsfolk.files.questionnaires import Questions, read_items
from townsfolk.files.sources import fingerprint, look_for_code
from townsfolk.files.validation import Settings, When, located, validate
from townsfolk.runs import commands
from townsfolk.runs.changes import CONNECTION
from townsfolk.runs.scenarios import Options, built_in, resolve, setting_key
from townsfolk.runs.seating import SeatAssignment
from townsfolk.runs.spec import RunSpec, warn_of_doubts
from townsfolk.sim.clock import Time
from townsfolk.sim.tools import TOOL_PLAYER
from townsfolk.text.spelling import as_key, spelt
from townsfolk.text.words import fold
from townsfolk.worlds.routing import Routing
from townsfolk.worlds.scenario import Scenario

COLUMNS = ("seed", "arm", "status", "digest", "minds", "calls", "tokens", "cost", "fallbacks", "reason")
"""The names of the results' own columns that no outcome can have."""
_ONLY_ARM = "all"


class _SurveyTable(Settings):
    questions: str | list[dict[str, Any]]
    """A file, or the items themselves."""
    at: Annotated[tuple[When, ...], BeforeValidator(lambda given: given if isinstance(given, list) else [given])] = ()


class StudyFile(Settings):
    """A study file, or the same from a user's arguments."""

    scenario: str
    description: str = ""
    seeds: int | tuple[int, ...] | None = None
    settings: dict[str, Any] = Field(default_factory=dict)
    arms: dict[str, dict[str, Any]] = Field(default_factory=dict)
    vary: dict[str, Any] = Field(default_factory=dict)
    outcomes: dict[str, Outcome] = Field(default_factory=dict)
    survey: _SurveyTable | None = None


@dataclass(frozen=True, slots=True)
class Arm:
    """One condition of a study: the scenario with some settings changed."""

    name: str
    varied: Mapping[str, Any]
    """Its own settings, by dotted key."""
    scenario: File
    options: Options
    spec: RunSpec = field(repr=False)
    version: Version

    @classmethod
    def of(cls, name: str, varied: Mapping[str, Any], scenario: File, options: Options) -> "Arm":
        options = replace(options, is_arm=True)
        spec, version = load_current(lambda: RunSpec(*resolve(scenario, options), 0))
        return cls(name, varied, scenario, options, spec, version)

    @property
    def seating(self) -> SeatAssignment:
        return SeatAssignment(self.spec.scenario, self.spec.world)


@dataclass(frozen=True, slots=True)
class Design:
    """A study as it was asked for, checked and ready to run."""

    arms: tuple[Arm, ...]
    seeds: tuple[int, ...]
    outcomes: Mapping[str, Outcome]
    survey: Survey | None = None
    lineups: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """In a tournament: by arm, the contender in each seat."""
    measure: str = ""
    """In a tournament: what a score is."""
    functions: Mapping[str, Function] = field(default_factory=dict)
    """Those of the outcomes that are functions, by the outcome's name."""

    @property
    def codebooks(self) -> list[Codebook]:
        return [each.book for each in self.outcomes.values() if each.code]


def design(
    given: File,
    options: Options,
    *,
    seeds: int | Sequence[int] | None,
    first_seed: int = 0,
    arms: Mapping[str, Mapping[str, Any]],
    vary: Mapping[str, Sequence[Any]],
    outcomes: Mapping[str, Mapping[str, Any] | Function],
    survey: Questions | None = None,
    at: Sequence[Time] = (),
) -> Design:
    """The study that a scenario or a study file gives, with the user's arguments on top.

    Every arm is checked now, so that none fails for its settings after others have been paid for.
    """
    file = _read_study(given)
    functions = {name: each for name, each in outcomes.items() if callable(each)}
    outcomes = {**outcomes, **{name: {"function": getattr(each, "__name__", name)} for name, each in functions.items()}}
    own = {
        "seeds": tuple(map(_as_builtin, count)) if isinstance(count := _as_builtin(seeds), Iterable) else count,
        "arms": {name: flattened(each) if isinstance(each, Mapping) else each for name, each in arms.items()},
        "vary": {key: _as_builtin(values) for key, values in vary.items()},
        "outcomes": outcomes,
    }
    added = validate(StudyFile, {"scenario": "", **own}, "")
    scenario = file.scenario if file else given
    base = file or added
    chosen = seeds_from(base.seeds if added.seeds is None else added.seeds, first_seed)
    named, grid = base.arms | added.arms, _grid(base.vary | added.vary)
    if len(chosen) * max(len(named), 1) * prod(map(len, grid.values())) > MOST_RUNS:
        raise BadInput(f"a study can have up to {MOST_RUNS:,} runs; give fewer seeds or arms")
    shared = replace(options, settings={**base.settings, **options.as_settings()}, model=None, base_url=None)
    made = tuple(_arm(scenario, shared, *each) for each in _crossed(code_name(named), code_name(grid)))
    if len({fold(arm.name) for arm in made}) < len(made):
        raise BadInput("two arms are alike, or differ only in letter case; give each value and name once")
    asked, scenarios = _survey(base.survey, survey, at), [arm.spec.scenario for arm in made]
    _check_arms_differ(made, surveyed=asked is not None)
    _warn_of_service_models(scenarios)
    warn_of_doubts(arm.spec for arm in made)
    crossed = {key for key, values in grid.items() if len(values) > 1}
    _check_settings_used(scenario, made, {key for arm in made for key in arm.varied} - crossed)
    if not options.is_arm:
        check_all_used(options, made)
    measured = _completed(base.outcomes | added.outcomes, asked, made)
    for name, outcome in measured.items():
        with located("outcomes", name):
            if name in COLUMNS or any(name in arm.varied for arm in made):
                raise BadInput("the results already have a column of that name; choose another")
            for each in scenarios:
                outcome.check(each, asked)
            if outcome.code:
                measured[name] = coded.resolved(outcome, [each.llm for each in scenarios])
            if outcome.function:
                functions[name] = find_function(functions.get(name, outcome.function))
                measured[name] = outcome.model_copy(update={"fingerprint": fingerprint(functions[name])})
    return Design(made, chosen, measured, asked, functions=functions)


def check_all_used(options: Options, arms: Sequence[Arm]) -> None:
    """Refuse a model that the user has named for all arms, or a class's settings, if none of them would use it."""
    scenarios = [arm.spec.scenario for arm in arms]
    check_tables_used(chain(*(each.all_code() for each in scenarios)), chain(*(each.python for each in scenarios)))
    name = options.as_settings().get("llm.model")
    if name and not any(model.model == name for arm in arms for model in arm.seating.models()):
        raise BadInput(f'the model "{name}" would never be called, since every seat has another player; take it out')


def _warn_of_service_models(scenarios: Sequence[Scenario]) -> None:
    models = {frozenset(each.service_seats().values()) - {"rules", TOOL_PLAYER} for each in scenarios} - {frozenset()}
    if len(models) > 1 and (keys := scenarios[0].unset_services()):
        warnings.warn(
            f"the arms also differ in the model that works for the judge; to compare only the players, "
            f"set {' and '.join(keys)} to one model:NAME",
            stacklevel=2,
        )


def _check_arms_differ(arms: Sequence[Arm], *, surveyed: bool) -> None:
    """Refuse two arms that would give the same runs, whose difference would read as a null result."""
    unasked = [Interview.purpose] if surveyed else [Interview.purpose, SurveyItem.purpose]
    seen: dict[bytes, Arm] = {}
    for arm in arms:
        effective = arm.seating.in_effect()
        for answerers, purpose in product(effective["seats"].values(), unasked):
            answerers.pop(purpose, None)
        twin = seen.setdefault(hashlib.sha256(json.dumps(effective, sort_keys=True).encode()).digest(), arm)
        if twin is not arm:
            keys = [key for key in {**twin.varied, **arm.varied} if twin.varied.get(key) != arm.varied.get(key)]
            cause = f"{', '.join(keys)} makes no difference" if keys else "their settings are the same"
            raise BadInput(
                f'the arms "{twin.name}" and "{arm.name}" would give the same runs: {cause}, '
                f"with the seats played by {arm.spec.header().minds}. Vary something that a seat uses, or drop one arm"
            )


def _check_settings_used(scenario: File, arms: Sequence[Arm], keys: Iterable[str]) -> None:
    """Refuse a setting of models or agents that no seat uses, in any arm that gives it."""

    def is_unused(arm: Arm, key: str) -> bool:
        rest = {name: value for name, value in arm.options.settings.items() if name != key}
        try:
            _, world, without = resolve(scenario, replace(arm.options, settings=rest))
        except BadInput:
            return False
        return without != arm.spec.scenario and SeatAssignment(without, world).in_effect() == arm.seating.in_effect()

    for key in sorted(keys):
        of_players = key.startswith(("llm.", "players.", "agent.", "memory.", "prompts.")) and not CONNECTION.match(key)
        if of_players and all(is_unused(arm, key) for arm in arms if key in arm.varied):
            raise BadInput(
                f"{key} would have no effect, since no seat uses it; seat a player that does, or take it out"
            )


def _completed(outcomes: dict[str, Outcome], survey: Survey | None, arms: Sequence[Arm]) -> dict[str, Outcome]:
    """The outcomes, with a survey's usual ones if none is about it, and with one reader for all arms' traces."""
    scenarios = [arm.spec.scenario for arm in arms]
    if survey:
        with located("the survey"):
            for each in scenarios:
                survey.ticks(each)
                Routing(survey.items, each)
        if not any(each.survey or each.effect for each in outcomes.values()):
            outcomes = {**usual_outcomes(survey, scenarios), **outcomes}
    if one_reader((arm.spec.players(), dict(arm.spec.scenario)) for arm in arms) == "meaning":
        unnamed = (name for name, each in outcomes.items() if each.trace and not each.by)
        outcomes = outcomes | {name: outcomes[name].model_copy(update={"by": "meaning"}) for name in unnamed}
    return {name: _with_known_names(each, survey, scenarios) for name, each in outcomes.items()}


def _with_known_names(outcome: Outcome, survey: Survey | None, scenarios: Sequence[Scenario]) -> Outcome:
    """The outcome, with the names of its item and treatment spelt as the survey and the scenarios spell them."""
    items = [item.name for item in survey.items] if survey else []
    treatments = {name for each in scenarios for name in each.treatment_ticks()}
    names = {"survey": items, "effect": items, "treatment": list(treatments)}
    return outcome.model_copy(
        update={key: spelt(typed, among) for key, among in names.items() if (typed := getattr(outcome, key))}
    )


def _survey(in_file: _SurveyTable | None, questions: Questions | None, at: Sequence[Time]) -> Survey | None:
    if questions is None and in_file:
        questions = in_file.questions
    if questions is None:
        if at:
            raise BadInput("there are times for a survey, but no questions; name their file too")
        return None
    return validate(Survey, {"items": read_items(questions), "at": at or (in_file.at if in_file else ())}, "the survey")


def _as_builtin(value: Any) -> Any:
    """NumPy's numbers and arrays, and a column of pandas, as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def _read_study(given: File) -> StudyFile | None:
    """The study file, with its paths started from its own folder; or None if `given` is a scenario."""
    path = Path(given)
    if (
        (isinstance(given, str) and given in built_in())
        or not path.is_file()
        or "scenario" not in map(as_key, raw := read_toml(path))
    ):
        return None
    file = validate(StudyFile, raw, path)
    look_for_code(re.findall(r"python:[\w.]+", str(raw)), path.parent)

    def resolved(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(resolved, value))
        is_path = isinstance(value, str) and len(value) < 200 and "." in value and "\0" not in value
        return str(_relative_to(path, value)) if is_path and os.path.isfile(_relative_to(path, value)) else value  # noqa: PTH113

    def dotted(table: Mapping[str, Any]) -> dict[str, Any]:
        return {setting_key(key): resolved(value) for key, value in flattened(table).items()}

    scenario = file.scenario.strip()
    if scenario not in built_in() and os.path.exists(_relative_to(path, scenario)):  # noqa: PTH110
        scenario = str(_relative_to(path, scenario))
    arms = {name: dotted(settings) for name, settings in file.arms.items()}
    survey = file.survey and file.survey.model_copy(update={"questions": resolved(file.survey.questions)})
    own = {"scenario": scenario, "settings": dotted(file.settings), "vary": dotted(file.vary)}
    outcomes = {name: e.model_copy(update={"codebook": resolved(e.codebook)}) for name, e in file.outcomes.items()}
    return file.model_copy(update={**own, "arms": arms, "survey": survey, "outcomes": outcomes})


def _relative_to(study: Path, name: str) -> Path:
    """The path of a name in a study file. Test it with `os.path`, since `pathlib` raises for one that is too long."""
    return study.parent / name.strip().replace("\\", "/")


def flattened(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested tables as dotted keys, so that `agent.reflection = false` does not replace the rest of `agent`."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) and value else {f"{prefix}{key}": value}
    return flat


def seeds_from(given: int | tuple[int, ...] | None, first: int) -> tuple[int, ...]:
    if given is None:
        raise BadInput("say how many seeds, as in --seeds 10")
    if not 0 < (given if isinstance(given, int) else len(given)) <= MOST_RUNS:
        raise BadInput(f"a study needs from 1 to {MOST_RUNS:,} seeds")
    seeds = tuple(range(first, first + given) if isinstance(given, int) else dict.fromkeys(given))
    for seed in (min(seeds), max(seeds)):
        commands.check_seed(seed)
    return seeds


def _grid(vary: Mapping[str, Any]) -> dict[str, list[Any]]:
    for key, values in vary.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise BadInput(f"vary, {key}: give a list of values, such as [true, false]")
    return {"llm.model" if as_key(key) == "model" else setting_key(key): list(values) for key, values in vary.items()}


def _crossed(
    named: Mapping[str, Mapping[str, Any]], grid: Mapping[str, list[Any]]
) -> Iterator[tuple[str, dict[str, Any]]]:
    for (name, settings), values in product((named or {"": {}}).items(), product(*grid.values())):
        varied = dict(zip(grid, values, strict=True))
        parts = [name, *(f"{key}={as_cell(value)}" for key, value in varied.items())]
        yield ", ".join(filter(None, parts)) or _ONLY_ARM, {**settings, **varied}


def as_cell(value: object) -> str:
    """A setting, as it would be typed after `--set`."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _arm(scenario: File, shared: Options, name: str, varied: dict[str, Any]) -> Arm:
    options = replace(shared, settings={**shared.settings, **varied})
    if shared.seats and any(key.partition(".")[0] == "seats" for key in varied):
        # --seat goes on top of all settings, and would undo what the arm is there to vary.
        seats = {key.removeprefix("seats."): value for key, value in varied.items() if key.startswith("seats.")}
        options = replace(options, seats={**shared.seats, **seats, **varied.get("seats", {})})
    try:
        arm = Arm.of(name, varied, scenario, options)
    except BadInput as error:
        raise BadInput(f'in the arm "{name}": {error}' if varied else str(error)) from None
    if arm.seating.people():
        raise BadInput("a person cannot take a seat in a study; use play")
    return arm
