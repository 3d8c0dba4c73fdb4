"""Loads the estimator's graphs: on ONNX Runtime for the CPU, or as PyTorch modules for a GPU."""

import importlib
from collections.abc import Callable, Mapping, MutableMapping
from functools import cache
from typing import NamedTuple

import numpy as np
import onnxruntime

from roomlight import bundled
from roomlight.errors import RoomlightError

Arrays = Mapping[str, np.ndarray]


class Graph(NamedTuple):
    initial_inputs: Arrays
    """Zeros, for each input's name."""
    run: Callable[[Arrays], dict[str, np.ndarray]]
    """Any number of threads may call it at once."""

    def gather_inputs(self, tensors: Arrays) -> dict[str, np.ndarray]:
        return {name: tensors.get(name, zeros) for name, zeros in self.initial_inputs.items()}

    def step(self, tensors: MutableMapping[str, np.ndarray]) -> None:
        store_outputs(tensors, self.run(self.gather_inputs(tensors)))


def store_outputs(tensors: MutableMapping[str, np.ndarray], outputs: Arrays) -> None:
    """An output `next_x` replaces the state `x`."""
    tensors.update({name.removeprefix("next_"): value for name, value in outputs.items()})


@cache
def _register_shared_arena() -> None:
    """An arena for each graph would retain 50 MB more, and no arena would cause page faults in every run."""
    memory = onnxruntime.OrtMemoryInfo(
        "Cpu", onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, onnxruntime.OrtMemType.DEFAULT
    )
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({"arena_extend_strategy": 1}))


def _load_onnx_graph(name: str) -> Graph:
    path = bundled.WEIGHTS / f"{name}.onnx"
    if not path.is_file():
        raise RoomlightError(f"The graph {path} is missing. Install roomlight again.")
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # One thread for each graph uses the least CPU time, and the game needs the other cores.
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    _register_shared_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    dtypes = {"tensor(float)": np.float32, "tensor(uint8)": np.uint8}
    output_names = [output.name for output in session.get_outputs()]

    def run(inputs: Arrays) -> dict[str, np.ndarray]:
        return dict(zip(output_names, session.run(output_names, inputs), strict=True))

    return Graph({port.name: np.zeros(port.shape, dtypes[port.type]) for port in session.get_inputs()}, run)


@cache
def load_graph(name: str, device: str = "cpu") -> Graph:
    """`device` is "cpu" or "cuda"; "torch" runs the code of "cuda" on the CPU, for checking it."""
    if device == "cpu":
        return _load_onnx_graph(name)
    try:
        runner = importlib.import_module(f"{bundled.ESTIMATOR_PACKAGE}.runner")
    except ImportError as error:
        raise RoomlightError(f'--device {device} needs PyTorch: install roomlight with its "cuda" extra.') from error
    return Graph(*runner.load_torch_graph(name, bundled.WEIGHTS, "cpu" if device == "torch" else device))
