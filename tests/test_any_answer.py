"""Whatever a model answers within its schema, the run goes on to its end, and repeats."""

import json

import pytest

import townsfolk as tf
from tests.support.chance import at_random
from tests.support.runs import model_run, texts
from tests.support.server import Server, completion, purpose_of
from tests.werewolf.games import EVERY_ROLE
from townsfolk.files.io import read_toml
from townsfolk.llm.settings import FallbackSettings
from townsfolk.runs.scenarios import built_in


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("town-small", {"days": 3, "start": "2025-05-12T00:00:00"}),
        ("town-small", {"days": 1, "agent.planning": False, "tick_seconds": 60}),
        ("town-small", {"days": 3, "minds": {"hours": "rules", "steps": "rules", "importance": "rules"}}),
        (
            "town-small",
            {"days": 2, "minds": {"day": "rules", "hours": "rules", "reaction": "rules"}, "seats.Jonah": "rules"},
        ),
        ("werewolf", {"roles": EVERY_ROLE, "rules.talk_rounds": 1, "seats": {"Alma": "rules", "Dev": "rules"}}),
        ("arena", {"days": 8, "seats": {"Bram": "rules", "Cleo": "rules"}, "money.token_price": 100}),
        ("duopoly", {"days": 15, "firms": 3, "strategies": "cartel", "seats.Ada": "rules"}),
    ],
)
def test_random_answers_of_the_right_form_break_nothing(scenario, settings):
    # The brake goes by the order in which replies arrive, so its share is held over the whole run.
    with Server(at_random) as server:
        run = model_run(server, scenario, settings=settings | {"fallbacks.max_share": 1})
    assert run.status == "finished"
    assert run.summary()["fallbacks"] <= FallbackSettings().max_share * (run.calls.attempt == 0).sum()
    assert tf.verify(run.path).digest == run.digest


def test_a_resident_who_knows_more_places_than_fit_in_a_prompt_can_go_to_any_that_comes_to_mind():
    file = built_in()["town"]
    known = [place["name"] for place in read_toml(file.parent / read_toml(file)["map"])["places"]]

    def morning(goal, *memories):
        """The places that the day's prompt lists, and the walks."""
        plan = json.dumps({"parts": [{"start": "07:00", "activity": "waiting", "place": goal}], "bedtime": "22:00"})
        resident = {"name": "Ann Lee", "home": "Mill Loft", "knows": known, "memories": list(memories)}
        minds = dict.fromkeys(("hours", "steps", "importance", "reaction"), "rules")
        settings = {"residents": [resident], "whispers": [], "happenings": [], "days": 0.35, "minds": minds}
        with Server(lambda body, _: purpose_of(body) == "day" and completion(plan)) as server:
            run = model_run(server, "town", settings=settings)
        return {place for place in known if f'"{place}"' in server.prompts("day")[0]}, " ".join(texts(run, "walked"))

    listed, _ = morning("Mill Loft")
    far = min(set(known) - listed)
    listed_now, walks = morning(far, f"You have business at {far}.")
    assert (len(listed), len(listed_now), far in listed_now, far in walks) == (20, 20, True, True)
