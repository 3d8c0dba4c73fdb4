"""The `matte` graph: one view's image and joints to logits, and what an engine needs to draw each arm.

Joints are evidence, never a veto: an untracked hand, such as one that holds a controller, is found from the image.
No tracker, a tracker that finds no hands, and joints without a camera pose are all the same input: zeros.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH, MAX_PATCH_COUNT

from ..geometry.camera import compute_pixel_centres
from ..layers import upsample_nearest
from ..tensors import Tensors, name_next_state
from .joints import draw_joints, find_tracked_hands, project_joints
from .network import MatteNetwork, Prediction, halve_resolution

_MAX_HISTORY_WEIGHT = 0.8
_LUMA_NOISE = 6 / 255
_MAX_LOGIT_NOISE = 4.0
_SIDE_GAIN, _SIDE_OVERLAP = 16.0, 4.0
"""Where two arms touch, their patches overlap by a quarter of a side logit each way, so that no seam shows."""
_MIN_CELL_COVERAGE = 0.1
_WINDOW_CELLS, _MIN_HAND_CELLS = 11, 4
"""A cell is 8x8 input pixels, or 0.09 % of the image."""
_SPECK_PENALTY = 10.0


def _suppress_noise(logits: Tensor, previous_logits: Tensor, luma_change: Tensor) -> Tensor:
    """Averages over time only where the image is static, so that a moving hand leaves no trail."""
    motion = functional.max_pool2d(luma_change.abs(), 3, 1, 1) / _LUMA_NOISE
    weight = upsample_nearest(_MAX_HISTORY_WEIGHT * torch.exp(-motion * motion))
    change = previous_logits - logits
    return logits + weight * change * (change.abs() < _MAX_LOGIT_NOISE)


def _suppress_specks(logits: Tensor) -> Tensor:
    """Lowers logits where the surrounding window holds too little foreground to be part of a hand."""
    cells = halve_resolution(halve_resolution(logits.sigmoid()))
    for kernel in (1, _WINDOW_CELLS), (_WINDOW_CELLS, 1):
        cells = functional.avg_pool2d(cells, kernel, 1, (kernel[0] // 2, kernel[1] // 2))
    shortfall = (2 - 2 * _WINDOW_CELLS**2 / _MIN_HAND_CELLS * cells).clamp(0.0, 1.0)
    return logits - functional.interpolate(_SPECK_PENALTY * shortfall, scale_factor=4.0)


def _split_logits(prediction: Prediction) -> Tensor:
    """Returns logits (N, 2, h, w) that are positive on the left arm and on the right arm."""
    side_logits = _SIDE_GAIN * prediction.side_logits
    return torch.minimum(prediction.logits, torch.cat([-side_logits, side_logits], 1) + _SIDE_OVERLAP)


def _find_boxes(masks: Tensor) -> Tensor:
    """Returns (N, C, 4): left, top, right and bottom as image fractions, with right < left for an empty mask."""
    height, width = masks.shape[2:]
    is_empty = (masks < _MIN_CELL_COVERAGE).float()
    x, y = compute_pixel_centres(height, width, masks.device)
    starts, ends = [], []
    for centres, penalty in (x, 4 * is_empty.amin(2)), (y[:, 0], 4 * is_empty.amin(3)):
        starts.append((centres + penalty).amin(2) - 1.5 / len(centres))
        ends.append((centres - penalty).amax(2) + 1.5 / len(centres))
    return torch.stack([*starts, *ends], 2).clamp(0.0, 1.0)


class MatteGraph(nn.Module):
    def __init__(self, network: MatteNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        joints = tensors["joints"]
        planes = draw_joints(project_joints(joints, tensors["intrinsics"]), find_tracked_hands(joints))
        # The reshapes keep ONNX Runtime from moving the transpose past the arithmetic, which is then slow.
        channels = tensors["matte_image"].flatten(1, 2).mT.unflatten(2, (MATTE_HEIGHT, MATTE_WIDTH))
        image = channels[:, :3].float() * (1 / 255)
        prediction = self.network(image, planes, tensors["matte_hints"])
        # The offset keeps a black image from matching the all-zero state.
        luma = 1 + halve_resolution(prediction.colors).mean(1, keepdim=True)
        logits = _suppress_noise(
            _suppress_specks(prediction.logits), tensors["matte_logits"], luma - tensors["matte_luma"]
        )
        prediction = prediction._replace(logits=logits)
        masks = halve_resolution(prediction.compute_masks())
        hints = halve_resolution(masks)
        return {
            "matte_coefficients": prediction.compute_coefficients().permute(0, 2, 3, 1),
            "arm_coverage": masks[:, :1] + masks[:, 1:],
            "run_arm_distance": torch.ones_like(joints[:, 0, 0, :1]),
            "patch_logits": _split_logits(prediction),
            "patch_boxes": functional.pad(_find_boxes(hints), (0, 0, 0, MAX_PATCH_COUNT - 2)),
        } | name_next_state("matte_", hints=hints, logits=logits, luma=luma)
