"""The worker process, on Monado's simulated headset."""

import os
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from roomlight import doctor
from roomlight.errors import RoomlightError
from roomlight.xr import follower
from roomlight.xr.history import TrackingHistory
from roomlight.xr.runtime import RuntimeConnection
from tests.server.scripted import wait_until
from tests.sources.network_camera import NetworkCamera
from tests.xr.monado import Monado, build_cli_command

pytestmark = pytest.mark.openxr


@pytest.fixture(scope="module")
def monado(rig):
    with Monado(rig) as monado:
        yield monado


@pytest.fixture
def patch_worker(monado, monkeypatch):
    return lambda *patches: monkeypatch.setattr(sys, "executable", monado.write_worker_launcher(*patches))


def find_workers(parent):
    return [child for child in parent.children() if is_running(child) and "tests.xr.patched_worker" in child.cmdline()]


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_only_the_worker_loads_the_runtime_and_its_logging_does_not_corrupt_messages(patch_worker):
    def maps_runtime(process):
        return any("libopenxr_monado" in region.path for region in process.memory_maps())

    patch_worker("log_to_stdout")
    with closing(RuntimeConnection()) as connection:
        assert "Monado" in connection.receive_info(60).runtime_name
        wait_until(lambda: connection.receive_update(30).sample.head_to_world is not None)
        (worker,) = find_workers(psutil.Process())
        assert maps_runtime(worker) and not maps_runtime(psutil.Process())
    assert connection._process.wait() == 0


@pytest.mark.parametrize(
    ("patch", "message", "is_retried"),
    [
        ("request_exit", "ended the session", False),
        ("hide_extensions", "does not support XR_MND_headless", False),
        ("lose_session", "lost the session", True),
        ("crash_on_locate", "exited with status 7", True),
    ],
)
def test_a_loss_is_retried_and_an_exit_is_not(patch_worker, monkeypatch, caplog, patch, message, is_retried):
    patch_worker(patch)
    monkeypatch.setattr(follower, "MIN_RETRY_DELAY_S", 0)
    with closing(follower.RuntimeFollower(TrackingHistory(), lambda _: None)) as runtime:
        runtime.connect_if_due()
        first_connection = runtime._connection
        wait_until(lambda: message in caplog.text and first_connection._process.stdin.closed, 60)
        runtime.connect_if_due()
        assert (runtime._connection is not first_connection) == is_retried


def test_a_recentring_that_vdxr_detects_in_the_frame_loop_is_reported_once(patch_worker):
    patch_worker("emulate_vdxr")
    with closing(RuntimeConnection()) as connection:
        connection.receive_info(60)
        updates = [connection.receive_update(30) for _ in range(30)]
    assert [change for update in updates for change in update.stage_changes] == [None]
    assert updates[-1].sample.head_to_world is not None


def test_doctor_finishes_when_the_runtime_hangs_on_shutdown(monado, empty_environment):
    command = build_cli_command(monado.write_worker_launcher("hang_on_shutdown"), "doctor", "--port", 0)
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    lines = result.stdout.splitlines()
    assert result.returncode == 0 and any(line.startswith("ok") and "Monado" in line for line in lines), result


def test_doctor_reports_a_runtime_that_hangs_on_connect(patch_worker, monkeypatch):
    patch_worker("hang_on_connect")
    monkeypatch.setattr(doctor, "RUNTIME_TIMEOUT_S", 1)
    with pytest.raises(RoomlightError, match="did not respond within 1 s"):
        doctor.check_openxr()
    wait_until(lambda: not find_workers(psutil.Process()))


@pytest.mark.parametrize(("stop_signal", "expected_status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_serve_and_its_worker_exit_when_the_runtime_hangs_on_shutdown(monado, stop_signal, expected_status):
    launcher = monado.write_worker_launcher("hang_on_shutdown")
    with NetworkCamera() as camera:
        command = build_cli_command(launcher, "serve", f"openxr:{camera.url}", "--port", 0, "--cues", "room")
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as serve:
            try:
                assert any("Tracking the head" in line for line in serve.stderr)
                (worker,) = find_workers(psutil.Process(serve.pid))
                os.killpg(serve.pid, stop_signal)  # A terminal sends Ctrl-C to the whole process group.
                assert serve.wait(30) == expected_status
                wait_until(lambda: not is_running(worker))
                assert "Traceback" not in serve.stderr.read()
            finally:
                serve.kill()
