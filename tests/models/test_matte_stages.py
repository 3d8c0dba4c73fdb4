import cv2
import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from models.estimator.graphs import find_inputs, load_graph
from models.estimator.matte.joints import draw_joints, project_joints
from models.estimator.matte.network import refine_logits
from models.training.compositing import composite_batch
from models.training.synth.real_arms import annotate_arms
from roomlight import Frame, HandJoints, Intrinsics
from roomlight.bundled import WEIGHTS
from roomlight.host.matte import Matte
from roomlight.host.outline import refine_outline


def test_the_graph_costs_at_most_300_million_multiply_adds():
    graph = load_graph("matte", WEIGHTS)
    with FlopCounterMode(display=False) as counter:
        find_inputs(graph)
    assert 0 < counter.get_total_flops() / 2 <= 300e6


def test_the_host_refines_outlines_as_training_does():
    rng = np.random.default_rng(0)
    logits, coefficients = rng.standard_normal((14, 20), np.float32) / 2, rng.standard_normal((14, 20, 4), np.float32)
    rgb = rng.integers(0, 256, (300, 500, 3), np.uint8)
    maps = (torch.from_numpy(array).permute(2, 0, 1)[None] for array in (logits[..., None], coefficients, rgb / 255))
    expected = refine_logits(*maps)[0, 0].numpy()
    is_clear = np.abs(expected) > 0.2  # cv2.remap rounds positions to 1/32 of a cell.
    assert np.array_equal((refine_outline(logits, coefficients, rgb) > 127)[is_clear], (expected > 0)[is_clear])


@pytest.mark.parametrize("distortion", [{}, {"distortion": (0.05, 0.01), "fisheye": True}])
def test_joints_are_drawn_where_the_camera_sees_them(distortion):
    intrinsics, matte = Intrinsics(400, 280, 150, 170, 190, 150, **distortion), Matte()
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = cv2.Rodrigues(np.array([0.3, 1, 0.1]))[0], (1, 2, 3)
    position = pose[:3, :3] @ (0.4 * intrinsics.rays(np.array([345.0, 215.0]))) + pose[:3, 3]
    joints = (HandJoints("right", np.tile(position, (26, 1))),)
    frame = Frame(np.zeros((280, 400, 3), np.uint8), intrinsics, pose, joints=joints)
    matte.segment_hands(frame, frame)
    inputs = {name: torch.from_numpy(array) for name, array in matte.tensors.items()}
    assert not inputs["joints"][0, 0].any()
    coordinates = project_joints(inputs["joints"], inputs["intrinsics"])
    assert coordinates[0, 1, 0].numpy() == pytest.approx([345 / 400, 215 / 280], abs=1e-3)
    left, right = draw_joints(coordinates, torch.tensor([[0.0, 1.0]]))[0]
    assert not left.any() and right[21, 34] > 0.99 and right[10, 10] < 0


def test_compositing_moves_joints_and_sides_with_the_pixels():
    torch.manual_seed(0)
    labels, joints = torch.zeros(16, 56, 80, 3, dtype=torch.uint8), torch.full((16, 2, 26, 2), -1.0)
    labels[:, 26:40, 48:62], joints[:, 1] = 255, torch.tensor([55 / 80, 33 / 56])
    batch = {"color": labels, "labels": labels, "joints": joints, "backdrop": labels, "backdrop_level": torch.ones(16)}
    result, sides = composite_batch(batch), set()
    for matte, is_right, joints in zip(result["matte"], result["is_right"], result["joints"], strict=True):
        if matte.any():
            side = int(is_right[matte > 0.9].mean() > 0.5)
            x, y = joints[side, 0]
            assert matte[0, int(56 * y), int(80 * x)] > 0.9
            assert (x > 0.5) == side
            sides.add(side)
    assert sides == {0, 1}


def test_an_arm_that_reaches_across_keeps_the_side_that_it_enters_from():
    mask = np.zeros((360, 640), np.uint8)
    cv2.line(mask, (100, 359), (140, 280), 255, 40)
    cv2.line(mask, (560, 359), (120, 100), 255, 40)
    is_right, from_tip = cv2.split(annotate_arms(mask))
    assert is_right[100, 120] == 1 and is_right[280, 140] == 0
    assert from_tip[100, 120] < 2 and from_tip[340, 530] > 15
