"""The native library gives the Python host's answers, and survives bad input."""

import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from roomlight import Pipeline, sphere
from roomlight.bundled import WEIGHTS
from roomlight.host.graph import load_graph
from tests.light import demo
from tests.native.library import NativeError, NativeEstimator
from tests.native.test_manifest import ENTRIES, corrupt_step

pytestmark = [pytest.mark.in_game, pytest.mark.skipif(sys.platform != "linux", reason="It loads the Linux build.")]

POINT = np.array([0.1, 0.8, -0.5])


@pytest.fixture(scope="module")
def loaded_estimator():
    estimator = NativeEstimator()
    estimator.load_manifest()
    yield estimator
    estimator.destroy()


@pytest.fixture
def estimator(loaded_estimator):
    loaded_estimator.set_points({})
    loaded_estimator.recentre(None)
    return loaded_estimator


def play(estimator, frames, start_s=0.0):
    for index, frame in enumerate(frames):
        estimator.estimate_light(replace(frame, time_s=start_s + index / 4))
    return estimator.get_key_direction()


def test_it_reproduces_the_recorded_steps_and_notices_a_wrong_output(estimator):
    for entry in ENTRIES:
        assert estimator.check_step(entry.name, (WEIGHTS / entry.step_file).read_bytes()) <= entry.tolerance, entry.name
    entry = next(entry for entry in ENTRIES if entry.name == "lights")
    assert estimator.check_step("lights", corrupt_step(entry, "harmonics")) == approx(1 - 1 / 1.1, rel=0.01)


def test_a_capture_gives_the_python_hosts_lighting_and_points(estimator):
    frames, pipeline = demo.load_frames()[:24:3], Pipeline()
    pipeline.set_points({"a": POINT})
    estimator.set_points({7: POINT})
    expected = demo.process_frames(frames, pipeline, fps=4)[-1]
    assert demo.compute_key_error_deg(expected, play(estimator, frames)) < 0.2
    assert estimator.get_tensor("gain") == approx(expected.gain, rel=0.02)
    assert estimator.get_tensor("light_kelvin")[0] == approx(expected.key.kelvin, rel=0.02)
    assert estimator.get_tensor("harmonics")[:3] == approx(expected.harmonics[0], rel=0.05)
    (point,) = expected.points
    assert demo.compute_key_error_deg(point, estimator.get_key_direction(0)) < 2
    assert estimator.get_tensor("harmonics", 0)[:3] == approx(point.harmonics[0], rel=0.05)
    before = estimator.get_tensor("harmonics", 0)
    estimator.set_points({3: -POINT, 7: POINT})
    assert estimator.get_tensor("harmonics", 0) is None and (estimator.get_tensor("harmonics", 1) == before).all()


@pytest.mark.parametrize("size", [(320, 240), (504, 378), (1280, 720)])
def test_the_scene_graph_gets_the_python_hosts_pixels(estimator, size):
    """A difference of one code in one pixel would change its output by several percent."""
    frame = demo.load_frames()[0]
    frame, pipeline = replace(frame, rgb=cv2.resize(frame.rgb, size), intrinsics=None, depth=None), Pipeline(["scene"])
    pipeline.process(frame)
    estimator.estimate_light(frame)
    expected = np.moveaxis(pipeline.evidence["scene"].panorama, 2, 0).ravel()
    assert estimator.get_tensor("scene_panorama") == approx(expected, rel=1e-3)


def test_recentring_rotates_the_light_and_lost_tracking_holds_it(estimator):
    frames, old_to_new = demo.load_frames()[:4], np.eye(4)
    old_to_new[:3, :3] = Rotation.from_euler("y", 2.0).as_matrix()
    before = play(estimator, frames)
    assert (play(estimator, [replace(frames[-1], camera_to_world=None)], 1.0) == before).all()
    estimator.recentre(old_to_new)
    after = play(estimator, [replace(frames[-1], camera_to_world=old_to_new @ frames[-1].pose)], 1.0)
    assert sphere.compute_angle_deg(after, old_to_new[:3, :3] @ before) < 5


def test_a_restored_room_is_lit_as_it_was_and_then_corrects_itself(estimator):
    frames = demo.load_frames()[::4]
    saved_key, saved_room = play(estimator, frames), estimator.save_room()
    saved_ambient = estimator.get_tensor("harmonics")[:3] * estimator.get_tensor("gain")
    estimator.recentre(None)
    estimator.restore_room(saved_room)
    assert sphere.compute_angle_deg(estimator.get_key_direction(), saved_key) < 2
    assert estimator.get_tensor("harmonics")[:3] * estimator.get_tensor("gain") == approx(saved_ambient, rel=0.01)
    assert sphere.compute_angle_deg(play(estimator, frames[:1]), saved_key) < 5
    estimator.restore_room(saved_room)
    mirrored_frames = [demo.mirror_frame(frame) for frame in frames]
    assert sphere.compute_angle_deg(play(estimator, 2 * mirrored_frames), saved_key * (-1, 1, 1)) < 15


def test_a_damaged_saved_room_changes_nothing(estimator):
    key = play(estimator, demo.load_frames()[:1])
    room, nan = estimator.save_room(), np.float32("nan").tobytes()
    for damaged in b"", room[:4], room[:-1], room[:70], room + b"x", b"RLT2" + room[4:], room[:-4] + nan:
        with pytest.raises(NativeError, match="damaged"):
            estimator.restore_room(damaged)
    assert (estimator.get_key_direction() == key).all()


def test_a_damaged_or_missing_graph_gives_an_error_that_names_it():
    estimator = NativeEstimator()
    with pytest.raises(NativeError, match='"fuse" failed'):
        estimator.load_graph("fuse", (WEIGHTS / "fuse.onnx").read_bytes()[:5000])
    with pytest.raises(NativeError, match='"frame" is not loaded'):
        estimator.estimate_light(demo.load_frames()[0])
    assert estimator.get_shape_id() == 0
    estimator.destroy()


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (1500, 7)])
def test_any_image_size_gives_finite_light(estimator, shape):
    frame = replace(demo.load_frames()[0], rgb=np.full((*shape, 3), 90, np.uint8), intrinsics=None, depth=None)
    estimator.estimate_light(frame)
    assert np.isfinite(estimator.get_tensor("panorama")).all() and estimator.get_tensor("harmonics")[0] > 0


@pytest.mark.parametrize(("cpu_budget", "cpu_time_s"), [(0.25, 0.02), (0.25, 0.2), (0.05, 0.1)])
def test_the_schedule_keeps_the_cpu_budget(cpu_budget, cpu_time_s):
    """A host that offers 5 frames a second and obeys `frame_interval_s`."""
    tensors, intervals_s = {}, [0.2]
    for _ in range(30):
        inputs = {"cpu_budget": cpu_budget, "cpu_time_s": cpu_time_s, "elapsed_s": intervals_s[-1]}
        tensors |= {name: np.full((1, 1), value, np.float32) for name, value in inputs.items()}
        load_graph("frame").step(tensors)
        intervals_s.append(max(0.2, tensors["frame_interval_s"].item()))
    assert cpu_time_s / np.mean(intervals_s[1:]) == approx(min(cpu_budget, 5 * cpu_time_s), rel=0.02)
