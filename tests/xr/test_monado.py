import subprocess
import sys

import pytest

from tests.xr.monado import REPOSITORY

pytestmark = pytest.mark.openxr

# The remote driver listens on every interface. `timeout` ends the whole process group, Monado included.
UNSHARE = [
    "timeout",
    "-k",
    "2",
    "240",
    "unshare",
    "-rn",
    "sh",
    "-c",
    'ip link set lo up && exec "$@"',
    "sh",
]


@pytest.mark.parametrize(
    "scenario",
    [
        "check_light_is_stable_with_runtime_poses",
        "check_light_is_stable_with_engine_poses_and_recentring",
        "check_serve_attaches_runtime_poses",
        "check_joints_match_tracked_hands",
        "check_reconnection_after_late_start_and_kill",
        "check_only_stage_changes_recentre_at_their_change_time",
    ],
)
def test_on_monado(rig, scenario):
    command = [
        *UNSHARE,
        rig / "bin/with-new-libc",
        sys.executable,
        "-m",
        "tests.xr.on_monado",
        rig,
        scenario,
    ]
    result = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
