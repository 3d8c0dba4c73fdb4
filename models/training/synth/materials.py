"""Random materials: skin of every tone, cloth, wood, and objects from matte to mirror-like."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.training.assets import Assets
from models.training.synth.mesh import PART_COUNT, Part
from models.training.synth.sampling import Rng, choose_item, sample_log_uniform, sample_smooth_noise
from roomlight.color import decode_srgb

PATTERN_TEXELS = 128
_KINDS = MOTTLE, BLOTCHES, STRIPES, CHECKS, GRAIN, PHOTO = range(6)
_PATTERNS_PER_KIND = 40

SKIN_TONES = decode_srgb(
    np.array(
        [[[240, 205, 188], [224, 180, 152], [198, 150, 118], [162, 114, 82], [116, 78, 56], [70, 47, 37]]], np.uint8
    )
)[0]
"""Albedo, from light to dark."""


@dataclass(frozen=True, eq=False)
class Materials:
    """One row for each part."""

    pattern: np.ndarray
    projection: np.ndarray
    tones: np.ndarray
    roughness: np.ndarray
    reflectance: np.ndarray
    metal: np.ndarray
    keeps_scan: bool
    bend: float = 0.0
    """The departure from Lambert's law: glazed surfaces are darker in grazing light, and dusty ones brighter."""
    sheen: float = 1.0
    pallor: float = 0.0
    """How much paler palms and nails are."""


def _make_pattern(rng: Rng, assets: Assets, kind: int) -> np.ndarray:
    size = PATTERN_TEXELS
    y, x = np.indices((size, size)) / size
    octaves = sum(
        sample_smooth_noise(rng, cells, size, size) * cells ** -rng.uniform(0, 0.8) for cells in (6, 14, 40, 100)
    )
    noise = np.asarray(octaves) / np.std(octaves)
    if kind == MOTTLE:
        return 0.5 + 0.2 * noise
    if kind == BLOTCHES:
        return 0.5 + 8 * (sample_smooth_noise(rng, int(rng.integers(6, 24)), size, size) - rng.uniform(0, 0.8))
    if kind in (STRIPES, CHECKS):
        bands = [np.sin(2 * np.pi * 8 * t) - rng.uniform(0, 0.8) for t in (y, x)]
        return 0.5 + 4 * (bands[0] if kind == STRIPES else choose_item(rng, [np.multiply, np.maximum])(*bands))
    if kind == GRAIN:
        streaks = cv2.resize(rng.normal(size=(int(rng.integers(40, 128)), int(rng.integers(3, 14)))), (size, size))
        return 0.5 + 0.22 * streaks + 0.04 * noise
    photo = choose_item(rng, assets.photos)[..., 1]
    top, left = rng.integers(len(photo) // 4, len(photo) // 2), rng.integers(photo.shape[1] // 2)
    return cv2.equalizeHist(cv2.resize(photo[top : top + size, left : left + size], (size, size))) / 255


def make_patterns(rng: Rng, assets: Assets) -> np.ndarray:
    patterns = [_make_pattern(rng, assets, kind).clip(0, 1) for kind in _KINDS for _ in range(_PATTERNS_PER_KIND)]
    return np.array(patterns, np.float32)


def get_pattern_index(kind: np.ndarray | int, number: np.ndarray | int) -> np.ndarray:
    return np.asarray(kind * _PATTERNS_PER_KIND + number)


def sample_skin_color(rng: Rng, tone: float) -> np.ndarray:
    """`tone` runs from 0 to 5."""
    low = min(int(tone), len(SKIN_TONES) - 2)
    mixed = SKIN_TONES[low] ** (low + 1 - tone) * SKIN_TONES[low + 1] ** (tone - low)
    return mixed * np.exp(rng.normal(0, 0.05, 3) + rng.normal(-0.1, 0.12))


def sample_wood_color(rng: Rng) -> np.ndarray:
    return sample_log_uniform(rng, 0.08, 0.7) * np.array([1, 0.6, 0.33]) ** rng.uniform(0.2, 1.6)


def sample_materials(rng: Rng, tone: float | None = None) -> Materials:
    vividness = rng.uniform(0, 1.3, (PART_COUNT, 2, 1)) * (rng.random((PART_COUNT, 2, 1)) < 0.75)
    hues = np.exp(vividness * rng.normal(size=(PART_COUNT, 2, 3)))
    tones = hues / hues.max(-1, keepdims=True) * rng.uniform(0.17, 0.95, (PART_COUNT, 2, 1)) ** 1.7
    kinds = rng.integers(len(_KINDS), size=PART_COUNT)
    plain = rng.random(PART_COUNT) < 0.55
    tones[plain, 1] = tones[plain, 0] * rng.uniform(0.75, 1, (plain.sum(), 1))
    projection = rng.normal(size=(PART_COUNT, 2, 4)) * np.exp(rng.uniform(2, 3.6, (PART_COUNT, 1, 1)))
    roughness, reflectance = rng.uniform(0.22, 0.9, PART_COUNT), rng.uniform(0.025, 0.06, PART_COUNT)
    metal = (rng.random(PART_COUNT) < 0.12) & (np.arange(PART_COUNT) >= Part.OBJECT)
    roughness[metal] = rng.uniform(0.05, 0.5, metal.sum())
    tones[metal] = tones[metal, :1] ** 0.25

    for part in (Part.SKIN, Part.OTHER_SKIN):
        skin = sample_skin_color(rng, rng.uniform(-0.2, 5.2) if tone is None else tone)
        tones[part] = skin, skin * np.array([0.85, 0.74, 0.72]) ** rng.uniform(0, 2)
        kinds[part], roughness[part], reflectance[part] = MOTTLE, rng.uniform(0.36, 0.65), rng.uniform(0.02, 0.045)
    roughness[Part.SLEEVE] = rng.uniform(0.65, 1)
    if rng.random() < 0.2:
        tones[Part.SLEEVE] *= sample_log_uniform(rng, 0.06, 0.4)
    if rng.random() < 0.4:
        kinds[Part.SLEEVE], projection[Part.SLEEVE, 1] = STRIPES, [0, sample_log_uniform(rng, 25, 160), 0, 0]
    if rng.random() < 0.55:
        wood = sample_wood_color(rng)
        tones[Part.TABLE], kinds[Part.TABLE] = (wood, wood * rng.uniform(0.45, 0.95)), GRAIN
    cos, sin = np.exp(rng.uniform(4, 6)) * np.array([np.cos(angle := rng.uniform(0, 7)), np.sin(angle)])
    projection[Part.TABLE, :, :3] = [[cos, 0, sin], [-sin, 0, cos]]
    roughness[Part.TABLE] = rng.uniform(0.33, 0.9)

    pattern = get_pattern_index(kinds, rng.integers(_PATTERNS_PER_KIND, size=PART_COUNT))
    floats = (array.astype(np.float32) for array in (projection, tones, roughness, reflectance))
    shading_parameters = (
        float(np.clip(rng.normal(0.05, 0.15), -0.4, 0.4)),
        sample_log_uniform(rng, 0.6, 1.25),
        max(rng.uniform(-0.2, 0.45), 0),
    )
    return Materials(pattern, *floats, metal, rng.random() < 0.7, *shading_parameters)  # type: ignore[call-arg, arg-type]
