"""The sidecar as users run it, in a process of its own."""

import socket
import subprocess
import sys
from contextlib import contextmanager

from protos.codegen.schema import ROOT


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def run_module(module, *arguments):
    with subprocess.Popen([sys.executable, "-m", module, *map(str, arguments)], cwd=ROOT) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serve_source(source):
    """Yields the port of `roomlight serve SOURCE`."""
    port = find_free_port()
    with run_module("roomlight", "serve", source, "--port", port):
        yield port
