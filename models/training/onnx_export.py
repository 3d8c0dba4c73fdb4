"""PyTorch graphs to ONNX files for ONNX Runtime."""

import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnx_ir.passes import common as passes
from onnxscript import optimizer, rewriter
from onnxscript.rewriter.rules.common import fuse_batchnorm_into_conv_rule
from torch import Tensor, nn

_OPSET = 20
_MIN_HALF_PRECISION_SIZE = 4096


class _PositionalGraph(nn.Module):
    def __init__(self, graph: nn.Module, input_names: list[str]) -> None:
        super().__init__()
        self.inner, self.input_names = graph, input_names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = self.inner(dict(zip(self.input_names, inputs, strict=True)))
        # An output that is an input unchanged would take over that input's name.
        return tuple(output.clone() for output in outputs.values())


def convert_graph(graph: nn.Module, inputs: Mapping[str, Tensor], output_names: list[str]) -> onnx.ModelProto:
    """`graph` maps a dictionary of tensors to another, whose keys become the ONNX names."""
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _PositionalGraph(graph, list(inputs)).eval(),
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=output_names,
            opset_version=_OPSET,
            dynamo=True,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    # The default optimiser drops additions below 1e-8, which removes the guards against division by zero.
    optimizer.inline(program.model)
    optimizer.fold_constants(program.model, onnx_shape_inference=True)
    rewriter.rewrite(program.model, [fuse_batchnorm_into_conv_rule])
    passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0)(program.model)
    for simplify in passes.DeduplicateInitializersPass(), passes.OutputFixPass(), passes.NameFixPass():
        simplify(program.model)
    model = program.model_proto
    # The metadata holds stack traces, with the paths of the machine that exported it.
    for item in (
        model,
        model.graph,
        *model.graph.node,
        *model.graph.input,
        *model.graph.output,
        *model.graph.initializer,
    ):
        item.ClearField("metadata_props")  # type: ignore[attr-defined]
    del model.graph.value_info[:]
    return model


class SharedMatrixLinear(nn.Module):
    """Stands in for an `nn.Linear` in an export: an integer product whose matrix stays in the PyTorch weights file."""

    codes: Tensor
    scale: Tensor

    def __init__(self, linear: nn.Linear, codes: Tensor, scale: Tensor) -> None:
        super().__init__()
        self.bias = linear.bias
        self.register_buffer("codes", codes.T.contiguous())
        self.register_buffer("scale", scale.flatten())

    def forward(self, values: Tensor) -> Tensor:
        inputs, shape = (values, self.codes, self.scale, None, self.bias), (*values.shape[:-1], len(self.scale))
        return torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeMatMul", inputs, dtype=values.dtype, shape=shape, version=1
        )


def share_matrices(model: onnx.ModelProto, weights_path: Path) -> None:
    """Makes each int8 initializer refer to its bytes in `weights_path`, which must stay beside the ONNX file."""
    contents = weights_path.read_bytes()
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.INT8:
            offset, length = contents.index(tensor.raw_data), len(tensor.raw_data)
            onnx.external_data_helper.set_external_data(tensor, weights_path.name, offset, length)
            tensor.ClearField("raw_data")


def store_weights_in_half_precision(model: onnx.ModelProto) -> None:
    """Halves the file. ONNX Runtime converts them back when it loads the graph."""
    weight_names = {name for node in model.graph.node if node.op_type in ("Conv", "Gemm") for name in node.input[1:2]}
    for tensor in model.graph.initializer:
        if tensor.name in weight_names and tensor.data_type == onnx.TensorProto.FLOAT:
            name, values = tensor.name, numpy_helper.to_array(tensor)
            if values.size >= _MIN_HALF_PRECISION_SIZE:
                tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), f"{name}_half"))
                model.graph.node.insert(0, helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT))
