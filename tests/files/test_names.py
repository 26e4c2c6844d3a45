"""Names and speech of any kind, from a file through a run to the terminal."""

import json
import re
import sys
from pathlib import Path

import pytest

import townsfolk as tf
from townsfolk.analysis.sheets import write_jsonl
from townsfolk.cli.output import say_table

NAMES = ["李明", "Zoë Ng", "王伟", "Đặng Thị", "Ólafur"]
ACTED_ON = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")
CODES = "\x1b[31m\x9b2J\x1b]0;x\x07\u202e[/red]"


def scenario(world, names):
    Path("cast.csv").write_text("\n".join(["name", *names]), encoding="utf-8")
    listed = json.dumps(names)
    roles = "\n".join(f"roles.{json.dumps(name)} = {{}}" for name in names)
    texts = {
        "town": 'world = "town"\ncast = "cast.csv"\nstart = "2025-05-12 8am"\ndays = 0.05',
        "werewolf": f'world = "werewolf"\nnames = {listed}\nroles = {{werewolf = 1, seer = 1, villager = 3}}',
        "vending": f'world = "market"\nnames = {listed}\noperators = 5\ndays = 2',
        "duopoly": f'world = "market"\ngame = "duopoly"\nnames = {listed}\nfirms = 5\ndays = 3\nstrategies = "cartel"',
        "team": f'world = "team"\n{roles}',
    }
    Path("my game.toml").write_text(f"topic = {json.dumps('fare ' + CODES)}\n{texts[world]}", encoding="utf-8")
    return "my game.toml"


@pytest.mark.slow
@pytest.mark.parametrize("world", ["town", "werewolf", "vending", "duopoly", "team"])
def test_a_whole_run_can_have_chinese_and_accented_names(world, cli):
    summary = json.loads(cli("run", scenario(world, NAMES), "--out", "a run.db", "--json").stdout)
    assert (summary["status"], summary["seats"], summary["fallbacks"]) == ("finished", NAMES, 0)
    assert "李明" in cli("export", "a run.db", "events").stdout
    assert cli("export", "a run.db", "events", "--as", "zoe ng").stdout


@pytest.mark.slow
def test_no_command_prints_an_escape_code_from_a_name_or_a_text(cli):
    names = [f"{name}{CODES}" for name in NAMES]
    results = [
        cli("run", scenario("werewolf", names), "--out", "a.db"),
        cli("fork", "a.db", "--at", 1, "--out", "b.db", "--tell", f"Zoë=The fare{CODES} is up."),
        cli("trace", "b.db", f"fare{CODES}"),
        cli("ask", "b.db", "Zoë", f"What of the fare{CODES}?"),
        cli("export", "b.db", "events"),
        cli("export", "b.db", "memories", "--format", "csv"),
        cli("ask", "b.db", CODES, "Who?", status=2),
        cli("run", "my game.toml", "--set", f"{CODES}=1", status=2),
        cli("verify", f"{CODES}.db", status=2),
    ]
    assert "[/red]" in results[4].stdout
    assert not [found for result in results for found in ACTED_ON.findall(result.stdout + result.stderr)]


def test_json_lines_keep_control_characters_as_escapes(capsys):
    write_jsonl(["text"], [[f"李{CODES}\ud800"]], sys.stdout)
    printed = capsys.readouterr().out
    assert ("李" in printed, ACTED_ON.search(printed), json.loads(printed)) == (
        True,
        None,
        {"text": f"李{CODES}\ud800"},
    )


def test_a_table_lines_up_with_wide_characters_and_keeps_a_row_on_its_line(capsys):
    say_table([["李明", "1"], ["A\nB", "2"]])
    assert capsys.readouterr().out == "  李明  1\n  A B   2\n"


def test_a_seat_that_is_given_two_players_in_two_spellings_is_refused():
    with pytest.raises(tf.BadInput, match='Alma is named twice, with "random" and "rules"'):
        tf.run("werewolf", settings={"seats": {"alma": "random", "ALMA": "rules"}})


def test_a_thing_called_bed_in_any_letter_case_is_slept_in():
    picture = "######\n#1..b#\n#+####"
    places = '[[places]]\nname = "Hut"\nrooms = [{ number = 1, name = "room" }]'
    Path("hut.toml").write_text(f'picture = """\n{picture}"""\nthings.b = "Double Bed"\n{places}')
    Path("town.toml").write_text(
        'world = "town"\nmap = "hut.toml"\ndays = 0.01\nresidents = [{name="Ann", home="Hut"}]'
    )
    (sleeping,) = tf.run("town.toml").events.query("kind == 'began'").data
    assert (sleeping["activity"], sleeping["thing"]) == ("sleeping", "Double Bed")
