"""Tabletop objects: procedural solids and scanned objects, each in a box from -1 to 1."""

import numpy as np

from models.training.assets import Assets
from models.training.synth.mesh import Mesh, Part, join_meshes
from models.training.synth.sampling import Rng, choose_item, make_rotation, sample_log_uniform

_SEGMENT_COUNT = 20


def revolve_profile(radius: np.ndarray, height: np.ndarray, part: int, squareness: float = 2.0) -> Mesh:
    """A profile, from the bottom up, swept around Y along a superellipse."""
    angle = np.arange(_SEGMENT_COUNT) * 2 * np.pi / _SEGMENT_COUNT
    x, z = (np.sign(t) * np.abs(t) ** (2 / squareness) for t in (np.sin(angle), np.cos(angle)))
    vertices = np.stack(np.broadcast_arrays(radius[:, None] * x, height[:, None], radius[:, None] * z), -1)
    index = np.arange(len(radius) * _SEGMENT_COUNT).reshape(-1, _SEGMENT_COUNT)
    a, b, c, d = index[:-1], np.roll(index, -1, 1)[:-1], np.roll(index, -1, 1)[1:], index[1:]
    faces = np.concatenate([np.stack([a, b, c], -1), np.stack([a, c, d], -1)]).reshape(-1, 3)
    return Mesh.from_arrays(vertices.reshape(-1, 3), faces, part)


def make_ball(part: int) -> Mesh:
    angle = np.linspace(0, np.pi, 12)
    return revolve_profile(np.sin(angle), -np.cos(angle), part)


def make_prism(part: int, squareness: float, top: float = 1.0, bevel: float = 0.04) -> Mesh:
    """A cylinder or a box; a cone or a pyramid when `top` is small."""
    radius = np.array([0, 1 - 2 * bevel, 1 - bevel, 1, 1, top, top, top * (1 - bevel), top * (1 - 2 * bevel), 0])
    height = np.array([-1, -1, -1, bevel - 1, 2 * bevel - 1, 1 - 2 * bevel, 1 - bevel, 1, 1, 1])
    return revolve_profile(radius, height, part, squareness)


def make_torus(part: int, tube: float) -> Mesh:
    angle = np.linspace(0, 2 * np.pi, 12)
    return revolve_profile(1 - tube + tube * np.sin(angle), -tube * np.cos(angle), part)


def make_vessel(rng: Rng, part: int) -> Mesh:
    """A cup, a bowl, a vase or a bottle."""
    height = np.linspace(-1, 1, 8)
    radius = np.interp(height, [-1, -0.4, 0.3, 1], rng.uniform([0.4, 0.6, 0.4, 0.2], 1))
    if rng.random() < 0.5:
        return revolve_profile(np.r_[0, radius, 0], np.r_[-1, height, 1], part)
    return revolve_profile(np.r_[0, radius, 0.9 * radius[::-2], 0], np.r_[-1, height, height[::-2], height[1]], part)


def make_figurine(rng: Rng, part: int) -> Mesh:
    limbs = [
        make_ball(part).apply_transform(
            make_rotation(*rng.normal(size=3)) * rng.uniform(0.15, 0.5, 3), rng.uniform(-0.55, 0.55, 3)
        )
        for _ in range(rng.integers(1, 5))
    ]
    whole = join_meshes([make_ball(part).apply_transform(np.diag(rng.uniform(0.45, 0.75, 3))), *limbs])
    ripples = np.sin(whole.vertices @ rng.normal(0, 3.5, (3, 6)) + rng.uniform(0, 7, 6)) @ rng.normal(size=(6, 3))
    return Mesh.from_arrays(whole.vertices + rng.uniform(0, 0.03) * ripples, whole.faces, part)


def sample_object(rng: Rng, assets: Assets, part: int) -> Mesh:
    kind = rng.random()
    if kind < 0.3:
        scan = choose_item(rng, assets.objects)
        return Mesh.from_arrays(scan["vertices"], scan["faces"], part, scan["colors"])
    if kind < 0.42:
        return make_ball(part)
    if kind < 0.52:
        mesh = make_torus(part, rng.uniform(0.2, 0.42))
    elif kind < 0.76:
        top = 1.0 if rng.random() < 0.75 else rng.uniform(0.02, 0.7)
        mesh = make_prism(part, choose_item(rng, [2, 2, 30, 30, 6]), top, sample_log_uniform(rng, 0.02, 0.12))
    else:
        mesh = make_vessel(rng, part) if kind < 0.86 else make_figurine(rng, part)
    width = rng.uniform(0.55, 1)
    return mesh.apply_transform(
        np.diag([width, rng.uniform(0.55, 1.1), width * (1 if rng.random() < 0.6 else rng.uniform(0.4, 1))])
    )


def make_rectangle(part: int, half_x: float, half_z: float) -> Mesh:
    """A rectangle that faces up."""
    corners = np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]) * [half_x, 1, half_z]
    return Mesh.from_arrays(corners, np.array([[0, 1, 2], [0, 2, 3]]), part)


def sample_object_group(rng: Rng, assets: Assets, count: int) -> list[Mesh]:
    """Objects about 10 cm across that stand on y = 0 around the origin, apart from each other."""
    meshes: list[Mesh] = []
    taken: list[tuple[np.ndarray, float]] = []
    looseness = rng.uniform(0.5, 1.1)
    for number in range(count):
        size = sample_log_uniform(rng, 0.035, 0.08)
        lean = (
            make_rotation(x=np.pi / 2)
            if rng.random() < 0.15
            else make_rotation(*rng.normal(size=3) * 0.5 * (rng.random() < 0.15))
        )
        mesh = sample_object(rng, assets, Part.OBJECT + number).apply_transform(
            size * make_rotation(y=rng.uniform(0, 7)) @ lean
        )
        reach = 0.06 * looseness * np.sqrt(count - 1)
        place = rng.normal(size=3) * [reach, 0, reach]
        while any(np.linalg.norm(place - other) < 0.9 * (size + extent) for other, extent in taken):
            reach *= 1.05
            place = rng.normal(size=3) * [reach, 0, reach]
        taken.append((place, size))
        meshes.append(mesh.apply_transform(np.eye(3), place - [0, mesh.vertices[:, 1].min(), 0]))
    return meshes
