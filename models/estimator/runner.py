"""Runs a graph in PyTorch. On a GPU the copies in and out are recorded with it, so a step is one launch."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
import torch

from roomlight.errors import RoomlightError

from .cuda_graph import record_cuda_graph
from .graphs import find_inputs, load_graph

Arrays = Mapping[str, np.ndarray]


def load_torch_graph(name: str, weights_directory: Path, device: str) -> tuple[Arrays, Callable[[Arrays], Arrays]]:
    """The fields of `roomlight.host.graph.Graph`."""
    is_gpu = device != "cpu"
    if is_gpu and not torch.cuda.is_available():
        raise RoomlightError("PyTorch finds no CUDA GPU. Leave out --device to use the CPU.")
    graph = load_graph(name, weights_directory)
    zeros = find_inputs(graph)
    inputs = {key: tensor.pin_memory() if is_gpu else tensor.clone() for key, tensor in zeros.items()}
    outputs = {key: torch.empty(tensor.shape, pin_memory=is_gpu) for key, tensor in graph(zeros).items()}
    graph.to(device)

    def compute_outputs() -> None:
        for key, tensor in graph({key: value.to(device, non_blocking=True) for key, value in inputs.items()}).items():
            outputs[key].copy_(tensor.contiguous(), non_blocking=True)

    # A recording holds only addresses, so `compute_outputs` must outlive it.
    functions = record_cuda_graph(compute_outputs, torch.device(device)), compute_outputs
    stream, lock = torch.cuda.Stream() if is_gpu else None, threading.Lock()

    def run(arrays: Arrays) -> Arrays:
        with lock, torch.cuda.stream(stream):
            for key, tensor in inputs.items():
                tensor.numpy()[...] = arrays[key]
            functions[0]()
            if stream:
                stream.synchronize()
            return {key: tensor.numpy().copy() for key, tensor in outputs.items()}

    return {key: tensor.numpy() for key, tensor in zeros.items()}, run
