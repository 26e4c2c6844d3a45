import pytest

import townsfolk as tf

RUNS = {
    "town": ("town-small", {"days": 1.1}),
    "werewolf": ("werewolf", {"rules.ballots": "secret"}),
    "arena": ("arena", {"days": 20}),
    "vending": ("vending", {"days": 15}),
    "duopoly": ("duopoly", {"days": 20, "strategies": "cartel,undercutter"}),
}


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A run file of each kind, which must not be changed."""
    folder = tmp_path_factory.mktemp("runs")
    return {
        key: tf.run(name, settings=settings, out=folder / f"{key}.db").path for key, (name, settings) in RUNS.items()
    }
