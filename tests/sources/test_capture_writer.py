import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest

from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import Depth, Frame, HandJoints, View
from roomlight.sources import open_source
from roomlight.sources.writer import CaptureWriter
from tests.sources.samples import are_images_close, create_image


def create_pose(seed):
    random, matrix = np.random.default_rng(seed), np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = cv2.Rodrigues(random.normal(size=3))[0], random.normal(size=3)
    return matrix


def write_and_read(directory, *frames):
    with CaptureWriter(directory) as writer:
        for frame in frames:
            writer.add(frame)
    return list(open_source(directory).frames())


def test_every_field_of_a_frame_round_trips(tmp_path):
    metres = np.array([[0.123, 2.5, np.nan, np.inf, -1, 70]], np.float32)
    joints = np.random.default_rng(0).normal(size=(2, 26, 3)).astype(np.float32)
    sent = Frame(
        create_image(),
        Intrinsics(128, 96, 100, 101, 60, 50, (0.1, -0.02, 0.001, 0.002, 0.003)),
        create_pose(1),
        time_s=1_700_000_000.125,
        depth=Depth(metres, Intrinsics(6, 1, 4, 5, 3, 0.5), create_pose(2), 1_700_000_000.0625),
        right_eye=View(
            create_image(blue=200),
            Intrinsics(64, 48, 30, 30, 32, 24, (0.1, 0, 0, 0.2), True, (0.01, 0.02)),
            create_pose(3),
        ),
        exposure=np.float32(0.25),
        joints=(HandJoints("left", joints[0]), HandJoints("right", joints[1])),
        hand_mask=create_image()[..., 0].copy(),
        name="cam0/shot é.1",
        tracking_space_index=2,
    )
    (read,) = write_and_read(tmp_path, sent)
    for before, after in zip(sent.views, read.views, strict=True):
        assert are_images_close(after.rgb, before.rgb)
        assert after.lens == before.lens
        assert after.camera_to_world == pytest.approx(before.camera_to_world, abs=1e-6)
    assert (read.name, read.time_s, read.exposure, read.tracking_space_index) == ("shot é.1", sent.time_s, 0.25, 2)
    assert read.depth.metres == pytest.approx(np.array([[0.123, 2.5, 0, 0, 0, 0]]))
    assert (read.depth.intrinsics, read.depth.time_s) == (sent.depth.intrinsics, sent.depth.time_s)
    assert read.depth.camera_to_world == pytest.approx(create_pose(2), abs=1e-6)
    assert [hand.side for hand in read.joints] == ["left", "right"]
    assert np.array([hand.positions for hand in read.joints]) == pytest.approx(joints, abs=1e-5)
    assert np.array_equal(read.hand_mask, sent.hand_mask)


def test_what_is_absent_stays_absent_and_no_hands_is_not_no_tracking(tmp_path):
    minimal, no_hands = write_and_read(tmp_path, Frame(create_image()), Frame(create_image(32, 32), joints=()))
    assert {field for field, value in vars(minimal).items() if value is None} == {
        field for field, value in vars(Frame(create_image(), time_s=0)).items() if value is None
    }
    assert no_hands.joints == ()


def test_each_frame_is_readable_at_once_and_only_appends(tmp_path):
    file, before = tmp_path / "transforms.json", b""
    with CaptureWriter(tmp_path) as writer:
        for count in range(1, 4):
            writer.add(Frame(create_image()))
            assert open_source(tmp_path).count == count
            assert file.read_bytes().startswith(before[:-4])
            before = file.read_bytes()


def test_a_capture_is_never_overwritten(tmp_path):
    (frame,) = write_and_read(tmp_path, Frame(create_image()))
    with pytest.raises(RoomlightError, match="not an empty directory"):
        write_and_read(tmp_path, replace(frame, rgb=create_image(blue=200)))
    assert are_images_close(next(open_source(tmp_path).frames()).rgb, create_image())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
def test_a_full_disk_leaves_the_earlier_frames_readable(tmp_path):
    program = """
import pathlib, resource, sys, numpy
from roomlight.frame import Frame
from roomlight.sources.writer import CaptureWriter
writer = CaptureWriter(pathlib.Path(sys.argv[1]))
resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
while True:
    writer.add(Frame(numpy.zeros((8, 8, 3), "uint8")))
"""
    run = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, timeout=60)
    assert "File too large" in run.stderr
    assert len(list(open_source(tmp_path).frames())) > 10


def test_no_file_exists_before_the_first_frame(tmp_path):
    with CaptureWriter(tmp_path):
        assert not list(tmp_path.iterdir())
