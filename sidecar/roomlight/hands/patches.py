"""Splits a matte into the patches that an engine draws. Only hand regions are processed at full resolution."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from roomlight.camera import Intrinsics
from roomlight.frame import Frame, HandJoints, View
from roomlight.hands.distance import estimate_distances
from roomlight.hands.rectification import RectifiedGrid, create_rectified_grid
from roomlight.host.matte import SIDES, gather_joints
from roomlight.host.sizes import MAX_PATCH_COUNT

_DILATION_KERNEL = np.ones((7, 7), np.uint8)  # In cells. Covers the soft edge, and rejoins occluded fingers.
_MIN_CELL_COUNT = 6
_MIN_DISTANCE_M = 0.1
_MAX_LONG_SIDE_PX = 1600  # Of the camera's image. A higher resolution exceeds a headset display's.


@dataclass(frozen=True, eq=False)
class HandPatch:
    """A rectangle of the rectified image that `intrinsics` describes. `alpha` and `rgb` may be downscaled."""

    intrinsics: Intrinsics
    x: int
    y: int
    width: int
    height: int
    alpha: np.ndarray
    rgb: np.ndarray | None
    distances_m: np.ndarray
    """Along the view axis, at a square grid of vertices from the rectangle's top left corner to its bottom right."""
    distance_m: float
    """One distance for the whole patch: the palm's if it is tracked, and otherwise the arm's median."""
    tracked_hand: HandJoints | None


def extract_patches(frame: Frame, view: View, matte: np.ndarray, include_color: bool) -> Iterator[HandPatch]:
    """Yields the patches of one of `frame.views`, largest first."""
    grid = create_rectified_grid(view.lens)
    foreground = (grid.sample_cells(matte) > 127).view(np.uint8)
    if not foreground.any():
        return
    _, labels, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(foreground, _DILATION_KERNEL))
    downscale_factor = math.ceil(max(matte.shape) / _MAX_LONG_SIDE_PX)
    largest_labels = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:MAX_PATCH_COUNT]
    corners, sizes = np.hsplit(stats[largest_labels, :4] / np.tile(foreground.shape[::-1], 2), 2)
    all_distances_m = estimate_distances(frame, view, grid.pinhole, foreground, np.c_[corners, corners + sizes])
    for label, distances_m in zip(largest_labels, all_distances_m, strict=True):
        region = (labels == label).view(np.uint8)
        hand_mask = region & foreground
        if np.count_nonzero(hand_mask) < _MIN_CELL_COUNT:
            continue
        left, top, column_count, row_count = stats[label, :4].tolist()
        box = slice(top, top + row_count), slice(left, left + column_count)
        crops = grid.crop_images([matte, view.rgb] if include_color else [matte], *box)
        height, width = crops[0].shape
        # Zeroing the pixels outside the region excludes the other hand and the room.
        pixel_mask = region[box].repeat(grid.cell_size, 1).repeat(grid.cell_size, 0)[:height, :width]
        size = math.ceil(width / downscale_factor), math.ceil(height / downscale_factor)
        images = [_downscale_image(cv2.copyTo(crop, pixel_mask), size) for crop in crops]
        if tracked_hand := _match_tracked_hand(frame, view, grid, region):
            distance_m = max(-view.to_camera(tracked_hand.positions[0])[2], _MIN_DISTANCE_M)
        else:
            distance_m = np.median(cv2.resize(distances_m, (column_count, row_count))[hand_mask[box] > 0])
        yield HandPatch(
            intrinsics=grid.pinhole,
            x=left * grid.cell_size,
            y=top * grid.cell_size,
            width=width,
            height=height,
            alpha=images[0],
            rgb=images[1] if include_color else None,
            distances_m=distances_m,
            distance_m=float(distance_m),
            tracked_hand=tracked_hand,
        )


def _match_tracked_hand(frame: Frame, view: View, grid: RectifiedGrid, region: np.ndarray) -> HandJoints | None:
    """Returns the tracked hand with the most joints inside the cell mask `region`, if any has one."""
    counts = [grid.sample_at_points(region, joints).sum() * joints.any() for joints in gather_joints(frame, view)[0]]
    return next((hand for hand in frame.joints or () if hand.side == SIDES[np.argmax(counts)] and any(counts)), None)


def _downscale_image(image: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    return image if image.shape[1::-1] == size else cv2.resize(image, size, interpolation=cv2.INTER_AREA)
