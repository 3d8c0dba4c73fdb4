"""Answers for named points when the light is not estimated."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from roomlight.lighting import Lighting, PointLighting


def assign_uniform_points(lighting: Lighting, positions: Mapping[str, np.ndarray]) -> Lighting:
    """Gives each named position the light of the whole room."""
    shared_fields = lighting.key, lighting.harmonics, lighting.remainder_harmonics
    return replace(lighting, points=tuple(PointLighting(name, p, *shared_fields) for name, p in positions.items()))
