import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from roomlight import bundled
from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import Depth, Frame, HandJoints, View
from roomlight.pipeline import Pipeline
from roomlight.server import encode
from roomlight.server.client import Client, read_next_update
from roomlight.sources import open_source
from roomlight.sources.recorder import Recorder
from roomlight.sources.writer import CaptureWriter
from roomlight.v1 import lighting_pb2 as pb
from tests.cli.command import ROOMLIGHT, expect_error, expect_success, read_directory
from tests.server.scripted import wait_until
from tests.sources.network_camera import NetworkCamera
from tests.sources.samples import are_images_close, create_image, read_frames, write_video

INTRINSICS = Intrinsics(64, 48, 50, 52, 31, 23)
QUARTER_TURN = np.array([[0.0, 0, 1, 2], [0, 1, 0, 0], [-1, 0, 0, 3], [0, 0, 0, 1]])


@contextmanager
def start_recording(*arguments):
    command = [*ROOMLIGHT, "record", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def read_port(process):
    return int(re.search(r":(\d+)\.", process.stdout.readline())[1])


def create_headset_frame(time_s, pose):
    return Frame(
        create_image(),
        INTRINSICS,
        pose,
        time_s=time_s,
        depth=Depth(np.full((3, 4), 1.5, np.float32), INTRINSICS.resized(4, 3), pose, time_s - 0.25),
        right_eye=View(create_image(blue=200), INTRINSICS, pose),
        exposure=2.0,
        joints=(HandJoints("left", np.tile(pose[:3, 3], (26, 1))),),
    )


def test_a_file_is_recorded_for_the_duration_and_never_over_a_capture(tmp_path):
    clip, out = write_video(tmp_path / "clip.mp4"), tmp_path / "out"
    assert "Recorded 4 frames" in expect_success("record", clip, "--out", out, "--seconds", 0.35, "--fov", 90)
    for recorded, original in zip(open_source(out).frames(), open_source(clip).frames(), strict=False):
        assert (recorded.name, recorded.time_s) == (original.name, original.time_s)
        assert are_images_close(recorded.rgb, original.rgb)
        assert recorded.intrinsics.fx == pytest.approx(32)
    before = read_directory(out)
    assert "not an empty directory" in expect_error("record", clip, "--out", out)
    assert read_directory(out) == before


def test_pushed_frames_stay_in_one_world_and_survive_sigkill(tmp_path):
    with start_recording("--out", tmp_path) as process:
        port = read_port(process)
        with Client(port, stream="quest", timeout_s=60) as quest, Client(port, timeout_s=60) as other:
            updates = quest.subscribe()
            assert not quest.push(encode.encode_frame(create_headset_frame(10, np.eye(4)), 1, pb.ENCODING_RGB8)).error
            assert read_next_update(updates, "lighting").frame.id == 1
            assert (
                "another headset" in other.push(encode.encode_frame(Frame(create_image()), 1, pb.ENCODING_RGB8)).error
            )
            quest.send(recentre=pb.Recentre(old_to_new=encode.encode_pose(QUARTER_TURN)))
            assert not quest.push(
                encode.encode_frame(create_headset_frame(10.5, QUARTER_TURN), 2, pb.ENCODING_RGB8)
            ).error
            process.kill()
    first, second = open_source(tmp_path).frames()
    assert second.time_s - first.time_s == pytest.approx(0.5)
    for frame in (first, second):
        assert are_images_close(frame.rgb, create_image())
        assert are_images_close(frame.right_eye.rgb, create_image(blue=200))
        assert (frame.intrinsics, frame.exposure) == (INTRINSICS, 2)
        assert frame.time_s - frame.depth.time_s == pytest.approx(0.25)
        for camera in (frame, frame.right_eye, frame.depth):
            assert camera.camera_to_world == pytest.approx(np.eye(4), abs=1e-5)
        assert frame.joints[0].positions == pytest.approx(0, abs=1e-5)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process there")
def test_ctrl_c_ends_a_cameras_recording(tmp_path):
    with NetworkCamera() as camera, start_recording(camera.url, "--out", tmp_path) as process:
        wait_until((tmp_path / "images/000003.jpg").exists)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Recorded" in process.stdout.read()
    assert len(list(open_source(tmp_path).frames())) >= 3


def test_a_head_worn_camera_is_recorded_with_the_engines_poses(tmp_path, monkeypatch):
    monkeypatch.setenv("XR_RUNTIME_JSON", str(tmp_path / "no runtime.json"))

    def has_poses():
        now_s = client.measure_clock_offset_s() + time.perf_counter()
        client.send(tracking=pb.Tracking(time_s=now_s, head_to_world=encode.encode_pose(QUARTER_TURN)))
        return b"transform_matrix" in (tmp_path / "transforms.json").read_bytes()

    with (
        NetworkCamera() as camera,
        start_recording(f"openxr:{camera.url}", "--out", tmp_path) as process,
        Client(read_port(process), timeout_s=60) as client,
    ):
        wait_until((tmp_path / "transforms.json").exists)
        wait_until(has_poses)
    *_, last = open_source(tmp_path).frames()
    assert last.camera_to_world[:3, 3] == pytest.approx([2, 0, 3], abs=0.2)


def test_a_missing_camera_leaves_the_directory_free_for_the_next_try(tmp_path):
    assert "camera 63" in expect_error("record", 63, "--out", tmp_path)
    assert not read_directory(tmp_path)


def test_a_failed_write_ends_the_recording_with_its_cause(tmp_path):
    with CaptureWriter(tmp_path) as writer:
        recorder = Recorder(writer, None, is_live=False)
        recorder.add_frame("", Frame(create_image(), time_s=0))
        (tmp_path / "depth").write_text("blocks the directory")
        recorder.add_frame("", create_headset_frame(1, np.eye(4)))
        assert recorder.is_finished
        with pytest.raises(RoomlightError, match=r"after 1 frames.*depth"):
            recorder.close()
    assert open_source(tmp_path).count == 1


def push_frame(client, time_s):
    return client.push(encode.encode_frame(create_headset_frame(time_s, np.eye(4)), 1, pb.ENCODING_RGB8))


def test_seconds_elapse_after_the_client_disconnects(tmp_path):
    with start_recording("--out", tmp_path, "--seconds", 1) as process:
        with Client(read_port(process), timeout_s=60) as client:
            push_frame(client, 10)
        assert process.wait(60) == 0
    assert len(read_frames(tmp_path)) == 1


def test_seconds_elapse_after_the_camera_disconnects(tmp_path):
    with NetworkCamera() as camera, start_recording(camera.url, "--out", tmp_path, "--seconds", 1) as process:
        wait_until((tmp_path / "transforms.json").exists)
        camera.is_connected = False
        assert process.wait(60) == 0


@pytest.mark.parametrize(("first_id", "second_id"), [("quest", "pico"), ("", "")])
def test_a_later_client_is_not_appended(tmp_path, first_id, second_id):
    with start_recording("--out", tmp_path) as process:
        port = read_port(process)
        with Client(port, client_id=first_id, timeout_s=60) as client:
            assert not push_frame(client, 10).error
        with Client(port, client_id=second_id, timeout_s=60) as client:
            wait_until(lambda: "recording another headset" in push_frame(client, 20).error)
    assert len(read_frames(tmp_path)) == 1


def test_sigterm_before_the_first_frame_leaves_no_file(tmp_path):
    with start_recording("--out", tmp_path) as process:
        read_port(process)
        process.terminate()
        process.wait(60)
    assert not read_directory(tmp_path)


def test_replay_resets_the_estimate_at_a_recentre_with_an_unknown_transform(tmp_path):
    frames = list(islice(open_source(bundled.DEMO_CAPTURE).frames(), 6))
    with CaptureWriter(tmp_path) as writer:
        recorder = Recorder(writer, None, is_live=False)
        for frame in frames[:4]:
            recorder.add_frame("", frame)
        recorder.recentre("", None)
        for frame in frames[4:]:
            recorder.add_frame("", replace(frame, camera_to_world=QUARTER_TURN @ frame.pose, depth=None))
    recorded = read_frames(tmp_path)
    assert [frame.tracking_space_index for frame in recorded] == [0, 0, 0, 0, 1, 1]
    pipeline = Pipeline()
    for frame in recorded[:4]:
        pipeline.process(frame)
    # `serve` may drop any frame, including the first after the recentre.
    result = pipeline.process(recorded[5])
    expected = Pipeline().estimate_light(recorded[5], result.mattes)
    assert result.lighting.harmonics == pytest.approx(expected.harmonics, abs=1e-4)
