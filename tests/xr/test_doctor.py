import socket
from types import SimpleNamespace

import numpy as np
import pytest

from roomlight import doctor
from roomlight.server.limits import DEFAULT_PORT
from tests.cli.command import run_roomlight


def test_a_pc_with_no_headset_passes_and_reports_the_missing_components(empty_environment):
    run = run_roomlight("doctor", "--port", 0)
    assert run.returncode == 0, run.stderr
    lines = {line[5:21].strip(): line for line in run.stdout.splitlines()}
    assert lines["Weights"].startswith("ok")
    assert lines["OpenXR"].startswith("--") and "engine's plugin" in lines["OpenXR"]
    assert "platform-tools" in lines["adb"] and "not running" in lines["SteamVR camera"]


def test_a_busy_port_fails(empty_environment):
    with socket.create_server(("127.0.0.1", 0)) as other:
        run = run_roomlight("doctor", "--port", other.getsockname()[1])
    assert run.returncode == 1 and "is in use" in run.stdout


def test_cameras_are_listed_by_number_with_their_size(monkeypatch):
    images = {0: None, 2: np.zeros((960, 1920, 3))}
    monkeypatch.setattr(
        doctor.cv2,
        "VideoCapture",
        lambda n: SimpleNamespace(isOpened=lambda: n in images, read=lambda: (1, images[n]), release=lambda: None),
    )
    assert doctor.check_cameras().startswith("0 (no frames; another program may be using it), 2 (1920x960).")


@pytest.fixture
def check_adb(empty_environment, monkeypatch, tmp_path):
    """Runs the check against an `adb` program that lists `devices`, and returns its `CheckResult`."""

    def run_check(devices, exit_status=0):
        listing = f"List of devices attached\r\n{devices}\r\n"
        adb = tmp_path / "adb"
        adb.write_text(f'#!/bin/sh\n[ "$1" = devices ] && printf %s "{listing}"\nexit {exit_status}\n')
        adb.chmod(0o700)
        monkeypatch.setenv("PATH", str(tmp_path))
        return doctor.run_check("adb", lambda: doctor.check_adb(DEFAULT_PORT), is_required=False)

    return run_check


@pytest.mark.parametrize(
    ("devices", "should_pass", "expected_text"),
    [
        ("", False, "developer mode"),
        ("Q3\tunauthorized\r\n", False, "allow USB debugging"),
        ("Q3\toffline\r\n", False, "Q3 is offline"),
        ("Q3\tdevice\r\n", True, "Q3 is connected"),
        ("Q2\tunauthorized\r\nQ3\tdevice\r\n", True, "Q3 is connected"),
    ],
)
def test_adb_passes_only_with_a_ready_device(check_adb, devices, should_pass, expected_text):
    result = check_adb(devices)
    assert result.passed == should_pass and expected_text in result.text


def test_a_failing_adb_is_reported(check_adb):
    result = check_adb("Q3\tdevice\r\n", exit_status=1)
    assert not result.passed and "adb kill-server" in result.text
