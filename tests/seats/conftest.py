from importlib import import_module

import pytest

from tests.support.pages import ROOT


@pytest.fixture
def lake(monkeypatch, tmp_path):
    """The example's source, offered under its entry point as an installer would."""
    (record := tmp_path / "site/townsfolk_lake-1.0.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: townsfolk-lake\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[townsfolk.worlds]\nlake = townsfolk_lake:WORLD\n")
    monkeypatch.syspath_prepend(ROOT / "examples/lake")
    monkeypatch.syspath_prepend(record.parent)
    return import_module("townsfolk_lake")
