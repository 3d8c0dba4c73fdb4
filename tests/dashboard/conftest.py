from contextlib import closing

import pytest

from roomlight.dashboard.app import Dashboard
from tests.server.scripted import ScriptedSidecar, create_lamp_lighting


@pytest.fixture
def sidecar_and_dashboard():
    with (
        ScriptedSidecar(create_lamp_lighting((-1, 1, 0))) as sidecar,
        closing(Dashboard(sidecar.streams, 0)) as dashboard,
    ):
        yield sidecar, dashboard
