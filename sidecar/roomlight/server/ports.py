"""Exclusive TCP listeners, with bind errors that name the option to change."""

import errno
import ipaddress
import socket

from roomlight.errors import RoomlightError

LOOPBACK = "127.0.0.1"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError as error:
        raise RoomlightError(f"--host {host!r} is not an IP address, such as 127.0.0.1 or 0.0.0.0.") from error


def create_listener(host: str, port: int, port_option: str = "--port") -> socket.socket:
    """Port 0 selects a free port."""
    listener = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Windows shares a port unless told not to. The others need SO_REUSEADDR to rebind one that is in TIME_WAIT.
    listener.setsockopt(socket.SOL_SOCKET, getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR), 1)
    try:
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise create_port_in_use_error(port, port_option) from error
        raise RoomlightError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Check the address, or choose another {port_option}."
        ) from error
    return listener


def create_port_in_use_error(port: int, port_option: str = "--port") -> RoomlightError:
    return RoomlightError(f"Port {port} is in use. Stop the other roomlight, or choose another with {port_option}.")
