"""Godot's side of the test values that hold both engines to the same light."""

import numpy as np
import pytest
from pytest import approx

from tests.vectors import applied_light

pytestmark = pytest.mark.godot

CASES = applied_light.create_cases()
READ_LIGHT = """
var scene_light = room._scene_light
var driver = scene_light._environment_driver
var lamps := []
for lamp in [scene_light.lights.key] + scene_light.lights.lesser:
    if lamp.light.visible:
        lamps.append([lamp.light.global_basis.z, lamp.light.global_position, lamp.radiance, lamp.angular_size_deg])
return [lamps, driver._mean + driver._fill_radiance]
"""


def test_the_defaults_are_the_shared_ones(headless):
    defaults = headless(
        "build_scene()\nvar node = add_node(Room.new())\n"
        "return [node.glide_s, node.min_brightness, node.max_brightness]"
    )
    assert defaults == [
        applied_light.DEFAULT_GLIDE_S,
        applied_light.DEFAULT_MIN_BRIGHTNESS,
        applied_light.DEFAULT_MAX_BRIGHTNESS,
    ]


@pytest.mark.parametrize("name", CASES)
def test_the_displayed_light_matches_the_shared_case(headless, name):
    case = CASES[name]
    headless(
        "build_scene()\nroom.set_process(false)\nroom.shadows = false\nroom.glide_s = glide_s\n"
        "room.min_brightness = limits[0]\nroom.max_brightness = limits[1]",
        glide_s=applied_light.DEFAULT_GLIDE_S,
        limits=[case.min_brightness, case.max_brightness],
    )
    for lighting, elapsed_s in case.steps:
        headless.set_lighting(lighting)
        headless("room._process(elapsed_s)", elapsed_s=elapsed_s)
    lamps, ambient = headless(READ_LIGHT)
    tolerance = applied_light.RELATIVE_TOLERANCE
    assert np.array(ambient) == approx(case.expected_ambient, rel=tolerance)
    for actual, expected in zip(lamps, [case.expected_key, *case.expected_lesser], strict=True):
        direction, position, radiance, angular_size_deg = map(np.array, actual)
        assert direction == approx(expected.direction, abs=tolerance)
        assert position == approx(expected.position, abs=tolerance)
        assert radiance == approx(expected.radiance, rel=tolerance)
        assert angular_size_deg == approx(expected.angular_size_deg, rel=tolerance)
