"""The addon's link against the real server: starting late, dying, pairing and what it pushes."""

import signal
import socket
import time
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from protos.codegen import find_stale_files, gdscript
from roomlight import sphere
from roomlight.host.outputs import describe_panorama
from tests.godot.pixels import create_pose
from tests.godot.remote import WAIT_UNTIL_LIT
from tests.godot.serving import find_free_port, run_module
from tests.server.scripted import ScriptedHeadset, ScriptedSidecar, create_lamp_lighting, wait_until

pytestmark = pytest.mark.godot

KEY = "room._scene_light.lights.key.light.global_basis.z"


def test_the_generated_schema_is_not_stale():
    assert not find_stale_files(gdscript.generate), "Run `python -m protos.codegen`."


def test_the_sidecar_may_start_late_be_killed_and_return(headless):
    port = find_free_port()
    headless("build_scene(port)", port=port)
    assert "roomlight serve" in headless.wait_for_problem(f"No sidecar at 127.0.0.1:{port}")
    with run_module("tests.server.scripted", port):
        assert headless(f"{WAIT_UNTIL_LIT}\nreturn room.problem", towards=(1, 0, 0)) == ""
    headless.wait_for_problem("No sidecar")
    assert headless(f"await advance_frames(120)\nreturn {KEY}") == approx((1, 0, 0), abs=0.02), (
        "it keeps its last light"
    )
    with ScriptedSidecar(port=port) as sidecar:
        sidecar.submit_frame(create_lamp_lighting((0, 1, 0)))
        headless(WAIT_UNTIL_LIT, towards=(0, 1, 0))
        assert headless("return signals") == ["connected", "disconnected", "connected"]


def test_it_tries_again_often_enough_to_be_lit_within_two_seconds(headless):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        headless("build_scene(port)\nawait advance_frames(2)", port=server.getsockname()[1])
        times = []
        for _ in range(5):
            server.accept()[0].close()
            times.append(time.monotonic())
    assert 0.1 < np.diff(times).min() < 1


def test_an_idle_link_times_out_and_reconnects(headless):
    port = find_free_port()
    with run_module("tests.server.scripted", port) as process:
        headless(f"build_scene(port)\n{WAIT_UNTIL_LIT}", port=port, towards=(1, 0, 0))
        process.send_signal(signal.SIGSTOP)
        headless("await wait_until(func(): return not room.is_connected_to_sidecar())")
        process.send_signal(signal.SIGCONT)
        headless("await wait_until(room.is_connected_to_sidecar)")


def test_waking_from_sleep_makes_a_new_link_at_once(headless):
    with ScriptedSidecar() as sidecar:
        signals = headless(
            """
            build_scene(port)
            await wait_until(room.is_connected_to_sidecar)
            room.propagate_notification(Node.NOTIFICATION_APPLICATION_RESUMED)
            await wait_until(room.is_connected_to_sidecar)
            return signals
            """,
            port=sidecar.port,
        )
    assert signals == ["connected", "disconnected", "connected"]


def test_messages_larger_than_the_window_arrive_and_panoramas_are_remembered(headless):
    panorama = (0.1 + sphere.make_lobe(np.array([0.0, 1, 0]), 100, 512)[..., None] * np.ones(3)).astype(np.float32)
    large = replace(describe_panorama(panorama), panorama=panorama, remainder_panorama=np.full_like(panorama, 0.1))
    with ScriptedSidecar(large) as sidecar:
        sidecar.submit_frame()
        headless(f"build_scene(port)\n{WAIT_UNTIL_LIT}", port=sidecar.port, towards=(0, 1, 0))
        sidecar.submit_frame(replace(large, gain=np.full(3, 2, np.float32)))
        width = headless(
            "await wait_until(func(): return room.lighting.gain.x == 2)\nreturn room.lighting.panorama.get_width()"
        )
    assert width == 1024


def test_a_rejection_reports_the_sidecars_reason(headless):
    with ScriptedSidecar() as sidecar:
        headless('build_scene(port)\nroom.stream = "x".repeat(1000)', port=sidecar.port)
        assert "256" in headless.wait_for_problem("Cannot use the sidecar")


def test_the_project_setting_keeps_it_off_the_network(headless):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(0.5)
        headless(
            """
            build_scene(port)
            ProjectSettings.set_setting("roomlight/enabled", false)
            room.camera_name = "any"
            await advance_frames(30)
            """,
            port=server.getsockname()[1],
        )
        with pytest.raises(TimeoutError):
            server.accept()
        assert headless("return CameraServer.monitoring_feeds") is False


def test_named_points_reach_the_sidecar_in_the_tracking_space(headless):
    with ScriptedSidecar() as sidecar:
        name = headless(
            """
            build_scene(port)
            origin.position.x = 10.0
            origin.world_scale = 2.0
            var point = add_node(Point.new())
            point.position = Vector3(12, 1, -4)
            await wait_until(room.is_connected_to_sidecar)
            await advance_frames(2)
            return point.get_id()
            """,
            port=sidecar.port,
        )
        assert wait_until(lambda: sidecar.pipeline.points)[name] == approx((1, 0.5, -2), abs=0.03)
        sidecar.submit_frame()
        assert headless("await wait_until(func(): return room.lighting)\nreturn room.lighting.points.keys()") == [name]


@contextmanager
def connect_tracked_headset(godot, head):
    headset = ScriptedHeadset()
    with ScriptedSidecar(source=headset) as sidecar:
        sidecar.submit_frame(create_lamp_lighting((1, 0, 0)))
        godot(
            f"build_scene(port)\nset_head_pose(to_transform(head))\n{WAIT_UNTIL_LIT}",
            port=sidecar.port,
            head=head,
            towards=(1, 0, 0),
        )
        yield headset


def test_poses_and_joints_go_to_a_sidecar_that_wants_them_on_its_clock(headless):
    head = create_pose(40, (0.1, 1.6, 0.3))
    with connect_tracked_headset(headless, head) as headset:
        before = time.perf_counter()
        headless("origin.position.z = 5.0\nset_right_palm(Vector3(0.2, 1.2, -0.3))")
        joints = None
        while not joints:
            headless("await advance_frames()\nOS.delay_msec(20)")
            while not headset.tracking.empty():
                time_s, head_to_world, joints = headset.tracking.get()
    assert before - 0.25 < time_s < time.perf_counter() + 0.25
    assert head_to_world == approx(head, abs=1e-5)
    assert [hand.side for hand in joints] == ["right"]
    assert joints[0].positions[25] == approx((0.2, 1.225, -0.3))


def test_after_recentring_the_light_still_comes_from_the_real_lamp(headless):
    head, old_to_new = create_pose(40, (0.1, 1.6, 0.3)), create_pose(90, (1, 0, -2))
    with connect_tracked_headset(headless, head) as headset:
        towards = headless(
            f"""
            await advance_frames(3)
            room._client.tracking.mark_recentre_notice()
            await advance_frames(2)
            set_head_pose(to_transform(moved))
            await advance_frames(3)
            return {KEY}
            """,
            moved=old_to_new @ head,
        )
        assert towards == approx(old_to_new[:3, 0], abs=0.02)
        assert headset.recentrings.get(timeout=30) == approx(old_to_new, abs=1e-4)


def test_a_recentring_while_disconnected_is_sent_on_reconnection(headless):
    with connect_tracked_headset(headless, create_pose(40)) as headset:
        headless(
            """
            room._client.close()
            room._client.tracking.recentred.emit(Transform3D.IDENTITY)
            await wait_until(room._client.is_greeted)
            """
        )
        assert headset.recentrings.get(timeout=30) is None


def test_a_notice_about_another_space_moves_nothing(headless):
    with connect_tracked_headset(headless, create_pose(40)) as headset:
        towards = headless(
            "await advance_frames(3)\nroom._client.tracking.mark_recentre_notice()\n"
            f"await advance_frames(60)\nreturn {KEY}"
        )
        assert towards == approx((1, 0, 0), abs=0.02)
        assert headset.recentrings.empty()
