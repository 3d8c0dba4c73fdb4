"""The native library, ONNX Runtime and the graphs, laid out for the .NET process as they are in a Unity build."""

import hashlib
import json
import shutil
import struct
from pathlib import Path

import cv2
import onnxruntime

from roomlight import bundled, open_source
from roomlight.sources.writer import CaptureWriter


def read_manifest():
    return json.loads((bundled.WEIGHTS / "manifest.json").read_text())


def install_native_library(program, output_directory):
    """Returns a copy of the program with the library and the runtime beside it."""
    shutil.copytree(program.parent, output_directory)
    shutil.copy(bundled.NATIVE_BINARIES / "linux/libroomlight.so", output_directory / "libroomlight_native.so")
    (runtime_path,) = Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*")
    (output_directory / "libonnxruntime.so").symlink_to(runtime_path)
    return output_directory / program.name


def add_graph_resources(game):
    names = [graph[key] for graph in read_manifest()["graphs"] for key in ("file", "data_file", "step_file")]
    game.AddGraphResources(str(bundled.WEIGHTS), ["manifest.json", *filter(None, names)])


def set_camera_image(game, rgb):
    game.SetCameraImage(rgb.shape[1], len(rgb), _encode_texture(rgb))


def write_capture(frames, output_directory):
    """Returns the arguments of AddCapturePusher. The stand-ins cannot decode JPEG, so the pixels are written too."""
    capture_directory = output_directory / "capture"
    with CaptureWriter(capture_directory) as writer:
        for frame in frames:
            writer.add(frame)
    for frame in open_source(capture_directory).frames():
        digest = hashlib.sha256((capture_directory / f"images/{frame.name}.jpg").read_bytes()).hexdigest()
        size = struct.pack("<2i", frame.rgb.shape[1], len(frame.rgb))
        (output_directory / digest).write_bytes(size + _encode_texture(frame.rgb))
    return str(capture_directory), str(output_directory)


def _encode_texture(rgb):
    return cv2.cvtColor(rgb[::-1], cv2.COLOR_RGB2RGBA).tobytes()
