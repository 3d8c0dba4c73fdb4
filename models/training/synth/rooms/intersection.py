"""Intersects rays with a room's shell, its objects and its apertures."""

import math

from models.training.synth.rooms import schema as rs
from models.training.synth.rooms.kernel_math import (
    Array,
    Vector,
    f32,
    jit,
)


@jit
def intersect_slab(low: float, high: float, origin: float, inverse: float) -> tuple[float, float]:
    a, b = (low - origin) * inverse, (high - origin) * inverse
    return min(a, b), max(a, b)


@jit
def intersect_primitive(row: Array, origin: Vector, direction: Vector) -> float:
    """The entry distance, or -1. Works on the unit shape, in float32."""
    one, cos, sin = f32(1), row[rs.PRIM_COS], row[rs.PRIM_SIN]
    x, y, z = origin[0] - row[rs.PRIM_CENTER], origin[1] - row[rs.PRIM_CENTER + 1], origin[2] - row[rs.PRIM_CENTER + 2]
    sx, sy, sz = one / row[rs.PRIM_HALF_SIZE], one / row[rs.PRIM_HALF_SIZE + 1], one / row[rs.PRIM_HALF_SIZE + 2]
    ox, oy, oz = (cos * x - sin * z) * sx, y * sy, (sin * x + cos * z) * sz
    dx, dy = (cos * direction[0] - sin * direction[2]) * sx, direction[1] * sy
    dz = (sin * direction[0] + cos * direction[2]) * sz
    near, far = intersect_slab(-one, one, oy, one / dy)
    if row[rs.PRIM_SHAPE] == rs.BOX:
        near_x, far_x = intersect_slab(-one, one, ox, one / dx)
        near_z, far_z = intersect_slab(-one, one, oz, one / dz)
        near, far = max(near, max(near_x, near_z)), min(far, min(far_x, far_z))
    else:
        k = one if row[rs.PRIM_SHAPE] == rs.ELLIPSOID else f32(0)
        a = dx * dx + k * dy * dy + dz * dz
        middle = -(ox * dx + k * oy * dy + oz * dz) / a
        px, py, pz = ox + middle * dx, oy + middle * dy, oz + middle * dz
        chord = (one - px * px - k * py * py - pz * pz) / a
        if chord < f32(0):
            return -one
        near, far = max(near, middle - f32(math.sqrt(chord))), min(far, middle + f32(math.sqrt(chord)))
    return near if near <= far else -one


@jit
def intersect_objects(
    room: Array,
    primitives: Array,
    objects: Array,
    origin: Vector,
    direction: Vector,
    max_distance: float,
    is_shadow_ray: bool,
) -> tuple[float, int]:
    """The nearest distance and primitive index (-1 for none). Shadow rays ignore emitters and stop at any hit."""
    o = f32(origin[0]), f32(origin[1]), f32(origin[2])
    d = f32(direction[0] + 1e-9), f32(direction[1] + 1e-9), f32(direction[2] + 1e-9)
    inverse = f32(1) / d[0], f32(1) / d[1], f32(1) / d[2]
    nearest, hit = f32(max_distance), -1
    for n in range(int(room[rs.ROOM_OBJECT_COUNT])):
        near_x, far_x = intersect_slab(objects[n, 0], objects[n, 3], o[0], inverse[0])
        near_y, far_y = intersect_slab(objects[n, 1], objects[n, 4], o[1], inverse[1])
        near_z, far_z = intersect_slab(objects[n, 2], objects[n, 5], o[2], inverse[2])
        if max(max(near_x, near_y), max(near_z, f32(0))) > min(min(far_x, far_y), min(far_z, nearest)):
            continue
        for index in range(int(objects[n, rs.OBJECT_START]), int(objects[n, rs.OBJECT_END])):
            distance = intersect_primitive(primitives[index], o, d)
            if f32(0) < distance < nearest and not (is_shadow_ray and primitives[index, rs.PRIM_LIGHT] >= f32(0)):
                nearest, hit = distance, index
        if is_shadow_ray and hit >= 0:
            break
    return nearest, hit


@jit
def intersect_shell(room: Array, origin: Vector, direction: Vector) -> tuple[float, int]:
    """The distance to the room's box from inside, and the face index."""
    nearest, face = 1e9, 0
    for axis in range(3):
        is_positive = direction[axis] > 0
        distance = abs(((room[axis] if is_positive else 0.0) - origin[axis]) / (direction[axis] + 1e-12))
        if distance < nearest:
            nearest, face = distance, 2 * axis + int(is_positive)
    return nearest, face


@jit
def is_on_aperture(light: Array, point: Vector) -> bool:
    """True on a panel, or on a window's glass and not its bars."""
    for axis in range(3):
        offset, half = abs(point[axis] - light[rs.LIGHT_CENTER + axis]), light[rs.LIGHT_HALF_SIZE + axis]
        if offset > half + 0.002 or (
            half > 0 and light[rs.LIGHT_PANE] > 0 and (offset + 0.02) % light[rs.LIGHT_PANE] < 0.04
        ):
            return False
    return True


@jit
def find_aperture(room: Array, lights: Array, point: Vector) -> int:
    for index in range(int(room[rs.ROOM_LIGHT_COUNT])):
        if lights[index, rs.LIGHT_KIND] != rs.BULB and is_on_aperture(lights[index], point):
            return index
    return -1
