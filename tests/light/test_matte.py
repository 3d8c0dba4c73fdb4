from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from roomlight import Frame, HandJoints, Pipeline, View
from roomlight.color import decode_srgb, encode_srgb
from roomlight.host.matte import Matte
from tests.light import demo

FAILING_INPUTS = Path(__file__).parents[3] / "shared/failing"


def overlap(found, truth):
    return (found & truth).sum() / (found | truth).sum()


def cut(frame):
    return Pipeline(["room"]).compute_mattes(frame)[0] > 127


@pytest.mark.parametrize("skin", [0.25, 1, 2])
def test_hands_of_any_tone_are_cut_out(skin):
    for frame in demo.load_frames()[::16]:
        truth = demo.load_true_matte(frame)
        rgb = encode_srgb(decode_srgb(frame.rgb) * np.where(truth, skin, 1)[..., None])
        assert overlap(cut(Frame(rgb)), truth) > 0.85


def test_the_outline_is_true_at_full_resolution():
    frame = demo.load_frames()[0]
    truth = cv2.resize(255 * demo.load_true_matte(frame).astype(np.uint8), (1280, 960))
    found = cut(Frame(cv2.resize(frame.rgb, (1280, 960))))
    outlines = [cv2.Canny(255 * mask.astype(np.uint8), 1, 2) for mask in (found, truth > 127)]
    assert np.median(cv2.distanceTransform(255 - outlines[1], cv2.DIST_L2, 5)[outlines[0] > 0]) <= 2


def test_the_outline_holds_still_on_a_still_clip():
    frame, rng = demo.load_frames()[0], np.random.default_rng(0)
    clip = [Frame((frame.rgb + rng.normal(0, 4, frame.rgb.shape)).clip(0, 255).astype(np.uint8)) for _ in range(12)]
    pipeline = Pipeline(["room"])
    trembling = [
        np.abs(np.diff(np.array(mattes[4:], float), axis=0)).mean()
        for mattes in (
            [pipeline.compute_mattes(f)[0] for f in clip],
            [pipeline.process_still(f).mattes[0] for f in clip],
        )
    ]
    assert trembling[0] < 0.7 * trembling[1]
    assert trembling[0] < 0.01 * 255 * demo.load_true_matte(frame).mean()


def test_a_hand_that_has_gone_leaves_no_trail():
    frame, pipeline = demo.load_frames()[0], Pipeline(["room"])
    pipeline.compute_mattes(frame)
    assert not pipeline.compute_mattes(Frame(frame.rgb[:170, 150:380].copy()))[0].any()


def test_arms_that_end_at_a_black_border_are_kept():
    frame = demo.load_frames()[0]
    rgb, truth = (
        cv2.copyMakeBorder(a, 30, 30, 40, 40, cv2.BORDER_CONSTANT)
        for a in (frame.rgb, demo.load_true_matte(frame).astype(np.uint8))
    )
    assert overlap(cut(Frame(rgb)), truth > 0) > 0.8


@pytest.mark.parametrize("gain", [(1, 0.1, 0.1), (0.1, 1, 0.2), (0.15, 0.15, 1), (0.8, 0.1, 1), (0.02, 0.02, 0.02)])
def test_hands_are_found_in_coloured_and_dim_light(gain):
    for frame in demo.load_frames()[::16]:
        assert overlap(cut(demo.scale_exposure(frame, np.float32(gain))), demo.load_true_matte(frame)) > 0.85


@pytest.mark.skipif(not FAILING_INPUTS.is_dir(), reason="The shared inputs are absent.")
def test_a_small_hand_beyond_a_wide_sleeve_is_found():
    expected = cv2.imread(str(FAILING_INPUTS / "hand_by_sleeve_truth.png"), cv2.IMREAD_GRAYSCALE) > 127
    assert (
        cut(Frame(cv2.imread(str(FAILING_INPUTS / "hand_by_sleeve.png"), cv2.IMREAD_COLOR_RGB)))[expected].mean() > 0.8
    )


def make_left_joints(frame, error_m=0.0):
    pixels = np.argwhere(demo.load_true_matte(frame)[:, :240])
    pixels = pixels[np.linspace(0, len(pixels) // 2, 26).astype(int), ::-1].astype(float)
    return (HandJoints("left", 0.4 * frame.lens.rays(pixels) @ frame.pose[:3, :3].T + frame.pose[:3, 3] + error_m),)


@pytest.mark.parametrize("error_m", [0, 0.03])
def test_an_untracked_hand_shows_beside_a_tracked_one(error_m):
    frame = demo.load_frames()[0]
    found = cut(replace(frame, joints=make_left_joints(frame, error_m)))
    for half in (np.s_[:, :240], np.s_[:, 240:]):
        assert overlap(found[half], demo.load_true_matte(frame)[half]) > 0.85


def test_no_tracked_hands_and_joints_without_a_pose_equal_no_tracker():
    frame = demo.load_frames()[0]
    expected = cut(frame)
    assert np.array_equal(cut(replace(frame, joints=())), expected)
    assert np.array_equal(cut(replace(frame, joints=make_left_joints(frame), camera_to_world=None)), expected)
    assert not np.array_equal(cut(replace(frame, joints=make_left_joints(frame))), expected)


def test_each_arm_has_its_own_logits_and_box():
    frame, matte = demo.load_frames()[0], Matte()
    matte.segment_hands(frame, frame)
    is_left = np.arange(480) < 240
    for side, expected in enumerate([demo.load_true_matte(frame) & is_left, demo.load_true_matte(frame) & ~is_left]):
        assert overlap(cv2.resize(matte.tensors["patch_logits"][0, side], (480, 360)) > 0, expected) > 0.8
        x, y, width, height = cv2.boundingRect(expected.astype(np.uint8))
        box = matte.tensors["patch_boxes"][0, side] * [480, 360, 480, 360]
        assert (box[:2] <= [x, y]).all() and (box[2:] >= [x + width, y + height]).all()
        assert box[1] > y - 40
    empty = Frame(frame.rgb[:110, 150:340].copy())
    matte.segment_hands(empty, empty)
    assert (matte.tensors["patch_boxes"][0, :, 2] <= matte.tensors["patch_boxes"][0, :, 0]).all()


def list_network_runs(frames):
    """Returns whether the network ran on each frame, at 30 frames a second."""
    matte, runs = Matte(), []
    for index, frame in enumerate(frames):
        frame = replace(frame, time_s=index / 30)
        matte.segment_hands(frame, frame)
        runs.append(bool(matte.tensors["run_matte"].item()))
    return runs


def test_the_network_skips_sensor_noise_but_not_a_moving_finger():
    frame, rng = demo.load_frames()[0], np.random.default_rng(0)
    clip = [Frame((frame.rgb + rng.normal(0, 4, frame.rgb.shape)).clip(0, 255).astype(np.uint8)) for _ in range(10)]
    row, column = np.argwhere(demo.load_true_matte(frame))[0]
    moved = frame.rgb.copy()
    moved[row - 10 : row + 20, column - 15 : column + 15] = frame.rgb[row - 7 : row + 23, column - 15 : column + 15]
    runs = list_network_runs([*clip, Frame(moved)])
    assert runs[0] and sum(runs[1:-1]) == 1 and runs[-1]


def test_the_network_slows_down_without_hands_until_one_is_tracked_or_found():
    frame = demo.load_frames()[0]
    empty = [Frame(frame.rgb[:110, 150 + index % 2 * 20 : 340 + index % 2 * 20].copy()) for index in range(45)]
    runs = list_network_runs([*empty, *demo.load_frames()[:6]])
    assert all(runs[:28]) and sum(runs[33:45]) == 4 and all(runs[47:])
    joints = (HandJoints("left", np.tile([0, 0, -0.4], (26, 1))),)
    tracked = [replace(frame, joints=joints, camera_to_world=np.eye(4)) for frame in empty]
    assert all(list_network_runs([*empty, *tracked[1:5]])[46:])


def test_each_eye_gets_its_own_matte():
    frame = demo.load_frames()[0]
    mattes = Pipeline(["room"]).compute_mattes(replace(frame, right_eye=View(frame.rgb[:, ::-1])))
    assert overlap(mattes[1] > 127, demo.load_true_matte(frame)[:, ::-1]) > 0.85
