"""Scenarios on Monado's remote headset. `test_monado.py` runs each in a network namespace, on the rig's libc."""

import os
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import xr
from pytest import approx

from roomlight.calibration.model import Calibration, Lens
from roomlight.frame import Frame
from roomlight.server import decode
from roomlight.server.client import Client, read_next_update
from roomlight.xr.headset import Headset
from roomlight.xr.poses import create_pose
from roomlight.xr.session import HeadlessSession, open_instance
from tests.server.scripted import wait_until
from tests.sources.network_camera import NetworkCamera
from tests.xr import fixed_lamp
from tests.xr.monado import Monado, RemoteHead, build_cli_command
from tests.xr.patched_worker import to_event_buffer

HEAD = create_pose([0.1, 0.8, -0.2], [0.4, 1.5, -0.3])
CALIBRATION = Calibration((Lens(None, create_pose([-0.2, 0.1, 0], [0, 0.05, -0.1])),), 0.1)


class BlankCamera:
    live = True

    def frames(self):
        while True:
            time.sleep(0.02)
            yield Frame(np.zeros((4, 4, 3), np.uint8), time_s=time.perf_counter())


def is_pose_close(pose, expected):
    return pose is not None and pose == approx(expected, abs=1e-4)


def find_first(frames, predicate):
    return next(frame for frame in frames if predicate(frame))


def poll_until(session, predicate):
    """Returns all stage changes until a sample satisfies `predicate`, and that sample."""
    changes = []

    def poll_once():
        update = session.poll_tracking()
        changes.extend(update.stage_changes)
        return predicate(update.sample) and update.sample

    return changes, wait_until(poll_once)


def check_serve_attaches_runtime_poses(monado, head):
    head.set_pose(HEAD)
    CALIBRATION.save(file := monado.directory / "camera.json")
    with NetworkCamera() as camera:
        arguments = ["serve", f"openxr:{camera.url}", "--calibration", file, "--cues", "room"]
        with subprocess.Popen(build_cli_command(sys.executable, *arguments), stdout=subprocess.PIPE) as sidecar:
            try:
                assert b"Serving" in sidecar.stdout.readline()
                with Client(timeout_s=100) as client:
                    updates = client.subscribe()
                    assert read_next_update(updates, "greeting").wants_poses
                    update = find_first(updates, lambda update: update.lighting.frame.HasField("camera_to_world"))
            finally:
                sidecar.kill()
    assert is_pose_close(
        decode.decode_pose(update.lighting.frame.camera_to_world), HEAD @ CALIBRATION.lenses[0].camera_to_head
    )
    report = subprocess.run(build_cli_command(sys.executable, "doctor"), capture_output=True, text=True).stdout
    assert "Monado" in report and "with hand joints" in report, report


def check_joints_match_tracked_hands(monado, head):
    head.set_pose(HEAD, hands=(False, False))
    with closing(Headset(BlankCamera()).frames()) as frames:
        assert find_first(frames, lambda frame: is_pose_close(frame.camera_to_world, HEAD)).joints == ()
        head.set_pose(HEAD, hands=(False, True))
        (hand,) = find_first(frames, lambda frame: frame.joints).joints
        assert hand.side == "right" and hand.positions[1] == approx([0.2, 1.3, -0.5], abs=1e-4)
        head.set_pose(HEAD, hands=(False, False))
        assert find_first(frames, lambda frame: not frame.joints).joints == ()


def check_reconnection_after_late_start_and_kill(monado, head):
    monado.kill()
    headset, changes = Headset(BlankCamera()), []
    headset.on_recentre = changes.append
    with closing(headset.frames()) as frames:
        assert all(next(frames).camera_to_world is None for _ in range(10))
        for start_count, pose in enumerate((HEAD, HEAD @ HEAD), 1):
            monado.start()
            head = RemoteHead()
            head.set_pose(pose)
            while not is_pose_close(next(frames).camera_to_world, pose):
                pass
            assert changes == [None] * start_count
            monado.kill()


def check_only_stage_changes_recentre_at_their_change_time(monado, head):
    head.set_pose(HEAD)
    with open_instance() as (instance, extensions):
        session = HeadlessSession(instance, extensions)
        poll_until(session, lambda sample: is_pose_close(sample.head_to_world, HEAD))
        subprocess.run([monado.rig / "bin/with-new-libc", monado.rig / "root/usr/bin/monado-ctl", "-c"], check=True)
        done_s = time.perf_counter()
        changes, sample = poll_until(session, lambda sample: sample.time_s > done_s + 0.3)
        assert not changes and is_pose_close(sample.head_to_world, HEAD)
        # Monado's tools cannot move its stage, so the test injects this event.
        origin = xr.Posef(xr.Quaternionf(0, np.sin(0.25), 0, np.cos(0.25)), xr.Vector3f(1, 0, 2))
        injected_s, change_time = time.perf_counter(), session._get_xr_time() + 3 * 10**8
        event = xr.EventDataReferenceSpaceChangePending(None, xr.ReferenceSpaceType.STAGE, change_time, True, origin)
        session._handle_event(to_event_buffer(event))
        (old_to_new,) = wait_until(lambda: session.poll_tracking().stage_changes)
        assert time.perf_counter() > injected_s + 0.29
        assert is_pose_close(old_to_new @ create_pose([0, 0.5, 0], [1, 0, 2]), np.eye(4))


if __name__ == "__main__":
    with Monado(Path(sys.argv[1]), remote=True) as monado:
        os.environ.update(monado.env)
        sys.executable = monado.write_worker_launcher()
        (globals() | vars(fixed_lamp))[sys.argv[2]](monado, RemoteHead())
