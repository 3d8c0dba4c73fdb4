"""A Godot project with the in-game files installed, and offline estimation through it."""

import json
from contextlib import contextmanager

from roomlight.installer.in_game_files import GODOT_EXTENSION, collect_files
from tests.godot.remote import start_remote_godot

ESTIMATE_CAPTURE = """
const IN_GAME := "res://addons/roomlight/in_game/"
var estimator = load(IN_GAME + "blocking_estimator.gd").new()
var capture = load(IN_GAME + "capture.gd").new(directory)
var results := []
for index in capture.get_frame_count():
    var frame = capture.read_frame(index)
    var lighting = estimator.estimate_light(frame)
    assert(lighting, estimator.problem)
    var key = {"direction": lighting.key.direction} if lighting.key else null
    results.append({"frame": frame.name, "key": key, "gain": lighting.gain})
return results
"""


@contextmanager
def start_in_game_godot(rig, directory, renderer=None):
    addon_directory = directory / "addons/roomlight"
    for name, contents in collect_files("godot", ["linux"], addon_directory).items():
        (addon_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (addon_directory / name).write_bytes(contents)
    (directory / ".godot").mkdir()
    (directory / ".godot/extension_list.cfg").write_text(f"res://addons/roomlight/{GODOT_EXTENSION}\n")
    with start_remote_godot(rig, directory, renderer) as godot:
        yield godot


def estimate_capture(godot, directory):
    """Each frame's name, key direction and gain, as `roomlight estimate` writes them."""
    return godot(ESTIMATE_CAPTURE, directory=str(directory))


def write_capture_subset(source_directory, output_directory, frame_slice):
    document = json.loads((source_directory / "transforms.json").read_text())
    document["frames"] = [
        {field: str(source_directory / value) if field.endswith("_path") else value for field, value in frame.items()}
        for frame in document["frames"][frame_slice]
    ]
    (output_directory / "transforms.json").write_text(json.dumps(document))
    return output_directory
