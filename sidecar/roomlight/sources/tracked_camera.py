"""The headset's own camera, through SteamVR's tracked camera interface."""

import ctypes
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any

import cv2
import numpy as np

from roomlight.calibration.model import Calibration, Lens
from roomlight.camera import Intrinsics
from roomlight.errors import RoomlightError
from roomlight.frame import Frame, View
from roomlight.xr.clock import read_system_clock

log = logging.getLogger(__name__)

_HMD_INDEX = 0
_FRAME_TIMEOUT_S = 5
_FRAME_POLL_INTERVAL_S = 0.004
_EVENT_POLL_INTERVAL_S = 0.2
_RETRY_DELAY_S = 1.0
_MAX_FRAME_AGE_S = 0.5
_CAMERA_HINT = "Turn the camera on in SteamVR's settings, or name another: `openxr:1` is camera 1."


class TrackedCamera:
    """Frames are undistorted by SteamVR and stamped with the middle of their exposure."""

    live = True

    def __init__(self) -> None:
        self.calibration: Calibration | None = None
        """The factory calibration, set before the first frame."""

    def frames(self) -> Iterator[Frame]:
        """Raises if the first frame cannot be read. After it, reconnects whenever the camera or SteamVR stops."""
        requested, stopped, results = Event(), Event(), SimpleQueue[Frame | Exception]()
        # SteamVR kills applications that ignore VREvent_Quit, so a thread polls events between requests too.
        thread = Thread(target=self._run, args=(requested, stopped, results), name="roomlight openvr", daemon=True)
        thread.start()
        try:
            while True:
                requested.set()
                while (result := _poll_result(results)) is None:
                    pass
                if isinstance(result, Exception):
                    raise result
                yield result
        finally:
            stopped.set()
            thread.join(1)

    def _run(self, requested: Event, stopped: Event, results: SimpleQueue[Frame | Exception]) -> None:
        has_connected = is_connected = False
        while not stopped.is_set():
            try:
                with open_stream() as stream:
                    self.calibration = stream.calibration
                    while not stopped.is_set():
                        stream.check_running()
                        if requested.wait(_EVENT_POLL_INTERVAL_S):
                            frame = stream.read_frame()
                            has_connected = is_connected = True
                            requested.clear()
                            results.put(frame)
            except Exception as error:
                if not has_connected or not isinstance(error, RoomlightError):
                    return results.put(error)
                if is_connected:
                    log.warning("%s Waiting for the camera to reconnect.", error)
                is_connected = False
                stopped.wait(_RETRY_DELAY_S)


def _poll_result(results: SimpleQueue[Frame | Exception]) -> Frame | Exception | None:
    with suppress(Empty):
        return results.get(timeout=0.5)  # On Windows, Ctrl-C does not interrupt a wait.
    return None


@contextmanager
def open_stream() -> Iterator["CameraStream"]:
    try:
        import openvr
    except (ImportError, OSError) as error:
        raise RoomlightError(
            "SteamVR's camera needs roomlight's `openvr` extra. Or name another camera: `openxr:1` is camera 1."
        ) from error
    try:
        # A background app neither starts SteamVR nor takes the headset from the game.
        system = openvr.init(openvr.VRApplication_Background)
    except openvr.OpenVRError as error:
        raise RoomlightError("SteamVR is not running. Start it, or name a camera: `openxr:1` is camera 1.") from error
    try:
        camera = openvr.VRTrackedCamera()
        if not camera.hasCamera(_HMD_INDEX):
            raise RoomlightError(f"SteamVR finds no camera on the headset. {_CAMERA_HINT}")
        handle = camera.acquireVideoStreamingService(_HMD_INDEX)
        try:
            yield CameraStream(openvr, system, camera, handle)
        finally:
            camera.releaseVideoStreamingService(handle)
    except openvr.OpenVRError as error:
        raise RoomlightError(f"SteamVR's camera failed ({type(error).__name__}). {_CAMERA_HINT}") from error
    finally:
        openvr.shutdown()


class CameraStream:
    def __init__(self, openvr: Any, system: Any, camera: Any, handle: Any) -> None:
        self._openvr, self._system, self._camera, self._handle = openvr, system, camera, handle
        self._frame_type = openvr.VRTrackedCameraFrameType_Undistorted
        width, height, size = camera.getCameraFrameSize(_HMD_INDEX, self._frame_type)
        self._buffer = (ctypes.c_uint8 * size)()
        rgba = np.frombuffer(self._buffer, np.uint8, height * width * 4).reshape(height, width, 4)
        transforms = self._read_camera_to_head_transforms()
        layout = system.getInt32TrackedDeviceProperty(_HMD_INDEX, openvr.Prop_CameraFrameLayout_Int32)
        is_vertical = layout & openvr.EVRTrackedCameraFrameLayout_VerticalLayout
        images = (
            np.split(rgba, 2, 0 if is_vertical else 1) if layout & openvr.EVRTrackedCameraFrameLayout_Stereo else [rgba]
        )
        # The Vive Pro's first camera is its right one.
        order = sorted(range(len(images)), key=lambda index: transforms[index][0, 3])
        self._eye_views = [(images[index], self._read_intrinsics(index, images[index])) for index in order]
        self.calibration = Calibration(tuple(Lens(None, transforms[index]) for index in order))
        self._sequence = -1

    def read_frame(self) -> Frame:
        deadline_s = time.perf_counter() + _FRAME_TIMEOUT_S
        while (header := self._read_if_new()) is None:
            if time.perf_counter() > deadline_s:
                raise RoomlightError(f"No frames from SteamVR's camera for {_FRAME_TIMEOUT_S} s. Is the headset awake?")
            time.sleep(_FRAME_POLL_INTERVAL_S)
        self._sequence = header.nFrameSequence
        now_s, (ticks, frequency) = time.perf_counter(), read_system_clock()
        age_s = (ticks - header.ulFrameExposureTime) / frequency
        left, *right = (View(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), lens) for rgba, lens in self._eye_views)
        time_s = now_s - age_s if 0 <= age_s < _MAX_FRAME_AGE_S else now_s  # Some drivers do not set the time.
        return Frame(left.rgb, left.intrinsics, time_s=time_s, right_eye=right[0] if right else None)

    def check_running(self) -> None:
        event = self._openvr.VREvent_t()
        while self._system.pollNextEvent(event):
            if event.eventType == self._openvr.VREvent_Quit:
                raise RoomlightError("SteamVR has quit.")

    def _read_if_new(self) -> Any:
        self.check_running()
        try:
            header = self._camera.getVideoStreamFrameBuffer(self._handle, self._frame_type, None, 0)
            if header.nFrameSequence == self._sequence:
                return None
            return self._camera.getVideoStreamFrameBuffer(
                self._handle, self._frame_type, self._buffer, len(self._buffer)
            )
        except self._openvr.error_code.TrackedCameraError_NoFrameAvailable:
            return None

    def _read_camera_to_head_transforms(self) -> list[np.ndarray]:
        openvr = self._openvr
        matrices = (openvr.HmdMatrix34_t * 2)()
        self._system.getArrayTrackedDeviceProperty(
            _HMD_INDEX,
            openvr.Prop_CameraToHeadTransforms_Matrix34_Array,
            openvr.k_unHmdMatrix34PropertyTag,
            matrices,
            ctypes.sizeof(matrices),
        )
        transforms = [np.vstack([rows, [0, 0, 0, 1]]) for rows in np.frombuffer(matrices, np.float32).reshape(2, 3, 4)]
        for transform in transforms:
            # The cameras face forwards and are upright, but the Vive Pro Eye reports some axes reversed.
            transform[:3, :3] *= np.sign(transform.diagonal()[:3])
        return transforms

    def _read_intrinsics(self, index: int, image: np.ndarray) -> Intrinsics:
        height, width = image.shape[:2]
        focal, centre = self._camera.getCameraIntrinsics(_HMD_INDEX, index, self._frame_type)
        cx, cy = centre.v
        # The Vive Pro reports the principal point of a larger image, of which this one is the centre crop.
        if abs(cx / width - 0.5) > 0.25 or abs(cy / height - 0.5) > 0.25:
            cx, cy = width / 2, height / 2
        return Intrinsics(width, height, focal.v[0], focal.v[1], cx, cy)
