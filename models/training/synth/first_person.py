"""The matte's samples: a foreground layer and a backdrop, which the training device composites."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np

from models.training.assets import Assets
from models.training.feed import Sample
from models.training.synth.backdrops import sample_backdrop
from models.training.synth.layers import Layer
from models.training.synth.materials import make_patterns
from models.training.synth.real_arms import RealArms
from models.training.synth.rendered_arms import ArmRenderer
from models.training.synth.sampling import Rng

_REAL_FRACTION = 0.6
_SCENE_REUSE = 4


def _encode_color(linear: np.ndarray) -> np.ndarray:
    """Encodes with a gamma of 2, which is cheap to invert."""
    return cv2.convertScaleAbs(np.sqrt(linear.clip(0)), alpha=255)


def _encode_sample(layer: Layer, backdrop: np.ndarray, is_real: bool) -> Sample:
    return {
        "color": _encode_color(layer.color),
        "labels": cv2.convertScaleAbs(cv2.merge([layer.alpha, layer.matte, layer.is_right]), alpha=255),
        "joints": layer.joints,
        "backdrop": _encode_color(backdrop),
        "backdrop_level": np.array(layer.backdrop_level, np.float32),
        "is_real": np.array(is_real),
    }


def generate_samples(rng: Rng, assets: Assets, for_validation: bool) -> Iterator[Sample]:
    """With `for_validation`, real frames are unedited and in order, and no scene is reused."""
    patterns = make_patterns(rng, assets)
    renderer = ArmRenderer(rng, assets, patterns, 1 if for_validation else _SCENE_REUSE)
    real_arms = RealArms(rng, assets, renderer.render_held_object)
    frame_indices = itertools.cycle(range(len(assets.real_hands)))
    while True:
        if is_real := rng.random() < _REAL_FRACTION:
            layer = real_arms.load_unedited_layer(next(frame_indices)) if for_validation else real_arms.sample_layer()
        else:
            layer = renderer.render_layer()
        yield _encode_sample(layer, sample_backdrop(rng, assets, patterns), is_real)
