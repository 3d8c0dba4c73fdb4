"""Maintains `adb reverse` on every attached Android device, so that a headset on USB can reach the sidecar."""

import logging
import os
import shutil
import subprocess
import threading
from contextlib import suppress

from roomlight.errors import RoomlightError

log = logging.getLogger(__name__)

_POLL_INTERVAL_S = 1.0
_COMMAND_TIMEOUT_S, _REMOVE_TIMEOUT_S = 10.0, 2.0
_FORWARDED = "forwarded"


def find_adb() -> str:
    sdk_roots = [root for name in ("ANDROID_HOME", "ANDROID_SDK_ROOT") if (root := os.environ.get(name))]
    directories = [*os.get_exec_path(), *(os.path.join(root, "platform-tools") for root in sdk_roots)]
    if not (adb := shutil.which("adb", path=os.pathsep.join(directories))):
        raise RoomlightError("adb was not found. Put Android's platform-tools on the PATH, or set ANDROID_HOME.")
    return adb


def get_device_states(adb: str) -> dict[str, str]:
    """Returns each serial's state, such as "device" or "unauthorized"."""
    # Started separately: a server that another command starts inherits that command's pipe and keeps it open.
    _run_adb(adb, "start-server", stdout=subprocess.DEVNULL)
    return dict(line.split("\t", 1) for line in _run_adb(adb, "devices").splitlines() if "\t" in line)


def get_forward_target(adb: str, serial: str, device_port: int) -> str | None:
    """Returns the address on this PC, such as "tcp:40001", to which `device_port` is forwarded, if it is."""
    rules = (line.split() for line in _run_adb(adb, "-s", serial, "reverse", "--list").splitlines())
    return next((rule[-1] for rule in rules if rule[-2:-1] == [f"tcp:{device_port}"]), None)


def describe_forward(adb: str, serial: str, device_port: int) -> str:
    """For `doctor`. Raises `RoomlightError` if the forward bypasses the token."""
    target = get_forward_target(adb, serial, device_port)
    if target == f"tcp:{device_port}":
        raise RoomlightError(
            f"{serial} forwards port {device_port} directly, so its apps need no token. "
            f"Run `adb reverse --remove {target}`, then `roomlight serve --adb`."
        )
    if target is None:
        return f"{serial} is connected, but port {device_port} is not forwarded. `roomlight serve --adb` forwards it."
    return f"{serial} is connected, and forwards port {device_port} to {target} on this PC."


class AdbReverse:
    """Forwards `device_port` on each device to `host_port` until it is closed.

    It polls the forward itself: Godot's deploy runs `adb reverse --remove-all`, which adb reports as no event.
    """

    def __init__(self, adb: str, device_port: int, host_port: int) -> None:
        self._adb, self._device_port, self._target = adb, device_port, f"tcp:{host_port}"
        self._states: dict[str, str] = {}
        self._forwarded_serials: set[str] = set()
        self._is_closed = threading.Event()
        self._thread = threading.Thread(target=self._poll_devices, name="roomlight adb", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.join()  # A poll in progress could otherwise restore a removed forward.
        for serial in self._forwarded_serials:
            with suppress(RoomlightError):
                arguments = "-s", serial, "reverse", "--remove", f"tcp:{self._device_port}"
                _run_adb(self._adb, *arguments, timeout_s=_REMOVE_TIMEOUT_S)

    def _poll_devices(self) -> None:
        while not self._is_closed.is_set():
            with suppress(RoomlightError):  # adb is restarting.
                states = {
                    serial: self._ensure_forward(serial) if state == "device" else state
                    for serial, state in get_device_states(self._adb).items()
                }
                for serial, state in states.items() - self._states.items():
                    _log_state(serial, state)
                self._states = states
            self._is_closed.wait(_POLL_INTERVAL_S)

    def _ensure_forward(self, serial: str) -> str:
        """Returns the device's resulting state."""
        self._forwarded_serials.add(serial)
        try:
            if get_forward_target(self._adb, serial, self._device_port) != self._target:
                _run_adb(self._adb, "-s", serial, "reverse", f"tcp:{self._device_port}", self._target)
        except RoomlightError:
            return f"rejecting `adb reverse` for port {self._device_port}. If this persists, choose another --port"
        return _FORWARDED


def _log_state(serial: str, state: str) -> None:
    if state == _FORWARDED:
        log.info("%s reaches the sidecar over USB.", serial)
    elif state == "unauthorized":
        log.warning("%s is not authorized. Put the headset on and allow USB debugging.", serial)
    else:
        log.warning("%s is %s.", serial, state)


def _run_adb(adb: str, *arguments: str, stdout: int = subprocess.PIPE, timeout_s: float = _COMMAND_TIMEOUT_S) -> str:
    null = subprocess.DEVNULL
    try:
        result = subprocess.run(
            [adb, *arguments], stdin=null, stdout=stdout, stderr=null, timeout=timeout_s, check=True, errors="replace"
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise RoomlightError(f"`{adb} {' '.join(arguments)}` failed. Run `adb kill-server` and try again.") from error
    return result.stdout or ""
