"""The lighting that replaces an override when there is no estimate: uniform middle grey, with zero confidence."""

import numpy as np

from roomlight.lighting import Lighting

_RADIANCE = 0.18
_PANORAMA = np.full((128, 256, 3), _RADIANCE, np.float32)
_HARMONICS = np.zeros((9, 3), np.float32)
_HARMONICS[0] = _RADIANCE * np.sqrt(4 * np.pi)  # A constant projects onto band 0 only.

NEUTRAL_LIGHTING = Lighting(
    key=None,
    lesser=(),
    harmonics=_HARMONICS,
    remainder_harmonics=_HARMONICS,
    panorama=_PANORAMA,
    remainder_panorama=_PANORAMA,
    shape_id=0,  # Estimates are numbered from 1.
)
