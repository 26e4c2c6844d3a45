"""What the user changes in a run that has begun. Each change takes effect, or is refused."""

import re
from collections.abc import Mapping
from dataclasses import replace

from townsfolk.errors import BadInput
from townsfolk.files.components import resolved_tables, short_name
from townsfolk.replays.reader import RunFile
from townsfolk.replays.rows import Change
from townsfolk.runs.languages import check_readable
from townsfolk.runs.scenarios import Options, checked, with_setting
from townsfolk.runs.seating import DELIVERY, SeatAssignment
from townsfolk.runs.spec import RunSpec
from townsfolk.text.names import lookup
from townsfolk.text.words import one_line

_OF_PLAYERS = ("seats", "llm", "players", "minds", "agent", "fallbacks", "language")
"""The settings that may change in any world. No judge reads them."""
_DELIVERY = re.compile(rf"(?:llm|players\.[^.]+)\.(?:{'|'.join(DELIVERY)})\b")
CONNECTION = re.compile(rf"{_DELIVERY.pattern}|(?:llm|players\.[^.]+)\.base_url\b")
"""Matches the key of a setting that says where a model is, or how it is reached."""
_LONGEST_WHISPER = 2000


def changed(
    spec: RunSpec, tick: int, options: Options, tell: Mapping[str, str], *, unanswered: bool = False
) -> RunSpec:
    """With the user's changes from a tick on.

    What cannot alter the past amends the scenario instead: the length, how a model is reached, and which model it is
    and where, while the run is `unanswered`.
    """
    settings, tick = options.as_settings(), max([tick, *(change.tick for change in spec.changes)])
    spec = _amended(spec, tick, settings, unanswered=unanswered)
    before = spec.seating_at().scenario
    for key in settings:
        _check_changeable(spec, key)
    if options.seats:
        settings["seats"] = options.seated(before)
    raw = before.model_dump(mode="json")
    new = [
        Change(tick, "setting", key, value) for key, value in settings.items() if with_setting(raw, key, value) != raw
    ]
    for change in new:
        _check_takes_effect(spec, new, change)
    new += _with_defaults(_with(spec, new), tick, known=before.all_code())
    for name, thought in tell.items():
        if not 0 < len(one_line(thought)) <= _LONGEST_WHISPER:
            raise BadInput(f"the thought for {name} must have from 1 to {_LONGEST_WHISPER:,} characters")
        if not before.is_present(seat := lookup("seat", name, before.cast), tick):
            raise BadInput(f"{seat} is away at {before.clock.label(tick)}, and cannot be told anything")
        new.append(Change(tick, "whisper", seat, one_line(thought)))
    check_readable(before.memory.embedder, settings | {f"the thought for {name}": tell[name] for name in tell})
    return _with(spec, new)


def check_model_plays(seating: SeatAssignment, model: str | None) -> None:
    """Refuse a `--model` that no seat would call."""
    if model and model not in (each.model for each in seating.models()):
        raise BadInput(
            f'the model "{model}" would never be called, since every seat is given to another player; '
            f"to seat it, add --seat '*=model:{model}'"
        )


def check_someone_is_asked(parent: RunFile, tick: int, before: RunSpec, after: RunSpec) -> None:
    """Refuse a fork whose changes reach only seats that the parent never asked again, as it would only be a copy."""
    new = after.changes[len(before.changes) :]
    is_whole = parent.progress.status == "finished" and len(before.changes) == len(parent.changes())
    if not (new and is_whole and after.scenario.horizon == before.scenario.horizon):
        return
    if tick == parent.progress.ticks:
        length = after.world.duration_setting
        raise BadInput(f"the run ends at that very time; fork earlier{f', or add --set {length}=N' if length else ''}")
    settings = {change.target.split(".")[0] for change in new if change.kind == "setting"}
    if settings <= {"seats"}:
        seats = seats_with_other_players(before.seating_at(), after.seating_at())
        seats += [change.target for change in new if change.kind == "whisper"]
        if seats and not any(ask.tick >= tick for seat in seats for ask in parent.asks(seat)):
            raise BadInput(
                f"{seats[0]} is asked nothing after {parent.clock.label(tick)}, so nothing would change; fork earlier"
            )


def seats_with_other_players(before: SeatAssignment, after: SeatAssignment) -> list[str]:
    return [seat for seat in after.scenario.cast if before.answerers(seat) != after.answerers(seat)]


def _with(spec: RunSpec, changes: list[Change]) -> RunSpec:
    return replace(spec, changes=(*spec.changes, *changes)) if changes else spec


def _amended(spec: RunSpec, tick: int, settings: dict[str, object], *, unanswered: bool) -> RunSpec:
    """Moves what amends the scenario out of `settings`."""
    scenario, amendments = spec.scenario, {}
    for key in list(settings):
        is_new_table = key.startswith("players.") and key.split(".")[1] not in scenario.players
        is_mended = unanswered and (CONNECTION.match(key) or (key == "llm.model" and scenario.llm.model))
        is_changed = any(f"{key}.".startswith(f"{change.target}.") for change in spec.changes)
        is_free = key == spec.world.duration_setting or is_mended or _DELIVERY.match(key)
        if is_free and not (is_new_table or is_changed):
            amendments[key] = settings.pop(key)
    if amendments:
        raw = scenario.model_dump(mode="json")
        for key, value in amendments.items():
            raw = with_setting(raw, key, value)
        spec = replace(spec, scenario=checked(spec.world, raw, "--set"))
    if (spec.scenario.horizon or tick) < tick:
        raise BadInput(f"the run has already reached {scenario.clock.label(tick)}; it cannot be made shorter")
    return spec


def _check_changeable(spec: RunSpec, key: str) -> None:
    allowed = (*_OF_PLAYERS, *spec.world.changeable, *spec.scenario.changeable_settings())
    is_for_players = key.startswith("python.") and key.split(".")[1] not in map(short_name, spec.scenario.code())
    if not (is_for_players or any(f"{key}.".startswith((f"{prefix}.", f"{prefix}[")) for prefix in allowed)):
        choices = ", ".join(filter(None, [spec.world.duration_setting, *allowed]))
        raise BadInput(f"{key} cannot change during a run; these can: {choices}")


def _check_takes_effect(spec: RunSpec, new: list[Change], change: Change) -> None:
    key, after = change.target, _with(spec, new).seating_at()
    if key == "llm.model":
        check_model_plays(after, change.value)
    elif key == "seats":
        for seat, player in after.scenario.fixed_seats().items():
            if change.value.get(seat, player) != player:
                raise BadInput(f"{seat}'s seat is filled by the world itself, so it cannot be given to another player")
    elif not (key.startswith("fallbacks") or _DELIVERY.match(key)):
        try:
            without = _with(spec, [each for each in new if each is not change]).seating_at().in_effect()
        except BadInput:
            return  # The other changes need this one.
        if without == after.in_effect():
            raise BadInput(
                f"{key} would change nothing, since no player in a seat uses it; the players are {_players(after)}"
            )


def _players(seating: SeatAssignment) -> str:
    return ", ".join(dict.fromkeys(map(seating.player, seating.scenario.cast)))


def _with_defaults(spec: RunSpec, tick: int, known: tuple[str, ...]) -> list[Change]:
    """The settings of the classes that the user has just brought in, so that the run records them all."""
    scenario = spec.seating_at().scenario
    names = [name for name in scenario.all_code() if name not in known]
    given = {short: scenario.python[short] for short in map(short_name, names) if short in scenario.python}
    tables = resolved_tables(names, given)
    return [
        Change(tick, "setting", f"python.{name}", table) for name, table in tables.items() if table != given.get(name)
    ]
