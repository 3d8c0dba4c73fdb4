"""The Linux build of the native library, through ctypes."""

import ctypes as c
import gzip
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from roomlight.bundled import NATIVE_BINARIES, WEIGHTS
from roomlight.host.manifest import read_manifest

ROOM_SCOPE = -1
RUNTIME_PATH = next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so.*"))


class NativeError(Exception):
    pass


class NativeFrame(c.Structure):
    _fields_ = (
        *((name, c.c_void_p) for name in ("rgba", "depth_mm", "pose", "left_joints", "right_joints")),
        ("time_s", c.c_double),
        *((name, c.c_int32) for name in ("width", "height", "depth_width", "depth_height")),
        ("intrinsics", c.c_float * 4),
        ("exposure", c.c_float),
        ("cpu_budget", c.c_float),
    )


def pack_transform(matrix):
    return None if matrix is None else np.array([*matrix[:3, :3].ravel(), *matrix[:3, 3]], np.float32)


def get_address(array):
    return c.c_void_p(None if array is None else array.ctypes.data)


class NativeEstimator:
    def __init__(self):
        self.library = c.CDLL(str(NATIVE_BINARIES / "linux/libroomlight.so"))
        self.library.rl_load_runtime.restype = c.c_char_p
        self.library.rl_create_estimator.restype = c.c_void_p
        self.library.rl_get_tensor.restype = c.POINTER(c.c_float)
        assert self.library.rl_load_runtime(bytes(RUNTIME_PATH)) is None
        self.handle = c.c_void_p(self.library.rl_create_estimator())

    def destroy(self):
        self.library.rl_destroy_estimator(self.handle)

    def call(self, name, *arguments):
        function = getattr(self.library, f"rl_{name}")
        function.restype = c.c_char_p
        if error := function(self.handle, *arguments):
            raise NativeError(error.decode())

    def load_graph(self, name, model, data_name="", data=b""):
        self.call("load_graph", name.encode(), model, len(model), data_name.encode(), data, len(data))

    def load_manifest(self):
        for entry in read_manifest(WEIGHTS):
            data = (WEIGHTS / entry.data_file).read_bytes() if entry.data_file else b""
            self.load_graph(entry.name, (WEIGHTS / entry.file).read_bytes(), entry.data_file, data)

    def get_tensor(self, name, scope=ROOM_SCOPE):
        values = self.library.rl_get_tensor(self.handle, scope, name.encode(), c.byref(count := c.c_int32()))
        return np.ctypeslib.as_array(values, (count.value,)).copy() if values else None

    def get_key_direction(self, scope=ROOM_SCOPE):
        return self.get_tensor("light_direction", scope)[:3]

    def get_shape_id(self):
        return self.library.rl_get_shape_id(self.handle)

    def estimate_light(self, frame, cpu_budget=0.0):
        rgba, pose, lens = (
            cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2RGBA),
            pack_transform(frame.camera_to_world),
            frame.lens,
        )
        depth_mm = np.ascontiguousarray((frame.depth.metres * 1000).round(), np.uint16) if frame.depth else None
        native_frame = NativeFrame(*map(get_address, (rgba, depth_mm, pose, None, None)), frame.time_s)
        native_frame.height, native_frame.width = rgba.shape[:2]
        native_frame.depth_height, native_frame.depth_width = depth_mm.shape if frame.depth else (0, 0)
        native_frame.intrinsics[:] = np.divide((lens.fx, lens.fy, lens.cx, lens.cy), (lens.width, lens.height) * 2)
        native_frame.exposure, native_frame.cpu_budget = frame.exposure or 0, cpu_budget
        self.call("estimate_light", c.byref(native_frame))

    def set_points(self, positions_by_id):
        ids, positions = np.array([*positions_by_id], np.int32), np.array([*positions_by_id.values()], np.float32)
        self.call("set_points", get_address(ids), get_address(positions), len(ids))

    def recentre(self, old_to_new):
        transform = pack_transform(old_to_new)
        self.call("recentre", get_address(transform))

    def save_room(self):
        self.call("save_room", c.byref(address := c.c_void_p()), c.byref(size := c.c_int32()))
        return c.string_at(address, size.value)

    def restore_room(self, contents):
        self.call("restore_room", contents, len(contents))

    def check_step(self, name, compressed_step):
        step, error, time_s = gzip.decompress(compressed_step), c.c_float(), c.c_float()
        self.call("check_step", name.encode(), step, len(step), c.byref(error), c.byref(time_s))
        return error.value
