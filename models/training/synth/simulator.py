"""An endless supply of sequences: rooms are traced on the training device, and foregrounds in worker processes."""

import multiprocessing
import random
import time
from collections import deque
from collections.abc import Callable
from multiprocessing.pool import AsyncResult, ThreadPool
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.training.assets import load_assets
from models.training.replay_buffer import Batch, ReplayBuffer, get_memory_budget
from models.training.synth.foreground import ForegroundRenderer
from models.training.synth.lights import sample_light_source
from models.training.synth.rooms.generator import generate_room
from models.training.synth.rooms.photographs import PHOTOGRAPHS_FILE, build_tracer_images, load_photographs
from models.training.synth.sequences import (
    TRUTH_HEIGHT,
    Cameras,
    Sequences,
    downsample_to_truth,
    sample_cameras,
    simulate_sequences,
)
from roomlight.host.sizes import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH

_TRACING_TIME_FRACTION = 0.25
_DESK_LAMP_FRACTION = 0.35
"""Of foregrounds: a nearby lamp lights the table and the hands, but hardly the room behind them."""
_renderers: dict[bool, ForegroundRenderer] = {}
"""A worker's own, for training and for validation."""


def _start_worker(assets_path: Path, scale: int) -> None:
    cv2.setNumThreads(1)
    for is_validation in (False, True):
        assets, size = load_assets(assets_path, is_validation), (scale * THUMBNAIL_WIDTH, scale * THUMBNAIL_HEIGHT)
        _renderers[is_validation] = ForegroundRenderer(
            np.random.default_rng(), assets, size, 2 if is_validation else 10
        )


def _render_foreground(panorama: np.ndarray, is_validation: bool) -> dict[str, np.ndarray]:
    return _renderers[is_validation].render_sequence(panorama)


def _normalize_radiance(panoramas: Tensor) -> Tensor:
    return panoramas / panoramas.mean((-3, -2, -1), keepdim=True).clamp_min(1e-12)


class SequenceSimulator:
    def __init__(self, assets_path: Path, worker_count: int, foreground_scale: int, real_fraction: float) -> None:
        """Call it before CUDA starts, since it forks. `foreground_scale` multiplies the thumbnail's size."""
        make_pool: Callable[..., multiprocessing.pool.Pool] = multiprocessing.Pool if worker_count else ThreadPool
        self._pool = make_pool(max(1, worker_count), _start_worker, (assets_path, foreground_scale))
        self._assets_path, self._queue_length, self._real_fraction = assets_path, 4 * worker_count, real_fraction
        self._pending: deque[tuple[Tensor, AsyncResult]] = deque()

    def start(self, device: torch.device) -> None:
        self.device, self.real = device, load_photographs(self._assets_path.with_name(PHOTOGRAPHS_FILE), device)
        self._images, self._rooms_per_batch = build_tracer_images(self.real), 16 if device.type == "cuda" else 1
        self._rooms = ReplayBuffer(self._trace_rooms(), get_memory_budget(device, 0.3), device)
        self._start_s, self._tracing_s = time.monotonic(), 0.0
        first = self._collect_foreground(*self._request_foreground(self.sample_panoramas(1)[0]))
        self._foregrounds = ReplayBuffer(first, get_memory_budget(device, 0.06), device)

    def generate_more(self) -> None:
        """Traces rooms for a fixed fraction of the time, and takes in the foregrounds that are finished."""
        while self._tracing_s < _TRACING_TIME_FRACTION * ((now := time.monotonic()) - self._start_s):
            self._rooms.add(self._trace_rooms())
            self._tracing_s += time.monotonic() - now
        if missing_count := max(1, self._queue_length) - len(self._pending):
            self._pending.extend(map(self._request_foreground, self.sample_panoramas(missing_count)))
        while self._pending and (self._pending[0][1].ready() or not self._queue_length):
            self._foregrounds.add(self._collect_foreground(*self._pending.popleft()))

    def sample_panoramas(self, count: int) -> Tensor:
        """Real rooms, and generated ones lit by one layer alone or by a mix of up to 3 stops either way."""
        choice, stops = torch.rand(2, count, 1, 1, 1, device=self.device)
        mix = (0.693 * (6 * stops - 3)).sigmoid().where(choice > 0.62, (choice > 0.32).float())
        first, second = self._rooms.draw(count)["layers"].float().unbind(1)
        generated = torch.lerp(first, second, mix.clamp(1e-4, 1 - 1e-4)) + 1e-6
        real = self.real.train[torch.randint(len(self.real.train), (count,), device=self.device)]
        is_real, is_mirrored = torch.rand(2, count, 1, 1, 1, device=self.device)
        panoramas = real.roll(random.randrange(real.shape[3]), 3).where(is_real < self._real_fraction, generated)
        return _normalize_radiance(panoramas.where(is_mirrored < 0.5, panoramas.flip(3)))

    def simulate_rooms(self, count: int, length: int) -> Sequences:
        return simulate_sequences(self.sample_panoramas(count), sample_cameras(count, length, self.device), True)

    def simulate_foregrounds(self, count: int) -> Sequences:
        return _composite_foregrounds(self._foregrounds.draw(count), True)

    def simulate_held_out_rooms(self, count: int, length: int, sweep_deg: float) -> Sequences:
        return simulate_sequences(
            self._get_held_out(count), sample_cameras(count, length, self.device, sweep_deg), False
        )

    def simulate_held_out_foregrounds(self, count: int) -> Sequences:
        requests = [self._request_foreground(panorama, True) for panorama in self._get_held_out(count)]
        rows = [self._collect_foreground(*request) for request in requests]
        return _composite_foregrounds({name: torch.cat([row[name] for row in rows]) for name in rows[0]}, False)

    def _get_held_out(self, count: int) -> Tensor:
        return self.real.validation[torch.arange(count) % len(self.real.validation)]

    def _trace_rooms(self) -> Batch:
        # Importing the tracer starts CUDA, which must come after the fork.
        from models.training.synth.rooms.tracer import render_rooms

        seeds = [random.getrandbits(31) for _ in range(self._rooms_per_batch)]
        rooms = [generate_room(seed, len(self.real.outdoor), len(self.real.train)) for seed in seeds]
        radiance = render_rooms(rooms, self._images, self._images.shape[1], seeds[0])
        return {"layers": _normalize_radiance(radiance).clamp(max=6e4).half()}

    def _request_foreground(self, panorama: Tensor, is_validation: bool = False) -> tuple[Tensor, AsyncResult]:
        if not is_validation and random.random() < _DESK_LAMP_FRACTION:
            lamp = (
                torch.from_numpy(sample_light_source(np.random.default_rng(), TRUTH_HEIGHT))
                .to(self.device)
                .permute(2, 0, 1)
            )
            panorama = (
                panorama
                + 2 ** random.uniform(1.5, 4.5)
                * functional.interpolate(lamp[None], panorama.shape[1:], mode="bilinear")[0]
            )
        light = downsample_to_truth(panorama).permute(1, 2, 0).contiguous().cpu().numpy()
        return panorama, self._pool.apply_async(_render_foreground, (light, is_validation))

    def _collect_foreground(self, panorama: Tensor, request: AsyncResult) -> Batch:
        fields = {name: torch.from_numpy(value).to(self.device)[None] for name, value in request.get().items()}
        return fields | {"panorama": panorama.clamp(max=6e4).half()[None]}


def _composite_foregrounds(batch: Batch, augment: bool) -> Sequences:
    cameras = Cameras(batch["intrinsics"], batch["camera_to_world"])
    return simulate_sequences(batch["panorama"].float(), cameras, augment, (batch["layers"], batch["truth"]))
