"""Selection of the pose source, on a scripted clock. `test_monado.py` has the real runtime."""

import itertools
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from roomlight.errors import RoomlightError
from roomlight.frame import Frame, HandJoints
from roomlight.sources.calibrated import open_calibrated
from roomlight.xr import headset
from roomlight.xr.poses import create_pose

HEAD = create_pose([0, 0.5, 0], [0, 1.6, 0])
OLD_TO_NEW = create_pose([0, 1, 0], [1, 0, 0])
HANDS = (HandJoints("left", np.zeros((26, 3))),)


class TrackingHarness:
    """A camera at 10 frames a second. The runtime and the engine each report the pose in their attribute."""

    live = True

    def __init__(self, monkeypatch):
        self.runtime = self.engine = self.engine_hands = None
        self.changes, self.untracked_until_s = [], 0
        monkeypatch.setattr(headset, "RuntimeFollower", self._create_follower)
        self.headset = headset.Headset(self)
        self.headset.on_recentre = self.changes.append
        self._frames = self.headset.frames()

    def _create_follower(self, history, recentre):
        self._history, self.recentre_runtime = history, recentre
        return SimpleNamespace(connect_if_due=lambda: None, close=lambda: None)

    def frames(self):
        for time_s in itertools.count(0.0, 0.1):
            tracked = time_s >= self.untracked_until_s
            self._history.add_sample(time_s, self.runtime if tracked else None)
            self.headset.add_tracking(time_s, self.engine if tracked else None, self.engine_hands)
            yield Frame(np.zeros((4, 4, 3), np.uint8), time_s=time_s)

    def read_frames(self, count=1):
        return [next(self._frames) for _ in range(count)][-1]


@pytest.fixture
def harness(monkeypatch):
    return TrackingHarness(monkeypatch)


def test_frames_have_no_pose_until_the_engine_connects_and_the_estimate_then_resets(harness):
    assert harness.read_frames().camera_to_world is None
    harness.engine = HEAD
    assert harness.read_frames().camera_to_world == approx(HEAD)
    assert harness.changes == [None]


def test_frames_are_dropped_while_tracking_is_lost_and_the_estimate_is_kept(harness, caplog):
    harness.runtime = HEAD
    harness.read_frames()
    harness.untracked_until_s = 5
    assert harness.read_frames().time_s >= 5
    assert harness.changes == [None]
    assert caplog.text.count("not tracked") == 1


def test_a_recentring_is_forwarded_once_and_just_before_the_first_frame_after_it(harness):
    harness.runtime = harness.engine = HEAD
    harness.read_frames()
    harness.changes.clear()
    harness.recentre_runtime(OLD_TO_NEW)
    harness.headset.recentre(OLD_TO_NEW)
    harness.runtime = harness.engine = OLD_TO_NEW @ HEAD
    assert not harness.changes
    assert harness.read_frames().camera_to_world == approx(OLD_TO_NEW @ HEAD)
    assert harness.changes == [approx(OLD_TO_NEW)]


def test_a_game_that_uses_another_space_gets_frames_in_that_space(harness):
    harness.runtime = HEAD
    harness.read_frames()
    harness.engine = OLD_TO_NEW @ HEAD
    assert harness.read_frames(5).camera_to_world == approx(HEAD)
    assert harness.read_frames(20).camera_to_world == approx(OLD_TO_NEW @ HEAD)
    assert harness.changes == [None, None]


def test_a_runtime_that_connects_late_is_selected_and_keeps_the_estimate_and_the_engines_joints(harness):
    harness.engine, harness.engine_hands = HEAD, HANDS
    harness.read_frames()
    harness.runtime = HEAD @ create_pose([0.01, 0, 0], [0, 0, 0])
    frame = harness.read_frames(25)
    assert frame.camera_to_world == approx(harness.runtime)
    assert [hand.side for hand in frame.joints] == ["left"]
    assert harness.changes == [None]


def test_a_file_is_rejected_as_a_headset_camera(tmp_path):
    (tmp_path / "photo.png").touch()
    with pytest.raises(RoomlightError, match="takes a camera or a stream"):
        open_calibrated(f"openxr:{tmp_path / 'photo.png'}")
