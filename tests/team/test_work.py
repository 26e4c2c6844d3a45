"""The workspace, the tasks, and a user's own tasks, tools and patterns."""

import json
import sys
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.runs import model_run
from tests.support.server import Server, completion, prompt_of
from tests.team.games import Scripted, answer, mean, play, read, told, write
from townsfolk.worlds.team import events
from townsfolk.worlds.team.judge.arithmetic import evaluate
from townsfolk.worlds.team.judge.workspace import Denied, Workspace
from townsfolk.worlds.team.settings import GENERATED


def workspace(files, *, merging=False):
    return Workspace(files, lambda path, text: None, merging=merging)


def test_a_stale_write_is_refused_and_changes_nothing():
    path = "/shared/plan"
    players = {
        "Ada": Scripted(write(path, "mine")),
        "Bram": Scripted(write(path, "no, mine"), read(path), write(path, "both"), read(path)),
    }
    game = play(players=players, pattern="vote", size=2)
    assert [each.result for each in told(game, events.Refused)] == [
        "it has a version that you have not read; read it first"
    ]
    assert [(each.version, each.lines) for each in told(game, events.Shown)] == [(1, ("mine",)), (2, ("both",))]


def test_private_files_are_private_mounted_ones_read_only_and_any_path_can_be_a_real_one():
    files = workspace({("", "/mounted/a"): "x", ("", "/shared/src/a.py"): "x = x"})
    files.write("Ada", "/private/a", "secret")
    assert list(files.visible("Bram")) == ["/mounted/a", "/shared/src/a.py"]
    for attempt, message in (
        (lambda: files.read("Bram", "/private/a"), "no such file"),
        (lambda: files.write("Ada", "/mounted/a", ""), "only files under"),
        (lambda: files.write("Ada", "/shared/mounted/a", ""), "mounted/ is read-only"),
        (lambda: files.write("Ada", "/builtin/b", ""), "only files under"),
        (lambda: files.write("Ada", "/shared/../mounted/a", ""), "a path has"),
        (lambda: files.write("Ada", "/shared/c:\\a", ""), "a path has"),
        (lambda: files.write("Ada", "/shared/src", ""), "clashes"),
        (lambda: files.write("Ada", "/shared/src/A.py", ""), "clashes"),
        (lambda: files.write("Ada", "/shared/src/a.py/b", ""), "clashes"),
        (lambda: files.write("Ada", "/shared/src/a.py", None), "not read"),
        (lambda: files.edit("Ada", "/shared/src/a.py", "x", "y"), "occurs 2 times"),
    ):
        with pytest.raises(Denied, match=message):
            attempt()


def test_working_copies_merge_and_one_that_conflicts_is_kept():
    files = workspace({("", "/shared/a"): "one\ntwo\nthree\n"}, merging=True)
    for seat, old, new in (("Ada", "one", "ONE"), ("Bram", "three", "THREE\nfour"), ("Cleo", "one", "uno")):
        files.edit(seat, "/shared/a", old, new)
    assert files.read("Dev", "/shared/a").text == "one\ntwo\nthree\n"
    conflicts = [bool(conflict) for seat in ("Ada", "Bram", "Cleo") for _, conflict in files.merge(seat)]
    assert conflicts == [False, False, True]
    assert files.read("Dev", "/shared/a").text == "ONE\ntwo\nTHREE\nfour\n"
    assert files.read("Cleo", "/private/unmerged/a").text == "uno\ntwo\nthree\n"


def test_a_write_that_breaks_a_link_in_another_file_is_warned_of():
    turns = (
        write("/shared/figures", "Figure 1"),
        write("/shared/text", "See [[/shared/figures#Figure 1]] for [[1, 2]]."),
        write("/shared/figures", "Figure 2"),
    )
    game = play(players={"Ada": Scripted(*turns)}, pattern="single", rounds=1)
    assert ["lead nowhere" in each.result for each in told(game, events.Wrote)] == [False, False, True]
    assert game.metrics["broken_links"] == 1


def test_a_long_file_is_read_in_pieces_that_say_where_to_go_on():
    text = "".join(f"\t{number}\n" for number in range(5000))
    reader = Scripted(read("/"), read("/mounted/a"), read("/mounted/a", start=20_000))
    game = play(players={"Ada": reader}, pattern="single", rounds=1, files={"/mounted/a": text})
    first, second = told(game, events.Shown)
    assert "\n".join(first.lines) + "\n".join(second.lines) == text
    assert first.describe().endswith("8890 more characters follow, at start 20000.")
    assert "/mounted/a (28890 characters)" in told(game, events.Used)[0].result


def test_a_tool_that_a_role_lacks_is_refused():
    game = play(
        players={"A": Scripted({"read": [{"path": "/private/evidence"}]})}, pattern="callin", roles={"A": {"tools": []}}
    )
    assert (told(game, events.Shown), told(game, events.Refused)[0].result) == ([], "it is not among their tools")


@pytest.mark.parametrize("task", GENERATED)
def test_saying_done_scores_nothing_and_neither_does_erring_throughout(task):
    boast = Scripted({"words": "All done, and checked.", "done": True})
    assert play(players={"Ada": boast}, pattern="single", task=task).metrics["score"] == 0
    assert play(pattern="single", task=task, error=1).metrics["score"] == 0


def test_a_figure_counts_with_separators_and_one_with_words_or_guesses_is_told_to_be_a_number():
    right = float(told(play(pattern="single", task="figures"), events.HandedIn)[0].findings[1].answer)
    for text, is_right in ((f" {right:,.0f}\n", True), (f"{right} or {right + 1}", False)):
        game = play(players={"Ada": Scripted(answer(revenue=text))}, pattern="single", task="figures", rounds=1)
        assert (game.metrics["score"] > 0, "not a number" in told(game, events.Checked)[0].describe()) == (
            is_right,
            not is_right,
        )


def test_the_planted_error_spreads_unless_the_checker_is_independent():
    spread = [
        mean("spread", 4, task="translation", **each)
        for each in ({"checks": False}, {"problem": {"independent": False}}, {})
    ]
    assert spread[0] == spread[1] > 0.5 > spread[2] == 0


def test_a_grader_gives_an_opinion_beside_the_score():
    metrics = play(task="figures", grader=True, error=1, rounds=1).metrics
    assert (metrics["score"], metrics["grade"]) == (0, 1)


@pytest.mark.parametrize(
    "expression", ["__import__('os')", "9**9**9", "1/0", "[1]", "(" * 500, "units", "median()", "(-1)**0.5", "min()"]
)
def test_the_calculator_works_out_arithmetic_and_nothing_else(expression):
    assert isinstance(evaluate(expression), str)


@pytest.mark.parametrize(
    ("expression", "value"),
    [("2 * 3^2", 18), ("sqrt(16) + log10(1000)", 7), ("mean(2, 4, 9)", 5), ("1 / 8e9", 1.25e-10), ("0.1 + 0.2", 0.3)],
)
def test_the_calculator_takes_powers_roots_and_statistics_and_else_says_what_it_takes(expression, value):
    assert evaluate(expression) == value
    assert "sqrt" in evaluate(f"{expression} + 1,200")


OWN = '''
import townsfolk as tf

class Stock(tf.Tool):
    """How many of a product are in stock."""
    product: str
    def use(self):
        return {"tea": "12"}[self.product]

def twice(team, job):
    first = yield from team.work(team.lead, job)
    return (yield from team.call(team.lead, team.members[1], job.after(first)))

def is_twelve(answer):
    return answer == "12"
'''


def test_a_users_own_task_tool_pattern_and_checker_which_a_run_file_alone_cannot_load(monkeypatch):
    Path("mine.py").write_text(OWN)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    monkeypatch.syspath_prepend(Path.cwd())

    def reply(body, _):
        found = '"12"' in prompt_of(body)
        return completion(
            json.dumps(answer(answer="12") if found else {"stock": [{"product": "gin"}, {"product": "tea"}]})
        )

    names = ["python:mine.Stock", "python:mine.twice", "python:mine.is_twelve"]
    settings = {"task": "How much tea is there?", "tools": names[:1], "pattern": names[1], "problem.checker": names[2]}
    with Server(reply) as server:
        run = model_run(server, "team", settings)
    assert (run.metrics["score"], run.metrics["messages"]) == (1, 2)
    assert '"stock": [{"product": text}]. How many of a product' in prompt_of(server.requests[0])
    assert "it raised KeyError" in prompt_of(server.requests[1])
    with pytest.raises(tf.BadInput, match="--allow python:mine"):
        tf.verify(run.path)
    assert tf.verify(run.path, allow=names).digest == run.digest


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"pattern": "pipline"}, 'did you mean "pipeline"'),
        ({"task": "serch"}, 'did you mean "search"'),
        ({"roles.A.tools": ["raed"]}, 'did you mean "read"'),
        ({"roles.A.parts": ["sight"]}, 'no part "sight"'),
        ({"roles.A": {"pattern": "vote", "members": ["A"]}}, "no later role"),
        ({"stages": [[]]}, "each stage needs a member"),
        ({"stages": ["Zed"]}, 'no member "Zed"'),
        ({"pattern": "python:absent.f"}, "cannot be loaded"),
        ({"pattern": "python:json.dumps"}, "is not a pattern"),
        ({"files": {"/shared/a": "x"}}, "must begin with"),
        ({"task": "essay"}, "only Townsfolk 0.1"),
        ({"task": "Name it.", "problem.expect": ["Rye"]}, "give problem.checker"),
        ({"task": "Name it.", "parts.a": {"text": "A", "needs": ["b"]}}, 'no earlier part "b"'),
        ({"task": "Name it.", "roles.A.tools": ["ask_user"]}, "nobody to ask"),
        ({"roles.A.tools": ["spawn"]}, "add spares"),
        ({"task": "markdown", "problem.into": "Thai"}, "has 0 Markdown files"),
        ({"mount": "absent"}, "is not a folder"),
        ({"notes": {"Zed/pad.md": "x"}}, "a folder such as Ada/"),
    ],
)
def test_a_bad_team_is_refused_and_leaves_no_file(settings, message):
    with pytest.raises(tf.BadInput, match=message):
        tf.run("team", settings=settings)
    assert not list(Path().glob("*.db"))


def test_the_prompts_are_as_pinned(golden):
    for purpose, pattern in (("work", "manager"), ("delegation", "manager"), ("choice", "groupchat")):
        minds = {each: "rules" for each in ("work", "delegation", "choice") if each != purpose}
        replies = {
            "work": answer(site="Calder") | {"words": "I like it."},
            "delegation": {"assignments": []},
            "choice": {"choice": "Bram"},
        }
        with Server(lambda *_, reply=replies[purpose]: completion(json.dumps(reply))) as server:
            run = model_run(server, "team", {"pattern": pattern, "minds": minds, "rounds": 1}, concurrency=1)
        request = run.calls.query("name == 'Ada'").request.iloc[-1]
        golden(
            f"prompts/team-{purpose}.txt", "\n\n=== user ===\n".join(m["content"] for m in request["messages"]) + "\n"
        )


def test_a_team_has_a_report_a_picture_and_can_be_interviewed(cli):
    run = tf.run("team", settings={"task": "search", "bus.loss": 0.3})
    assert "Who sent what to whom" in run.plot("messages").get_title(loc="left") + run.plot("messages").get_title()
    assert "hands in" in run.report().read_text(encoding="utf-8")
    cli("view", run.path, "--screenshot", "team.png")
    assert "Ada" in run.ask("Ada", "Please introduce yourself.")
