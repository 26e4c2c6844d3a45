import csv
import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import townsfolk as tf

SUMMARY = ["run", "world", "seed", "status", "digest", "seats", "events", "calls", "unanswered", "tokens"]
SUMMARY += ["fallbacks", "metrics", "flags", "remarks"]


def test_a_run_prints_one_object_and_keeps_progress_off_standard_output(cli):
    result = cli("run", "town-small", "--seed", 3, "--json")
    summary = json.loads(result.stdout)
    assert list(summary) == SUMMARY
    assert (summary["run"], summary["seed"], summary["events"]) == (
        "town-small.db",
        3,
        len(tf.load("town-small.db").events),
    )
    assert "day 1 11:30" in result.stderr


def test_the_summary_says_who_played_and_its_suggestions_work(cli):
    output = cli("run", "town-small", "--out", "my run.db").stdout
    assert "Played by: rules (3)" in output
    suggestions = output.partition("Try next:\n")[2].splitlines()
    view, report, *others = (shlex.split(line)[1:] for line in suggestions)
    assert (cli(*view, "--screenshot", "a.png").stdout, cli(*report).stdout) == (
        "Saved in a.png.\n",
        "Saved in my run.html.\n",
    )
    assert len(others) == 3
    for arguments in others:
        assert re.search("plant swap|railway", cli(*arguments).stdout)


def test_an_existing_file_is_overwritten_only_by_force_and_not_by_a_run_that_is_refused(cli, small):
    before = small.path.read_bytes()
    assert "already exists" in cli("run", "town-small", "--out", small.path, status=2).stderr
    cli("run", "town-small", "--out", small.path, "--force", "--set", "days=0", status=2)
    cli("fork", small.path, "--at", 0, "--out", small.path, "--force", status=2)
    assert small.path.read_bytes() == before
    cli("run", "town-small", "--out", small.path, "--force", "--seed", 9)
    assert tf.load(small.path).seed == 9


def test_a_stopped_run_exits_3_and_prints_the_command_that_resumes_it(cli, server):
    options = "--model", "actor", "--base-url", server.url, "--set", "memory.embedder=lexical"
    stopped = cli("run", "town-small", *options, "--max-calls", 5, "--json", status=3)
    assert json.loads(stopped.stdout)["status"] == "stopped"
    assert "5 calls" in stopped.stderr
    resumed = cli(*stopped.stderr.partition("Go on with: townsfolk ")[2].split())
    assert {"speech", "importance", "steps"} <= {line.split()[0] for line in resumed.stdout.splitlines() if line}


def test_trace_gives_each_knower_with_a_time_that_other_commands_accept(cli, small):
    first, second, *_ = json.loads(cli("trace", small.path, "plant swap", "--json").stdout)["knowers"]
    line = "Odile is hosting a plant swap at Halt Green on May 12 from 10:30 am to 11:30 am."
    assert first == {"name": "Odile Ferrant", "time": "2025-05-12T07:00:00", "from": None, "text": line}
    assert json.loads(cli("trace", small.path, "plant swap", "--at", second["time"], "--json").stdout) == {
        "knowers": [first, second],
        "reader": "words",
        "unread": [],
    }
    assert small.trace("plant swap").plot().lines[0].get_ydata()[-1] == 3


def test_an_export_as_a_seat_has_only_its_events_and_nothing_to_count_others_by(cli, small):
    everything = [json.loads(line) for line in cli("export", small.path, "events").stdout.splitlines()]
    own = [json.loads(line) for line in cli("export", small.path, "events", "--as", "priya").stdout.splitlines()]
    assert list(everything[0]) == ["tick", "time", "kind", "actor", "audience", "text", "data"]
    assert own == [event for event in everything if "Priya Anand" in event.pop("audience")]
    memories = cli("export", small.path, "memories", "--as", "priya").stdout
    assert ("eyesight" in memories, '"event"' in memories) == (False, False)
    assert list(small.table("positions", seat="Priya", at="07:30").name) == ["Priya Anand"]


def test_text_stays_text_in_a_spreadsheet_and_in_the_terminal(cli):
    run = tf.run("town-small", settings={"whispers[0].thought": "=cmd|calc \x1b[2J[red]zebra"})
    rows = list(csv.DictReader(io.StringIO(cli("export", run.path, "events", "--format", "csv").stdout)))
    assert [row["text"] for row in rows if row["kind"] == "whispered"] == ["'=cmd|calc [2J[red]zebra"]
    assert "\x1b" not in cli("trace", run.path, "zebra \x1b[2J").stdout


def test_list_names_the_scenarios_and_new_writes_one_that_runs_the_same(cli, small):
    assert {"town", "town-small"} <= json.loads(cli("list", "--json").stdout).keys()
    cli("new", "my folder/mine.toml")
    assert tf.run("my folder/mine.toml").digest == small.digest
    assert "already exists" in cli("new", "town", "--out", "my folder/mine.toml", status=2).stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "t.toml",
            'home = "Ash Cottage"',
            'home = "Ash Cotage"',
            't.toml, residents[1].home: no place "Ash Cotage"; did you mean "Ash Cottage"?',
        ),
        ("t.toml", "age = 68", "agee = 68", 't.toml, residents[1].agee: no setting "agee"; did you mean "age"?'),
        ("t.toml", "age = 68", 'age = "old"', "t.toml, residents[1].age: should be a valid integer"),
        ("t.toml", 'name = "Priya Anand"', 'name = "jonah reed"', "is the name of residents[1] too; rename one"),
        ("t.toml", 'to = "Jonah Reed"', 'to = "Jona"', 't.toml, whispers[0].to: no resident "Jona"'),
        ("t.toml", "kitchen: stove", "kitchen: oven", 'happenings[0].where: no thing in the kitchen called "oven"'),
        ("t.toml", 'at = "day 1 08:00"', 'at = "soon"', 'whispers[0].at: "soon" is not a time'),
        ("t.toml", 'world = "town"', 'world = "twon"', 't.toml, world: no world "twon"; did you mean "town"?'),
        ("t.toml", 'world = "town"', "world = town", "t.toml: is not valid TOML: Invalid value (at line 1"),
        ("t.toml", "t.map.toml", "gone.toml", "gone.toml: cannot be read"),
        (
            "t.map.toml",
            " ###+###+###  #####",
            " #######+###  #####",
            '"Ash Cottage: bedroom" (line 10, column 3) cannot be reached; draw a door',
        ),
        ("t.map.toml", "#2..d#3", "#2..d.3", "room 3 (line 10, column 8) is part of room 2; put a wall or a door"),
        ("t.map.toml", "#2..d#3", "#2.?d#3", "t.map.toml, line 10, column 5: '?' means nothing"),
        ("t.map.toml", "#2..d#3", "#...d#3", "the picture has no number 2"),
    ],
)
def test_bad_input_is_refused_before_the_run_with_the_file_the_place_and_the_mend(cli, file, old, new, message):
    cli("new", "t.toml")
    Path(file).write_text(Path(file).read_text().replace(old, new, 1))
    assert message in cli("run", "t.toml", status=2).stderr
    assert sorted(path.name for path in Path().iterdir()) == ["t.map.toml", "t.toml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "twon"], 'did you mean "town"?'),
        (["run", "town-small", "--set", "agent.reflecton=false"], 'did you mean "reflection"?'),
        (["run", "town-small", "--set", "days"], "write a name, then =, then its value"),
        (["run", "town-small", "--set", "residents[9].age=3"], "a list of 3"),
        (["run", "town-small", "--set", "minds.speach=rules"], 'did you mean "speech"?'),
        (["run", "town-small", "--set", "memory.embedder=minlm"], 'did you mean "minilm"?'),
        (["run", "town-small", "--seat", "Zed=rules"], 'no seat "Zed"'),
        (["run", "town-small", "--seat", "*=rulez"], 'did you mean "rules"?'),
        (["run", "town-small", "--seat", "*=python:no.Such"], "cannot be loaded"),
        (["run", "town-small", "--model", "gpt-4o-mini"], "OPENAI_API_KEY is not set"),
        (["run", "town-small", "--model", "m", "--base-url", "http://me:pw@127.0.0.1"], "holds a password"),
        (["run", "town-small", "--concurrency", 0], "1 or more"),
        (["run", "town-small", "--out", "nowhere/a.db"], "there is no folder"),
        (["trace", "small.db", "the"], "no word to look for"),
        (["trace", "small.db", "swap", "--at", "day 9"], "is after the end"),
        (["ask", "small.db", "Jona Reed", "Hello?"], 'did you mean "Jonah Reed"?'),
        (["export", "small.db", "event"], 'did you mean "events"?'),
        (["resume", "small.db", "--set", "days=0.1"], "cannot be made shorter"),
        (["fork", "small.db", "--at", "08:00", "--tell", "Jonah="], "must have from 1"),
    ],
)
def test_a_bad_argument_exits_2_and_says_what_to_do(cli, small, arguments, message):
    assert message in cli(*arguments, status=2).stderr


def test_the_command_line_starts_without_the_heavy_libraries():
    code = "import sys, townsfolk.cli; print({'mesa', 'numpy', 'openai', 'pandas', 'sqlalchemy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_a_town_from_a_spreadsheet_names_its_idle_columns_and_offers_to_trace_its_whisper(cli):
    Path("people.csv").write_text("Name,Job,Pet name,Rent\nAnn Lee,baker,Rex,9\nBo Chen,nurse,Tom,8\n")
    whisper = 'whispers = [{ at = 0, to = "Ann", thought = "The mill is sold." }]'
    Path("own.toml").write_text(
        f'world = "town"\ncast = "people.csv"\ndays = 0.01\n{whisper}\npersona.about = "{{{{ pet_name }}}}"'
    )
    output = cli("run", "own.toml").stdout
    assert ("uses them: Job, Rent." in output, "trace own.db 'The mill is sold.'" in output) == (True, True)
    assert "parts from its parent at day 1 00:05" in cli("fork", "own.db", "--at", "0:05").stdout
    assert "cast=people.csv" in cli("run", "people.csv", status=2).stderr
    assert "is for view" in cli("run", "own.db", status=2).stderr
    assert "townsfolk run" in cli("trace", "own.toml", "mill", status=2).stderr


def test_no_commands_summary_is_cut_short_in_the_help(cli):
    assert "..." not in cli("--help").stdout.partition("Commands:")[2]


def test_a_map_with_nothing_in_the_way_is_pointed_out(cli):
    places = '[[places]]\nname = "Green"\nrooms = [{ number = 1, name = "lawn" }]'
    Path("open.toml").write_text(f'picture = ",1,,"\n{places}')
    Path("own.toml").write_text(
        'world = "town"\nmap = "open.toml"\ndays = 0.01\nresidents = [{name="Ann", home="Green"}]'
    )
    assert "Nothing on the map blocks" in cli("run", "own.toml").stdout
    assert "Nothing on the map blocks" not in cli("run", "town-small", "--set", "days=0.01").stdout
