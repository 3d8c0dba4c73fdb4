"""Corrects the published brightness while the wearer walks.

The mosaic assumes one viewpoint. On a walk, parallax misleads the exposure meter and the light differs between
positions, so the brightness follows the newest view. This is a complementary filter: the meter supplies the fast
changes, and the scene cue's recent observations the slow ones.
"""

from torch import Tensor

from ..geometry.color import compute_luminance
from ..geometry.panorama import PanoramaGrid, upsample_panorama
from ..tensors import Tensors, name_next_state
from .evidence import unpack_scene_means

_FOLLOW_TIME_CONSTANT_S = 0.5
_DECAY_TIME_CONSTANT_S = 60.0
"""After a walk, observations from the new position gradually replace the accumulated evidence."""


def _compute_log_irradiance(radiance: Tensor, grid: PanoramaGrid) -> Tensor:
    """(N, 1), on an upward surface."""
    cosines = grid.directions[:, 1].clamp_min(0).view(radiance.shape[2:])
    return (compute_luminance(grid.integrate(radiance * cosines)) + 1e-12).log()


def update_local_level(
    tensors: Tensors, published: Tensor, scene_recent: Tensor, grid: PanoramaGrid
) -> dict[str, Tensor]:
    """Returns the gain and the next state. `level_offset`, the gain's log factor, is 0 until the wearer has walked."""
    # Not the mosaic: it retains the meter's earlier errors, which the offset must correct.
    scene, view_count = unpack_scene_means(scene_recent)
    previous, recent = tensors["published_radiance"], upsample_panorama(scene.log_radiance.exp(), 2)
    level, previous_level, recent_level = (_compute_log_irradiance(p, grid) for p in (published, previous, recent))
    elapsed_s, walking_weight = tensors["fuse_elapsed_s"], (tensors["walking_level"] - 1).clamp(0, 1)
    # The offset cancels each change of the published level, which it has already followed.
    change = ((level - previous_level) * walking_weight).where(previous.amax((1, 2, 3))[:, None] > 0, 0)
    target = (recent_level - level).where(view_count > 0, tensors["level_target"] - change)
    rate = 1 - (-elapsed_s * walking_weight / _FOLLOW_TIME_CONSTANT_S).exp()
    offset = (tensors["level_offset"] - change).lerp(target, rate) * (-elapsed_s / _DECAY_TIME_CONSTANT_S).exp()
    return name_next_state(level_offset=offset, level_target=target) | {"gain": (tensors["log_gain"] + offset).exp()}
