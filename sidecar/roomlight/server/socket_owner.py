"""Identifies the operating system user at the other end of a loopback TCP connection."""

import ipaddress
import logging
import os
import socket
import struct
import sys
from contextlib import suppress
from typing import Any

import psutil

log = logging.getLogger(__name__)

Address = tuple[str, int]

# From sock_diag(7) and <linux/inet_diag.h>.
_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, _TCP_ESTABLISHED = 4, 20, 1, 1
_ALL_STATES = _NO_COOKIE = 0xFFFFFFFF
_NETLINK_HEADER = struct.Struct("=IHHII")
_DIAG_REPLY = struct.Struct("=4xH10x xB62xI")  # nlmsg_type, idiag_state and idiag_uid.


def is_same_user(client: Address, server: Address) -> bool:
    """Whether this process's user owns the socket connected from `client` to `server`. False if the lookup fails."""
    lookup = {"linux": _query_sock_diag, "win32": _search_connection_table}.get(sys.platform, _search_own_processes)
    try:
        return lookup(client, server)
    except psutil.Error:  # The process has exited, or belongs to another user.
        return False
    except OSError as error:
        log.warning("Refused a connection from port %d, since its owner could not be read: %s", client[1], error)
        return False


def _query_sock_diag(client: Address, server: Address) -> bool:
    """Linux: the kernel returns one socket by its address pair, without a scan."""
    source, destination = ipaddress.ip_address(client[0]), ipaddress.ip_address(server[0])
    family = socket.AF_INET if source.version == 4 else socket.AF_INET6
    request = struct.pack("=BB2xI", family, socket.IPPROTO_TCP, _ALL_STATES) + struct.pack(
        "!HH16s16s4xII", client[1], server[1], source.packed, destination.packed, _NO_COOKIE, _NO_COOKIE
    )
    header = _NETLINK_HEADER.pack(_NETLINK_HEADER.size + len(request), _SOCK_DIAG_BY_FAMILY, _NLM_F_REQUEST, 0, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as netlink:
        netlink.send(header + request)
        message_type, state, uid = _DIAG_REPLY.unpack_from(netlink.recv(8192))
    # The state matters: a closed socket reports uid 0, and an unknown address pair can match a listener.
    return (message_type, state, uid) == (_SOCK_DIAG_BY_FAMILY, _TCP_ESTABLISHED, os.geteuid())


def _search_connection_table(client: Address, server: Address) -> bool:
    """Windows: the system's TCP table gives each socket's process id without privileges."""
    for connection in psutil.net_connections("tcp"):
        if connection.pid and _is_connection_between(connection, client, server):
            return psutil.Process(connection.pid).username() == psutil.Process().username()
    return False


def _search_own_processes(client: Address, server: Address) -> bool:
    """macOS: the system's table requires root, but a user can list the sockets of their own processes."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.uids().effective == os.geteuid() and any(
                _is_connection_between(connection, client, server) for connection in process.net_connections("tcp")
            ):
                return True
    return False


def _is_connection_between(connection: Any, client: Address, server: Address) -> bool:
    return (
        connection.status == psutil.CONN_ESTABLISHED
        and _normalize_address(connection.laddr) == _normalize_address(client)
        and _normalize_address(connection.raddr) == _normalize_address(server)
    )


def _normalize_address(address: Address) -> tuple[int, int]:
    """A dual-stack socket reports 127.0.0.1 as ::ffff:127.0.0.1, or as ::127.0.0.1 on macOS."""
    host = int(ipaddress.ip_address(address[0]))
    return (host & 0xFFFFFFFF if host >> 32 == 0xFFFF else host), address[1]
