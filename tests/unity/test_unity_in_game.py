"""The in-game mode, on the real native library and the real graphs."""

import base64
import json
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest
from pytest import approx

from roomlight import Frame, Intrinsics, Pipeline, open_source, sphere
from roomlight.bundled import WEIGHTS
from roomlight.host.sizes import MATTE_HEIGHT
from roomlight.server import encode
from roomlight.v1 import lighting_pb2 as pb
from tests.light import demo
from tests.light.rooms import make_patterned_room, render_full_turn, render_view
from tests.server.scripted import ScriptedSidecar, create_lamp_lighting
from tests.unity.game import FLIP, Game, encode_update, reserve_port
from tests.unity.in_game import (
    add_graph_resources,
    install_native_library,
    read_manifest,
    set_camera_image,
    write_capture,
)
from tests.vectors.saved_lighting import parse_unity_file

pytestmark = [pytest.mark.unity, pytest.mark.in_game]
ROOM = make_patterned_room()


@pytest.fixture(scope="module")
def native_program(program, tmp_path_factory):
    return install_native_library(program, tmp_path_factory.mktemp("in_game") / "player")


@pytest.fixture
def player(compiler, native_program):
    with Game(compiler, native_program) as running:
        add_graph_resources(running)
        yield running


def start_with_texture(game, mode="InGame", port=None, cpu_budget=0):
    set_camera_image(game, render_view(ROOM, -35, 20).rgb[::3, ::3])
    game.AddTexturePusher()
    game.Set("room", {"mode": mode})
    game.Set("inGame", {"cpuBudget": cpu_budget})
    game.start(port)


def read_lighting(game):
    return parse_unity_file(base64.b64decode(game.Save()))


def wait_for_lightings(game, count):
    target_count = game.GetState()["events"]["lightingChanged"] + count
    return game.wait_until_state(lambda state: state["events"]["lightingChanged"] >= target_count)


def to_array(vector):
    return np.array([vector.x, vector.y, vector.z])


def decode_panorama(panorama):
    texels = np.frombuffer(panorama.rgb9e5, "<u4").reshape(panorama.height, panorama.width, 1).astype(int)
    return (texels >> [0, 9, 18] & 511) * 2.0 ** ((texels >> 27) - 24)


def test_the_self_test_matches_every_recorded_step(player):
    result = player.RunSelfTest()
    *lines, verdict = result["Report"].splitlines()
    assert [line.split(":")[0] for line in lines] == [f"PASS {graph['name']}" for graph in read_manifest()["graphs"]]
    assert result["HasPassed"] and verdict == "The self-test passed."


def test_the_estimator_does_not_unload_files_that_a_self_test_reads(player):
    player.StartSelfTest()
    start_with_texture(player)
    wait_for_lightings(player, 1)
    assert player.GetUnloadedAssetCount() == 0


def test_the_self_test_fails_a_graph_that_exceeds_its_tolerance(player):
    manifest = read_manifest()
    manifest["graphs"] = [manifest["graphs"][0] | {"tolerance": -1}]
    player.SetGraphResource("manifest.json", json.dumps(manifest).encode())
    result = player.RunSelfTest()
    assert result["Report"].startswith("FAIL") and not result["HasPassed"]


def test_a_release_build_lights_a_capture_as_the_python_host_does_with_no_socket(player, tmp_path):
    frames = render_full_turn(ROOM)
    frames = [replace(frame, time_s=0.2 * index, hand_mask=None) for index, frame in enumerate(frames)]
    for frame in frames:
        frame.camera_to_world[:3, 3] = 0.3, 1.5, -0.2
    directories, position = write_capture(frames, tmp_path), np.array([0.5, 1, -1])
    pipeline = Pipeline()
    pipeline.set_points({"unity 1": position})
    *_, expected = (encode.encode_lighting(pipeline.process(f).lighting) for f in open_source(directories[0]).frames())

    player.UseReleaseBuild()
    player.AddCapturePusher(*directories)
    player.AddPoint(position * FLIP)
    player.Set("inGame", {"cpuBudget": 0})
    with reserve_port() as (_, port):
        player.start(port)
        state = wait_for_lightings(player, len(frames))
    actual = read_lighting(player)
    assert state["log"] == [] and state["runningInGame"] and not state["connected"]
    resources = player.ListProcessResources()
    assert not [target for target in resources["files"] if "socket" in (target or "")]
    assert "roomlight in" not in resources["threads"]

    assert actual.frame.space == expected.frame.space and actual.HasField("key") == expected.HasField("key")
    assert to_array(actual.frame.camera_to_world.position) == approx([0.3, 1.5, -0.2])
    lights = [[m.key, *m.lesser, m.points[0].key] for m in (actual, expected)]
    for light, expected_light in zip(*lights, strict=True):
        assert to_array(light.direction) == approx(to_array(expected_light.direction), abs=np.radians(1))
        assert to_array(light.position) == approx(to_array(expected_light.position), abs=0.05)
        for field in ("intensity", "kelvin", "angular_size_deg", "slot"):
            assert getattr(light, field) == approx(getattr(expected_light, field), rel=0.03)
    for field in ("coverage", "confidence", "switch_count"):
        assert getattr(actual, field) == approx(getattr(expected, field), abs=0.02)
    assert state["roomLevel"] == approx(expected.room_level, rel=0.02)
    assert actual.gain.g == approx(expected.gain.g, rel=0.02)
    for message, expected_message in [(actual, expected), (actual.points[0], expected.points[0])]:
        for field in ("harmonics", "remainder_harmonics"):
            coefficients = getattr(expected_message, field).coefficients
            assert list(getattr(message, field).coefficients) == approx(list(coefficients), abs=0.02 * coefficients[0])
    for field in ("panorama", "remainder_panorama"):
        radiance, expected_radiance = (decode_panorama(getattr(m, field)) for m in (actual, expected))
        assert np.abs(radiance - expected_radiance).mean() < 0.03 * expected_radiance.mean()


def test_hands_are_cut_out_where_the_python_host_finds_them(player):
    frame = max(demo.load_frames()[::4], key=lambda frame: demo.load_true_matte(frame).sum())
    intrinsics = Intrinsics.from_fov(frame.rgb.shape[1], len(frame.rgb), 80)
    expected = Pipeline().process(Frame(frame.rgb, intrinsics, np.eye(4)))
    is_hand = expected.mattes[0] > 127
    set_camera_image(player, frame.rgb)
    player.AddTexturePusher()
    player.Set("room", {"mode": "InGame"})
    player.start()
    player.Set("inGame", {"hands": True})
    player.wait_until_state(lambda state: state["hands"] and state["lighting"])
    reading = read_lighting(player).hands
    assert sphere.compute_angle_deg(to_array(reading.direction), expected.lighting.hands.direction) < 5
    assert [lattice.size for lattice in reading.classes] == list(expected.lighting.hands.classes)
    cutout = pb.HandCutout.FromString(base64.b64decode(player.GetCutout()))
    is_covered = np.zeros(frame.rgb.shape[:2], bool)
    for patch in cutout.patches:
        is_covered[patch.y : patch.y + patch.height, patch.x : patch.x + patch.width] = True
        assert 0.1 < patch.distance_m < 1.5
    assert is_covered[is_hand].mean() > 0.98
    logits = np.frombuffer(base64.b64decode(player.GetHandTexture("_Alpha")), np.float32)
    is_first_arm = cv2.resize(logits.reshape(MATTE_HEIGHT // 2, -1), is_hand.shape[::-1]) > 0
    assert is_hand[is_first_arm].mean() > 0.9
    assert cutout.frame.space == pb.SPACE_STAGE
    assert any(player.Measure(2)["bytes"] == 0 for _ in range(8))


def test_a_saved_room_lights_a_new_game_before_any_frame(player, compiler, native_program):
    assert player.SaveRoom() is None
    start_with_texture(player)
    wait_for_lightings(player, 3)
    player.PauseApplication()
    room, expected = player.SaveRoom(), player.step() and read_lighting(player)
    with Game(compiler, native_program) as later:
        add_graph_resources(later)
        later.Set("room", {"mode": "InGame"})
        later.RestoreRoom(b"not a room")
        later.start()
        assert "room" in later.wait_until_state(lambda state: state["problem"])["problem"]
        later.RestoreRoom(room)
        assert wait_for_lightings(later, 1)["problem"] is None
        actual = read_lighting(later)
        later.SetTracking([0, 0, 0], [0, 0, 0], None, 0)
        later.step()
        later.Recentre()
        time.sleep(0.2)
        assert later.SaveRoom(), "the recentring at XR's start keeps the room"
    coefficients = list(expected.harmonics.coefficients)
    assert list(actual.harmonics.coefficients) == approx(coefficients, abs=0.1 * coefficients[0])
    assert actual.coverage == approx(expected.coverage, abs=0.02)


def test_the_next_scene_continues_from_the_room_and_no_thread_outlives_a_scene(player):
    start_with_texture(player)
    wait_for_lightings(player, 1)
    assert player.GetUnloadedAssetCount() >= len(read_manifest()["graphs"])
    player.Move("camera", [0, 0, 0], [0, 120, 0], 1)
    wait_for_lightings(player, 4)
    coverage = read_lighting(player).coverage
    player.Disable()
    assert not [name for name in player.ListProcessResources()["threads"] if name.startswith("roomlight")]
    player.ReplaceRoomLight()
    player.Set("room", {"mode": "InGame"})
    player.start()
    wait_for_lightings(player, 2)
    assert read_lighting(player).coverage >= 0.95 * coverage


def test_automatic_mode_prefers_a_sidecar_while_one_answers(player):
    with reserve_port() as (_, port):
        start_with_texture(player, "Automatic", port)
        assert wait_for_lightings(player, 1)["problem"] is None
    with ScriptedSidecar(port=port) as sidecar:
        state = player.wait_until_state(lambda state: state["connected"] and sidecar.pushed_frames.qsize())
        assert not state["runningInGame"]
        sidecar.submit_frame(create_lamp_lighting((0, -1, 0)))
        player.wait_until_state(lambda state: any(light["towards"][1] < -0.99 for light in state["scene"]["lights"]))
    player.wait_until_state(lambda state: state["runningInGame"])
    wait_for_lightings(player, 2)
    assert read_lighting(player).key.direction.y > -0.99


def test_the_budget_and_a_pause_stop_estimates_and_nothing_is_allocated(player):
    def count_lightings(duration_s):
        time.sleep(0.3)  # For the estimate in progress.
        count, end_s = player.step()["events"]["lightingChanged"], time.monotonic() + duration_s
        return player.wait_until_state(lambda _: time.monotonic() > end_s)["events"]["lightingChanged"] - count

    player.AddPoint([0, 0, 1])
    start_with_texture(player)
    wait_for_lightings(player, 3)
    assert any(player.Measure(3)["bytes"] == 0 for _ in range(8))
    player.PauseApplication()
    assert not player.PushFrame(64)
    player.ResumeApplication()
    player.Set("inGame", {"cpuBudget": 1e-5})
    wait_for_lightings(player, 1)
    assert count_lightings(0.6) <= 1


@pytest.mark.parametrize(
    ("file_key", "damage", "cause"),
    [
        ("file", lambda _: None, "is missing"),
        ("file", lambda data: data[:-1], "is damaged"),
        (None, lambda _: None, "is missing"),
        (None, lambda data: data[:-9], "not valid JSON"),
        (None, lambda _: b'{"version": 2, "graphs": []}', "has version 2"),
    ],
)
def test_a_bad_graph_file_is_named_and_the_saved_lighting_stays(player, file_key, damage, cause):
    name = read_manifest()["graphs"][0][file_key] if file_key else "manifest.json"
    player.SetGraphResource(name, damage((WEIGHTS / name).read_bytes()))
    player.AssignSaved(player.CreateSavedFile(encode_update(create_lamp_lighting((0, 1, 0)))))
    start_with_texture(player)
    state = player.wait_until_state(lambda state: state["log"])
    assert all(text in state["problem"] for text in (name, cause, "roomlight install unity"))
    assert state["scene"]["lights"][0]["towards"] == approx([0, 1, 0], abs=0.02)
    assert not player.PushFrame(64) and len(player.step(3)["log"]) == 1


def test_a_missing_native_library_is_named(game):
    add_graph_resources(game)
    start_with_texture(game)
    assert "native library" in game.wait_until_state(lambda state: state["problem"])["problem"]


def test_with_no_camera_no_graph_is_loaded(player):
    player.Set("room", {"mode": "InGame"})
    player.start()
    assert player.step(5)["problem"] is None
    assert "roomlight graph" not in player.ListProcessResources()["threads"]


@pytest.mark.parametrize(("text", "cause"), [(None, "transforms.json"), ('{"frames": [{}]}', "roomlight record")])
def test_a_capture_that_cannot_be_played_is_named(game, sidecar, tmp_path, text, cause):
    if text:
        (tmp_path / "transforms.json").write_text(text)
    game.AddCapturePusher(str(tmp_path), "")
    game.connect(sidecar)
    (warning,) = game.step(3)["log"]
    assert str(tmp_path) in warning and cause in warning
