import pytest

from tests.live.ollama import MODEL, serving


@pytest.fixture(scope="session")
def real_model():
    """Options for a run. The server answers one request at a time."""
    with serving() as url:
        yield {"model": MODEL, "base_url": url, "concurrency": 1}
