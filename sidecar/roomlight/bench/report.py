"""Runs every case, and compares each with its peer."""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from roomlight.bench import peers
from roomlight.bench.cases import ALL_CUES_FPS, LARGE_SIZE, SMALL_SIZE, Footage, measure_start_up
from roomlight.pipeline import CUES
from roomlight.sources import open_source

RESNET = "R"
_MAX_LOADED_FRAME_COUNT = 100
_CPU_TIME_CASES = ("CPU time for a second of 30 fps footage", "the same for the light alone, in a static view")


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str = "ms"
    peer: str | None = None
    times_as_fast: float | None = None


def _measure_cpu_rows(source: Path, frame_count: int, baseline: Path | None) -> Iterator[Row]:
    times_ms = peers.measure_cpu_times_ms(Path(sys.executable), source, frame_count)
    if baseline is None:
        yield from map(Row, _CPU_TIME_CASES, times_ms)
        return
    baseline_times_ms = peers.measure_cpu_times_ms(baseline, source, frame_count)
    for name, time_ms, baseline_ms in zip(_CPU_TIME_CASES, times_ms, baseline_times_ms, strict=True):
        yield Row(name, time_ms, "ms", "baseline", baseline_ms / time_ms)


def measure_rows(
    source: Path, fov_deg: float | None, frame_count: int, device: str, mediapipe: Path | None, baseline: Path | None
) -> Iterator[Row]:
    """`mediapipe` and `baseline` are the interpreters of other environments."""
    originals = list(itertools.islice(open_source(source, fov_deg=fov_deg).frames(), _MAX_LOADED_FRAME_COUNT))
    footage, peer_ms = Footage(originals, frame_count, device), dict[str, float]()

    def compare_time(name: str, time_ms: float, peer: str = RESNET) -> Row:
        return Row(name, time_ms, "ms", peer, peer_ms[peer] / time_ms) if peer in peer_ms else Row(name, time_ms)

    if resnet_ms := peers.measure_resnet_ms():
        peer_ms[RESNET] = resnet_ms[0]
        yield Row(f"{RESNET}: ResNet-50, 512x256, PyTorch", resnet_ms[0])
        yield compare_time("the same in ONNX Runtime", resnet_ms[1])
    if mediapipe:
        images = [frame.rgb for frame in footage.generate_frames(SMALL_SIZE)]
        peer_ms["MediaPipe"] = peers.measure_mediapipe_ms(mediapipe, images)
        yield Row("MediaPipe Hands, 640x360", peer_ms["MediaPipe"])
    yield compare_time("matte, 640x360", footage.time_matte(), "MediaPipe" if mediapipe else RESNET)
    yield compare_time("matte and hands' light, 640x360, live rates", footage.time_pipeline(["hands"], SMALL_SIZE, 30))
    yield compare_time(
        "the same, cue and fusion on every frame", footage.time_pipeline(["hands"], SMALL_SIZE, ALL_CUES_FPS)
    )
    yield compare_time("matte and hands' light to messages, 1280x960, live rates", footage.time_messages(["hands"], 30))
    yield compare_time("the same, cue and fusion on every frame", footage.time_messages(["hands"], ALL_CUES_FPS))
    yield compare_time("objects cue, one crop, all networks", footage.time_graph("objects"))
    yield compare_time("scene cue, one frame", footage.time_graph("scene"))
    yield compare_time(
        "all cues and fusion, 1280x960, live rates at 60 frames a second", footage.time_pipeline(CUES, LARGE_SIZE, 60)
    )
    yield compare_time("the same, every cue on every frame", footage.time_pipeline(CUES, LARGE_SIZE, ALL_CUES_FPS))
    yield from _measure_cpu_rows(source, frame_count, baseline)
    for kind, times_ms in footage.time_round_trips().items():
        for statistic, quantile in ("median", 0.5), ("99th percentile", 0.99):
            name = f"pushed 1280x960 JPEG to {kind} at a client, {statistic}"
            yield compare_time(name, float(np.quantile(times_ms, quantile)))
    yield compare_time("estimate on a 1280x960 video, files written", footage.time_estimate())
    start_up_ms, memory_mb = measure_start_up(device)
    yield Row("start to first light", start_up_ms)
    yield Row("resident memory", memory_mb, "MB")
