"""Directions: panoramas, Fibonacci lattices and spherical harmonics."""

import math
from functools import cache

import cv2
import numpy as np

PANORAMA_HEIGHT = 128
SH_BANDS = np.array([0, 1, 1, 1, 2, 2, 2, 2, 2])


def normalize_vectors(vectors: np.ndarray) -> np.ndarray:
    if vectors.ndim == 1:
        return vectors / max(math.hypot(*vectors.tolist()), 1e-20)
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-20)[..., None]


def compute_angle_deg(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.degrees(np.arccos(np.vecdot(normalize_vectors(a), normalize_vectors(b)).clip(-1, 1)))


@cache
def get_directions(height: int) -> np.ndarray:
    """Each texel's direction, (height, 2 * height, 3). Row 0 is up, the middle column is -Z, +X is to its right."""
    polar = (np.arange(height)[:, None] + 0.5) * np.pi / height
    azimuth = (np.arange(2 * height) + 0.5) * np.pi / height - np.pi
    x, y, z = np.broadcast_arrays(np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth))
    return np.stack([x, y, z], -1).astype(np.float32)


@cache
def get_solid_angles(height: int) -> np.ndarray:
    """(height, 2 * height)"""
    rings = -np.diff(np.cos(np.linspace(0, np.pi, height + 1))) * np.pi / height
    return np.repeat(rings[:, None], 2 * height, 1).astype(np.float32)


@cache
def _get_ring_weights(height: int, axes: int) -> np.ndarray:
    return get_solid_angles(height)[:, 0].reshape(-1, *[1] * (axes - 1)) * height**2


def resize_panorama(panorama: np.ndarray, height: int) -> np.ndarray:
    """Changes the resolution and conserves the power."""
    old_height = len(panorama)
    if height == old_height:
        return panorama
    if height > old_height:
        wrapped = cv2.copyMakeBorder(panorama, 0, 0, 1, 1, cv2.BORDER_WRAP)
        step = height // old_height
        return cv2.resize(wrapped, (2 * height + 2 * step, height))[:, step:-step]
    rings, new_rings = _get_ring_weights(old_height, panorama.ndim), _get_ring_weights(height, panorama.ndim)
    return cv2.resize(panorama * rings, (2 * height, height), interpolation=cv2.INTER_AREA) / new_rings


def sample_panorama(panorama: np.ndarray, directions: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Samples the panorama at unit `directions` (rows, columns, 3)."""
    height = len(panorama)
    x = (np.arctan2(directions[..., 0], -directions[..., 2]) / np.pi + 1) * height - 0.5
    y = (np.arccos(directions[..., 1].clip(-1, 1)) / np.pi * height - 0.5).clip(0, height - 1)
    return cv2.remap(panorama, x.astype(np.float32), y.astype(np.float32), interpolation, None, cv2.BORDER_WRAP)


def rotate_panorama(panorama: np.ndarray, old_to_new: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """The radiance in direction d moves to direction `old_to_new @ d`."""
    return sample_panorama(panorama, get_directions(len(panorama)) @ old_to_new.astype(np.float32), interpolation)


def make_lobe(directions: np.ndarray, sharpness: float, height: int = PANORAMA_HEIGHT) -> np.ndarray:
    """A von Mises-Fisher lobe whose integral over the sphere is 1."""
    shape = np.exp(np.maximum(sharpness * (get_directions(height) @ directions.astype(np.float32) - 1), -60))
    return shape / (shape * get_solid_angles(height)).sum()


@cache
def get_lattice(count: int) -> np.ndarray:
    """Evenly spread directions (count, 3), numbered as in Marques et al. 2018."""
    index = np.arange(count)
    y = (2 * index + 1) / count - 1
    turn = (index + 1) % count * np.pi * (3 - np.sqrt(5))
    ring = np.sqrt(1 - y * y)
    return np.stack([ring * np.cos(turn), y, ring * np.sin(turn)], -1).astype(np.float32)


def evaluate_sh_basis(directions: np.ndarray) -> np.ndarray:
    """(..., 3) to (..., 9), in the order that the proto gives."""
    x, y, z = np.moveaxis(directions, -1, 0)
    first = [np.full_like(x, 0.282095), 0.488603 * y, 0.488603 * z, 0.488603 * x]
    second = [1.092548 * x * y, 1.092548 * y * z, 0.315392 * (3 * z * z - 1), 1.092548 * x * z]
    return np.stack([*first, *second, 0.546274 * (x * x - y * y)], -1)


def evaluate_sh_irradiance(harmonics: np.ndarray, normals: np.ndarray) -> np.ndarray:
    """The radiance of a white Lambertian surface under (9, 3) harmonics."""
    return evaluate_sh_basis(normals) * np.array([1, 2 / 3, 1 / 4], np.float32)[SH_BANDS] @ harmonics
