"""Writes the manifest and the recorded steps for the graphs that ship."""

import hashlib
from collections.abc import Collection
from itertools import islice

import numpy as np
import onnx
from scipy.spatial.transform import Rotation

from models.estimator.graphs import GRAPHS
from roomlight import open_source
from roomlight.bundled import DEMO_CAPTURE, WEIGHTS
from roomlight.host.graph import load_graph
from roomlight.host.manifest import GraphEntry, write_manifest
from roomlight.host.matte import Matte
from roomlight.host.resampling import resample_depth
from roomlight.host.session import CUES, Session
from roomlight.host.steps import compute_step_error, read_step_inputs, record_step

_FRAME_COUNT, _FRAME_INTERVAL_S = 3, 0.25
_FLOAT_TOLERANCE, _MIN_INTEGER_TOLERANCE = 0.002, 0.05
_NOISE_TRIAL_COUNT, _NOISE_MARGIN = 8, 1.5
_POINT_OFFSET_M = (0.1, -0.2, -0.6)


def _collect_demo_tensors() -> dict[str, np.ndarray]:
    """Every graph's inputs and state, after the demo capture's first frames."""
    matte, session = Matte(), Session(CUES, "cpu")
    for index, frame in enumerate(islice(open_source(DEMO_CAPTURE).frames(), _FRAME_COUNT)):
        session.estimate(frame, matte.segment_hands(frame, frame), index * _FRAME_INTERVAL_S, {}, wait=True)
    tensors = (
        matte.tensors
        | session.tensors
        | {
            "depth_m": resample_depth(frame)[None, None],
            "point_position": (frame.pose @ (*_POINT_OFFSET_M, 1))[None, :3].astype(np.float32),
            "old_to_new": Rotation.from_euler("y", 0.7).as_matrix()[None].astype(np.float32),
            "cpu_budget": np.full((1, 1), 0.25, np.float32),
            "cpu_time_s": np.full((1, 1), 0.5, np.float32),
        }
    )
    # Fusion has consumed the observations.
    for name in ("hands", "scene", "save"):
        load_graph(name).step(tensors)
    return tensors


def _reduce_precision(values: np.ndarray) -> np.ndarray:
    """Keeps 4 bits of each byte or mantissa in a large tensor, so that the step compresses well."""
    if values.size < 1000:
        return values
    return values & 0xF0 if values.dtype == np.uint8 else (values.view(np.uint32) & 0xFFF80000).view(np.float32)


def _hash_file(name: str) -> str:
    return hashlib.sha256((WEIGHTS / name).read_bytes()).hexdigest() if name else ""


def _measure_integer_tolerance(name: str) -> float:
    """One different rounding in an int8 network changes many later ones, and each instruction set rounds differently.

    Changing one pixel by one code has the same effect, so that measures the error of a correct host.
    """
    graph, step = load_graph(name), (WEIGHTS / f"{name}.step.gz").read_bytes()
    random, errors = np.random.default_rng(0), []
    for _ in range(_NOISE_TRIAL_COUNT):
        inputs = {key: values.copy() for key, values in read_step_inputs(graph, step).items()}
        for image in (values for values in inputs.values() if values.dtype == np.uint8):
            image.reshape(-1, image.shape[-1])[random.integers(image[..., 0].size), 1] ^= 1
        errors.append(compute_step_error(graph.run(inputs), step))
    return max(_MIN_INTEGER_TOLERANCE, round(_NOISE_MARGIN * max(errors), 2))


def _describe_graph(name: str) -> GraphEntry:
    file = f"{name}.onnx"
    tensors = onnx.load(WEIGHTS / file, load_external_data=False).graph.initializer
    data_file = next((entry.value for t in tensors for entry in t.external_data if entry.key == "location"), "")
    is_quantized = any(tensor.data_type == onnx.TensorProto.INT8 for tensor in tensors)
    tolerance = _measure_integer_tolerance(name) if is_quantized else _FLOAT_TOLERANCE
    return GraphEntry(name, file, _hash_file(file), data_file, _hash_file(data_file), f"{name}.step.gz", tolerance)


def export_manifest(changed_names: Collection[str]) -> None:
    """Only the changed graphs' steps are recorded again, since version control keeps every copy."""
    tensors = _collect_demo_tensors()
    for name in GRAPHS:
        if name in changed_names or not (WEIGHTS / f"{name}.step.gz").exists():
            graph = load_graph(name)
            inputs = {key: _reduce_precision(values) for key, values in graph.gather_inputs(tensors).items()}
            (WEIGHTS / f"{name}.step.gz").write_bytes(record_step(graph, inputs))
    write_manifest(WEIGHTS, [_describe_graph(name) for name in GRAPHS])
