import re
import time
from datetime import datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest

from roomlight.dashboard import stream_monitor
from roomlight.dashboard.stream_monitor import StreamMonitor
from roomlight.frame import Frame


def create_stream(rgb, frame_age_s=0):
    job = SimpleNamespace(frame=Frame(rgb))
    return SimpleNamespace(
        latest_lighting=object(), latest_job=job, last_frame_time_s=time.perf_counter() - frame_age_s
    )


def read_notice(monitor):
    monitor.update()
    return monitor.notice


def test_the_notice_gives_the_time_of_the_last_frame():
    notice = read_notice(StreamMonitor(create_stream(np.full((1, 1, 3), 90, np.uint8), frame_age_s=600)))
    expected_times = [f"{datetime.now() - timedelta(seconds=600 + slack_s):%H:%M:%S}" for slack_s in range(30)]
    assert re.match(r"Frames stopped at (\S+)\.", notice)[1] in expected_times


@pytest.mark.parametrize(("lamp_size", "is_black"), [(0, True), (1, True), (40, False)])
def test_noise_and_a_hot_pixel_are_black_but_a_small_lamp_is_not(lamp_size, is_black):
    rgb = np.random.default_rng(0).integers(0, 16, (480, 640, 3), np.uint8)
    rgb[:lamp_size, :lamp_size] = 255
    assert ("black since" in (read_notice(StreamMonitor(create_stream(rgb))) or "")) == is_black


def test_an_estimate_that_stops_while_frames_arrive_is_reported(monkeypatch):
    clock = SimpleNamespace(perf_counter=lambda: stream.last_frame_time_s)
    stream = create_stream(np.full((4, 4, 3), 90, np.uint8))
    monkeypatch.setattr(stream_monitor, "time", clock)
    monitor = StreamMonitor(stream)
    assert read_notice(monitor) is None
    stream.last_frame_time_s += 10
    assert "The estimate stopped at" in read_notice(monitor)
    stream.latest_lighting = object()
    assert read_notice(monitor) is None
