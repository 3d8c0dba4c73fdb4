"""Matte layers from real frames, with edited skin tones and painted sleeves, gloves, watches and held objects."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from models.estimator.matte.joints import JOINT_COUNT
from models.training.assets import Assets
from models.training.synth.backdrops import sample_photograph, sample_shape
from models.training.synth.layers import OUT_OF_VIEW, SIZE, Layer, blend_images, sample_cloth
from models.training.synth.sampling import (
    Rng,
    choose_item,
    make_rotation,
    sample_log_uniform,
    sample_smooth_noise,
    sample_tint,
)
from roomlight.color import decode_srgb
from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH

_HAND_LENGTH = 4.5
"""From the fingertips to the wrist, in palm radii."""
_MIN_ENTRY_GAP = 0.12
"""Between the two arms' entry points, in image widths."""
_KERNEL = np.ones((3, 3), np.uint8)
_TO_GRAY = np.full((3, 3), 1 / 3, np.float32)


def _label_entry_points(mask: np.ndarray) -> np.ndarray:
    """Returns 1 where the left arm enters the image, 2 where the right arm does, and 0 elsewhere."""
    entries = mask.copy()
    entries[:-2, 2:-2] = False
    if not entries.any():
        lowest_row = np.flatnonzero(mask.any(1))[-1]
        entries[lowest_row] = mask[lowest_row]
    columns = np.flatnonzero(entries.any(0))
    gaps = np.diff(columns, append=columns[-1])
    is_right = np.full(mask.shape[1], columns.mean() > mask.shape[1] / 2)
    if gaps.max() > _MIN_ENTRY_GAP * mask.shape[1]:
        is_right = np.arange(mask.shape[1]) > columns[gaps.argmax()]
    return (entries * (1 + is_right)).astype(np.uint8)


def annotate_arms(mask: np.ndarray) -> np.ndarray:
    """Estimates (H, W, 2) from a uint8 `mask`: 1 on the right arm, and the distance from the fingertips in palm radii.

    Both come from a breadth-first fill that starts where the arms enter the image.
    """
    small = cv2.resize(mask, None, None, 0.25, 0.25, cv2.INTER_AREA) > 127
    if not small.any():
        return np.zeros((*mask.shape, 2), np.float32)
    labels, distance = _label_entry_points(small), np.zeros(small.shape, np.float32)
    for region in (cv2.dilate(small.astype(np.uint8), _KERNEL) > 0, np.ones_like(small)):
        while (frontier := ((grown := cv2.dilate(labels, _KERNEL)) > 0) & (labels == 0) & region).any():
            labels[frontier], distance[frontier] = grown[frontier], cv2.dilate(distance, _KERNEL)[frontier] + 1
    radii, from_tip = cv2.distanceTransform(small.astype(np.uint8), cv2.DIST_L2, 3), np.zeros_like(distance)
    for label in np.unique(labels[small]):
        is_nearest = labels == label
        on_arm = small & is_nearest
        length = distance[on_arm].max()
        from_tip[is_nearest] = (length - distance[is_nearest]) / radii[on_arm & (distance >= length / 2)].max()
    return cv2.resize(cv2.merge([(labels == 2).astype(np.float32), cv2.blur(from_tip, (5, 5))]), mask.shape[::-1])


def _sample_joints(rng: Rng, on_hands: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """Real frames have no tracked joints, so random points on each hand stand in for them."""
    joints = np.full((2, JOINT_COUNT, 2), OUT_OF_VIEW, np.float32)
    for side in range(2):
        if len(pixels := np.flatnonzero(on_hands & ((is_right > 0.5) == side))):
            rows, columns = np.divmod(rng.choice(pixels, JOINT_COUNT), MATTE_WIDTH)
            joints[side] = np.stack([columns / MATTE_WIDTH, rows / MATTE_HEIGHT], 1)
    return joints


def _sample_warp(rng: Rng, size: np.ndarray, min_scale: float, max_scale: float) -> np.ndarray:
    """Returns a 2x3 map from layer to frame pixels that keeps the frame's bottom edge at or below the layer's."""
    scale = size / SIZE * sample_log_uniform(rng, min_scale, max_scale) * [sample_log_uniform(rng, 0.75, 1.2), 1]
    linear = make_rotation(z=rng.normal(0, choose_item(rng, [0.1, 0.1, 0.4])))[:2, :2] * scale
    slack = (size - scale * SIZE) / 2
    center = size / 2 + [slack[0] * rng.uniform(-1, 1), slack[1] - max(0, abs(slack[1]) * rng.uniform(-1, 1.2))]
    return np.c_[linear, center - linear @ SIZE / 2]


class RealArms:
    def __init__(self, rng: Rng, assets: Assets, render_held_object: Callable[[], np.ndarray]) -> None:
        self._rng, self._assets, self._render_held_object = rng, assets, render_held_object
        self._annotations: dict[int, np.ndarray] = {}

    def _load_layer(self, index: int, matrix: np.ndarray) -> tuple[Layer, np.ndarray]:
        """Returns an opaque layer, and each pixel's distance from the fingertips."""
        image, mask = self._assets.real_hands[index]
        if index not in self._annotations:
            self._annotations[index] = annotate_arms(mask)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        image, mask, annotation = (
            cv2.warpAffine(source, matrix, SIZE, None, flags, cv2.BORDER_REPLICATE)
            for source in (image, mask, self._annotations[index])
        )
        color, matte, (is_right, from_tip) = decode_srgb(image), mask / np.float32(255), cv2.split(annotation)
        joints = _sample_joints(self._rng, (matte > 0.5) & (from_tip < _HAND_LENGTH), is_right)
        return Layer(color, np.ones_like(matte), matte, is_right, joints, float(color.mean())), from_tip

    def load_unedited_layer(self, index: int) -> Layer:
        scale = np.array(self._assets.real_hands[index][1].shape[::-1]) / SIZE
        return self._load_layer(index, np.c_[np.diag(scale), (scale - 1) / 2])[0]

    def _paint_cloth(self, layer: Layer, region: np.ndarray, shading: np.ndarray) -> Layer:
        cloth = sample_cloth(self._rng, self._assets) * (3 * layer.backdrop_level * shading)[..., None]
        region = region.astype(np.float32)
        return replace(layer, color=blend_images(cloth, region, layer.color), matte=np.maximum(layer.matte, region))

    def _paint_garments(self, layer: Layer, from_tip: np.ndarray) -> Layer:
        rng, gray = self._rng, cv2.cvtColor(layer.color, cv2.COLOR_RGB2GRAY)
        shading = gray / (np.average(gray, weights=layer.matte + 1e-9) + 1e-4)
        cuff = _HAND_LENGTH * rng.uniform(0.9, 1.6) + 0.15 * sample_smooth_noise(rng, 10, *SIZE)
        if rng.random() < 0.08:
            layer = self._paint_cloth(layer, layer.matte * (6 * (cuff - from_tip)).clip(0, 1), shading)
        if rng.random() < 0.15:
            band = (10 * (rng.uniform(0.2, 0.5) - np.abs(from_tip - cuff))).clip(0, 1)
            layer = self._paint_cloth(layer, layer.matte * band, shading)
        if rng.random() < 0.35:
            outside = cv2.distanceTransform((layer.matte < 0.5).astype(np.uint8), cv2.DIST_L2, 5)
            slack = sample_log_uniform(rng, 1, 12) * (1 + rng.uniform(0, 0.35) * sample_smooth_noise(rng, 20, *SIZE))
            sleeve = (slack + 1 - outside).clip(0, 1) * (8 * (from_tip - cuff)).clip(0, 1)
            folds = np.exp(rng.uniform(0, 0.5) * sample_smooth_noise(rng, int(rng.integers(10, 40)), *SIZE))
            layer = self._paint_cloth(layer, sleeve, folds * (0.5 + 0.7 * cv2.blur(layer.matte, (15, 15))))
        return layer

    def _add_occluder(self, layer: Layer) -> Layer:
        """Covers part of a hand with a rendered object or a patch of a photograph."""
        rng = self._rng
        x, y = choose_item(rng, list(layer.joints.reshape(-1, 2))) * SIZE + rng.normal(0, 8, 2)
        if rng.random() < 0.7:
            rgba, scale = self._render_held_object(), rng.uniform(0.4, 1.0)
            offset = scale * len(rgba) / 2
            rgba = cv2.warpAffine(rgba, np.array([[scale, 0, x - offset], [0, scale, y - offset]]), SIZE)
            alpha = rgba[..., 3]
            color = rgba[..., :3] * (3 * layer.backdrop_level / (alpha + 1e-6))[..., None]
        else:
            alpha = sample_shape(
                rng, (x, y), (sample_log_uniform(rng, 4, 40), rng.uniform(30, 110)), rng.uniform(0, 180)
            )
            color = sample_photograph(rng, self._assets)
        color, matte = blend_images(color, alpha, layer.color), layer.matte * (1 - alpha)
        return replace(layer, color=color, alpha=np.maximum(layer.alpha, alpha), matte=matte)

    def sample_layer(self) -> Layer:
        rng = self._rng
        index, keeps_background = int(rng.integers(len(self._assets.real_hands))), rng.random() < 0.5
        size = np.array(self._assets.real_hands[index][1].shape[::-1])
        layer, from_tip = self._load_layer(index, _sample_warp(rng, size, 0.6, 1.15 if keeps_background else 1.6))
        if rng.random() < 0.7:
            skin = layer.color * (sample_tint(rng, 0.06) * np.float32(sample_log_uniform(rng, 0.4, 2.4)))
            gray = cv2.transform(skin, _TO_GRAY)
            skin = (gray + np.float32(rng.uniform(0.55, 1.2)) * (skin - gray)).clip(0)
            layer = replace(layer, color=blend_images(skin, layer.matte, layer.color))
        layer = self._paint_garments(layer, from_tip)
        if not keeps_background:
            layer = replace(layer, alpha=cv2.GaussianBlur(layer.matte, (3, 3), 0.6))
        return self._add_occluder(layer) if rng.random() < 0.25 else layer
