import os
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from roomlight.errors import RoomlightError
from roomlight.sources import open_source
from tests.sources.network_camera import NetworkCamera


@pytest.fixture
def camera():
    with NetworkCamera() as camera:
        yield camera


def test_after_a_stall_the_next_frame_is_the_newest(camera):
    source = open_source(camera.url)
    assert source.live
    with closing(source.frames()) as frames:
        assert next(frames).rgb.mean() == pytest.approx(20, abs=3)
        time.sleep(0.5)
        camera.brightness, changed_s = 200, time.perf_counter()
        time.sleep(1)
        frame = next(frames)
        assert frame.rgb.mean() == pytest.approx(200, abs=3)
        assert changed_s < frame.time_s < next(frames).time_s <= time.perf_counter()


def test_frames_resume_after_reconnection(camera, caplog):
    def reconnect():
        camera.brightness, camera.is_connected = 200, True

    with closing(open_source(camera.url).frames()) as frames:
        next(frames)
        camera.is_connected = False
        threading.Timer(1.5, reconnect).start()
        assert any(frame.rgb.mean() > 190 for frame, _ in zip(frames, range(100), strict=False))
    assert "Waiting for it to return" in caplog.text


def test_closing_the_iterator_releases_the_camera(camera):
    with closing(open_source(camera.url).frames()) as frames:
        next(frames)
        assert camera.client_count == 1
    deadline = time.monotonic() + 20
    while camera.client_count and time.monotonic() < deadline:
        time.sleep(0.05)
    assert camera.client_count == 0


def test_a_program_may_end_with_the_camera_open(camera):
    program = f"from roomlight.sources import open_source; f = open_source('{camera.url}').frames(); next(f)"
    assert subprocess.run([sys.executable, "-c", program], timeout=60).returncode == 0


def test_a_missing_stream_is_named_without_its_password(camera):
    camera.is_connected = False
    with pytest.raises(RoomlightError, match=f"Cannot open {camera.url}\\. "):
        next(open_source(camera.url.replace("//", "//me:se@cret@") + "?token=secret").frames())


def test_a_missing_camera_is_named():
    with pytest.raises(RoomlightError, match=r"Cannot open camera 63\."):
        next(open_source("63").frames())


def test_media_foundation_hardware_transforms_are_disabled_before_opencv_loads():
    name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
    program = f"import os, sys, roomlight; print(os.environ['{name}'], 'cv2' in sys.modules)"
    environment = {key: value for key, value in os.environ.items() if key != name}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True, timeout=60)
    assert output.split() == ["0", "False"]


def test_fov_applies_to_a_camera(camera):
    with closing(open_source(camera.url, fov_deg=90).frames()) as frames:
        assert next(frames).lens.fx == pytest.approx(32)
