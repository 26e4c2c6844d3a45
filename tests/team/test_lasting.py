"""Long-lived members: notes, skills, molting, workers, hired teammates and mail."""

import json
import re
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.runs import model_run
from tests.support.server import Server, completion, prompt_of
from tests.team.games import Scripted, answer, letters, own, play, read, told, write
from townsfolk.files.folders import read_folder, write_folder
from townsfolk.testing import check_world
from townsfolk.worlds.team import events

PAGES = {f"/mounted/{number}": f"Page {number}. " + "Filler. " * 150 for number in range(3)}
ALONE = {"task": "Read the pages.", "pattern": "single", "rounds": 1}


def converse(settings, *replies):
    left = list(replies)
    with Server(lambda *_: completion(json.dumps(left.pop(0)))) as server:
        run = model_run(server, "team", settings)
    assert not left
    return run, list(map(prompt_of, server.requests))


def mail(to, words):
    return {"mail": [{"teammate": to, "words": words}]}


def test_what_is_new_at_a_molt_stays_in_the_context_and_the_next_molt_sees_the_last_summary():
    turns = [read("/mounted/0"), read("/mounted/1"), {"summary": "First."}, read("/mounted/2"), {"summary": "Second."}]
    run, prompts = converse(ALONE | {"files": PAGES, "agent.context_characters": 1000}, *turns, answer(answer="A"))
    shown = [" ".join(sorted(re.findall(r"Page \d|First|Second", each))) for each in prompts]
    assert shown == ["", "Page 0", "Page 0 Page 1", "First Page 1", "First Page 1 Page 2", "Page 2 Second"]
    assert tf.verify(run.path).digest == run.digest


def test_notes_and_skills_are_listed_opened_exported_and_there_in_the_next_run():
    write_folder(Path("home"), {"skills/tea.md": "How to make tea\nWarm the pot.", "Bram/pad.md": "Mine."}, force=False)
    keep = {"write_notes": [{"name": "pad.md", "text": "The code is\n  4711."}], "open_notes": ["skills/tea.md"]}
    settings = {"task": "Make tea.", "pattern": "callin", "size": 2, "rounds": 1}
    run, prompts = converse(settings | {"notes": "home"}, keep, answer(answer="Tea"))
    assert [("How to make tea" in each, "Warm the pot" in each, "Mine." in each) for each in prompts] == [
        (True, False, False),
        (True, True, False),
    ]
    run.export("files", "out")
    assert read_folder(Path("out/notes")) == read_folder(Path("home")) | {"Ada/pad.md": "The code is\n  4711."}
    _, (prompt,) = converse(settings | {"notes": "out/notes"}, answer(answer="Tea"))
    assert '"pad.md": "The code is\\n  4711."' in prompt


def test_writing_to_a_closed_note_adds_to_it_and_never_makes_it_too_long_for_the_next_run():
    notes = {f"Ada/{name}": "Old." for name in ("closed", "open", "full")}
    texts = {"closed": "New.", "open": "New.", "full": "x" * 10_000}
    writing = {"write_notes": [{"name": name, "text": text} for name, text in texts.items()], "done": False}
    run, prompts = converse(ALONE | {"notes": notes}, {"open_notes": ["open"]}, writing, answer(answer="A"))
    kept = dict(run.table("files").values)
    assert [kept[f"notes/Ada/{name}"] for name in texts] == ["Old.\nNew.", "New.", "Old."]
    assert "too long to add to" in prompts[-1]


@pytest.mark.slow
def test_any_worlds_agents_can_keep_notes_and_molt_and_are_resumed_with_both():
    settings = {"days": 0.4, "agent": {"add": ["notes", "Molting"], "context_characters": 1000}}
    settings["notes"] = {"skills/tea.md": "How to make tea"}
    assert check_world("town-small", redeals=2, settings=settings) is None
    states = tf.run("town-small", settings=settings).table("states")
    assert states.query("part == 'molting' and field == 'molts'").value.max() >= 2


def test_a_worker_has_only_the_tools_it_is_given_and_the_next_in_its_seat_starts_clean():
    def spawn(task, *tools):
        return {"spawn": [{"task": task, "tools": tools}]}

    turns = [spawn("Count.", "spawn"), spawn("Count.", "read"), read("/mounted/0"), {"words": "150 fillers."}]
    turns += [spawn("Rest."), {"words": "Rested."}, answer(answer="150")]
    _, prompts = converse(ALONE | {"pattern": "callin", "files": PAGES, "spares": 1, "agent.add": "notes"}, *turns)
    assert "a worker's tools can be: write, read, calculate." in prompts[1]
    assert ['- "read"' in prompts[2], '- "write"' in prompts[2], '- "read"' in prompts[5]] == [True, False, False]
    assert ["Page 0." in each for each in prompts] == [False, False, False, True, False, False, False]
    assert ("150 fillers." in prompts[-1], "pad.md" in prompts[-1], "pad.md" in prompts[2]) == (True, True, False)


def test_the_next_worker_in_a_seat_has_neither_the_private_files_of_the_last_nor_its_leave_to_overwrite():
    spawn = {"spawn": [{"task": "Go.", "tools": ["read", "write"]}]}
    first = {"write": [{"path": path, "text": "Mine."} for path in ("/private/a", "/shared/a")], "words": "Done."}
    players = {"Ada": Scripted(spawn, spawn), "Helper 1": Scripted(first, read("/private/a") | write("/shared/a", ""))}
    game = play(players=players, pattern="callin", size=2, rounds=1, spares=1, **own())
    assert [each.given for each in told(game, events.Refused)] == ["/shared/a", "/private/a"]


def test_a_helper_that_has_molted_is_still_shown_what_it_was_asked():
    turns = [{"call_in": [{"teammate": "Bram", "task": "Count the fillers."}]}, read("/mounted/0"), read("/mounted/1")]
    turns += [{"summary": "I read."}, {"words": "300."}, answer(answer="300")]
    _, prompts = converse(ALONE | {"pattern": "callin", "files": PAGES, "agent.context_characters": 1000}, *turns)
    assert ("I read." in prompts[4], "Count the fillers." in prompts[4]) == (True, True)


def test_no_name_of_a_seat_or_a_note_keeps_the_notes_from_the_next_run():
    settings = ALONE | {"task": "读这些书", "roles": {"QA: lead": {}}, "agent.add": "notes"}
    notes = [{"name": name, "text": name} for name in ("plans", "plans/monday", "PAD.md")]
    run, prompts = converse(settings, {"write_notes": notes, "done": False}, answer(answer="A"))
    assert prompts[1].count("is not written, since its name clashes") == 2
    run.export("files", "out")
    assert read_folder(Path("out/notes")) == {"QA_ lead/plans": "plans"}
    _, (prompt,) = converse(settings | {"notes": "out/notes"}, answer(answer="A"))
    assert '"plans", closed' in prompt


def test_a_hired_teammate_keeps_its_context_is_woken_by_mail_and_is_there_in_the_next_run():
    settings = ALONE | {"pattern": "callin", "spares": 2}
    turns = [{"hire": [{"role": "Bookkeeper", "task": "Note 12 eggs."}]}, {"words": "Noted."}]
    turns += [mail("Helper 2", "How many?"), {"words": "12."}, answer(answer="12")]
    run, prompts = converse(settings, *turns)
    assert ("Note 12 eggs." in prompts[3], "How many?" in prompts[3]) == (True, True)
    run.export("files", "out")
    _, prompts = converse(settings | {"notes": "out/notes"}, *turns[2:])
    assert "Helper 2 (tools: " in prompts[0]
    assert 'has hired you for this: "Bookkeeper"' in prompts[1]


def test_a_caller_works_on_while_its_helper_asks_the_user_and_waits_for_mail_with_no_turns():
    ask = {"ask_user": [{"question": "Your name?"}]}
    players = {
        "Ada": Scripted({"call_in": [{"teammate": "Bram", "task": "Ask."}], "done": False}, write("/shared/a", "")),
        "Bram": Scripted(ask, mail("Ada", "Ines") | ask, {"words": "That is all."}),
    }
    game = play(players=players, pattern="callin", size=2, rounds=1, user="My name is Ines.", user_ticks=10, **own())
    ticks = {seat: [each.tick for each in game.transcript.asks.values() if each.seat == seat] for seat in players}
    assert ticks == {"Ada": [0, 1, 2, 13, 24], "Bram": [1, 12, 23]}


def test_mail_that_comes_as_a_job_ends_still_wakes_its_receiver():
    players = {
        "Ada": Scripted({"call_in": [{"teammate": "Bram", "task": "A."}], "done": False}, mail("Bram", "And B.")),
        "Bram": Scripted({"words": "A is done."}, {"words": "B is done."}),
    }
    game = play(players=players, pattern="callin", size=2, rounds=1, **own())
    assert (letters(game, "mail"), told(game, events.Envelope, "Ada")[-1].body.notes[0].words) == (
        [("Ada", "Bram")],
        "B is done.",
    )
