"""Checks of the set-up. Each returns its result as text, or raises a `RoomlightError` that gives the next step."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from roomlight.errors import RoomlightError
from roomlight.frame import Frame
from roomlight.server import ports
from roomlight.server.adb import describe_forward, find_adb, get_device_states
from roomlight.sources.tracked_camera import open_stream
from roomlight.xr.runtime import RuntimeConnection

CAMERA_INDICES = range(10)
RUNTIME_TIMEOUT_S = 30.0
"""Connecting can launch the runtime."""
TRACKING_TIMEOUT_S = 2.0


@dataclass(frozen=True)
class CheckResult:
    topic: str
    text: str
    passed: bool
    is_required: bool
    """True if `serve` cannot run without it. Each other check applies to one headset route."""


def run_checks(port: int) -> Iterator[CheckResult]:
    checks: list[tuple[str, Callable[[], str], bool]] = [
        ("Weights", check_weights, True),
        ("Port", partial(check_port, port), True),
        ("Cameras", check_cameras, False),
        ("SteamVR camera", check_tracked_camera, False),
        ("OpenXR", check_openxr, False),
        ("adb", partial(check_adb, port), False),
    ]
    return itertools.starmap(run_check, checks)


def run_check(topic: str, check: Callable[[], str], is_required: bool) -> CheckResult:
    try:
        return CheckResult(topic, check(), True, is_required)
    except RoomlightError as error:
        return CheckResult(topic, str(error), False, is_required)


def check_weights() -> str:
    try:
        from roomlight.pipeline import Pipeline

        Pipeline().process(Frame(np.full((240, 320, 3), 128, np.uint8)))
    except RoomlightError:
        raise
    except Exception as error:  # The inference runtime raises its own types for corrupt files and unsupported CPUs.
        cause = " ".join(str(error).split())
        raise RoomlightError(f"The networks do not run ({cause}). Install roomlight again.") from error
    return "The networks load and run."


def check_port(port: int) -> str:
    ports.create_listener(ports.LOOPBACK, port).close()
    return f"{port} is free."


def check_cameras() -> str:
    descriptions = []
    for index in CAMERA_INDICES:
        camera = cv2.VideoCapture(index)
        if camera.isOpened():
            image = camera.read()[1]
            size = "no frames; another program may be using it" if image is None else "{1}x{0}".format(*image.shape)
            descriptions.append(f"{index} ({size})")
        camera.release()
    if not descriptions:
        raise RoomlightError("No camera opens. Plug one in, close programs that use it, and allow apps to use cameras.")
    return f"{', '.join(descriptions)}. Serve one by its number, or as `openxr:NUMBER` if it is on the headset."


def check_tracked_camera() -> str:
    with open_stream() as stream:
        frame = stream.read_frame()
    eyes = "each eye" if frame.right_eye else "one eye"
    return f"{frame.lens.width}x{frame.lens.height} for {eyes}. `roomlight serve openxr` uses it."


def check_openxr() -> str:
    try:
        with closing(RuntimeConnection()) as connection:
            info = connection.receive_info(RUNTIME_TIMEOUT_S)
            deadline_s = time.perf_counter() + TRACKING_TIMEOUT_S
            while connection.receive_update(RUNTIME_TIMEOUT_S).sample.head_to_world is None:
                if time.perf_counter() > deadline_s:
                    raise RoomlightError(f"{info.runtime_name} does not track the head. Put the headset on.")
    except RoomlightError as error:
        raise RoomlightError(f"{error} Until then, head poses come from the engine's plugin.") from error
    return f"{info}."


def check_adb(port: int) -> str:
    states = get_device_states(adb := find_adb())
    if ready := [serial for serial, state in states.items() if state == "device"]:
        return " ".join(describe_forward(adb, serial, port) for serial in ready)
    if "unauthorized" in states.values():
        raise RoomlightError("The headset is not authorized. Put it on and allow USB debugging.")
    others = "".join(f"{serial} is {state}. " for serial, state in states.items())
    raise RoomlightError(f"{others}No headset is ready. Turn on its developer mode, and use a cable that carries data.")
