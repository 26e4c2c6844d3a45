"""The town, as the rest of Townsfolk sees it."""

from collections.abc import Iterator
from pathlib import Path

from townsfolk.judges.base import Judge
from townsfolk.sim.engine import Simulation
from townsfolk.worlds.town.agent import messaging, voting
from townsfolk.worlds.town.agent.resident import resident
from townsfolk.worlds.town.agent.rules import RULES
from townsfolk.worlds.town.city.founding import found_city
from townsfolk.worlds.town.judge.playback import PlaybackJudge
from townsfolk.worlds.town.judge.rules import mechanics_of
from townsfolk.worlds.town.judge.town import Town
from townsfolk.worlds.town.maps.layout import WALKABLE
from townsfolk.worlds.town.maps.sources import check_table, read_map_file
from townsfolk.worlds.town.metrics import headline
from townsfolk.worlds.town.recorded import read_recording
from townsfolk.worlds.town.secrets import TownSecrets
from townsfolk.worlds.town.sequel import continue_town, read_town
from townsfolk.worlds.town.settings import TownScenario
from townsfolk.worlds.town.smallville import read_simulation
from townsfolk.worlds.town.understanding import what_was_not_read, what_was_taken
from townsfolk.worlds.world import Raw, World


def _judge(simulation: Simulation, scenario: TownScenario) -> Judge[TownScenario]:
    if scenario.playback:
        return PlaybackJudge(simulation, scenario)
    return Town(simulation, scenario, mechanics_of(scenario))


def _expand(raw: Raw, source: str) -> Raw:
    if isinstance(raw.get("map"), dict):
        check_table(raw["map"], source)
    return found_city(continue_town(raw, source), source)


def _remarks(scenario: TownScenario) -> Iterator[str]:
    if not "".join(scenario.map.ground).strip(WALKABLE):
        yield 'Nothing on the map blocks the way. In Tiled, walls go on a layer called "collisions".'
    yield from scenario.remarks
    yield from what_was_taken(scenario)
    for poll in scenario.polls:
        if scenario.clock.parse(poll.closes) >= scenario.horizon:
            yield f'The run ends before "{poll.name}" is counted, so nobody is told the result. Give it more days.'


WORLD = World(
    name="town",
    folder=Path(__file__).parent,
    settings=TownScenario,
    judge=_judge,
    parts=resident,
    rules={**RULES, **messaging.RULES, **voting.RULES},
    version=3,
    headline=headline,
    secrets=TownSecrets,
    files={"map": read_map_file, "residents_from": read_town},
    expand=_expand,
    preflight=mechanics_of,
    remarks=_remarks,
    doubts=lambda scenario: [*scenario.guesses, *what_was_not_read(scenario)],
    from_recording=read_recording,
    from_folder=read_simulation,
    changeable=("talk", "pace", "senses.earshot", "senses.attention"),
    duration_setting="days",
    gives_treatments=True,
)
