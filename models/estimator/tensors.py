"""The name and shape of every input of the estimator's graphs, without the batch axis.

A graph's output `next_x` replaces the state `x`. All-zero state means that nothing has been seen.
"""

from collections.abc import Mapping

import torch
from torch import Tensor

from roomlight.host.sizes import (
    COVERAGE_HEIGHT,
    COVERAGE_WIDTH,
    IMAGE_HEIGHT,
    IMAGE_WIDTH,
    MATTE_HEIGHT,
    MATTE_WIDTH,
    MAX_PATCH_COUNT,
    THUMBNAIL_HEIGHT,
    THUMBNAIL_WIDTH,
)
from roomlight.lighting import MAX_LIGHT_COUNT

from .fusion.evidence import SCENE_CHANNELS, SHADING_SIZE
from .geometry.panorama import FEATURE_HEIGHT, FINE_HEIGHT, LIGHT_HEIGHT
from .matte.joints import HINT_HEIGHT, HINT_WIDTH, JOINT_COUNT
from .room.mosaic import MOSAIC_CHANNELS

Tensors = Mapping[str, Tensor]
VIEW_SLOT_COUNT, VISIT_DIRECTION_COUNT = 24, 48
_SCALAR, _VECTOR, _SHADING = (1,), (3,), (SHADING_SIZE,)


def _get_panorama_shape(channel_count: int, height: int = LIGHT_HEIGHT) -> tuple[int, ...]:
    return channel_count, height, 2 * height


_SCENE = _get_panorama_shape(SCENE_CHANNELS, FEATURE_HEIGHT)
_BYTE_SHAPES = {
    "matte_image": (MATTE_HEIGHT, MATTE_WIDTH, 4),
    "thumbnail": (THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH, 4),
    "image": (IMAGE_HEIGHT, IMAGE_WIDTH, 4),
}
"""sRGB. The fourth channel is 255 on hands; that of `matte_image` is ignored."""
_FLOAT_SHAPES: dict[str, tuple[int, ...]] = {
    # From the host.
    "depth_m": (1, IMAGE_HEIGHT, IMAGE_WIDTH),
    "intrinsics": (4,),
    **dict.fromkeys(["camera_to_world", "old_to_new"], (3, 3)),
    **dict.fromkeys(["camera_position", "point_position", "old_origin"], _VECTOR),
    **dict.fromkeys(["is_up_known", "elapsed_s", "has_exposure", "log_exposure_change", "is_scene_busy"], _SCALAR),
    **dict.fromkeys(["use_hands", "use_objects", "use_room", "use_scene"], _SCALAR),
    **dict.fromkeys(["cpu_budget", "cpu_time_s"], _SCALAR),
    "joints": (2, JOINT_COUNT, 3),  # In the camera frame, left hand first; all zero for an untracked hand.
    # matte_gate, matte and arm_distance
    **dict.fromkeys(["matte_elapsed_s", "gate_age_s", "gate_absence_s"], _SCALAR),
    **dict.fromkeys(["matte_luma", "arm_coverage", "arm_depth_m"], (1, COVERAGE_HEIGHT, COVERAGE_WIDTH)),
    "gate_levels": (COVERAGE_HEIGHT, COVERAGE_WIDTH, 3),
    "matte_hints": (2, HINT_HEIGHT, HINT_WIDTH),
    "matte_logits": (1, MATTE_HEIGHT // 2, MATTE_WIDTH // 2),
    "patch_boxes": (MAX_PATCH_COUNT, 4),
    # frame
    **dict.fromkeys(
        ["log_gain", "mean_color", "meter_log_gain", "previous_position", "previous_direction", "displacement_m"],
        _VECTOR,
    ),
    **dict.fromkeys(["meter_log_radiance", "meter_anchor"], _get_panorama_shape(3)),
    "meter_is_known": _get_panorama_shape(1),
    "cut_signature": (2, 8, 11),
    "cpu_debt_s": _SCALAR,
    "scene_recency": (VISIT_DIRECTION_COUNT,),
    **dict.fromkeys(["meter_log_mean", "meter_dark_s", "has_started", "has_spare_time", "activity"], _SCALAR),
    **dict.fromkeys(["step_gain", "step_brightness", "previous_brightness", "target_offset"], _SCALAR),
    **dict.fromkeys(["level_offset", "level_target"], _SCALAR),
    **dict.fromkeys(["log_room_level", "switch_count", "switch_age_s", "switch_sign"], _SCALAR),
    **dict.fromkeys(["hands_age_s", "objects_age_s", "scene_age_s", "fuse_age_s"], _SCALAR),
    **dict.fromkeys(["objects_elapsed_s", "fuse_elapsed_s", "needs_fusion", "image_change", "walking_level"], _SCALAR),
    # room
    "mosaic": _get_panorama_shape(MOSAIC_CHANNELS, FINE_HEIGHT),
    "small_mosaic": _get_panorama_shape(MOSAIC_CHANNELS, FINE_HEIGHT // 2),
    **dict.fromkeys(["mosaic_freshness", "mosaic_recency"], _get_panorama_shape(1)),
    **dict.fromkeys(["coverage", "view_novelty"], _SCALAR),
    # hands
    **dict.fromkeys(["hands_observation", "hands_sums"], _SHADING),
    **dict.fromkeys(["hands_slot", "hands_weight"], _SCALAR),
    "hands_offset_m": _VECTOR,
    # objects
    **dict.fromkeys(["objects_observation", "objects_sums"], _SHADING),
    **dict.fromkeys(["objects_target", "objects_queued_target"], (4,)),
    **dict.fromkeys(["objects_is_group", "objects_clarity"], _SCALAR),
    "objects_memory": (2, *_get_panorama_shape(32, FEATURE_HEIGHT)),
    "objects_offset_m": _VECTOR,
    # scene
    "scene_observation": _SCENE,
    "scene_view_direction": _VECTOR,
    # fuse
    "scene_slots": (VIEW_SLOT_COUNT, *_SCENE),
    "scene_slot_offsets": (VIEW_SLOT_COUNT, 3),
    "scene_recent": _SCENE,
    **dict.fromkeys(["hands_evidence", "hands_recent", "objects_evidence", "objects_recent"], _SHADING),
    "key_density": _get_panorama_shape(1),
    **dict.fromkeys(["appearance", "emission", "published_radiance"], _get_panorama_shape(3)),
    **dict.fromkeys(["key_direction", "published_key", "lit_position"], _VECTOR),
    **dict.fromkeys(["key_confidence", "is_ambient_only", "switch_score", "settled_s", "update_rate"], _SCALAR),
    # lights
    "panorama": (FINE_HEIGHT, 2 * FINE_HEIGHT, 3),
    "coarse_panorama": _get_panorama_shape(3),
    "slot_directions": (MAX_LIGHT_COUNT, 3),
    # point
    "point_evidence": _SHADING,
    "point_origin": _VECTOR,
    "point_switch_count": _SCALAR,
    # publish
    "gain": _VECTOR,
    "visibility": _SCALAR,
    "harmonics": (9, 3),
    "light_color": (MAX_LIGHT_COUNT, 3),
    # restore
    "saved_radiance": (3, 128, 256),
    "saved_coverage": (1, 128, 256),
    "saved_key_density": (1, 32, 64),
    "saved_is_up_known": _SCALAR,
}


def make_zero_tensor(name: str, batch_size: int = 1, device: torch.device | str = "cpu") -> Tensor:
    dtype = torch.uint8 if name in _BYTE_SHAPES else torch.float32
    return torch.zeros(batch_size, *(_BYTE_SHAPES | _FLOAT_SHAPES)[name], dtype=dtype, device=device)


def name_next_state(prefix: str = "", /, **state: Tensor) -> dict[str, Tensor]:
    return {f"next_{prefix}{name}": value for name, value in state.items()}
