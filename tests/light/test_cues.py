from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from pytest import approx

from models.estimator.geometry.crop import sample_crop
from models.estimator.hands.crops import compute_arm_crop, find_arms
from models.estimator.room.mosaic import Mosaic
from roomlight import Depth, Frame, Intrinsics, Pipeline, sphere
from roomlight.color import decode_srgb, encode_srgb
from tests.light import demo


def estimate_still(frame, *cues):
    return Pipeline(cues).process_still(frame).lighting


@pytest.mark.parametrize(
    ("cue", "depth", "most_deg"), [("hands", False, 25), ("objects", True, 12), ("objects", False, 18)]
)
def test_each_cue_alone_finds_the_lamp(cue, depth, most_deg):
    for change, lamp in ((lambda frame: frame, demo.LAMP), (demo.mirror_frame, demo.LAMP * (-1, 1, 1))):
        clip = [frame if depth else replace(frame, depth=None) for frame in map(change, demo.load_frames()[::10])]
        assert np.median([demo.compute_key_error_deg(estimate_still(frame, cue), lamp) for frame in clip]) < most_deg


def test_with_no_pose_the_answer_is_in_the_cameras_axes():
    frame = demo.load_frames()[0]
    lighting = estimate_still(replace(frame, camera_to_world=None), "hands", "objects", "room")
    assert lighting.space == "camera"
    assert demo.compute_key_error_deg(lighting, demo.LAMP @ frame.pose[:3, :3]) < 20


def test_the_hands_name_a_class_on_each_lattice():
    frame = demo.load_frames()[0]
    reading = estimate_still(frame, "hands").hands
    assert list(reading.classes) == [5, 25, 50, 100] and not reading.ambient_only
    assert (
        sphere.compute_angle_deg(sphere.get_lattice(100)[reading.classes[100]], reading.direction @ frame.pose[:3, :3])
        < 16
    )


@pytest.mark.parametrize(
    ("arms", "count"),
    [([(150, 480, 320, 250), (490, 480, 320, 250)], 2), ([(150, 480, 320, 250)], 1), ([(150, 480, 400, 0)], 1)],
    ids=["clasped", "one", "fingers out of the picture"],
)
def test_each_arm_gets_a_crop(arms, count):
    matte, lens = np.zeros((480, 640), np.uint8), Intrinsics.from_fov(640, 480)
    for arm in arms:
        cv2.line(matte, arm[:2], arm[2:], 255, 60)
    mask = torch.tensor(cv2.resize(matte, (168, 126)))[None, None] / 255
    intrinsics, (masks, is_present) = torch.tensor([[lens.fx / 640, lens.fy / 480, 0.5, 0.5]]), find_arms(mask)
    crops = [compute_arm_crop(arm[None, None], intrinsics) for arm in masks[is_present > 0]]
    assert len(crops) == count
    assert all(255 * sample_crop([mask], intrinsics, crop, 96, 64)[0].mean() > 40 for crop in crops)


def test_hands_with_no_shading_mean_ambient_only():
    mask = demo.load_true_matte(demo.load_frames()[0])
    flat = Frame(mask[..., None] * np.array([150, 110, 90], np.uint8), hand_mask=255 * mask.astype(np.uint8))
    lighting = estimate_still(flat, "hands")
    assert lighting.hands.ambient_only and lighting.key is None


def test_skin_colour_does_not_leak_into_the_light():
    frame, hues = demo.load_frames()[0], []
    mask = demo.load_true_matte(frame)
    for skin in ((1.5, 1.9, 2.3), (0.35, 0.27, 0.24)):
        rgb = encode_srgb(decode_srgb(frame.rgb) * np.where(mask[..., None], skin, 1))
        lighting = estimate_still(replace(frame, rgb=rgb, hand_mask=255 * mask.astype(np.uint8)), "hands")
        hues.append(np.log(lighting.harmonics[0, 0] / lighting.harmonics[0, 2]))
    assert abs(hues[0] - hues[1]) < 0.4 * np.log(0.35 / 0.24 * 2.3 / 1.5)


def test_with_no_hands_the_hands_cue_names_no_key():
    lighting = estimate_still(demo.mask_out_hands(demo.load_frames()[0]), "hands")
    assert lighting.key is None and lighting.confidence == 0 and demo.is_valid(lighting)


@pytest.mark.parametrize("depth", [None, Depth(np.ones((120, 160), np.float32))])
def test_a_blank_wall_gives_low_confidence(depth):
    pipeline = Pipeline(["objects"])
    lighting = pipeline.process(Frame(np.full((240, 320, 3), 140, np.uint8), None, np.eye(4), depth=depth)).lighting
    assert pipeline.evidence["objects"].confidence < 0.1 and lighting.confidence < 0.2


@pytest.mark.parametrize("value", [0, np.nan, np.inf, -1])
def test_depth_that_says_nothing_is_as_good_as_none(value):
    frame = demo.load_frames()[0]
    lighting = estimate_still(replace(frame, depth=Depth(np.full((90, 120), value, np.float32))), "objects")
    assert demo.is_valid(lighting)
    assert lighting.panorama == approx(estimate_still(replace(frame, depth=None), "objects").panorama)


def test_depth_from_a_camera_of_its_own_is_brought_into_the_image():
    frame = demo.load_frames()[0]
    upside_down = Depth(frame.depth.metres[::-1, ::-1], frame.lens, frame.pose @ np.diag([-1.0, -1, 1, 1]))
    assert (
        demo.compute_key_error_deg(
            estimate_still(replace(frame, depth=upside_down), "objects"), estimate_still(frame, "objects").key.direction
        )
        < 8
    )


def test_the_room_keeps_what_it_saw_and_leaves_the_hands_out():
    frame, pipeline = demo.load_frames()[0], Pipeline(["room"])
    mask = demo.load_true_matte(frame)
    pipeline.process(replace(frame, hand_mask=255 * mask.astype(np.uint8)))
    directions = frame.lens.rays(frame.lens.pixel_centres()) @ frame.pose[:3, :3].T
    mosaic = Mosaic.unpack(torch.tensor(pipeline._estimator.session.tensors["mosaic"]))
    log_radiance, _, coverage = (planes[0].permute(1, 2, 0).contiguous().numpy() for planes in mosaic)
    assert sphere.sample_panorama(coverage, directions)[mask].mean() < 0.05
    table = np.s_[300:320, 220:260]
    assert sphere.sample_panorama(np.exp(log_radiance), directions)[table].mean((0, 1)) == approx(
        decode_srgb(frame.rgb)[table].mean((0, 1)), rel=0.05
    )


@pytest.mark.parametrize("cues", [["room"], ["hands", "objects", "room"], ["hands", "objects", "room", "scene"]])
def test_a_lamp_in_plain_view_is_the_key(cues):
    lens, lamp = Intrinsics.from_fov(320, 240, 90), sphere.normalize_vectors(np.array([0.3, 0.6, -1]))
    pipeline = Pipeline(cues)
    for number, yaw in enumerate(np.linspace(-0.9, 0.3, 6)):
        head = np.eye(4)
        head[:3, :3] = cv2.Rodrigues(np.array([0, yaw, 0]))[0] @ cv2.Rodrigues(np.array([0.2, 0, 0]))[0]
        nearness = lens.rays(lens.pixel_centres()) @ head[:3, :3].T @ lamp
        grey = 0.1 + 0.2 * np.exp(20 * (nearness - 1)) + 50 * (nearness > np.cos(0.12))
        lighting = pipeline.process(Frame(encode_srgb(np.dstack([grey] * 3)), lens, head, number / 2)).lighting
    assert demo.compute_key_error_deg(lighting, lamp) < 10
