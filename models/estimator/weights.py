"""The PyTorch weights that ship. Large tensors are stored as bytes, with a scale for each output channel."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from .fusion.network import FusionNetwork
from .hands.network import HandsNet
from .matte.distance import ArmDistanceNetwork
from .matte.network import MatteNetwork
from .objects.network import ObjectsNet
from .scene.encoder import create_encoder
from .scene.network import SceneNetwork

MODELS: dict[str, Callable[[], nn.Module]] = {
    "matte": MatteNetwork,
    "arm_distance": ArmDistanceNetwork,
    "hands": HandsNet,
    "objects": ObjectsNet,
    "encoder": create_encoder,
    "scene": SceneNetwork,
    "fusion": FusionNetwork,
}
ENCODER_FILE = "encoder.pt"
"""The scene cue's encoder. The ONNX graph reads its matrices from this file too, so they are stored once."""
_MIN_QUANTIZED_SIZE = 8000
_ENCODER_MAX_CODE = 63
"""Seven bits: with eight, ONNX Runtime's integer sums saturate on CPUs that have only AVX2."""


def _quantize_tensor(value: Tensor, max_code: int) -> tuple[Tensor, Tensor]:
    scale = value.abs().amax(tuple(range(1, value.ndim)), True) / max_code + 1e-12
    return (value / scale).round().to(torch.int8).contiguous(), scale


def _pack_encoder_tensor(value: Tensor) -> Tensor | tuple[Tensor, Tensor]:
    if value.ndim != 2:
        return value.contiguous()
    codes, scale = _quantize_tensor(value, _ENCODER_MAX_CODE)
    return codes.T.contiguous().T, scale  # Column-major, as ONNX's MatMul expects.


def _pack_tensor(value: Tensor) -> Tensor | tuple[Tensor, Tensor]:
    return _quantize_tensor(value, 127) if value.numel() >= _MIN_QUANTIZED_SIZE else value.contiguous()


def save_model(model: str, state: dict[str, Tensor], weights_directory: Path) -> None:
    pack = _pack_encoder_tensor if model == "encoder" else _pack_tensor
    torch.save({name: pack(value) for name, value in state.items()}, weights_directory / f"{model}.pt")


def load_model(model: str, weights_directory: Path) -> nn.Module:
    network, state = MODELS[model](), torch.load(weights_directory / f"{model}.pt", "cpu")
    network.load_state_dict({name: v[0] * v[1] if isinstance(v, tuple) else v for name, v in state.items()})
    return network
