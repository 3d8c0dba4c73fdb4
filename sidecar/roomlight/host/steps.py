"""Recorded steps: for each graph, its inputs and state on one frame, and a sample of the outputs to expect.

Whole sequences diverge between CPUs, but single steps do not, so every host must reproduce these.
"""

import gzip

import numpy as np

from roomlight.host.graph import Arrays, Graph
from roomlight.host.tensor_file import decode_tensors, encode_tensors

_MAX_SAMPLE_COUNT = 509
"""A prime, so that the sample does not follow a panorama's columns."""
_MIN_RMS = 0.01
"""An output with a lower RMS is compared at this scale."""


def _sample_evenly(values: np.ndarray, sample_count: int) -> np.ndarray:
    return values.ravel()[np.arange(sample_count) * values.size // sample_count]


def record_step(graph: Graph, inputs: Arrays) -> bytes:
    samples = {
        name: _sample_evenly(values, min(values.size, _MAX_SAMPLE_COUNT)) for name, values in graph.run(inputs).items()
    }
    return gzip.compress(encode_tensors({**inputs, **samples}), mtime=0)


def read_step_inputs(graph: Graph, step: bytes) -> dict[str, np.ndarray]:
    recorded = decode_tensors(gzip.decompress(step))
    return {
        name: np.frombuffer(recorded[name], zeros.dtype).reshape(zeros.shape)
        for name, zeros in graph.initial_inputs.items()
    }


def compute_step_error(outputs: Arrays, step: bytes) -> float:
    """The largest relative RMS error among the outputs."""
    recorded, errors = decode_tensors(gzip.decompress(step)), []
    for name, values in outputs.items():
        expected = np.frombuffer(recorded[name], np.float32).astype(float)
        difference = _sample_evenly(values, len(expected)) - expected
        errors.append(np.sqrt(np.mean(difference**2) / max(np.mean(expected**2), _MIN_RMS**2)))
    return float(np.max(errors))
