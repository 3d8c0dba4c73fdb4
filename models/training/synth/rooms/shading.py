"""Emission, albedo, normals and direct light at the points that rays hit."""

import math

import numba

from models.training.synth.rooms import schema as rs
from models.training.synth.rooms.intersection import find_aperture, intersect_objects, intersect_shell
from models.training.synth.rooms.kernel_math import (
    Array,
    Vector,
    add_scaled,
    dot,
    hash_uniform,
    jit,
    load_vector,
    multiply,
    normalize,
    sample_lobe,
    sample_value_noise,
    scale,
)


@jit
def get_emission(light: Array, images: Array, direction: Vector, channel: int) -> Vector:
    """Radiance that a ray along `direction` receives. A window's view is sharp at channel 0 and prefiltered at 3."""
    radiance, diffuse = load_vector(light, rs.LIGHT_RADIANCE), light[rs.LIGHT_DIFFUSE]
    if light[rs.LIGHT_KIND] == rs.WINDOW:
        u = (math.atan2(direction[0], -direction[2]) / (2 * math.pi) + 1 + light[rs.LIGHT_IMAGE]) % 1
        v = math.acos(max(-1.0, min(1.0, direction[1]))) / math.pi
        texel = images[int(light[rs.LIGHT_IMAGE]), int(v * (images.shape[1] - 1)), int(u * (images.shape[2] - 1))]
        return multiply(
            radiance,
            add_scaled((0.7 * diffuse, 0.7 * diffuse, 0.7 * diffuse), load_vector(texel, channel), 1 - diffuse),
        )
    cosine = -dot(direction, load_vector(light, rs.LIGHT_AXIS))
    cosine = abs(cosine) if light[rs.LIGHT_BEAM] < 0 else max(cosine, 0.0)
    return scale(radiance, diffuse + (1 - diffuse) * cosine ** abs(light[rs.LIGHT_BEAM]))


@jit
def get_albedo(material: Array, images: Array, u: float, v: float, height: float, seed: int) -> Vector:
    texture, size, blend = (
        material[rs.MAT_TEXTURE],
        material[rs.MAT_SCALE],
        0.25 * sample_value_noise(2 * u, 2 * v, seed),
    )
    if texture == rs.IMAGE:
        column = int((u * 0.03 / size + material[rs.MAT_IMAGE]) % 1 * (images.shape[2] - 1))
        row = int((0.2 + (-v * 0.06 / size + 7 * material[rs.MAT_IMAGE]) % 0.65) * (images.shape[1] - 1))
        color = multiply(
            load_vector(material, rs.MAT_ALBEDO), load_vector(images[int(material[rs.MAT_IMAGE]), row, column], 0)
        )
        return min(color[0], 0.9), min(color[1], 0.9), min(color[2], 0.9)
    if texture == rs.TWO_TONE:
        blend = 1.0 if height < size else 0.1 * blend
    elif texture == rs.STRIPES:
        blend = 1.0 if u / size % 1 < 0.4 else 0.0
    elif texture != rs.PLAIN:
        cell_height = size * (1.0 if texture == rs.TILES else 0.4)
        row = numba.int64(math.floor(v / cell_height))
        x = u / (size * (5.0 if texture == rs.PLANKS else 1.0)) + (
            0.0 if texture == rs.TILES else hash_uniform(row, seed)
        )
        grain = sample_value_noise(3 * u, (50 if texture == rs.PLANKS else 9) * v, seed)
        is_joint = x % 1 * size < 0.004 or v % cell_height < 0.008
        blend = 1.5 if is_joint else 0.6 * hash_uniform(numba.int64(math.floor(x)), row) + 0.4 * grain
    return add_scaled(
        scale(load_vector(material, rs.MAT_ALBEDO), 1 - blend), load_vector(material, rs.MAT_SECOND_ALBEDO), blend
    )


@jit
def get_primitive_normal(row: Array, point: Vector, bevel: float) -> Vector:
    """Edges are rounded in the shading normal only."""
    cos, sin, half = row[rs.PRIM_COS], row[rs.PRIM_SIN], load_vector(row, rs.PRIM_HALF_SIZE)
    offset = add_scaled(point, load_vector(row, rs.PRIM_CENTER), -1.0)
    x, y, z = cos * offset[0] - sin * offset[2], offset[1], sin * offset[0] + cos * offset[2]
    bevel = min(bevel, min(half[0], min(half[1], half[2])))
    ny = math.copysign(max(abs(y) - half[1] + bevel, 0.0), y)
    if row[rs.PRIM_SHAPE] == rs.BOX:
        nx = math.copysign(max(abs(x) - half[0] + bevel, 0.0), x)
        nz = math.copysign(max(abs(z) - half[2] + bevel, 0.0), z)
    elif row[rs.PRIM_SHAPE] == rs.CYLINDER:
        radial = normalize((x / half[0] ** 2, 0.0, z / half[2] ** 2))
        weight = max((math.hypot(x / half[0], z / half[2]) - 1) * min(half[0], half[2]) + bevel, 0.0)
        nx, nz = radial[0] * weight, radial[2] * weight
    else:
        nx, ny, nz = x / half[0] ** 2, y / half[1] ** 2, z / half[2] ** 2
    return normalize((cos * nx + sin * nz, ny, -sin * nx + cos * nz))


@jit
def trace_ray(
    room: Array,
    primitives: Array,
    objects: Array,
    materials: Array,
    lights: Array,
    images: Array,
    origin: Vector,
    direction: Vector,
) -> tuple[Vector, Vector, Vector, int, int]:
    """Returns the offset hit point, shading normal, albedo, material index and light index (-1 for none)."""
    shell_distance, face = intersect_shell(room, origin, direction)
    distance, index = intersect_objects(room, primitives, objects, origin, direction, shell_distance, False)
    point = add_scaled(origin, direction, distance)
    if index < 0:
        sign, material, light = 1.0 - 2 * (face % 2), face, find_aperture(room, lights, point)
        normal = sign * (face // 2 == 0), sign * (face // 2 == 1), sign * (face // 2 == 2)
    else:
        material, light = int(primitives[index, rs.PRIM_MATERIAL]), int(primitives[index, rs.PRIM_LIGHT])
        normal = get_primitive_normal(primitives[index], point, materials[material, rs.MAT_BEVEL])
    is_horizontal = abs(normal[1]) > 0.7
    u = point[0] if is_horizontal or abs(normal[2]) > abs(normal[0]) else point[2]
    v = point[2] if is_horizontal else point[1]
    albedo = get_albedo(materials[material], images, u, v, point[1], material)
    point, bump = add_scaled(point, normal, 0.002), materials[material, rs.MAT_BUMP]
    if bump > 0:
        a = sample_value_noise(11 * u + 0.3, 11 * v, material) - sample_value_noise(11 * u - 0.3, 11 * v, material)
        b = sample_value_noise(11 * u, 11 * v + 0.3, material) - sample_value_noise(11 * u, 11 * v - 0.3, material)
        tilt = (a, 0.0, b) if is_horizontal else (a * abs(normal[2]), b, a * abs(normal[0]))
        normal = normalize(add_scaled(normal, tilt, 2 * bump))
    return point, normal, (max(albedo[0], 0.005), max(albedo[1], 0.005), max(albedo[2], 0.005)), material, light


@jit
def sample_direct_light(
    room: Array,
    primitives: Array,
    objects: Array,
    lights: Array,
    images: Array,
    layer: int,
    point: Vector,
    normal: Vector,
    seed: int,
    a: float,
    b: float,
) -> tuple[Vector, Vector, bool]:
    """Resampled importance sampling (Talbot et al. 2005): irradiance / pi, its direction and is_small."""
    total, irradiance, direction, distance, is_small = 0.0, (0.0, 0.0, 0.0), normal, 0.0, False
    count = int(room[rs.ROOM_LIGHT_COUNT])
    for index in range(count + 1):
        if index == count:
            if layer != 0 or room[rs.ROOM_SUN_IRRADIANCE] == 0:
                continue
            toward, small = sample_lobe(load_vector(room, rs.ROOM_SUN_DIRECTION), 1 - 1e-4 * abs(a), b), True
            reach = intersect_shell(room, point, toward)[0]
            window = find_aperture(room, lights, add_scaled(point, toward, reach))
            if window < 0 or lights[window, rs.LIGHT_KIND] != rs.WINDOW:
                continue
            value = scale(load_vector(room, rs.ROOM_SUN_IRRADIANCE), 1.0 - lights[window, rs.LIGHT_DIFFUSE])
        else:
            light = lights[index]
            if light[rs.LIGHT_LAYER] != layer:
                continue
            half, small = load_vector(light, rs.LIGHT_HALF_SIZE), light[rs.LIGHT_KIND] == rs.BULB
            if small:
                jitter = scale(sample_lobe((0.0, 1.0, 0.0), a, b), 0.8 * half[0])
            else:
                jitter = (a * half[0], b * half[1], (b if half[1] == 0 else a) * half[2])
            offset = add_scaled(add_scaled(load_vector(light, rs.LIGHT_CENTER), jitter, 1.0), point, -1.0)
            reach = math.sqrt(dot(offset, offset)) + 1e-6
            toward = scale(offset, 1 / reach)
            area = 4 * (half[0] * half[1] + half[1] * half[2] + half[0] * half[2])
            projected = (
                math.pi * half[0] ** 2 if small else area * max(0.0, -dot(toward, load_vector(light, rs.LIGHT_AXIS)))
            )
            value = scale(get_emission(light, images, toward, 3), projected / (reach * reach + 0.03))
        value = scale(value, max(0.0, dot(normal, toward)) / math.pi)
        weight = value[0] + value[1] + value[2]
        total += weight
        if weight > 0 and hash_uniform(seed, index) * total <= weight:
            irradiance, direction, distance, is_small = scale(value, 1 / weight), toward, reach, small
    if total > 0 and intersect_objects(room, primitives, objects, point, direction, distance - 0.01, True)[1] >= 0:
        total = 0.0
    return scale(irradiance, total), direction, is_small
