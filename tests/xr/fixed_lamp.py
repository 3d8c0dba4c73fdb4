"""Monado's head moves as the demo capture's does. Each frame arrives after the head has moved to the next pose."""

import json
import queue
import sys
import threading
import time
from contextlib import closing, contextmanager
from itertools import pairwise

import numpy as np

from roomlight import sphere
from roomlight.bundled import DEMO_CAPTURE
from roomlight.calibration.model import Calibration, Lens
from roomlight.frame import Frame
from roomlight.pipeline import Pipeline
from roomlight.server import decode, encode
from roomlight.server.client import Client
from roomlight.server.sidecar import Sidecar
from roomlight.sources import open_source
from roomlight.v1 import lighting_pb2 as pb
from roomlight.xr.headset import Headset
from roomlight.xr.poses import compute_angle_deg, create_pose
from roomlight.xr.runtime import RuntimeConnection
from tests.server.scripted import wait_until

# The room is rotated, so that the world's axes differ from both the capture's and the camera's.
ROOM = create_pose([0, 2.3, 0], [0.4, 0, -0.2])
LAMP = ROOM[:3, :3] @ json.loads((DEMO_CAPTURE / "truth.json").read_text())["key_direction"]
FRAMES = list(open_source(DEMO_CAPTURE).frames())[::2]
LENS = Lens(FRAMES[0].intrinsics, create_pose([-0.15, 0.1, 0.05], [0, 0.05, -0.1]))
DELAY_S = 0.1
WARM_UP_FRAME_COUNT = 8


def compute_head_pose(frame):
    return ROOM @ frame.camera_to_world @ np.linalg.inv(LENS.camera_to_head)


class LampScene:
    """The real sidecar and pipeline, with this as their camera."""

    live = True

    def __init__(self, head):
        self.head, self.frame_queue = head, queue.Queue()
        self.headset = Headset(self, Calibration((LENS,), DELAY_S))

    def frames(self):
        return iter(self.frame_queue.get, None)

    @contextmanager
    def run_sidecar(self):
        with Sidecar(Pipeline, self.headset, port=0) as sidecar, Client(sidecar.port) as client:
            self.updates = client.subscribe()
            self.frame_queue.put(Frame(np.zeros_like(FRAMES[0].rgb), time_s=time.perf_counter()))
            yield client

    def move_head(self, pose, history, stage_to_space):
        """Returns the time of a sample in `history` that has the new pose."""
        self.head.set_pose(pose)

        def get_sample_time():
            sample = history._samples[-1] if history._samples else None
            has_pose = sample and sample.head_to_world is not None
            return has_pose and compute_angle_deg(sample.head_to_world, stage_to_space @ pose) < 0.1 and sample.time_s

        return wait_until(get_sample_time)

    def collect_key_directions(self, frames, history, stage_to_space=None):
        space, keys = np.eye(4) if stage_to_space is None else stage_to_space, []
        for frame, next_frame in pairwise(frames):
            pose = compute_head_pose(frame)
            capture_time_s = self.move_head(pose, history, space)
            self.move_head(compute_head_pose(next_frame), history, space)
            time.sleep(max(0, capture_time_s + DELAY_S - time.perf_counter()))
            self.frame_queue.put(Frame(frame.rgb, time_s=capture_time_s + DELAY_S))
            lighting = next(u.lighting for u in self.updates if u.lighting.frame.capture_time_s > capture_time_s - 1e-6)
            assert lighting.frame.space == pb.SPACE_STAGE
            assert (
                compute_angle_deg(
                    decode.decode_pose(lighting.frame.camera_to_world), space @ pose @ LENS.camera_to_head
                )
                < 0.1
            )
            keys.append(decode.decode_vec3(lighting.key.direction))
        return np.array(keys)


def assert_direction_is_stable(keys, lamp):
    errors, deviations = sphere.compute_angle_deg(keys, lamp), sphere.compute_angle_deg(keys, keys.mean(0))
    assert errors.max() < 20 and deviations.max() < 5, (errors, deviations)


def check_light_is_stable_with_runtime_poses(monado, head):
    scene = LampScene(head)
    with scene.run_sidecar():
        assert_direction_is_stable(
            scene.collect_key_directions(FRAMES, scene.headset._runtime_history)[WARM_UP_FRAME_COUNT:], LAMP
        )


def check_light_is_stable_with_engine_poses_and_recentring(monado, head):
    scene, stage_to_space, lock, stop = LampScene(head), np.eye(4), threading.Lock(), threading.Event()

    def send_tracking():
        offset_s = client.measure_clock_offset_s()
        while not stop.is_set():
            sample = game.receive_update(30).sample
            if sample.head_to_world is not None:
                with lock:
                    pose, hands = (
                        encode.encode_pose(stage_to_space @ sample.head_to_world),
                        encode.encode_joints(sample.joints),
                    )
                    client.send(tracking=pb.Tracking(time_s=sample.time_s + offset_s, head_to_world=pose, hands=hands))

    game = RuntimeConnection()
    game.receive_info(60)
    # The game is connected already, so only the sidecar sees a runtime with no headless mode.
    sys.executable = monado.write_worker_launcher("hide_extensions")
    with closing(game), scene.run_sidecar() as client:
        (engine := threading.Thread(target=send_tracking)).start()
        try:
            history = scene.headset._engine_history
            assert_direction_is_stable(scene.collect_key_directions(FRAMES, history)[WARM_UP_FRAME_COUNT:], LAMP)
            with lock:
                stage_to_space = create_pose([0, 1.2, 0], [0.5, 0, 0.3])
                client.send(recentre=pb.Recentre(old_to_new=encode.encode_pose(stage_to_space)))
            assert_direction_is_stable(
                scene.collect_key_directions(FRAMES[:5], history, stage_to_space), stage_to_space[:3, :3] @ LAMP
            )
        finally:
            stop.set()
            engine.join()
