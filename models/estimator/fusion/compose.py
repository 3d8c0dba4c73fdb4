"""The `compose` graph: the published panorama, from the mosaic's detail and fusion's coarse estimate."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..geometry.panorama import FINE_HEIGHT, LIGHT_HEIGHT, blur_panorama, pad_azimuth, upsample_panorama
from ..room.mosaic import Mosaic, downsample_mosaic
from ..tensors import Tensors, name_next_state

_FACTOR = FINE_HEIGHT // LIGHT_HEIGHT
_COPY_SHIFTS = (19, 37, 64)
"""In columns of the small mosaic, of which 128 make a turn."""
_COPY_CONTRAST, _MAX_LOG_DETAIL = 0.75, 1.0


def synthesize_detail(mosaic: Mosaic) -> Tensor:
    """A multiplier with a local mean near 1. Unseen texels copy seen ones of the same elevation, so a floor continues
    as a floor and a wall as a wall. It is clamped, so that no lamp is copied."""
    coarse = downsample_mosaic(mosaic)
    sums = blur_panorama(torch.cat([coarse.log_radiance * coarse.coverage, coarse.coverage], 1), 3)
    total, weight = upsample_panorama(sums, 2).split([3, 1], 1)
    detail = (mosaic.log_radiance - total / (weight + 1e-4)).clamp(-_MAX_LOG_DETAIL, _MAX_LOG_DETAIL)
    planes = torch.cat([detail, torch.ones_like(weight)], 1) * mosaic.coverage
    copies = planes
    for shift in _COPY_SHIFTS:
        for source in (copies.roll(shift, 3), copies.roll(-shift, 3)):
            copies = copies + (1 - copies[:, 3:]) * source
    return (planes + _COPY_CONTRAST * (copies - planes))[:, :3].exp()


def _remove_checkerboard(panorama: Tensor) -> Tensor:
    """A [1, 2, 1] filter on both axes. The network's pixel shuffle leaves a pattern with a period of two texels."""
    padded = functional.pad(pad_azimuth(panorama), (0, 0, 1, 1), "replicate")
    return functional.avg_pool2d(functional.avg_pool2d(padded, 2, 1), 2, 1)


class ComposeGraph(nn.Module):
    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        mosaic, small = Mosaic.unpack(tensors["mosaic"]), Mosaic.unpack(tensors["small_mosaic"])
        fine_detail = (mosaic.log_radiance - upsample_panorama(small.log_radiance, 2)).clamp(
            -0.5, 0.5
        ) * mosaic.coverage
        # A stale texel keeps its detail, and takes its brightness from the appearance.
        coverage = mosaic.coverage * upsample_panorama(tensors["mosaic_freshness"], _FACTOR)
        clipped = mosaic.clipped * coverage
        clipped_fraction = functional.avg_pool2d(clipped, _FACTOR)
        # Emission in a clipped texel goes to its clipped pixels, so a lamp that was seen keeps its shape.
        focused = tensors["emission"] * (10 * clipped_fraction).clamp(max=1)
        unseen = upsample_panorama(
            upsample_panorama(_remove_checkerboard(tensors["appearance"]), 2) * synthesize_detail(small), 2
        )
        panorama = (
            torch.lerp(unseen * fine_detail.exp(), mosaic.log_radiance.exp(), coverage)
            + upsample_panorama(_remove_checkerboard(tensors["emission"] - focused).clamp_min(0), _FACTOR)
            + functional.interpolate(focused / (clipped_fraction + 1e-6), scale_factor=float(_FACTOR)) * clipped
        )
        return name_next_state(panorama=panorama.permute(0, 2, 3, 1)) | {
            "run_lights": torch.ones_like(tensors["is_up_known"])
        }
