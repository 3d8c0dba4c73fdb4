"""The test vectors that both plugins check: lightings as the sidecar sends them, and what a scene must then show.

`python -m tests.vectors.lamps FILE` writes them. Axes are OpenXR's, and every colour has the gain in it.
"""

import base64
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from roomlight import sphere
from roomlight.host.outputs import describe_panorama
from roomlight.server import encode
from roomlight.v1 import lighting_pb2 as pb

AXES = {"+x": (1, 0, 0), "-x": (-1, 0, 0), "+y": (0, 1, 0), "-y": (0, -1, 0), "+z": (0, 0, 1), "-z": (0, 0, -1)}
LAMPS = {**AXES, "oblique": (2 / 7, 3 / 7, -6 / 7), "uniform": None}

# No two channels are alike, and the gain is not 1, so that a swap or a factor applied twice shows.
AMBIENT = np.array([0.10, 0.12, 0.15])
IRRADIANCE = np.array([2.0, 1.6, 1.2])
GAIN = np.array([0.9, 0.8, 1.1], np.float32)
SHARPNESS = 100


def write_vectors(path):
    Path(path).write_text(json.dumps({"cases": [make_case(name, towards) for name, towards in LAMPS.items()]}), "utf-8")


def make_case(name, towards):
    panorama = np.broadcast_to(AMBIENT, (sphere.PANORAMA_HEIGHT, 2 * sphere.PANORAMA_HEIGHT, 3))
    if towards:
        panorama = panorama + IRRADIANCE * sphere.make_lobe(np.array(towards), SHARPNESS)[..., None]
    lighting = replace(describe_panorama(panorama.astype(np.float32), up_known=False), space="stage", gain=GAIN)
    update = pb.Update(lighting=encode.encode_lighting(lighting))
    directions = np.array([*AXES.values(), LAMPS["oblique"], (-6 / 7, 2 / 7, 3 / 7), (3 / 7, -6 / 7, -2 / 7)], float)
    return {
        "name": name,
        "update": base64.b64encode(update.SerializeToString()).decode(),
        "towards": towards,
        "key_shows": (IRRADIANCE * GAIN / np.pi * bool(towards)).tolist(),
        "samples": [sample(lighting, direction) for direction in directions],
    }


def sample(lighting, direction):
    """`matte` is the exact integral, which nine harmonics can only approach."""
    height = len(lighting.panorama)
    weights = (sphere.get_directions(height) @ direction).clip(0) * sphere.get_solid_angles(height) / np.pi
    colors = {
        "matte": np.tensordot(weights, lighting.panorama, 2),
        "harmonics": sphere.evaluate_sh_irradiance(lighting.harmonics, direction),
        "remainder_harmonics": sphere.evaluate_sh_irradiance(lighting.remainder_harmonics, direction),
        "panorama": sphere.sample_panorama(lighting.panorama, direction[None, None])[0, 0],
        "remainder_panorama": sphere.sample_panorama(lighting.remainder_panorama, direction[None, None])[0, 0],
    }
    return {"direction": direction.tolist(), **{name: (color * GAIN).tolist() for name, color in colors.items()}}


if __name__ == "__main__":
    write_vectors(sys.argv[1])
