"""Converts the graphs' outputs to the values of `roomlight.lighting`."""

import itertools

import numpy as np

from roomlight import sphere
from roomlight.host.graph import Arrays, load_graph
from roomlight.lighting import LATTICE_SIZES, CueEstimate, HandsReading, Light, Lighting

_SHAPE_FIELDS = ("harmonics", "remainder_harmonics", "panorama", "remainder_panorama")
_shape_ids = itertools.count(1)


def read_lights(tensors: Arrays) -> list[Light]:
    """The key, then the lesser lights from the strongest, after `publish` has run."""
    names = ("slot", "direction", "position", "color", "intensity", "kelvin", "size_deg")
    confidence = tensors["key_confidence"].item()
    return [
        Light(direction, position, color, float(intensity), float(kelvin), float(size_deg), confidence, int(slot))
        for slot, direction, position, color, intensity, kelvin, size_deg in zip(
            *(tensors[f"light_{name}"][0] for name in names), strict=True
        )
        if slot
    ]


def read_lighting(tensors: Arrays, previous: Lighting | None = None) -> Lighting:
    """`previous` is the last lighting, if the `lights` graph has not run since."""
    lights = read_lights(tensors)
    return Lighting(
        key=lights[0] if lights else None,
        lesser=tuple(lights[1:]),
        **{name: getattr(previous, name) if previous else tensors[name][0] for name in _SHAPE_FIELDS},
        shape_id=previous.shape_id if previous else next(_shape_ids),
        confidence=tensors["key_confidence"].item(),
        space="stage" if tensors["is_up_known"].item() else "camera",
    )


def read_hands(tensors: Arrays) -> HandsReading | None:
    if not (tensors["has_hands"].item() and "hands_confidence" in tensors and tensors["hands_confidence"].item()):
        return None
    classes = dict(zip(LATTICE_SIZES, map(int, tensors["hands_classes"][0]), strict=True))
    is_ambient_only = bool(tensors["hands_is_ambient_only"].item())
    return HandsReading(tensors["hands_direction"][0], tensors["hands_confidence"].item(), is_ambient_only, classes)


def read_cue_estimate(tensors: Arrays, cue: str) -> CueEstimate | None:
    if f"{cue}_panorama" not in tensors or not tensors.get(f"has_{cue}", True):
        return None
    direction = None if tensors.get(f"{cue}_is_ambient_only", False) else tensors[f"{cue}_direction"][0]
    return CueEstimate(np.moveaxis(tensors[f"{cue}_panorama"][0], 0, 2), direction, tensors[f"{cue}_confidence"].item())


def describe_panorama(panorama: np.ndarray, up_known: bool = True) -> Lighting:
    """The `Lighting` of a known (height, 2 * height, 3) panorama."""
    graph = load_graph("lights")
    tensors = graph.gather_inputs(
        {
            "panorama": np.ascontiguousarray(sphere.resize_panorama(panorama, sphere.PANORAMA_HEIGHT), np.float32)[
                None
            ],
            "is_up_known": np.full((1, 1), up_known, np.float32),
            "update_rate": np.ones((1, 1), np.float32),
        }
    )
    graph.step(tensors)
    # With a confidence of 0, the graph has removed no estimation blur from the lights' sizes.
    tensors |= {"key_confidence": np.ones((1, 1), np.float32), "gain": np.ones((1, 3), np.float32)}
    load_graph("publish").step(tensors)
    return read_lighting(tensors)
