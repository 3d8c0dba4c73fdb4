"""A known camera on a moving head, looking at the board."""

import cv2
import numpy as np

from roomlight.calibration.board import COLUMN_COUNT, ROW_COUNT, draw_board
from roomlight.frame import Frame
from roomlight.xr.poses import create_pose

SQUARE_PX = 36
TEXTURE = cv2.GaussianBlur(draw_board(SQUARE_PX), (0, 0), 0.8)


def compute_head_pose(time_s, distance_m=0.55):
    """Steps around a board at (0, 1.5, -0.5), and turns, nods and tilts."""
    wave = np.sin(np.array([1.1, 1.6, 3.3, 4.1, 2.3, 0.9]) * time_s + np.arange(6))
    around = create_pose(np.array([0.4 * wave[0], 0.5 * wave[1], 0]), np.array([0, 1.5, -0.5]))
    return around @ create_pose(wave[2:5] * (0.16, 0.25, 0.3), np.array([0, 0, distance_m * (1 + 0.15 * wave[5])]))


def render_frames(calibration, compute_head_pose=compute_head_pose, count=90, square_m=0.045):
    """Frames at 15 a second, each with the head's pose when it arrived. Two lenses are side by side."""
    noise = np.random.default_rng(0)
    metres = square_m / SQUARE_PX
    left, top = (0.5 - SQUARE_PX * (squares + 1) / 2 for squares in (COLUMN_COUNT, ROW_COUNT))
    texture_to_world = np.array([[metres, 0, left * metres], [0, -metres, 1.5 - top * metres], [0, 0, -0.5], [0, 0, 1]])
    rays = [lens.intrinsics.rays(lens.intrinsics.pixel_centres()) for lens in calibration.lenses]
    for time_s in 100 + np.arange(count) / 15:
        views = []
        for lens, lens_rays in zip(calibration.lenses, rays, strict=True):
            camera_to_world = compute_head_pose(time_s - calibration.delay_s) @ lens.camera_to_head
            hits = cv2.transform(lens_rays, np.linalg.inv((np.linalg.inv(camera_to_world) @ texture_to_world)[:3]))
            texels = hits[..., :2] / np.maximum(hits[..., 2:], 1e-6)
            views.append(cv2.remap(TEXTURE, texels.clip(-9, 999), None, cv2.INTER_LINEAR, borderValue=110))
        grey = cv2.GaussianBlur(np.hstack(views), (0, 0), 0.6) // 4 * 3
        grey += noise.integers(20, 28, grey.shape, np.uint8)
        jitter = create_pose(noise.normal(0, 0.001, 3), noise.normal(0, 0.001, 3))
        yield Frame(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), None, compute_head_pose(time_s) @ jitter, time_s=time_s)
