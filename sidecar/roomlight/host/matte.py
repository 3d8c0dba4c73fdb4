"""Runs the `matte_gate` and `matte` graphs for one camera."""

import cv2
import numpy as np

from roomlight.frame import DEFAULT_FPS, Frame, View
from roomlight.host.graph import load_graph
from roomlight.host.outline import refine_outline
from roomlight.host.resampling import normalize_intrinsics
from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH
from roomlight.images import downscale_image

SIDES = ("left", "right")
_MAX_OFFSET_M = 1e3
"""Keeps the graphs' float32 arithmetic finite."""


def gather_joints(frame: Frame, view: View) -> np.ndarray:
    """Returns the graphs' `joints` input, in the camera frame of `view`. Without its pose, no hand is tracked."""
    joints = np.zeros((1, 2, 26, 3), np.float32)
    if view.camera_to_world is not None:
        for hand in frame.joints or ():
            joints[0, SIDES.index(hand.side)] = view.to_camera(hand.positions).clip(-_MAX_OFFSET_M, _MAX_OFFSET_M)
    return joints


def _distort_joints(joints: np.ndarray, view: View) -> np.ndarray:
    """Moves `joints` so that the graph's pinhole model projects them to their pixels in a distorted image."""
    if (lens := view.lens).is_pinhole:
        return joints
    tangents = (lens.project(joints) - (lens.cx, lens.cy)) / (-lens.fx, lens.fy)
    return np.concatenate([tangents * joints[..., 2:], joints[..., 2:]], -1, dtype=np.float32)


class Matte:
    def __init__(self, device: str = "cpu") -> None:
        self._gate, self._graph = load_graph("matte_gate", device), load_graph("matte", device)
        self.reset_state()

    def reset_state(self) -> None:
        self.tensors: dict[str, np.ndarray] = {}
        self._matte = np.zeros((0, 0), np.uint8)
        self._time_s: float | None = None

    def segment_hands(self, frame: Frame, view: View) -> np.ndarray:
        """Returns uint8 at the size of `view`, one of `frame.views`: 255 on hands."""
        previous_time_s, self._time_s = self._time_s, frame.time_s
        elapsed_s = (
            1 / DEFAULT_FPS if previous_time_s is None or frame.time_s is None else frame.time_s - previous_time_s
        )
        tensors = self.tensors
        tensors |= {
            "matte_image": cv2.cvtColor(downscale_image(view.rgb, MATTE_WIDTH, MATTE_HEIGHT), cv2.COLOR_RGB2RGBA)[None],
            "joints": _distort_joints(gather_joints(frame, view), view),
            "intrinsics": np.array([normalize_intrinsics(view.lens)], np.float32),
            "matte_elapsed_s": np.array([[elapsed_s]], np.float32),
        }
        self._gate.step(tensors)
        if tensors["run_matte"].item() or self._matte.shape != view.rgb.shape[:2]:
            self._graph.step(tensors)
            self._matte = refine_outline(tensors["matte_logits"][0, 0], tensors["matte_coefficients"][0], view.rgb)
        matte = self._matte.copy()
        if not np.isfinite(tensors["matte_hints"]).all():
            self.reset_state()
        return matte
