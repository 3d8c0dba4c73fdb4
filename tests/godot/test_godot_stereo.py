"""Godot in stereo on a real OpenXR runtime."""

import numpy as np
import pytest
from pytest import approx

from roomlight.camera import Intrinsics
from roomlight.frame import HandJoints, View
from tests.godot.pixels import compute_centroid, find_skin
from tests.godot.remote import start_remote_godot
from tests.server.scripted import ScriptedHeadset, ScriptedSidecar, create_hand_frame, create_lamp_lighting
from tests.xr.monado import Monado

pytestmark = pytest.mark.openxr

START = """
var xr := XRServer.primary_interface
assert(xr and xr.is_initialized(), "OpenXR did not start")
build_scene(port)
view.use_xr = true
await wait_until(func(): return room.is_connected_to_sidecar() and room._client.tracking._read_head() != null)
await advance_frames(5)
state.ball = add_ball(Vector3.ZERO, 0.25)
state.ball.reparent(camera)
state.ball.position = Vector3(0, 0.45, -1.5)
state.grabber = load("res://eye_grabber.gd").new()
state.grabber.enabled = false
camera.compositor = Compositor.new()
camera.compositor.compositor_effects = [state.grabber]
return xr.get_view_count()
"""
EYES = """
await wait_until(func(): return room.lighting and room._hands.cutout != state.get("cutout"))
state.cutout = room._hands.cutout
await advance_frames(2)
var eyes = await state.grabber.capture_eyes()
await advance_frames()
return eyes
"""


def test_both_eyes_are_lit_by_the_sidecar_and_see_the_hands(rig, tmp_path):
    headset, lens = ScriptedHeadset(), Intrinsics.from_fov(320, 240)
    with (
        Monado(rig) as monado,
        ScriptedSidecar(create_lamp_lighting((1, 0, 0)), source=headset) as sidecar,
        start_remote_godot(rig, tmp_path, "mobile", "--xr-mode", "on", env=monado.env) as godot,
    ):
        assert godot(START, port=sidecar.port) == 2
        prediction_s = godot(
            "var tracking = Room.Tracking.new()\ntracking.record_sample(0)\nreturn tracking.get_latest_sample().time_s"
        )
        assert 0.01 < prediction_s < 0.11, "poses are stamped with the display time that they predict"

        def head():
            """As the sidecar has it from the engine."""
            godot("await advance_frames(30)")
            newest = headset.tracking.get(timeout=30)
            while not headset.tracking.empty():
                newest = headset.tracking.get()
            return newest[1]

        pose = head()
        joints = (HandJoints("right", np.tile((pose @ [0, -0.05, -0.4, 1])[:3], (26, 1))),)
        sidecar.submit_frame(frame=create_hand_frame((140, 125, 40, 40), camera_to_world=pose, joints=joints))
        one_camera = np.split(godot(EYES), 2)

        pose = head()
        right = View(create_hand_frame((220, 125, 40, 40)).rgb, lens, pose)
        sidecar.submit_frame(frame=create_hand_frame((60, 125, 40, 40), camera_to_world=pose, right_eye=right))
        two_cameras = np.split(godot(EYES), 2)

    height, width = one_camera[0].shape[:2]
    for eye in one_camera:
        ball = eye[: height // 2, :, 1]
        assert compute_centroid(ball > 150)[0] > compute_centroid(ball > 10)[0] + 3, "the lamp is on the right"
    left, right = (compute_centroid(find_skin(eye)) for eye in one_camera)
    assert left[0] - right[0] > 0.03 * width, "a near hand has parallax"
    assert left[1] == approx(right[1], abs=2)
    left, right = (np.nonzero(find_skin(eye))[1] for eye in two_cameras)
    assert left.max() < right.min()
    assert max(np.ptp(left), np.ptp(right)) < width / 5, "each eye sees only its own camera's hands"
