"""The files in `first_release/` were written by roomlight 0.1.0. Never regenerate them."""

from pathlib import Path

import numpy as np
from pytest import approx

from roomlight.calibration.model import Calibration
from roomlight.camera import Intrinsics
from tests.sources.samples import are_images_close, create_image, read_frames

DIRECTORY = Path(__file__).parent / "first_release"
PERSPECTIVE = Intrinsics(32, 24, 25, 26, 15.5, 11.5, (0.1, -0.02, 0.001, 0.002, 0.003))
FISHEYE = Intrinsics(32, 24, 15, 15, 16, 12, (0.1, 0, 0, 0.02), fisheye=True)


def create_pose(x):
    return np.array([[0, 0, 1, x], [0, 1, 0, 1.5], [-1, 0, 0, -2], [0, 0, 0, 1]])


def test_a_capture_opens_with_every_field(caplog):
    full, minimal = read_frames(DIRECTORY / "capture")
    assert (full.name, full.time_s, full.exposure) == ("000000", 10.5, 0.25)
    assert (full.intrinsics, full.right_eye.intrinsics) == (PERSPECTIVE, FISHEYE)
    for view, blue in ((full, 40), (full.right_eye, 200), (minimal, 80)):
        assert are_images_close(view.rgb, create_image(32, 24, blue))
    for camera, x in ((full, 0), (full.depth, 0.02), (full.right_eye, 0.06)):
        assert camera.camera_to_world == approx(create_pose(x))
    assert (full.depth.intrinsics, full.depth.time_s) == (Intrinsics(3, 2, 2, 2, 1.5, 1), 10.25)
    assert full.depth.metres == approx(np.array([[0.25, 0, 2.5]] * 2))
    (hand,) = full.joints
    assert hand.side == "left"
    assert hand.positions == approx(np.arange(78).reshape(26, 3) / 100)
    assert np.array_equal(full.hand_mask, create_image(32, 24)[..., 0])
    assert (minimal.time_s, minimal.joints, minimal.camera_to_world, minimal.intrinsics) == (11, (), None, None)
    assert not caplog.messages


def test_a_calibration_opens_with_every_field_and_saves_unchanged(tmp_path):
    calibration = Calibration.load(DIRECTORY / "calibration.json")
    assert calibration.delay_s == 0.063
    assert [lens.intrinsics for lens in calibration.lenses] == [PERSPECTIVE, FISHEYE]
    for lens, x in zip(calibration.lenses, (-0.03, 0.03), strict=True):
        assert lens.camera_to_head == approx(create_pose(x))
    calibration.save(tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text() == (DIRECTORY / "calibration.json").read_text()
