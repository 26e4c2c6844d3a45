"""Installed into a clean environment outside the checkout, with no extras, Townsfolk does all that needs none."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.pages import ROOT
from tests.test_check_world import SHORTER

EVERYTHING = """
import json, sys
import townsfolk as tf
from townsfolk.cli import app
from townsfolk.testing import check_world

def command(*words):
    assert not app(list(words), standalone_mode=False), words

assert sys.prefix in tf.__file__
for name, settings in json.loads(sys.argv[1]).items():
    assert tf.run(name, settings=settings).status == "finished"
    command("view", f"{name}.db", "--screenshot", f"{name}.png")
    command("report", f"{name}.db")
check_world("lake")
"""
EXTRAS = {
    "voice": ["play", "werewolf", "--voice"],
    "a2a": ["serve"],
    "browser": ["run", "team-search"],
    "dask": ["study", "werewolf", "--seeds", "2", "--scheduler", "tcp://127.0.0.1:1"],
    "parquet": ["export", "werewolf.db", "events", "--out", "events.parquet"],
    "ratings": ["tournament", "werewolf", "--players", "rules,random"],
}


def run(*words, **options):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, env=environment, **options)


def newest_python():
    """Python 3.12 where there is one, since it brings a newer Mesa than 3.11 does."""
    found = shutil.which("python3.12")
    asked = found and subprocess.run(
        [found, "-c", "import sys; print(sys.executable)"],
        capture_output=True,
        text=True,
        env=os.environ | {"PYENV_VERSION": "3.12"},
    )
    return asked.stdout.strip() if asked and not asked.returncode else sys.executable


def wheel():
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", ROOT, check=True)
    (built,) = Path("dist").glob("*.whl")
    tracked = run("git", "-C", ROOT, "ls-files", "townsfolk", check=True).stdout.splitlines()
    assert set(tracked) <= set(zipfile.ZipFile(built).namelist())
    return built


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(wheel, id="wheel", marks=pytest.mark.slow),
        pytest.param(lambda: f"git+{ROOT.as_uri()}", id="git", marks=pytest.mark.full),
    ],
)
def test_a_clean_install_runs_watches_and_reports_every_scenario_and_names_missing_extras(source):
    run(newest_python(), "-m", "venv", "an environment", check=True)
    programs = Path("an environment", "Scripts" if os.name == "nt" else "bin").absolute()
    python, townsfolk = programs / "python", programs / "townsfolk"
    run(
        python,
        "-m",
        "pip",
        "install",
        "--no-compile",
        source(),
        shutil.copytree(ROOT / "examples/lake", "./lake"),
        check=True,
    )
    shutil.rmtree("lake")
    names = json.loads(run(townsfolk, "list", "--json", check=True).stdout)
    names = [name for name in names if name not in ("team-form", "team-search")]
    done = run(python, "-c", EVERYTHING, json.dumps({name: SHORTER.get(name) for name in names}))
    assert (done.returncode, "lake" in names, len(names) > 12) == (0, True, True), done.stderr
    for name in names:
        assert Path(f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert "<html" in Path(f"{name}.html").read_text(encoding="utf-8")
    for extra, words in EXTRAS.items():
        refused = run(townsfolk, *words)
        assert (refused.returncode, f'pip install ".[{extra}]"' in refused.stderr) == (2, True), refused.stderr
    assert 'pip install ".[pettingzoo]"' in run(python, "-c", "import townsfolk; townsfolk.env('duopoly')").stderr
