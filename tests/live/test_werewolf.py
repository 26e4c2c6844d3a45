import pytest

import townsfolk as tf
from tests.live.test_town import SAMPLING, answered

pytestmark = pytest.mark.live


def test_five_real_models_finish_a_game(real_model):
    settings = {"roles": {"werewolf": 1, "seer": 1, "villager": 3}, "rules.talk_rounds": 1, "rules.last_words": False}
    settings |= {"rules.tie": "random", "agent.reflection": False}
    run = tf.run("werewolf", settings=SAMPLING | settings, **real_model)
    assert (run.status, run.metrics["wolves_won"] + run.metrics["village_won"]) == ("finished", 1)
    assert answered(run) >= {"power", "speech", "vote"}
    assert tf.verify(run.path).digest == run.digest
