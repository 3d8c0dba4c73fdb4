import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from roomlight.errors import RoomlightError
from roomlight.sources.up_axis import get_file_to_world, infer_up_axis
from tests.sources.samples import read_frames, write_capture


def create_poses(angles_deg, up_axis):
    """From yaw, pitch and roll."""
    poses = np.tile(np.eye(4), (len(angles_deg), 1, 1))
    poses[:, :3, :3] = Rotation.from_euler("YXZ", angles_deg, degrees=True).as_matrix()
    return get_file_to_world(up_axis).T @ poses


def write_posed_capture(directory, poses, **top):
    file = write_capture(directory, top, count=len(poses)) / "transforms.json"
    document = json.loads(file.read_text())
    for frame, pose in zip(document["frames"], poses, strict=True):
        frame["transform_matrix"] = pose.tolist()
    file.write_text(json.dumps(document))
    return directory


@pytest.mark.parametrize("up_axis", ["z", "y", "x", "-z", "-y", "-x"])
@given(st.floats(-180, 180), st.floats(-60, 30))
def test_cameras_that_pan_show_the_up_axis(up_axis, start_yaw, pitch):
    angles = [(start_yaw + 15 * index, pitch, 3 * (-1) ** index) for index in range(8)]
    assert infer_up_axis(create_poses(angles, up_axis)) == up_axis


@given(st.floats(-180, 180), st.floats(-60, 40), st.floats(-15, 15))
def test_one_camera_that_is_plausible_as_z_up_is_read_as_z_up(yaw, pitch, roll):
    assert infer_up_axis(create_poses([(yaw, pitch, roll)], "z")) == "z"


def test_a_y_up_capture_gives_the_same_poses_and_one_message(tmp_path, caplog):
    poses = create_poses([(0, -40, 0), (30, -10, 2), (-40, 5, -1)], "y")
    frames = read_frames(write_posed_capture(tmp_path, poses))
    assert np.array([frame.pose for frame in frames]) == pytest.approx(poses)
    (message,) = caplog.messages
    assert "Y up" in message


def test_ambiguous_poses_need_the_option_unless_roomlight_recorded_them(tmp_path):
    with pytest.raises(RoomlightError, match="--up y"):
        read_frames(write_posed_capture(tmp_path, [np.eye(4)]))
    assert read_frames(tmp_path, up_axis="Y")[0].pose == pytest.approx(np.eye(4))
    with pytest.raises(RoomlightError, match="--up must be one of"):
        read_frames(tmp_path, up_axis="north")
    (frame,) = read_frames(write_posed_capture(tmp_path, [np.eye(4)], roomlight_version=1))
    assert frame.pose[:3, 2] == pytest.approx([0, 1, 0])
