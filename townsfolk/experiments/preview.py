"""What a scenario makes of its cast: the columns, the people, and the first prompt. Nothing is called or stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from townsfolk.agents.minds import ModelMind
from townsfolk.agents.questions import Question, V
from townsfolk.agents.surveys import respond
from townsfolk.agents.thinking import interview
from townsfolk.analysis.sheets import Sheet
from townsfolk.files.io import File
from townsfolk.files.questionnaires import Item
from townsfolk.files.variables import identifier
from townsfolk.runs.in_memory import offline_players, run_in_memory
from townsfolk.runs.scenarios import CAST_ENDINGS, Options, resolve
from townsfolk.sim.asks import Ask, Think
from townsfolk.sim.loop import run_now
from townsfolk.sim.players import Turn
from townsfolk.text.names import lookup
from townsfolk.worlds.casts import used_columns
from townsfolk.worlds.personas import PersonaSettings
from townsfolk.worlds.routing import Respondent, Routing
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.world import World

_TEXTS = ("traits", "about", "currently", "routine", "home", "language")


class Preview(NamedTuple):
    columns: Sheet
    people: Sheet
    seat: str
    prompt: str
    """The first that a model in the `seat` would get."""


class _Prompted(Exception):
    """Ends the rehearsal, and carries the prompt."""


@dataclass(frozen=True, slots=True)
class _StoppingMind:
    """Stands in for a model mind, and stops at the first prompt."""

    mind: ModelMind
    needs_io: bool = False

    async def answer(self, question: Question[V], turn: Turn) -> V:
        messages = self.mind.model.request(self.mind.prompt(question)).messages
        raise _Prompted("\n\n".join(message["content"] for message in messages))


def preview(given: File, options: Options, name: str | None, seed: int, items: tuple[Item, ...]) -> Preview:
    """A cast's file, given in place of a scenario, is shown as a panel."""
    if Path(given).suffix.lower() in CAST_ENDINGS:
        given, options = "panel", replace(options, settings={"cast": given, **options.settings})
    _, world, scenario = resolve(given, options)
    seat = lookup("seat", name, scenario.cast) if name else scenario.cast[0]
    return Preview(_columns(scenario), _people(scenario), seat, _first_prompt(world, scenario, seat, seed, items))


def _columns(scenario: Scenario) -> Sheet:
    persona, rows = scenario.persona or PersonaSettings(), []
    for column, is_used in used_columns(scenario).items():
        cells = [cell for row in scenario.columns.values() if (cell := row.get(column)) is not None]
        kind = "empty" if not cells else "text" if isinstance(cells[0], str) else "number"
        examples = (persona.label(column, cell) or str(cell) for cell in list(dict.fromkeys(cells))[:3])
        about = len(scenario.columns) - len(cells), is_used, " | ".join(examples), persona.titles.get(column)
        rows.append((column, identifier(column), kind, *about))
    return Sheet(["column", "variable", "kind", "missing", "used", "examples", "title"], rows)


def _people(scenario: Scenario) -> Sheet:
    """A town's residents keep their memories apart. In other worlds they are a part of `about`."""
    memories: Mapping[str, Any] = {each.name: each.memories for each in getattr(scenario, "residents", ())}
    rows = [
        (seat, persona.age, *(getattr(persona, key) for key in _TEXTS), " ".join(memories.get(seat, ())))
        for seat in scenario.cast
        if (persona := scenario.persona_of(seat))
    ]
    return Sheet(["name", "age", *_TEXTS, "memories"], rows)


def _first_prompt(world: World[Any], scenario: Scenario, seat: str, seed: int, items: tuple[Item, ...]) -> str:
    """With `items`, that of the first which a control is asked. Otherwise rules play until the seat is asked."""
    routing, respondent = Routing(items, scenario), Respondent(seat, {})
    player = offline_players(world, scenario, "model:preview", _StoppingMind).generative(seat)
    afterwards = player.context(Turn(seat, -1, 0, Ask(Think), seed))
    try:
        for item in routing.waves[0] if items else ():
            if not (put := routing.put(item, respondent, seed)).skipped:
                run_now(respond(afterwards, put))
        rules = offline_players(world, scenario, "rules")
        players = {each: player if each == seat else rules.player(each) for each in scenario.cast}
        run_in_memory(world, scenario, seed, players)
        run_now(interview(afterwards, world.question))
    except _Prompted as stop:
        return str(stop)
    return ""
