import pytest


@pytest.fixture(autouse=True)
def _no_token(monkeypatch):
    monkeypatch.delenv("TOWNSFOLK_A2A_TOKEN", raising=False)
