"""Follows the surface from image to image by sparse optical flow, for sources that lack poses or depth."""

from functools import cached_property

import cv2
import numpy as np

from roomlight import sphere
from roomlight.camera import limit_resolution
from roomlight.composite.placement import Placement, get_initial_radius_px
from roomlight.frame import Frame
from roomlight.images import downscale_image

_IMAGE_SIZE = 360
_HAND_MARGIN = np.ones((15, 15), np.uint8)
_MAX_FEATURE_COUNT, _MIN_INLIER_COUNT = 50, 10
_MAX_REPROJECTION_ERROR_PX = 1.0
_WEIGHT_SCALE_RADII = 4
"""A feature at this distance from the balls has a quarter of the weight, since it may be on another surface."""
_RIDGE = 5e-3
_MAX_CUT_CORRELATION = 0.5


class TrackingImage:
    def __init__(self, frame: Frame, matte: np.ndarray) -> None:
        self.intrinsics, self._matte = limit_resolution(frame.lens, _IMAGE_SIZE), matte
        grey = cv2.cvtColor(
            downscale_image(frame.rgb, self.intrinsics.width, self.intrinsics.height), cv2.COLOR_RGB2GRAY
        )
        self._thumbnail = cv2.resize(grey, (16, 12), interpolation=cv2.INTER_AREA)
        # Local contrast normalisation, since optical flow assumes that exposure is constant.
        mean = cv2.blur(grey, (31, 31), borderType=cv2.BORDER_REPLICATE)
        self.grey = cv2.convertScaleAbs((grey + np.float32(30)) / (mean + np.float32(30)), alpha=110)

    @cached_property
    def corners(self) -> np.ndarray:
        """(N, 1, 2), away from the hands."""
        hands = cv2.dilate(downscale_image(self._matte, self.intrinsics.width, self.intrinsics.height), _HAND_MARGIN)
        corners = cv2.goodFeaturesToTrack(self.grey, 400, 0.02, 7, mask=(hands < 64).view(np.uint8))
        return np.zeros((0, 1, 2), np.float32) if corners is None else corners

    def is_cut_from(self, previous: "TrackingImage") -> bool:
        return (
            cv2.matchTemplate(self._thumbnail, previous._thumbnail, cv2.TM_CCOEFF_NORMED).item() < _MAX_CUT_CORRELATION
        )


def track_placement(
    placement: Placement, old: TrackingImage, new: TrackingImage, min_inlier_fraction: float
) -> Placement | None:
    """Fits a rotation about the camera and a change of distance. Returns None if the images do not match.

    Unlike a full pose, these are well conditioned on a small patch whose true orientation is unknown.
    """
    if len(old.corners) < _MIN_INLIER_COUNT or old.grey.shape != new.grey.shape:
        return None
    direction, rays = (
        sphere.normalize_vectors(placement.origin_m),
        old.intrinsics.rays(old.corners[:, 0] + 0.5).astype(float),
    )
    distances = np.linalg.norm(rays - direction, axis=1) * old.intrinsics.fx / get_initial_radius_px(old.intrinsics)
    nearest = distances.argsort()[:_MAX_FEATURE_COUNT]
    corners = old.corners[nearest]
    moved, is_found, _ = cv2.calcOpticalFlowPyrLK(old.grey, new.grey, corners, corners.copy(), winSize=(15, 15))
    _, is_consistent = cv2.findHomography(corners, moved, cv2.RANSAC, _MAX_REPROJECTION_ERROR_PX, maxIters=60)
    inliers = np.flatnonzero(np.logical_and(is_consistent, is_found))
    if len(inliers) < max(_MIN_INLIER_COUNT, min_inlier_fraction * len(corners)):
        return None
    weights = (1 + (distances[nearest[inliers]] / _WEIGHT_SCALE_RADII) ** 2) ** -2
    new_rays = new.intrinsics.rays(moved[inliers, 0] + 0.5).astype(float)
    old_rays, weights = rays[nearest[inliers]], weights / weights.sum()
    rotation, scale = _fit_rotation_and_scale(old_rays, new_rays, weights)
    # A linear map of the rays follows foreshortening. Ridge regression keeps it near the rotation.
    weighted = old_rays.T * weights
    correction = np.linalg.solve(
        weighted @ old_rays + _RIDGE * np.eye(3), weighted @ (new_rays - old_rays @ rotation.T)
    )
    origin_m = (
        sphere.normalize_vectors(rotation @ direction + direction @ correction)
        * np.linalg.norm(placement.origin_m)
        / scale
    )
    return Placement(rotation @ placement.rotation, origin_m, placement.radius_m)


def _fit_rotation_and_scale(
    old_rays: np.ndarray, new_rays: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, float]:
    """Kabsch's rotation, and the ratio of the rays' spreads. `weights` sum to 1."""
    u, _, vt = np.linalg.svd((new_rays.T * weights) @ old_rays)
    rotation = u * [1, 1, np.linalg.det(u @ vt)] @ vt
    old_spread, new_spread = (weights @ ((rays - weights @ rays) ** 2).sum(1) for rays in (old_rays, new_rays))
    return rotation, np.sqrt(new_spread / old_spread)
