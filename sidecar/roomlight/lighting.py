"""What the pipeline answers. The fields mean what they mean in `protos/roomlight/v1/lighting.proto`."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

MAX_LIGHT_COUNT = 4
LATTICE_SIZES = (5, 25, 50, 100)


@dataclass(frozen=True, eq=False)
class Light:
    direction: np.ndarray
    position: np.ndarray
    color: np.ndarray
    intensity: float
    kelvin: float
    angular_size_deg: float
    confidence: float
    slot: int = 0
    """From 1 to 4. A light keeps its slot from one update to the next. 0 means that no slot was assigned."""


@dataclass(frozen=True, eq=False)
class HandsReading:
    """What the hands alone say about the main light."""

    direction: np.ndarray
    confidence: float
    ambient_only: bool
    classes: dict[int, int]
    """For each size of lattice, the likeliest of its directions, which are in the camera's axes."""


@dataclass(frozen=True, eq=False)
class CueEstimate:
    """What one cue alone last estimated."""

    panorama: np.ndarray
    """(height, 2 * height, 3), in the units of the frame that the cue observed."""
    direction: np.ndarray | None
    """Towards the key, or None if the light is even."""
    confidence: float


@dataclass(frozen=True, eq=False)
class PointLighting:
    name: str
    position: np.ndarray
    key: Light | None
    harmonics: np.ndarray
    remainder_harmonics: np.ndarray


@dataclass(frozen=True, eq=False)
class Lighting:
    """Lights, harmonics and panoramas are a steady shape. Times `gain` they are in the image's units."""

    key: Light | None
    lesser: tuple[Light, ...]
    harmonics: np.ndarray
    """(9, 3)"""
    remainder_harmonics: np.ndarray
    panorama: np.ndarray
    """(128, 256, 3) float32 radiance."""
    remainder_panorama: np.ndarray
    shape_id: int
    """Differs between any two lightings of this process whose panoramas differ."""
    gain: np.ndarray = field(default_factory=lambda: np.ones(3, np.float32))
    coverage: float = 0.0
    confidence: float = 0.0
    time_s: float = 0.0
    space: Literal["stage", "camera"] = "stage"
    hands: HandsReading | None = None
    points: tuple[PointLighting, ...] = ()
    room_level: float = 1.0
    """The room's brightness relative to when it was first seen, independent of the camera's exposure."""
    switch_count: int = 0
    """The number of sudden changes of the room's light since it was first seen."""
