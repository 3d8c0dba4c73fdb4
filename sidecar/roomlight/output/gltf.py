"""Writes a light for other tools: glTF directional lights, and a panorama of the rest of the light."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from roomlight import sphere
from roomlight.images import write_image
from roomlight.lighting import Light
from roomlight.output.files import write_new_file

_EXTENSION = "KHR_lights_punctual"
_LUMENS_PER_WATT = 683
"""glTF's lights are in lux. Blender divides by this on import, which restores the panorama's units."""


def write_gltf(output_directory: Path, lights: list[Light], remainder: np.ndarray) -> None:
    """`lights` start with the key. `remainder` is the panorama without them, in the same units."""
    names = [f"lesser_{index}" if index else "key" for index in range(len(lights))]
    document: dict[str, Any] = {"asset": {"version": "2.0", "generator": "roomlight"}, "scene": 0, "scenes": [{}]}
    if lights:  # glTF forbids empty arrays.
        document |= {
            "scenes": [{"nodes": list(range(len(lights)))}],
            "nodes": list(map(_create_node, names, lights, range(len(lights)))),
            "extensionsUsed": [_EXTENSION],
            "extensions": {_EXTENSION: {"lights": list(map(_create_light, names, lights))}},
        }
    write_new_file(output_directory / "light.gltf", json.dumps(document, indent=2).encode())
    # Blender and three.js put +X in the middle column, where roomlight has -Z.
    write_image(output_directory / "light_remainder.hdr", np.roll(remainder, -len(remainder) // 2, 1))


def _create_light(name: str, light: Light) -> dict[str, Any]:
    return {
        "name": name,
        "type": "directional",
        "color": light.color.clip(0, 1).tolist(),
        "intensity": light.intensity * _LUMENS_PER_WATT,
        "extras": {"angular_size_deg": light.angular_size_deg},
    }


def _create_node(name: str, light: Light, light_index: int) -> dict[str, Any]:
    """A glTF light shines along its node's -Z, so the quaternion turns +Z to `light.direction`."""
    x, y, z = sphere.normalize_vectors(light.direction.astype(float))
    rotation = sphere.normalize_vectors(np.array([-y, x, 0, 1 + z])).tolist() if z > -1 + 1e-9 else [0, 1, 0, 0]
    return {"name": name, "rotation": rotation, "extensions": {_EXTENSION: {"light": light_index}}}
