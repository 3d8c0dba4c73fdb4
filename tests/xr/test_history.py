import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from roomlight.calibration.model import Calibration, Lens
from roomlight.errors import RoomlightError
from roomlight.frame import Frame, HandJoints
from roomlight.xr.history import TrackingHistory
from roomlight.xr.poses import create_pose, create_pose_from_quaternion, transform_points

IMAGE = np.zeros((4, 4, 3), np.uint8)


def compute_head_pose(time_s):
    return create_pose([0, np.radians(90) * time_s, 0], [0.5 * time_s, 1.6, 0])


def compute_hands(time_s):
    return (HandJoints("left", np.full((26, 3), time_s)),)


def record_rotating_head(times=None):
    history = TrackingHistory()
    for time_s in times or np.arange(0, 3, 1 / 72):
        history.add_sample(time_s, compute_head_pose(time_s), compute_hands(time_s))
    return history


@given(st.floats(0.05, 3.05))
def test_a_frame_40_ms_old_gets_the_pose_and_joints_of_its_capture(arrival_s):
    offset = create_pose([0.2, 0, 0], [0, 0.05, -0.1])
    frame = record_rotating_head().attach_tracking(
        Frame(IMAGE, time_s=arrival_s), Calibration((Lens(None, offset),), 0.04)
    )
    assert frame.time_s == approx(arrival_s - 0.04)
    assert frame.camera_to_world == approx(compute_head_pose(arrival_s - 0.04) @ offset, abs=1e-4)
    assert frame.joints[0].positions == approx(arrival_s - 0.04)


@pytest.mark.parametrize("time_s", [-0.1, 0.5, 1.2])
def test_no_pose_is_returned_before_between_or_after_tracking(time_s):
    frame = record_rotating_head([0, 0.01, 1, 1.01]).attach_tracking(Frame(IMAGE, time_s=time_s))
    assert frame.camera_to_world is None and frame.joints is None


def test_lost_tracking_gives_no_pose():
    history = record_rotating_head([0, 0.01])
    history.add_sample(0.02, None)
    history.add_sample(0.03, None)
    assert history.get_sample(0.005) and not history.get_sample(0.025)


def test_recentring_transforms_past_samples():
    history, old_to_new = record_rotating_head(), create_pose([0, 1, 0], [1, 0, 2])
    history.recentre(old_to_new)
    assert history.get_sample(1).head_to_world == approx(old_to_new @ compute_head_pose(1))
    assert history.get_sample(1).joints[0].positions == approx(
        transform_points(old_to_new, compute_hands(1)[0].positions)
    )
    history.recentre(None)
    assert history.get_sample(1) is None


def test_a_sample_from_a_wrong_clock_does_not_block_those_after_it():
    assert record_rotating_head([1e9, 1, 1.1]).get_sample(1.05).head_to_world == approx(compute_head_pose(1.05))


@pytest.mark.parametrize(("time_s", "pose"), [(np.nan, np.eye(4)), (0, np.full((4, 4), np.nan)), (0, 2 * np.eye(4))])
def test_bad_tracking_is_refused(time_s, pose):
    with pytest.raises(RoomlightError):
        TrackingHistory().add_sample(time_s, pose)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_quaternion_and_its_negative_are_the_same_rotation(sign):
    assert create_pose_from_quaternion(sign * np.array([0, np.sin(0.4), 0, np.cos(0.4)]), [0.5, 1.6, 0]) == approx(
        create_pose([0, 0.8, 0], [0.5, 1.6, 0])
    )
