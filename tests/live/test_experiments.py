import pytest

import townsfolk as tf
from tests.experiments.casts import HEARD, NIGHT
from tests.experiments.test_surveys import FARE, MOOD, NEWS
from tests.live.test_town import SAMPLING, answered

pytestmark = [pytest.mark.live, pytest.mark.full]


def test_a_real_model_answers_each_kind_of_item(real_model):
    run = tf.run("city", settings={**NIGHT, "residents": 2})
    rows = run.survey([HEARD, FARE, MOOD, NEWS], **real_model)
    print(rows[["name", "item", "answer", "status"]])
    assert set(rows.query("status != 'failed'").kind) == {"choice", "number", "scale", "open"}


def test_real_models_delegate_work_and_choose(real_model):
    settings = SAMPLING | {"size": 2, "rounds": 1, "steps": 1}
    runs = [tf.run("team", settings=settings | {"pattern": each}, **real_model) for each in ("manager", "review")]
    assert {purpose for run in runs for purpose in answered(run)} == {"delegation", "work", "choice"}
