"""Shades a traced scene under any light and materials."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from models.training.synth import kernels
from models.training.synth.lights import HEIGHT, Dome, Light
from models.training.synth.materials import Materials
from models.training.synth.mesh import Part
from models.training.synth.trace import TracedView
from roomlight import sphere
from roomlight.color import decode_srgb

_MAX_MIRROR_ROUGHNESS = 0.25
_SCATTERED_FRACTION = np.array([0.75, 0.35, 0.25], np.float32)


@dataclass(frozen=True, eq=False)
class Layers:
    """Images in linear RGB. Towards an outline the shading fades to black, and the albedo does not."""

    albedo: np.ndarray
    diffuse: np.ndarray
    specular: np.ndarray

    @property
    def radiance(self) -> np.ndarray:
        return self.albedo * self.diffuse + self.specular


def add_table(panorama: np.ndarray, albedo: np.ndarray, below: float = 0.0) -> np.ndarray:
    """The panorama with a lit table in every direction whose y is under `below`."""
    upwards, area = sphere.get_directions(len(panorama))[..., 1], sphere.get_solid_angles(len(panorama))
    covered = panorama.copy()
    covered[upwards[:, 0] < below] = albedo / np.pi * ((upwards.clip(0) * area).ravel() @ panorama.reshape(-1, 3))
    return covered


def compute_dome_power(dome: Dome, light: Light, surroundings: np.ndarray) -> np.ndarray:
    """Power over the dome. `surroundings` is the light's panorama, perhaps with a table in it."""
    if light.lamp is None:
        return dome.power(surroundings)
    # A single lamp stays exactly in its direction, though its panorama spreads it over some texels.
    power, ambient = light.lamp
    return power + dome.power(np.where(surroundings == light.panorama, ambient, surroundings))


def _compute_albedo(traced_view: TracedView, materials: Materials, patterns: np.ndarray) -> np.ndarray:
    albedo = kernels.sample_albedo(
        traced_view.parts, traced_view.local, patterns, materials.pattern, materials.projection, materials.tones
    )
    if materials.keeps_scan and traced_view.scanned.any():
        albedo = np.where(traced_view.scanned > 0, decode_srgb(traced_view.scanned), albedo)
    return albedo ** (1 - materials.pallor * traced_view.pallor)[:, None] if traced_view.pallor.any() else albedo


def _scatter_under_skin(traced_view: TracedView, diffuse: np.ndarray, scatter_m: float) -> np.ndarray:
    skin = (traced_view.parts == Part.SKIN) & (traced_view.weights > 0)
    if not skin.any():
        return diffuse
    radius = scatter_m * traced_view.intrinsics.fx / float(traced_view.depth_m[skin].mean())
    mask = cv2.cvtColor(traced_view.splat_values(skin), cv2.COLOR_GRAY2RGB)
    on_skin = diffuse * (mask / (cv2.cvtColor(traced_view.coverage, cv2.COLOR_GRAY2RGB) + 1e-6))
    spread = mask * cv2.GaussianBlur(on_skin, (0, 0), radius) / (cv2.GaussianBlur(mask, (0, 0), radius) + 1e-6)
    return diffuse + cv2.transform(spread - on_skin, np.diag(_SCATTERED_FRACTION))


def shade_view(
    traced_view: TracedView,
    materials: Materials,
    patterns: np.ndarray,
    light: Light,
    surroundings: np.ndarray,
    scatter_m: float = 0,
) -> Layers:
    """`scatter_m` is how far red light spreads under skin."""
    parts, albedo = traced_view.parts, _compute_albedo(traced_view, materials, patterns)
    # A room is approximated by point lights, which a sharp highlight would resolve.
    alpha = np.maximum(materials.roughness**2, 0.04 if light.lamp else 0.11).take(parts)
    reflectance = np.where(materials.metal, np.float32(1), materials.reflectance).take(parts)
    power = compute_dome_power(traced_view.dome, light, surroundings).astype(np.float32)
    shaded = kernels.shade_samples(
        traced_view.normals,
        traced_view.to_eye,
        traced_view.visibility,
        alpha,
        reflectance,
        traced_view.dome.directions,
        power,
        materials.bend,
    )
    diffuse, specular = (
        kernels.add_indirect_light(shaded[:, :3].copy(), albedo, traced_view.occlusion, traced_view.bounces),
        shaded[:, 3:],
    )

    if (metal := materials.metal.take(parts)).any():
        mirror = metal & (materials.roughness[parts] < _MAX_MIRROR_ROUGHNESS)
        if mirror.any():
            normals, to_eye = traced_view.normals.T[mirror], traced_view.to_eye.T[mirror]
            reflected = 2 * (normals * to_eye).sum(1, keepdims=True) * normals - to_eye
            rows = np.resize(reflected, (len(reflected) // 256 + 1, 256, 3))
            specular[mirror] = sphere.sample_panorama(surroundings, rows).reshape(-1, 3)[: len(reflected)]
        specular[metal] *= albedo[metal]
        albedo[metal] *= 0.03

    albedo = traced_view.splat_values(albedo) / (cv2.cvtColor(traced_view.coverage, cv2.COLOR_GRAY2RGB) + 1e-6)
    diffuse = (
        _scatter_under_skin(traced_view, traced_view.splat_values(diffuse), scatter_m)
        if scatter_m
        else traced_view.splat_values(diffuse)
    )
    return Layers(albedo, diffuse, traced_view.splat_values(specular) * np.float32(materials.sheen))


@lru_cache(1)
def _get_blur_matrix() -> np.ndarray:
    cosines = sphere.get_directions(8).reshape(-1, 3) @ sphere.get_directions(HEIGHT).reshape(-1, 3).T
    weights = np.exp(12 * cosines) * sphere.get_solid_angles(HEIGHT).ravel()
    return weights / weights.sum(1, keepdims=True)


def blur_surroundings(panorama: np.ndarray) -> np.ndarray:
    """The clipped and blurred radiance, without detail that could identify the room: (8, 16, 3)."""
    flat = panorama.reshape(-1, 3)
    return (_get_blur_matrix() @ np.minimum(flat, 4 * np.sort(flat[::7, 1])[len(flat) // 14])).reshape(8, 16, 3)
