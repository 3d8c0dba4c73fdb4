"""A headless OpenXR session. It has no graphics binding, so the game keeps the display."""

import ctypes
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Literal

import numpy as np
import xr

from roomlight.errors import RoomlightError
from roomlight.frame import HandJoints
from roomlight.xr.clock import read_system_clock
from roomlight.xr.history import Joints, TrackingSample
from roomlight.xr.messages import NonRetryableError, SessionInfo, TrackingUpdate
from roomlight.xr.poses import create_pose_from_quaternion

HEADLESS = "XR_MND_headless"
HAND_TRACKING = "XR_EXT_hand_tracking"
CLOCK = "XR_KHR_win32_convert_performance_counter_time" if sys.platform == "win32" else "XR_KHR_convert_timespec_time"

FRAME_LOOP_RUNTIME_NAME = "VirtualDesktopXR"
"""VDXR detects recentring only inside xrWaitFrame. Other runtimes get no frame loop: XR_MND_headless requires none,
and Monado rejects xrBeginFrame in a headless session."""

_VALID = int(xr.SpaceLocationFlags.ORIENTATION_VALID_BIT | xr.SpaceLocationFlags.POSITION_VALID_BIT)
# A valid but untracked pose is the last known one. A stale position is harmless; a stale orientation rotates the light.
_TRACKED = _VALID | int(xr.SpaceLocationFlags.ORIENTATION_TRACKED_BIT)
_JOINT_DTYPE = np.dtype([("flags", "u8"), ("orientation", "f4", 4), ("position", "f4", 3), ("radius", "f4")])


@contextmanager
def translate_errors() -> Iterator[None]:
    """Raises a `RoomlightError` in place of each OpenXR exception."""
    try:
        yield
    except (xr.RuntimeUnavailableError, xr.RuntimeFailureError) as error:
        raise RoomlightError("No OpenXR runtime responds. Start SteamVR or Monado, as the active runtime.") from error
    except xr.FormFactorUnavailableError as error:
        raise RoomlightError("The OpenXR runtime finds no headset. Is it plugged in and awake?") from error
    except xr.XrException as error:
        raise RoomlightError(f"The OpenXR runtime has stopped or failed ({type(error).__name__}).") from error


@contextmanager
def open_instance() -> Iterator[tuple[xr.Instance, list[str]]]:
    """Yields an instance and its enabled extensions. Destroying the instance destroys all its child handles."""
    available = {extension.extension_name.decode() for extension in xr.enumerate_instance_extension_properties()}
    for required in (HEADLESS, CLOCK):
        if required not in available:
            raise NonRetryableError(f"The OpenXR runtime does not support {required}.")
    extensions = [name for name in (HEADLESS, CLOCK, HAND_TRACKING) if name in available]
    instance = xr.create_instance(
        xr.InstanceCreateInfo(application_info=xr.ApplicationInfo("roomlight"), enabled_extension_names=extensions)
    )
    try:
        yield instance, extensions
    finally:
        with suppress(xr.XrException):  # The runtime may have exited already.
            xr.destroy_instance(instance)


class HeadlessSession:
    """Not thread-safe."""

    def __init__(self, instance: xr.Instance, extensions: list[str]) -> None:
        self._instance = instance
        runtime_name = xr.get_instance_properties(instance).runtime_name.decode()
        system = xr.get_system(instance, xr.SystemGetInfo(xr.FormFactor.HEAD_MOUNTED_DISPLAY))
        self._session = xr.create_session(instance, xr.SessionCreateInfo(system_id=system))
        if xr.ReferenceSpaceType.STAGE.value not in map(int, xr.enumerate_reference_spaces(self._session)):
            raise RoomlightError(f"{runtime_name} has no stage space. Run its room set-up.")
        self._view, self._stage = (
            xr.create_reference_space(self._session, xr.ReferenceSpaceCreateInfo(space_type))
            for space_type in (xr.ReferenceSpaceType.VIEW, xr.ReferenceSpaceType.STAGE)
        )
        self._hand_trackers = self._create_hand_trackers() if HAND_TRACKING in extensions else {}
        self.info = SessionInfo(runtime_name, bool(self._hand_trackers))
        self._is_running = False
        self._pending_changes: list[tuple[int, np.ndarray | None]] = []

    def poll_tracking(self) -> TrackingUpdate:
        # The frame precedes the events, so that a recentring is reported before the first pose in the new space.
        if self._is_running and self.info.runtime_name.startswith(FRAME_LOOP_RUNTIME_NAME):
            self._submit_empty_frame()
        with suppress(xr.EventUnavailable):
            while True:
                self._handle_event(xr.poll_event(self._instance))
        time_s, xr_time = time.perf_counter(), self._get_xr_time()
        changes = [old_to_new for change_time, old_to_new in self._pending_changes if change_time <= xr_time]
        self._pending_changes = [change for change in self._pending_changes if change[0] > xr_time]
        head_to_world = self._locate_head(xr_time) if self._is_running else None
        joints = None if head_to_world is None else self._locate_joints(xr_time)
        return TrackingUpdate(changes, TrackingSample(time_s, head_to_world, joints))

    def _submit_empty_frame(self) -> None:
        """xrWaitFrame blocks until the previous frame has begun, so the whole sequence is required."""
        display_time = xr.wait_frame(self._session).predicted_display_time
        xr.begin_frame(self._session)
        xr.end_frame(self._session, xr.FrameEndInfo(display_time, xr.EnvironmentBlendMode.OPAQUE))

    def _handle_event(self, event: xr.EventDataBuffer) -> None:
        match event.type:
            case xr.StructureType.EVENT_DATA_SESSION_STATE_CHANGED:
                self._handle_state(xr.EventDataSessionStateChanged.from_buffer(event).state)
            case xr.StructureType.EVENT_DATA_INSTANCE_LOSS_PENDING:
                raise RoomlightError(f"{self.info.runtime_name} is shutting down.")
            case xr.StructureType.EVENT_DATA_REFERENCE_SPACE_CHANGE_PENDING:
                change = xr.EventDataReferenceSpaceChangePending.from_buffer(event)
                if change.reference_space_type == xr.ReferenceSpaceType.STAGE:
                    old_to_new = np.linalg.inv(_to_matrix(change.pose_in_previous_space)) if change.pose_valid else None
                    self._pending_changes.append((change.change_time, old_to_new))

    def _handle_state(self, state: xr.SessionState) -> None:
        match state:
            case xr.SessionState.READY:
                xr.begin_session(self._session, xr.SessionBeginInfo(xr.ViewConfigurationType.PRIMARY_STEREO))
                self._is_running = True
            case xr.SessionState.STOPPING:
                self._is_running = False
                xr.end_session(self._session)
            case xr.SessionState.LOSS_PENDING:
                raise RoomlightError(f"{self.info.runtime_name} lost the session.")
            case xr.SessionState.EXITING:
                # The specification forbids an automatic restart, which could relaunch the runtime.
                raise NonRetryableError(f"{self.info.runtime_name} ended the session. Restart roomlight to reconnect.")

    def _get_xr_time(self) -> int:
        ticks, frequency = read_system_clock()
        xr_time = xr.Time()
        if sys.platform == "win32":
            name, system_time = "xrConvertWin32PerformanceCounterToTimeKHR", ctypes.c_longlong(ticks)
        else:
            name, system_time = "xrConvertTimespecTimeToTimeKHR", xr.timespec(*divmod(ticks, frequency))
        self._call_extension(name, self._instance, system_time, xr_time)
        return xr_time.value

    def _create_hand_trackers(self) -> dict[Literal["left", "right"], xr.HandTrackerEXT]:
        try:
            left, right = (
                xr.create_hand_tracker_ext(self._session, xr.HandTrackerCreateInfoEXT(hand))
                for hand in (xr.HandEXT.LEFT, xr.HandEXT.RIGHT)
            )
        except xr.FeatureUnsupportedError:
            return {}
        return {"left": left, "right": right}

    def _locate_head(self, xr_time: int) -> np.ndarray | None:
        head = xr.locate_space(self._view, self._stage, xr_time)
        return _to_matrix(head.pose) if int(head.location_flags) & _TRACKED == _TRACKED else None

    def _locate_joints(self, xr_time: int) -> Joints:
        hands, locate_info = [], xr.HandJointsLocateInfoEXT(self._stage, xr_time)
        for side, tracker in self._hand_trackers.items():
            buffer = (xr.HandJointLocationEXT * xr.HAND_JOINT_COUNT_EXT)()
            hand = xr.HandJointLocationsEXT(joint_locations=buffer)
            self._call_extension("xrLocateHandJointsEXT", tracker, locate_info, hand)
            joints = np.frombuffer(hand.joint_locations, _JOINT_DTYPE)
            if hand.is_active and (joints["flags"] & _VALID == _VALID).all():
                hands.append(HandJoints(side, joints["position"].copy()))
        return tuple(hands)

    def _call_extension(self, name: str, *arguments: Any) -> None:
        """Bypasses pyopenxr's wrappers, since the one for joints accepts no output buffer."""
        function = ctypes.cast(xr.get_instance_proc_addr(self._instance, name), getattr(xr, f"PFN_{name}"))
        result = xr.check_result(xr.Result(function(*arguments)))
        if result.is_exception():
            raise result


def _to_matrix(pose: xr.Posef) -> np.ndarray:
    values = np.frombuffer(pose, np.float32).astype(float)
    return create_pose_from_quaternion(values[:4], values[4:])
