import shlex
import sys
import urllib.request

import pytest

import townsfolk as tf
from tests.support.tools import (
    WORLD,
    leaving_no_process,
    needs_sandbox,
    own_server,
    results,
    settings_for,
    take_tools_away,
)
from townsfolk.sim.tools import LONGEST_RESULT, File, Run

ODD_TEXT = "def f():\r\n\treturn 'é 你'  \n\n"


def ran(*commands, **settings):
    return tf.run(WORLD, settings=settings_for("run", *(Run(command=each) for each in commands), **settings))


@needs_sandbox
def test_files_go_in_and_changes_come_out_exactly():
    files = {"src/a.py": ODD_TEXT, "old.txt": "x", "same.txt": "y"}
    command = "cp src/a.py b.py; rm old.txt; python -c 'import b; print(b.f())'; printf '\\377' > image; exit 3"
    first, second = results(ran(command, "ls", files=files))
    assert (first.exit_code, first.failed, first.removed) == (3, False, ("old.txt",))
    assert first.files == (File(path="b.py", text=ODD_TEXT),)
    assert "é 你" in first.text
    assert "1 are not, such as ['image']" in first.text
    assert second.text == "Exit code 0.\nold.txt\nsame.txt\nsrc\n"


@needs_sandbox
@pytest.mark.slow
def test_tests_and_a_linter_run_in_the_sandbox():
    files = {"test_a.py": "import os\n\n\ndef test_it():\n    assert 1 + 1 == 2\n"}
    tests, linter = results(ran("python -m pytest -q", "ruff check .", files=files))
    assert (tests.exit_code, tests.files, linter.exit_code) == (0, (), 1)
    assert "F401" in linter.text


@needs_sandbox
def test_code_cannot_read_or_write_a_file_outside_its_folder(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("swordfish")
    read, linked, _ = results(
        ran(f"cat {secret} {__file__}", f"ln -s {secret} link", f"mkdir -p {tmp_path}; echo x > {secret}")
    )
    assert read.text.count("No such file") == 2
    assert (linked.exit_code, linked.files) == (0, ())
    assert secret.read_text() == "swordfish"


@needs_sandbox
def test_files_beside_a_virtual_environment_stay_out_and_its_software_is_read_only(tmp_path, monkeypatch):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/module.py").write_text("installed")
    (tmp_path / ".env").write_text("swordfish")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    (result,) = results(ran(f"cd {tmp_path}; cat lib/module.py .env; echo x > lib/module.py"))
    assert "installed" in result.text
    assert "swordfish" not in result.text
    assert (tmp_path / "lib/module.py").read_text() == "installed"


@needs_sandbox
def test_code_sees_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    (result,) = results(ran("env; cat /proc/[0-9]*/environ"))
    assert "LANG=C.UTF-8" in result.text
    assert "sk-made-up" not in result.text


@needs_sandbox
def test_code_cannot_reach_a_server_on_loopback():
    with own_server() as server:
        assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{server.url}/outside").read()
        program = f"import socket; socket.create_connection(('127.0.0.1', {server.server_port}), 5)"
        (result,) = results(ran(f"python -S -c {shlex.quote(program)}"))
    assert "ConnectionRefusedError" in result.text
    assert server.requests == ["/outside"]


@needs_sandbox
def test_time_memory_and_output_are_bounded_and_nothing_is_left_running():
    commands = (
        "setsid sleep 60 & echo begun; sleep 60",
        "python -S -c 'bytearray(2**28)'",
        "seq 100000",
        "kill -9 $PPID",
    )
    with leaving_no_process() as seen:
        (slow,) = results(ran(commands[0], sandbox={"seconds": 1}))
    large, long, broken = results(ran(*commands[1:], sandbox={"megabytes": 64}))
    assert "sleep" in seen
    assert (slow.exit_code, slow.text) == (None, "It was stopped after 1 seconds.\nbegun\n")
    assert "MemoryError" in large.text
    assert len(long.text) <= LONGEST_RESULT
    assert long.text.endswith("99999\n100000\n")
    assert "bytes of output are left out" in long.text
    assert broken.failed


@needs_sandbox
@pytest.mark.parametrize("files", [{"../a": ""}, {"/a": ""}, {"a": "", "a/b": ""}])
def test_files_that_fit_in_no_folder_fail_the_call_and_not_the_run(files):
    (result,) = results(ran("true", files=files))
    assert result.failed
    assert "could not be run" in result.text


@needs_sandbox
def test_verify_fork_and_resume_run_nothing_again(monkeypatch):
    run = ran(*["cat /proc/sys/kernel/random/uuid"] * 2)
    take_tools_away(monkeypatch)
    assert tf.verify(run.path).digest == run.fork(at="1").digest == tf.resume(run.path).digest == run.digest


@pytest.mark.parametrize(
    ("variable", "complaint"),
    [
        ("", "there is none; on Linux, install bubblewrap"),
        ("nothing-here", "nothing-here did not start"),
        ("/bin/false", "did not start"),
    ],
)
def test_with_no_sandbox_a_run_is_refused_before_it_has_a_file(monkeypatch, tmp_path, variable, complaint):
    take_tools_away(monkeypatch)
    monkeypatch.setenv("TOWNSFOLK_SANDBOX", variable)
    with pytest.raises(tf.BadInput, match=complaint):
        ran("true")
    assert not list(tmp_path.glob("*.db"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_the_user_can_name_a_command_in_bubblewraps_place(monkeypatch, tmp_path):
    (tmp_path / "box.sh").write_text(f'echo used >> {tmp_path}/log; shift; exec {sys.executable} "$@"')
    monkeypatch.setenv("TOWNSFOLK_SANDBOX", f"sh {tmp_path}/box.sh")
    (result,) = results(ran("cp a b", files={"a": "text"}))
    assert result.files == (File(path="b", text="text"),)
    assert "used" in (tmp_path / "log").read_text()
