"""A ring buffer of samples on the training device."""

import torch
from torch import Tensor

Batch = dict[str, Tensor]


class ReplayBuffer:
    def __init__(self, first: Batch, max_bytes: float, device: torch.device) -> None:
        """Its capacity is a multiple of the length of `first`, which it starts with."""
        length = len(next(iter(first.values())))
        self._capacity = length * max(1, int(max_bytes / sum(value.nbytes for value in first.values())))
        self._rows = {k: v.new_empty(self._capacity, *v.shape[1:], device=device) for k, v in first.items()}
        self._filled_count, self.added_count = torch.zeros((), device=device), 0
        self.add(first)

    def add(self, batch: Batch) -> None:
        length, device = len(next(iter(batch.values()))), self._filled_count.device
        indices = torch.arange(self.added_count, self.added_count + length, device=device) % self._capacity
        for name, rows in self._rows.items():
            rows[indices] = batch[name].to(device)
        self.added_count += length
        self._filled_count.fill_(min(self.added_count, self._capacity))

    def draw(self, size: int, group: int = 1) -> Batch:
        """Each `group` consecutive samples stay together. It can be recorded in a CUDA graph."""
        device = self._filled_count.device
        starts = (torch.rand(size // group, 1, device=device) * (self._filled_count / group - 1e-2)).long() * group
        indices = (starts + torch.arange(group, device=device)).flatten()
        return {name: rows[indices] for name, rows in self._rows.items()}


def get_memory_budget(device: torch.device, fraction: float) -> float:
    """Bytes: that fraction of a GPU's memory, or of 8 GB on a CPU."""
    return fraction * (torch.cuda.mem_get_info(device)[1] if device.type == "cuda" else 8e9)
