"""The estimator inside a real Godot, with no sidecar."""

import json
import socket
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from roomlight import Pipeline, open_source, sphere
from roomlight.bundled import DEMO_CAPTURE, WEIGHTS
from roomlight.host.manifest import read_manifest
from roomlight.host.matte import Matte
from tests.godot.in_game import estimate_capture, start_in_game_godot, write_capture_subset
from tests.light import demo
from tests.server.scripted import ScriptedSidecar, create_lamp_lighting

pytestmark = [pytest.mark.godot, pytest.mark.in_game]

BUILD_SCENE = """
build_scene(port)
room.mode = Room.Mode.IN_GAME
room.cpu_budget = 1.0
state.count = 0
room.lighting_changed.connect(func(_lighting): state.count += 1)
"""
USE_TEXTURE = """
room.camera_texture = ImageTexture.create_from_image(Image.load_from_file(image_path))
room.camera_lens = room.Lens.new()
room.camera_lens.size = Vector2i(480, 360)
room.camera_lens.focal_length = Vector2.ONE * focal_length
room.camera_lens.principal_point = Vector2(240, 180)
set_head_pose(to_transform(head))
set_drawing(true)
"""
WAIT_FOR_UPDATES = "state.count = 0\nawait wait_until(func(): return state.count >= {})\n"
RETURN_KEY = "return room.lighting.key.direction"


@pytest.fixture(scope="module")
def shared_godot(rig, tmp_path_factory):
    with start_in_game_godot(rig, tmp_path_factory.mktemp("in_game"), "gl_compatibility") as godot:
        yield godot


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture
def game(shared_godot, listener):
    shared_godot(BUILD_SCENE, port=listener.getsockname()[1])
    yield shared_godot
    shared_godot("set_drawing(false)\nclear_scene()\nRoom.InGameHost.previous_room = PackedByteArray()")


def use_texture(game):
    frame = demo.load_frames()[0]
    game(USE_TEXTURE, image_path=str(DEMO_CAPTURE / "images/000000.jpg"), focal_length=frame.lens.fx, head=frame.pose)
    return frame


def test_godot_reproduces_the_recorded_steps(game):
    report = game(
        """
        var scene = load("res://addons/roomlight/in_game/self_test.tscn").instantiate()
        var label = add_node(scene).get_node("Camera/Report")
        await wait_until(func(): return label.text.ends_with("ED"))
        return label.text
        """
    ).splitlines()
    assert report[-1] == "PASSED", report
    assert [line.split(":")[0] for line in report[1:-1]] == [entry.name for entry in read_manifest(WEIGHTS)]


def test_a_capture_gives_the_key_of_the_python_host(game, tmp_path):
    capture_directory, pipeline = write_capture_subset(DEMO_CAPTURE, tmp_path, slice(0, 24, 4)), Pipeline()
    expected = [pipeline.process(frame).lighting for frame in open_source(capture_directory).frames()][-1]
    result = estimate_capture(game, capture_directory)[-1]
    assert demo.compute_key_error_deg(expected, np.array(result["key"]["direction"])) < 1
    assert result["gain"] == approx(expected.gain, rel=0.02)


def test_a_z_up_capture_from_another_tool_is_accepted(game, tmp_path):
    frames = json.loads((DEMO_CAPTURE / "transforms.json").read_text())["frames"]
    (tmp_path / "transforms.json").write_text(json.dumps({"frames": frames}))
    script = 'return load("res://addons/roomlight/in_game/capture.gd").new(directory).get_frame_count()'
    assert game(script, directory=str(tmp_path)) == len(frames)


def test_the_capture_reader_gives_the_python_readers_pose_intrinsics_and_depth(game):
    expected = demo.load_frames()[5]
    pose, focal_length, depth_mm = game(
        """
        var frame = load("res://addons/roomlight/in_game/capture.gd").new(directory).read_frame(5)
        var row = frame.depth.get_region(Rect2i(0, frame.depth.get_height() / 2, frame.depth.get_width(), 1)).get_data()
        return [frame.pose, frame.intrinsics.x, range(0, row.size(), 2).map(row.decode_u16)]
        """,
        directory=str(DEMO_CAPTURE),
    )
    assert np.transpose(pose) == approx(expected.pose[:3], abs=1e-5)
    assert focal_length == approx(expected.lens.fx / expected.lens.width)
    assert np.divide(depth_mm, 1000) == approx(expected.depth.metres[len(expected.depth.metres) // 2], abs=1e-4)


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([], "frames must be"),
        ([{"file_path": "a.jpg", "transform_matrix": [[1, 2], "x"]}], "transform_matrix"),
        ([{"file_path": "a.jpg", "time": 0}, {"file_path": "b.jpg"}], "frames[1] has a missing or unsupported time"),
        ([{"file_path": "a.jpg", "camera_model": "OPENCV_FISHEYE"}], "camera_model"),
        ([{"file_path": "a.jpg", "transform_matrix": np.eye(4).tolist()}], "do not look Z up"),
    ],
)
def test_an_invalid_capture_is_reported(game, tmp_path, frames, expected):
    (tmp_path / "transforms.json").write_text(json.dumps({"frames": frames}), "utf-8-sig")
    game("room.camera_capture = directory", directory=str(tmp_path))
    assert expected in game.wait_for_problem("Cannot read the capture")


def test_a_capture_lights_the_scene_and_its_points_with_no_socket_until_the_app_pauses(game, listener):
    game("room.camera_capture = directory\nstate.point = add_node(Point.new())", directory=str(DEMO_CAPTURE))
    key, has_point, problem = game(
        WAIT_FOR_UPDATES.format(4)
        + "return [room.lighting.key.direction, room.lighting.points.has(state.point.get_id()), room.problem]"
    )
    assert sphere.compute_angle_deg(np.array(key), demo.LAMP) < 25 and has_point and not problem
    with pytest.raises(BlockingIOError):
        listener.accept()
    paused_count = game(
        """
        room.propagate_notification(Node.NOTIFICATION_APPLICATION_PAUSED)
        state.count = 0
        for frame in 30:
            OS.delay_msec(20)
            await advance_frames()
        room.propagate_notification(Node.NOTIFICATION_APPLICATION_RESUMED)
        return state.count
        """
    )
    assert paused_count == 0
    game(WAIT_FOR_UPDATES.format(2))


def test_a_texture_is_read_with_the_heads_pose_and_the_room_survives_a_recentre_and_a_restart(game):
    frame = use_texture(game)
    key = np.array(game(WAIT_FOR_UPDATES.format(1) + RETURN_KEY))
    assert demo.compute_key_error_deg(Pipeline().process(replace(frame, depth=None)).lighting, key) < 5
    rotated_key = game(
        "var old_to_new := Transform3D(Basis(Vector3.UP, PI), Vector3.ZERO)\n"
        "set_head_pose(old_to_new * to_transform(head))\n"
        "room._client.tracking._history.clear()\n"
        "room._client.tracking.recentred.emit(old_to_new)\n" + WAIT_FOR_UPDATES.format(1) + RETURN_KEY,
        head=frame.pose,
    )
    assert sphere.compute_angle_deg(np.array(rotated_key), key * (-1, 1, -1)) < 5
    restart = f"var saved := room.save_room()\n{BUILD_SCENE}room.restore_room(saved)\n"
    restored_key = game(restart + WAIT_FOR_UPDATES.format(1) + RETURN_KEY, port=1)
    assert sphere.compute_angle_deg(np.array(restored_key), np.array(rotated_key)) < 5
    game("room.restore_room(PackedByteArray([1, 2, 3]))")
    game.wait_for_problem("saved room is damaged")


def test_hands_are_cut_out_only_when_asked_for_and_a_new_scene_keeps_the_room(game):
    frame = use_texture(game)
    game("room.hands_changed.connect(func(cutout): state.cutout = cutout)\n" + WAIT_FOR_UPDATES.format(2))
    assert not game('return "cutout" in state')
    sizes = game(
        """
        room.camera_hands = true
        await wait_until(func(): return "cutout" in state)
        return state.cutout.patches.map(func(patch): return [patch.color.get_width(), patch.color.get_height()])
        """
    )
    (matte := Matte()).segment_hands(frame, frame)
    corners = matte.tensors["patch_boxes"].reshape(-1, 2, 2)[:2] * (480, 360)
    assert np.array(sizes) == approx(corners[:, 1] - corners[:, 0], abs=8)
    coverage = game("return room.lighting.coverage")
    game(BUILD_SCENE + "room.camera_name = 'Absent'", port=1)
    assert game(WAIT_FOR_UPDATES.format(1) + "return room.lighting.coverage") == approx(coverage, rel=0.3)


def test_a_smaller_cpu_budget_delays_the_next_frame(game):
    game("room.cpu_budget = 0.001\nroom.camera_capture = directory", directory=str(DEMO_CAPTURE))
    # The second frame is the first whose schedule knows a frame's cost.
    is_due = game(
        WAIT_FOR_UPDATES.format(2) + "var light = room._in_game._light\n"
        "return [5.0, 11.0].map(func(delay_s): return light.is_frame_due(light._frame_time_s + delay_s))"
    )
    assert is_due == [False, True]


def test_automatic_mode_prefers_a_sidecar_and_falls_back_to_the_game(game):
    with ScriptedSidecar() as sidecar:
        game(
            "room.mode = Room.Mode.AUTOMATIC\nroom.port = port\nroom.camera_capture = directory\n"
            "await wait_until(room.is_connected_to_sidecar)",
            port=sidecar.port,
            directory=str(DEMO_CAPTURE),
        )
        sidecar.submit_frame(create_lamp_lighting(np.array([1.0, 1, 0])))
        assert game(f"await wait_until(func(): return room.lighting)\n{RETURN_KEY}")[0] > 0.6
    game("await wait_until(func(): return room.lighting.key.direction.x < 0.0)")
    assert game("return room.problem") == ""


def test_a_damaged_graph_gives_a_message_and_the_saved_lighting(game):
    path = game.project / "addons/roomlight/graphs/frame.onnx"
    contents = path.read_bytes()
    game.set_lighting(create_lamp_lighting(np.array([1.0, 1, 0])))
    try:
        path.write_bytes(contents[:-1] + b"?")
        game("room.saved_lighting = room.lighting\nroom.camera_capture = directory", directory=str(DEMO_CAPTURE))
        assert "frame.onnx is missing or damaged" in game.wait_for_problem("damaged")
    finally:
        path.write_bytes(contents)
    assert game("await advance_frames(5)\nreturn room.lighting == room.saved_lighting")
