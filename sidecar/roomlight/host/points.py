"""Runs the `point` graph for each point that an app has named."""

from collections import ChainMap
from collections.abc import Callable, Mapping

import numpy as np

from roomlight.host.graph import Arrays, load_graph
from roomlight.host.outputs import read_lights
from roomlight.lighting import PointLighting

_MAX_OBSERVED_COUNT = 4
"""For each round of the objects cue, so that many points cost no more than a few."""


class PointTracker:
    def __init__(self, device: str) -> None:
        self._device = device
        self._states: dict[str, dict[str, np.ndarray]] = {}
        """In the order in which they are next observed."""

    def update_points(
        self,
        points: Mapping[str, np.ndarray],
        tensors: Arrays,
        has_new_shape: bool,
        get_image: Callable[[], Arrays] | None,
    ) -> tuple[PointLighting, ...]:
        """With `get_image`, the visible points that have waited longest are observed."""
        self._states = {name: self._states.get(name, {}) for name in (*self._states, *points) if name in points}
        remaining_count = _MAX_OBSERVED_COUNT if get_image else 0
        for name, state in list(self._states.items()):
            position = points[name].astype(np.float32)[None]
            if np.array_equal(state.get("point_position", ()), position) and not has_new_shape and not remaining_count:
                continue
            state["point_position"] = position
            graph = load_graph("point", self._device)
            # The objects cue's own state must not reach a point's pass.
            shared = {key: value for key, value in tensors.items() if not key.startswith("objects_")}
            graph.step(scope := ChainMap(state, shared))
            if get_image and remaining_count and state["is_point_visible"].item():
                load_graph("objects", self._device).step(scratch := dict(scope) | dict(get_image()))
                state["objects_observation"] = scratch["objects_observation"]
                graph.step(scope)
                self._states[name] = self._states.pop(name)
                remaining_count -= 1
        return tuple(self._publish_point(name, position, tensors) for name, position in points.items())

    def _publish_point(self, name: str, position: np.ndarray, tensors: Arrays) -> PointLighting:
        load_graph("publish", self._device).step(scope := {**tensors, **self._states[name]})
        key = next(iter(read_lights(scope)), None)
        return PointLighting(name, position, key, scope["harmonics"][0], scope["remainder_harmonics"][0])
