"""The graphs' state for one world frame, and the loop that runs the graphs that are flagged."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np

from roomlight.frame import DEFAULT_FPS, Frame
from roomlight.host import outputs
from roomlight.host.graph import load_graph, store_outputs
from roomlight.host.points import PointTracker
from roomlight.host.resampling import normalize_intrinsics, resample_depth, resample_image
from roomlight.host.sizes import IMAGE_HEIGHT, IMAGE_WIDTH, THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH
from roomlight.lighting import Lighting

CUES = ("hands", "objects", "room", "scene")
FUSION_GRAPHS = ("fuse", "compose", "lights")
_SLOW_GRAPH = "scene"
_background = ThreadPoolExecutor(1, "roomlight scene")


def _make_tensors(**values: object) -> dict[str, np.ndarray]:
    return {name: np.array(value, np.float32, ndmin=1)[None] for name, value in values.items()}


class Session:
    def __init__(self, cues: Sequence[str], device: str) -> None:
        self._cues, self._device = cues, device
        self._graphs = {name: load_graph(name, device) for name in (*cues, *FUSION_GRAPHS)}
        self.reset_state()

    def reset_state(self) -> None:
        self.tensors = _make_tensors(**{f"use_{cue}": 1 for cue in self._cues})
        self.lighting: Lighting | None = None
        self.debug_passes: list[dict[str, np.ndarray]] = []
        """The outputs of each pass that shows its stages, since the last frame that had any."""
        self._points = PointTracker(self._device)
        self._exposure: float | None = None
        self._pending: Future[dict[str, np.ndarray]] | None = None

    def rotate_state(self, old_to_new: np.ndarray) -> None:
        """`old_to_new` is 4x4."""
        self._collect_pending(wait=True)
        self.tensors |= _make_tensors(old_to_new=old_to_new[:3, :3], old_origin=old_to_new[:3, 3])
        load_graph("recentre", self._device).step(self.tensors)
        self._points = PointTracker(self._device)

    def estimate(
        self, frame: Frame, matte: np.ndarray, time_s: float, points: Mapping[str, np.ndarray], wait: bool
    ) -> Lighting:
        """Without `wait`, the slow graph's result may arrive with a later frame."""
        self._collect_pending(wait)
        self._run_frame_graph(frame, matte, time_s)
        if self.lighting and self.tensors["is_cut"].item():
            self.reset_state()
            self._run_frame_graph(frame, matte, time_s)

        @cache
        def get_image() -> dict[str, np.ndarray]:
            return {"image": resample_image(frame, matte, IMAGE_WIDTH, IMAGE_HEIGHT)[None]}

        @cache
        def get_image_and_depth() -> dict[str, np.ndarray]:
            return get_image() | {"depth_m": resample_depth(frame)[None, None]}

        tensors, ran, debug_passes = self.tensors, set(), []
        for name, graph in self._graphs.items():
            while tensors.pop(f"run_{name}", False):
                if "image" in graph.initial_inputs:
                    tensors |= get_image_and_depth() if "depth_m" in graph.initial_inputs else get_image()
                if name == _SLOW_GRAPH and not (wait or tensors["waits_for_scene"].item()):
                    self._pending = _background.submit(graph.run, graph.gather_inputs(tensors))
                    break
                store_outputs(tensors, results := graph.run(graph.gather_inputs(tensors)))
                debug_passes += [results] if "stage_crop" in results else []
                ran.add(name)
        self.debug_passes = debug_passes or self.debug_passes

        load_graph("publish", self._device).step(tensors)
        if self.lighting and not tensors["is_finite"].item():
            self.reset_state()
            return self.estimate(frame, matte, time_s, points, wait)
        has_new_shape = "lights" in ran
        has_finished_round = bool(debug_passes) and not tensors["has_objects_target"].item()
        self.lighting = replace(
            outputs.read_lighting(tensors, None if has_new_shape else self.lighting),
            points=self._points.update_points(
                points, tensors, has_new_shape, get_image_and_depth if has_finished_round else None
            ),
            gain=tensors["gain"][0],
            coverage=tensors["coverage"].item() if "coverage" in tensors else 0.0,
            confidence=tensors["confidence"].item(),
            time_s=time_s,
            hands=outputs.read_hands(tensors),
            room_level=tensors["room_level"].item(),
            switch_count=int(tensors["switch_count"].item()),
        )
        return self.lighting

    def _collect_pending(self, wait: bool) -> None:
        if self._pending and (wait or self._pending.done()):
            pending, self._pending = self._pending, None
            store_outputs(self.tensors, pending.result())

    def _run_frame_graph(self, frame: Frame, matte: np.ndarray, time_s: float) -> None:
        previous_exposure, self._exposure = self._exposure, frame.exposure
        self.tensors |= _make_tensors(
            intrinsics=normalize_intrinsics(frame.lens),
            camera_to_world=frame.pose[:3, :3],
            camera_position=frame.pose[:3, 3],
            is_up_known=frame.camera_to_world is not None,
            elapsed_s=min(time_s - self.lighting.time_s, 1e3) if self.lighting else 1 / DEFAULT_FPS,
            has_exposure=bool(frame.exposure and previous_exposure),
            log_exposure_change=math.log(frame.exposure) - math.log(previous_exposure)
            if frame.exposure and previous_exposure
            else 0,
            is_scene_busy=self._pending is not None,
        )
        self.tensors["thumbnail"] = resample_image(frame, matte, THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT)[None]
        load_graph("frame", self._device).step(self.tensors)
