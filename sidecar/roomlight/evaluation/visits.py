"""Runs the pipeline and the baselines on simulated visits to a room."""

import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from roomlight import sphere
from roomlight.camera import Intrinsics
from roomlight.color import decode_srgb
from roomlight.evaluation.baselines import compute_baselines
from roomlight.evaluation.errors import HEIGHT, LightErrors, compute_key_labels, measure_errors
from roomlight.evaluation.views import RenderedView, render_panorama_view
from roomlight.pipeline import Pipeline

_VISIT_COUNT = 2
_FRAME_INTERVAL_S = 0.4
_INTRINSICS = Intrinsics.from_fov(400, 300, 78)
_HEAD_PATHS_DEG = {
    "one frame": [(0, -12)],
    "after a look around": [(25, -20), (50, -8), (30, 0), (0, -25), (-30, -15), (-60, -4)],
    "after a full turn": [(-60 - 36 * step, (28, 5, -18, 5)[step % 4]) for step in range(1, 11)],
}
"""The yaw and pitch of each frame. Each stage continues from the one before."""
_JITTER_DEG = 5


class Measurement(NamedTuple):
    stage: str
    method: str
    errors: LightErrors


def measure_room(pipeline: Pipeline, panorama: np.ndarray, name: str) -> Iterator[Measurement]:
    """`name` seeds the headings, so a room's errors do not depend on the other rooms."""
    random = np.random.default_rng(zlib.crc32(name.encode(errors="replace")))
    for heading_deg in random.uniform(0, 360) + np.arange(_VISIT_COUNT) * 360 / _VISIT_COUNT:
        yield from _measure_visit(pipeline, panorama, heading_deg, random)


def _measure_visit(
    pipeline: Pipeline, panorama: np.ndarray, heading_deg: float, random: np.random.Generator
) -> Iterator[Measurement]:
    pipeline.recentre(None)
    views: list[RenderedView] = []
    for stage, path_deg in _HEAD_PATHS_DEG.items():
        for yaw_deg, pitch_deg in random.normal(path_deg, _JITTER_DEG):
            views.append(render_panorama_view(panorama, _INTRINSICS, heading_deg + yaw_deg, pitch_deg))
            frame = replace(views[-1].frame, time_s=len(views) * _FRAME_INTERVAL_S)
            lighting = pipeline.process(frame).lighting
        direction = lighting.key.direction if lighting.key else np.zeros(3)
        estimates = {"roomlight": (direction[None], _flatten_panorama(lighting.panorama * lighting.gain))}
        truth = _flatten_panorama(panorama) * views[-1].gain
        for method, (key, estimate) in (estimates | compute_baselines(*_stitch_views(views))).items():
            errors = measure_errors(key, estimate, truth, compute_key_labels(truth), is_up_known=np.array([True]))
            yield Measurement(stage, method, errors)


def _flatten_panorama(panorama: np.ndarray) -> np.ndarray:
    return sphere.resize_panorama(panorama, HEIGHT).reshape(1, 2 * HEIGHT**2, -1)


def _stitch_views(views: list[RenderedView]) -> tuple[np.ndarray, np.ndarray]:
    """The mean radiance, in the last image's units, and the coverage. It is given the true exposures."""
    directions = sphere.get_directions(sphere.PANORAMA_HEIGHT)
    total, count = np.zeros_like(directions), np.zeros_like(directions[..., :1])
    for frame, gain in views:
        x, y = np.moveaxis(frame.lens.project(directions @ frame.pose[:3, :3]), -1, 0).copy()
        is_seen = ((x >= 0) & (x < frame.lens.width) & (y >= 0) & (y < frame.lens.height))[..., None]
        srgb = cv2.remap(frame.rgb, x - 0.5, y - 0.5, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        total += is_seen * decode_srgb(srgb) * (views[-1].gain / gain)
        count += is_seen
    coverage = _flatten_panorama(count[..., 0].clip(0, 1))
    return _flatten_panorama(total / count.clip(1)) / coverage.clip(1e-6), coverage
