"""The OpenXR worker on Monado, with other runtimes' behaviour patched into the bindings.

Usage: python -m tests.xr.patched_worker [PATCH_FUNCTION_NAME...]
"""

import atexit
import ctypes
import os
import sys
import threading

import xr

from roomlight.xr import worker


def block_forever(*_):
    threading.Event().wait()


def to_event_buffer(event):
    buffer = xr.EventDataBuffer()
    memoryview(buffer).cast("B")[: len(bytes(event))] = bytes(event)
    return buffer


def hide_extensions():
    xr.enumerate_instance_extension_properties = list
    xr.create_instance = lambda _: os.abort()


def hang_on_shutdown():
    """As SteamVR does on Linux."""
    xr.destroy_instance = block_forever
    atexit.register(block_forever)


def hang_on_connect():
    xr.create_instance = block_forever


def crash_on_locate():
    xr.locate_space = lambda *_: os._exit(7)


def log_to_stdout():
    locate_space = xr.locate_space
    xr.locate_space = lambda *arguments: os.write(1, b"a runtime's log line\n") and locate_space(*arguments)


def request_exit():
    """Monado then goes through STOPPING and IDLE to EXITING."""
    begin_session = xr.begin_session

    def begin_and_request_exit(handle, info):
        begin_session(handle, info)
        xr.request_exit_session(handle)

    xr.begin_session = begin_and_request_exit


def lose_session():
    event = xr.EventDataSessionStateChanged(None, xr.SessionState.LOSS_PENDING)
    xr.poll_event = lambda _: to_event_buffer(event)


def emulate_vdxr():
    """The frame calls as in VDXR's frame.cpp. The third xrWaitFrame detects a recentring."""
    calls, events, poll_event = [], [], xr.poll_event
    properties = xr.InstanceProperties()
    ctypes.memmove(ctypes.byref(properties, xr.InstanceProperties.runtime_name.offset), b"VirtualDesktopXR\0", 17)

    def wait_frame(_):
        assert calls.count("begin") == calls.count("wait"), "xrWaitFrame would block forever"
        calls.append("wait")
        if calls.count("wait") == 3:
            for space_type in xr.ReferenceSpaceType.LOCAL, xr.ReferenceSpaceType.STAGE:
                events.append(xr.EventDataReferenceSpaceChangePending(None, space_type, 1, False))
        return xr.FrameState(predicted_display_time=len(calls))

    def end_frame(_, info):
        assert calls[-1] == "begin" and info.display_time > 0 and info.layer_count == 0
        assert info.environment_blend_mode == xr.EnvironmentBlendMode.OPAQUE

    xr.get_instance_properties = lambda _: properties
    xr.wait_frame, xr.begin_frame, xr.end_frame = wait_frame, lambda _: calls.append("begin"), end_frame
    xr.poll_event = lambda instance: to_event_buffer(events.pop(0)) if events else poll_event(instance)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        globals()[name]()
    worker.main()
