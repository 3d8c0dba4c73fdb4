"""A room under construction: its shell, materials, objects and lights."""

import colorsys
import math
import random

from models.training.synth.rooms import schema as rs

Vector = tuple[float, ...]
Part = tuple[int, Vector, Vector, int]
"""Shape, center, half size and material index, in the object's frame: +Z is its front, y = 0 is its base."""


class RoomBuilder:
    def __init__(self, seed: int, outdoor_count: int, indoor_count: int) -> None:
        """The image array holds outdoor_count outdoor views, then indoor_count indoor views and as many textures."""
        self.rng = rng = random.Random(seed)
        self.uniform, self.outdoor_count, self.indoor_count = rng.uniform, outdoor_count, indoor_count
        self.arrays = rs.allocate_room()
        self.primitive_count = self.object_count = self.material_count = self.light_count = 0
        self.is_hall = rng.random() < 0.22
        side_range, height_range = ((7, 18), (2.8, 6.5)) if self.is_hall else ((2.4, 7.5), (2.3, 3.3))
        self.size = (rng.uniform(*side_range), rng.uniform(*height_range), rng.uniform(*side_range))
        x, _, z = self.sample_floor_position(0.6)
        self.camera = (x, rng.uniform(0.95, 1.75), z)
        self.heading = rng.uniform(0, 2 * math.pi)
        """The azimuth of the panorama's middle column, clockwise from -Z."""
        self.clutter_materials: list[int] = []
        self.window_boxes: list[tuple[Vector, Vector]] = []

    def sample_floor_position(self, margin: float) -> Vector:
        return self.uniform(margin, self.size[0] - margin), 0, self.uniform(margin, self.size[2] - margin)

    def get_wall_pose(self, wall: int, fraction: float, inset: float, height: float = 0) -> tuple[Vector, float]:
        """A position at `fraction` along a wall, and the yaw that faces into the room."""
        width, _, depth = self.size
        return [
            ((inset, height, fraction * depth), math.pi / 2),
            ((width - inset, height, fraction * depth), -math.pi / 2),
            ((fraction * width, height, inset), 0.0),
            ((fraction * width, height, depth - inset), math.pi),
        ][wall]

    def sample_albedo(self, kind: str) -> Vector:
        uniform = self.uniform
        hue, saturation, value = {
            "white": (uniform(0.05, 0.16), uniform(0, 0.14), uniform(0.62, 0.88)),
            "paint": (uniform(0, 1), uniform(0, 0.8) ** 2, uniform(0.2, 0.8)),
            "wood": (uniform(0.04, 0.1), uniform(0.35, 0.85), uniform(0.25, 0.8) ** 2),
            "gray": (uniform(0, 0.7), uniform(0, 0.15), uniform(0.12, 0.75) ** 2),
            "vivid": (uniform(0, 1), uniform(0.3, 0.95), uniform(0.08, 0.7)),
        }[kind]
        return colorsys.hsv_to_rgb(hue, saturation, value)

    def add_material(self, kinds: str, textures: tuple[int, ...], gloss_chance: float, soft: bool = False) -> int:
        rng, uniform = self.rng, self.uniform
        if self.material_count == rs.MAX_MATERIALS:
            return rng.randrange(6, rs.MAX_MATERIALS)
        albedo, texture = self.sample_albedo(rng.choice(kinds.split())), rng.choice(textures)
        contrast = uniform(0.45, 0.95)
        second = tuple(c * contrast for c in albedo)
        if texture == rs.TWO_TONE or (texture == rs.STRIPES and rng.random() < 0.4):
            second = self.sample_albedo(rng.choice(["white", "wood", "paint"]))
        scale = rng.choice([0.1, 0.12, uniform(0.8, 1.5)]) if texture == rs.TWO_TONE else 2 ** uniform(-3, -0.6)
        specular = uniform(0.02, 0.09) if rng.random() < gloss_chance else 0
        bump = uniform(0.1, 0.7) if soft else rng.choice([0, 0, uniform(0, 0.2)])
        bevel = uniform(0.04, 0.15) if soft else uniform(0.003, 0.025)
        image = self.outdoor_count + self.indoor_count + rng.randrange(self.indoor_count) + rng.random()
        row = (*albedo, *second, texture, scale, specular, 2 ** uniform(3.5, 10), bump, bevel, image)
        self.arrays.materials[self.material_count] = row
        self.material_count += 1
        return self.material_count - 1

    def add_hard_material(self) -> int:
        return self.add_material("wood wood white white gray paint", (rs.PLAIN, rs.PLAIN, rs.PLANKS, rs.IMAGE), 0.6)

    def add_fabric_material(self) -> int:
        return self.add_material("gray white paint vivid wood", (rs.PLAIN, rs.PLAIN, rs.STRIPES, rs.IMAGE), 0.15, True)

    def add_object(self, position: Vector, yaw: float, parts: list[Part], light: int = -1) -> bool:
        """Returns False if the object does not fit or encloses the camera. The first part is the light's emitter."""
        if self.object_count == rs.MAX_OBJECTS or self.primitive_count + len(parts) > rs.MAX_PRIMITIVES:
            return False
        cos, sin, rows, low, high = math.cos(yaw), math.sin(yaw), [], [1e9] * 3, [-1e9] * 3
        for index, (shape, (x, y, z), half, material) in enumerate(parts):
            center = (position[0] + cos * x + sin * z, position[1] + y, position[2] - sin * x + cos * z)
            reach = (abs(cos) * half[0] + abs(sin) * half[2], half[1], abs(sin) * half[0] + abs(cos) * half[2])
            if all(abs(center[axis] - self.camera[axis]) < reach[axis] + 0.25 for axis in range(3)):
                return False
            low = [min(low[axis], center[axis] - reach[axis]) for axis in range(3)]
            high = [max(high[axis], center[axis] + reach[axis]) for axis in range(3)]
            rows.append((shape, *center, *half, cos, sin, material, light if index == 0 else -1))
        start, self.primitive_count = self.primitive_count, self.primitive_count + len(rows)
        self.arrays.primitives[start : self.primitive_count] = rows
        self.arrays.objects[self.object_count] = (*low, *high, start, self.primitive_count)
        self.object_count += 1
        return True

    def add_light(
        self,
        kind: int,
        layer: int,
        center: Vector,
        half: Vector,
        axis: Vector,
        radiance: Vector,
        diffuse: float = 1,
        beam: float = 1,
        image: float = 0,
        pane: float = 0,
    ) -> None:
        if self.light_count < rs.MAX_LIGHTS:
            row = (kind, layer, *center, *half, *axis, *radiance, diffuse, beam, image, pane)
            self.arrays.lights[self.light_count] = row
            self.light_count += 1

    def covers_window(self, position: Vector, radius: float) -> bool:
        return any(all(abs(position[a] - c[a]) < h[a] + radius for a in (0, 2)) for c, h in self.window_boxes)
