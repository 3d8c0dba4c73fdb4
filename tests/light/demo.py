"""The demo capture and its truth, and ways to change it."""

import json
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from roomlight import Depth, Pipeline, open_source, sphere
from roomlight.bundled import DEMO_CAPTURE
from roomlight.color import decode_srgb, encode_srgb

TRUTH = json.loads((DEMO_CAPTURE / "truth.json").read_text())
LAMP = np.array(TRUTH["key_direction"])
MIRROR = np.diag([-1.0, 1, 1, 1])


@cache
def load_frames():
    return tuple(open_source(DEMO_CAPTURE).frames())


def load_true_matte(frame):
    return cv2.imread(str(DEMO_CAPTURE / "hands" / f"{frame.name}.png"), cv2.IMREAD_GRAYSCALE) > 127


def load_true_panorama(frame):
    return cv2.imread(str(DEMO_CAPTURE / "truth.hdr"), cv2.IMREAD_UNCHANGED)[..., ::-1] * TRUTH["exposure"][frame.name]


def scale_exposure(frame, gain):
    return replace(frame, rgb=encode_srgb(decode_srgb(frame.rgb) * gain))


def mask_out_hands(frame):
    return replace(frame, hand_mask=np.zeros(frame.rgb.shape[:2], np.uint8))


def mirror_frame(frame):
    """The same room with its lamp on the other side."""
    depth = Depth(frame.depth.metres[:, ::-1])
    return replace(frame, rgb=frame.rgb[:, ::-1].copy(), depth=depth, camera_to_world=MIRROR @ frame.pose @ MIRROR)


def process_frames(clip, pipeline=None, start_s=0.0, fps=12):
    pipeline = pipeline or Pipeline()
    return [pipeline.process(replace(f, time_s=start_s + n / fps)).lighting for n, f in enumerate(clip)]


def compute_key_error_deg(lighting, directions=LAMP):
    return sphere.compute_angle_deg(lighting.key.direction, directions)


def is_valid(lighting):
    arrays = lighting.panorama, lighting.remainder_panorama, lighting.gain
    numbers = [lighting.confidence, lighting.coverage, *lighting.harmonics.ravel()]
    for light in filter(None, (lighting.key, *lighting.lesser)):
        numbers += [*light.direction, *light.position, *light.color, light.intensity, light.kelvin]
    return all(np.isfinite(a).all() and a.min() >= 0 for a in arrays) and np.isfinite(numbers).all()
