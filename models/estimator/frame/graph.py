"""The `frame` graph."""

import torch
from torch import Tensor, nn

from ..geometry.posed_image import PosedImage
from ..tensors import Tensors, name_next_state
from .cuts import compute_cut_signature, detect_cut
from .exposure import ExposureMeter, Measurement, MeterState
from .schedule import Scheduler
from .switches import track_room_level

_MIN_HAND_FRACTION = 0.002
_TRAVEL_TIME_CONSTANT_S = 3.0
_WALKING_DISTANCE_M, _MAX_WALKING_LEVEL = 0.25, 12.0


class FrameGraph(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.meter, self.scheduler = ExposureMeter(), Scheduler()

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        image, elapsed_s = PosedImage.from_tensors(tensors, "thumbnail"), tensors["elapsed_s"]
        state = MeterState(*(tensors[f"meter_{name}"] for name in MeterState._fields))
        measured: Measurement = self.meter(
            image, state, elapsed_s, tensors["has_exposure"], tensors["log_exposure_change"]
        )
        is_visible, has_started = measured.visibility > 0, tensors["has_started"]
        has_hands = image.hand_mask.mean((2, 3)) > _MIN_HAND_FRACTION
        signature = compute_cut_signature(measured.log_luminance).where(
            is_visible[..., None, None], tensors["cut_signature"]
        )
        level = track_room_level(tensors, measured.log_gain, measured.log_luminance.mean((2, 3)), measured.residual)
        is_switch = level["switch_count"] > tensors["switch_count"]
        # The recent displacement: it grows while the wearer walks, and averages out while they sway.
        decay = (-elapsed_s / _TRAVEL_TIME_CONSTANT_S).exp()
        displacement = tensors["displacement_m"] * decay
        displacement = displacement + (tensors["camera_position"] - tensors["previous_position"]) * has_started
        # Its peak is held, since it passes through zero when a walk turns back.
        walking_level = (displacement.square().sum(1, keepdim=True) / _WALKING_DISTANCE_M**2).clamp(
            max=_MAX_WALKING_LEVEL
        )
        walking_level = torch.maximum(walking_level, tensors["walking_level"] * decay)
        return (
            self.scheduler(tensors, measured.residual, is_visible, has_hands, is_switch)
            | name_next_state("meter_", **measured.state._asdict())
            | name_next_state(
                **level, log_gain=measured.log_gain, mean_color=measured.mean_color, cut_signature=signature
            )
            | name_next_state(displacement_m=displacement, previous_position=tensors["camera_position"])
            | name_next_state(walking_level=walking_level, has_started=torch.maximum(has_started, is_visible.float()))
            | {
                "is_cut": (detect_cut(tensors["cut_signature"], signature) & (image.is_up_known <= 0)).float(),
                "gain": (measured.log_gain + tensors["level_offset"]).exp(),
                "room_level": level["log_room_level"].exp(),
                "visibility": measured.visibility,
                "has_hands": has_hands.float(),
            }
        )
