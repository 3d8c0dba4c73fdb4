"""Real hands in Godot's image, from the real server."""

import base64
from dataclasses import replace
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pytest
from pytest import approx

from roomlight import Depth, Frame, HandJoints, Intrinsics, Pipeline, View, open_source
from roomlight.host.graph import load_graph
from roomlight.host.matte import Matte
from roomlight.host.outline import refine_outline
from tests.godot.pixels import compute_centroid, create_pose, find_skin
from tests.light import demo
from tests.server.scripted import SKIN, ScriptedSidecar, create_hand_frame, create_lamp_lighting

pytestmark = pytest.mark.godot

LENS = Intrinsics.from_fov(160, 120)
SIZE = (LENS.width, LENS.height)
NO_HAND = (0, 0, 0, 0)
TABLET_CLIP = Path(__file__).parents[3] / "shared/data/clips/cooking_tablet_tap.mp4"


@pytest.fixture
def sidecar():
    with ScriptedSidecar() as sidecar:
        yield sidecar


def connect_scene(godot, sidecar, setting=""):
    godot(
        "build_scene(port, Vector2i(160, 120))\ncamera.keep_aspect = Camera3D.KEEP_WIDTH\ncamera.fov = 80.0\n"
        f"{setting}\nawait wait_until(room.is_connected_to_sidecar)",
        port=sidecar.port,
    )


def send_cutout(godot, sidecar, box, **fields):
    godot("state.last = room._hands.cutout")
    sidecar.submit_frame(frame=create_hand_frame(box, SIZE, **fields))
    godot("await wait_until(func(): return room._hands.cutout != state.last)")


def capture_image(godot, script="", **arguments):
    return godot(f"{script}\nawait advance_frames()\nreturn await capture_image()", **arguments)


def create_joints(palm):
    return (HandJoints("right", np.tile(np.array(palm, float), (26, 1))),)


def project_point(head, point):
    return LENS.project((np.linalg.inv(head) @ [*point, 1])[None, :3])[0]


def create_box(pixel):
    x, y = pixel.round().astype(int)
    return (x - 12, y - 12, 24, 24)


def test_hands_are_drawn_where_the_camera_saw_them_in_its_colours(godot, sidecar):
    connect_scene(godot, sidecar)
    send_cutout(godot, sidecar, (30, 60, 40, 50))
    image = capture_image(godot)
    expected = np.zeros(SIZE[::-1], bool)
    expected[60:110, 30:70] = True
    assert (find_skin(image) & expected).sum() / (find_skin(image) | expected).sum() > 0.95
    assert image[85, 50, :3].tolist() == approx(SKIN, abs=6)


def test_the_outline_keeps_the_cameras_full_resolution_and_holds_still(compatibility, sidecar):
    fingers = np.zeros(SIZE[::-1], np.uint8)
    fingers[40:90, 40:100] = np.tile([255, 255, 255, 0, 0], 12)
    fingers[80:110, 40:100] = 255
    connect_scene(compatibility, sidecar)
    images = []
    for _ in range(2):
        send_cutout(compatibility, sidecar, (30, 30, 80, 90), hand_mask=fingers)
        images.append(capture_image(compatibility))
    assert np.array_equal(find_skin(images[0]), fingers > 0)
    assert np.array_equal(*images)


def test_nearer_virtual_objects_hide_the_hands_and_farther_ones_do_not(godot, sidecar):
    connect_scene(godot, sidecar, "add_ball(Vector3(-0.03, 0, -0.25), 0.015)\nadd_ball(Vector3(0.12, 0, -1), 0.06)")
    send_cutout(godot, sidecar, (50, 40, 60, 40), joints=create_joints((0, 0, -0.5)))
    hand = find_skin(capture_image(godot))
    assert [hand[60, 69], hand[60, 91], hand[45, 69]] == [False, True, True]


TABLE = """
var table := MeshInstance3D.new()
table.mesh = PlaneMesh.new()
table.position.y = -0.7
view.add_child(table)
"""


@pytest.mark.skipif(not TABLET_CLIP.is_file(), reason="The shared clips are absent.")
def test_a_virtual_table_under_real_arms_leaves_the_forearms_whole(godot, sidecar):
    connect_scene(godot, sidecar, "view.size = Vector2i(160, 90)")
    head = np.eye(4)
    head[:3, :3] = cv2.Rodrigues(np.radians([-65.0, 0, 0]))[0]
    godot(f"set_head_pose(to_transform(head))\n{TABLE}", head=head)
    for frame in islice(open_source(TABLET_CLIP).frames(), 15, 150, 40):
        matte = Pipeline(["room"]).compute_mattes(frame)[0]
        godot("state.last = room._hands.cutout")
        skin = np.full_like(frame.rgb, SKIN)
        sidecar.submit_frame(frame=Frame(skin, Intrinsics.from_fov(640, 360), head, hand_mask=matte))
        image = capture_image(godot, "await wait_until(func(): return room._hands.cutout != state.last)")
        on_arms = cv2.resize(matte, (160, 90), interpolation=cv2.INTER_AREA) > 250
        assert on_arms[-10:].any() and find_skin(image)[on_arms].mean() > 0.97


def test_an_object_can_hide_a_hand_and_lie_behind_its_forearm(godot, sidecar):
    connect_scene(godot, sidecar, "add_ball(Vector3(0, 0, -10.55), 10.0)")
    send_cutout(godot, sidecar, (65, 20, 30, 100), depth=Depth(np.linspace([0.9] * 160, 0.2, 120, dtype=np.float32)))
    hand = find_skin(capture_image(godot))
    assert not hand[20:50, 80].any() and hand[70:, 80].all()


ADD_TRANSPARENT_BALL = """
var material := StandardMaterial3D.new()
material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
material.albedo_color = Color.BLUE
material.render_priority = int(priority)
add_ball(to_vector(centre), radius).material_override = material
"""


@pytest.mark.parametrize("priority", [-1, 1])
def test_transparent_objects_are_ordered_with_the_hands_by_distance_not_priority(godot, sidecar, priority):
    connect_scene(godot, sidecar)
    godot(ADD_TRANSPARENT_BALL, centre=[-0.03, 0, -0.25], radius=0.015, priority=priority)
    godot(ADD_TRANSPARENT_BALL, centre=[0.3, 0, -1], radius=0.25, priority=priority)
    send_cutout(godot, sidecar, (50, 40, 60, 40), joints=create_joints((0, 0, -0.5)))
    image = capture_image(godot)
    assert find_skin(image)[60, 100] and image[60, 69, 2] > 200 and image[60, 120, 2] > 200


def test_a_camera_that_excludes_the_hands_layer_does_not_see_them(compatibility, sidecar):
    connect_scene(compatibility, sidecar, "room.hand_layers = 4")
    send_cutout(compatibility, sidecar, (30, 60, 40, 50))
    assert find_skin(capture_image(compatibility)).any()
    assert not find_skin(capture_image(compatibility, "camera.cull_mask = 3")).any()


def test_hands_time_out_while_the_game_is_paused_by_time_scale(compatibility, sidecar):
    connect_scene(compatibility, sidecar, "Engine.time_scale = 0.0")
    send_cutout(compatibility, sidecar, (30, 60, 40, 50))
    assert not find_skin(capture_image(compatibility, "await advance_frames()\nOS.delay_msec(600)")).any()


SHOW_GRAPH_CUTOUT = """
var tensors := {}
for key in arrays:
    tensors[key] = Marshalls.base64_to_raw(arrays[key]).to_float32_array()
var image := Image.create_from_data(160, 120, false, Image.FORMAT_RGB8, Marshalls.base64_to_raw(rgb))
var intrinsics := Vector4(lens[0], lens[1], lens[2], lens[3])
var converter := load("res://addons/roomlight/scene/graph_cutout.gd")
room._hands.show_cutout(converter.create_cutout(tensors, image, intrinsics, Transform3D.IDENTITY))
"""


def test_graph_outputs_are_drawn_as_the_sidecar_would_refine_them(godot, sidecar):
    frame, matte = Frame(cv2.resize(demo.load_frames()[0].rgb, SIZE), LENS), Matte()
    matte.segment_hands(frame, frame)
    tensors = matte.tensors
    load_graph("arm_distance").step(tensors)
    # Coefficients that move the outline by each pixel's red level, so that a wrong colour space would show.
    tensors["matte_coefficients"] = np.full_like(tensors["matte_coefficients"], [40, 0, 0, -20])
    tensors["patch_logits"] = tensors["patch_logits"].clip(max=2)
    rgb = np.where(np.arange(160)[:, None] % 20 < 10, np.uint8([160, 200, 0]), np.uint8([100, 200, 0]))
    rgb = np.tile(rgb, (120, 1, 1))
    expected = refine_outline(tensors["patch_logits"][0].max(0), tensors["matte_coefficients"][0], rgb) > 127
    names = ("patch_boxes", "patch_logits", "patch_distances_m", "matte_coefficients", "joints")
    arrays = {name: base64.b64encode(tensors[name].tobytes()).decode() for name in names}
    connect_scene(godot, sidecar)
    lens = tensors["intrinsics"][0].tolist()
    image = capture_image(godot, SHOW_GRAPH_CUTOUT, arrays=arrays, rgb=base64.b64encode(rgb).decode(), lens=lens)
    found = image[..., 1] > 100
    assert (found & expected).sum() / (found | expected).sum() > 0.93


def test_in_passthrough_hands_are_a_hole_in_the_virtual_scene(godot, sidecar):
    connect_scene(godot, sidecar, "view.transparent_bg = true\nadd_ball(Vector3(0, 0, -3), 1.5)")
    send_cutout(godot, sidecar, NO_HAND)
    before = capture_image(godot, "await wait_until(func(): return room.lighting)\nawait capture_image(2)")
    send_cutout(godot, sidecar, (70, 50, 20, 30))
    image = capture_image(godot)
    assert before[65, 80, 3] == 255
    assert image[52:78, 72:88].max() == 0
    image, before = image.copy(), before.copy()
    image[49:81, 69:91] = before[49:81, 69:91] = 0
    assert np.array_equal(image, before)


def test_a_moving_hand_seen_100_ms_late_from_a_turning_head_is_drawn_where_it_is_now(godot, sidecar):
    def head(time_s):
        return create_pose(90 * time_s, (0, 1.6, 0))

    def palm(time_s):
        return np.array([0.1 - 0.8 * time_s, 1.5, -0.45])

    connect_scene(godot, sidecar)
    for capture_time_s in (0.0, 0.15, 0.3):
        box = create_box(project_point(head(capture_time_s), palm(capture_time_s)))
        send_cutout(
            godot, sidecar, box, camera_to_world=head(capture_time_s), joints=create_joints(palm(capture_time_s))
        )
        now = capture_time_s + 0.1
        image = capture_image(
            godot, "set_head_pose(to_transform(head))\nset_right_palm(to_vector(palm))", head=head(now), palm=palm(now)
        )
        assert compute_centroid(find_skin(image)) == approx(project_point(head(now), palm(now)), abs=1.5)


def test_without_joints_hands_stay_put_in_the_world_as_the_head_turns(compatibility, sidecar):
    connect_scene(compatibility, sidecar)
    send_cutout(compatibility, sidecar, (68, 48, 24, 24), camera_to_world=create_pose(20))
    image = capture_image(compatibility, "set_head_pose(to_transform(head))", head=create_pose(20 + 90 * 0.04))
    assert compute_centroid(find_skin(image)) == approx(project_point(create_pose(3.6), (0, 0, -1)), abs=1)


def test_hands_match_the_room_with_the_origin_turned_moved_and_scaled(compatibility, sidecar):
    head = create_pose(30, (0.5, 1.6, 0.2))
    connect_scene(compatibility, sidecar)
    send_cutout(compatibility, sidecar, (30, 60, 40, 50), camera_to_world=head)
    stepped = head @ create_pose(0, (0.05, 0, 0))  # From beside the camera, a wrong distance would show.
    before = capture_image(compatibility, "set_head_pose(to_transform(head))", head=stepped)
    move = "origin.transform = to_transform(moved)\norigin.world_scale = 4.0\nset_head_pose(to_transform(head))"
    after = capture_image(compatibility, move, moved=create_pose(-120, (7, 1, -3)), head=stepped)
    assert compute_centroid(find_skin(after)) == approx(compute_centroid(find_skin(before)), abs=0.5)


def test_with_no_pose_hands_and_light_go_with_the_camera(compatibility, sidecar):
    connect_scene(compatibility, sidecar, "camera.transform = Transform3D(Basis(Vector3.UP, PI / 2), Vector3(1, 2, 3))")
    sidecar.pipeline.lighting = replace(create_lamp_lighting((1, 0, 0)), space="camera")
    send_cutout(compatibility, sidecar, (30, 60, 40, 50), camera_to_world=None)
    assert compute_centroid(find_skin(capture_image(compatibility))) == approx((50, 85), abs=1)
    key = (
        "await wait_until(func(): return room.lighting)\nawait advance_frames()\n"
        "return room._scene_light.lights.key.light.basis.z"
    )
    assert compatibility(key) == approx((0, 0, -1), abs=0.02)


def test_a_flat_screen_shows_only_the_left_eyes_hands(compatibility, sidecar):
    connect_scene(compatibility, sidecar)
    right = View(create_hand_frame((110, 60, 30, 30), SIZE).rgb, LENS, create_pose(0, (0.06, 0, 0)))
    send_cutout(compatibility, sidecar, (30, 60, 30, 30), right_eye=right)
    assert compute_centroid(find_skin(capture_image(compatibility))) == approx((45, 75), abs=1)


def test_hands_fade_when_the_stream_stalls_and_vanish_with_an_empty_cutout(compatibility, sidecar):
    godot = compatibility
    connect_scene(godot, sidecar)
    send_cutout(godot, sidecar, (30, 60, 40, 50))
    reds = [capture_image(godot, f"await advance_frames({frames})")[85, 50, 0] for frames in (0, 17, 10)]
    assert reds[0] > 200
    assert 40 < reds[1] < 180
    assert reds[2] == 0
    send_cutout(godot, sidecar, (30, 60, 40, 50))
    send_cutout(godot, sidecar, NO_HAND)
    assert not find_skin(capture_image(godot)).any()
    assert godot("await wait_until(func(): return room.lighting)\nreturn room.lighting.key.intensity") > 3
