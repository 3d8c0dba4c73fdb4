"""The true light of a sample, in the axes of a cue's output."""

import numpy as np

from models.training.light_losses import HEIGHT
from models.training.synth.lights import Light
from models.training.synth.sampling import Rng, make_head_rotation
from roomlight import sphere
from roomlight.camera import Intrinsics


def sample_output_axes(rng: Rng, crop_to_world: np.ndarray, is_up_known: bool) -> np.ndarray:
    """World to output: a random yaw or, when up is unknown, the axes of a camera that contains the crop."""
    if is_up_known:
        return make_head_rotation(rng.integers(2 * HEIGHT) * np.pi / HEIGHT, 0, 0)
    return make_head_rotation(*rng.normal(0, [0.25, 0.2, 0.1])) @ crop_to_world.T


def make_light_labels(
    light: Light, gain: np.ndarray, crop_to_world: np.ndarray, world_to_output: np.ndarray, is_up_known: bool
) -> dict[str, np.ndarray]:
    panorama = sphere.resize_panorama(sphere.rotate_panorama(light.panorama, world_to_output), HEIGHT) * gain
    return {
        "crop_to_output": (world_to_output @ crop_to_world).astype(np.float32),
        "panorama": panorama.reshape(-1, 3).astype(np.float32),
        "keys": (light.keys @ world_to_output.T).astype(np.float32),
        "gain": gain.astype(np.float32),
        "share": np.array(light.share, np.float32),
        "is_up_known": np.array(is_up_known),
        "lamp": np.array(light.lamp is not None),
    }


def make_crop_intrinsics(width: int, height: int, slope: float) -> Intrinsics:
    focal = width / 2 / slope
    return Intrinsics(width, height, focal, focal, width / 2, height / 2)


def make_view_vector(crop_to_world: np.ndarray, slope: float, is_up_known: bool) -> np.ndarray:
    return np.array([*crop_to_world[1] * is_up_known, slope], np.float32)
