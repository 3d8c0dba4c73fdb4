"""Maps a camera's image to a pinhole camera's, on a coarse grid of cells."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from roomlight.camera import Intrinsics

_CELLS_PER_LONG_SIDE = 160
_MAX_TANGENT = math.tan(math.radians(60))  # Farther off axis, rectification overstretches a fisheye's pixels.


@dataclass(frozen=True, eq=False)
class RectifiedGrid:
    pinhole: Intrinsics
    cell_size: int
    """In pixels."""
    source_coordinates: np.ndarray | None
    """(rows, columns, 2): each cell's centre in the camera's image. None if the camera is a pinhole."""

    def sample_cells(self, image: np.ndarray) -> np.ndarray:
        """Returns one pixel per cell."""
        if self.source_coordinates is None:
            return np.ascontiguousarray(image[:: self.cell_size, :: self.cell_size])
        return cv2.remap(image, self.source_coordinates, None, cv2.INTER_NEAREST)

    def crop_images(self, images: list[np.ndarray], rows: slice, columns: slice) -> list[np.ndarray]:
        """Returns the cells in `rows` and `columns` of each image, rectified at full resolution."""
        size = self.cell_size
        if self.source_coordinates is None:
            region = slice(rows.start * size, rows.stop * size), slice(columns.start * size, columns.stop * size)
            return [image[region] for image in images]
        coordinates = cv2.resize(self.source_coordinates[rows, columns], None, fx=size, fy=size)
        return [_remap_image(image, coordinates) for image in images]

    def sample_at_points(self, cells: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Returns the value of `cells` where each camera-frame point (N, 3) projects, or 0 outside the grid."""
        column, row = (self.pinhole.project(points) // self.cell_size).astype(int).T
        is_inside = (row >= 0) & (row < cells.shape[0]) & (column >= 0) & (column < cells.shape[1])
        return cells[row * is_inside, column * is_inside] * is_inside


def _remap_image(image: np.ndarray, coordinates: np.ndarray) -> np.ndarray:
    if image.ndim == 2:
        return cv2.remap(image, coordinates, None, cv2.INTER_LINEAR)
    # OpenCV remaps four channels in under half the time of three.
    rgba = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)
    return cv2.cvtColor(cv2.remap(rgba, coordinates, None, cv2.INTER_LINEAR), cv2.COLOR_RGBA2RGB)


@lru_cache(maxsize=32)
def create_rectified_grid(intrinsics: Intrinsics) -> RectifiedGrid:
    """The grid covers the camera's field of view, with no more pixels than the camera has."""
    width, height, fx, fy = intrinsics.width, intrinsics.height, intrinsics.fx, intrinsics.fy
    cell_size = math.ceil(max(width, height) / _CELLS_PER_LONG_SIDE)
    if intrinsics.is_pinhole:
        return RectifiedGrid(Intrinsics(width, height, fx, fy, intrinsics.cx, intrinsics.cy), cell_size, None)
    size = np.array([width, height])
    max_offset = np.minimum(_MAX_TANGENT * np.array([fx, fy]), 1.5 * size)
    offsets = np.stack(np.meshgrid(*np.linspace(-max_offset, max_offset, 2 * _CELLS_PER_LONG_SIDE + 1).T), -1)
    projected = _distort_offsets(intrinsics, offsets)
    visible_offsets = offsets[((projected >= 0) & (projected <= size)).all(-1) | ~offsets.any(-1)]
    extent = np.ptp(visible_offsets, axis=0)
    scale = min(1.0, math.sqrt(size.prod() / max(extent.prod(), 1)))
    cx, cy = (-scale * visible_offsets.min(0)).tolist()
    column_count, row_count = (scale * extent // cell_size + 1).astype(int).tolist()
    cell_indices = np.stack(np.meshgrid(np.arange(column_count), np.arange(row_count)), -1)
    centres = cell_indices * cell_size + cell_size / 2 - (cx, cy)
    pinhole = Intrinsics(column_count * cell_size, row_count * cell_size, scale * fx, scale * fy, cx, cy)
    # OpenCV puts the first pixel's centre at 0.
    return RectifiedGrid(pinhole, cell_size, _distort_offsets(intrinsics, centres / scale) - 0.5)


def _distort_offsets(intrinsics: Intrinsics, offsets: np.ndarray) -> np.ndarray:
    """Maps pinhole pixel offsets (..., 2) from the principal point to pixel coordinates in the distorted image."""
    x, y = offsets[..., 0] / intrinsics.fx, offsets[..., 1] / intrinsics.fy
    return intrinsics.project(np.stack([x, -y, -np.ones_like(x)], -1))
