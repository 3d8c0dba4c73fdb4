import base64

import cv2
import numpy as np
import pytest
from pytest import approx

from roomlight.frame import Depth, HandJoints, View
from tests.server.scripted import SKIN, create_hand_frame

pytestmark = pytest.mark.unity
BOX = (200, 140, 80, 60)


def wait_for_quads(game, sidecar, frame):
    sidecar.submit_frame(frame=frame)
    return game.wait_until_state(lambda state: state["hands"])["hands"]


def read_texture(game, name):
    return np.frombuffer(base64.b64decode(game.GetHandTexture(name)), np.uint8)


def compute_hand_centre(game, quad, camera_position):
    """Returns a ray in Unity's world, with a z of 1 or -1, for a camera that faces along Z."""
    alpha = cv2.imdecode(read_texture(game, "_Alpha"), cv2.IMREAD_GRAYSCALE)
    v, u = (np.argwhere(alpha > 127).mean(0) + 0.5) / alpha.shape
    rays = np.subtract(quad["vertices"], camera_position)
    top_left, bottom_right = (rays / np.abs(rays[:, 2:]))[[0, -1]]
    return top_left + (bottom_right - top_left) * [u, v, 0]


def test_the_hand_is_where_the_camera_saw_it_wherever_the_head_is_now(game, sidecar):
    game.connect(sidecar)
    rotated_pose = np.diag([-1.0, 1, -1, 1])
    rotated_pose[:3, 3] = 1, 2, 3
    frame = create_hand_frame(BOX, camera_to_world=rotated_pose)
    (quad,) = wait_for_quads(game, sidecar, frame)
    ray = compute_hand_centre(game, quad, [1, 2, -3])
    assert ray / -ray[2] == approx([-80 / frame.lens.fx, -50 / frame.lens.fy, -1], abs=0.01)
    colour = cv2.imdecode(read_texture(game, "_ColorTexture"), cv2.IMREAD_COLOR_RGB)
    assert colour[len(colour) // 2, colour.shape[1] // 2] == approx(SKIN, abs=6)
    assert (quad["window"], quad["sourceBlend"], quad["eye"]) == ([1, 1, 0, 0], 1, 0)

    game.Move("camera", [0.2, 0, 0], [0, 30, 0], 1)
    game.Move("origin", [10, 0, 0], [0, 90, 0], 2)
    (moved,) = wait_for_quads(game, sidecar, frame)
    x, y, z = quad["vertices"][8]
    assert moved["vertices"][8] == approx([10 + 2 * z, 2 * y, -2 * x], abs=0.02)


def test_a_late_hand_moves_with_its_palm(game, sidecar):
    palm = np.array([0.17, -0.1, -0.4])
    frame = create_hand_frame(BOX, joints=(HandJoints("left", np.tile(palm, (26, 1))),))
    game.SetTracking([0, 0, 0], [0, 0, 0], palm * [1, 1, -1], 0)
    game.connect(sidecar)
    (before,) = wait_for_quads(game, sidecar, frame)
    assert before["vertices"][40][2] == approx(0.4, abs=0.03)
    game.SetTracking([0, 0, 0], [0, 9, 0], palm * [1, 1, -1] + [0.1, 0.02, 0.05], 0)
    (after,) = wait_for_quads(game, sidecar, frame)
    assert np.subtract(after["vertices"][8], before["vertices"][8]) == approx([0.1, 0.02, 0.05], abs=1e-3)


def test_the_mesh_follows_the_distance_along_the_arm(game, sidecar):
    game.connect(sidecar)
    frame = create_hand_frame((130, 60, 50, 180), depth=Depth(np.linspace([0.8] * 320, 0.3, 240, dtype=np.float32)))
    (quad,) = wait_for_quads(game, sidecar, frame)
    vertices = np.array(quad["vertices"])
    column = vertices.reshape(9, 9, 3)[1:-1, 4]
    rows = frame.lens.project(column * [1, 1, -1])[:, 1]
    assert column[:, 2] == approx(0.8 - 0.5 * rows / 240, abs=0.04)

    # The triangles tile the rectangle that the shader projects the image onto.
    a, b, c = (vertices[:, :2] / vertices[:, 2:])[np.reshape(quad["triangles"], (-1, 3)).T]
    assert np.abs(np.linalg.det(np.stack([b - a, c - a], 1))).sum() / 2 == approx(np.prod(quad["tangents"][:2]), 1e-3)
    assert vertices[72, :2] / vertices[72, 2] == approx(quad["tangents"][2:], abs=1e-4)


def test_hands_fade_out_when_the_stream_stalls(game, sidecar):
    game.connect(sidecar)
    assert wait_for_quads(game, sidecar, create_hand_frame())[0]["opacity"] == 1
    opacities = [sum(quad["opacity"] for quad in game.step(skip_s=0.03)["hands"]) for _ in range(25)]
    assert opacities == sorted(opacities, reverse=True) and opacities[-1] == 0
    assert any(0 < opacity < 1 for opacity in opacities)


def test_each_eye_gets_its_own_hole(game, sidecar):
    game.connect(sidecar, hands="PassthroughHole")
    right = create_hand_frame(BOX)
    quads = wait_for_quads(game, sidecar, create_hand_frame(right_eye=View(right.rgb, right.intrinsics, np.eye(4))))
    assert sorted((quad["eye"], quad["sourceBlend"]) for quad in quads) == [(1, 0), (2, 0)]


def test_a_pushed_frame_gives_its_own_pixels_to_the_hand(game, sidecar):
    game.SetTracking([0, 0, 0], [0, 0, 0], None, 1)
    game.connect(sidecar)
    game.SetCameraImage(320, 240, cv2.cvtColor(create_hand_frame(BOX).rgb[::-1], cv2.COLOR_RGB2RGBA).tobytes())
    game.PushFrame(320)
    (quad,) = game.wait_until_state(lambda state: state["hands"])["hands"]
    width, height, left, bottom = np.rint(np.multiply(quad["window"], [320, 240, 320, 240])).astype(int)
    under = read_texture(game, "_ColorTexture").reshape(240, 320, 4)[bottom : bottom + height, left : left + width, :3]
    alpha = cv2.resize(cv2.imdecode(read_texture(game, "_Alpha"), cv2.IMREAD_GRAYSCALE), (width, height))[::-1]
    assert (under[alpha > 127] == SKIN).all(-1).sum() == approx(80 * 60, rel=0.05)
