"""Small scenes with a known light, for testing the renderer and the trained stages."""

from dataclasses import replace

import numpy as np

from models.training.synth import lights, render, shapes, trace
from models.training.synth.materials import sample_materials
from models.training.synth.mesh import Part
from models.training.synth.sampling import make_head_rotation, make_pose
from roomlight import Intrinsics, sphere

DOME = lights.get_dome(208, 16)
LENS = Intrinsics.from_fov(64, 64, 30)
HEAD = make_head_rotation(0, -0.6, 0)
CHECKS = np.float32(np.indices((1, 128, 128)).sum(0) // 64 % 2)


def trace_ball_on_table():
    ball = shapes.make_ball(Part.OBJECT).apply_transform(0.08 * np.eye(3), np.array([0, 0.08, 0]))
    return trace.trace_views(
        [ball, shapes.make_rectangle(Part.TABLE, 2, 2)], [(LENS, make_pose(HEAD, HEAD @ (0, 0.05, 0.7)))], DOME
    )[0]


def make_nearest_lamp(directions):
    probabilities = np.float64(DOME.directions @ sphere.normalize_vectors(np.array(directions)))
    light = lights.sample_single_lamp(np.random.default_rng(1), DOME, probabilities == probabilities.max())
    assert light.share > 0
    return light


def shade_view(traced_view, light, roughness=0.8, second_ink=0.5):
    materials = replace(sample_materials(np.random.default_rng(0)), bend=0.0, sheen=1.0)
    materials.pattern[:], materials.tones[:], materials.roughness[:], materials.metal[:] = 0, 0.5, 0.9, False
    materials.tones[Part.OBJECT, 1], materials.roughness[Part.OBJECT] = second_ink, roughness
    materials.projection[:] = [[100, 0, 0, 0], [0, 0, 0, 0]]
    return render.shade_view(traced_view, materials, CHECKS, light, light.panorama)
