"""The real server around a pipeline whose results the test sets.

    with ScriptedSidecar() as sidecar:
        sidecar.submit_frame(create_lamp_lighting())     # that lighting to every subscriber, now and later
        sidecar.submit_frame(frame=create_hand_frame())  # one frame's cut-out, to the current subscribers
        frame = sidecar.pushed_frames.get(timeout=30)    # a frame that a client pushed, decoded

`python -m tests.server.scripted PORT` serves a lamp on +X and a hand in a process that can be killed.
"""

import itertools
import queue
import sys
import time
from dataclasses import replace

import cv2
import numpy as np

from roomlight import sphere
from roomlight.camera import Intrinsics
from roomlight.frame import Frame
from roomlight.host.outputs import describe_panorama
from roomlight.lighting import PointLighting
from roomlight.server import encode
from roomlight.server.sidecar import Sidecar
from roomlight.server.stream import Job
from roomlight.xr.headset import Headset

SKIN = (224, 120, 60)


def create_lamp_lighting(towards=(1, 0, 0), intensity=np.pi, color=(1, 1, 1), ambient=0.02, sharpness=400):
    """The `Lighting` of one lamp over uniform ambient light."""
    lobe = sphere.make_lobe(sphere.normalize_vectors(np.array(towards, float)), sharpness)
    panorama = (ambient + intensity * lobe[..., None] * np.array(color)).astype(np.float32)
    return replace(describe_panorama(panorama, up_known=False), space="stage")


def create_hand_frame(box=(120, 100, 80, 100), size=(320, 240), **fields):
    """A grey image with a rectangle (x, y, width, height) of skin, from the origin unless `fields` say otherwise."""
    x, y, width, height = box
    rgb = np.full((size[1], size[0], 3), 90, np.uint8)
    rgb[y : y + height, x : x + width] = SKIN
    return Frame(rgb, **{"intrinsics": Intrinsics.from_fov(*size), "camera_to_world": np.eye(4), **fields})


def wait_until(condition, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "The condition was still false at the timeout."
        time.sleep(0.02)
    return result


class ScriptedPipeline:
    """Hands are the frame's `hand_mask`, else whatever is near SKIN. `lighting` may be a function of the frame."""

    cues = ("hands", "objects", "room")

    def __init__(self, lighting=None):
        self.lighting = lighting or create_lamp_lighting()
        self.evidence, self.points, self.recentrings = {}, {}, []

    def compute_mattes(self, frame):
        if frame.hand_mask is not None:
            return (frame.hand_mask,) * len(frame.views)
        low, high = tuple(c - 30 for c in SKIN), tuple(c + 30 for c in SKIN)
        return tuple(cv2.inRange(view.rgb, low, high) for view in frame.views)

    def estimate_light(self, frame, mattes):
        light = self.lighting(frame) if callable(self.lighting) else self.lighting
        shared_fields = light.key, light.harmonics, light.remainder_harmonics
        points = light.points or tuple(
            PointLighting(name, position, *shared_fields) for name, position in self.points.items()
        )
        return replace(light, points=points)

    def recentre(self, old_to_new):
        self.recentrings.append(old_to_new)

    def set_points(self, points):
        self.points = dict(points)


class ScriptedHeadset(Headset):
    """A source that makes the sidecar request poses. It has no camera, and records what the engine sends."""

    live = True

    def __init__(self):
        self.tracking, self.recentrings = queue.Queue(), queue.Queue()

    def frames(self):
        yield from iter(queue.Queue().get, None)

    def add_tracking(self, time_s, head_to_world, joints):
        self.tracking.put((time_s, head_to_world, joints))

    def recentre(self, old_to_new):
        self.recentrings.put(old_to_new)


class ScriptedSidecar(Sidecar):
    """On a free port by default. For TLS and a token, pass `pairing=Pairing.ensure(tmp_path / "pairing")`."""

    def __init__(self, lighting=None, source=None, port=0, **options):
        self.pushed_frames = queue.Queue()
        self._ids = itertools.count(1)
        if source is None:
            options.setdefault("on_frame", lambda stream, frame: self.pushed_frames.put(frame))
        super().__init__(lambda: ScriptedPipeline(lighting), source, port=port, **options)
        self.pipeline = self.streams.default.pipeline

    def submit_frame(self, lighting=None, frame=None):
        """Send a frame through the default stream, as a source would, with this light from now on."""
        self.pipeline.lighting = lighting or self.pipeline.lighting
        frame = frame or create_hand_frame(box=(0, 0, 0, 0))
        frame = replace(frame, time_s=time.perf_counter()) if frame.time_s is None else frame
        self.streams.default.submit(Job(frame, encode.encode_frame_info(frame, next(self._ids))))

    def wait_for_subscribers(self, count=1, timeout_s=60):
        wait_until(lambda: sum(len(stream.subscribers) for stream in self.streams) >= count, timeout_s)


if __name__ == "__main__":
    with ScriptedSidecar(port=int(sys.argv[1]), on_frame=None) as sidecar:
        print(sidecar.port, flush=True)
        while not sidecar.wait(0.1):
            sidecar.submit_frame(frame=create_hand_frame())
