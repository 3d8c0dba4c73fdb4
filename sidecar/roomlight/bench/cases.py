"""The benchmark cases. Each returns milliseconds."""

import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import psutil

from roomlight.bench.timing import WARM_UP_COUNT, measure_median_ms, measure_times_ms
from roomlight.bundled import DEMO_CAPTURE
from roomlight.frame import Frame
from roomlight.host.graph import load_graph
from roomlight.host.session import Session
from roomlight.output.results import estimate_into
from roomlight.pipeline import CUES, Pipeline
from roomlight.server import encode
from roomlight.server.client import Client, read_next_update
from roomlight.server.sidecar import Sidecar
from roomlight.server.updates import serialize_updates
from roomlight.sources import open_source
from roomlight.v1 import lighting_pb2 as pb

SMALL_SIZE, LARGE_SIZE = (640, 360), (1280, 960)
ALL_CUES_FPS = 2.0
"""The frame rate at which every cue is due on every frame."""


@dataclass(frozen=True)
class Footage:
    originals: Sequence[Frame]
    frame_count: int
    device: str

    def generate_frames(self, size: tuple[int, int], fps: float = 30.0) -> Iterator[Frame]:
        """Plays forwards and backwards, so that there is no cut."""
        looped = itertools.cycle([*self.originals, *self.originals[-2:0:-1]])
        for index, frame in enumerate(itertools.islice(looped, WARM_UP_COUNT + self.frame_count)):
            depth = frame.depth and replace(
                frame.depth, metres=cv2.resize(frame.depth.metres, size, interpolation=cv2.INTER_NEAREST)
            )
            yield Frame(cv2.resize(frame.rgb, size), frame.intrinsics, frame.camera_to_world, 1 + index / fps, depth)

    def time_matte(self) -> float:
        return float(
            measure_times_ms(Pipeline(["room"], self.device).compute_mattes, self.generate_frames(SMALL_SIZE)).mean()
        )

    def time_pipeline(self, cues: Sequence[str], size: tuple[int, int], fps: float) -> float:
        return float(measure_times_ms(Pipeline(cues, self.device).process, self.generate_frames(size, fps)).mean())

    def time_messages(self, cues: Sequence[str], fps: float) -> float:
        pipeline, previous_shape_id = Pipeline(cues, self.device), None

        def process_frame(frame: Frame) -> None:
            nonlocal previous_shape_id
            serialize_updates(frame, result := pipeline.process(frame), previous_shape_id)
            previous_shape_id = result.lighting.shape_id

        return float(measure_times_ms(process_frame, self.generate_frames(LARGE_SIZE, fps)).mean())

    def time_graph(self, name: str) -> float:
        """One run, on the state after one frame."""
        session, frame = Session(CUES, self.device), next(self.generate_frames(LARGE_SIZE))
        session.estimate(frame, Pipeline(device=self.device).compute_mattes(frame)[0], 0, {}, wait=True)
        graph = load_graph(name, self.device)
        return measure_median_ms(partial(graph.run, graph.gather_inputs(session.tensors)))

    def time_round_trips(self) -> dict[str, np.ndarray]:
        """From pushing a JPEG, at 30 a second, to its hands and to its light or a newer one."""
        pushed = [
            encode.encode_frame(replace(f, depth=None), n, pb.ENCODING_JPEG)
            for n, f in enumerate(self.generate_frames(LARGE_SIZE), 1)
        ]
        durations_ms: dict[str, list[float]] = {"hands": [], "lighting": []}
        with (
            Sidecar(partial(Pipeline, CUES, self.device), port=0) as sidecar,
            Client(sidecar.port, client_id="bench") as client,
        ):
            updates = client.subscribe()
            read_next_update(updates, "greeting")
            for message in pushed:
                start, awaited = time.perf_counter(), set(durations_ms)
                client.send(frame=message)
                while awaited:
                    update = next(updates)
                    kind = update.WhichOneof("kind")
                    if kind in awaited and getattr(update, kind).frame.id == message.id:
                        durations_ms[kind].append(1000 * (time.perf_counter() - start))
                        awaited.remove(kind)
                client.read_reply()
                time.sleep(max(0, start + 1 / 30 - time.perf_counter()))
        return {kind: np.array(times[WARM_UP_COUNT:]) for kind, times in durations_ms.items()}

    def time_estimate(self) -> float:
        with tempfile.TemporaryDirectory() as directory:
            writer = cv2.VideoWriter(video := f"{directory}/video.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 30, LARGE_SIZE)
            for frame in self.generate_frames(LARGE_SIZE):
                writer.write(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR))
            writer.release()
            pipeline, start = Pipeline(CUES, self.device), time.perf_counter()
            processed_count = sum(
                1 for _ in estimate_into(Path(directory) / "out", open_source(video).frames(), pipeline)
            )
            return 1000 * (time.perf_counter() - start) / processed_count


def measure_start_up(device: str) -> tuple[float, float]:
    """Milliseconds from starting `roomlight serve` to its first light, and its megabytes 100 frames later."""
    command = [sys.executable, "-m", "roomlight", "serve", str(DEMO_CAPTURE), "--port", "0", "--device", device]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            with Client(int(process.stdout.readline().rpartition(":")[2].partition(".")[0]), timeout_s=120) as client:
                read_next_update(updates := client.subscribe(), "lighting")
                first_ms = 1000 * (time.perf_counter() - start)
                for _ in range(100):
                    read_next_update(updates, "lighting")
                # On Windows the interpreter is a child of its environment's launcher.
                processes = [parent := psutil.Process(process.pid), *parent.children()]
                return first_ms, max(member.memory_info().rss for member in processes) / 1e6
        finally:
            process.terminate()
