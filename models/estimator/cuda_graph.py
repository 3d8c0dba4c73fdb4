"""On a GPU, launching a small network's kernels costs more than running them, so they are recorded once."""

from collections.abc import Callable
from typing import TypeVar

import torch

T = TypeVar("T")


def record_cuda_graph(work: Callable[[], T], device: torch.device) -> Callable[[], T]:
    """`work` as a CUDA graph, after a few real runs. It must read the same tensors each time."""
    if device.type != "cuda":
        return work
    side = torch.cuda.Stream()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        for _ in range(3):
            work()
    torch.cuda.current_stream().wait_stream(side)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=side, capture_error_mode="thread_local"):
        result = work()

    def replay() -> T:
        graph.replay()
        return result

    return replay
