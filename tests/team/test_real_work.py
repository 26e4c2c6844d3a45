"""Real tasks: exact files, the user's seat, sending work back, a lead's parts, mounted folders and the export."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.runs import model_run
from tests.support.server import Server, completion, prompt_of
from tests.support.tools import needs_mcp, needs_sandbox, take_tools_away
from tests.team.games import Scripted, answer, letters, own, play, read, rulings, told, write
from tests.tools.test_mcp import COMMAND
from townsfolk.files.folders import read_folder, write_folder
from townsfolk.worlds.team import events
from townsfolk.worlds.team.judge.tasks.translating import _formatting_fault
from townsfolk.worlds.team.metrics import headline

PROGRAM = 'import sys\n\n\ndef double(n):\n\treturn  n + 2   # "é"\n\n\nprint(double(int(sys.argv[1])))\n'
STAGES = {"Writer": {"parts": ["code"]}, "Reviewer": {"parts": ["review"]}}
PARTS = {"code": {"text": "Write it."}, "review": {"text": "Judge it.", "needs": ["code"]}}


def send_back(part, reason="It is wrong."):
    return {"send_back": [{"faulty_part": part, "reason": reason}]}


def replying(*replies):
    return Server(lambda body, _, left=list(replies): completion(json.dumps(left.pop(0))))


@needs_sandbox
def test_code_is_run_sent_back_mended_checked_and_exported_exactly_and_verifies_with_no_sandbox(cli, monkeypatch):
    try_it = {"run": [{"command": "python double.py 5 | tee out.txt; ls checker"}]}
    mend = {"edit": [{"path": "/shared/double.py", "old": "n + 2", "new": "n * 2"}]}
    turns = [write("/shared/double.py", PROGRAM) | answer(code="double.py"), try_it, send_back("code", "5 gives 7.")]
    turns += [mend | {"delete": [{"path": "/shared/out.txt"}]} | read("/shared/out.txt"), answer(code="double.py")]
    turns += [answer(review="Good:\n  ship it")]
    parts = PARTS | {"code": {"text": "Write it.", "check": "sh checker/accept.sh"}}
    settings = {"task": "Double it.", "pattern": "pipeline", "roles": STAGES, "parts": parts, "checks": False}
    settings |= {"run_code": True, "files": {"/checker/accept.sh": 'test "$(python double.py 5)" = 10'}}
    with replying(*turns) as server:
        run = model_run(server, "team", settings)
    prompts = list(map(prompt_of, server.requests))
    assert (json.dumps(PROGRAM, ensure_ascii=False) in prompts[3], "5 gives 7." in prompts[3]) == (True, True)
    assert not any("accept.sh" in each for each in prompts)
    assert (run.metrics["score"], run.metrics["rejected"]) == (1, 0)

    cli("export", run.path, "files", "--out", "out")
    assert read_folder(Path("out")) == {
        "answers/code.txt": "double.py",
        "answers/review.txt": "Good:\n  ship it",
        "shared/double.py": PROGRAM.replace("+", "*"),
        "shared/out.txt": "7\n",
    }
    assert subprocess.check_output([sys.executable, "out/shared/double.py", "21"]).strip() == b"42"
    with pytest.raises(tf.BadInput, match="already exists"):
        run.export("files", "out")
    take_tools_away(monkeypatch)
    assert tf.verify(run.path).digest == run.digest


@needs_mcp
@pytest.mark.slow
def test_a_role_is_told_its_mcp_servers_tools_and_can_call_no_other_server():
    calls = [{"server": each, "tool": "add", "arguments": '{"note": "a\\n b"}'} for each in ("jotter", "other")]
    settings = {"task": "Note it.", "pattern": "callin", "roles.Ann.tools": ["jotter"]}
    settings["mcp"] = {"jotter": {"command": COMMAND}, "other": {"command": "never-started"}}
    with replying({"mcp": calls}, answer(answer="Noted.")) as server:
        model_run(server, "team", settings, allow=[COMMAND])
    first, second = map(prompt_of, server.requests)
    assert ("Adds a note" in first, '"a\\n b"\n' in second, "server is not among" in second) == (True, True, True)


@pytest.mark.parametrize("pattern", ["pipeline", "review", "manager"])
def test_work_that_is_sent_back_and_never_mended_is_not_handed_in(pattern):
    def delegate(name, part):
        return {"assignments": [{"teammate": name, "parts": [part]}]}

    players = {"Writer": Scripted(answer(code="bad")), "Reviewer": Scripted(*[send_back("code")] * 3)}
    players["Lead"] = Scripted(*[delegate("Writer", "code"), delegate("Reviewer", "review")] * 2)
    roles = {"Lead": {}} | STAGES if pattern == "manager" else STAGES
    if pattern == "pipeline":
        players["Writer"].turns *= 2
    game = play(players=players, pattern=pattern, roles=roles, parts=PARTS, rounds=1, **own())
    assert (told(game, events.HandedIn)[0].findings, game.metrics["score"]) == ((), None)
    assert "sent back and never mended" in headline(game.metrics)


def test_in_a_pipeline_with_one_part_each_stage_sees_the_last_ones_answer_and_can_send_it_back():
    players = {
        "Ada": Scripted(answer(answer="bad"), answer(answer="good")),
        "Bram": Scripted(send_back("answer"), {"words": "Fine."}),
    }
    game = play(players=players, pattern="pipeline", size=2, **own())
    assert [each.body.answers for each in told(game, events.Envelope, "Bram") if each.purpose == "task"] == [
        {"answer": "bad"},
        {"answer": "good"},
    ]
    assert (rulings(game), told(game, events.HandedIn)[0].findings[0].answer) == (["Rolled back to: Ada."], "good")


def test_a_manager_splits_a_task_and_puts_the_parts_together_once_one_is_mended():
    parts = [{"name": "the name", "text": "Name it."}, {"name": "logo", "text": "Draw it.", "needs": ["the name"]}]
    given = [{"assignments": [{"teammate": "Bram", "parts": [each]}]} for each in ("the_name", "logo", "logo")]
    players = {
        "Ada": Scripted({"parts": parts}, *given[:2], send_back("logo"), given[2], answer(answer="Rye, a loaf")),
        "Bram": Scripted(answer(the_name="Rye"), answer(logo="done"), answer(logo="done")),
    }
    game = play(players=players, size=2, **own())
    jobs = [each.body for each in told(game, events.Envelope, "Bram")]
    assert [(each.parts, each.answers, len(each.faults)) for each in jobs] == [
        (("the_name",), {}, 0),
        (("logo",), {"the_name": "Rye"}, 0),
        (("logo",), {"the_name": "Rye"}, 1),
    ]
    assert {each.part: each.answer for each in told(game, events.HandedIn)[0].findings}["answer"] == "Rye, a loaf"
    assert game.metrics["rejected"] == 0


def test_work_is_handed_back_when_the_progress_is_in_words():
    players = {
        "Ada": Scripted({"words": "We need a figure."}, {"choice": "Bram"}, answer(answer="7"), {"choice": "finish"}),
        "Bram": Scripted({"words": "It is 7."}, {"choice": "Ada"}),
    }
    game = play(players=players, pattern="handoff", size=2, **own())
    assert letters(game, "task") == [("Ada", "Bram"), ("Bram", "Ada")]


def test_the_user_answers_the_question_from_a_brief_that_nobody_else_is_told():
    asking = {"ask_user": [{"question": "What colour should the door be?"}, {"question": "Any budget?"}]}
    brief = "The door is to be green. The roof is to be slate."
    game = play(players={"Ada": Scripted(asking)}, pattern="single", rounds=1, user=brief, **own())
    answers = [each.words for each in told(game, events.Said, "Ada") if each.actor == "User"]
    assert answers == ["The door is to be green.", "I do not know."]
    assert not [each for each in game.transcript.events if "Ada" in each.audience and "slate" in each.event.describe()]
    alone = play(pattern="single", rounds=1, **own())
    assert "ask_user" not in dict(told(alone, events.Appointed, "Ada")[0].tools)


def test_the_users_answer_keeps_its_lines():
    players = {"Ada": Scripted({"ask_user": [{"question": "Which rows?"}]}), "User": Scripted({"words": "a,1\nb,2"})}
    game = play(players=players, pattern="single", rounds=1, user="Two rows.", **own())
    assert told(game, events.Said, "Ada")[-1].describe() == 'User to Ada: "a,1\\nb,2"'


def test_an_answer_over_the_limit_is_objected_to_and_a_task_with_no_check_has_no_score():
    player = Scripted(answer(answer="Much too long"), answer(answer="Short"))
    game = play(players={"Ada": player}, pattern="single", **own(limit=5))
    assert [[fault.reason for fault in each.faults] for each in told(game, events.Checked)] == [
        ["it has 13 characters"],
        [],
    ]
    assert game.metrics["score"] is None


PAGE = (
    "# Use\n\nRun **`go`**, or [ask](faq.md#why).\n\n- One\n  - Two\n\n```sh\ngo  --fast\n```\n\n| A |\n|---|\n| B |\n"
)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("Run **`go`**, or [ask](faq.md#why).", "[Frag](faq.md#warum),\noder starte **`go`**.", None),
        ("# Use", "## Nutzung", "<h1>"),
        ("`go`", "`geh`", "`geh`"),
        ("faq.md", "fragen.md", "fragen.md"),
        ("  - Two", "- Zwei", "<ul>"),
        ("go  --fast", "go --schnell", "--schnell"),
        ("| B |\n", "", "<tbody>"),
    ],
)
def test_a_translation_may_change_the_prose_of_a_page_and_nothing_else(old, new, fault):
    found = _formatting_fault(PAGE, PAGE.replace(old, new))
    assert fault in found if fault else found is None


def test_a_page_whose_formatting_is_broken_goes_out_again():
    page = {"answers": [{"part": "a/b.md", "answer": "Done."}]}
    turns = [write("/shared/glossary.md", "use: Nutzung"), answer(glossary="Done.")]
    turns += [write("/shared/translation/a/b.md", "Nutzung"), page]
    turns += [write("/shared/translation/a/b.md", PAGE.replace("Use", "Nutzung")), page, answer(proofreading="Fine.")]
    settings = {"task": "markdown", "problem": {"into": "German"}, "mount": {"a/b.md": PAGE, "c.txt": "No page."}}
    game = play(players={"Bram": Scripted(*turns)}, size=2, **settings)
    assert [len(each.faults) for each in told(game, events.Checked)] == [0, 1, 0, 0]
    assert [game.metrics[each] for each in ("score", "pages", "whole_pages")] == [None, 1, 1]


def test_a_mounted_folder_is_kept_in_the_run_without_its_hidden_files_links_and_pictures():
    write_folder(Path("docs"), {"a b/é.md": "  x\n", ".env": "KEY=1", ".git/config": "x"}, force=False)
    Path("secret").write_text("KEY=2")
    Path("docs/link.md").symlink_to(Path("secret").resolve())
    Path("docs/logo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0")
    with pytest.warns(UserWarning, match="link.md, logo.png"):
        run = tf.run("team", settings={"mount": "docs"})
    assert run.methods["scenario"]["mount"] == {"a b/é.md": "  x\n"}


@pytest.mark.parametrize("path", ["../a", "/tmp/a", "a/../../b", "c:a", "link/a"])
def test_an_export_never_leaves_its_folder(path):
    Path("out").mkdir()
    Path("out/link").symlink_to(Path.cwd())
    with pytest.raises(tf.BadInput, match="cannot be written inside"):
        write_folder(Path("out"), {"fine": "x", path: "x"}, force=True)
    assert not Path("out/fine").exists()


def test_a_stopped_team_is_summed_up_as_having_handed_nothing_in():
    with tf.simulation("team") as model:
        model.step()
        assert headline(model.metrics) == "The team has handed nothing in yet, after 0 messages."
