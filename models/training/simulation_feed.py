"""A feed whose samples are simulated on the training device."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch

from models.training.replay_buffer import Batch, ReplayBuffer, get_memory_budget
from models.training.synth.simulator import SequenceSimulator


class SampleMaker(Protocol):
    def make_training_batch(self) -> Batch: ...

    def make_validation_batch(self, size: int) -> Batch: ...


@dataclass(frozen=True)
class Simulation:
    create_maker: Callable[[SequenceSimulator], SampleMaker]
    foreground_scale: int
    real_fraction: float
    max_reuse: float
    memory_fraction: float
    """Of the device's memory, for the newest samples."""


def concatenate_batches(batches: list[Batch]) -> Batch:
    return {name: torch.cat([batch[name] for batch in batches]) for name in batches[0]}


class SimulationFeed:
    def __init__(self, simulation: Simulation, assets: Path, seed: list[int], size: int, workers: int) -> None:
        self._simulator = SequenceSimulator(assets, workers, simulation.foreground_scale, simulation.real_fraction)
        self._simulation, self._seed, self._drawn_count = simulation, sum(seed) % 2**63, 0

    def start(self, device: torch.device) -> None:
        torch.manual_seed(self._seed)
        self._simulator.start(device)
        self._maker = self._simulation.create_maker(self._simulator)
        max_bytes = get_memory_budget(device, self._simulation.memory_fraction)
        self._buffer = ReplayBuffer(self._maker.make_training_batch(), max_bytes, device)

    def make_validation_batch(self, size: int) -> Batch:
        with torch.random.fork_rng():
            torch.manual_seed(0)
            return self._maker.make_validation_batch(size)

    def refill(self, draw_size: int) -> int:
        previous_count = self._buffer.added_count
        self._drawn_count += draw_size
        self._simulator.generate_more()
        while self._drawn_count > self._simulation.max_reuse * self._buffer.added_count:
            self._buffer.add(self._maker.make_training_batch())
        return self._buffer.added_count - previous_count

    def draw(self, size: int, group: int) -> Batch:
        return self._buffer.draw(size, group)
