"""What an ordinary game does around the component: tweens, probes, layers, scene changes and scripting."""

import base64
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tests.server.scripted import create_lamp_lighting
from tests.unity.game import encode_update
from tests.vectors.saved_lighting import parse_unity_file
from tests.vectors.slots import create_slotted_lighting

pytestmark = pytest.mark.unity
RIGHT, UP, FORWARD = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def get_key_direction(state):
    return state["scene"]["lights"][0]["towards"]


def wait_for_live_light(game, sidecar, lighting):
    count = game.GetState()["events"]["lightingChanged"]
    sidecar.submit_frame(lighting)
    return game.wait_until_state(lambda state: state["events"]["lightingChanged"] > count)


def test_tweened_render_settings_never_reach_the_screen_and_their_last_value_is_restored(game):
    game.start(reflectionSeconds=100)
    game.load(encode_update(create_lamp_lighting()))
    lit = game.wait_until_state(lambda state: state["uploads"])["scene"]
    for intensity in (0.1, 0.2, 0.3):
        game.AnimateRenderSettings(intensity)
        assert game.step()["scene"] == lit
    game.Disable()
    scene = game.GetState()["scene"]
    assert (scene["ambientIntensity"], scene["reflectionIntensity"]) == approx((0.3, 0.3))


def test_reflection_probes_reflect_the_room_unless_they_are_custom(game):
    game.AddReflectionProbe("Baked")
    game.AddReflectionProbe("Custom")
    game.start()
    game.load(encode_update(create_lamp_lighting()))
    game.wait_for_cubemap()
    game.AddReflectionProbe("Realtime")
    assert game.step()["reflectionProbes"] == ["Custom, room", "Custom, own", "Custom, room"]
    game.Disable()
    assert game.GetState()["reflectionProbes"] == ["Baked, own", "Custom, own", "Realtime, own"]


def test_baked_light_probes_are_suspended_and_lightmaps_are_pointed_out(game):
    game.AddBakedLighting()
    game.start()
    game.load(encode_update(create_lamp_lighting()))
    state = game.step()
    (warning,) = state["log"]
    assert "Lightmapped" in warning and not state["hasLightProbes"]
    game.Disable()
    assert game.GetState()["hasLightProbes"]


@pytest.mark.parametrize(("has_sun", "expected_mask"), [(True, 1 << 2), (False, -1)])
def test_on_another_layer_every_light_is_rendered_and_hidden_hands_are_pointed_out(game, has_sun, expected_mask):
    game.MoveSceneToLayer(2)
    if not has_sun:
        game.RemoveSun()
    game.start()
    game.load(encode_update(create_slotted_lighting([RIGHT, FORWARD], (2, 3))))
    state = game.step()
    assert [(light["layer"], light["cullingMask"]) for light in state["scene"]["lights"]] == [(2, expected_mask)] * 3
    (warning,) = state["log"]
    assert "layer 0" in warning and "Culling Mask" in warning


@pytest.mark.parametrize("is_urp", [True, False])
def test_the_catcher_gets_the_lamps_size_and_only_built_in_binds_its_shadow_map(game, is_urp):
    game.UsePipeline(is_urp)
    game.Move("origin", [0, 0, 0], [0, 0, 0], 3)
    game.start()
    lighting = create_lamp_lighting()
    game.load(encode_update(replace(lighting, key=replace(lighting.key, angular_size_deg=58))))
    state = game.step()
    assert state["shaderVectors"]["_RoomlightKeyShadow"] == approx([np.tan(np.radians(29)), 3, int(not is_urp), 0])
    (light,) = game.step(3)["scene"]["lights"]
    assert (light["commandBufferCount"], light["shadowStrength"]) == (not is_urp, approx(0.7))


def test_a_second_component_is_idle_and_the_scene_is_restored_after_both(game):
    before = game.GetState()["scene"]
    game.start()
    game.load(encode_update(create_lamp_lighting()))
    lit = game.wait_until_state(lambda state: state["uploads"])["scene"]
    game.AddSecondRoomLight()
    state = game.step()
    assert state["scene"] == lit and "already lighting" in state["log"][0]
    game.DisableAllRoomLights()
    assert game.GetState()["scene"] == before


def test_the_first_frame_of_the_next_scene_has_the_last_live_light(game, sidecar):
    game.connect(sidecar)
    sidecar.submit_frame(create_lamp_lighting(UP))
    lit = game.wait_until_state(lambda state: state["uploads"])["scene"]
    game.Disable()
    game.ChangeScene(0.3)
    game.ReplaceRoomLight()
    game.AssignSaved(game.CreateSavedFile(encode_update(create_lamp_lighting(RIGHT))))
    game.Set("room", {"mode": "InGame"})
    game.start()
    assert game.step()["scene"] == lit


@pytest.mark.parametrize("is_frozen", [False, True])
def test_switches_and_the_level_follow_the_live_light(game, sidecar, is_frozen):
    game.connect(sidecar, frozen=is_frozen)
    for level, (switch_count, expected_count) in enumerate([(3, 0), (3, 0), (4, 1), (4, 1), (0, 1), (1, 2)], 2):
        sidecar.submit_frame(replace(create_lamp_lighting(), switch_count=switch_count, room_level=level))
        state = game.wait_until_state(lambda state, level=level: state["roomLevel"] == level)
        assert state["events"]["lightSwitched"] == expected_count
    assert parse_unity_file(base64.b64decode(game.Save())).room_level == (2 if is_frozen else level)


def test_saved_lighting_can_be_held_over_the_live_light_and_released(game, sidecar):
    game.connect(sidecar)
    sidecar.submit_frame(create_lamp_lighting(UP, ambient=1))
    game.wait_for_cubemap()
    game.AssignSaved(game.CreateSavedFile(encode_update(create_lamp_lighting(RIGHT, ambient=2))))
    assert get_key_direction(game.step()) == approx(UP, abs=0.02)
    game.Set("room", {"holdSavedLighting": True})
    assert np.median(game.wait_for_cubemap(1)) == approx(2, rel=0.02)
    sidecar.submit_frame(create_lamp_lighting((0, 0, -1), ambient=1))
    for _ in range(50):
        assert get_key_direction(game.step()) == approx(RIGHT, abs=0.02)
    game.Set("room", {"holdSavedLighting": False})
    game.wait_until_state(lambda state: get_key_direction(state) == approx(FORWARD, abs=0.02))
    game.wait_until_state(lambda _: np.median(game.wait_for_cubemap()) == approx(1, rel=0.02))


def test_light_without_a_pose_follows_the_head_until_it_is_frozen_or_saved(game, sidecar):
    game.connect(sidecar)
    wait_for_live_light(game, sidecar, replace(create_lamp_lighting((0, 0, -1)), space="camera"))
    game.Move("camera", [0, 0, 0], [0, 90, 0], 1)
    assert get_key_direction(game.step()) == approx(RIGHT, abs=0.02)
    game.configure(frozen=True)
    game.Move("camera", [0, 0, 0], [40, 200, 0], 1)
    assert get_key_direction(game.step()) == approx(RIGHT, abs=0.02)
    game.Load(game.Save())
    assert get_key_direction(game.step()) == approx(RIGHT, abs=0.02)
    game.Move("origin", [0, 0, 0], [0, -90, 0], 1)
    assert get_key_direction(game.step()) == approx(FORWARD, abs=0.02)
