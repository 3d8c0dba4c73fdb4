import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

RIG = Path(os.environ.get("ROOMLIGHT_RIG", Path(__file__).parents[1] / ".rig"))

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def require(part):
    if not (RIG / part).exists():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"There is no {RIG / part}. scripts/test installs it on Debian.")


def pytest_runtest_setup(item):
    if item.get_closest_marker("unity"):
        require("dotnet")


@pytest.fixture(scope="session")
def rig():
    """The directory with Godot, Monado and the .NET SDK that scripts/rig fills."""
    require("bin/godot")
    return RIG
