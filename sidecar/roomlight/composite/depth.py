"""Looks up a frame's depth along camera rays."""

import cv2
import numpy as np

from roomlight.frame import Frame
from roomlight.host.resampling import resample_depth


class DepthSampler:
    def __init__(self, frame: Frame) -> None:
        depth_m = resample_depth(frame) if frame.depth else np.zeros((1, 1), np.float32)
        # Depth that was reprojected from another sensor is speckled with holes.
        self._depth_m = np.where(depth_m > 0, depth_m, cv2.dilate(depth_m, np.ones((5, 5), np.uint8)))
        self._intrinsics = frame.lens.resized(*self._depth_m.shape[::-1])
        self.has_depth = bool(self._depth_m.any())

    def sample_distances(self, rays: np.ndarray) -> np.ndarray:
        """Metres along unit rays (rows, columns, 3) in the camera frame; NaN where unknown."""
        intrinsics, forward = self._intrinsics, np.maximum(-rays[..., 2], 1e-3)
        x = intrinsics.cx - 0.5 + intrinsics.fx * rays[..., 0] / forward
        y = intrinsics.cy - 0.5 - intrinsics.fy * rays[..., 1] / forward
        depth_m = cv2.remap(self._depth_m, x, y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
        return np.where(depth_m > 0, depth_m, np.float32("nan")) / forward
