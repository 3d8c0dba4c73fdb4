"""Array layout of a procedural room, shared by the generator and the path tracer. Metres, +Y up."""

from typing import NamedTuple

import numpy as np

MAX_PRIMITIVES, MAX_OBJECTS, MAX_MATERIALS, MAX_LIGHTS = 384, 56, 96, 28
LAYER_COUNT = 2
"""Each room is rendered once per light layer; any weighted sum of the layers is a valid lighting."""

# The first column of each multi-column field.
ROOM_SIZE, ROOM_CAMERA, ROOM_SUN_DIRECTION, ROOM_SUN_IRRADIANCE = 0, 3, 6, 9
ROOM_OBJECT_COUNT, ROOM_LIGHT_COUNT, ROOM_HEADING = 12, 13, 14
PRIM_SHAPE, PRIM_CENTER, PRIM_HALF_SIZE, PRIM_COS, PRIM_SIN, PRIM_MATERIAL, PRIM_LIGHT = 0, 1, 4, 7, 8, 9, 10
OBJECT_MIN, OBJECT_MAX, OBJECT_START, OBJECT_END = 0, 3, 6, 7
MAT_ALBEDO, MAT_SECOND_ALBEDO, MAT_TEXTURE, MAT_SCALE, MAT_SPECULAR, MAT_SHININESS = 0, 3, 6, 7, 8, 9
MAT_BUMP, MAT_BEVEL, MAT_IMAGE = 10, 11, 12
LIGHT_KIND, LIGHT_LAYER, LIGHT_CENTER, LIGHT_HALF_SIZE, LIGHT_AXIS, LIGHT_RADIANCE = 0, 1, 2, 5, 8, 11
LIGHT_DIFFUSE, LIGHT_BEAM, LIGHT_IMAGE, LIGHT_PANE = 14, 15, 16, 17

BOX, CYLINDER, ELLIPSOID = range(3)
PLAIN, PLANKS, TILES, IMAGE, TWO_TONE, BRICKS, STRIPES = range(7)
WINDOW, PANEL, BULB = range(3)


class RoomArrays(NamedTuple):
    """Materials 0 to 5 are the shell's faces: -X, +X, floor, ceiling, -Z, +Z."""

    room: np.ndarray
    primitives: np.ndarray
    objects: np.ndarray
    materials: np.ndarray
    lights: np.ndarray


def allocate_room() -> RoomArrays:
    shapes = (15,), (MAX_PRIMITIVES, 11), (MAX_OBJECTS, 8), (MAX_MATERIALS, 13), (MAX_LIGHTS, 18)
    return RoomArrays(*(np.zeros(shape, np.float32) for shape in shapes))
