import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

import townsfolk as tf
from tests.support.server import Server
from townsfolk.analysis import meanings
from townsfolk.analysis.readers import WordReader
from townsfolk.cli import app
from townsfolk.llm import retries

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(os.environ.get("TOWNSFOLK_SHARED", "no-shared-folder")).resolve()


def pytest_collection_finish():
    """As on the command line. Going through all that has been imported again and again took a tenth of the time."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def _isolated(tmp_path, monkeypatch):
    """Each test has a folder of its own, no key, no endpoint, and no long back-off."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    monkeypatch.setenv("TOWNSFOLK_CACHE", f"{tmp_path}-cache")
    monkeypatch.setattr(retries, "FIRST_WAIT", 0.001)


@pytest.fixture(autouse=True)
def read_anew(request, monkeypatch):
    """Words stand in for the reader's networks, which only live tests download. It lists the lines that were read."""
    read = []

    def by_words(claim, lines):
        read.extend(lines)
        return [each or "neither" for each in WordReader([]).read(claim, lines)]

    if not request.node.get_closest_marker("live"):
        monkeypatch.setattr(meanings, "read_anew", by_words)
        for method in ("recalls", "supported"):
            monkeypatch.setattr(meanings.MeaningReader, method, staticmethod(getattr(WordReader([]), method)))
    return read


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("set TOWNSFOLK_SHARED to the folder of public data sets")
    return SHARED


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def cli():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def _small_file(tmp_path_factory):
    return tf.run("town-small", out=tmp_path_factory.mktemp("small") / "small.db").path


@pytest.fixture
def small(_small_file):
    """A finished run of `town-small` on rules, to do with as the test likes."""
    return tf.load(shutil.copy(_small_file, "small.db"))


@pytest.fixture
def golden():
    """Compares text with a file under `tests/golden`. With UPDATE_GOLDEN=1, writes the file first."""

    def compare(name, text):
        path = Path(__file__).with_name("golden") / name
        if os.environ.get("UPDATE_GOLDEN"):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8")

    return compare
