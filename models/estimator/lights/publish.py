"""The `publish` graph: the values that depend on both the lights and the newest frame. It runs last on each frame."""

from torch import Tensor, nn

from roomlight.color import compute_kelvin

from ..tensors import Tensors


class PublishGraph(nn.Module):
    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        total = tensors["gain"].sum(1, keepdim=True) + tensors["harmonics"].sum((1, 2))[:, None]
        return {
            "light_kelvin": compute_kelvin(tensors["light_color"] * tensors["gain"][:, None]),
            "confidence": tensors["key_confidence"] * tensors["visibility"],
            "is_finite": total.isfinite().float(),
            "has_objects_target": (tensors["objects_target"].abs().amax(1, keepdim=True) > 0).float(),
        }
