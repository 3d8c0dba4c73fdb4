"""Shadows on the real table, and how they move."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from roomlight import sphere
from tests.godot.pixels import compute_centroid, create_pose, to_linear_rgb
from tests.server.scripted import ScriptedSidecar, create_hand_frame, create_lamp_lighting
from tests.vectors.soft_shadows import trace_occlusion

pytestmark = pytest.mark.godot

# From above, 2 m across, +X to the right: a ball that only casts a shadow, 0.5 m over a catcher.
TABLE = """
build_scene(port, Vector2i(64, 64))
view.transparent_bg = true
state.catcher = add_node(Catcher.new())
state.catcher.contact_strength = 0.0
add_ball(Vector3(0, 0.5, 0), 0.25).cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_SHADOWS_ONLY
camera.set_perspective(2.0 * rad_to_deg(atan(0.5)), 0.5, 4.0)
camera.look_at_from_position(Vector3(0, 2, 0), Vector3.ZERO, Vector3.FORWARD)
"""
THICK_CATCHER = "state.catcher.mesh = BoxMesh.new()\nstate.catcher.mesh.size = Vector3(2, 0.01, 2)\n"
CAPTURE = "await advance_frames()\nreturn await capture_image(2)"


def locate_shadow_m(image):
    return compute_centroid(image[..., 3]) / 32 - 1


@pytest.mark.parametrize("light", ["", "room.light = add_node(OmniLight3D.new())"], ids=["directional", "omni"])
@pytest.mark.parametrize("mesh", ["", THICK_CATCHER], ids=["plane", "box"])
def test_in_passthrough_a_shadow_takes_away_the_key_lights_share_and_the_rest_is_clear(godot, light, mesh):
    godot(TABLE + mesh + light, port=0)
    godot.set_lighting(create_lamp_lighting((1, 2, 0), intensity=1.0, ambient=0.3, sharpness=3000))
    image = godot(CAPTURE)
    direct = 2 / np.sqrt(5) / np.pi
    x, y = compute_centroid(image[..., 3]).round().astype(int)
    assert locate_shadow_m(image) == approx((-0.35 if light else -0.25, 0), abs=0.05)
    assert image[y - 3 : y + 3, x - 3 : x + 3, 3].mean() / 255 == approx(direct / (direct + 0.3), abs=0.04)
    assert image[:, 40:, 3].max() == 0
    assert image[..., :3].max() <= 2


def test_a_catcher_ignores_the_games_other_lights_and_shows_nothing_without_shadows(godot):
    godot(
        TABLE
        + THICK_CATCHER
        + "state.extra_light = add_node(OmniLight3D.new())\nstate.extra_light.position = Vector3(-0.3, 1, 0)",
        port=0,
    )
    godot.set_lighting(create_lamp_lighting((1, 2, 0), ambient=0.3))
    for shadowed in (False, True):
        image = godot("state.extra_light.shadow_enabled = shadowed\n" + CAPTURE, shadowed=shadowed)
        assert locate_shadow_m(image) == approx((-0.25, 0), abs=0.05)
        assert image[:, 44:, 3].max() == 0
    assert godot("room.shadows = false\n" + CAPTURE)[..., 3].max() == 0


def test_a_shadow_darkens_a_backdrop_by_the_same_share(godot):
    godot(TABLE + "view.transparent_bg = false\nRenderingServer.set_default_clear_color(Color.GRAY)", port=0)
    godot.set_lighting(create_lamp_lighting((0, 1, 0), intensity=np.pi * 0.3, ambient=0.3, sharpness=3000))
    image = to_linear_rgb(godot(CAPTURE))
    assert image[30:34, 30:34].mean() / image[2:6, 2:6].mean() == approx(0.5, abs=0.04)


def create_disc_lighting(towards, size_deg, **options):
    lighting = create_lamp_lighting(towards, sharpness=3000, **options)
    return replace(lighting, key=replace(lighting.key, angular_size_deg=size_deg))


@pytest.mark.parametrize(("size_deg", "intensity"), [(20, 2.0), (58, 2.0), (58, 0.0)], ids=["20", "58", "even"])
def test_a_catchers_penumbra_and_contact_darkening_match_ray_tracing(godot, size_deg, intensity):
    godot(
        TABLE.replace("Vector3(0, 0.5, 0), 0.25", "Vector3(0, 0.05, 0), 0.05")
        + "state.catcher.contact_strength = 1.0\nview.transparent_bg = false\n"
        + "RenderingServer.set_default_clear_color(Color.WHITE)\ncamera.set_orthogonal(0.32, 0.5, 4.0)",
        port=0,
    )
    lighting = create_disc_lighting((1, 2, 0), size_deg, intensity=2.0, ambient=0.2)
    godot.set_lighting(lighting if intensity else replace(lighting, key=None))
    removed = 1 - to_linear_rgb(godot(CAPTURE))[32, :, 1]
    points = np.outer(np.arange(64) - 31.5, [0.005, 0, 0]) + np.array([0, 0, 0.0025])
    ball, direct = (points, np.array([0, 0.05, 0]), 0.05), intensity * 2 / np.sqrt(5) / np.pi
    expected = direct * trace_occlusion(*ball, (1, 2, 0), size_deg) + 0.2 * trace_occlusion(*ball, (0, 1, 0), 180)
    assert np.abs(removed - expected / (direct + 0.2)).mean() < 0.03


def test_a_catcher_follows_casters_that_move_hide_and_are_freed(compatibility):
    compatibility(TABLE + "state.ball = view.get_child(-1)", port=0)
    compatibility.set_lighting(create_disc_lighting((0, 1, 0), 10))
    assert locate_shadow_m(compatibility(CAPTURE)) == approx((0, 0), abs=0.02)
    image = compatibility("state.ball.position.z = 0.5\nreturn await capture_image()")
    assert locate_shadow_m(image) == approx((0, 0.5), abs=0.02)
    assert compatibility("state.ball.hide()\n" + CAPTURE)[..., 3].max() == 0
    assert compatibility("state.ball.show()\n" + CAPTURE)[..., 3].max() > 200
    assert compatibility("state.ball.free()\n" + CAPTURE)[..., 3].max() == 0


def test_a_catcher_follows_a_skeleton(compatibility):
    compatibility(TABLE, port=0)
    compatibility(
        """
        var ball: MeshInstance3D = view.get_child(-1)
        var arrays := ball.mesh.surface_get_arrays(0)
        var bones := PackedInt32Array()
        var weights := PackedFloat32Array()
        for vertex in arrays[Mesh.ARRAY_VERTEX]:
            bones.append_array([0, 0, 0, 0])
            weights.append_array([1, 0, 0, 0])
        arrays[Mesh.ARRAY_BONES] = bones
        arrays[Mesh.ARRAY_WEIGHTS] = weights
        ball.mesh = ArrayMesh.new()
        ball.mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
        state.skeleton = add_node(Skeleton3D.new())
        state.skeleton.add_bone("root")
        ball.skeleton = state.skeleton.get_path()
        """
    )
    compatibility.set_lighting(create_disc_lighting((0, 1, 0), 10))
    for z in (0.0, 0.3):
        image = compatibility("state.skeleton.set_bone_pose_position(0, Vector3(0, 0, z))\n" + CAPTURE, z=z)
        assert locate_shadow_m(image) == approx((0, z), abs=0.03)


@pytest.mark.parametrize(("distance_m", "atlas_size"), [(100, 4096), (5, 4096), (100, 2048)])
def test_a_default_sun_gives_a_small_object_a_shadow_that_touches_it_and_no_acne(godot, distance_m, atlas_size):
    godot(
        """
        build_scene(0, Vector2i(96, 96))
        set_shadow_atlas_size(atlas_size)
        state.sun = add_node(DirectionalLight3D.new())
        state.sun.directional_shadow_max_distance = distance_m
        for box in [AABB(Vector3(-1, -0.04, -1), Vector3(2, 0.04, 2)), AABB(Vector3(0, 0, -0.04), Vector3.ONE * 0.08)]:
            var node := add_ball(box.get_center())
            node.material_override = node.mesh.material
            node.mesh = BoxMesh.new()
            node.mesh.size = box.size
        camera.look_at_from_position(Vector3(0, 0.313, 0), Vector3.ZERO, Vector3.FORWARD)  # 5 mm a pixel.
        """,
        distance_m=distance_m,
        atlas_size=atlas_size,
    )
    godot.set_lighting(create_disc_lighting((1, 1, 0), 58, intensity=2, ambient=0.1))
    image = to_linear_rgb(godot(CAPTURE))[..., 1]
    unshadowed = to_linear_rgb(godot("state.sun.shadow_caster_mask = 0\n" + CAPTURE))[..., 1]
    assert (image / unshadowed)[46:50, 45:47].mean() < 0.55, "within 15 mm of the cube"
    assert (image / unshadowed)[:24].min() > 0.93


def test_a_wide_lamp_casts_a_softer_shadow(godot):
    """Compatibility cannot blur a shadow, and makes it fainter."""
    godot(TABLE + "state.catcher.free()\nadd_ball(Vector3(0, -50, 0), 50.0)", port=0)
    depths = []
    for size_deg in (4, 40):
        godot.set_lighting(create_disc_lighting((0, 1, 0), size_deg, intensity=2, ambient=0.05))
        image = to_linear_rgb(godot(CAPTURE))[..., 1]
        shade = (1 - image / np.median(image))[16:48, 16:48].clip(0)
        depths.append((shade**2).sum() / shade.sum())
    assert 0.3 < depths[1] < 0.96 * depths[0]


def test_a_switched_lamp_is_followed_within_a_second_and_its_shadow_moves_smoothly(compatibility):
    godot = compatibility
    godot(TABLE + "room.glide_s = 0.15", port=0)
    godot.set_lighting(create_lamp_lighting((1, 1, 0)))
    start = locate_shadow_m(godot(CAPTURE))
    godot.set_lighting(create_lamp_lighting((-1, 1, 0)))
    frames = godot("var all := []\nfor frame in 45:\n    all.append(await capture_image())\nreturn all")
    path = np.array([start, *map(locate_shadow_m, frames)])
    assert path[[0, -1], 0] == approx([-0.5, 0.5], abs=0.05)
    assert np.diff(path[:, 0]).min() > -0.02
    assert np.abs(np.diff(path, axis=0)).max() < 0.25


def test_jitter_and_auto_exposure_leave_the_shadow_still(compatibility):
    godot, random = compatibility, np.random.default_rng(0)
    godot(TABLE + "room.glide_s = 0.15", port=0)
    towards, positions = sphere.normalize_vectors(np.array([1.0, 2, 0])), []
    for stops in np.linspace(-2, 2, 12):
        lighting = create_lamp_lighting(towards + random.normal(0, 0.02, 3) * bool(positions), ambient=0.2)
        lighting.gain[:] = 2**stops * np.array([1 + stops / 10, 1, 1 - stops / 10])
        godot.set_lighting(lighting)
        positions.append(locate_shadow_m(godot(CAPTURE)))
    directions = np.array([(-x, 0.5, -z) for x, z in positions])
    assert sphere.compute_angle_deg(directions, directions.mean(0)).max() < 2


def test_the_light_stays_put_while_the_head_turns_and_follows_the_origin(compatibility):
    godot = compatibility
    with ScriptedSidecar(create_lamp_lighting((1, 2, 0))) as sidecar:
        godot(TABLE + "state.eye = camera.transform", port=sidecar.port)
        for frame in range(1, 4):
            sidecar.submit_frame(
                frame=create_hand_frame((0, 0, 0, 0), camera_to_world=create_pose(30 * frame), time_s=frame)
            )
            image = godot(
                "await wait_until(func(): return room.lighting and room.lighting.capture_time_s == time)\n"
                "set_head_pose(to_transform(head))\ncamera.transform = state.eye\n" + CAPTURE,
                time=frame,
                head=create_pose(30 * frame + 90 * 0.04),
            )
            assert locate_shadow_m(image) == approx((-0.25, 0), abs=0.04)
    move = "origin.transform = to_transform(moved)\norigin.world_scale = 2.0\ncamera.global_transform = state.eye\n"
    assert locate_shadow_m(godot(move + CAPTURE, moved=create_pose(90, (3, 0, 1)))) == approx((0, 0.25), abs=0.04)


def test_an_omni_light_stands_where_the_origin_and_its_scale_put_the_lamp(headless):
    headless("build_scene()\nroom.light = add_node(OmniLight3D.new())")
    headless.set_lighting(create_lamp_lighting((1, 0, 0)))
    position = headless(
        "origin.transform = to_transform(moved)\norigin.world_scale = 3.0\n"
        "await advance_frames(2)\nreturn room.light.global_position",
        moved=create_pose(90, (10, 0, 1)),
    )
    assert position == approx((10, 0, 1 - 3 * 2), abs=0.05)
