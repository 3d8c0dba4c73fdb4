"""A capture or a video behind the scene, with its own pose, lens and light."""

import json
import socket

import cv2
import numpy as np
import pytest
from pytest import approx

from roomlight.bundled import DEMO_CAPTURE
from tests.godot.in_game import estimate_capture, start_in_game_godot, write_capture_subset
from tests.godot.pixels import compute_centroid
from tests.godot.remote import TIMEOUT_S, launch_godot
from tests.light import demo

pytestmark = [pytest.mark.godot, pytest.mark.in_game]

FRAME_COUNT = 4
ADD_BACKDROP = """
build_scene(port, Vector2i(120, 90))
camera = load("res://addons/roomlight/backdrop.gd").new()
camera.source = source
add_node(camera).make_current()
"""
RECORD_FRAMES = """
var results := []
set_drawing(true)
for index in count:
    await RenderingServer.frame_post_draw
    var lighting = room.lighting if camera.frame_id else null
    if lighting:
        results.append([view.get_texture().get_image(), camera.frame_id, lighting.frame_id, lighting.gain])
set_drawing(false)
await advance_frames()
return results
"""
MOVIE_SCENE = """
[gd_scene format=3]
[ext_resource type="Script" path="res://addons/roomlight/backdrop.gd" id="backdrop"]
[node name="Backdrop" type="Camera3D"]
script = ExtResource("backdrop")
source = "{}"
"""


@pytest.fixture(scope="module")
def shared_godot(rig, tmp_path_factory):
    with start_in_game_godot(rig, tmp_path_factory.mktemp("backdrop"), "gl_compatibility") as godot:
        yield godot


@pytest.fixture
def game(shared_godot):
    yield shared_godot
    shared_godot("clear_scene()")


@pytest.fixture
def capture_directory(tmp_path):
    """Every sixth frame of the demo, at the tests' 60 frames per second."""
    path = write_capture_subset(DEMO_CAPTURE, tmp_path, slice(0, 6 * FRAME_COUNT, 6)) / "transforms.json"
    document = json.loads(path.read_text())
    for index, frame in enumerate(document["frames"]):
        frame["time"] = index / 60
    path.write_text(json.dumps(document))
    return tmp_path


def find_demo_frame_index(image):
    """The subset's frame that is nearest to `image`, which shows its full height and centre."""
    height, width = image.shape[:2]
    errors = []
    for frame in demo.load_frames()[: 6 * FRAME_COUNT : 6]:
        resized = cv2.resize(frame.views[0].rgb, (round(height * 4 / 3), height), interpolation=cv2.INTER_AREA)
        left = (resized.shape[1] - width) // 2
        errors.append(np.abs(resized[:, left : left + width].astype(int) - image[..., :3]).mean())
    assert min(errors) < 8
    return int(np.argmin(errors))


def test_each_frame_is_drawn_with_its_own_light_and_the_sidecar_is_not_used(game, capture_directory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        results = game(
            ADD_BACKDROP + RECORD_FRAMES,
            port=listener.getsockname()[1],
            source=str(capture_directory),
            count=FRAME_COUNT + 1,
        )
        with pytest.raises(BlockingIOError):
            listener.accept()
    images, frame_ids, lighting_ids, gains = zip(*results, strict=True)
    assert list(map(find_demo_frame_index, images)) == [0, 1, 2, 3, 0]
    assert frame_ids == lighting_ids == (1, 2, 3, 4, 1)
    expected = [result["gain"] for result in estimate_capture(game, capture_directory)]
    assert np.array(gains[:FRAME_COUNT]) == approx(np.array(expected), rel=1e-4)


def test_a_virtual_object_appears_where_the_captures_pose_and_lens_project_it(game, capture_directory):
    path, frame = capture_directory / "transforms.json", demo.load_frames()[0]
    document = json.loads(path.read_text())
    document["frames"][0] |= {"cx": 200.0, "cy": 220.0}
    path.write_text(json.dumps(document))
    point = np.array([0.3, 0.2, -1.0])
    image = game(
        ADD_BACKDROP
        + "var material = add_ball(to_vector(position), 0.05).mesh.material\n"
        + "material.shading_mode = 0\nmaterial.albedo_color = Color.GREEN\nreturn await capture_image()",
        port=0,
        source=str(path),
        position=(frame.pose @ [*point, 1])[:3],
    )
    expected = (np.array([200, 220]) + frame.lens.fx * point[:2] * [1, -1]) / 4
    assert compute_centroid((image[..., 1] > 240) & (image[..., 0] < 20)) == approx(expected, abs=1)


def test_movie_maker_records_every_frame_and_its_video_plays_as_a_backdrop(rig, game, capture_directory):
    (game.project / "movie.tscn").write_text(MOVIE_SCENE.format(capture_directory))
    video_path = capture_directory / "movie.ogv"
    arguments = ["--write-movie", video_path, "--fixed-fps", 60, "movie.tscn"]
    with launch_godot(rig, game.project, "gl_compatibility", *arguments) as process:
        assert process.wait(TIMEOUT_S) == 0
    results = game(
        ADD_BACKDROP + "view.size = Vector2i(64, 64)" + RECORD_FRAMES,
        count=3 * FRAME_COUNT,
        port=0,
        source=str(video_path),
    )
    images, frame_ids, lighting_ids, _ = zip(*results, strict=True)
    assert frame_ids == lighting_ids
    indices = list(map(find_demo_frame_index, images))
    assert indices[:FRAME_COUNT] == list(range(FRAME_COUNT))
    assert 1 in indices[FRAME_COUNT:], "the video loops"


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [("absent", "must be an existing"), ("clip.mp4", "ffmpeg"), ("clip.ogv", "Cannot decode"), ("", "transforms.json")],
)
def test_an_unusable_source_is_named(game, tmp_path, name, expected_message):
    for suffix in ("mp4", "ogv"):
        (tmp_path / f"clip.{suffix}").write_bytes(b"not a video")
    game.engine_errors_expected = name == "clip.ogv"
    problem = game(ADD_BACKDROP + "await advance_frames(2)\nreturn camera.problem", port=0, source=str(tmp_path / name))
    assert expected_message in problem
