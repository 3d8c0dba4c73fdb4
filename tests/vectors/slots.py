"""Two lesser lights that swap ranks between updates, which both plugins must treat alike."""

from dataclasses import replace

import numpy as np

from tests.server.scripted import create_lamp_lighting

RANK_SWAPS = [((1, 4), (4, 1), True), ((1, 4), (1, 4), False), ((0, 0), (0, 0), False), ((9, 9), (9, 9), False)]
"""The slots before and after, strongest first, and whether each engine light must then stay where it is."""


def create_slotted_lighting(lesser_directions, slots):
    lighting = create_lamp_lighting((0, 1, 0))
    lesser = [
        replace(lighting.key, direction=np.array(direction, float), slot=slot)
        for direction, slot in zip(lesser_directions, slots, strict=True)
    ]
    return replace(lighting, lesser=tuple(lesser))
