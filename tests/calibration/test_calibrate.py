import threading
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from pytest import approx

from roomlight.calibration.board import COLUMN_COUNT, ROW_COUNT, detect_board
from roomlight.calibration.calibrator import Calibrator
from roomlight.calibration.model import Calibration, Lens
from roomlight.camera import Intrinsics
from roomlight.cli import calibrate
from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.images import read_image
from roomlight.sources.writer import CaptureWriter
from roomlight.xr import headset
from roomlight.xr.poses import compute_angle_deg, compute_distance_m, create_pose
from tests.calibration.rendered_boards import compute_head_pose, render_frames
from tests.cli.command import expect_error, expect_success

INTRINSICS = Intrinsics(640, 480, 470, 474, 328, 233, (-0.12, 0.04, 0.001, -0.002))
WEBCAM = Calibration((Lens(INTRINSICS, create_pose([-0.12, 0.05, 0.03], [0.02, 0.06, -0.08])),), 0.063)


def fit_frames(frames, *options):
    calibrator = Calibrator()
    for frame in frames:
        calibrator.add_frame(frame)
    return calibrator.fit_calibration(*options)


def assert_recovered(actual, expected):
    assert actual.delay_s == approx(expected.delay_s, abs=0.005)
    for lens, expected_lens in zip(actual.lenses, expected.lenses, strict=True):
        a, b = lens.intrinsics, expected_lens.intrinsics
        assert (a.fx, a.fy) == approx((b.fx, b.fy), rel=0.01)
        assert (a.cx, a.cy) == approx((b.cx, b.cy), abs=4)
        assert compute_angle_deg(lens.camera_to_head, expected_lens.camera_to_head) < 1
        assert compute_distance_m(lens.camera_to_head, expected_lens.camera_to_head) < 0.01


@pytest.fixture(scope="module")
def frames():
    return list(render_frames(WEBCAM))


def test_the_command_recovers_a_known_camera_from_a_capture(frames, tmp_path):
    with CaptureWriter(tmp_path / "capture") as writer:
        for frame in frames:
            writer.add(frame)
    assert "Delay: 6" in expect_success(
        "calibrate", tmp_path / "capture", "--out", tmp_path / "caméra.json", "--fov", 60
    )
    assert_recovered(Calibration.load(tmp_path / "caméra.json"), WEBCAM)


def test_side_by_side_fisheye_lenses_are_recovered_with_a_long_delay():
    lenses = tuple(
        Lens(
            Intrinsics(560, 560, 240 + side, 241, 280 + 6 * side, 275, (0.06, -0.02), fisheye=True),
            create_pose([0.04, -0.08 * side, 0], [0.067 * side, -0.03, -0.07]),
        )
        for side in (-1, 1)
    )
    expected = Calibration(lenses, 0.21)
    frames = render_frames(expected, partial(compute_head_pose, distance_m=0.6), square_m=0.085)
    assert_recovered(fit_frames(map(Calibration((Lens(), Lens())).apply, frames), True).calibration, expected)


def test_a_live_headset_is_calibrated_with_the_engines_poses(frames, monkeypatch):
    class Camera:
        live = True

        def frames(self):
            for frame in frames:
                source.add_tracking(frame.time_s, frame.camera_to_world, None)
                yield replace(frame, camera_to_world=None)
                consumed.acquire()

    add, consumed, source = Calibrator.add_frame, threading.Semaphore(0), headset.Headset(Camera())
    monkeypatch.setattr(Calibrator, "add_frame", lambda *arguments: consumed.release() or add(*arguments))
    monkeypatch.setattr(headset.RuntimeFollower, "connect_if_due", lambda _: None)
    monkeypatch.setattr(calibrate, "LIVE_DURATION_S", 5)
    assert_recovered(calibrate._collect_detections(source, port=0).fit_calibration().calibration, WEBCAM)


def test_a_headset_that_gives_no_poses_is_refused(frames):
    with pytest.raises(RoomlightError, match="No head poses arrived"):
        list(
            Calibrator().add_live_frames(
                [replace(frame, camera_to_world=None) for frame in frames[:3]], 5, needs_poses=True
            )
        )


def test_with_no_poses_only_the_lens_is_fitted(frames):
    actual = fit_frames(replace(frame, camera_to_world=None) for frame in frames[::3])
    assert actual.error_deg is None
    assert_recovered(actual.calibration, Calibration((Lens(INTRINSICS),)))


def test_a_camera_that_is_not_on_the_head_is_refused(frames):
    with pytest.raises(RoomlightError, match="does not move as the head does"):
        fit_frames(replace(frame, camera_to_world=compute_head_pose(1.7 * frame.time_s)) for frame in frames)


def test_a_head_that_only_turns_about_one_axis_is_refused():
    def compute_yawing_pose(time_s):
        around = create_pose([0, 0.6 * np.sin(1.6 * time_s), 0], [0, 1.5, -0.5])
        return around @ create_pose([0, 0.25 * np.sin(4 * time_s), 0], [0, 0, 0.55])

    with pytest.raises(RoomlightError, match="moved too little"):
        fit_frames(render_frames(WEBCAM, compute_yawing_pose, count=60))


def test_a_board_seen_from_one_side_is_refused(frames):
    with pytest.raises(RoomlightError, match="one side only"):
        fit_frames([frames[0]] * 12)


def test_no_board_is_refused():
    with pytest.raises(RoomlightError, match="found in 0 frames"):
        fit_frames([Frame(np.zeros((1, 1, 3), np.uint8))])


def test_the_written_board_is_found_and_replaces_no_file(tmp_path):
    path = tmp_path / "board.png"
    expect_success("calibrate", "--board", path)
    detection = detect_board(read_image(path), 0)
    assert len(detection.points) == (COLUMN_COUNT - 1) * (ROW_COUNT - 1)
    assert detection.pixels == approx(240 * detection.points[:, :2] + 120, abs=0.1)
    assert "exists" in expect_error("calibrate", path, "--out", path)


def test_a_file_that_appears_during_the_run_is_kept_and_so_is_the_result(frames, tmp_path, monkeypatch):
    def collect_detections(*_):
        path.write_text("another run's result")
        calibrator = Calibrator()
        for frame in frames[::6]:
            calibrator.add_frame(replace(frame, camera_to_world=None))
        return calibrator

    path = tmp_path / "camera.json"
    monkeypatch.setattr(calibrate, "_collect_detections", collect_detections)
    with pytest.raises(RoomlightError, match=r"The result is in .*camera-2\.json"):
        calibrate.calibrate("63", path)
    assert path.read_text() == "another run's result"
    assert Calibration.load(tmp_path / "camera-2.json").lenses[0].intrinsics.fx == approx(INTRINSICS.fx, rel=0.05)
