"""Generates a random room with two layers of light."""

from models.training.synth.rooms import furniture, lamps
from models.training.synth.rooms import schema as rs
from models.training.synth.rooms.builder import RoomBuilder


def add_shell(builder: RoomBuilder) -> None:
    rng, materials = builder.rng, builder.arrays.materials
    wall_textures = (
        rs.PLAIN,
        rs.TWO_TONE,
        rs.TWO_TONE,
        rs.TWO_TONE,
        rs.IMAGE,
        rs.BRICKS,
        rs.TILES,
        rs.PLANKS,
        rs.STRIPES,
    )
    for face in range(6):
        if face == 2:
            builder.add_material(
                "wood wood gray gray white paint", (rs.PLAIN, rs.PLANKS, rs.PLANKS, rs.TILES, rs.IMAGE), 0.75
            )
        elif face == 3:
            builder.add_material("white white white white wood gray", (rs.PLAIN,) * 3 + (rs.TILES, rs.PLANKS), 0.1)
        else:
            builder.add_material("white white white white paint paint wood gray", wall_textures, 0.25)
            if face and rng.random() < 0.75:
                materials[face] = materials[0]
    textures = (rs.PLAIN, rs.PLAIN, rs.IMAGE, rs.IMAGE)
    builder.clutter_materials = [builder.add_material("gray white vivid vivid wood", textures, 0.6) for _ in range(12)]


def generate_room(seed: int, outdoor_count: int, indoor_count: int) -> rs.RoomArrays:
    builder = RoomBuilder(seed, outdoor_count, indoor_count)
    rng, arrays = builder.rng, builder.arrays
    add_shell(builder)
    if rng.random() < 0.76:
        lamps.add_daylight(builder)
    else:
        lamps.add_ceiling_lights(builder, 0)
    if rng.random() < 0.4:
        doorway_image = outdoor_count + rng.randrange(indoor_count) + rng.random()
        lamps.add_windows(builder, 0, rng.randrange(4), doorway_image, is_doorway=True)
    kinds = [lamps.add_ceiling_lights, lamps.add_standing_lamps, lamps.add_soft_panels]
    rng.choices(kinds, [0.58, 0.26, 0.16])[0](builder, 1)
    furniture.add_fixtures(builder)
    furniture.add_furniture(builder)
    arrays.room[: rs.ROOM_SUN_DIRECTION] = (*builder.size, *builder.camera)
    arrays.room[rs.ROOM_OBJECT_COUNT :] = builder.object_count, builder.light_count, builder.heading
    return arrays
