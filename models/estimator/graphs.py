"""The estimator's graphs by name. Each maps named tensors to named tensors."""

from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from .frame.graph import FrameGraph
from .fusion.compose import ComposeGraph
from .fusion.graph import FuseGraph
from .fusion.recentre import RecentreGraph
from .hands.graph import HandsGraph
from .lights.graph import LightsGraph
from .lights.point import PointGraph
from .lights.publish import PublishGraph
from .matte.distance import ArmDistanceGraph
from .matte.gate import MatteGateGraph
from .matte.graph import MatteGraph
from .objects.graph import ObjectsGraph
from .room.graph import RoomGraph
from .room.saved import RestoreGraph, SaveGraph
from .scene.graph import SceneGraph
from .tensors import make_zero_tensor
from .weights import load_model

GRAPHS: dict[str, tuple[Callable[..., nn.Module], list[str]]] = {
    "matte_gate": (MatteGateGraph, []),
    "matte": (MatteGraph, ["matte"]),
    "arm_distance": (ArmDistanceGraph, ["arm_distance"]),
    "frame": (FrameGraph, []),
    "room": (RoomGraph, []),
    "hands": (HandsGraph, ["hands"]),
    "objects": (ObjectsGraph, ["objects"]),
    "scene": (SceneGraph, ["encoder", "scene"]),
    "fuse": (FuseGraph, ["fusion"]),
    "compose": (ComposeGraph, []),
    "lights": (LightsGraph, []),
    "point": (PointGraph, []),
    "publish": (PublishGraph, []),
    "recentre": (RecentreGraph, []),
    "save": (SaveGraph, []),
    "restore": (RestoreGraph, []),
}
"""Each graph's class, and the trained models that it takes. Flagged graphs run in this order."""


class _RecordingTensors(dict[str, Tensor]):
    def __missing__(self, name: str) -> Tensor:
        return self.setdefault(name, make_zero_tensor(name))


def load_graph(name: str, weights_directory: Path) -> nn.Module:
    graph_class, models = GRAPHS[name]
    return graph_class(*(load_model(model, weights_directory) for model in models)).eval().requires_grad_(False)


@torch.no_grad()
def find_inputs(graph: nn.Module) -> dict[str, Tensor]:
    """A zero tensor for each name that `graph` reads."""
    graph(tensors := _RecordingTensors())
    return dict(tensors)
