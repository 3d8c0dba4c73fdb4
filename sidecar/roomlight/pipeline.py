"""Frames in; mattes and light out. Every command and the Python API run this."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from roomlight.errors import RoomlightError
from roomlight.frame import Frame, check_pose
from roomlight.host.estimator import Estimator
from roomlight.host.matte import Matte
from roomlight.host.outputs import read_cue_estimate
from roomlight.host.session import CUES
from roomlight.lighting import CueEstimate, Lighting

__all__ = ["CUES", "Pipeline", "Result"]


@dataclass(frozen=True, eq=False)
class Result:
    mattes: tuple[np.ndarray, ...]
    """For each of `frame.views`: uint8, the image's size, 255 on hands."""
    lighting: Lighting


class Pipeline:
    """One headset. `compute_mattes` and `estimate_light` may run at once on two threads; neither is re-entrant.

    `recentre` and `set_points` may be called from any thread.
    """

    def __init__(self, cues: Sequence[str] = CUES, device: str = "cpu") -> None:
        if not cues or not set(cues) <= set(CUES):
            raise RoomlightError(f"The cues must be one or more of {', '.join(CUES)}, not {cues!r}.")
        self.cues = tuple(cues)
        self._mattes = Matte(device), Matte(device)
        self._estimator = Estimator([cue for cue in CUES if cue in cues], device)
        self._points: Mapping[str, np.ndarray] = {}
        self._recentrings: deque[np.ndarray | None] = deque()
        self._tracking_space_index = 0

    @property
    def evidence(self) -> dict[str, CueEstimate]:
        """The newest from each cue. The room's confidence is its coverage."""
        tensors = dict(self._estimator.session.tensors)
        return {cue: estimate for cue in self.cues if (estimate := read_cue_estimate(tensors, cue))}

    def compute_mattes(self, frame: Frame) -> tuple[np.ndarray, ...]:
        """Fast enough for every frame."""
        given = (frame.hand_mask, None)
        return tuple(
            matte.segment_hands(frame, view) if mask is None else mask
            for view, matte, mask in zip(frame.views, self._mattes, given, strict=False)
        )

    def estimate_light(self, frame: Frame, mattes: tuple[np.ndarray, ...], wait: bool = False) -> Lighting:
        """Runs the cues that are due on the frames' own clock; between those, only the gain is new.

        The scene cue is slow, so it runs in the background unless `wait` is set, which makes replays deterministic.
        """
        if frame.tracking_space_index != self._tracking_space_index:
            self._tracking_space_index = frame.tracking_space_index
            self.recentre(None)
        while self._recentrings:
            if (old_to_new := self._recentrings.popleft()) is None:
                self._estimator.reset_state()
            else:
                self._estimator.rotate_state(old_to_new)
        return self._estimator.estimate(frame, mattes[0], self._points, wait)

    def process(self, frame: Frame) -> Result:
        mattes = self.compute_mattes(frame)
        return Result(mattes, self.estimate_light(frame, mattes, wait=True))

    def process_still(self, frame: Frame) -> Result:
        """An image that is unrelated to any other."""
        for matte in self._mattes:
            matte.reset_state()
        self._estimator.reset_state()
        return self.process(frame)

    def draw_debug_sheet(self, frame: Frame, result: Result) -> np.ndarray:
        """An RGB image of every stage, for the frame just processed."""
        from roomlight.host.debug_sheet import draw_sheet

        return draw_sheet(frame, result.mattes[0], result.lighting, self.evidence, self._estimator.session.debug_passes)

    def recentre(self, old_to_new: np.ndarray | None) -> None:
        """The tracking space has moved (4x4). None resets the estimate."""
        check_pose(old_to_new, "old_to_new")
        self._recentrings.append(old_to_new)

    def set_points(self, points: Mapping[str, np.ndarray]) -> None:
        """Replace the named world points that `Lighting.points` answers for."""
        positions = {name: np.array(position, float) for name, position in points.items()}
        for name, position in positions.items():
            if position.shape != (3,) or not np.isfinite(position).all():
                raise RoomlightError(f"The point {name!r} must be three finite numbers, not {position.tolist()}.")
        self._points = positions
