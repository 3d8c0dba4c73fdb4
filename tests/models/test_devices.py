"""The ONNX graphs against their PyTorch source, on a GPU when there is one and on PyTorch's CPU device otherwise."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from models.estimator.graphs import GRAPHS
from roomlight import Pipeline, RoomlightError
from roomlight.host.graph import load_graph
from tests.light import demo

DEVICE = "cuda" if torch.cuda.is_available() else "torch"


@pytest.mark.parametrize("has_depth", [True, False])
def test_pytorch_and_onnx_runtime_agree(has_depth):
    frame = demo.load_frames()[0] if has_depth else replace(demo.load_frames()[0], depth=None)
    expected, pipeline = Pipeline().process(frame), Pipeline(device=DEVICE)
    assert ((expected.mattes[0] > 127) != (pipeline.compute_mattes(frame)[0] > 127)).mean() < 0.002
    # From the same matte, since a pixel more or less moves the hands' crops.
    found = pipeline.process(replace(frame, hand_mask=expected.mattes[0])).lighting
    assert demo.compute_key_error_deg(expected.lighting, found.key.direction) < 1.5
    assert np.abs(expected.lighting.panorama - found.panorama).mean() < 0.05 * expected.lighting.panorama.mean()


@pytest.fixture(scope="module")
def tensors():
    """The state in the middle of a run, with the inputs that only some graphs take."""
    pipeline = Pipeline()
    demo.process_frames(demo.load_frames()[:24:4], pipeline, fps=4)
    extra = {"old_to_new": [[0.8, 0, 0.6], [0, 1, 0], [-0.6, 0, 0.8]], "point_position": [-0.2, 0.8, -0.7]}
    state = pipeline._mattes[0].tensors | pipeline._estimator.session.tensors
    return state | {name: np.float32([value]) for name, value in extra.items()}


@pytest.mark.parametrize("name", GRAPHS)
def test_each_exported_graph_takes_the_same_step_as_its_source(name, tensors):
    """It fails when a change to models/estimator has not been exported. The matte and the encoder are in int8."""
    exported, source = load_graph(name), load_graph(name, DEVICE)
    assert set(exported.initial_inputs) == set(source.initial_inputs)
    found, expected = (graph.run(graph.gather_inputs(tensors)) for graph in (exported, source))
    assert set(found) == set(expected)
    for output, values in expected.items():
        tolerance = (0.15 if name in ("matte", "scene") else 0.01) * np.abs(values).mean() + 1e-4
        assert np.abs(found[output] - values).mean() <= tolerance, output


@pytest.mark.skipif(DEVICE == "cuda", reason="There is a GPU.")
def test_cuda_with_no_gpu_is_refused_by_name():
    with pytest.raises(RoomlightError, match="no CUDA GPU"):
        Pipeline(device="cuda")
