"""Short ways to make the runs that tests look at."""

import signal
import subprocess
import sys
import warnings

import townsfolk as tf


def model_run(server, scenario="town-small", settings=None, **options):
    """Every question goes to the server. The warning of a run that stops is left to tests of it."""
    with warnings.catch_warnings(action="ignore"):
        settings = {"memory.embedder": "lexical", **(settings or {})}
        return tf.run(scenario, base_url=server.url, settings=settings, **{"model": "actor", **options})


def one_hour(server, settings=None, **options):
    """One resident, one call at a time: the first is the plan for the day."""
    resident = {"name": "Ann Lee", "age": 30, "home": "Ash Cottage", "memories": ["You like tea."]}
    alone = {"residents": [resident], "whispers": [], "happenings": [], "days": 1 / 24}
    return model_run(server, settings=alone | (settings or {}), concurrency=1, **options)


def command(*arguments, **options):
    """The command line in a process of its own. It heeds Ctrl-C, which a job in the background would ignore."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    arguments = [sys.executable, "-m", "townsfolk", *map(str, arguments)]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def texts(run, *kinds, seat=None):
    events = run.table("events", seat=seat)
    return list(events[events.kind.isin(kinds)].text)
