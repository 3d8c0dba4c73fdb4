"""Frames cut from panoramas, and the real footage that the tests use when it is there."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from roomlight import Intrinsics, open_source, sphere
from roomlight.color import LUMA
from roomlight.evaluation.views import render_panorama_view

DATA_DIRECTORY = Path(os.environ.get("ROOMLIGHT_DATA", Path(__file__).parents[3] / "shared/data"))
INTRINSICS = Intrinsics.from_fov(240, 180, 85)
LAMP = sphere.normalize_vectors(np.array([0.5, 0.5, -0.7]))


def get_data_path(name):
    if not (DATA_DIRECTORY / name).exists():
        pytest.skip(f"ROOMLIGHT_DATA has no {name}.")
    return DATA_DIRECTORY / name


@cache
def load_walk():
    """A real walk under unchanging light, there and back. It shows no hands."""
    frames = open_source(get_data_path("hololens_room")).frames()
    frames = [replace(frame, hand_mask=np.zeros(frame.rgb.shape[:2], np.uint8)) for frame in frames]
    return frames + frames[-2:0:-1]


def make_patterned_room(lamp=LAMP):
    """Walls of coloured patches, brighter near one lamp."""
    patches = np.exp(np.random.default_rng(0).normal(0, [0.5, 0.45, 0.5], (16, 32, 1, 3)).mean(2) * 0.9)
    walls = (patches + patches.mean(2, keepdims=True)).repeat(16, 0).repeat(16, 1) / 2
    cosines = sphere.get_directions(256) @ lamp
    return (walls * (0.6 + np.exp(4 * (cosines - 1)))[..., None] + 300 * (cosines > 0.99)[..., None]).astype(np.float32)


def render_view(panorama, yaw_deg, pitch_deg=0, gain=None):
    """Auto-exposed, unless `gain` is given."""
    return render_panorama_view(panorama, INTRINSICS, yaw_deg, pitch_deg, gain).frame


def render_full_turn(panorama):
    return [render_view(panorama, 40 * index, 18 * (-1) ** index) for index in range(10)]


def compute_table_irradiance(panorama):
    """RGB."""
    weights = sphere.get_solid_angles(len(panorama)) * sphere.get_directions(len(panorama))[..., 1].clip(0)
    return weights.ravel() @ panorama.reshape(-1, 3)


def compute_stops_between(first, second):
    """The difference between two lightings' light on a table."""
    first, second = (compute_table_irradiance(lighting.panorama * lighting.gain) @ LUMA for lighting in (first, second))
    return abs(np.log2(first / second))
