"""The errors of an estimated light.

Panoramas are flattened to (N, H * 2H, 3). Every function takes NumPy arrays or PyTorch tensors, using only what both
libraries spell alike, so `compute_render_error` is also a differentiable loss and a plain install needs no PyTorch.
"""

import math
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from roomlight import sphere
from roomlight.color import LUMA

Array = Any
HEIGHT = 32
"""The height at which errors are reported."""
MIN_KEY_SHARE = 0.35
"""A room has a key light when this share of the power above the horizon is within 30° of one direction."""
_KEY_SHARPNESS = 20
_MIN_RIVAL_STRENGTH = 0.7


class LightErrors(NamedTuple):
    """Each is (N,)."""

    key_deg: Array
    """To the nearest lamp that is at least 70 % as strong as the strongest; NaN where the room has no key light."""
    render: Array
    stops: Array
    color_deg: Array


class TexelGrid:
    """The constants of one panorama size, in one array library and on one device."""

    def __init__(self, library: ModuleType, device: Any, height: int) -> None:
        def convert(array: np.ndarray) -> Array:
            return library.asarray(array.astype(np.float32), device=device)

        directions, solid_angles = sphere.get_directions(height).reshape(-1, 3), sphere.get_solid_angles(height).ravel()
        self.library, self.luma, self.directions = library, convert(LUMA), convert(directions)
        self.solid_angles, self.is_above = convert(solid_angles), self.directions[:, 1] > 0
        self.table_weights = convert(solid_angles * directions[:, 1].clip(0))
        self.cosines = convert(directions @ directions.T)
        self.probes = [convert(probe * solid_angles) for probe in _compute_probe_transport(directions)]


_create_grid = cache(TexelGrid)


def get_texel_grid(panorama: Array) -> TexelGrid:
    library = import_module(type(panorama).__module__)
    return _create_grid(library, panorama.device, math.isqrt(panorama.shape[1] // 2))


def _compute_probe_transport(directions: np.ndarray) -> list[np.ndarray]:
    """From `directions` to the pixels of a matte ball, a glossy ball, and a floor with a ball's shadow on it."""
    blockers = sphere.get_lattice(240)[140:]
    # From a point on the floor, the ball looks larger the more nearly overhead it is.
    shadowed = ((blockers @ directions.T - np.sqrt(1 - 0.9 * blockers[:, 1:2] ** 2)) * 12 + 0.5).clip(0, 1)
    floor = (1 - shadowed) * directions[:, 1].clip(0) * np.minimum(blockers[:, 1:2] ** -1.5, 5)
    matte, glossy = ((sphere.get_lattice(count) @ directions.T).clip(0) for count in (60, 240))
    return [matte, np.where(glossy > 0.2, glossy, 0) ** 20, floor]


def _normalize_rows(rows: Array) -> Array:
    return rows / ((rows * rows).sum(1) + 1e-30)[:, None] ** 0.5


def compute_key_labels(truth: Array) -> tuple[Array, Array]:
    """The power above the horizon under a 13° lobe (N, H * 2H), with a maximum of 1; and its share (N,) within 30° of
    the peak."""
    grid = get_texel_grid(truth)
    power = truth @ grid.luma * grid.solid_angles * grid.is_above
    strength = power @ grid.library.exp(_KEY_SHARPNESS * (grid.cosines - 1)) * grid.is_above
    is_near_peak = grid.cosines[strength.argmax(1)] > math.cos(math.radians(30))
    share = (power * is_near_peak).sum(1) / power.sum(1).clip(1e-20)
    return strength / grid.library.amax(strength, 1).clip(1e-20)[:, None], share


def compute_render_error(estimate: Array, truth: Array, is_up_known: Array) -> Array:
    """(N,) the probes' mean relative RMSE, at the best overall brightness. Below a known horizon is the table, which
    is left out."""
    grid = get_texel_grid(truth)
    is_lit = (grid.is_above | ~is_up_known[:, None])[..., None]
    rows = [(panorama * is_lit).mT.reshape(-1, truth.shape[1]) for panorama in (estimate, truth)]
    total = 0
    for probe in grid.probes:
        actual, expected = (_normalize_rows((row @ probe.T).reshape(len(truth), -1)) for row in rows)
        total = total + (1 - (actual * expected).sum(1) ** 2).clip(1e-4) ** 0.5
    return total / len(grid.probes)


def measure_errors(
    key: Array, estimate: Array, truth: Array, key_labels: tuple[Array, Array], is_up_known: Array
) -> LightErrors:
    """`key` is (N, 3), zero for none, which counts as 90°. Brightness and colour are those of the light on a table."""
    grid, (strength, key_share) = get_texel_grid(truth), key_labels
    library, is_nearby = grid.library, grid.cosines > math.cos(math.radians(15))
    local_maxima = library.stack([library.amax(is_nearby * row, 1) for row in strength])
    is_peak = (strength >= _MIN_RIVAL_STRENGTH) & (strength >= local_maxima)
    key_cosine = library.amax(library.where(is_peak, key @ grid.directions.T, -1), 1)
    actual, expected = (grid.table_weights @ panorama + 1e-9 for panorama in (estimate, truth))
    color_cosine = (_normalize_rows(actual) * _normalize_rows(expected)).sum(1)
    key_deg, color_deg = (library.rad2deg(library.acos(cosine.clip(-1, 1))) for cosine in (key_cosine, color_cosine))
    return LightErrors(
        library.where(key_share > MIN_KEY_SHARE, key_deg, math.nan),
        compute_render_error(estimate, truth, is_up_known),
        abs(library.log2(actual @ grid.luma / (expected @ grid.luma))),
        color_deg,
    )
