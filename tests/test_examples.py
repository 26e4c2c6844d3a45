"""The notebooks, the README's study and the docs' recipes do what they show."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest

import townsfolk as tf
from tests.support.chance import at_random
from tests.support.notebooks import NOTEBOOKS, executed
from tests.support.pages import ROOT, follow_the_page
from tests.support.server import Server

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def pictures(notebook):
    return sum("image/png" in each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", ()))


@each_notebook
def test_a_notebook_is_stored_with_its_output_and_has_one_line_for_the_model(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not any(each.get("name") == "stderr" for cell in code for each in cell.outputs)
    assert (pictures(notebook) > 0, sum("MODEL = " in cell.source for cell in code)) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", [pytest.param(e, id=e.stem, marks=[pytest.mark.full] if e.stem == "ablation" else []) for e in NOTEBOOKS]
)
def test_a_notebook_runs(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert pictures(executed(path, tmp_path)) == pictures(nbformat.read(path, as_version=4))


@pytest.mark.slow
def test_the_readmes_study_takes_ten_lines_at_most_runs_as_a_plain_script_and_finds_its_effect():
    readme = ROOT.joinpath("README.md").read_text(encoding="utf-8")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", readme, re.DOTALL) if "tf.study" in block)
    assert len(code.splitlines()) <= 10
    Path("example.py").write_text(code)
    subprocess.run([sys.executable, "example.py"], check=True)
    study = tf.Study("rumour")
    assert (len(study.seeds), len(study.arms), study.unfinished) == (5, 2, 0)
    assert list(study.effects().verdict) == ["positive"]
    assert Path("rumour.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_page_on_ablation_does_what_it_says():
    assert "rules, no memory" in follow_the_page("ablation.md")
    assert tf.rate("ranked.csv", key="key.csv").ratings.condition.iloc[-1] == "rules, no memory"
    assert (len(tf.Study("ablated").arms), tf.Study("ablated").results.digest.nunique() > 6) == (4, True)


@pytest.mark.slow
def test_the_page_on_experiments_goes_from_200_nameless_rows_to_an_effect():
    shutil.copytree(ROOT / "examples/fare", ".", dirs_exist_ok=True)
    people = pd.read_csv("people.csv")
    assert (len(people), {"name", "home", "household"} & set(people)) == (200, set())
    follow_the_page("experiments.md", {"seeds=3": "seeds=2"})
    assert set(pd.read_csv("answers.csv").respondent) == set(people.respondent)
    (found,) = tf.Study("fare-study").effect("fare").itertuples()
    assert (found.treated, found.controls, found.missing) == (100, 100, 0)
    # The treated come to expect 3 dollars, and so do the controls who hear of it.
    gap = 3 - people.fare_guess.mean()
    assert found.treated_change == pytest.approx(gap, abs=0.1)
    assert found.effect == pytest.approx(gap * (1 - found.second_hand / 100), abs=0.15)


@pytest.mark.slow
def test_the_page_on_tournaments_ranks_four_models(monkeypatch):
    shorter = {"--seeds 20": "--seeds 1 --set memory.embedder=lexical --set rules.talk_rounds=1", "seeds=20": "seeds=2"}
    with Server(at_random) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        follow_the_page("tournaments.md", shorter | {'"days": 30': '"days": 2, "memory.embedder": "lexical"'})
    for name in ("werewolf", "arena"):
        standings = tf.Tournament(f"{name}-tournament").standings
        assert (sorted(standings.player), all(standings.calls)) == ([f"model:{each}" for each in "abcd"], True)


def test_the_models_town_opens_with_no_key_and_todays_judge_gives_its_past():
    run = tf.load(shutil.copy(ROOT / "examples/supper/supper.db", "supper.db"))
    assert (run.status, run.summary()["fallbacks"], run.minds) == ("finished", 0, "model:capable-model (4)")
    assert run.table("attendance").came.all()
    assert run.fork(at="day 2 22:24").digest == run.digest
