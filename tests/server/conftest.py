from contextlib import ExitStack

import pytest

from roomlight.server.client import Client
from tests.server.scripted import ScriptedSidecar


@pytest.fixture(autouse=True)
def isolate_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("ROOMLIGHT_HOME", str(tmp_path / "home"))


@pytest.fixture
def sidecar():
    with ScriptedSidecar() as server:
        yield server


@pytest.fixture
def connect():
    """Creates clients that are closed after the test."""
    with ExitStack() as stack:
        yield lambda server, **options: stack.enter_context(Client(server.port, timeout_s=60, **options))
