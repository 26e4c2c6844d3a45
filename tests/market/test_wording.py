import pytest

from tests.societies.games import play
from tests.team.games import told
from townsfolk.worlds.market.vending.events import Opened


@pytest.fixture(scope="module")
def terms():
    return told(play("arena", days=1), Opened)[0]


@pytest.mark.parametrize("name", Opened.model_fields)
def test_the_terms_in_words_leave_none_of_them_out(name, terms):
    value = getattr(terms, name)
    other = value[1:] if isinstance(value, tuple) else not value if isinstance(value, bool) else value + 1
    assert terms.model_copy(update={name: other}).describe() != terms.describe()
