from typing import get_args

import pytest

from townsfolk.worlds.werewolf.actions import Claim
from townsfolk.worlds.werewolf.events import Opened
from townsfolk.worlds.werewolf.settings import ROLES, Rules


def opening(roles=ROLES, **rules):
    return Opened(seats=("Al", "Bo"), roles=[(role, 1) for role in roles], rules=Rules(**rules)).describe()


@pytest.mark.parametrize("rule", Rules.model_fields)
def test_the_opening_reads_differently_for_every_value_of_every_rule(rule):
    kind = Rules.model_fields[rule].annotation
    values = {bool: (True, False), int: (1, 2)}.get(kind) or get_args(kind)
    assert len({opening(**{rule: value}) for value in values}) == len(values) > 1


def test_the_opening_says_nothing_of_a_role_that_is_not_in_the_game():
    text = opening(("werewolf", "guard", "villager"), guard_and_antidote="kills")
    assert [word for word in ("guard", "seer", "witch", "antidote", "hunter", "medium") if word in text] == ["guard"]


def test_a_claim_of_a_role_is_good_english():
    claims = [Claim(player="Al", says=role).describe() for role in ("villager", "possessed")]
    assert claims == ["Al is a villager", "Al is the possessed"]
