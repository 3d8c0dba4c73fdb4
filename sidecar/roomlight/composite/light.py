"""A `Lighting` as disks and a sky in the surface frame, and how a ball occludes them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from roomlight import sphere
from roomlight.lighting import Lighting

_SKY_HEIGHT = 16
_MIN_ELEVATION_SINE = 0.3
"""Without a pose the surface's orientation is assumed, so a lower light is raised to this elevation."""
_MIN_ANGULAR_RADIUS = math.radians(2)


@dataclass(frozen=True, eq=False)
class DiskLight:
    direction: np.ndarray
    irradiance: np.ndarray
    """RGB, on a surface that faces the light."""
    angular_radius: float

    def compute_irradiance(self, normals: np.ndarray) -> np.ndarray:
        """(..., 3). The clamped cosine is a parabola where the disk is partly below a normal's horizon."""
        cosines, width = normals @ self.direction, math.sin(self.angular_radius)
        partial = (cosines + width).clip(0, 2 * width) ** 2 / (4 * width)
        return np.maximum(cosines, partial)[..., None] * self.irradiance


class Occluder:
    """A ball as seen from points, given their offsets (..., 3) to its centre."""

    def __init__(self, offsets: np.ndarray) -> None:
        distances = np.linalg.norm(offsets, axis=-1).clip(1)
        self.directions = offsets / distances[..., None]
        self._angular_radius = np.arcsin(1 / distances)
        self._cap_height = 1 - np.cos(self._angular_radius)
        self._inverse_square_distance = distances**-2

    def compute_form_factor(self, normals: np.ndarray) -> np.ndarray:
        """The fraction of a uniform sky's irradiance that it hides."""
        return np.vecdot(self.directions, normals).clip(0) * self._inverse_square_distance

    def compute_occlusion(self, light: DiskLight) -> np.ndarray:
        """The hidden fraction of the disk, by the spherical cap intersection of Oat and Sander 2007."""
        separation = np.arccos((self.directions @ light.direction).clip(-1, 1))
        smaller_radius = np.minimum(self._angular_radius, light.angular_radius)
        t = ((self._angular_radius + light.angular_radius - separation) / (2 * smaller_radius)).clip(0, 1)
        return t * t * (3 - 2 * t) * np.minimum(self._cap_height / (1 - math.cos(light.angular_radius)), 1)


def create_disk_lights(lighting: Lighting, surface_to_world: np.ndarray) -> Iterator[DiskLight]:
    for light in filter(None, (lighting.key, *lighting.lesser)):
        direction = light.direction @ surface_to_world
        if lighting.space == "camera":
            direction[1] = max(direction[1], _MIN_ELEVATION_SINE)
        angular_radius = min(max(math.radians(light.angular_size_deg) / 2, _MIN_ANGULAR_RADIUS), math.pi / 2)
        irradiance = (light.color * light.intensity).astype(np.float32)
        yield DiskLight(sphere.normalize_vectors(direction).astype(np.float32), irradiance, angular_radius)


def compute_sky(lighting: Lighting, surface_to_world: np.ndarray) -> np.ndarray:
    """A small panorama of the light that is not in a disk, black below the surface."""
    remainder = sphere.resize_panorama(lighting.remainder_panorama, 2 * _SKY_HEIGHT)
    sky = sphere.resize_panorama(sphere.rotate_panorama(remainder, surface_to_world.T), _SKY_HEIGHT)
    sky[_SKY_HEIGHT // 2 :] = 0
    return sky


def convolve_sky(sky: np.ndarray, height: int, exponent: int) -> np.ndarray:
    """A panorama of the mean of `sky` under a cosine lobe. An `exponent` of 1 gives irradiance over pi."""
    return (_compute_lobe_weights(height, exponent) @ sky.reshape(-1, 3)).reshape(height, -1, 3)


@cache
def _compute_lobe_weights(height: int, exponent: int) -> np.ndarray:
    cosines = sphere.get_directions(height).reshape(-1, 3) @ sphere.get_directions(_SKY_HEIGHT).reshape(-1, 3).T
    weights = np.where(cosines > 0.02, cosines, 0) ** exponent * sphere.get_solid_angles(_SKY_HEIGHT).ravel()
    return weights / weights.sum(1, keepdims=True)
