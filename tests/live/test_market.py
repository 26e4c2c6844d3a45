import pytest

import townsfolk as tf
from tests.live.test_town import SAMPLING, answered

pytestmark = [pytest.mark.live, pytest.mark.full]


def test_a_real_model_runs_a_machine_for_three_days(real_model):
    run = tf.run("vending", settings=SAMPLING | {"days": 3, "turns_a_day": 1}, **real_model)
    assert run.status == "finished"
    assert answered(run) >= {"chores"}
    assert tf.verify(run.path).digest == run.digest
