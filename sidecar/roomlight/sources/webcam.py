"""A camera or a network stream, through OpenCV."""

import atexit
import logging
import re
import threading
import time
from collections.abc import Iterator

import cv2
import numpy as np

from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.images import check_pixel_count

TIMEOUT_S = 5
_RECONNECT_INTERVAL_S = 0.5
_log = logging.getLogger(__name__)


class Webcam:
    """`device` is a camera's index, its path under /dev or a URL."""

    live = True

    def __init__(self, device: int | str) -> None:
        self._device = device
        self._is_stream = "://" in str(device)
        # A camera's URL often holds its password.
        self._label = re.sub(r"(?<=://).*@|\?.*", "", str(device)) if self._is_stream else f"camera {device}"

    def frames(self) -> Iterator[Frame]:
        """The camera must be connected at the start. After that it may be unplugged and reconnected."""
        reader = _CameraReader(self, self.connect())
        try:
            if (sample := reader.wait_for_sample(TIMEOUT_S)) is None:
                raise RoomlightError(f"No frames from {self._label} for {TIMEOUT_S} s. {self._troubleshooting_hint}")
            while True:
                if sample is not None:
                    yield Frame(cv2.cvtColor(sample[0], cv2.COLOR_BGR2RGB), time_s=sample[1])
                was_connected, sample = sample is not None, reader.wait_for_sample(1)
                if was_connected and sample is None:
                    _log.warning("No frames from %s. Waiting for it to return.", self._label)
        finally:
            reader.stop()

    def connect(self) -> cv2.VideoCapture:
        if self._is_stream:
            # Each additional decoding thread adds one frame of latency.
            parameters = [cv2.CAP_PROP_N_THREADS, 1]
            for timeout in (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, cv2.CAP_PROP_READ_TIMEOUT_MSEC):
                parameters += [timeout, TIMEOUT_S * 1000]
            camera = cv2.VideoCapture(self._device, cv2.CAP_FFMPEG, parameters)
        else:
            camera = cv2.VideoCapture(self._device)
        if not camera.isOpened():
            raise RoomlightError(f"Cannot open {self._label}. {self._troubleshooting_hint}")
        if self._is_stream and camera.get(cv2.CAP_PROP_FRAME_COUNT) > 0:
            raise RoomlightError(f"{self._label} is a video file, not a live stream. Save it and give its path.")
        width, height = (int(camera.get(size)) for size in (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT))
        check_pixel_count(width, height, f"The image of {self._label}")
        return camera

    @property
    def _troubleshooting_hint(self) -> str:
        if self._is_stream:
            return "Check the address, and that the stream is running."
        return "Is it plugged in, or is another program using it? `roomlight doctor` lists the cameras."


class _CameraReader:
    """Reads a camera continuously on a thread. Drivers queue frames, so reading on demand would return stale ones."""

    def __init__(self, webcam: Webcam, camera: cv2.VideoCapture) -> None:
        self._latest_sample: tuple[np.ndarray, float] | None = None
        self._sample_available = threading.Condition()
        self._stopped = threading.Event()
        self._thread = threading.Thread(
            target=self._read_and_reconnect, args=(webcam, camera), name="camera", daemon=True
        )
        self._thread.start()
        # A thread that returns from OpenCV while the interpreter shuts down aborts the process.
        atexit.register(self.stop)

    def wait_for_sample(self, timeout_s: float) -> tuple[np.ndarray, float] | None:
        """The newest BGR image that has not been returned yet, and its time; None on timeout."""
        with self._sample_available:
            self._sample_available.wait_for(lambda: self._latest_sample is not None, timeout_s)
            sample, self._latest_sample = self._latest_sample, None
        return sample

    def stop(self) -> None:
        atexit.unregister(self.stop)
        self._stopped.set()
        self._thread.join(0.5)

    def _read_and_reconnect(self, webcam: Webcam, camera: cv2.VideoCapture) -> None:
        self._read_until_disconnected(camera)
        while not self._stopped.wait(_RECONNECT_INTERVAL_S):
            try:
                self._read_until_disconnected(webcam.connect())
            except RoomlightError as error:
                _log.debug("%s", error)

    def _read_until_disconnected(self, camera: cv2.VideoCapture) -> None:
        try:
            while not self._stopped.is_set() and camera.grab():
                time_s = time.perf_counter()
                if (bgr := camera.retrieve()[1]) is not None:
                    with self._sample_available:
                        self._latest_sample = bgr, time_s
                        self._sample_available.notify()
        except cv2.error as error:  # Some drivers throw when unplugged in the middle of a frame.
            _log.debug("%s", error)
        finally:
            camera.release()
