"""The package running in a .NET process, against stand-ins for Unity, and what Unity would draw from its state."""

import base64
import itertools
import json
import socket
import subprocess
import threading
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from roomlight.server import encode
from roomlight.v1 import lighting_pb2 as pb
from tests.server.scripted import create_hand_frame, create_lamp_lighting, wait_until

FLIP = np.array([1, 1, -1])


class GameError(Exception):
    pass


class Game:
    """`game.Method(...)` calls that method of a class under checks/."""

    def __init__(self, compiler, program):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([compiler.dotnet, program], stdin=pipe, stdout=pipe, env=compiler.env)
        self._deadline = threading.Timer(300, self.process.kill)

    def __enter__(self):
        self._deadline.start()
        return self

    def __exit__(self, *_):
        self._deadline.cancel()
        self.process.kill()
        self.process.communicate()

    def __getattr__(self, method):
        def call(*arguments):
            self.process.stdin.write(json.dumps([method, *arguments], default=_to_json_value).encode() + b"\n")
            self.process.stdin.flush()
            answer = json.loads(self.process.stdout.readline() or '{"error": "The process ended."}')
            if "error" in answer:
                raise GameError(answer["error"])
            return answer["result"]

        return call

    def start(self, port=None, **settings):
        """With no port it makes no connection."""
        self.configure(**{"glideSeconds": 0, "reflectionSeconds": 0, "minBrightness": 0, **settings})
        if port:
            self.Set("link", {"connect": True, "port": port})
        self.Enable()

    def configure(self, **settings):
        self.Set("settings", settings)

    def step(self, frames=1, skip_s=0):
        self.Run(frames, skip_s)
        return self.GetState()

    def wait_until_state(self, condition):
        """Runs frames until the condition holds for the state, and returns that state."""
        return wait_until(lambda: condition(state := self.step()) and state)

    def connect(self, sidecar, **settings):
        self.start(sidecar.port, **settings)
        self.wait_until_state(lambda state: state["connected"])

    def load(self, update):
        self.Load(self.CreateSavedFile(update))

    def wait_for_cubemap(self, uploads_before=0, mip=0):
        """(6, size, size, 3), once there is a newer one."""
        self.wait_until_state(lambda state: state["uploads"] > uploads_before)
        halves = np.frombuffer(base64.b64decode(self.GetCubemapMip(mip)), np.float16)
        return halves.reshape(6, 64 >> mip, 64 >> mip, 4)[..., :3].astype(float)


@contextmanager
def stream_updates(sidecar, rate):
    """Sends a hand and a lighting with new panoramas, `rate` times per second."""
    stop, light, shapes = threading.Event(), create_lamp_lighting(), itertools.count(10**6)

    def stream():
        while not stop.wait(1 / rate):
            sidecar.submit_frame(replace(light, shape_id=next(shapes)), create_hand_frame())

    thread = threading.Thread(target=stream)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@contextmanager
def reserve_port():
    """Bound, so that no other process takes it. It refuses connections until it listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        held.settimeout(60)
        yield held, held.getsockname()[1]


def encode_update(lighting, has_panoramas=True):
    return pb.Update(lighting=encode.encode_lighting(lighting, panoramas=has_panoramas)).SerializeToString()


def _to_json_value(value):
    return base64.b64encode(value).decode() if isinstance(value, bytes) else value.tolist()


def evaluate_probe(probe, normal):
    """As Unity packs a SphericalHarmonicsL2 into unity_SHAr and the rest, and ShadeSH9 adds them up."""
    sh, (x, y, z) = np.array(probe), normal
    linear = sh[3] * x + sh[1] * y + sh[2] * z + sh[0] - sh[6]
    return linear + sh[4] * x * y + sh[5] * y * z + 3 * sh[6] * z * z + sh[7] * z * x + sh[8] * (x * x - y * y)


def get_light_color(light, linear_intensity=True):
    def decode(c):
        return np.where(c <= 0.04045, c / 12.92, np.where(c < 1, ((c + 0.055) / 1.055) ** 2.4, c**2.2))

    color = np.array(light["color"])
    return decode(color) * light["intensity"] if linear_intensity else decode(color * light["intensity"])


def evaluate_diffuse(state, normal):
    """A white matte surface. Unity's diffuse term has no 1/π."""
    scene = state["scene"]
    lights = sum(get_light_color(light) * max(np.dot(light["towards"], normal), 0) for light in scene["lights"])
    return lights + evaluate_probe(scene["probe"], normal)


def sample_cubemap(cube, direction):
    """A bilinear look-up within a face, by the OpenGL specification's table of faces."""
    x, y, z = direction
    axis = int(np.abs(direction).argmax())
    face = 2 * axis + int(direction[axis] < 0)
    across, down = [(-z, -y), (z, -y), (x, z), (x, -z), (x, -y), (-x, -y)][face]
    size = cube.shape[1]
    coordinates = (np.array([down, across]) / abs(direction[axis]) + 1) / 2 * size - 0.5
    rows, columns = (1 - np.abs(np.arange(size) - coordinates.clip(0, size - 1)[:, None])).clip(0)
    return np.einsum("r,c,rck->k", rows, columns, cube[face])
