"""Transfers samples from worker processes to the training device."""

import queue
import threading
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset

from models.training.assets import Assets, load_assets
from models.training.replay_buffer import Batch, ReplayBuffer, get_memory_budget
from models.training.synth.sampling import Rng

Sample = dict[str, np.ndarray]
Samples = Callable[[Rng, Assets, bool], Iterator[Sample]]

_MAX_CPU_REUSE, _MAX_GPU_REUSE = 3, 10


def stack_samples(samples: list[Sample]) -> Sample:
    return {name: np.stack([sample[name] for sample in samples]) for name in samples[0]}


def move_to_device(samples: Sample, device: torch.device) -> Batch:
    return {name: torch.from_numpy(value).to(device) for name, value in samples.items()}


class _SampleStream(IterableDataset[Sample]):
    def __init__(self, samples: Samples, assets: Path, seed: list[int]) -> None:
        self._samples, self._assets, self._seed = samples, assets, seed

    def __iter__(self) -> Iterator[Sample]:
        cv2.setNumThreads(1)
        worker = torch.utils.data.get_worker_info()
        rng = np.random.default_rng([*self._seed, worker.id if worker else 0])
        return self._samples(rng, load_assets(self._assets), False)


class Feed:
    """Keeps the newest samples of worker processes on the device, and draws batches from them."""

    def __init__(self, samples: Samples, assets: Path, seed: list[int], size: int, workers: int) -> None:
        stream = _SampleStream(samples, assets, seed)
        self._batches = iter(DataLoader(stream, size, num_workers=workers, collate_fn=stack_samples, in_order=False))
        self._samples, self._assets, self._size, self._drawn_count = samples, assets, size, 0
        self._ready: queue.SimpleQueue[Sample | Exception] = queue.SimpleQueue()

    def start(self, device: torch.device) -> None:
        self._device, first = device, move_to_device(next(self._batches), device)
        self._buffer = ReplayBuffer(first, get_memory_budget(device, 0.12), device)
        if device.type == "cuda":
            threading.Thread(target=self._receive_batches, daemon=True).start()

    def make_validation_batch(self, size: int) -> Batch:
        samples = self._samples(np.random.default_rng(0), load_assets(self._assets, validation=True), True)
        return move_to_device(stack_samples([next(samples) for _ in range(size)]), self._device)

    def refill(self, draw_size: int) -> int:
        """Adds the samples that are ready, or waits for more to limit reuse, and returns their count."""
        is_gpu, previous_count = self._device.type == "cuda", self._buffer.added_count
        self._drawn_count += draw_size
        max_reuse = _MAX_GPU_REUSE if is_gpu else _MAX_CPU_REUSE
        while not self._ready.empty() or self._drawn_count > max_reuse * self._buffer.added_count:
            samples = self._ready.get() if is_gpu else next(self._batches)
            if isinstance(samples, Exception):
                raise samples
            self._buffer.add(move_to_device(samples, self._device))
        return self._buffer.added_count - previous_count

    def draw(self, size: int, group: int) -> Batch:
        return self._buffer.draw(size, group)

    def _receive_batches(self) -> None:
        try:
            for samples in self._batches:
                self._ready.put(samples)
        except Exception as error:
            self._ready.put(error)
