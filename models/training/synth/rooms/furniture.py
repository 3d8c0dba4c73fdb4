"""Random furniture, clutter and fixtures."""

import math

from models.training.synth.rooms import schema as rs
from models.training.synth.rooms.builder import Part, RoomBuilder, Vector
from models.training.synth.rooms.schema import BOX, CYLINDER, ELLIPSOID

_FURNITURE_WEIGHTS = {"table": 2, "chair": 2, "sofa": 1, "bed": 1, "cabinet": 3, "shelf": 1, "plant": 1, "block": 2}


def make_clutter(builder: RoomBuilder, half_width: float, half_depth: float, height: float, count: int) -> list[Part]:
    parts: list[Part] = []
    uniform = builder.uniform
    for _ in range(count):
        shape, radius = builder.rng.randrange(3), 2 ** uniform(-5, -2.8)
        half = (radius, 2 ** uniform(-5.5, -2.4), radius if shape != BOX else 2 ** uniform(-5.5, -2.8))
        center = (uniform(-0.85, 0.85) * half_width, height + half[1], uniform(-0.8, 0.8) * half_depth)
        parts.append((shape, center, half, builder.rng.choice(builder.clutter_materials)))
    return parts


def make_legs(builder: RoomBuilder, half_width: float, half_depth: float, height: float, material: int) -> list[Part]:
    radius = builder.uniform(0.012, 0.035)
    corners = [(x * (half_width - 0.04), height / 2, z * (half_depth - 0.04)) for x in (-1, 1) for z in (-1, 1)]
    return [(BOX, corner, (radius, height / 2, radius), material) for corner in corners]


def make_furniture(builder: RoomBuilder, kind: str) -> tuple[list[Part], float]:
    """The parts of one piece, and its half depth."""
    rng, uniform = builder.rng, builder.uniform
    material = builder.add_fabric_material() if kind in ("sofa", "bed") else builder.add_hard_material()
    parts: list[Part]
    half: Vector
    center: Vector
    if kind == "table":
        w, d, h = uniform(0.3, 1), uniform(0.25, 0.55), rng.choice([0.42, 0.74, 0.74, 0.9])
        top = (rng.choice([BOX, BOX, CYLINDER]), (0, h - 0.02, 0), (w, 0.02, d), material)
        legs = make_legs(builder, 0.8 * w, 0.8 * d, h - 0.03, material)
        return [top, *legs, *make_clutter(builder, 0.8 * w, 0.8 * d, h, rng.randrange(7))], d
    if kind == "chair":
        back_height = uniform(0.08, 0.25)
        back = (BOX, (0, 0.92 - back_height, -0.2), (0.21, back_height, 0.02), material)
        posts: list[Part] = [(BOX, (x, 0.68, -0.2), (0.015, 0.22, 0.015), material) for x in (-0.19, 0.19)]
        seat = (BOX, (0, 0.45, 0), (0.22, 0.025, 0.22), material)
        return [seat, back, *posts, *make_legs(builder, 0.22, 0.22, 0.44, material)], 0.25
    if kind in ("sofa", "bed"):
        w, d = uniform(0.4, 1.15), 0.45 if kind == "sofa" else 1.0
        parts = [(BOX, (0, 0.28, 0), (w, 0.2, d), material), (BOX, (0, 0.55, 0.1 - d), (w, 0.38, 0.1), material)]
        if kind == "sofa":
            parts += [(BOX, (x * w, 0.37, 0), (0.09, 0.29, d), material) for x in (-1, 1)]
        cushion = builder.add_fabric_material()
        for _ in range(rng.randrange(4)):
            half = (uniform(0.15, 0.3), uniform(0.08, 0.22), uniform(0.08, 0.2))
            parts.append((rng.choice([BOX, ELLIPSOID]), (uniform(-0.7, 0.7) * w, 0.6, 0.35 - d), half, cushion))
        return parts, d
    if kind == "cabinet":
        w, d, h = uniform(0.25, 1.4), uniform(0.18, 0.33), rng.choice([uniform(0.4, 1), 0.9, uniform(1.2, 2.1)])
        parts, door_count = [(BOX, (0, h / 2, 0), (w, h / 2, d), material)], max(1, int(w / 0.28))
        for door in range(door_count):
            center = (w * ((2 * door + 1) / door_count - 1), h / 2 + 0.03, d)
            parts.append((BOX, center, (w / door_count - 0.012, h / 2 - 0.06, 0.016), material))
        if h < 1 and rng.random() < 0.3:
            parts.append((BOX, (0, 1.8, -d / 2), (w, 0.33, d / 2), material))
        return parts + make_clutter(builder, w, d, h, rng.randrange(6)), d
    if kind == "shelf":
        w, d, h, rows = uniform(0.3, 0.9), uniform(0.12, 0.22), uniform(1, 2.1), rng.randrange(3, 6)
        parts = [(BOX, (x * w, h / 2, 0), (0.012, h / 2, d), material) for x in (-1, 1)]
        for y in (h * (row + 0.2) / (rows - 0.8) for row in range(rows)):
            parts += [(BOX, (0, y, 0), (w, 0.012, d), material), *make_clutter(builder, w, 0.1, y, rng.randrange(4))]
        return parts, d
    if kind == "plant":
        h, parts = uniform(0.6, 1.6), [(CYLINDER, (0, 0.16, 0), (0.15, 0.16, 0.15), material)]
        leaves = builder.add_fabric_material()
        builder.arrays.materials[leaves, :6] = (0.05, 0.13, 0.03, 0.02, 0.06, 0.01)
        for _ in range(9):
            center = (rng.gauss(0, 0.13), uniform(0.4, h), rng.gauss(0, 0.13))
            parts.append((ELLIPSOID, center, (uniform(0.02, 0.16), uniform(0.03, 0.2), uniform(0.02, 0.16)), leaves))
        return parts, 0.3
    half = (uniform(0.1, 0.4), uniform(0.1, 0.55), uniform(0.1, 0.4))
    return [(rng.randrange(3), (0, half[1], 0), half, material)], half[2]


def add_close_up(builder: RoomBuilder) -> None:
    """A cluttered surface within reach, in the middle of the panorama."""
    rng, uniform = builder.rng, builder.uniform
    if rng.random() < 0.25:
        parts, half_depth = make_furniture(builder, "shelf")
    else:
        half_width, half_depth, material = uniform(0.45, 1), uniform(0.28, 0.5), builder.add_hard_material()
        height = max(0.4, builder.camera[1] - uniform(0.3, 0.7))
        parts = [(BOX, (0, height - 0.02, 0), (half_width, 0.02, half_depth), material)]
        parts += make_legs(builder, half_width, half_depth, height - 0.03, material)
        parts += make_clutter(builder, half_width, half_depth, height, rng.randrange(3, 22))
        if rng.random() < 0.4:
            backboard = (half_width, uniform(0.2, 0.6), 0.02)
            parts.append((BOX, (0, height + backboard[1], -half_depth), backboard, rng.choice([0, material])))
    distance = half_depth + uniform(0.28, 0.6)
    x, z = (
        builder.camera[0] + distance * math.sin(builder.heading),
        builder.camera[2] - distance * math.cos(builder.heading),
    )
    builder.add_object((x, 0, z), -builder.heading + rng.gauss(0, 0.15), parts)


def add_furniture(builder: RoomBuilder) -> None:
    rng, uniform = builder.rng, builder.uniform
    if rng.random() < 0.5:
        add_close_up(builder)
    for _ in range(rng.choice([2, 6, 10, 14, 20, 24]) + 10 * builder.is_hall):
        kind = rng.choices(list(_FURNITURE_WEIGHTS), list(_FURNITURE_WEIGHTS.values()))[0]
        parts, half_depth = make_furniture(builder, kind)
        if rng.random() < (0.85 if kind in ("cabinet", "shelf", "bed") else 0.4):
            position, yaw = builder.get_wall_pose(
                rng.randrange(4), uniform(0.08, 0.92), half_depth + uniform(0.02, 0.2)
            )
        else:
            candidates = [builder.sample_floor_position(0.5) for _ in range(1 + 3 * builder.is_hall)]
            position = min(candidates, key=lambda candidate: math.dist(candidate, builder.camera))
            yaw = rng.choice([0, math.pi / 2, uniform(0, 2 * math.pi)])
        if kind not in ("cabinet", "shelf") or not builder.covers_window(position, 0.6):
            builder.add_object(position, yaw, parts)


def add_fixtures(builder: RoomBuilder) -> None:
    """Pillars, partitions, beams, rugs, doors and pictures."""
    rng, uniform, (width, height, depth) = builder.rng, builder.uniform, builder.size
    for _ in range(rng.choice([0, 0, 1, 1, 2, 4 * builder.is_hall])):
        half = (uniform(0.1, 0.5), height / 2, uniform(0.1, 0.9))
        pose = builder.get_wall_pose(rng.randrange(4), uniform(0, 1), uniform(0, 3) * builder.is_hall, height / 2)
        builder.add_object(*pose, [(BOX, (0, 0, 0), half, 0)])
    if rng.random() < 0.2:
        material, count = rng.choice([3, builder.add_hard_material()]), rng.randrange(2, 7)
        beams: list[Part] = [
            (BOX, (width * (n + 0.5) / count, -0.05, 0), (0.07, 0.12, depth / 2), material) for n in range(count)
        ]
        builder.add_object((0, height, depth / 2), 0, beams)
    if rng.random() < 0.35:
        rug = (BOX, (0, 0.005, 0), (uniform(0.5, 1.5), 0.008, uniform(0.5, 1.2)), builder.add_fabric_material())
        builder.add_object(builder.sample_floor_position(1), 0, [rug])
    for _ in range(rng.randrange(7)):
        is_door = rng.random() < 0.25
        w, h = (0.42, 1.02) if is_door else (uniform(0.12, 0.6), uniform(0.12, 0.45))
        pose = builder.get_wall_pose(rng.randrange(4), uniform(0.1, 0.9), 0, h if is_door else uniform(1.2, 1.9))
        face = builder.add_hard_material() if is_door else builder.add_material("white gray paint", (rs.IMAGE,), 0.6)
        border = (BOX, (0, 0, 0), (w + 0.04, h + 0.04, uniform(0.015, 0.05)), rng.choice(builder.clutter_materials))
        if not builder.covers_window(pose[0], w):
            builder.add_object(*pose, [border, (BOX, (0, 0, 0), (w, h, border[2][2] + 0.004), face)])
