"""The 3D camera of one browser tab."""

import math

import numpy as np
import viser

from roomlight.dashboard.lamp import LAMP_REACH_M

INITIAL_POSITION = np.array([0.9, 1.7, 4.0])
INITIAL_TARGET = np.zeros(3)


def configure_camera(client: viser.ClientHandle) -> None:
    client.camera.on_update(_fit_field_of_view)
    _fit_field_of_view(client.camera)


def reset_camera(camera: viser.CameraHandle) -> None:
    camera.position = INITIAL_POSITION
    camera.look_at = INITIAL_TARGET


def _fit_field_of_view(camera: viser.CameraHandle) -> None:
    """From the initial distance, every position of the lamp is then on the canvas, whatever its aspect ratio."""
    half_angle = math.asin(LAMP_REACH_M / np.linalg.norm(INITIAL_POSITION))
    vertical_fov = 2 * math.atan2(math.tan(half_angle), min(camera.aspect, 1))
    if not math.isclose(camera.fov, vertical_fov, abs_tol=1e-3):
        camera.fov = vertical_fov
