"""The `room` graph: merges a frame into the mosaic."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..geometry.color import compute_luminance
from ..geometry.panorama import FINE_HEIGHT, LIGHT_HEIGHT, PanoramaGrid
from ..geometry.posed_image import PosedImage
from ..lights.peaks import PeakFinder
from ..tensors import Tensors, name_next_state
from .mosaic import Mosaic, downsample_mosaic, merge_mosaics, project_frame

_SEEN_COVERAGE = 0.15


class RoomGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.grid, self.finder = PanoramaGrid(FINE_HEIGHT), PeakFinder()

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        image, grid, factor = (
            PosedImage.from_tensors(tensors, "thumbnail"),
            self.finder.grid,
            FINE_HEIGHT // LIGHT_HEIGHT,
        )
        new = project_frame(
            image.srgb, image.hand_mask, image.intrinsics, image.camera_to_world, image.log_gain, self.grid
        )
        freshness = tensors["mosaic_freshness"]
        old_weight = functional.interpolate(freshness, scale_factor=float(factor))
        mosaic = merge_mosaics(Mosaic.unpack(tensors["mosaic"]), new, old_weight)
        small = downsample_mosaic(mosaic)
        coarse, in_view = downsample_mosaic(small), (functional.avg_pool2d(new.coverage, factor) > 0).float()
        novelty = grid.integrate(in_view * (1 - freshness)) / (grid.integrate(in_view) + 1e-6) * image.is_up_known
        coverage = grid.integrate((coarse.coverage > _SEEN_COVERAGE).float()) / (4 * torch.pi)
        luminance = compute_luminance(coarse.log_radiance.exp()) * coarse.coverage
        return name_next_state(
            mosaic=mosaic.pack(),
            small_mosaic=small.pack(),
            mosaic_freshness=torch.maximum(freshness, in_view),
            mosaic_recency=torch.maximum(tensors["mosaic_recency"], in_view),
            coverage=coverage,
            view_novelty=novelty,
        ) | {
            "room_panorama": (small.log_radiance + image.log_gain[..., None, None]).exp() * small.coverage,
            "room_direction": self.finder.find_key(
                self.finder.mask_below_horizon(luminance.square(), image.is_up_known)
            )[0],
            "room_confidence": coverage,
        }
