"""The fields of `RoomlightLighting`, from the wire and from saved files."""

import base64
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from roomlight.server import decode
from tests.server.scripted import create_lamp_lighting
from tests.vectors.saved_lighting import FIRST_RELEASE_DIRECTORY, read_expected_message

pytestmark = pytest.mark.godot


@pytest.mark.parametrize("room_level", [0, 0.25, 1])
def test_room_level_switch_count_and_slot_are_decoded_and_saved(headless, room_level):
    lighting = create_lamp_lighting()
    headless("build_scene()")
    headless.set_lighting(replace(lighting, key=replace(lighting.key, slot=3), room_level=room_level, switch_count=2))
    fields = headless(
        """
        ResourceSaver.save(room.lighting, "res://saved.res")
        var saved = ResourceLoader.load("res://saved.res", "", ResourceLoader.CACHE_MODE_IGNORE)
        return [saved.room_level, saved.switch_count, saved.key.slot]
        """
    )
    assert fields == [room_level, 2, 3]


def test_an_absent_room_level_reads_as_one(headless):
    assert headless('return Decoder.new().decode(Reader.new().read("Lighting", PackedByteArray())).room_level') == 1


def assert_lamp_matches(actual, expected):
    for name in ("direction", "position", "color"):
        vector = getattr(expected, name)
        assert actual[name] == approx([getattr(vector, axis.name) for axis in vector.DESCRIPTOR.fields], abs=1e-6)
    for name in ("intensity", "kelvin", "angular_size_deg", "confidence", "slot"):
        assert actual[name] == approx(getattr(expected, name))


@pytest.mark.parametrize("suffix", ["res", "tres"])
def test_a_lighting_saved_by_the_first_release_opens_whole(headless, suffix):
    path, expected = FIRST_RELEASE_DIRECTORY / f"lighting.{suffix}", read_expected_message()
    problem, saved = headless(
        """
        build_scene()
        room.saved_lighting = load(path)
        await advance_frames(2)
        return [room.problem, get_stored_properties(room.lighting)]
        """,
        path=str(path),
    )
    assert problem == ""
    point, (expected_point,) = saved["points"]["table"], expected.points
    for actual, message in [(saved, expected), (point, expected_point)]:
        assert_lamp_matches(actual["key"], message.key)
        for name in ("harmonics", "remainder_harmonics"):
            assert np.ravel(actual[name]) == approx(list(getattr(message, name).coefficients), abs=1e-6)
    for actual, message in zip(saved["lesser"], expected.lesser, strict=True):
        assert_lamp_matches(actual, message)
    for name in ("panorama", "remainder_panorama"):
        assert base64.b64decode(saved[name]["data"]["data"]) == getattr(expected, name).rgb9e5
    assert saved["gain"] == approx([0.9, 0.8, 1.1])
    assert saved["camera_to_world"] == approx(decode.decode_pose(expected.frame.camera_to_world)[:3].T, abs=1e-6)
    scalar_names = ("coverage", "confidence", "capture_time_s", "world_locked", "room_level", "switch_count")
    assert [saved[name] for name in scalar_names] == [0.5, 0.75, 12.5, True, 1, 0]
