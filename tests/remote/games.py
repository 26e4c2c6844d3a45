"""A short game, and our own server on a thread."""

import threading
import warnings
from contextlib import contextmanager

import townsfolk as tf
from townsfolk.api.options import invocation_from
from townsfolk.integrations.a2a.serving.server import Server

SEED = 918_273_645
SHORT = {
    "roles": {"werewolf": 1, "seer": 1, "villager": 3},
    "deal": {"Alma": "seer", "Bruno": "werewolf"},
    "rules": {"first_night_kill": False, "talk_rounds": 1, "max_rounds": 2},
}


def quietly(call, *arguments, **options):
    """Without the warning of a run that stops."""
    with warnings.catch_warnings(action="ignore"):
        return call(*arguments, **options)


def play(player, settings=None, seat="Alma", **options):
    return quietly(tf.run, "werewolf", seed=SEED, seats={seat: player}, settings=SHORT | (settings or {}), **options)


@contextmanager
def serving(scenario="werewolf", player=None, *, seed=SEED, port=0, **options):
    server = Server(scenario, player, invocation_from(options), host="127.0.0.1", port=port, seed=seed, report=print)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()
