"""Playing any built-in scenario in memory."""

from townsfolk.runs.rehearsals import rehearse, understudies
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.sim.players import Player


def play(name, seed=0, players=None, **settings):
    _, world, scenario = resolve(name, Options(settings))
    casting, players = understudies(world, scenario, "rules"), players or {}
    return rehearse(
        world, scenario, seed, {s: players.get(s) or players.get("*") or casting.player(s) for s in scenario.cast}
    )


class Always(Player):
    """Answers each kind of ask by a function of it, and any other with its fallback."""

    def __init__(self, **answers):
        self.answers = answers

    def act(self, turn):
        answer = self.answers.get(turn.ask.action.kind)
        return turn.ask.action(**answer(turn.ask)) if answer else turn.ask.fallback or turn.ask.action()
