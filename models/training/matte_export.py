"""Quantises the matte's graph to int8. Calibration needs no training assets."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import nn

from models.estimator.graphs import find_inputs
from models.training.compositing import Sampler, decode_bytes, simulate_camera
from roomlight import bundled, open_source
from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH
from roomlight.images import downscale_image

_INTEGER_OPERATORS = ("Relu", "Add", "Transpose", "Reshape", "Expand")


def _generate_calibration_inputs(graph: nn.Module) -> Iterator[dict[str, np.ndarray]]:
    """Yields the demo capture's frames through random cameras, with random joints and the graph's own hints."""
    torch.manual_seed(0)
    zeros = find_inputs(graph)
    tensors = zeros | {"intrinsics": torch.full((1, 4), 0.5)}
    for index, frame in enumerate(open_source(bundled.DEMO_CAPTURE).frames()):
        image = decode_bytes(torch.from_numpy(downscale_image(frame.rgb, MATTE_WIDTH, MATTE_HEIGHT))[None])
        tensors["matte_image"][..., :3] = (255 * simulate_camera(Sampler(image), image**2.2)).permute(0, 2, 3, 1)
        tensors["joints"] = index % 2 * (0.1 * torch.randn_like(zeros["joints"]) - torch.tensor([0, 0.1, 0.4]))
        yield {name: tensors[name].contiguous().numpy() for name in zeros}
        tensors["matte_hints"] = graph(tensors)["next_matte_hints"]


class _CalibrationReader(quantization.CalibrationDataReader):
    def __init__(self, graph: nn.Module) -> None:
        self._inputs = _generate_calibration_inputs(graph)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def _select_integer_nodes(model: onnx.ModelProto) -> list[str]:
    """Returns every convolution but the last, and the operators between them."""
    nodes = [node for node in model.graph.node if node.op_type == "Conv"][:-1]
    outputs = {node.output[0] for node in nodes}
    for node in model.graph.node:
        if node.op_type in _INTEGER_OPERATORS and node.input[0] in outputs:
            nodes.append(node)
            outputs.add(node.output[0])
    return [node.name for node in nodes]


def _widen_depthwise_weights(model: onnx.ModelProto) -> dict[str, list[dict]]:
    """Returns overrides that give depthwise weights all eight bits, since those kernels do not saturate."""
    override = {"quant_type": quantization.QuantType.QInt8, "axis": 0, "reduce_range": False}
    return {
        node.input[1]: [override]
        for node in model.graph.node
        if any(attribute.name == "group" and attribute.i > 1 for attribute in node.attribute)
    }


def quantize_matte(model: onnx.ModelProto, graph: nn.Module) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory() as directory:
        source, target = Path(directory, "float.onnx"), Path(directory, "int8.onnx")
        onnx.save(model, source)
        quantization.quantize_static(
            source,
            target,
            _CalibrationReader(graph),
            per_channel=True,
            # Seven bits for weights: with eight, sums saturate on CPUs that have only AVX2.
            reduce_range=True,
            # The mean of each sample's range, since the overall range spends most codes on outliers.
            extra_options={"CalibMovingAverage": True, "TensorQuantOverrides": _widen_depthwise_weights(model)},
            activation_type=quantization.QuantType.QUInt8,
            op_types_to_quantize=["Conv", *_INTEGER_OPERATORS],
            nodes_to_quantize=_select_integer_nodes(model),
        )
        model = onnx.load(target)
    del model.graph.value_info[:]
    return model
