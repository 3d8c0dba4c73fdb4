"""SteamVR cannot run here. These go through the real `openvr` bindings, down to a fake of its function tables."""

import ctypes
from itertools import islice

import numpy as np
import openvr
import pytest
from pytest import approx

from roomlight.errors import RoomlightError
from roomlight.sources import tracked_camera
from roomlight.xr.clock import read_system_clock
from tests.server.scripted import wait_until

NO_FRAME_YET = 113


class FakeSteamVR:
    """Two 8x6 cameras. The one on the left sees grey 10, the one on the right grey 200."""

    def __init__(self, monkeypatch, is_vertical):
        self.is_vertical, self.sides = is_vertical, (1, -1) if is_vertical else (-1, 1)
        self.rgba = np.concatenate([np.full((6, 8, 4), 105 + 95 * s, np.uint8) for s in self.sides], 1 - is_vertical)
        self.poll_count, self.connections, self.handle_count, self.quitting, self.has_camera = 0, [], 0, False, True
        monkeypatch.setattr(openvr, "init", self.init)
        monkeypatch.setattr(openvr, "shutdown", lambda: None)
        monkeypatch.setattr(openvr, "VRTrackedCamera", lambda: self.create_interface("IVRTrackedCamera"))
        monkeypatch.setattr(tracked_camera, "_RETRY_DELAY_S", 0)

    def init(self, type_id):
        self.connections.append(type_id)
        return self.create_interface("IVRSystem")

    def create_interface(self, name):
        interface = object.__new__(getattr(openvr, name))
        interface.function_table = table = getattr(openvr, f"{name}_FnTable")()
        for function, signature in table._fields_:
            if hasattr(self, function):
                setattr(table, function, signature(getattr(self, function)))
        return interface

    def hasCamera(self, device, result):
        result[0] = self.has_camera
        return 0

    def acquireVideoStreamingService(self, device, handle):
        self.handle_count += 1
        return 0

    def releaseVideoStreamingService(self, handle):
        self.handle_count -= 1
        return 0

    def getCameraFrameSize(self, device, type_id, width, height, size):
        height[0], width[0], size[0] = *self.rgba.shape[:2], self.rgba.size
        return 0

    def getCameraIntrinsics(self, device, index, type_id, focal, centre):
        focal[0].v[:] = [6 + self.sides[index]] * 2
        centre[0].v[:] = (8, 6) if self.is_vertical else (4, 3)
        return 0

    def getInt32TrackedDeviceProperty(self, device, prop, error):
        return 0x12 if self.is_vertical else 0x22

    def getArrayTrackedDeviceProperty(self, device, prop, tag, buffer, size, error):
        rows = np.array([[[1, 0, 0, 0.06 * s], [0, 1, 0, 0], [0, 0, 1, -0.07]] for s in self.sides], np.float32)
        ctypes.memmove(buffer, rows.ctypes.data, size)
        return size

    def pollNextEvent(self, event, size):
        event[0].eventType = openvr.VREvent_Quit
        quitting, self.quitting = self.quitting, False
        return quitting

    def getVideoStreamFrameBuffer(self, handle, type_id, buffer, size, header, header_size):
        if buffer:
            ctypes.memmove(buffer, self.rgba.ctypes.data, size)
        else:
            self.poll_count += 1
        ticks, frequency = read_system_clock()
        header[0].nFrameSequence, header[0].ulFrameExposureTime = self.poll_count // 3, ticks - frequency // 25
        return NO_FRAME_YET if self.poll_count < 3 else 0


@pytest.mark.parametrize("is_vertical", [False, True], ids=["Index", "Vive Pro"])
def test_each_eye_gets_its_own_image_intrinsics_and_transform(monkeypatch, is_vertical):
    steam, camera = FakeSteamVR(monkeypatch, is_vertical), tracked_camera.TrackedCamera()
    *_, frame = islice(camera.frames(), 3)
    assert steam.poll_count == 9, "each frame is read once"
    assert frame.time_s < tracked_camera.time.perf_counter() - 0.039
    assert [(v.rgb.shape, v.rgb.mean(), v.lens.fx, v.lens.cx) for v in frame.views] == [
        ((6, 8, 3), 10, 5, 4),
        ((6, 8, 3), 200, 7, 4),
    ]
    assert [lens.camera_to_head[0, 3] for lens in camera.calibration.lenses] == approx([-0.06, 0.06])
    assert steam.handle_count == 0


def test_it_disconnects_when_steamvr_quits_between_frames_and_reconnects_as_a_background_app(monkeypatch):
    steam, frames = FakeSteamVR(monkeypatch, False), tracked_camera.TrackedCamera().frames()
    next(frames)
    steam.quitting = True
    wait_until(lambda: len(steam.connections) == 2)
    next(frames)
    assert steam.connections == [openvr.VRApplication_Background] * 2 and steam.handle_count == 1
    frames.close()


def test_a_headset_with_no_camera_is_reported(monkeypatch):
    FakeSteamVR(monkeypatch, False).has_camera = False
    with pytest.raises(RoomlightError, match="finds no camera"):
        next(tracked_camera.TrackedCamera().frames())


def test_the_real_library_reports_when_steamvr_is_absent(monkeypatch, tmp_path):
    monkeypatch.setenv("VR_PATHREG_OVERRIDE", str(tmp_path / "none.vrpath"))
    with pytest.raises(RoomlightError, match="SteamVR is not running"):
        next(tracked_camera.TrackedCamera().frames())
