"""The model operator, and what is kept from it."""

import json
import re
from dataclasses import replace

import pytest

import townsfolk as tf
from tests.market.games import play
from tests.support.actor import act
from tests.support.runs import model_run
from tests.support.server import Server, completion, prompt_of, purpose_of
from townsfolk.agents.rules.mind import RuleMind
from townsfolk.agents.simple import RandomPlayer
from townsfolk.memory.notebook import Notebook
from townsfolk.runs.in_memory import offline_players, run_in_memory
from townsfolk.runs.scenarios import Options, resolve
from townsfolk.sim.events import EVERYONE
from townsfolk.testing import audit
from townsfolk.worlds.market import world as market
from townsfolk.worlds.market.vending.judge.rules import VendingJudge


class Scribe:
    """Plays by rule, writes a great deal, and keeps the prompts that a model would have been sent."""

    needs_io = False

    def __init__(self, mind, prompts, wordy):
        self.mind, self.prompts, self.wordy = mind, prompts, wordy

    async def answer(self, question, turn):
        prompt, day = self.mind.prompt(question), turn.tick // 288 + 1
        self.prompts[question.purpose, turn.seat, day] = f"{prompt.system}\n\n{prompt.user}"
        answer = await RuleMind(market.WORLD.rules).answer(question, turn)
        if self.wordy and question.purpose in ("chores", "price"):
            text = f"On day {day} I had much to consider. " * (1 + day // 30)
            jottings = {"notes": [{"title": f"day {day}", "text": text}], "reminders": [{"in_days": 3, "text": text}]}
            return type(answer)(**dict(answer) | jottings | {"thought": text, "look_up": "suppliers"})
        return answer


def prompts_of(name, settings, wordy=False):
    _, world, scenario = resolve(name, Options(settings))
    prompts = {}
    factory = offline_players(world, scenario, "model:scribe", lambda mind: Scribe(mind, prompts, wordy))
    run_in_memory(world, scenario, 0, {seat: factory.player(seat) for seat in scenario.all_seats})
    return prompts


@pytest.mark.parametrize(
    ("settings", "wordy"), [({}, False), ({}, True), ({"strategies": "idle", "money.fee": 0}, False)]
)
@pytest.mark.slow
def test_the_prompt_on_day_300_is_no_larger_than_on_day_30(settings, wordy):
    prompts = prompts_of("vending", settings | {"days": 302}, wordy)
    for purpose, early, late in (("chores", 30, 300), ("week", 29, 302)):
        assert len(prompts[purpose, "Ada", late]) <= 1.1 * len(prompts[purpose, "Ada", early])


def test_the_prompts_read_as_they_should(golden):
    arena = prompts_of("arena", {"days": 15, "briefs.Cleo": "Keep on good terms with the others."}, wordy=True)
    golden("prompts/market-chores.txt", arena["chores", "Cleo", 15])
    duopoly = prompts_of("duopoly", {"days": 8, "strategies": "cartel"})
    golden("prompts/market-price.txt", duopoly["price", "Ada", 4])
    golden("prompts/market-week.txt", duopoly["week", "Ada", 8])


def test_a_model_gets_back_its_notes_reminders_plan_reflections_and_what_it_looks_up():
    script = {
        1: {
            "search": ["Cola"],
            "thought": "The zebra is my mascot.",
            "notes": [{"title": "Aim", "text": "Sell cola."}],
        },
        2: {"reminders": [{"in_days": 40, "text": "Polish the glass."}], "notes": [{"title": "Old", "text": "Gone."}]},
        3: {"notes": [{"title": "old", "text": ""}]},
        44: {"look_up": "zebra mascot"},
    }

    def operator(body, _):
        prompt = prompt_of(body)
        day = int(match[1]) if (match := re.search(r"It is day (\d+)", prompt)) else 0
        answers = {
            "chores": {"thought": f"A quiet day, number {day}."} | script.get(day, {}),
            "week": {"plan": f"Wait, from day {day}."},
        }
        return completion(json.dumps(answers.get(purpose_of(body)) or act(prompt)))

    with Server(operator) as server:
        run = model_run(server, "vending", {"days": 45, "memory.relevance_weight": 3})
    days = dict(enumerate(server.prompts("chores"), 1))
    assert "Your notes:\n- aim: Sell cola.\n\n" in days[45]
    assert [day for day in days if "reminded today:\n- Polish the glass." in days[day]] == [42]
    assert "Your plan for the week: Wait, from day 43." in days[45]
    assert ("zebra" in days[44], "zebra" in days[45], "I notice pattern" in days[45]) == (False, True, True)
    assert (len(server.prompts("week")), len(server.prompts("reflection")), run.summary()["fallbacks"]) == (7, 6, 0)


def test_a_model_sees_what_a_rival_charged_before_a_recent_change():
    prompt = prompts_of("arena", {"operators": 2, "days": 10, "strategies": "cartel"})["chores", "Ada", 10]
    assert re.search(r"- Bram: .*\$\d\.\d\d \(\$\d\.\d\d before day [789]\)", prompt)


def test_a_note_that_is_struck_out_makes_room_for_one_written_in_the_same_answer():
    notebook = Notebook(dict.fromkeys("abcdef", "Old."))
    assert notebook.write({"g": "New.", "b": "Old.", "f": ""}) == ["Note on g: New."]
    assert sorted(notebook.notes) == list("abcdeg")


def test_a_notebook_stays_small():
    notebook = Notebook()
    for number in range(50):
        notebook.write({f"Note {number}": "Text."})
        notebook.write({"Kept": "Written again and again."})
        notebook.remind(100 - number, "Look.")
    assert (len(notebook.notes), "kept" in notebook.notes, notebook.reminders[-1]) == (6, True, (56, "Look."))


def test_a_models_output_can_be_charged_for():
    with Server(lambda *_: completion(json.dumps({"thought": "Hm. " * 200}))) as server:
        settings = {"days": 3, "money.token_price": 100, "agent.planning": False}
        run = model_run(server, "vending", settings)
    assert round(100 * run.metrics["balance"]) == 49_400 - run.calls.output_tokens.sum() // 100 < 49_400
    assert tf.verify(run.path).digest == run.digest


def test_a_model_that_takes_over_late_has_the_books_and_can_hand_back():
    run = tf.run("vending", settings={"days": 30})
    with Server(lambda *_: completion('{"collect": true, "plan": "Go on."}')) as server:
        options = {"base_url": server.url, "settings": {"agent.reflection": False, "minds.importance": "rules"}}
        forked = run.fork(at="day 20", seats={"Ada": "model:actor"}, **options)
    assert re.search(r"Machine: A\d \d+ .*Suppliers:.*\$", server.prompts("chores")[0], re.DOTALL)
    assert forked.fork(at="day 24", seats={"Ada": "rules"}).metrics["balance"] > 0


def test_random_operators_get_as_far_as_selling_something():
    assert play("vending", {"days": 150}, players={"Ada": RandomPlayer()}).metrics["revenue"] > 0


@pytest.mark.parametrize("kind", ["mail", "position", "dealt", "posted"])
def test_the_audit_catches_a_judge_that_shows_everyone_mail_books_or_constants(kind, monkeypatch):
    class Loud(VendingJudge):
        def tell(self, event, *, to):
            super().tell(event, to=EVERYONE if event.kind == kind else to)

    monkeypatch.setattr(market, "WORLD", replace(market.WORLD, judge=Loud))
    leaks = audit("arena", seeds=1, redeals=4, settings={"days": 10}).leaks
    assert f"the event {kind}" in leaks[0]
