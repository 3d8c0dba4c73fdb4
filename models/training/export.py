"""Checkpoints to the weights that ship, and those weights to ONNX graphs."""

from pathlib import Path

import torch
from torch import nn

from models.estimator.graphs import GRAPHS, find_inputs, load_graph
from models.estimator.weights import ENCODER_FILE, load_model, save_model
from models.training import onnx_export
from models.training.matte_export import quantize_matte

_SCENE_RECIPE_MODELS = ("scene", "fusion")


def load_recipe_weights(recipe_name: str, weights_directory: Path) -> nn.Module:
    if recipe_name == "scene":
        return nn.ModuleDict({model: load_model(model, weights_directory) for model in _SCENE_RECIPE_MODELS})
    return load_model(recipe_name, weights_directory)


def save_checkpoint_weights(recipe_name: str, checkpoint: Path, weights_directory: Path) -> list[str]:
    """Returns the names of the graphs that the new weights are part of."""
    state = torch.load(checkpoint, "cpu")["network"]
    states = {recipe_name: state}
    if recipe_name == "scene":
        states = {
            model: {
                name.removeprefix(f"{model}."): value for name, value in state.items() if name.startswith(f"{model}.")
            }
            for model in _SCENE_RECIPE_MODELS
        }
    weights_directory.mkdir(parents=True, exist_ok=True)
    for model, model_state in states.items():
        save_model(model, model_state, weights_directory)
    return [name for name, (_, models) in GRAPHS.items() if set(models) & set(states)]


def _replace_encoder_layers(encoder: nn.Module, weights_directory: Path) -> None:
    for name, value in torch.load(weights_directory / ENCODER_FILE, "cpu").items():
        if isinstance(value, tuple):
            linear = encoder.get_submodule(layer_name := name.removesuffix(".weight"))
            assert isinstance(linear, nn.Linear)
            encoder.set_submodule(layer_name, onnx_export.SharedMatrixLinear(linear, *value))


def export_graph(name: str, weights_directory: Path) -> None:
    graph = load_graph(name, weights_directory)
    inputs = find_inputs(graph)
    output_names = list(graph(inputs))
    if name == "scene":
        _replace_encoder_layers(graph.get_submodule("encoder"), weights_directory)
    model = onnx_export.convert_graph(graph, inputs, output_names)
    if name == "matte":
        model = quantize_matte(model, graph)
    if name == "scene":
        onnx_export.share_matrices(model, weights_directory / ENCODER_FILE)
    onnx_export.store_weights_in_half_precision(model)
    (weights_directory / f"{name}.onnx").write_bytes(model.SerializeToString())
