"""Runs `roomlight serve` with clients that keep reconnecting, and fails if its memory grows.

python benchmarks/soak.py --minutes 30
"""

import itertools
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import ExitStack, suppress
from pathlib import Path

import grpc
import psutil
import typer

from roomlight import bundled
from roomlight.server import encode
from roomlight.server.client import Client, read_next_update
from roomlight.sources import open_source
from roomlight.v1 import lighting_pb2 as pb
from roomlight.v1.lighting_pb2_grpc import LightingServiceStub

MAX_GROWTH_MB = 20
FPS = 30


def drain_subscription(client: Client) -> None:
    with suppress(grpc.RpcError):
        deque(client.subscribe(), maxlen=0)


def run_soak_test(minutes: float = 30, capture: Path = bundled.DEMO_CAPTURE) -> None:
    """A headset pushes frames and reconnects every 10 s. Subscribers read, stall or disconnect."""
    frames = itertools.islice(open_source(capture).frames(), 90)
    messages = [encode.encode_frame(frame, encoding=pb.ENCODING_JPEG) for frame in frames]
    command = [sys.executable, "-m", "roomlight", "serve", "--port", "0"]
    with ExitStack() as stack:
        serve = stack.enter_context(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        stack.callback(serve.kill)
        assert serve.stdout and serve.stderr
        if not (address := re.search(r":(\d+)\.", serve.stdout.readline())):
            sys.exit(serve.stderr.read())
        port, process = int(address[1]), psutil.Process(serve.pid)
        error_lines: list[str] = []
        unexpected_lines = (line for line in serve.stderr if not line.startswith("A client has"))
        threading.Thread(target=error_lines.extend, args=(unexpected_lines,), daemon=True).start()
        threading.Thread(target=drain_subscription, args=(stack.enter_context(Client(port)),), daemon=True).start()
        # Not `Client.subscribe`, which drains the call in the background.
        stalled_call = LightingServiceStub(stack.enter_context(Client(port)).channel).Subscribe(pb.SubscribeRequest())
        read_next_update(stalled_call, "greeting")

        rss_samples_mb: list[float] = []
        start_time_s = time.perf_counter()
        while time.perf_counter() - start_time_s < minutes * 60 or len(rss_samples_mb) < 2:
            with Client(port, client_id="soak", timeout_s=120) as headset:
                for frame_index, message in enumerate(itertools.islice(itertools.cycle(messages), 10 * FPS)):
                    message.capture_time_s = time.perf_counter()
                    if error := headset.push(message).error:
                        sys.exit(error)
                    if frame_index % FPS == 0:
                        with Client(port, timeout_s=60) as transient_client:
                            read_next_update(transient_client.subscribe(), "lighting")
                    time.sleep(max(0.0, message.capture_time_s + 1 / FPS - time.perf_counter()))
            # On Windows a virtual environment's python is a launcher, and the sidecar its child.
            process_tree = [process, *process.children(recursive=True)]
            rss_samples_mb.append(sum(member.memory_info().rss for member in process_tree) / 1e6)
            thread_count = sum(member.num_threads() for member in process_tree)
            print(
                f"{time.perf_counter() - start_time_s:6.0f} s  {rss_samples_mb[-1]:5.0f} MB  {thread_count} threads",
                flush=True,
            )

    quarter_length = max(1, len(rss_samples_mb) // 4)  # The first quarter is warm-up.
    growth_mb = statistics.median(rss_samples_mb[-quarter_length:]) - statistics.median(
        rss_samples_mb[quarter_length : 2 * quarter_length]
    )
    print(f"Peak {max(rss_samples_mb):.0f} MB; {growth_mb:+.1f} MB from the second quarter to the last.")
    if error_lines or growth_mb > MAX_GROWTH_MB:
        sys.exit("".join(error_lines) or f"Memory grew by more than {MAX_GROWTH_MB} MB.")


if __name__ == "__main__":
    typer.run(run_soak_test)
