"""The node in an ordinary game: tweens, pauses, scene changes, layers, and scripts that hold the light."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tests.godot.pixels import measure_diffuse, to_linear_rgb
from tests.server.scripted import create_lamp_lighting

pytestmark = pytest.mark.godot

X, Y, Z = np.eye(3)
SUN_SCENE = "build_scene()\nstate.sun = add_node(DirectionalLight3D.new())\n"
GET_SUN_DIRECTION = "\nawait advance_frames(2)\nreturn state.sun.global_basis.z"
LIST_LIGHTS = 'var lights = view.find_children("*", "Light3D", true, false).filter(func(light): return light.visible)\n'


def test_reflections_are_steady_while_the_environment_is_tweened(godot):
    godot(
        """
        build_scene(0, Vector2i(8, 8))
        room.glide_s = 0.15
        add_ball(Vector3.ZERO, 0.5, true)
        look_from(Vector3.BACK, 0.05)
        camera.environment = Environment.new()
        camera.environment.background_mode = Environment.BG_COLOR
        """
    )
    godot.set_lighting(create_lamp_lighting(Y, ambient=0.3))
    images = godot(
        """
        var images := [await capture_image(2)]
        var tween := room.create_tween().set_parallel()
        for property in ["ambient_light_energy", "background_energy_multiplier", "sky_rotation:y"]:
            tween.tween_property(camera.environment, property, 0.5, 1.0)
        for frame in 6:
            images.append(await capture_image())
        return images
        """
    )
    before, *during = (to_linear_rgb(image).mean() for image in images)
    assert before > 0.2
    assert during == approx([before] * 6, abs=0.005)


def test_the_room_still_reflects_inside_a_reflection_probe(godot):
    godot(
        """
        build_scene(0, Vector2i(8, 8))
        view.transparent_bg = true
        add_ball(Vector3.ZERO, 0.5, true)
        look_from(Vector3.BACK, 0.05)
        """
    )
    godot.set_lighting(create_lamp_lighting(Y, ambient=0.3))
    before, after = godot(
        """
        var before = await capture_image(2)
        add_node(ReflectionProbe.new()).position.x = 2.0
        return [before, await capture_image(12)]
        """
    )
    assert to_linear_rgb(before).mean() > 0.2
    assert np.array_equal(after, before)


def test_harmonics_follow_real_time_while_the_game_is_stopped(compatibility):
    compatibility("build_scene(0, Vector2i(8, 8))\nadd_ball()\nroom.preset = Room.Preset.QUEST")
    for ambient in (0.6, 0.1):
        compatibility.set_lighting(create_lamp_lighting(Y, ambient=ambient))
        compatibility("await advance_frames(2)\nOS.delay_msec(150)")
        assert measure_diffuse(compatibility, [-Y]) == approx(ambient, abs=0.02)
        compatibility("Engine.time_scale = 0.0")


def test_the_light_follows_real_time_while_the_game_is_stopped(headless):
    headless(SUN_SCENE + "room.glide_s = 0.02\nEngine.time_scale = 0.0")
    headless.set_lighting(create_lamp_lighting(X))
    assert headless(GET_SUN_DIRECTION) == approx(X, abs=0.02)
    headless.set_lighting(create_lamp_lighting(Y))
    assert headless("await advance_frames()\nOS.delay_msec(200)" + GET_SUN_DIRECTION) == approx(Y, abs=0.02)


def test_a_second_node_waits_then_takes_over_and_the_sun_is_restored(headless):
    headless(SUN_SCENE)
    headless.set_lighting(create_lamp_lighting(X))
    light_count, problem, is_first_active = headless(
        "state.second = add_node(Room.new())\nstate.second.lighting = room.lighting\nawait advance_frames(2)\n"
        + LIST_LIGHTS
        + "return [lights.size(), state.second.problem, Room.find_active(camera) == room]"
    )
    assert (light_count, is_first_active) == (1, True)
    assert "Another Roomlight node" in problem
    assert headless("room.free()" + GET_SUN_DIRECTION) == approx(X, abs=0.02)
    assert headless("state.second.free()" + GET_SUN_DIRECTION) == approx(Z)


@pytest.mark.parametrize("is_autoload", [False, True])
def test_the_first_frame_after_a_scene_change_has_the_rooms_light(compatibility, is_autoload):
    compatibility("build_scene(0, Vector2i(8, 8))\nadd_ball()\nlook_from(Vector3.BACK, 0.05)")
    compatibility.set_lighting(create_lamp_lighting(Y, ambient=0.2))
    before, after = compatibility(
        """
        var before = await capture_image()
        var change_scene := func():
            add_node(DirectionalLight3D.new())
            camera.environment = Environment.new()
            if not is_autoload:
                room.free()
                room = add_node(Room.new())
        # As a scene change does, a timer runs after _process and before the frame is drawn.
        tree.create_timer(0.0).timeout.connect(change_scene)
        return [before, await capture_image()]
        """,
        is_autoload=is_autoload,
    )
    assert to_linear_rgb(after).mean() == approx(to_linear_rgb(before).mean(), abs=0.02)


def test_a_scene_on_layer_two_gets_every_lamp(compatibility):
    lighting = create_lamp_lighting(Y, intensity=1.0)
    compatibility("build_scene(0, Vector2i(8, 8))\nadd_ball().layers = 2\ncamera.cull_mask = 2\nroom.shadows = false")
    compatibility.set_lighting(replace(lighting, lesser=(replace(lighting.key, direction=X, slot=2),)))
    assert measure_diffuse(compatibility, [X, Y]) == approx(1 / np.pi + 0.02, abs=0.03)
    compatibility(
        "room.light = add_node(DirectionalLight3D.new())\nroom.light.layers = 2\nroom.light.light_cull_mask = 1"
    )
    assert measure_diffuse(compatibility, [X, Y]) == approx(0.02, abs=0.01)
    compatibility("room.light.layers = 1")
    compatibility.wait_for_problem("excludes the layers of the light")
    compatibility("room.hand_layers = 4")
    compatibility.wait_for_problem("excludes hand_layers")


def test_light_switched_and_room_level_follow_the_live_light_while_frozen(headless):
    headless('build_scene()\nroom.frozen = true\nroom.light_switched.connect(signals.append.bind("switched"))')
    results = []
    for switch_count, room_level in [(3, 1.0), (3, 0.5), (4, 0.25), (0, 1.0)]:
        headless.set_lighting(replace(create_lamp_lighting(), switch_count=switch_count, room_level=room_level))
        results.append(headless("return [signals.size(), room.room_level, room.lighting.switch_count]"))
    assert results == [[0, 1, 3], [0, 0.5, 3], [1, 0.25, 3], [1, 1, 3]]


def test_saved_lighting_can_be_held_over_the_live_light(headless):
    headless(SUN_SCENE)
    headless.set_lighting(create_lamp_lighting(X))
    headless("room.keep_lighting()\nroom.hold_saved_lighting = true")
    headless.set_lighting(create_lamp_lighting(Y))
    assert headless(GET_SUN_DIRECTION) == approx(X, abs=0.02)
    assert headless("room.hold_saved_lighting = false" + GET_SUN_DIRECTION) == approx(Y, abs=0.02)


@pytest.mark.parametrize("part", ["room", "room.key", "room.ambient", "room.reflections"])
def test_a_lighting_saved_while_frozen_is_the_displayed_one(compatibility, part):
    ball_scene = "build_scene(0, Vector2i(8, 8))\nadd_ball()\nroom.shadows = false\n"
    compatibility(ball_scene)
    compatibility.set_lighting(create_lamp_lighting(X, intensity=1.0, ambient=0.1))
    compatibility(f"{part}.frozen = true")
    compatibility.set_lighting(replace(create_lamp_lighting(Y, ambient=0.5), gain=np.array([0.5, 0.4, 0.3])))
    displayed = measure_diffuse(compatibility, [X, Y])
    assert (displayed[0, 0] > displayed[1, 0]) == (part in ("room", "room.key"))
    compatibility("var saved = room.lighting.duplicate(true)\n" + ball_scene + "room.saved_lighting = saved")
    assert measure_diffuse(compatibility, [X, Y]) == approx(displayed, abs=0.01)


@pytest.mark.parametrize("hold", ["room.frozen = true", "room.key.frozen = true", "room.keep_lighting()"])
def test_held_light_from_a_video_stays_in_the_world(headless, hold):
    headless(SUN_SCENE)
    headless.set_lighting(create_lamp_lighting(X))
    turn_left = "\ncamera.rotate_y(PI / 2)" + GET_SUN_DIRECTION
    assert headless("room.lighting.world_locked = false" + turn_left) == approx(-Z, abs=0.02)
    assert headless(hold + turn_left) == approx(-Z, abs=0.02)
