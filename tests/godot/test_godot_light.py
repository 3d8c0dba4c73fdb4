"""The light that Godot renders, against the light that the sidecar meant."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from roomlight import sphere
from roomlight.bundled import GODOT_DEMO
from roomlight.host.outputs import describe_panorama
from roomlight.lighting import PointLighting
from tests.godot.pixels import compute_centroid, create_pose, measure_diffuse, to_linear_rgb
from tests.godot.remote import WAIT_UNTIL_LIT
from tests.server.scripted import ScriptedSidecar, create_lamp_lighting
from tests.vectors.lamps import AXES, write_vectors
from tests.vectors.slots import RANK_SWAPS, create_slotted_lighting

pytestmark = pytest.mark.godot

BALL = "build_scene(0, Vector2i(16, 16))\nstate.ball = add_ball()\n"
SETUP_BY_LIGHT_PATH = {
    "key light": "",
    "omni light": "room.light = add_node(OmniLight3D.new())",
    "folded": "room.key.enabled = false",
    "tint material": "materials.append(TintMaterial.new())\nstate.ball.material_override = materials[-1]",
}
X, Y, Z = np.eye(3)


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "lamps.json"
    write_vectors(path)
    return {case["name"]: case for case in json.loads(path.read_text())["cases"]}


def show_case(godot, case, through):
    godot(BALL + SETUP_BY_LIGHT_PATH[through] + "\nroom.lighting = decode_lighting(update)", update=case["update"])


def get_expected_diffuse(case, direction):
    return next(sample["matte"] for sample in case["samples"] if np.allclose(sample["direction"], direction))


def create_uniform_lighting(radiance):
    return describe_panorama(np.full((128, 256, 3), radiance, np.float32))


def test_the_shared_vectors_are_decoded_as_python_wrote_them(headless, vectors):
    for case in vectors.values():
        key, matte, radiance = headless(
            """
            var lighting = decode_lighting(case.update)
            var matte := []
            var radiance := []
            for sample in case.samples:
                var d := to_vector(sample.direction)
                var at := Vector2(atan2(d.x, -d.z) / TAU + 0.5, acos(d.y) / PI) * Vector2(256, 128)
                var texel: Color = lighting.panorama.get_pixelv(Vector2i(at).min(Vector2i(255, 127)))
                matte.append(lighting.evaluate_diffuse(d))
                radiance.append(Vector3(texel.r, texel.g, texel.b) * lighting.gain)
            return [lighting.key.get_radiance(lighting.gain) if lighting.key else Vector3.ZERO, matte, radiance]
            """,
            case=case,
        )
        assert key == approx(case["key_shows"], rel=0.03)
        assert matte == approx(np.array([sample["harmonics"] for sample in case["samples"]]), abs=1e-4)
        assert radiance == approx(np.array([sample["panorama"] for sample in case["samples"]]), rel=0.03)


@pytest.mark.parametrize("through", ["key light", "folded", "tint material"])
def test_a_white_ball_under_a_uniform_panorama_shows_its_radiance(godot, vectors, through):
    show_case(godot, vectors["uniform"], through)
    assert measure_diffuse(godot, [X, -Y]) == approx(
        np.array([get_expected_diffuse(vectors["uniform"], X)] * 2), rel=0.05
    )


@pytest.mark.parametrize("through", SETUP_BY_LIGHT_PATH)
def test_a_lamp_on_each_axis_lights_its_side_of_a_white_ball_by_the_analytic_amount(godot, vectors, through):
    for name in [*AXES, "oblique"]:
        case = vectors[name]
        towards = np.array(case["towards"])
        show_case(godot, case, through)
        near, far = measure_diffuse(godot, [towards, -towards])
        assert near == approx(get_expected_diffuse(case, towards), rel=0.05), name
        assert far == approx(get_expected_diffuse(vectors["uniform"], X), abs=0.1 * float(near.max())), name


@pytest.mark.parametrize("through", ["key light", "folded"])
def test_a_lamp_on_each_axis_shows_in_its_place_in_a_mirror_ball(godot, vectors, through):
    eye = sphere.normalize_vectors(np.array([1.0, 0.8, 1.2]))
    right = sphere.normalize_vectors(np.cross(Y, eye))
    godot(f"build_scene(0, Vector2i(48, 48))\nadd_ball(Vector3.ZERO, 0.5, true)\n{SETUP_BY_LIGHT_PATH[through]}")
    for name, towards in AXES.items():
        image = godot(
            "room.lighting = decode_lighting(update)\nlook_from(to_vector(eye))\n"
            "await advance_frames()\nreturn await capture_image()",
            update=vectors[name]["update"],
            eye=eye,
        )
        normal = sphere.normalize_vectors(eye + towards)
        expected = 24 + 24 * np.array([normal @ right, -normal @ np.cross(eye, right)])
        assert compute_centroid(to_linear_rgb(image)[..., 1] > 0.7) == approx(expected, abs=2.5), name


@pytest.mark.parametrize("ambient", [0.05, 0.3])
def test_a_shadowed_key_light_follows_the_cosine_law(godot, ambient):
    cosines = np.array([1, 0.75, 0.5, 0.25])
    godot(BALL + "state.ball.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF")
    godot.set_lighting(create_lamp_lighting(X, intensity=0.6 * np.pi, ambient=ambient, sharpness=3000))
    normals = np.outer(cosines, X) + np.outer(np.sqrt(1 - cosines**2), Z)
    assert measure_diffuse(godot, normals)[:, 1] == approx(ambient + 0.6 * cosines, rel=0.05)


def test_under_one_hard_lamp_no_normal_gets_negative_light(godot):
    """Negative light would subtract from the ball's emission."""
    godot(
        "build_scene(0, Vector2i(32, 32))\nstate.ball = add_ball()\n"
        "room.key.enabled = false\nlook_from(Vector3.BACK, 0.7)"
    )
    glow = godot(
        """
        camera.environment = Environment.new()
        state.ball.add_child(Point.new())
        state.ball.mesh.material.emission_enabled = true
        state.ball.mesh.material.emission = Color(0.4, 0.4, 0.4)
        return await capture_image()
        """
    )
    godot.set_lighting(create_lamp_lighting((1, 0, -1), intensity=9, ambient=0, sharpness=3000))
    lit = to_linear_rgb(godot("await advance_frames(20)\nreturn await capture_image()"))
    assert lit.max() > 0.5
    assert (lit - to_linear_rgb(glow)).min() > -0.004


def integrate_diffuse(lighting, normals):
    weights = (sphere.get_directions(128) @ normals.T).clip(0) * sphere.get_solid_angles(128)[..., None] / np.pi
    return np.tensordot(weights, lighting.panorama, ((0, 1), (0, 1)))


def create_three_lamps():
    panorama = sum(
        create_lamp_lighting(towards, power, ambient=0.03).panorama
        for towards, power in [(Y, 1.2), (X + Y / 2, 0.9), (Y / 2 - Z, 0.6)]
    )
    return describe_panorama(panorama)


@pytest.mark.parametrize("setting", ["", "room.preset = Room.Preset.QUEST"])
def test_lights_and_remainder_add_up_to_the_whole(godot, setting):
    lighting, normals = create_three_lamps(), np.array([X, Y, -Z, sphere.normalize_vectors(X + Y - Z)])
    godot(BALL + "state.ball.add_child(Point.new())\nroom.shadows = false\n" + setting)
    godot.set_lighting(lighting)
    assert measure_diffuse(godot, normals) == approx(
        integrate_diffuse(lighting, normals), abs=0.06 if setting else 0.02
    )
    visible_light_count = godot(
        'return view.find_children("*", "Light3D", true, false).filter(func(l): return l.visible).size()'
    )
    assert visible_light_count == (1 if setting else 3)


@pytest.mark.parametrize(("slots_before", "slots_after", "is_stationary"), RANK_SWAPS)
def test_lesser_lights_follow_their_slot_or_else_their_index(headless, slots_before, slots_after, is_stationary):
    step_half_way = """
        room._process(log(2.0) * room.glide_s)
        var lights = view.find_children("*", "Light3D", true, false).filter(func(light): return light.visible)
        return lights.map(func(light): return light.global_basis.z)
        """
    headless("build_scene()\nroom.glide_s = 1.0\nroom.set_process(false)")
    headless.set_lighting(create_slotted_lighting([X, Z], slots_before))
    before = headless(step_half_way)
    headless.set_lighting(create_slotted_lighting([Z, X], slots_after))
    angles_deg = sphere.compute_angle_deg(np.array(before), np.array(headless(step_half_way)))
    assert angles_deg == approx([0, 0, 0] if is_stationary else [0, 45, 45], abs=1)


def test_with_every_lamp_folded_in_a_probe_gets_the_harmonics_as_sent(compatibility):
    lighting, normals = create_three_lamps(), np.array([X, Y, -Z, -Y])
    compatibility(BALL + SETUP_BY_LIGHT_PATH["folded"] + "\nroom.lesser.enabled = false")
    compatibility.set_lighting(lighting)
    expected = np.array(
        compatibility("return normals.map(to_vector).map(room.lighting.evaluate_diffuse)", normals=normals)
    )
    assert measure_diffuse(compatibility, normals) == approx(expected, abs=0.01)


def test_applying_a_lighting_a_thousand_times_equals_applying_it_once(godot):
    godot(BALL + "room.glide_s = 0.15")
    godot.set_lighting(create_three_lamps())
    once = measure_diffuse(godot, [X, Y, Z])
    godot("for time in 1000:\n    room.lighting = room.lighting.duplicate()\n    room._process(1.0 / 60)")
    assert measure_diffuse(godot, [X, Y, Z]) == approx(once, abs=0.005)


def test_removing_the_node_restores_the_scenes_own_light(godot):
    before = godot(
        """
        build_scene(0, Vector2i(32, 32))
        add_ball()
        look_from(Vector3.BACK, 1.5)
        state.sun = add_node(DirectionalLight3D.new())
        state.sun.rotation = Vector3(-0.5, -1.0, 0.0)
        state.sun.light_color = Color.ORANGE
        var world := WorldEnvironment.new()
        world.environment = Environment.new()
        world.environment.background_mode = Environment.BG_COLOR
        world.environment.background_color = Color(0.2, 0.3, 0.5)
        add_node(world)
        return await capture_image()
        """
    )
    godot.set_lighting(create_three_lamps())
    during = godot("await advance_frames()\nreturn await capture_image()")
    assert godot("return state.sun.basis.z") == approx(Y, abs=0.02)
    assert np.abs(during.astype(int) - before).max() > 50
    assert during[0, 0].tolist() == approx(before[0, 0].tolist(), abs=2), "the background is the scene's"
    assert np.array_equal(
        godot("view.remove_child(room)\nstate.after = await capture_image()\nreturn state.after"), before
    )
    assert np.array_equal(godot("add_node(room)\nawait advance_frames(2)\nreturn await capture_image()"), during)


def test_removing_the_node_from_a_scene_with_no_light_leaves_it_dark(godot):
    godot(BALL)
    godot.set_lighting(create_three_lamps())
    assert measure_diffuse(godot, [Y]).min() > 0.3
    godot("room.free()")
    assert measure_diffuse(godot, [Y]).max() == 0


def test_a_dark_room_looks_dark_unless_it_is_clamped(godot):
    godot(BALL)
    godot.set_lighting(replace(create_lamp_lighting(Y), gain=np.full(3, 0.004, np.float32)))
    assert measure_diffuse(godot, [X, Y]).max() < 0.006
    godot("room.ambient.minimum = 0.2")
    assert measure_diffuse(godot, [X, Y]) == approx(0.2, abs=0.015)


def test_each_part_can_be_scaled_capped_frozen_and_turned_off(compatibility):
    godot = compatibility
    godot(BALL + "room.shadows = false")
    godot.set_lighting(create_lamp_lighting(Y, intensity=0.4 * np.pi, ambient=0.2))

    def measure_after(setting):
        godot(setting)
        top, bottom = measure_diffuse(godot, [Y, -Y])[:, 1]
        return approx((top - bottom, bottom), abs=0.015)

    assert measure_after("pass") == (0.4, 0.2)
    assert measure_after("room.key.scale = 0.5\nroom.ambient.scale = 2.0") == (0.2, 0.4)
    assert measure_after("room.key.maximum = 0.1\nroom.ambient.maximum = 0.3") == (0.1, 0.3)
    godot("room.key = null\nroom.ambient = null\nroom.key.frozen = true")
    godot.set_lighting(create_lamp_lighting(X, ambient=0.1))
    assert measure_after("pass") == (0.4, 0.1)
    assert measure_after("room.ambient.enabled = false") == (0.4, 0.0)


def test_shaders_get_the_lesser_lamps_in_the_games_axes_and_white_without_a_node(godot):
    lighting, normals = (
        create_three_lamps(),
        np.array([X, Y, -Z, sphere.normalize_vectors(X + Y - Z), sphere.normalize_vectors(Z - X + Y)]),
    )
    godot(BALL + SETUP_BY_LIGHT_PATH["tint material"] + "\norigin.rotation.y = PI / 2")
    godot.set_lighting(lighting)
    expected = integrate_diffuse(lighting, normals)
    assert measure_diffuse(godot, normals @ create_pose(90)[:3, :3].T) == approx(expected, abs=0.06)
    godot('materials[-1].set_shader_parameter("directionality", 0.0)')
    assert measure_diffuse(godot, [X]) == approx(godot("return room.lighting.get_brightness()"), abs=0.01)
    godot("room.free()")
    assert measure_diffuse(godot, [X]) == approx(1, abs=0.02)


def test_the_manuals_custom_shader_is_lit(compatibility):
    code = (GODOT_DEMO.parents[1] / "docs/godot.md").read_text("utf-8").split("```glsl")[1].split("```")[0]
    compatibility(BALL + SETUP_BY_LIGHT_PATH["tint material"])
    compatibility("materials[-1].shader = Shader.new()\nmaterials[-1].shader.code = code", code=code)
    compatibility.set_lighting(create_lamp_lighting(X, intensity=0.4 * np.pi, ambient=0.1))
    facing, opposite = measure_diffuse(compatibility, [X, -X])[:, 1]
    assert facing / opposite == approx(5, rel=0.1)


def test_reflections_follow_at_their_interval_while_ambient_follows_at_once(godot):
    godot(BALL + "room.reflection_interval_s = 1.0\nstate.mirror = add_ball(Vector3(0, 2, 0), 0.5, true)")
    look = """
        await advance_frames(frames)
        look_from(Vector3.BACK, 0.05)
        var matte = await capture_image()
        camera.position.y = 2.0
        return [matte, await capture_image()]
        """

    def measure_diffuse_and_mirror(frames):
        return approx([to_linear_rgb(image).mean() for image in godot(look, frames=frames)], rel=0.15)

    godot.set_lighting(create_uniform_lighting(0.2))
    assert measure_diffuse_and_mirror(1) == [0.2, 0.2]
    godot.set_lighting(create_uniform_lighting(0.6))
    assert measure_diffuse_and_mirror(1) == [0.6, 0.2]
    assert measure_diffuse_and_mirror(60) == [0.6, 0.6]
    godot("room.reflections.enabled = false")
    assert godot(look, frames=1)[1][..., :3].max() < 5


def test_the_scenes_own_sky_stays_unless_it_is_replaced(godot):
    before = godot(
        """
        build_scene(0, Vector2i(16, 16))
        add_ball()
        look_from(Vector3.BACK, 2.0)
        camera.environment = Environment.new()
        camera.environment.background_mode = Environment.BG_SKY
        camera.environment.sky = Sky.new()
        camera.environment.sky.radiance_size = Sky.RADIANCE_SIZE_32
        camera.environment.sky.sky_material = PanoramaSkyMaterial.new()
        var blue := Image.create_empty(2, 2, false, Image.FORMAT_RGB8)
        blue.fill(Color.BLUE)
        camera.environment.sky.sky_material.panorama = ImageTexture.create_from_image(blue)
        return await capture_image()
        """
    )
    godot.set_lighting(create_uniform_lighting(0.3))
    after = godot("await advance_frames()\nreturn await capture_image()")
    assert np.array_equal(after[0, 0], before[0, 0])
    assert to_linear_rgb(after)[8, 8] == approx(0.3, abs=0.02)
    gradient = np.linspace(0.5, 0.1, 128, dtype=np.float32)[:, None, None] * np.ones((1, 256, 3), np.float32)
    lighting = describe_panorama(gradient)
    godot.set_lighting(lighting)
    assert measure_diffuse(godot, [Y, -Y], settle_frames=20) == approx(
        integrate_diffuse(lighting, np.array([Y, -Y])), abs=0.02
    )
    godot.set_lighting(create_uniform_lighting(0.3))
    godot("look_from(Vector3.BACK, 2.0)")
    assert to_linear_rgb(godot("room.replace_sky = true\nawait advance_frames()\nreturn await capture_image()"))[
        0, 0
    ] == approx(0.3, abs=0.02)


def test_a_named_point_lights_the_objects_near_it(godot):
    name = godot(
        BALL
        + "room.shadows = false\nstate.point = Point.new()\nstate.point.reach = 1.0\n"
        + "state.ball.add_child(state.point)\nreturn state.point.get_id()"
    )
    room, window = (
        create_lamp_lighting(Y, intensity=0.6, ambient=0.1),
        create_lamp_lighting(X, intensity=0.4 * np.pi, ambient=0.2),
    )
    here = PointLighting(name, np.zeros(3), window.key, window.harmonics, window.remainder_harmonics)
    godot.set_lighting(replace(room, points=(here,)))
    assert measure_diffuse(godot, [X, -X])[:, 1] == approx([0.6, 0.2], abs=0.05)
    godot("origin.rotation.y = PI / 2")
    assert measure_diffuse(godot, [-Z, Z], settle_frames=20)[:, 1] == approx([0.6, 0.2], abs=0.05)
    godot("state.point.position.x = 5.0")
    assert measure_diffuse(godot, [-Z, Z], settle_frames=20)[:, 1] == approx([0.1, 0.1], abs=0.02)


@pytest.mark.parametrize("suffix", ["res", "tres"])
def test_a_saved_lighting_lights_a_scene_with_no_sidecar(compatibility, suffix):
    godot, path = compatibility, f"res://saved.{suffix}"
    godot(BALL)
    godot.set_lighting(create_three_lamps())
    live = measure_diffuse(godot, [X, Y, -Z, Z])
    assert godot("return ResourceSaver.save(room.lighting, path)", path=path) == 0
    godot(BALL + 'room.saved_lighting = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)', path=path)
    assert measure_diffuse(godot, [X, Y, -Z, Z]) == approx(live, abs=0.005)


@pytest.mark.parametrize(("version", "expected_message"), [(2, "newer roomlight"), (0, "empty or damaged")])
def test_a_saved_lighting_of_another_format_is_refused_by_name(headless, version, expected_message):
    headless("build_scene()")
    headless.set_lighting(create_lamp_lighting())
    problem, refused = headless(
        """
        var saved = room.lighting
        saved.format_version = version
        build_scene()
        room.saved_lighting = saved
        await advance_frames(2)
        return [room.problem, room.lighting == null]
        """,
        version=version,
    )
    assert expected_message in problem
    assert refused


def test_the_light_of_an_override_goes_when_it_ends_with_no_frames(compatibility):
    with ScriptedSidecar() as sidecar:
        compatibility(
            "build_scene(port, Vector2i(16, 16))\nadd_ball()\nawait wait_until(room.is_connected_to_sidecar)",
            port=sidecar.port,
        )
        sidecar.streams.default.set_override(create_lamp_lighting(X))
        compatibility(WAIT_UNTIL_LIT, towards=X)
        assert measure_diffuse(compatibility, [X]).min() > 0.9
        sidecar.streams.default.set_override(None)
        compatibility("await wait_until(func(): return not room.lighting.key)")
        assert measure_diffuse(compatibility, [X, -X]) == approx(0.18, abs=0.015)
