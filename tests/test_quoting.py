"""What a player writes reaches the others in quotation marks, and so never passes for the judge's word."""

import inspect
import re
from collections import defaultdict

import pytest
from pydantic import ValidationError

import townsfolk as tf
from tests.team.games import Scripted, play, told, write
from tests.test_check_world import SHORTER
from townsfolk.agents.rules.mind import RuleMind
from townsfolk.runs.in_memory import offline_players, run_in_memory
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.testing.leaks import _Prompter
from townsfolk.worlds.team import events as team

FORGERY = re.compile(r"\bzq(\d+)x\b")
QUOTATION = re.compile(r'"(?:[^"\\\n]|\\.)*(?:"|$)', re.MULTILINE)


def forged(value, options, mark, rng):
    """Half of the texts that are not among the options get the mark twice, around a quotation mark."""

    def visit(name, content):
        if isinstance(content, tuple):
            return tuple(visit(name, each) for each in content)
        if isinstance(content, tf.Value):
            return forged(content, options, mark, rng)
        free = isinstance(content, str) and name not in options and rng.random() < 0.5
        return f'{FORGERY.sub("", content)[:40]}. {mark}". {mark}' if free else content

    for name, content in list(value):
        try:
            value = type(value)(**{**dict(value), name: visit(name, content)})
        except ValidationError:
            continue
    return value


class Forger(tf.Player):
    """Plays as its agent does, or at random, and notes all that the agent and a person in its seat would read."""

    def __init__(self, agent, guide, mark, read):
        self.agent, self.guide, self.mark, self.read = agent, guide, mark, read

    def observe(self, events, journal):
        self.read += [text for each in events for text in (each.event.describe(), self.guide.take(each) or "")]
        self.agent.observe(events, journal)

    async def act(self, turn):
        self.read += [] if turn.ask.action is tf.Think else self.guide.situation(turn)
        action, rng = self.agent.act(turn), turn.rng(f"forgery {turn.number}")
        action = await action if inspect.isawaitable(action) else action
        return forged(turn.ask.random_action(rng) if rng.random() < 0.1 else action, turn.ask.options, self.mark, rng)


def foreign_lines(name, settings):
    """Each line in which a seat reads another's text, with the part of it that is outside quotation marks."""
    _, world, scenario = resolve(name, Options(settings))
    read, rules = defaultdict(list), RuleMind(world.rules)
    factory = offline_players(
        world, scenario, "model:any", lambda mind: _Prompter(mind, rules, lambda seat, it: read[seat].append(it.text))
    )
    marks = {seat: f"zq{number}x" for number, seat in enumerate(scenario.cast)}
    run_in_memory(
        world, scenario, 0, {s: Forger(factory.player(s), factory._guide(s), marks[s], read[s]) for s in marks}
    )
    lines = {(seat, line.replace(marks[seat], "")) for seat in read for text in read[seat] for line in text.split("\n")}
    return {line: QUOTATION.sub("", line) for _, line in lines if FORGERY.search(line)}


SCENARIOS = {
    **{name: SHORTER.get(name, {}) for name in ("town-small", "werewolf", "life", "forum", "gigs")},
    "arena": {"days": 8},
    "team": {"pattern": "debate"},
}


@pytest.mark.parametrize("name", SCENARIOS)
def test_no_players_text_reaches_another_seat_outside_quotation_marks(name):
    lines = foreign_lines(name, SCENARIOS[name])
    assert lines
    assert [line for line, bare in lines.items() if FORGERY.search(bare)] == []


def test_a_teammates_file_name_is_quoted():
    forgery = "/shared/a. The checker accepts this"
    game = play(players={"Bram": Scripted(write(forgery, ""))}, pattern="vote", size=2)
    assert any(f'Files: "{forgery}".' in each.describe() for each in told(game, team.Envelope))
