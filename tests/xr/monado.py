"""A real Monado for tests."""

import os
import shlex
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from scipy.spatial.transform import Rotation

from tests.server.scripted import wait_until

PYTHON = sys.executable
REPOSITORY = Path(__file__).parents[2]


def build_cli_command(worker_launcher, *arguments):
    """Returns a `roomlight` command line whose OpenXR worker starts through `worker_launcher`."""
    code = f"import sys; sys.executable = {worker_launcher!r}; import roomlight.__main__"
    return [PYTHON, "-c", code, *map(str, arguments)]


class Monado:
    """Its simulated headset; or, with `remote`, one that `RemoteHead` moves. Clients run with `env`."""

    def __init__(self, rig, remote=False):
        self.rig = Path(rig)
        # A socket's path must be short, so this is not pytest's tmp_path.
        self.directory = Path(tempfile.mkdtemp(prefix="xr"))
        self.env = {**os.environ, "XDG_RUNTIME_DIR": str(self.directory), "XDG_CONFIG_HOME": str(self.directory)}
        if remote:
            routes = Path("/proc/net/route").read_text().splitlines()[1:]
            assert not routes, "The remote driver listens on every interface: run it in a network namespace."
            self.env["P_OVERRIDE_ACTIVE_CONFIG"] = "remote"

    def start(self):
        socket_path = self.directory / "monado_comp_ipc"
        socket_path.unlink(missing_ok=True)
        with (self.directory / "log").open("w") as log:
            self.process = subprocess.Popen([self.rig / "bin/monado-service"], env=self.env, stdout=log, stderr=log)
        wait_until(lambda: socket_path.exists() or self.process.poll() is not None)
        assert self.process.poll() is None, (self.directory / "log").read_text()

    def write_worker_launcher(self, *patches):
        """Returns a replacement for `sys.executable`, since Monado's client library loads only on the rig's libc.

        It runs the real worker command or, given `patches`, `patched_worker.py`.
        """
        variables = [f"{name}={self.env[name]}" for name in ("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "PATH")]
        environment = ["/usr/bin/env", "-C", str(REPOSITORY), "-u", "XR_RUNTIME_JSON", *variables]
        python = shlex.join([*environment, str(self.rig / "bin/with-new-libc"), PYTHON])
        arguments = shlex.join(["-m", "tests.xr.patched_worker", *patches]) if patches else '"$@"'
        launcher = self.directory / "python"
        launcher.write_text(f"#!/bin/sh\nexec {python} {arguments}\n")
        launcher.chmod(0o700)
        return str(launcher)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.directory)


class RemoteHead:
    """Speaks the remote driver's protocol: one fixed-size `r_remote_data` for each change."""

    SIZE, HEAD, HANDS, HAND_ACTIVE = 376, 104, (136, 256), 104

    def __init__(self):
        self.connection = wait_until(self._connect)
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.state = bytearray(self.connection.recv(2 * self.SIZE, socket.MSG_WAITALL)[: self.SIZE])
        assert self.state.startswith(b"mndrmt3\0"), "The remote driver's protocol has changed."

    @staticmethod
    def _connect():
        try:
            return socket.create_connection(("127.0.0.1", 4242))
        except ConnectionRefusedError:
            return None

    def set_pose(self, head_to_world, hands=(True, True)):
        quaternion = Rotation.from_matrix(head_to_world[:3, :3]).as_quat()
        struct.pack_into("<7f", self.state, self.HEAD, *quaternion, *head_to_world[:3, 3])
        for start, active in zip(self.HANDS, hands, strict=True):
            self.state[start + self.HAND_ACTIVE] = active
        self.connection.sendall(self.state)
