import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import townsfolk as tf
from tests.support.pages import blocks, read_page
from tests.support.tools import (
    WORLD,
    leaving_no_process,
    needs_mcp,
    results,
    settings_for,
    take_tools_away,
)
from townsfolk.llm.settings import Limits
from townsfolk.runs.commands import Invocation, start
from townsfolk.runs.scenarios import Options
from townsfolk.sim.tools import CallMcp, ListMcp

pytestmark = needs_mcp

COMMAND = shlex.join([sys.executable, str(Path(__file__).with_name("notes_server.py"))])


def call(tool, **arguments):
    return CallMcp(server="notes", tool=tool, arguments=arguments)


def with_notes(*calls, **server):
    return settings_for("notes", *calls, mcp={"notes": server or {"command": COMMAND}})


@pytest.mark.slow
def test_a_real_server_is_listed_called_and_closed_and_a_replay_does_not_need_it(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    monkeypatch.setenv("NOTES_TOKEN", "given")
    calls = [ListMcp(server="notes"), call("add", note="a\n  b"), call("add", note="c"), call("add"), call("nothing")]
    calls += [call("variable", name="NOTES_TOKEN"), call("variable", name="OPENAI_API_KEY"), call("crash")]
    settings = with_notes(*calls, call("add", note="d"), command=COMMAND, env="NOTES_TOKEN")
    with leaving_no_process() as seen:
        run = tf.run(WORLD, settings=settings, allow=[COMMAND, "NOTES_TOKEN"])
    manual, _, both, bare, unknown, given, key, crashed, afresh = results(run)
    assert seen
    assert manual.text.startswith('Keep notes short.\n{"tool": "add", "description": "Adds a note, and gives all')
    assert (both.text, given.text, key.text, afresh.text) == ("a\n  b\nc", "given", "unset", "d")
    assert (both.failed, bare.failed, unknown.failed, crashed.failed) == (False, True, True, True)
    take_tools_away(monkeypatch)
    assert tf.verify(run.path).digest == run.fork(at="3").digest == run.digest
    assert Path("started.log").read_text().count("started") == 2


@pytest.mark.slow
def test_a_server_is_reached_by_its_url():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    url = f"http://127.0.0.1:{address[1]}/mcp"
    with subprocess.Popen([*shlex.split(COMMAND), str(address[1])]) as server:
        try:
            while server.poll() is None and not _listens(address):
                time.sleep(0.1)
            run = tf.run(WORLD, settings=with_notes(call("add", note="a"), url=url), allow=[url])
        finally:
            server.kill()
    assert results(run)[0].text == "a"


def _listens(address):
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


@pytest.mark.parametrize("allow", [[], ["notes"], [COMMAND]])
def test_a_scenario_alone_starts_no_server_and_hands_it_no_variable(monkeypatch, allow):
    monkeypatch.setenv("NOTES_TOKEN", "given")
    settings = with_notes(call("add"), command=COMMAND, env="NOTES_TOKEN") | {"llm.api_key_env": "NOTES_TOKEN"}
    with pytest.raises(tf.BadInput, match=r"if you trust it, add .*--allow NOTES_TOKEN"):
        tf.run(WORLD, settings=settings, allow=allow)
    assert not [*Path().glob("*.db"), *Path().glob("started.log")]


def test_a_run_file_alone_starts_no_server():
    paused = Invocation(Options(with_notes(call("add"))), Limits(), frozenset([COMMAND]), pause_at=0)
    path = start(WORLD, 0, None, paused).path
    with pytest.warns(UserWarning, match="if you trust it, add --allow"):
        tf.resume(path)
    assert not Path("started.log").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("no-such-server", "No such file"),
        ("sh -c 'echo out of order >&2'", "out of order"),
        ("sleep 100", "TimeoutError"),
    ],
)
def test_a_server_that_does_not_start_stops_the_run_and_is_no_result(command, cause):
    with leaving_no_process(), pytest.warns(UserWarning, match=f"notes did not start .*{cause}"):
        run = tf.run(WORLD, settings=with_notes(call("add"), command=command, seconds=1), allow=[command])
    assert results(run) == []


@pytest.mark.parametrize(
    ("server", "complaint"),
    [
        ({"env": "A"}, "either a command or a url"),
        ({"command": "a", "url": "http://127.0.0.1"}, "either a command or a url"),
        ({"command": "a 'b"}, "No closing quotation"),
        ({"command": "a\x1b[2K b"}, "characters that can be printed"),
        ({"url": "example.test"}, "is no address"),
    ],
)
def test_a_mistaken_server_is_refused_with_the_cause(server, complaint):
    with pytest.raises(tf.BadInput, match=f"mcp.notes: .*{complaint}"):
        tf.run(WORLD, settings=with_notes(**server))


def test_the_manuals_scenario_is_estimated_with_no_tool_at_hand(monkeypatch):
    Path("fees.toml").write_text(blocks(read_page("tools.md"), "toml")[0][1])
    take_tools_away(monkeypatch)
    assert tf.estimate("fees.toml", model="any").calls.sum() > 0
