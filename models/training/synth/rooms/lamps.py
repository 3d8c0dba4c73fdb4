"""Random windows and lamps."""

import math

from models.training.synth.rooms import schema as rs
from models.training.synth.rooms.builder import Part, RoomBuilder, Vector
from models.training.synth.rooms.schema import BOX, CYLINDER, ELLIPSOID


def add_windows(builder: RoomBuilder, layer: int, wall: int, image: float, is_doorway: bool = False) -> None:
    rng, uniform = builder.rng, builder.uniform
    length = builder.size[2 if wall < 2 else 0]
    count = 1 if is_doorway else min(rng.choice([1, 1, 2, 3, 4]), max(1, int(length / 1.8)))
    half_width = uniform(0.38, 0.7) if is_doorway else min(uniform(0.3, 1.5), 0.44 * length / count)
    bottom = 0.02 if is_doorway else rng.choice([0.1, 0.8, 0.9, 1.1, uniform(0.4, 0.55 * builder.size[1])])
    top = (
        2.05
        if is_doorway
        else uniform(max(bottom + 0.6, 0.72 * builder.size[1]), max(bottom + 0.6, builder.size[1] - 0.1))
    )
    diffuse = rng.choice([0, 0, 0.1, uniform(0.3, 1)]) * (not is_doorway)
    level = 2 ** (uniform(-6, -2) if is_doorway else uniform(-1, 1))
    pane = 0 if is_doorway else rng.choice([0, uniform(0.25, 0.6), uniform(0.6, 1.3)])
    trim, curtain = builder.add_hard_material(), builder.add_fabric_material() if rng.random() < 0.35 else -1
    for index in range(count):
        slack = 0.5 / count - half_width / length
        fraction, half_height = (index + 0.5) / count + uniform(-slack, slack) / count, (top - bottom) / 2
        center, yaw = builder.get_wall_pose(wall, fraction, 0, bottom + half_height)
        half = (0, half_height, half_width) if wall < 2 else (half_width, half_height, 0)
        normal = (round(math.sin(yaw)), 0, round(math.cos(yaw)))
        builder.add_light(rs.WINDOW, layer, center, half, normal, (level,) * 3, diffuse, 1, image, pane)
        builder.window_boxes.append((center, half))
        reveal = uniform(0.02, 0.12)
        parts: list[Part] = [(BOX, (x * half_width, 0, 0), (0.035, half_height, reveal), trim) for x in (-1, 1)]
        parts += [(BOX, (0, y * half_height, 0), (half_width + 0.04, 0.03, reveal), trim) for y in (-1, 1)]
        for fold in range(6 if curtain >= 0 and not is_doorway else 0):
            x = (half_width + 0.11 * (fold // 2) - 0.05) * (-1) ** fold
            parts.append((CYLINDER, (x, top / 2 - center[1] + 0.1, 0.12), (0.07, top / 2, 0.05), curtain))
        builder.add_object(center, yaw, parts)


def sample_lamp_color(builder: RoomBuilder) -> Vector:
    warmth = builder.uniform(-0.15, 1)
    return 1, 1 - 0.3 * warmth + builder.uniform(-0.04, 0.06), 1 - 0.68 * warmth


def add_bulb(
    builder: RoomBuilder,
    layer: int,
    center: Vector,
    radius: float,
    color: Vector,
    diffuse: float,
    beam: float,
    axis: Vector = (0, -1, 0),
    support_y: float | None = None,
) -> None:
    """A negative beam exponent emits both ways along the axis, as a lampshade does."""
    parts: list[Part] = [(CYLINDER if beam < 0 else ELLIPSOID, (0, 0, 0), (radius, 0.85 * radius, radius), 3)]
    if support_y is not None:
        end = math.copysign(1.05 * radius, support_y - center[1])
        span = (support_y - center[1] - end) / 2
        parts.append((CYLINDER, (0, end + span, 0), (0.008, abs(span) + 0.001, 0.008), builder.clutter_materials[0]))
    if builder.light_count < rs.MAX_LIGHTS and builder.add_object(center, 0, parts, builder.light_count):
        radiance = tuple(c / radius**2 for c in color)
        builder.add_light(rs.BULB, layer, center, (radius,) * 3, axis, radiance, diffuse, beam)


def add_ceiling_lights(builder: RoomBuilder, layer: int) -> None:
    rng, uniform, (width, height, depth) = builder.rng, builder.uniform, builder.size
    style, color = rng.choice(["globe", "globe", "pendant", "panel", "tube", "downlight"]), sample_lamp_color(builder)
    spacing = uniform(2, 4) if builder.is_hall or style in ("panel", "tube", "downlight") else uniform(3, 9)
    columns, rows = (min(4, max(1, round(side / spacing))) for side in (width, depth))
    radius, drop, beam = uniform(0.07, 0.22), uniform(0.3, 0.9), uniform(1, 5)
    half = (uniform(0.25, 0.6), 0, 0.3) if style == "panel" else (uniform(0.04, 0.12), 0, uniform(0.55, 0.8))
    shift, off_chance = (rng.gauss(0, 0.13), rng.gauss(0, 0.13)), rng.choice([0, 0, 0.4])
    for column in range(columns):
        for row in range(rows):
            x = width * (column + 0.5 + max(-0.35, min(0.35, shift[0]))) / columns
            z = depth * (row + 0.5 + max(-0.35, min(0.35, shift[1]))) / rows
            if (column or row) and rng.random() < off_chance:
                continue
            if style in ("panel", "tube"):
                builder.add_light(rs.PANEL, layer, (x, height, z), half, (0, -1, 0), tuple(20 * c for c in color))
            elif style == "globe":
                add_bulb(builder, layer, (x, height - radius - drop / 3, z), radius, color, 1, 1, support_y=height)
            elif style == "pendant":
                add_bulb(builder, layer, (x, height - drop, z), radius, color, 0.08, beam / 2, support_y=height)
            else:
                add_bulb(builder, layer, (x, height - 0.05, z), 0.06, color, 0.02, beam)


def add_standing_lamps(builder: RoomBuilder, layer: int) -> None:
    rng, uniform = builder.rng, builder.uniform
    for _ in range(rng.choice([1, 1, 2, 3, 4])):
        style, color = rng.choice(["shade", "shade", "sconce", "uplighter", "spot"]), sample_lamp_color(builder)
        inset = 0.16 if style == "sconce" else uniform(0.3, 1.1)
        height = uniform(0.9, 1.7) if style == "shade" else uniform(1.6, 2.15)
        center, _ = builder.get_wall_pose(rng.randrange(4), uniform(0.1, 0.9), inset, height)
        if style == "spot":
            offset = [a - b for a, b in zip(builder.sample_floor_position(0.8), center, strict=True)]
            axis = tuple(c / math.hypot(*offset) for c in offset)
            add_bulb(builder, layer, center, uniform(0.07, 0.3), color, 0.01, uniform(1, 6), axis, 0)
        elif style == "uplighter":
            add_bulb(builder, layer, center, 0.12, color, 0.04, 1.5, (0, 1, 0), 0)
        else:
            radius, support_y = (0.08, None) if style == "sconce" else (uniform(0.1, 0.22), 0)
            add_bulb(builder, layer, center, radius, color, uniform(0.1, 0.8), -uniform(1, 4), support_y=support_y)


def add_soft_panels(builder: RoomBuilder, layer: int) -> None:
    """Large diffuse emitters, like softboxes, screens or the patch that a beam lights on a wall or ceiling."""
    half: Vector
    rng, uniform, color = builder.rng, builder.uniform, sample_lamp_color(builder)
    for _ in range(rng.choice([1, 1, 1, 2])):
        half_width, half_height, wall = uniform(0.25, 0.8), uniform(0.25, 0.6), rng.randrange(6)
        if wall < 4:
            height = uniform(1.2, min(builder.size[1], 3) - half_height)
            center, yaw = builder.get_wall_pose(wall, uniform(0.2, 0.8), 0, height)
            half = (0, half_height, half_width) if wall < 2 else (half_width, half_height, 0)
            normal = (round(math.sin(yaw)), 0, round(math.cos(yaw)))
            builder.window_boxes.append((center, half))
        else:
            x, _, z = builder.sample_floor_position(0.8)
            center, half, normal = (x, builder.size[1], z), (half_width, 0, half_height), (0, -1, 0)
        builder.add_light(rs.PANEL, layer, center, half, normal, color)


def add_daylight(builder: RoomBuilder) -> None:
    rng, image = builder.rng, builder.rng.randrange(builder.outdoor_count) + builder.rng.random()
    walls = rng.sample(range(4), rng.choice([1, 1, 1, 2, 2, 3]))
    for wall in walls:
        add_windows(builder, 0, wall, image)
    if rng.random() < (0.35 if builder.is_hall else 0.05):
        for _ in range(rng.randrange(1, 4)):
            x, _, z = builder.sample_floor_position(1)
            half = (builder.uniform(0.3, 1), 0, builder.uniform(0.4, 1))
            builder.add_light(rs.WINDOW, 0, (x, builder.size[1], z), half, (0, -1, 0), (1, 1, 1), 0.3, 1, image, 0.7)
    if rng.random() < 0.3:
        azimuth = builder.get_wall_pose(walls[0], 0, 0)[1] + math.pi + builder.uniform(-1.2, 1.2)
        elevation, level = builder.uniform(0.15, 1.1), 2 ** builder.uniform(1, 4.5)
        direction = (
            math.sin(azimuth) * math.cos(elevation),
            math.sin(elevation),
            math.cos(azimuth) * math.cos(elevation),
        )
        builder.arrays.room[rs.ROOM_SUN_DIRECTION : rs.ROOM_OBJECT_COUNT] = (
            *direction,
            level,
            0.9 * level,
            0.75 * level,
        )
