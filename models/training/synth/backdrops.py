"""What is behind the hands and the objects: views into photographs of rooms, and distractors for the matte."""

from functools import cache

import cv2
import numpy as np

from models.training.assets import Assets
from models.training.synth.layers import SIZE, blend_images, crop_randomly, sample_cloth
from models.training.synth.materials import sample_skin_color, sample_wood_color
from models.training.synth.sampling import Rng, choose_item, make_head_rotation, sample_log_uniform, sample_smooth_noise
from roomlight import sphere
from roomlight.camera import Intrinsics
from roomlight.color import decode_srgb
from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH


@cache
def _get_image_plane(width: int, height: int) -> np.ndarray:
    return (Intrinsics.from_fov(width, height).pixel_centres() - (width / 2, height / 2)).astype(np.float32)


def compute_world_rays(intrinsics: Intrinsics, rotation: np.ndarray) -> np.ndarray:
    """World directions through a centred pinhole's pixels."""
    turned = rotation.astype(np.float32)
    return sphere.normalize_vectors(
        _get_image_plane(intrinsics.width, intrinsics.height)
        @ (turned[:, :2] * (1 / intrinsics.fx, -1 / intrinsics.fy)).T.astype(np.float32)
        - turned[:, 2]
    )


def sample_room_view(rng: Rng, assets: Assets, width: int, height: int) -> np.ndarray:
    """sRGB."""
    rotation = make_head_rotation(rng.uniform(0, 7), rng.normal(-0.15, 0.3), rng.normal(0, 0.08))
    view = sphere.sample_panorama(
        choose_item(rng, assets.photos),
        compute_world_rays(Intrinsics.from_fov(width, height, rng.uniform(50, 115)), rotation),
    )
    return cv2.flip(view, 1) if rng.random() < 0.5 else view


def _crop_between_hands(rng: Rng, assets: Assets) -> np.ndarray | None:
    """Returns part of a real frame, which is sharper and more cluttered than any panorama."""
    image, mask = choose_item(rng, assets.real_hands)
    for fraction in np.linspace(0.9, 0.3, 12):
        height = int(fraction * min(len(mask), mask.shape[1] * 3 // 4))
        top, left = rng.integers(len(mask) - height), rng.integers(mask.shape[1] - height * 4 // 3)
        if not mask[box := np.s_[top : top + height, left : left + height * 4 // 3]].any():
            return decode_srgb(cv2.flip(cv2.resize(image[box], SIZE), int(rng.integers(-1, 2))))
    return None


def sample_photograph(rng: Rng, assets: Assets) -> np.ndarray:
    """Returns linear RGB at the matte's resolution, with none of the wearer's arms in it."""
    kind = rng.random()
    if kind < 0.15 and (crop := _crop_between_hands(rng, assets)) is not None:
        return crop
    if kind < 0.25 and assets.clothes:
        return crop_randomly(rng, choose_item(rng, assets.clothes), 0.8, 1.4, 1.5)
    if kind < 0.62 and assets.stills:
        return crop_randomly(rng, choose_item(rng, assets.stills), 0.55, 1.15, choose_item(rng, [0.1, 0.1, 1.5]))
    return decode_srgb(sample_room_view(rng, assets, MATTE_WIDTH, MATTE_HEIGHT))


def sample_shape(rng: Rng, center: tuple[float, float], size: tuple[float, float], angle_deg: float) -> np.ndarray:
    """Returns the alpha of a rectangle or an ellipse."""
    alpha, box = np.zeros((MATTE_HEIGHT, MATTE_WIDTH), np.uint8), (center, size, angle_deg)
    if rng.random() < 0.6:
        cv2.fillConvexPoly(alpha, cv2.boxPoints(box).astype(np.int32), (255,), cv2.LINE_AA)
    else:
        cv2.ellipse(alpha, box, (255,), -1, cv2.LINE_AA)
    return alpha / np.float32(255)


def _add_skin_colored_shape(rng: Rng, image: np.ndarray, patterns: np.ndarray, max_size: float) -> np.ndarray:
    center = (rng.uniform(0, MATTE_WIDTH), rng.uniform(0, 1.2 * MATTE_HEIGHT))
    size = (max_size * sample_log_uniform(rng, 0.03, 0.45), max_size * sample_log_uniform(rng, 0.15, 1))
    color = sample_wood_color(rng) if rng.random() < 0.6 else sample_skin_color(rng, rng.uniform(0, 5))
    texture = 1 - rng.uniform(0, 0.6) * cv2.resize(patterns[rng.integers(len(patterns))], SIZE)
    shading = texture * np.exp(0.25 * sample_smooth_noise(rng, 4, *SIZE)) * np.float32(image.mean() * rng.uniform(2, 6))
    patch = cv2.merge([shading * float(channel) for channel in color])
    return blend_images(patch, sample_shape(rng, center, size, rng.uniform(0, 180)), image)


def sample_backdrop(rng: Rng, assets: Assets, patterns: np.ndarray) -> np.ndarray:
    """Returns a photograph with distractors: wood and skin colours, and cloth where the wearer's lap would be."""
    image = sample_photograph(rng, assets)
    if rng.random() < 0.5:
        # Enlarged photographs are blurred, and sharpness must not identify the arms.
        image = (image + np.float32(rng.uniform(0, 1.8)) * (image - cv2.GaussianBlur(image, (5, 5), 0))).clip(0)
    if rng.random() < 0.02:
        image = cv2.resize(cv2.resize(image, (8, 6), interpolation=cv2.INTER_AREA), SIZE)
    if rng.random() < 0.15:
        image = image * np.sqrt(sample_wood_color(rng), dtype=np.float32)
    if rng.random() < 0.25:
        image = _add_skin_colored_shape(rng, image, patterns, 2500)
    for _ in range(rng.integers(1, 4) * (rng.random() < 0.3)):
        image = _add_skin_colored_shape(rng, image, patterns, 300)
    if rng.random() < 0.12:
        center, size = (rng.uniform(0, MATTE_WIDTH), 1.05 * MATTE_HEIGHT), (rng.uniform(80, 260), rng.uniform(50, 220))
        cloth = sample_cloth(rng, assets) * (3 * image.mean())
        image = blend_images(cloth, sample_shape(rng, center, size, rng.normal(0, 20)), image)
    return image
