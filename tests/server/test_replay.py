import itertools
import time
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from roomlight.errors import RoomlightError
from roomlight.frame import Depth, Frame
from roomlight.server import replay as replay_module
from roomlight.server.client import read_next_update
from tests.server.scripted import ScriptedSidecar, wait_until

PIXEL = np.zeros((1, 1, 3), np.uint8)


class FakeFileSource:
    live = False

    def __init__(self, *times_s):
        self.times_s, self.read_count = times_s, 0

    def frames(self):
        for time_s in self.times_s:
            self.read_count += 1
            yield Frame(PIXEL, time_s=time_s, depth=Depth(np.ones((1, 1)), time_s=time_s - 0.01), name=str(time_s))


@pytest.fixture
def clock(monkeypatch):
    fake = SimpleNamespace(now=100.0, perf_counter=lambda: fake.now)
    fake.sleep = lambda seconds: setattr(fake, "now", fake.now + seconds)
    monkeypatch.setattr(replay_module, "time", fake)
    return fake


def test_a_file_loops_at_its_recorded_intervals_with_monotonic_times(clock):
    samples = [
        (frame, clock.now) for frame in itertools.islice(replay_module.replay_frames(FakeFileSource(7, 7.5, 7.75)), 6)
    ]
    assert [frame.name for frame, _ in samples] == ["7", "7.5", "7.75"] * 2
    assert [now for _, now in samples] == approx([100, 100.5, 100.75, 101, 101.5, 101.75])
    assert all((frame.time_s, frame.depth.time_s) == approx((now, now - 0.01)) for frame, now in samples)


def test_a_still_image_repeats_without_catching_up_after_a_stall(clock):
    frames = replay_module.replay_frames(FakeFileSource(0))
    next(frames)
    clock.now += 5
    assert [next(frames).time_s for _ in range(2)] == approx([105, 105 + 1 / 30])


def test_a_source_is_not_read_without_subscribers(connect):
    source = FakeFileSource(0, 0.01)
    with ScriptedSidecar(source=source) as sidecar:
        wait_until(lambda: sidecar.streams.default.latest_lighting)
        time.sleep(0.2)
        assert source.read_count == 1
        stream = connect(sidecar).subscribe()
        assert not next(stream).greeting.wants_frames
        assert (np.diff([read_next_update(stream, "hands").frame.capture_time_s for _ in range(5)]) > 0).all()


def test_callbacks_keep_the_source_running_and_receive_recentring():
    events = []
    with ScriptedSidecar(
        source=FakeFileSource(0, 0.01),
        on_frame=lambda stream, frame: events.append(frame.name),
        on_recentre=lambda stream, old_to_new: events.append(old_to_new),
    ) as sidecar:
        wait_until(lambda: len(events) >= 3)
        sidecar.streams.default.recentre(None)
    assert events[:3] == ["0", "0.01", "0"] and None in events


def test_a_source_that_fails_ends_the_sidecar_with_its_error():
    with ScriptedSidecar(source=FakeFileSource()) as sidecar, pytest.raises(RoomlightError, match="no frames"):
        sidecar.wait(30)
