"""What both plugins must display after a sequence of lightings: limits, smoothing, lamp matching and softness.

Each case starts from no light, with default settings except its `min_brightness` and `max_brightness`. A step gives
the plugin a lighting and then one frame of `elapsed_s`. Axes are OpenXR's; radiance is that of a white matte surface.
"""

from dataclasses import dataclass, replace

import numpy as np

from roomlight.lighting import Lighting
from tests.server.scripted import create_lamp_lighting

DEFAULT_GLIDE_S = 0.15
DEFAULT_MIN_BRIGHTNESS = 0.0
DEFAULT_MAX_BRIGHTNESS = 8.0
HALF_LIFE_S = DEFAULT_GLIDE_S * np.log(2)
RELATIVE_TOLERANCE = 0.02
X, Y, Z = np.eye(3)


@dataclass(frozen=True)
class Lamp:
    direction: np.ndarray
    radiance: float
    angular_size_deg: float = 10.0
    slot: int = 0

    @property
    def position(self):
        return 2 * self.direction


@dataclass(frozen=True)
class Case:
    steps: list[tuple[Lighting, float]]
    """(lighting, elapsed_s)."""
    expected_key: Lamp
    expected_ambient: float
    """The mean radiance of the ambient light, without the lesser lamps."""
    expected_lesser: tuple[Lamp, ...] = ()
    """In the order of their slots."""
    min_brightness: float = DEFAULT_MIN_BRIGHTNESS
    max_brightness: float = DEFAULT_MAX_BRIGHTNESS


def create_lighting(ambient, key, *lesser):
    """White lamps over uniform light. Only the constant harmonic is filled in."""
    template = create_lamp_lighting()

    def create_harmonics(mean_radiance):
        return np.outer(np.eye(9)[0], np.ones(3)) * mean_radiance * 2 * np.sqrt(np.pi)

    lights = [
        replace(
            template.key,
            direction=lamp.direction,
            position=lamp.position,
            color=np.ones(3),
            intensity=np.pi * lamp.radiance,
            angular_size_deg=lamp.angular_size_deg,
            slot=lamp.slot,
        )
        for lamp in (key, *lesser)
    ]
    return replace(
        template,
        key=lights[0],
        lesser=tuple(lights[1:]),
        gain=np.ones(3),
        harmonics=create_harmonics(ambient + sum(lamp.radiance for lamp in (key, *lesser)) / 4),
        remainder_harmonics=create_harmonics(ambient),
    )


def create_cases():
    key, diagonal = Lamp(Y, 0.8), (X + Y) / np.sqrt(2)
    room = (create_lighting(0.2, key), HALF_LIFE_S)  # Its mean radiance is 0.4.
    first, second = Lamp(X, 0.4, slot=2), Lamp(Z, 0.2, slot=4)
    return {
        "first lighting is not smoothed": Case([room], key, 0.2),
        "maximum scales every part": Case([room], Lamp(Y, 0.2), 0.05, max_brightness=0.1),
        "minimum adds ambient light": Case([room], key, 0.3, min_brightness=0.5),
        "default maximum": Case([(create_lighting(12, Lamp(Y, 16)), HALF_LIFE_S)], Lamp(Y, 8), 6),
        "dark room stays dark": Case([(create_lighting(0.002, Lamp(Y, 0.004)), HALF_LIFE_S)], Lamp(Y, 0.004), 0.002),
        "half way after one half-life": Case(
            [room, (create_lighting(0.4, Lamp(X, 0.4, 50)), HALF_LIFE_S)], Lamp(diagonal, 0.6, 30), 0.3
        ),
        "smoothing is independent of the frame rate": Case(
            [room, *[(create_lighting(0.4, Lamp(X, 0.4, 50)), HALF_LIFE_S / 2)] * 2], Lamp(diagonal, 0.6, 30), 0.3
        ),
        "new lamp fades in at its pose": Case(
            [room, (create_lighting(0.2, key, first), HALF_LIFE_S)], key, 0.2, (Lamp(X, 0.2),)
        ),
        "lamps keep their slots when ranks cross": Case(
            [
                (create_lighting(0.2, key, first, second), HALF_LIFE_S),
                (create_lighting(0.2, key, replace(second, radiance=0.6), first), HALF_LIFE_S),
            ],
            key,
            0.2,
            (Lamp(X, 0.4), Lamp(Z, 0.4)),
        ),
    }
