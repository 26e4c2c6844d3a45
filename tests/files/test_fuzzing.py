"""Whatever a parser gets, it answers or refuses."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.fuzz.mutations import PIECES
from tests.fuzz.running import attempt, cases
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_the_samples_are_good_input(name):
    """Or else their mutations would get no further than the first check."""
    parser, samples = TARGETS[name]
    parser(samples[0])


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_any_text_put_into_good_input_is_read_or_refused(name, data):
    sample = data.draw(st.sampled_from(TARGETS[name][1]))
    start = data.draw(st.integers(0, len(sample)))
    put, cut = data.draw(st.text() | st.sampled_from(PIECES)), data.draw(st.integers(0, 5))
    attempt(name, sample[:start] + put + sample[start + cut :])


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
def test_the_fuzzers_first_inputs_are_read_or_refused(name):
    for _, text in zip(range(25), cases(name, seed=0), strict=False):
        attempt(name, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [("times_of_day", "on frıday at ſix"), ("times_of_day", "Aprıl 3, in the mornıng"), ("arithmetic", "1if x else 2")],
)
def test_what_is_easily_misread_is_read_or_refused(name, text, recwarn):
    attempt(name, text)
    assert not recwarn.list
