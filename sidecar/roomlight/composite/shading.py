"""The shading that does not depend on the viewpoint, baked into small textures that successive frames share."""

import math
from functools import cache

import numpy as np

from roomlight import sphere
from roomlight.composite.light import DiskLight, Occluder, compute_sky, convolve_sky, create_disk_lights
from roomlight.composite.placement import BALL_CENTRES, BALL_SPACING
from roomlight.host.outputs import describe_panorama
from roomlight.lighting import Lighting

SHADOW_TEXELS_PER_UNIT = 8
DIFFUSE_HEIGHT = 24
_SHADOW_RADIUS = 7
_GAMMA = 2.2
_MIN_REUSE_COSINE = math.cos(math.radians(1.5))


class BakedShading:
    """Without the gain, which changes with every frame."""

    def __init__(self, lighting: Lighting, surface_to_world: np.ndarray) -> None:
        self._shape_id, self._surface_to_world = lighting.shape_id, surface_to_world
        disks, sky = list(create_disk_lights(lighting, surface_to_world)), compute_sky(lighting, surface_to_world)
        self.shadow_map = _compute_shadow_map(disks, sky)
        """How much each sRGB channel is darkened, as uint8, over the surface's Z and X and centred on its origin."""
        sky_radiance = convolve_sky(sky, DIFFUSE_HEIGHT, exponent=1)
        self.diffuse_maps = [_compute_diffuse_map(index, disks, sky_radiance) for index in range(len(BALL_CENTRES))]
        """For each ball, a panorama by normal of its radiance if it were white and the surface black."""

    def is_reusable(self, lighting: Lighting, surface_to_world: np.ndarray) -> bool:
        cosine = (np.trace(surface_to_world.T @ self._surface_to_world) - 1) / 2
        return lighting.shape_id == self._shape_id and cosine > _MIN_REUSE_COSINE


@cache
def get_fixed_light() -> tuple[Lighting, BakedShading]:
    """A game's default light in the surface frame: a small white sun behind the viewer's right, and a grey sky."""
    sun = sphere.make_lobe(sphere.normalize_vectors(np.array([0.35, 0.85, 0.4])), sharpness=1000)
    sky = np.where(sphere.get_directions(sphere.PANORAMA_HEIGHT)[..., 1] > 0, 0.3, 0.1)
    lighting = describe_panorama(np.repeat((sky + math.pi * sun)[..., None], 3, 2))
    return lighting, BakedShading(lighting, np.eye(3))


@cache
def _create_ground_occluder() -> tuple[Occluder, np.ndarray]:
    """For a square of the surface around one ball; and a window that fades its shadow out at the square's edge."""
    coordinates = np.linspace(-_SHADOW_RADIUS, _SHADOW_RADIUS, 2 * _SHADOW_RADIUS * SHADOW_TEXELS_PER_UNIT + 1)
    x, z = np.meshgrid(coordinates, coordinates)
    window = (2 - 2 * np.hypot(x, z) / _SHADOW_RADIUS).clip(0, 1)
    return Occluder(np.stack([-x, np.ones_like(x), -z], -1, dtype=np.float32)), window.astype(np.float32)[..., None]


def _compute_shadow_map(disks: list[DiskLight], sky: np.ndarray) -> np.ndarray:
    """The surface is darkened by the fraction of its irradiance that the balls block."""
    occluder, window = _create_ground_occluder()
    up = np.array([0, 1, 0], np.float32)
    blurred_sky = sphere.sample_panorama(convolve_sky(sky, 8, exponent=4), occluder.directions)
    blocked = blurred_sky * (math.pi * occluder.compute_form_factor(up))[..., None]
    total = math.pi * convolve_sky(sky, 8, exponent=1)[0].mean(0)
    for disk in disks:
        irradiance = disk.compute_irradiance(up)
        blocked += occluder.compute_occlusion(disk)[..., None] * irradiance
        total += irradiance
    # Light that bounces off the ball keeps the umbra from black.
    single = (1 - 0.95 * window * (blocked / np.maximum(total, 1e-9)).clip(0, 1)) ** (1 / _GAMMA)
    size, step = len(single), round(BALL_SPACING * SHADOW_TEXELS_PER_UNIT)
    factors = np.ones((size, size + step * (len(BALL_CENTRES) - 1), 3), np.float32)
    for index in range(len(BALL_CENTRES)):
        factors[:, index * step : index * step + size] *= single
    return np.rint(255 - 255 * factors).astype(np.uint8)


@cache
def _create_neighbour_occluders(index: int) -> list[Occluder]:
    points = BALL_CENTRES[index] + sphere.get_directions(DIFFUSE_HEIGHT)
    return [Occluder(centre - points) for other, centre in enumerate(BALL_CENTRES) if abs(other - index) == 1]


def _compute_diffuse_map(index: int, disks: list[DiskLight], sky_radiance: np.ndarray) -> np.ndarray:
    normals, neighbours = sphere.get_directions(DIFFUSE_HEIGHT), _create_neighbour_occluders(index)
    radiance = sky_radiance * np.prod([1 - ball.compute_form_factor(normals) for ball in neighbours], 0)[..., None]
    for disk in disks:
        visibility = np.prod([1 - ball.compute_occlusion(disk) for ball in neighbours], 0)
        radiance += disk.compute_irradiance(normals) * (visibility / math.pi)[..., None]
    return radiance
