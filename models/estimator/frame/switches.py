"""Tells a change of the room's brightness from a change of the camera's exposure.

A reported exposure settles it. Without one, auto-exposure moves the image's brightness towards its target, and a
switched lamp moves it suddenly away; or suddenly back, if the camera had failed to compensate.
"""

import torch
from torch import Tensor

from ..geometry.color import compute_luminance
from ..tensors import Tensors

MIN_SWITCH_INTERVAL_S = 1.2
MAX_AGE_S = 1e3
_MIN_STEP = 0.55
"""In nats: 0.8 stops."""
_STEP_TIME_CONSTANT_S, _TARGET_TIME_CONSTANT_S = 0.2, 5.0
_RAMP_S = 0.3
"""A lamp takes this long to reach its new level."""


def track_room_level(tensors: Tensors, log_gain: Tensor, brightness: Tensor, residual: Tensor) -> dict[str, Tensor]:
    """The next state. `brightness` (N, 1) is the frame's mean log luminance, and `residual` the meter's."""
    elapsed_s, has_started, has_exposure = tensors["elapsed_s"], tensors["has_started"], tensors["has_exposure"] > 0
    gain_change = (compute_luminance(log_gain - tensors["log_gain"]) - tensors["log_exposure_change"]) * has_started
    brightness_change = (brightness - tensors["previous_brightness"]) * has_started
    decay = (-elapsed_s / _STEP_TIME_CONSTANT_S).exp()
    step_gain = decay * tensors["step_gain"] + gain_change
    step_brightness = decay * tensors["step_brightness"] + brightness_change
    offset = tensors["target_offset"] + brightness_change
    offset_before, age_s = offset - step_brightness, tensors["switch_age_s"] + elapsed_s

    is_visible = step_brightness * step_gain > 0.6 * step_gain.square()
    leaves_target = offset.abs() - offset_before.abs() > 0.5 * step_gain.abs()
    was_uncompensated = (tensors["switch_sign"] * offset_before > _MIN_STEP) & (tensors["switch_sign"] * step_gain < 0)
    # Walking or turning brings other surfaces into view, which the meter can mistake for a step.
    direction = -tensors["camera_to_world"][:, :, 2]
    changes = torch.cat([tensors["displacement_m"], 1.5 * (direction - tensors["previous_direction"])], 1)
    min_step = _MIN_STEP + 2 * (residual + changes.square().sum(1, keepdim=True)).clamp(max=0.8)
    is_sudden = (step_gain.abs() > min_step) & ((age_s > MIN_SWITCH_INTERVAL_S) | (tensors["switch_count"] == 0))
    is_switch = is_sudden & (has_exposure | (is_visible & (leaves_target | was_uncompensated)))

    is_ramping = (age_s < _RAMP_S) & (tensors["switch_sign"] * gain_change > 0)
    level_change = gain_change.where(has_exposure, step_gain.where(is_switch, gain_change * is_ramping.float()))
    # The target follows the image, except while a switch holds the image away from it.
    sign = step_gain.sign().where(is_switch, tensors["switch_sign"])
    is_held = sign * offset > _MIN_STEP
    is_settled = ~is_held & ~is_switch & (age_s > MIN_SWITCH_INTERVAL_S)
    return {
        "step_gain": step_gain * (1 - is_switch.float()),
        "step_brightness": step_brightness * (1 - is_switch.float()),
        "previous_brightness": brightness,
        "previous_direction": direction,
        "target_offset": offset.where(is_held, offset * (-elapsed_s / _TARGET_TIME_CONSTANT_S).exp()),
        "log_room_level": (tensors["log_room_level"] + level_change).clamp(-12, 12),
        "switch_count": tensors["switch_count"] + is_switch.float(),
        "switch_sign": sign * (1 - is_settled.float()),
        "switch_age_s": torch.where(is_switch, 0, age_s.clamp(max=MAX_AGE_S)),
    }
