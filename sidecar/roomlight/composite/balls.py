"""Ray-traces a matte, a glossy and a chrome ball. The footage itself textures the surface that they reflect."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from roomlight import sphere
from roomlight.camera import Intrinsics, limit_resolution
from roomlight.color import decode_srgb, encode_srgb
from roomlight.composite.depth import DepthSampler
from roomlight.composite.placement import BALL_CENTRES, Placement
from roomlight.composite.shading import DIFFUSE_HEIGHT, BakedShading
from roomlight.images import downscale_image
from roomlight.lighting import Lighting

_EDGE_WIDTH_PX = 1.4
_DEPTH_TOLERANCE = 0.5
"""A real surface hides a ball when it is this many radii nearer."""
_HIGHLIGHT_KNEE = 0.7


@dataclass(frozen=True)
class _Material:
    albedo: tuple[float, float, float]
    reflectance: float
    """Specular, at normal incidence."""
    sample_density: float
    """Shading samples across a pixel. Sharp reflections need more than smooth shading does."""


_MATERIALS = (_Material((0.42,) * 3, 0, 0.5), _Material((0.36, 0.016, 0.012), 0.06, 1), _Material((0, 0, 0), 0.7, 1.5))
"""In the order of `BALL_CENTRES`."""
_GLOSSY_INDEX, _CHROME_INDEX = 1, 2


@dataclass(frozen=True, eq=False)
class SurfaceLight:
    lighting: Lighting
    surface_to_world: np.ndarray
    """(3, 3), into the axes of `lighting`."""
    baked: BakedShading


def _intersect_ball(offsets: np.ndarray, rays: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For rays that start `offsets` from the centre: the distance to the hit, its normal, and the closest approach.

    A ray that misses gets the nearest point of the silhouette, and its closest approach exceeds 1.
    """
    along = -_dot(offsets, rays)
    closest = offsets + along[..., None] * rays
    approach = np.sqrt(_dot(closest, closest))
    half_chord = np.sqrt((1 - approach**2).clip(0))
    normals = (closest - half_chord[..., None] * rays) / np.maximum(approach, 1)[..., None]
    return along - half_chord, normals, approach


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a * b) @ np.ones(3, np.float32)  # Several times as fast as a sum over the last axis.


class BallRenderer:
    """For one view. `rgb` already has the shadows. A ball is shaded as if at most `max_size_px` across."""

    def __init__(
        self, rgb: np.ndarray, intrinsics: Intrinsics, placement: Placement, light: SurfaceLight, max_size_px: int
    ) -> None:
        self._intrinsics, self._placement, self._light = intrinsics, placement, light
        self._max_size_px = max_size_px
        self._ground_intrinsics = limit_resolution(intrinsics, 6 * max_size_px)
        self._ground = downscale_image(rgb, self._ground_intrinsics.width, self._ground_intrinsics.height)
        self._gain = light.lighting.gain.astype(np.float32)
        self._diffuse_maps = self._compute_diffuse_maps()

    def draw_balls(self, rgb: np.ndarray, depth: DepthSampler) -> None:
        """Modifies `rgb`."""
        distances = np.linalg.norm(BALL_CENTRES - self._placement.camera_position, axis=1)
        for index in np.argsort(-distances):
            if box := self._compute_bounding_box(index):
                self._draw_ball(rgb, depth, index, *box)

    def _compute_bounding_box(self, index: int) -> tuple[int, int, int, int] | None:
        """Left, top, right and bottom; None if the ball is outside the image or partly behind the camera."""
        hull = self._placement.to_camera(BALL_CENTRES[index] + 1.04 * sphere.get_lattice(100))
        if hull[:, 2].max() >= 0:
            return None
        pixels, size = self._intrinsics.project(hull), (self._intrinsics.width, self._intrinsics.height)
        left, top = (pixels.min(0) - 1).clip(0, size).astype(int)
        right, bottom = (pixels.max(0) + 2).clip(0, size).astype(int)
        return (left, top, right, bottom) if left < right and top < bottom else None

    def _draw_ball(
        self, rgb: np.ndarray, depth: DepthSampler, index: int, left: int, top: int, right: int, bottom: int
    ) -> None:
        size, offset = (right - left, bottom - top), self._placement.camera_position - BALL_CENTRES[index]
        scale = _MATERIALS[index].sample_density * min(self._max_size_px / max(size), 1)
        counts = [math.ceil(extent * scale) for extent in size]
        columns, rows = (
            start + (np.arange(count, dtype=np.float32) + 0.5) * np.float32(extent / count)
            for start, extent, count in zip((int(left), int(top)), size, counts, strict=True)
        )
        camera_rays = self._intrinsics.rays(np.stack(np.meshgrid(columns, rows), -1))
        rays = camera_rays @ self._placement.rotation.astype(np.float32)
        distances, normals, approach = _intersect_ball(offset, rays)
        color = _encode_color(self._shade_ball(index, normals, rays))
        color = cv2.resize(color, size, interpolation=cv2.INTER_AREA if scale > 1 else cv2.INTER_LINEAR)
        # The distance to the silhouette is smooth, so the edge is sharp at any number of samples.
        radius_px = self._intrinsics.fx / np.linalg.norm(offset)
        alpha = cv2.resize((1 - approach) * np.float32(radius_px / _EDGE_WIDTH_PX) + 0.5, size).clip(0, 1)
        if depth.has_depth:
            is_hidden = depth.sample_distances(camera_rays) / self._placement.radius_m < distances - _DEPTH_TOLERANCE
            alpha *= 1 - cv2.resize(cv2.blur(is_hidden.astype(np.float32), (3, 3)), size)
        rgb[top:bottom, left:right] = cv2.blendLinear(color, rgb[top:bottom, left:right], alpha, 1 - alpha)

    def _shade_ball(self, index: int, normals: np.ndarray, rays: np.ndarray) -> np.ndarray:
        material = _MATERIALS[index]
        diffuse = (
            sphere.sample_panorama(self._diffuse_maps[index], normals)
            if any(material.albedo)
            else np.zeros_like(normals)
        )
        if not (reflectance := material.reflectance):
            return diffuse
        cosines = -_dot(normals, rays)[..., None]
        origins, reflected = BALL_CENTRES[index] + normals, rays + 2 * cosines * normals
        radiance = self._trace_surroundings(origins, reflected)
        if index == _CHROME_INDEX:
            distances, hit_normals, approach = _intersect_ball(origins - BALL_CENTRES[_GLOSSY_INDEX], reflected)
            is_hit = ((approach < 1) & (distances > 0)).view(np.uint8)
            cv2.copyTo(sphere.sample_panorama(self._diffuse_maps[_GLOSSY_INDEX], hit_normals), is_hit, radiance)
        # Schlick's approximation, limited at the silhouette, where it would alias.
        fresnel = reflectance + (1 - reflectance) * (1 - cosines).clip(0.001, 0.75) ** 5
        return diffuse + fresnel * (radiance - diffuse)

    def _compute_diffuse_maps(self) -> list[np.ndarray]:
        """For each ball, a panorama by normal of its diffuse radiance, with the surface's bounce light."""
        downward = np.tile(sphere.get_lattice(32)[:16], (len(BALL_CENTRES), 1, 1))
        ground_colors = self._trace_surroundings(BALL_CENTRES[:, None], downward).mean(1)
        heights = sphere.get_directions(DIFFUSE_HEIGHT)[:, :1, 1:2]
        # A point near the surface sees more of the ball's shadow than the centre does.
        ground_fraction = (1 - heights) / 2 * (1 - 0.7 * heights.clip(-1, 0) ** 2)
        return [
            (diffuse_map * self._gain + ground_fraction * color) * np.array(material.albedo, np.float32)
            for diffuse_map, color, material in zip(
                self._light.baked.diffuse_maps, ground_colors, _MATERIALS, strict=True
            )
        ]

    def _trace_surroundings(self, origins: np.ndarray, rays: np.ndarray) -> np.ndarray:
        """The radiance along rays: the image's where they meet the surface inside the view, else the panorama's."""
        world_rays = rays @ self._light.surface_to_world.T.astype(np.float32)
        radiance = sphere.sample_panorama(self._light.lighting.panorama, world_rays) * self._gain
        grid, descent = self._ground_intrinsics, -rays[..., 1]
        hits = origins + rays * (origins[..., 1] / np.maximum(descent, 1e-2))[..., None]
        pixels = grid.project(self._placement.to_camera(hits))
        x, y = pixels[..., 0] - 0.5, pixels[..., 1] - 0.5
        ground = decode_srgb(cv2.remap(self._ground, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))
        outside = np.maximum(np.abs(x / grid.width - 0.5), np.abs(y / grid.height - 0.5)) - 0.5
        weight = (1 - 4 * outside).clip(0, 1) * (4 * descent).clip(0, 1)
        return cv2.blendLinear(ground, radiance, weight, 1 - weight)


def _encode_color(radiance: np.ndarray) -> np.ndarray:
    """Rolls highlights off, as a camera does."""
    excess = (radiance - _HIGHLIGHT_KNEE).clip(0)
    return encode_srgb(radiance - excess + (1 - _HIGHLIGHT_KNEE) * np.tanh(excess / (1 - _HIGHLIGHT_KNEE)))
