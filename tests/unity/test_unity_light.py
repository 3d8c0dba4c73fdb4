import base64
import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from roomlight import sphere
from roomlight.host.outputs import describe_panorama
from roomlight.lighting import PointLighting
from tests.server.scripted import create_lamp_lighting, wait_until
from tests.unity.game import (
    FLIP,
    GameError,
    encode_update,
    evaluate_diffuse,
    evaluate_probe,
    get_light_color,
    sample_cubemap,
)
from tests.vectors import applied_light
from tests.vectors.lamps import write_vectors
from tests.vectors.saved_lighting import UNITY_FILE, parse_unity_file, read_expected_message
from tests.vectors.slots import RANK_SWAPS, create_slotted_lighting

pytestmark = pytest.mark.unity
RIGHT, UP, _ = np.eye(3)


def create_lighting(*strengths_and_directions, ambient=0.1):
    lobes = sum(
        strength * sphere.make_lobe(np.array(towards, float), 100) for strength, towards in strengths_and_directions
    )
    return describe_panorama(np.repeat(ambient + lobes[..., None], 3, -1).astype(np.float32))


THREE_LAMPS = ((3, (0, 1, 0)), (2, (0.8, 0.6, 0)), (1, (0, 0.6, -0.8)))


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "lamps.json"
    write_vectors(path)
    return {case["name"]: case for case in json.loads(path.read_text())["cases"]}


def test_vectors_light_the_right_side_through_key_and_remainder(game, cases):
    game.start()
    for case in cases.values():
        uploads = game.GetState()["uploads"]
        game.load(case["update"])
        cube, state = game.wait_for_cubemap(uploads), game.GetState()
        lights = state["scene"]["lights"]
        assert len(lights) == bool(case["towards"])
        for light in lights:
            assert light["towards"] == approx(case["towards"] * FLIP, abs=0.02)
            assert get_light_color(light) == approx(case["key_shows"], rel=0.05)
        for sample in case["samples"]:
            normal = sample["direction"] * FLIP
            assert evaluate_probe(state["scene"]["probe"], normal) == approx(sample["remainder_harmonics"], rel=1e-3)
            assert evaluate_diffuse(state, normal) == approx(sample["matte"], rel=0.05, abs=0.03)
            assert sample_cubemap(cube, normal) == approx(sample["remainder_panorama"], rel=0.15)


def test_vectors_light_the_right_side_through_harmonics_and_cubemap_alone(game, cases):
    game.start(key=False, lesserLights=0)
    for case in cases.values():
        uploads = game.GetState()["uploads"]
        game.load(case["update"])
        cube, probe = game.wait_for_cubemap(uploads), game.GetState()["scene"]["probe"]
        for sample in case["samples"]:
            assert evaluate_probe(probe, sample["direction"] * FLIP) == approx(sample["harmonics"], rel=1e-3)
            assert sample_cubemap(cube, sample["direction"] * FLIP) == approx(sample["panorama"], rel=0.05)
        assert game.wait_for_cubemap(mip=6).mean((0, 1, 2)) == approx(probe[0], rel=0.02), "the mips keep the power"


@pytest.mark.parametrize("is_point_light", [False, True])
def test_the_light_is_that_of_the_values_shared_with_godot(game, is_point_light):
    if is_point_light:
        game.UsePointKey()
    defaults = game.GetSettings()
    assert [defaults[name] for name in ("glideSeconds", "minBrightness", "maxBrightness")] == approx(
        [applied_light.DEFAULT_GLIDE_S, applied_light.DEFAULT_MIN_BRIGHTNESS, applied_light.DEFAULT_MAX_BRIGHTNESS]
    )
    tolerance = applied_light.RELATIVE_TOLERANCE
    for name, case in applied_light.create_cases().items():
        game.configure(minBrightness=case.min_brightness, maxBrightness=case.max_brightness, reflections=False)
        game.Enable()
        for lighting, elapsed_s in case.steps:
            game.load(encode_update(lighting))
            game.RunFrame(elapsed_s)
        state = game.GetState()
        game.Disable()
        lights, key = state["scene"]["lights"], case.expected_key
        if is_point_light:
            assert lights[0]["position"] == approx(key.position * FLIP, abs=tolerance), name
            continue
        for light, expected in zip(lights, (key, *case.expected_lesser), strict=True):
            assert light["towards"] == approx(expected.direction * FLIP, abs=tolerance), name
            assert get_light_color(light) == approx(expected.radiance, rel=tolerance), name
        assert state["scene"]["probe"][0] == approx([case.expected_ambient] * 3, rel=tolerance), name
        size_deg = 2 * np.degrees(np.arctan(state["shaderVectors"]["_RoomlightKeyShadow"][0]))
        assert size_deg == approx(key.angular_size_deg, rel=tolerance), name


def test_built_in_shows_the_same_colours_as_urp(game):
    game.UsePipeline(False)
    game.start()
    for intensity in (0.3, 9):
        game.load(encode_update(create_lamp_lighting(intensity=intensity * np.pi, color=(1, 0.5, 0.2))))
        (light,) = game.step()["scene"]["lights"]
        assert get_light_color(light, linear_intensity=False) == approx(intensity * np.array([1, 0.5, 0.2]), rel=0.03)
        assert not light["useColorTemperature"]


def test_loading_is_idempotent_and_disabling_restores_the_scene(game):
    before = game.GetState()
    game.start()
    saved = game.CreateSavedFile(encode_update(create_lighting(*THREE_LAMPS)))
    game.Load(saved)
    once = game.wait_until_state(lambda state: state["uploads"])["scene"]
    assert once != before["scene"]
    game.configure(reflectionSeconds=100)
    for _ in range(1000):
        game.Load(saved)
        game.Run(1, 0)
    assert game.GetState()["scene"] == once
    game.Disable()
    after = game.GetState()
    assert (after["scene"], after["objects"], after["uploads"]) == (before["scene"], before["objects"], 0)


def test_each_part_is_restored_when_disabled(game):
    before = game.GetState()["scene"]
    game.start()
    game.load(encode_update(create_lighting(*THREE_LAMPS)))
    game.wait_for_cubemap()
    game.configure(key=False, lesserLights=0, ambient=False, reflections=False)
    assert game.step()["scene"] == before


def test_a_new_scene_keeps_its_own_settings(game):
    game.start()
    game.load(encode_update(create_lamp_lighting()))
    game.step()
    game.ChangeScene(0.3)
    assert game.step()["scene"]["ambientMode"] == "Custom"
    game.Disable()
    assert game.GetState()["scene"]["ambientIntensity"] == approx(0.3)


def test_the_light_follows_a_turned_origin(game, cases):
    game.start(key=False, lesserLights=0)
    game.load(cases["oblique"]["update"])
    game.wait_for_cubemap()
    game.Move("origin", [5, 1, 2], [90, 90, 0], 3)
    turn = np.array([[0, 1, 0], [0, 0, -1], [-1, 0, 0]])  # Unity's Euler(90, 90, 0): forward goes down.
    cube, probe = game.wait_for_cubemap(1), game.GetState()["scene"]["probe"]
    for sample in cases["oblique"]["samples"]:
        normal = turn @ (sample["direction"] * FLIP)
        assert evaluate_probe(probe, normal) == approx(sample["harmonics"], rel=1e-3)
        assert sample_cubemap(cube, normal) == approx(sample["panorama"], rel=0.05)
    game.configure(key=True)
    assert game.step()["scene"]["lights"][0]["towards"] == approx(turn @ (cases["oblique"]["towards"] * FLIP), abs=0.02)


def test_a_point_light_stands_at_the_lamp_and_is_as_bright_at_any_scale(game):
    game.UsePipeline(True)
    game.UsePointKey()
    game.Move("origin", [5, 0, 0], [0, 90, 0], 3)
    game.start()
    game.load(encode_update(create_lamp_lighting((0, 0, -1))))
    (light,) = game.step()["scene"]["lights"]
    assert light["position"] == approx([11, 0, 0], abs=0.05)
    assert get_light_color(light) / 6**2 == approx([1, 1, 1], rel=0.03)


def test_with_no_pose_the_light_is_in_the_cameras_axes(game):
    game.Move("camera", [0, 0, 0], [0, 90, 0], 1)
    game.start()
    game.load(encode_update(replace(create_lamp_lighting((0, 0, -1)), space="camera")))
    assert game.step()["scene"]["lights"][0]["towards"] == approx(RIGHT, abs=0.02)


def test_the_quest_preset_folds_lesser_lights_in_and_loses_nothing(game):
    game.start()
    game.load(encode_update(create_lighting(*THREE_LAMPS)))
    game.wait_for_cubemap()
    full = game.GetState()
    game.UseQuestPreset()
    game.step(skip_s=1)
    cube, quest = game.wait_for_cubemap(full["uploads"]), game.GetState()
    assert [len(state["scene"]["lights"]) for state in (full, quest)] == [3, 1]
    assert [light["shadows"] for light in full["scene"]["lights"][1:]] == ["None", "None"]
    for normal in sphere.get_lattice(30):
        assert evaluate_diffuse(quest, normal) == approx(evaluate_diffuse(full, normal), abs=0.08)
    assert sample_cubemap(cube, np.array([0, 0.6, 0.8])).min() > 5
    assert game.wait_for_cubemap(mip=6).mean() == approx(quest["scene"]["probe"][0][0], rel=0.03)
    assert [luminance > 0 for *_, luminance in quest["shaderArrays"]["_RoomlightLamps"]] == [
        True,
        False,
        False,
        False,
        False,
    ]


def test_a_folded_hard_lamp_gives_no_negative_light(game):
    game.start(key=False)
    game.load(encode_update(create_lamp_lighting(ambient=0)))
    probe = game.step()["scene"]["probe"]
    assert min(evaluate_probe(probe, normal).min() for normal in sphere.get_lattice(1000)) >= 0
    assert evaluate_probe(probe, RIGHT).min() > 0.85


def test_scales_and_bounds(game):
    game.start(lightScale=2, ambientScale=3, reflectionScale=4)
    game.load(encode_update(create_lamp_lighting(ambient=0.1)))
    cube, state = game.wait_for_cubemap(), game.GetState()
    assert evaluate_diffuse(state, RIGHT) == approx([2.3] * 3, rel=0.03)
    assert sample_cubemap(cube, UP) == approx([0.4] * 3, rel=0.01)

    game.configure(lightScale=1, ambientScale=1, minBrightness=0.05, maxBrightness=2)
    for room, shown in [(0, 0.05), (0.5, 0.5), (100, 2)]:
        game.load(encode_update(create_lamp_lighting(intensity=0, ambient=room)))
        assert evaluate_diffuse(game.step(), UP) == approx([shown] * 3, rel=0.01)


def test_the_key_interpolates_even_to_the_opposite_side(game):
    game.start(glideSeconds=1000, reflections=False)
    game.load(encode_update(create_lamp_lighting((1, 0, 0))))
    path = [game.step()["scene"]["lights"][0]["towards"]]
    game.load(encode_update(create_lamp_lighting((-1, 0, 0))))
    path += [game.step(skip_s=100)["scene"]["lights"][0]["towards"] for _ in range(60)]
    steps = sphere.compute_angle_deg(np.array(path[1:]), np.array(path[:-1]))
    assert steps.max() == approx(180 * (1 - np.exp(-0.1)), rel=0.1)
    assert path[-1] == approx(-RIGHT, abs=0.02)


@pytest.mark.parametrize(("slots_before", "slots_after", "is_stationary"), RANK_SWAPS)
def test_lesser_lights_follow_their_slot_or_else_their_index(game, slots_before, slots_after, is_stationary):
    game.start(glideSeconds=1000, reflections=False)
    game.load(encode_update(create_slotted_lighting([(1, 0, 0), (0, 0, 1)], slots_before)))
    before = [light["towards"] for light in game.step()["scene"]["lights"]]
    game.load(encode_update(create_slotted_lighting([(0, 0, 1), (1, 0, 0)], slots_after)))
    after = [light["towards"] for light in game.step(skip_s=1000 * np.log(2))["scene"]["lights"]]
    angles_deg = sphere.compute_angle_deg(np.array(before), np.array(after))
    assert angles_deg == approx([0, 0, 0] if is_stationary else [0, 45, 45], abs=1)


def test_the_sent_harmonics_are_not_windowed_when_a_lamp_is_folded_in(game):
    game.start(key=False)
    lighting = create_lamp_lighting(ambient=0)
    game.load(encode_update(replace(lighting, remainder_harmonics=np.zeros((9, 3)))))
    lamp_only = np.array(game.step()["scene"]["probe"])
    game.load(encode_update(replace(lighting, key=None, remainder_harmonics=lighting.harmonics)))
    remainder_only = np.array(game.step()["scene"]["probe"])
    game.load(encode_update(replace(lighting, remainder_harmonics=lighting.harmonics)))
    assert game.step()["scene"]["probe"] == approx(lamp_only + remainder_only, abs=1e-5)


def test_reflections_interpolate_then_stop_baking(game):
    game.start(glideSeconds=1000, reflectionSeconds=500)
    game.load(encode_update(create_lamp_lighting(intensity=0, ambient=1)))
    seen = [game.wait_for_cubemap().mean()]
    game.load(encode_update(create_lamp_lighting(intensity=0, ambient=2)))
    for uploads in range(1, 12):
        game.Run(1, 501)
        seen.append(game.wait_for_cubemap(uploads).mean())
    assert seen[:2] == approx([1, 2 - np.exp(-0.5)], rel=0.01)
    assert seen[-1] == approx(2, rel=0.002)
    assert game.step(200, skip_s=501)["uploads"] == 12


def test_frozen_ignores_updates_and_unfreezing_applies_the_latest(game, sidecar):
    game.connect(sidecar, frozen=True)
    sidecar.submit_frame(create_lamp_lighting((1, 0, 0)))
    held = game.wait_until_state(lambda state: state["uploads"])["scene"]
    sidecar.submit_frame(create_lamp_lighting((0, 1, 0)))
    for _ in range(100):
        assert game.step()["scene"] == held
    game.configure(frozen=False)
    game.wait_until_state(lambda state: state["scene"]["lights"][0]["towards"][1] > 0.99)


def test_the_light_of_an_override_goes_when_it_ends_with_no_frames(game, sidecar):
    game.connect(sidecar, key=False, lesserLights=0)
    sidecar.streams.default.set_override(create_lamp_lighting())
    assert sample_cubemap(game.wait_for_cubemap(), RIGHT).min() > 10
    game.configure(key=True)
    assert evaluate_diffuse(game.step(), RIGHT).min() > 0.9
    sidecar.streams.default.set_override(None)
    state = game.wait_until_state(lambda state: not state["scene"]["lights"])
    assert [evaluate_diffuse(state, normal) for normal in (RIGHT, -RIGHT)] == approx(np.full((2, 3), 0.18), rel=0.01)
    wait_until(lambda: game.wait_for_cubemap() == approx(0.18, rel=0.01))


def test_a_point_gets_the_lighting_at_its_position(game, sidecar):
    game.Move("origin", [10, 0, 0], [0, 90, 0], 2)
    game.AddPoint([12, 2, 0])
    game.connect(sidecar)
    game.wait_until_state(lambda _: sidecar.pipeline.points)
    ((name, position),) = sidecar.pipeline.points.items()
    assert position == approx([0, 1, -1], abs=1e-4)

    there = create_lamp_lighting(ambient=0.7)
    point = PointLighting(name, position, there.key, there.harmonics, there.remainder_harmonics)
    sidecar.submit_frame(replace(create_lamp_lighting(ambient=0.1), points=(point,)))
    state = game.wait_until_state(lambda state: state["point"]["usage"] == "CustomProvided")
    assert evaluate_probe(state["point"]["probe"], UP) == approx([0.7] * 3, rel=0.02)
    assert evaluate_probe(state["scene"]["probe"], UP) == approx([0.1] * 3, rel=0.02)

    game.RemovePoint()
    assert game.step(skip_s=1)["point"]["usage"] == "BlendProbes"
    wait_until(lambda: not sidecar.pipeline.points)


def test_a_saved_lighting_starts_the_scene_lit(game, sidecar, compiler, program):
    game.connect(sidecar)
    sidecar.submit_frame(create_lighting(*THREE_LAMPS))
    cube, live = game.wait_for_cubemap(), game.GetState()["scene"]
    with type(game)(compiler, program) as later:
        later.AssignSaved(game.Save())
        later.start()
        assert later.wait_for_cubemap() == approx(cube)
        assert later.GetState()["scene"] == live


@pytest.mark.parametrize("room_level", [0, 0.25, 1])
def test_room_level_switch_count_and_slot_are_decoded_and_saved(game, room_level):
    lighting = create_lamp_lighting()
    game.load(
        encode_update(replace(lighting, key=replace(lighting.key, slot=3), room_level=room_level, switch_count=2))
    )
    assert game.GetState()["lighting"] == {"RoomLevel": room_level, "SwitchCount": 2, "Slot": 3}


def test_a_lighting_saved_by_the_first_release_opens_whole(game):
    game.AssignSaved(UNITY_FILE.read_bytes())
    game.start()
    state = game.wait_until_state(lambda state: state["uploads"])
    assert state["log"] == [] and len(state["scene"]["lights"]) == 3
    assert state["lighting"] == {"RoomLevel": 1, "SwitchCount": 0, "Slot": 0}
    assert parse_unity_file(base64.b64decode(game.Save())) == read_expected_message()


def test_a_bad_saved_lighting_is_named_and_changes_nothing(game):
    good = base64.b64decode(game.CreateSavedFile(encode_update(create_lamp_lighting())))
    game.AssignSaved(b"a shopping list")
    game.start(reflections=False)
    assert game.step()["log"] == ["roomlight: Saved: It is not a saved lighting."]
    game.Load(good)
    lit = game.step()["scene"]
    for file, cause in [(good[:4] + b"\2" + good[5:], "format 2"), (good[:-1], "truncated"), (b"", "not a saved")]:
        with pytest.raises(GameError, match=cause):
            game.Load(file)
    assert game.step()["scene"] == lit
