import pytest

import townsfolk as tf
from tests.live.test_town import SAMPLING, answered

pytestmark = [pytest.mark.live, pytest.mark.full]


@pytest.mark.parametrize(
    ("world", "settings", "first"),
    [
        ("life", {"agents": 2}, "week"),
        ("forum", {"agents": 2, "posts[0].at": 0}, "visit"),
        ("gigs", {"agents": 2, "humans": 0, "needs": 1}, "card"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*can be resumed")
def test_a_real_model_takes_a_few_steps(real_model, world, settings, first):
    run = tf.run(world, settings=SAMPLING | settings, max_calls=4, **real_model)
    assert first in answered(run)
    assert tf.verify(run.path).digest == run.digest
