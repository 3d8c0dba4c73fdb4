"""`roomlight serve` on the bundled capture, with the real networks, and Godot's demo beside it."""

import json

import cv2
import numpy as np
import pytest

from roomlight import sphere
from roomlight.bundled import DEMO_CAPTURE
from roomlight.images import read_image
from roomlight.sources import open_source
from tests.godot.pixels import to_linear_rgb
from tests.godot.serving import serve_source

pytestmark = pytest.mark.godot

# The cut-out's frame is found by its pose. The link is paused so that both images are of that frame.
HANDS = """
room.hands_changed.connect(func(cutout): state.cutout = cutout)
state.demo.get_node("Table").visible = false
state.demo.get_node("Status").visible = false
view.transparent_bg = true
room.hands = Room.HandStyle.CAMERA_PIXELS
await wait_until(func(): return "cutout" in state and state.cutout.patches)
room.process_mode = Node.PROCESS_MODE_DISABLED
var image = await capture_image()
room.process_mode = Node.PROCESS_MODE_ALWAYS
return [image, state.cutout.camera_to_world]
"""
BALL = """
build_scene(port, Vector2i(16, 16))
room.hands = Room.HandStyle.OFF
room.shadows = false
add_ball()
await wait_until(func(): return room.lighting)
var first_s = room.lighting.capture_time_s
await wait_until(func(): return room.lighting.capture_time_s > first_s + 3.0 and room.lighting.key)
await advance_frames()
room.process_mode = Node.PROCESS_MODE_DISABLED
var images := []
for direction in directions:
    look_from(to_vector(direction), 0.05)
    images.append(await capture_image())
return images
"""


@pytest.fixture(scope="module")
def port():
    with serve_source(DEMO_CAPTURE) as port:
        yield port


def test_the_hands_are_where_the_camera_saw_them(compatibility, port):
    frames = list(open_source(DEMO_CAPTURE).frames())
    height, width = frames[0].rgb.shape[:2]
    image, axes = compatibility(f"build_demo(port, Vector2i({width}, {height}))\n{HANDS}", port=port)
    matching_frames = [frame for frame in frames if np.abs(frame.camera_to_world[:3].T - axes).max() < 1e-4]
    drawn, solid = image[..., 3] > 127, image[..., 3] == 255

    def compute_colour_error(frame):
        return np.abs(image[solid, :3].astype(int) - frame.rgb[solid]).mean()

    frame = min(matching_frames, key=compute_colour_error)
    true = read_image(DEMO_CAPTURE / "hands" / f"{frame.name}.png", cv2.IMREAD_GRAYSCALE) > 127
    assert (drawn & true).sum() / (drawn | true).sum() > 0.75
    assert compute_colour_error(frame) < 8


def test_the_ball_is_lit_from_the_true_lamps_side(compatibility, port):
    true = np.array(json.loads((DEMO_CAPTURE / "truth.json").read_text())["key_direction"])
    level = sphere.normalize_vectors(true * (1, 0, 1))
    normals = np.array([level, -level, *sphere.get_lattice(40)])
    values = np.array([to_linear_rgb(image).mean() for image in compatibility(BALL, port=port, directions=normals)])
    assert values[0] > 1.3 * values[1]
    assert sphere.compute_angle_deg(values[2:] @ normals[2:], true) < 30
