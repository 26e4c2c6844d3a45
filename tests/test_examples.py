"""The notebooks, and the README's study, do what they show."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import townsfolk as tf
from tests.support.notebooks import NOTEBOOKS, executed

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
@each_notebook
def test_a_notebook_runs(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert pictures(executed(path, tmp_path)) == pictures(nbformat.read(path, as_version=4))


@pytest.mark.slow
def test_the_readmes_study_takes_ten_lines_at_most_and_runs_as_a_plain_script():
    readme = Path(__file__).parents[1].joinpath("README.md").read_text(encoding="utf-8")
    (code,) = (block for block in re.findall(r"```python\n(.*?)```", readme, re.DOTALL) if "tf.study" in block)
    assert len(code.splitlines()) <= 10
    Path("example.py").write_text(code)
    subprocess.run([sys.executable, "example.py"], check=True)
    study = tf.Study("rumour")
    assert (len(study.seeds), len(study.arms), study.unfinished) == (5, 2, 0)
    assert max(len(run.trace("mill sold").knowers) for *_, run in study.runs()) > 1
    assert Path("rumour.png").read_bytes().startswith(b"\x89PNG")
