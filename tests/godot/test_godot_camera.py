"""The Quest's route, with a synthetic two-plane CameraFeed: frames up, and light and hands back."""

import base64
import json
import queue

import cv2
import numpy as np
import pytest
from pytest import approx

from roomlight.server.pairing import Pairing
from tests.godot.pixels import compute_centroid, create_pose, find_skin
from tests.godot.remote import write_pairing
from tests.server.scripted import SKIN, ScriptedSidecar, create_hand_frame

pytestmark = pytest.mark.godot

CAMERA_IMAGE = create_hand_frame((200, 560, 320, 280), (1280, 960)).rgb
CAMERA_IMAGE[:200, 1000:] = (30, 60, 200)
HEAD = create_pose(30, (0.1, 1.6, 0.2))
# Drawn frames at a steady pace, with a new image on each.
DELIVER_FRAMES = "for frame in 4:\n    state.feed.deliver()\n    OS.delay_msec(20)\n    await capture_image()\n"


def attach_camera(godot, port, setting=""):
    y, cr, cb = np.moveaxis(cv2.cvtColor(CAMERA_IMAGE, cv2.COLOR_RGB2YCrCb), -1, 0)
    planes = [base64.b64encode(plane.tobytes()).decode() for plane in (y, np.stack([cb, cr], -1)[::2, ::2])]
    godot(
        f"""
build_scene(port, Vector2i(80, 60))
camera.keep_aspect = Camera3D.KEEP_WIDTH
camera.fov = 90.0
set_head_pose(to_transform(head))
CameraServer.monitoring_feeds = true
state.feed = FakeCamera.new()
state.feed.set_name("Synthetic")
state.feed.load_planes(Vector2i(1280, 960), planes[0], planes[1])
CameraServer.add_feed(state.feed)
room.camera_name = "Synthetic"
room.camera_lens = room.Lens.new()
room.camera_lens.size = Vector2i(1280, 1280)
room.camera_lens.focal_length = Vector2(640, 640)
room.camera_lens.principal_point = Vector2(640, 640)
{setting}
await advance_frames(2)
""",
        port=port,
        head=HEAD,
        planes=planes,
    )


def wait_for_frame(godot, sidecar, predicate=lambda frame: True):
    for _ in range(200):
        godot(DELIVER_FRAMES)
        try:
            if predicate(frame := sidecar.pushed_frames.get(timeout=0.05)):
                return frame
        except queue.Empty:
            pass
    pytest.fail(godot("return room.problem") or "No frame came.")


def assert_round_trip(godot, sidecar):
    frame = wait_for_frame(godot, sidecar, lambda frame: frame.joints)
    assert frame.rgb.shape == (480, 640, 3)
    assert np.abs(frame.rgb.astype(int) - CAMERA_IMAGE[::2, ::2]).mean() < 2
    assert (frame.lens.fx, frame.lens.cx, frame.lens.cy) == approx((320, 320, 240))
    assert frame.camera_to_world == approx(HEAD @ create_pose(0, (-0.03, 0, -0.06)), abs=1e-5)
    assert frame.joints[0].positions[0] == approx((0, 1.3, -0.3))
    assert godot("await wait_until(func(): return room.lighting)\nreturn room.lighting.key.direction") == approx(
        (1, 0, 0), abs=0.02
    )
    assert not find_skin(godot("await advance_frames(2)\nreturn await capture_image()")).any(), "light only, by default"


MOUNT_CAMERA_AND_HAND = (
    "room.camera_lens.camera_to_head.origin = Vector3(-0.03, 0, -0.06)\nset_right_palm(Vector3(0, 1.3, -0.3))"
)


def test_pushed_frames_make_the_round_trip(godot):
    with ScriptedSidecar() as sidecar:
        attach_camera(godot, sidecar.port, MOUNT_CAMERA_AND_HAND)
        assert_round_trip(godot, sidecar)
        assert godot("room.camera_enabled = false\nawait advance_frames(2)\nreturn state.feed.feed_is_active") is False


def test_pushed_frames_make_the_round_trip_over_tls(compatibility, tmp_path):
    pairing = Pairing.ensure(tmp_path / "pairing")
    with ScriptedSidecar(pairing=pairing) as sidecar:
        write_pairing(compatibility.project, pairing.format_project_file("127.0.0.1", sidecar.port))
        attach_camera(compatibility, sidecar.port, MOUNT_CAMERA_AND_HAND)
        assert_round_trip(compatibility, sidecar)
        compatibility("clear_scene()")


@pytest.mark.parametrize("wrong", ["token", "certificate"])
def test_with_a_wrong_token_or_certificate_the_camera_is_never_opened(compatibility, tmp_path, wrong):
    godot = compatibility
    pairing, other_pairing = (Pairing.ensure(tmp_path / name) for name in ("ours", "theirs"))
    godot.engine_errors_expected = True
    with ScriptedSidecar(pairing=pairing) as sidecar:
        ours, theirs = (
            json.loads(each.format_project_file("127.0.0.1", sidecar.port)) for each in (pairing, other_pairing)
        )
        write_pairing(godot.project, json.dumps(ours | {wrong: theirs[wrong]}))
        attach_camera(godot, sidecar.port)
        godot("await wait_until(func(): return wrong in room.problem)\n" + DELIVER_FRAMES, wrong=wrong)
        assert godot("return state.feed.feed_is_active") is False
        assert sidecar.pushed_frames.empty()


def test_with_hands_ticked_the_matte_that_comes_back_is_coloured_from_the_frame_kept_here(compatibility):
    with ScriptedSidecar() as sidecar:
        attach_camera(compatibility, sidecar.port, "room.camera_hands = true")
        assert wait_for_frame(compatibility, sidecar).rgb.shape == (720, 960, 3)
        image = compatibility("await wait_until(func(): return room._hands.cutout)\nreturn await capture_image()")
    assert compute_centroid(find_skin(image)) == approx(np.array([360, 700]) / 16, abs=1)
    assert image[44, 22, :3].tolist() == approx(SKIN, abs=8)


def test_a_denied_or_partial_permission_is_named_and_requested_once_and_may_come_late(compatibility):
    godot = compatibility
    names = ["android.permission.CAMERA", "horizonos.permission.AVATAR_CAMERA", "horizonos.permission.HEADSET_CAMERA"]
    with ScriptedSidecar() as sidecar:
        attach_camera(godot, sidecar.port, "room._client.camera.opener.permission = FakeCamera.Permission.new()")
        godot("state.permission = room._client.camera.opener.permission")
        godot.wait_for_problem("permission is not granted")
        for missing in names:
            godot("state.permission.granted = granted", granted=[name for name in names if name != missing])
            godot.wait_for_problem(f"only partly granted: {missing} missing")
        assert godot("return [state.permission.request_count, state.feed.feed_is_active]") == [1, False]
        assert sidecar.pushed_frames.empty()
        godot("state.permission.granted = granted", granted=names)
        wait_for_frame(godot, sidecar)
        assert godot("return room.problem") == ""


def test_a_missing_camera_is_named(headless):
    with ScriptedSidecar() as sidecar:
        headless('build_scene(port)\nroom.camera_name = "Periscope"', port=sidecar.port)
        assert "No" in headless('await wait_until(func(): return "Periscope" in room.problem)\nreturn room.problem')


def test_after_a_stall_the_next_frame_is_the_newest(compatibility):
    with ScriptedSidecar() as sidecar:
        attach_camera(compatibility, sidecar.port)
        wait_for_frame(compatibility, sidecar)
        compatibility(
            "for stale in 5:\n    state.feed.deliver()\nOS.delay_msec(1000)\n"
            "state.feed.luma = state.feed.luma.duplicate()\nstate.feed.luma.fill(Color.WHITE)\nstate.feed.deliver()"
        )
        while not sidecar.pushed_frames.empty():  # Pushed before the stall.
            sidecar.pushed_frames.get()
        assert wait_for_frame(compatibility, sidecar).rgb[0, 0].min() > 250


@pytest.mark.parametrize(("speed", "sent"), [(90, True), (200, False)])
def test_a_frame_gets_the_pose_of_its_capture_unless_the_head_was_turning_fast(headless, speed, sent):
    pose = headless(
        """
        build_scene()
        var pusher = room._client.camera
        for tick in 91:
            set_head_pose(Transform3D(Basis(Vector3.UP, deg_to_rad(speed) * tick / 90.0), Vector3.ZERO))
            room._client.tracking.record_sample(tick / 90.0)
        var frame = pusher._create_frame(1.0 - 0.04, pusher.LIGHT_PROFILE.max_angular_speed_deg_s)
        return frame.pose if frame else null
        """,
        speed=speed,
    )
    assert bool(pose) == sent
    if sent:
        assert pose[:3] == approx(create_pose(speed * 0.96)[:3, :3].T, abs=1e-4)


def test_environment_depth_goes_along_with_its_own_lens_and_pose(godot):
    depth_to_world = create_pose(25, (0.1, 1.5, 0.3))
    metres = np.linspace(0.5, 3, 20)[:, None] + np.linspace(0, 0.4, 32)
    near, far = 0.1, 100
    stored = np.rint((1 / near - 1 / metres) / (1 / near - 1 / far) * 65535).astype("<u2")[::-1]
    with ScriptedSidecar() as sidecar:
        attach_camera(godot, sidecar.port)
        godot(
            """
            state.depth = FakeDepth.new()
            var projection := Projection.create_frustum(-0.12, 0.08, -0.09, 0.06, 0.1, 100.0)
            var projection_view := projection * Projection(to_transform(depth_to_world).inverse())
            state.depth.publish_map(Vector2i(32, 20), Marshalls.base64_to_raw(data), projection_view)
            """,
            depth_to_world=depth_to_world,
            data=base64.b64encode(stored.tobytes()).decode(),
        )
        depth = wait_for_frame(godot, sidecar, lambda frame: frame.depth).depth
        assert godot("room.camera_enabled = false\nawait advance_frames(2)\nreturn state.depth.is_started") is False
    lens = depth.intrinsics
    assert (lens.fx, lens.fy, lens.cx, lens.cy) == approx((160, 640 / 3, 192, 128), abs=1e-3)
    assert depth.camera_to_world == approx(depth_to_world, abs=1e-4)
    assert np.abs(depth.metres - metres.repeat(16, 0).repeat(10, 1)).max() < 0.003


def test_empty_depth_is_reported_once_and_not_requested_again(compatibility):
    state = compatibility(
        """
        build_scene()
        state.depth = FakeDepth.new()
        var depth = room._client.camera._depth
        for second in 2 * depth.MAX_EMPTY_COUNT:
            depth.poll(second)
            await capture_image()
        return [state.depth.start_count, state.depth.is_started, depth.take_message(0.0)]
        """
    )
    assert state == [1, False, {}]
    assert (compatibility.project / "log").read_text().count("Environment depth was empty") == 1


def test_downscaling_averages_every_pixel(compatibility):
    luma, chroma = np.zeros((32, 64), np.uint8), np.full((16, 32, 2), 128, np.uint8)
    luma[::4] = 240
    image = compatibility(
        """
        build_scene()
        state.feed = FakeCamera.new()
        state.feed.load_planes(Vector2i(64, 32), planes[0], planes[1])
        CameraServer.add_feed(state.feed)
        state.feed.feed_is_active = true
        state.feed.deliver()
        var reader = add_node(load("res://addons/roomlight/headset/feed_reader.gd").new(state.feed, null))
        reader.read_frame(16, func(image): state.image = image)
        await capture_image()
        return state.image
        """,
        planes=[base64.b64encode(plane.tobytes()).decode() for plane in (luma, chroma)],
    )
    assert image[..., :3] == approx(np.full((8, 16, 3), 60), abs=1)


def test_the_editor_warns_when_the_passthrough_camera_lacks_passthrough(headless):
    warning_counts = headless(
        """
        build_scene()
        var counts := []
        for case in [[null, true], [false, true], [false, false], [true, true], [null, true]]:
            ProjectSettings.set_setting("xr/openxr/extensions/meta/passthrough", case[0])
            room.camera_enabled = case[1]
            counts.append(" ".join(room._get_configuration_warnings()).count("requires passthrough"))
        return counts
        """
    )
    assert warning_counts == [0, 1, 0, 0, 0]


def test_camera2s_numbers_become_a_lens_on_the_head(headless):
    """A camera that is tilted 11 degrees down, in Android's terms: +Y down and +Z forward."""
    half = np.radians(180 + 11) / 2
    numbers = {
        "com.meta.extra_metadata.camera_source": [0],
        "com.meta.extra_metadata.position": [0],
        "android.lens.intrinsicCalibration": [870, 872, 642, 636, 0],
        "android.sensor.info.preCorrectionActiveArraySize": [1280, 1280],
        "android.lens.poseTranslation": [-0.03, -0.02, -0.06],
        "android.lens.poseRotation": [np.sin(half), 0, 0, np.cos(half)],
    }
    left, right, (x, _, z, position), wide, square = headless(
        """
        const Camera2 = preload("res://addons/roomlight/headset/camera2.gd")
        var lens = Camera2.create_lens(numbers)
        var other = numbers.merged({Camera2.POSITION: [1]}, true)
        return [
            Camera2.is_left_passthrough("50", numbers), Camera2.is_left_passthrough("51", other),
            lens.camera_to_head, lens.get_intrinsics(Vector2i(640, 480)), lens.get_intrinsics(Vector2i(1280, 1280)),
        ]
        """,
        numbers=numbers,
    )
    assert (left, right) == (True, False)
    assert x == approx((1, 0, 0), abs=1e-5)
    assert -np.array(z) == approx((0, -np.sin(np.radians(11)), -np.cos(np.radians(11))), abs=1e-5)
    assert position == approx((-0.03, -0.02, -0.06))
    assert [wide[name] for name in ("fx", "fy", "cx", "cy")] == approx([435, 436, 321, 238])
    assert [square[name] for name in ("fx", "fy", "cx", "cy")] == approx([870, 872, 642, 636])


HORIZON_OS_V74_SIZES = [(320, 240), (640, 480), (800, 600), (1280, 960)]
HORIZON_OS_V83_SIZES = [
    *HORIZON_OS_V74_SIZES,
    *[(640, 360), (720, 480), (720, 576), (1024, 576), (1280, 720), (1280, 1080), (1280, 1280)],
]


@pytest.mark.parametrize(
    ("sizes", "min_width", "expected_size"),
    [
        (HORIZON_OS_V74_SIZES, 640, (640, 480)),
        (HORIZON_OS_V74_SIZES, 960, (1280, 960)),
        (HORIZON_OS_V83_SIZES, 640, (1280, 1280)),
        (HORIZON_OS_V83_SIZES, 4000, (1280, 1280)),
        ([(160, 160), (1280, 720)], 640, (1280, 720)),
        ([], 640, None),
    ],
)
def test_the_tallest_format_that_is_wide_enough_is_chosen(headless, sizes, min_width, expected_size):
    index = headless(
        'return load("res://addons/roomlight/headset/camera_opener.gd").select_format(formats, min_width)',
        formats=[{"width": width, "height": height} for width, height in sizes],
        min_width=min_width,
    )
    assert index == (sizes.index(expected_size) if sizes else -1)
