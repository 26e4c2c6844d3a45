"""Executing a world in memory, with no file and no outside answers."""

from collections.abc import Mapping
from contextlib import closing
from typing import Any, NamedTuple

from townsfolk.judges.base import Metrics
from townsfolk.llm.access import Access
from townsfolk.llm.gateway import Gateway
from townsfolk.llm.settings import Limits
from townsfolk.replays.answers import AnswerBook
from townsfolk.runs.casting import Casting, StandIn
from townsfolk.runs.lineup import Lineup
from townsfolk.sim.engine import Simulation
from townsfolk.sim.loop import BackgroundLoop
from townsfolk.sim.players import Player
from townsfolk.sim.transcript import Transcript
from townsfolk.worlds.scenario import Scenario
from townsfolk.worlds.world import World

LONGEST = 1_000_000
"""Ticks, for a world with no horizon whose judge never ends."""


class Rehearsal(NamedTuple):
    transcript: Transcript
    metrics: Metrics
    ended: bool


def rehearse(
    world: World[Any], scenario: Scenario, seed: int, players: Mapping[str, Player], until: int | None = None
) -> Rehearsal:
    transcript, end = Transcript(), until or scenario.horizon
    with closing(BackgroundLoop()) as loop:
        simulation = Simulation(players, clock=scenario.clock, seed=seed, store=transcript, loop=loop)
        judge = world.judge(simulation, scenario)
        simulation.begin(judge.run())
        while simulation.running and simulation.now < (end or LONGEST):
            simulation.pass_idle_ticks((end or LONGEST) - 1)
            simulation.step()
        ended = simulation.now == end or not simulation.running
        transcript.add(simulation.drain())
    transcript.ticks = simulation.now
    return Rehearsal(transcript, judge.metrics(), ended)


def understudies(world: World[Any], scenario: Scenario, player: str, stand_in: StandIn | None = None) -> Casting:
    """A casting that puts one kind of player in every seat, and reaches nothing outside."""
    memory = scenario.memory.model_copy(update={"embedder": "lexical"})
    scenario = scenario.model_copy(update={"seats": {"*": player}, "minds": {}, "memory": memory})
    return unrecorded(Lineup(scenario, world), Access(), stand_in)


def unrecorded(lineup: Lineup, access: Access, stand_in: StandIn | None = None) -> Casting:
    """A casting whose outside answers are kept nowhere."""
    scenario = lineup.scenario
    return Casting(
        lineup, Gateway(AnswerBook(None, None), scenario.llm, access, Limits(), scenario.fallbacks), stand_in
    )
