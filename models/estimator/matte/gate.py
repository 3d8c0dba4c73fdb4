"""The `matte_gate` graph: whether `matte` must run on this frame, or its previous outputs still hold."""

import torch
from torch import Tensor, nn

from roomlight.host.sizes import COVERAGE_HEIGHT, COVERAGE_WIDTH

from ..tensors import Tensors, name_next_state
from .joints import find_tracked_hands, project_joints

_MIN_RELATIVE_CHANGE = 0.08
"""Of a cell's level, relative to the image's mean. Sensor noise stays below it; a moving edge does not."""
_STATIC_PERIOD_S = 0.2
_IDLE_PERIOD_S = 0.09
"""Every third frame at 30 frames a second, so an untracked hand that enters is at most two frames late."""
_IDLE_DELAY_S = 1.0
_MIN_ARM_COVERAGE = 0.2


def _average_cells(image: Tensor) -> Tensor:
    """Returns the mean red, green and blue (N, H / 4, W / 4, 3) of each 4x4 cell of `image` (N, H, W, 4)."""
    weights = torch.eye(4, 3, device=image.device).repeat(4, 1) / 16
    row_sums = image.float().view(-1, 4, COVERAGE_WIDTH * 16).sum(1)
    return (row_sums.view(-1, 16) @ weights).view(-1, COVERAGE_HEIGHT, COVERAGE_WIDTH, 3)


class MatteGateGraph(nn.Module):
    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        joints, elapsed_s = tensors["joints"], tensors["matte_elapsed_s"].abs().clamp(max=_IDLE_DELAY_S)
        # The offset keeps a black image from matching the all-zero state.
        levels, reference = 1 + _average_cells(tensors["matte_image"]), tensors["gate_levels"]
        change = (levels - reference).abs().flatten(1).amax(1, keepdim=True) / levels.flatten(1).mean(1, keepdim=True)

        is_in_view = ((project_joints(joints, tensors["intrinsics"]) - 0.5).abs().amax(3) < 0.6).float().amax(2)
        has_joints = (is_in_view * find_tracked_hands(joints)).amax(1, keepdim=True) > 0
        has_arms = has_joints | (tensors["arm_coverage"].amax((2, 3)) > _MIN_ARM_COVERAGE)
        absence_s = torch.where(has_arms, 0, (tensors["gate_absence_s"] + elapsed_s).clamp(max=2 * _IDLE_DELAY_S))

        age_s = tensors["gate_age_s"] + elapsed_s
        is_due = (absence_s < _IDLE_DELAY_S) | (age_s > _IDLE_PERIOD_S)
        run = ((change > _MIN_RELATIVE_CHANGE) & is_due | (age_s > _STATIC_PERIOD_S)).float()
        return {"run_matte": run} | name_next_state(
            "gate_",
            levels=reference + run[..., None, None] * (levels - reference),
            age_s=age_s * (1 - run),
            absence_s=absence_s,
        )
