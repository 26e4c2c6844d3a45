"""Starting a run with a person in one of its seats."""

import secrets
from dataclasses import replace
from random import Random

from townsfolk.agents.human.console import Console
from townsfolk.runs.casting import Guests
from townsfolk.runs.commands import Invocation, script_for
from townsfolk.runs.lineup import HUMAN, Lineup
from townsfolk.runs.script import Script
from townsfolk.text.files import File
from townsfolk.text.names import lookup
from townsfolk.text.validation import located


def with_a_person(given: File, name: str | None, seed: int | None, how: Invocation) -> Script:
    """The person gets the seat that they name or that already has one, or else one by lot."""
    script = script_for(given, secrets.randbelow(10**9) if seed is None else seed, how.options)
    scenario = script.scenario
    free = [seat for seat in scenario.cast if seat not in scenario.fixed_seats()]
    with located("--as"):
        name = name and lookup("seat", name, scenario.cast)
    name = name or next(iter(Lineup(scenario, script.world).people()), None) or Random(script.seed).choice(free)
    return script_for(given, script.seed, replace(how.options, seats={**how.options.seats, name: HUMAN}))


def at_console(how: Invocation, console: Console) -> Invocation:
    return replace(how, guests=Guests(console))
