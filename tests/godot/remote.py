"""A real Godot that runs the GDScript it is sent. `project/scene_fixture.gd` has what such a script can use."""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import textwrap
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from roomlight.bundled import GODOT_DEMO
from roomlight.server import encode
from roomlight.v1 import lighting_pb2 as pb

RENDERERS = ("forward_plus", "mobile", "gl_compatibility")
TIMEOUT_S = 180
PAIRING_PATH = ".roomlight/roomlight_pairing.json"
FIRST_RELEASE_PAIRING_PATH = "roomlight_pairing.json"
WAIT_UNTIL_LIT = (
    "await wait_until(func(): return room.lighting and room.lighting.key.direction.dot(to_vector(towards)) > 0.99)"
)
# Godot 4.6 logs these harmless errors when a first lightmap enables more shaders while others are compiling.
IGNORED_ENGINE_ERRORS = ("Pre-raster shader", "pipeline.is_null()", "Invalid Task ID")


def create_project(directory):
    shutil.copytree(Path(__file__).with_name("project"), directory, dirs_exist_ok=True)
    for part in ("addons", "demo"):
        shutil.copytree(GODOT_DEMO / part, directory / part, dirs_exist_ok=True)
    return directory


def write_pairing(project, text, path=PAIRING_PATH, encoding="utf-8"):
    (project / path).parent.mkdir(exist_ok=True)
    (project / path).write_text(text, encoding)


def create_editor_environment(home):
    """Isolates the editor's settings and caches from the user's."""
    return os.environ | {f"XDG_{kind}_HOME": str(home / kind) for kind in ("CONFIG", "DATA", "CACHE")}


@contextmanager
def launch_godot(rig, project, renderer, *arguments, env=None):
    """With no renderer it runs headless. Yields the process, whose output goes to `project / "log"`."""
    display_command = ["xvfb-run", "-a"] if renderer else []
    mode = ["--rendering-method", renderer, "--audio-driver", "Dummy"] if renderer else ["--headless"]
    command = [*display_command, rig / "bin/godot", "--path", project, *mode, *map(str, arguments)]
    with (project / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env=env, start_new_session=True)
    try:
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextmanager
def start_remote_godot(rig, directory, renderer=None, *arguments, env=None):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(TIMEOUT_S)
        driver = ["--fixed-fps", 60, "-s", "driver.gd", "--", server.getsockname()[1]]
        with launch_godot(rig, create_project(directory), renderer, *arguments, *driver, env=env) as process:
            with server.accept()[0] as peer, peer.makefile("rwb") as stream:
                peer.settimeout(TIMEOUT_S)
                yield Godot(stream, directory, renderer)
            process.wait(TIMEOUT_S)


class Godot:
    def __init__(self, stream, project, renderer):
        self.stream, self.project, self.renderer = stream, project, renderer
        self.engine_errors_expected = False

    def __call__(self, script_body, **arguments):
        """Runs a function body in which each argument is a variable. Returns images as RGBA arrays."""
        lines = [f"var {name} = _given.{name}" for name in arguments] + [textwrap.dedent(script_body), "return null"]
        source = 'extends "res://scene_fixture.gd"\nfunc run(_given):\n' + textwrap.indent("\n".join(lines), "    ")
        request = json.dumps({"source": source, "arguments": arguments}, default=np.ndarray.tolist).encode()
        self.stream.write(len(request).to_bytes(4, "little") + request)
        self.stream.flush()
        size = int.from_bytes(self.stream.read(4), "little")
        assert size, (self.project / "log").read_text()
        reply = json.loads(self.stream.read(size), object_hook=_decode_image)
        errors = [error["text"] for error in reply["errors"] if error["script"] or not self.engine_errors_expected]
        errors = [error for error in errors if not any(substring in str(error) for substring in IGNORED_ENGINE_ERRORS)]
        assert not errors, "\n".join(map(str, errors[:5]))
        return reply["result"]

    def wait_for_problem(self, substring):
        return self(
            "await wait_until(func(): return substring in room.problem)\nreturn room.problem", substring=substring
        )

    def set_lighting(self, lighting):
        """Assigns the node a lighting, encoded as by the sidecar, with no network."""
        update = pb.Update(lighting=encode.encode_lighting(lighting)).SerializeToString()
        self("room.lighting = decode_lighting(update)", update=base64.b64encode(update).decode())


def _decode_image(fields):
    if "image" not in fields:
        return fields
    return np.frombuffer(base64.b64decode(fields["image"]), np.uint8).reshape(-1, int(fields["width"]), 4)
