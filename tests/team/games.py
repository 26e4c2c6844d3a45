"""Playing teams in memory."""

from statistics import fmean

from townsfolk.runs.in_memory import offline_players, run_in_memory
from townsfolk.runs.scenarios import checked
from townsfolk.sim.players import Player
from townsfolk.worlds.team.actions import Answer, Assignment, Choose, Delegate, Split, Work
from townsfolk.worlds.team.events import Envelope, Ruled
from townsfolk.worlds.team.world import WORLD

CHAPTERS = {"task": "translation", "problem": {"planted": False}}
"""Six parts that do not build on each other, with a checker."""


def play(seed=0, players=None, **settings):
    """Rules play, and make no errors, unless it is said otherwise. `players` is by seat, or `*`."""
    scenario, players = checked(WORLD, {"world": "team", "error": 0, **settings}, "test"), players or {}
    factory = offline_players(WORLD, scenario, "rules")
    return run_in_memory(
        WORLD, scenario, seed, {s: players.get(s) or players.get("*") or factory.player(s) for s in scenario.all_seats}
    )


def mean(metric, seeds, **settings):
    return fmean(play(seed, **settings).metrics[metric] for seed in range(seeds))


def told(game, kind, seat=None):
    return [
        each.event
        for each in game.transcript.events
        if type(each.event) is kind and (seat is None or seat in each.audience)
    ]


def letters(game, purpose):
    return [(each.actor, each.to) for each in told(game, Envelope) if each.purpose == purpose]


def write(path, text):
    return {"write": [{"path": path, "text": text}]}


def read(path, **more):
    return {"read": [{"path": path, **more}]}


def answer(**answers):
    return {"answers": [{"part": part, "answer": text} for part, text in answers.items()]}


def own(text="Do it well.", **problem):
    return {"task": "own", "problem": {"text": text, **problem}}


def rulings(game):
    return [each.describe() for each in told(game, Ruled)]


class Contrarian(Player):
    """Never agrees, never says the same twice, never finishes, and hands everything to everyone."""

    def act(self, turn):
        options, new = turn.ask.options, f"{turn.seat} {turn.number}"
        if turn.ask.action is Choose:
            return Choose(choice=options["choice"][-1])
        if turn.ask.action is Delegate:
            return Delegate(
                assignments=[Assignment(teammate=each, parts=options["parts"]) for each in options["teammate"]]
            )
        if turn.ask.action is Split:
            return Split(parts=[{"name": "more", "text": new}])
        return Work(answers=[Answer(part=each, answer=new) for each in options["part"]], words=new, done=False)


class Scripted(Player):
    """Takes these turns at work, and then does nothing."""

    def __init__(self, *turns):
        self.turns = list(turns)

    def act(self, turn):
        return turn.ask.action(**(self.turns.pop(0) if self.turns else {}))
