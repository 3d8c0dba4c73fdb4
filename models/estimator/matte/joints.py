"""Projects hand joints and draws them as input planes."""

import torch
from torch import Tensor

from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH

from ..geometry.camera import project_directions

JOINT_COUNT = 26
HINT_WIDTH, HINT_HEIGHT = MATTE_WIDTH // 8, MATTE_HEIGHT // 8
_SIGMA_CELLS = 0.9
_TRACKED_OFFSET = 0.25


def find_tracked_hands(joints: Tensor) -> Tensor:
    """Returns (N, 2): 0 for a hand whose `joints` (N, 2, J, 3) are all zero, and otherwise 1."""
    return (joints.abs().sum((2, 3)) > 0).float()


def project_joints(joints: Tensor, intrinsics: Tensor) -> Tensor:
    """Maps camera-frame `joints` (N, 2, J, 3) to coordinates (N, 2, J, 2) in which the image spans [0, 1]."""
    coordinates = torch.stack(project_directions(joints.flatten(1, 2).mT, intrinsics), 2)
    return (0.5 + 0.5 * coordinates).unflatten(1, (2, JOINT_COUNT))


def draw_joints(coordinates: Tensor, tracked: Tensor) -> Tensor:
    """Returns a plane for each hand: near 1 at its joints, negative elsewhere, and 0 where `tracked` (N, 2) is 0.

    The negative offset distinguishes a tracked hand that is out of view from an untracked one.
    """

    def evaluate_gaussians(positions: Tensor, size: int) -> Tensor:
        offsets = torch.arange(size, device=positions.device) + 0.5 - size * positions[..., None]
        return torch.exp(-0.5 * (offsets / _SIGMA_CELLS).square().clamp(max=60))

    x, y = coordinates.unbind(3)
    density = evaluate_gaussians(y, HINT_HEIGHT).mT @ evaluate_gaussians(x, HINT_WIDTH)
    return tracked[..., None, None] * (1 - (1 + _TRACKED_OFFSET) * torch.exp(-density))
