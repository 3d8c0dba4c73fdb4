"""Random light: real panoramas, reshaped and mixed, with generated lamps and windows."""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np
from scipy.sparse import csr_array

from models.training.assets import Assets
from models.training.synth.sampling import Rng, choose_item, make_head_rotation, sample_log_uniform, sample_tint
from roomlight import sphere
from roomlight.color import LUMA

HEIGHT = 32
KEY_LABEL_COUNT = 6


@dataclass(frozen=True, eq=False)
class Dome:
    """The directions for which a scene's visibility is traced."""

    directions: np.ndarray

    @cached_property
    def axes(self) -> np.ndarray:
        across = sphere.normalize_vectors(np.cross(self.directions, [0.13, 0.99, 0.05]))
        return np.stack([across, np.cross(self.directions, across), self.directions], 1).astype(np.float32)

    @cached_property
    def _gather(self) -> csr_array:
        nearest = (sphere.get_directions(HEIGHT).reshape(-1, 3) @ self.directions.T).argmax(1)
        return csr_array(
            (nearest == np.arange(len(self.directions))[:, None]) * sphere.get_solid_angles(HEIGHT).ravel()
        )

    @cached_property
    def even_power(self) -> np.ndarray:
        return self.power(np.ones((HEIGHT, 2 * HEIGHT, 3), np.float32))

    def power(self, panorama: np.ndarray) -> np.ndarray:
        """(directions, 3): each texel's power is assigned to the nearest direction."""
        return self._gather @ sphere.resize_panorama(panorama, HEIGHT).reshape(-1, 3)


@cache
def get_dome(above: int, below: int) -> Dome:
    return Dome(np.concatenate([sphere.get_lattice(2 * above)[above:], sphere.get_lattice(2 * below)[:below]]))


def compute_total_power(panorama: np.ndarray) -> np.ndarray:
    return sphere.get_solid_angles(len(panorama)).ravel() @ panorama.reshape(-1, 3)


def _sample_real_panorama(rng: Rng, assets: Assets) -> np.ndarray:
    """Approximates a real panorama from another position, by offsetting its directions."""
    panorama = choose_item(rng, assets.indoor if rng.random() < 0.88 else assets.outdoor)
    rotation = make_head_rotation(rng.uniform(0, 7), *rng.normal(0, 0.05, 2)) * [choose_item(rng, [1, -1]), 1, 1]
    directions = sphere.get_directions(len(panorama)) @ rotation + rng.normal(0, [0.22, 0.14, 0.22]).clip(-0.5, 0.5)
    moved = sphere.sample_panorama(panorama, sphere.normalize_vectors(directions)) + 1e-4
    cast = compute_total_power(moved)
    return moved ** rng.uniform(0.9, 1.15) / (cast / cast.mean()) ** rng.uniform(0, 0.7)


def sample_light_source(rng: Rng, height: int) -> np.ndarray:
    """A lamp or a window of unit power, with the glow that it casts around itself."""
    if window := rng.random() < 0.4:
        elevation, half = rng.uniform(0, 0.55), rng.uniform(0.12, [0.6, 0.45])
    else:
        elevation, half = (
            np.arcsin(rng.uniform(0.1, 0.99)),
            sample_log_uniform(rng, 0.04, 0.25) * np.exp(rng.normal(0, 0.2, 2)),
        )
    local = sphere.get_directions(height) @ make_head_rotation(rng.uniform(0, 7), elevation, 0).astype(np.float32)
    offset = np.abs(local[..., :2]) / half.astype(np.float32)
    distance = offset.max(-1) if window else np.hypot(offset[..., 0], offset[..., 1])
    shape = ((1 - distance) * half.min() * height / np.pi + 0.5).clip(0, 1) * (local[..., 2] < 0) + 1e-9
    glow = np.exp(-sample_log_uniform(rng, 3, 40) * (1 + local[..., 2]))
    area = sphere.get_solid_angles(height)
    shape = shape / (shape * area).sum() + choose_item(rng, [0, rng.uniform(0, 0.4)]) * glow / (glow * area).sum()
    color = sample_tint(rng, 0.18) * ([0.9, 1, 1.15] if window else [1.2, 1, 0.75])
    return (shape[..., None] * color).astype(np.float32)


def sample_room(rng: Rng, assets: Assets) -> np.ndarray:
    """A (64, 128, 3) panorama with a mean radiance of 1."""
    room, kind = _sample_real_panorama(rng, assets), rng.random()
    if kind < 0.15:
        other = _sample_real_panorama(rng, assets)
        room = room / room.mean() + other / other.mean() * sample_log_uniform(rng, 0.2, 1)
    if kind > 0.6:
        # The panorama's own lamps are clamped and replaced by generated ones.
        luminance = room @ LUMA
        room *= np.minimum(1, rng.uniform(2, 5) * np.median(luminance) / luminance)[..., None]
    if kind > 0.4:
        strength = compute_total_power(room).mean() * sample_log_uniform(rng, 0.2, 3)
        for _ in range(choose_item(rng, [1, 1, 2, 3]) if kind > 0.6 else 1):
            room = room + strength * sample_light_source(rng, len(room))
            strength *= rng.uniform(0.15, 1)
    return (room * (4 * np.pi / (compute_total_power(room) @ LUMA))).astype(np.float32)


@cache
def _get_neighborhoods() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    directions = sphere.get_directions(HEIGHT).reshape(-1, 3)
    centers = sphere.get_lattice(1200)
    cosines = centers @ directions.T
    return centers, np.exp(20 * (cosines - 1)), (cosines > np.cos(np.radians(30))).astype(np.float32)


def sample_key_labels(rng: Rng, panorama: np.ndarray) -> tuple[np.ndarray, float]:
    """Soft labels, as directions drawn near the strongest lobes above the horizon; and the best lobe's share."""
    centers, blur, cone = _get_neighborhoods()
    sky = slice(HEIGHT * HEIGHT)
    power = (sphere.resize_panorama(panorama, HEIGHT) @ LUMA * sphere.get_solid_angles(HEIGHT)).ravel()[sky]
    strength = blur[600:, sky] @ power
    probabilities = (strength / strength.max()).astype(float) ** 12
    keys = centers[600:][rng.choice(600, KEY_LABEL_COUNT, p=probabilities / probabilities.sum())]
    keys[0] = centers[600:][strength.argmax()]
    directions = sphere.get_directions(HEIGHT).reshape(-1, 3)[sky]
    for _ in range(2):
        keys = sphere.normalize_vectors((np.exp(20 * (keys @ directions.T - 1)) * power) @ directions)
    return keys, float(cone[600 + strength.argmax(), sky] @ power / power.sum())


@dataclass(frozen=True, eq=False)
class Light:
    panorama: np.ndarray
    """(32, 64, 3) in the world."""
    keys: np.ndarray
    """(KEY_LABEL_COUNT, 3); the first is the strongest."""
    share: float
    """How much of the light comes from within 30° of the key: 0 for ambient only."""
    lamp: tuple[np.ndarray, np.ndarray] | None = None
    """The power over a dome's directions, when that is exact; and the ambient radiance beside it."""


class RoomLightSampler:
    """Caches generated rooms, and reuses each with a random yaw, mirroring and tint."""

    def __init__(self, rng: Rng, assets: Assets) -> None:
        self._rng, self._assets = rng, assets
        self._lights: list[Light] = []

    def draw(self) -> Light:
        rng = self._rng
        if len(self._lights) < 300 or rng.random() < 0.06:
            room = sphere.resize_panorama(sample_room(rng, self._assets), HEIGHT)
            self._lights = [*self._lights[-9999:], Light(room, *sample_key_labels(rng, room))]
        light, steps = choose_item(rng, self._lights), int(rng.integers(2 * HEIGHT))
        panorama = np.roll(light.panorama, steps, 1) * sample_tint(rng, 0.08)
        keys = light.keys @ make_head_rotation(steps * np.pi / HEIGHT, 0, 0).astype(np.float32)
        if rng.random() < 0.5:
            panorama, keys = cv2.flip(panorama, 1), keys * np.array([-1, 1, 1], np.float32)
        return Light(panorama, keys, light.share)


def sample_single_lamp(rng: Rng, over: Dome, probabilities: np.ndarray | None = None, off: float = 0.04) -> Light:
    """A small lamp in one of the dome's directions, and faint ambient light. With probability `off`, no lamp."""
    index = rng.choice(len(over.directions), p=None if probabilities is None else probabilities / probabilities.sum())
    color = sample_tint(rng, 0.12) * np.float32(rng.random() > off)
    ambient = sample_log_uniform(rng, 0.001, 0.08) * sample_tint(rng, 0.08)
    power = np.zeros((len(over.directions), 3), np.float32)
    power[index] = color
    panorama = sphere.make_lobe(over.directions[index], 200, HEIGHT)[..., None] * color + ambient
    share = float(color[1] / (color[1] + 4 * np.pi * ambient[1]))
    return Light(panorama, np.tile(over.directions[index], (KEY_LABEL_COUNT, 1)), share, (power, ambient))
