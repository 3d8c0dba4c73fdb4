"""Vectors and random numbers for Numba kernels that compile for CUDA or for the CPU."""

import math
from typing import Any

import numba
import numpy as np
import torch
from numba import cuda

USE_CUDA = torch.cuda.is_available()
_CPU_OPTIONS: dict[str, Any] = {"cache": True, "error_model": "numpy", "_nrt": False}
jit = cuda.jit(device=True, fastmath=True) if USE_CUDA else numba.njit(fastmath=True, **_CPU_OPTIONS)
f32: Any = numba.float32
Array = np.ndarray
Vector = tuple[float, float, float]


@jit
def add_scaled(a: Vector, b: Vector, k: float) -> Vector:
    return a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k


@jit
def scale(a: Vector, k: float) -> Vector:
    return a[0] * k, a[1] * k, a[2] * k


@jit
def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@jit
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@jit
def normalize(a: Vector) -> Vector:
    return scale(a, 1 / math.sqrt(dot(a, a) + 1e-20))


@jit
def load_vector(row: Array, column: int) -> Vector:
    return numba.float64(row[column]), numba.float64(row[column + 1]), numba.float64(row[column + 2])


@jit
def hash_integer(value: int) -> int:
    """PCG hash (Jarzynski and Olano 2020)."""
    state = ((value & 0xFFFFFFFF) * 747796405 + 2891336453) & 0xFFFFFFFF
    word = (((state >> ((state >> 28) + 4)) ^ state) * 277803737) & 0xFFFFFFFF
    return (word >> 22) ^ word


@jit
def hash_uniform(a: int, b: int) -> float:
    return hash_integer(hash_integer(a) + b) * (1 / 4294967296)


@jit
def sample_value_noise(u: float, v: float, seed: int) -> float:
    column, row = numba.int64(math.floor(u)), numba.int64(math.floor(v))
    s, t = u - column, v - row
    s, t = s * s * (3 - 2 * s), t * t * (3 - 2 * t)
    column += 7919 * seed
    top = hash_uniform(column, row) * (1 - s) + hash_uniform(column + 1, row) * s
    return top * (1 - t) + (hash_uniform(column, row + 1) * (1 - s) + hash_uniform(column + 1, row + 1) * s) * t


@jit
def sample_lobe(axis: Vector, cosine: float, u: float) -> Vector:
    """The direction at acos(cosine) from axis and azimuth 2 pi u (basis of Duff et al. 2017)."""
    sign = math.copysign(1.0, axis[2])
    a = -1 / (sign + axis[2])
    b, sine = axis[0] * axis[1] * a, math.sqrt(max(0.0, 1 - cosine * cosine))
    tangent = (1 + sign * axis[0] * axis[0] * a, sign * b, -sign * axis[0])
    direction = add_scaled(scale(axis, cosine), tangent, sine * math.cos(2 * math.pi * u))
    return add_scaled(direction, (b, sign + axis[1] * axis[1] * a, -axis[1]), sine * math.sin(2 * math.pi * u))
