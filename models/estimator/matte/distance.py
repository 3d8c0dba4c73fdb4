"""The `arm_distance` graph: distance along each arm from its silhouette, corrected by joints and sensor depth."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomlight.host.sizes import PATCH_VERTEX_COUNT

from ..geometry.camera import compute_pixel_centres
from ..layers import Residual, make_conv_block, upsample_nearest
from ..tensors import Tensors
from .joints import find_tracked_hands, project_joints
from .network import halve_resolution

MIN_DISTANCE_M, MAX_DISTANCE_M = 0.1, 1.0
_KERNEL_RADIUS = 0.07
"""As a fraction of the image: about a hand's half-width at arm's length."""
_JOINT_WEIGHT = 1000.0
"""Relative to a cell of sensor depth, which often belongs to the surface behind the hand."""
_MIN_TOTAL_WEIGHT = 1e-5


class ArmDistanceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(make_conv_block(4, 16, 2, 4), make_conv_block(16, 32, 2, 4))
        self.coarse = nn.Sequential(make_conv_block(32, 32, 2, 4), Residual(32), Residual(32))
        self.head = nn.Sequential(make_conv_block(32, 16), nn.Conv2d(16, 1, 1))

    def forward(self, coverage: Tensor, intrinsics: Tensor) -> Tensor:
        """Maps the arms' `coverage` (N, 1, H, W) to log metres along the view axis (N, 1, H / 4, W / 4)."""
        fx, fy, cx, cy = intrinsics.clamp(0.05, 5.0)[..., None, None, None].unbind(1)
        x, y = compute_pixel_centres(coverage.shape[2], coverage.shape[3], coverage.device)
        log_focal_length = 0.5 * (fx * fy).log()
        planes = [coverage * value for value in ((x - cx) / fx, (y - cy) / fy, 2 * log_focal_length + 1)]
        features = self.fine(torch.cat([coverage, *planes], 1))
        return self.head(features + upsample_nearest(self.coarse(features))).float() + 0.5 * log_focal_length - 0.7


def _sample_map(values: Tensor, points: Tensor) -> Tensor:
    """Samples `values` (N, 1, H, W) at `points` (N, P, 2) in image fractions, and returns (N, P)."""
    return functional.grid_sample(values, 2 * points[:, None] - 1, padding_mode="border", align_corners=False)[:, 0, 0]


def _compare_joints(tensors: Tensors, log_distances: Tensor, coverage: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Returns the position, log residual and weight of each joint. Joints that miss the arms have no weight."""
    joints = tensors["joints"]
    points = project_joints(joints, tensors["intrinsics"]).flatten(1, 2)
    is_usable = ((points - 0.5).abs().amax(2) < 0.5).view_as(joints[..., 0]) * find_tracked_hands(joints)[..., None]
    points = points.clamp(0, 1)
    residuals = (-joints[..., 2]).flatten(1).clamp(min=MIN_DISTANCE_M).log() - _sample_map(log_distances, points)
    return points, residuals, _JOINT_WEIGHT * is_usable.flatten(1) * (_sample_map(coverage, points) > 0.05)


def _compare_depth(depth_m: Tensor, log_distances: Tensor, coverage: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the log residual and weight of each cell of `log_distances`, from depth inside the outline."""
    is_usable = (-functional.max_pool2d(-coverage, 3, 1, 1) > 0.5) & (depth_m > MIN_DISTANCE_M)
    weights = (is_usable & (depth_m < MAX_DISTANCE_M)).float()
    sums = torch.cat([weights, weights * depth_m.clamp(min=MIN_DISTANCE_M).log()], 1)
    weights, total = halve_resolution(halve_resolution(sums)).split(1, 1)
    return (total / weights.clamp(min=1e-3) - log_distances).flatten(1), weights.flatten(1)


def _compute_vertices(boxes: Tensor) -> Tensor:
    """Returns a grid over each of `boxes` (N, B, 4) as (N, B * V * V, 2), top row first."""
    steps = torch.linspace(0, 1, PATCH_VERTEX_COUNT, device=boxes.device)
    grid = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), 2).flatten(0, 1)
    starts, ends = boxes[:, :, None].split(2, 3)
    return (starts + grid * (ends - starts)).flatten(1, 2)


class ArmDistanceGraph(nn.Module):
    def __init__(self, network: ArmDistanceNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        coverage = tensors["arm_coverage"]
        log_distances = self.network(coverage, tensors["intrinsics"])
        x, y = compute_pixel_centres(log_distances.shape[2], log_distances.shape[3], coverage.device)
        cells = torch.stack(torch.broadcast_tensors(x, y), 2).view(1, -1, 2)
        joint_observations = _compare_joints(tensors, log_distances, halve_resolution(halve_resolution(coverage)))
        depth_observations = cells, *_compare_depth(tensors["arm_depth_m"], log_distances, coverage)
        points, residuals, weights = (
            torch.cat(pair, 1) for pair in zip(joint_observations, depth_observations, strict=True)
        )
        # Shepard interpolation: the kernel's heavy tail carries a hand's correction along its forearm.
        dx, dy = ((cells[..., axis, None] - points[:, None, :, axis]) / _KERNEL_RADIUS for axis in (0, 1))
        falloff = 1 / (1 + dx * dx + dy * dy)
        sums = (falloff * falloff * falloff) @ torch.stack([weights * residuals, weights], 2)
        corrected = log_distances + (sums[..., 0] / (sums[..., 1] + _MIN_TOTAL_WEIGHT)).view_as(log_distances)
        distances_m = _sample_map(corrected, _compute_vertices(tensors["patch_boxes"])).exp()
        distances_m = distances_m.clamp(MIN_DISTANCE_M, MAX_DISTANCE_M)
        return {"patch_distances_m": distances_m.unflatten(1, (-1, PATCH_VERTEX_COUNT, PATCH_VERTEX_COUNT))}
