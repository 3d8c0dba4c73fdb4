"""The mosaic: what the camera has seen in each direction, at the reference exposure and without the hands."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..geometry.camera import project_to_panorama
from ..geometry.color import decode_srgb
from ..geometry.panorama import PanoramaGrid
from ..geometry.regions import dilate_mask

MOSAIC_CHANNELS = 5
_CLIPPED_SRGB = 0.97
_BLACK_LEVEL = 0.001


class Mosaic(NamedTuple):
    """Panoramas. All zeros is an empty mosaic."""

    log_radiance: Tensor
    """A lower bound where the texel is clipped."""
    clipped: Tensor
    """The fraction of the texel that was too bright for the camera."""
    coverage: Tensor
    """0 where unseen, rising to 1 away from the borders of frames and hands."""

    @classmethod
    def unpack(cls, planes: Tensor) -> "Mosaic":
        return cls(*planes.split([3, 1, 1], 1))

    def pack(self) -> Tensor:
        return torch.cat(list(self), 1)


def find_clipped_pixels(srgb: Tensor) -> Tensor:
    """(N, 1, H, W): 1 where any channel is saturated."""
    red, green, blue = srgb.split(1, 1)
    return (torch.maximum(torch.maximum(red, green), blue) > _CLIPPED_SRGB).float()


def project_frame(
    srgb: Tensor, hand_mask: Tensor, intrinsics: Tensor, camera_to_world: Tensor, log_gain: Tensor, grid: PanoramaGrid
) -> Mosaic:
    """The mosaic of one thumbnail. log_gain is (N, 3)."""
    clipped = find_clipped_pixels(srgb)
    srgb, clipped, hand_mask = (functional.avg_pool2d(planes, 2) for planes in (srgb, clipped, hand_mask))
    log_radiance = (decode_srgb(srgb) + _BLACK_LEVEL).log() - log_gain[..., None, None]
    planes = Mosaic(log_radiance, clipped, 1 - dilate_mask((4 * hand_mask).clamp(max=1), 1)).pack()
    planes, weight = project_to_panorama(planes, intrinsics, camera_to_world, grid)
    projected = Mosaic.unpack(planes)
    return projected._replace(coverage=projected.coverage * weight)


def merge_mosaics(old: Mosaic, new: Mosaic, old_weight: Tensor | float = 1.0) -> Mosaic:
    """A running mean in which a clipped texel yields to a brighter one, which a shorter exposure saw."""
    is_brighter = (4 * (new.log_radiance - old.log_radiance).mean(1, keepdim=True)).sigmoid()
    old_trust = old_weight * old.coverage * (1.01 - old.clipped * is_brighter)
    new_trust = new.coverage * (1.01 - new.clipped * (1 - is_brighter))
    rate = new_trust / (new_trust + old_trust + 1e-9)
    return Mosaic(
        torch.lerp(old.log_radiance, new.log_radiance, rate),
        torch.lerp(old.clipped, new.clipped, rate),
        torch.maximum(old.coverage, new.coverage),
    )


def downsample_mosaic(mosaic: Mosaic) -> Mosaic:
    """Half the size. Radiance is averaged linearly, which conserves the power of small lamps."""
    coverage = functional.avg_pool2d(mosaic.coverage, 2)
    radiance, clipped = (
        functional.avg_pool2d(planes * mosaic.coverage, 2) / coverage.clamp_min(1e-6)
        for planes in (mosaic.log_radiance.exp(), mosaic.clipped)
    )
    return Mosaic((radiance + 1e-12).log() * (coverage > 1e-6).float(), clipped, coverage)
