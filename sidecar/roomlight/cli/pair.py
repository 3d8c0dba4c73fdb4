"""`roomlight pair`"""

import ipaddress
import socket
from pathlib import Path
from typing import Annotated

import typer

from roomlight.errors import RoomlightError
from roomlight.server.limits import DEFAULT_PORT
from roomlight.server.pairing import FILE_NAME, Pairing, get_pairing_directory, write_private_file
from roomlight.server.ports import LOOPBACK


def pair(
    project: Annotated[Path, typer.Argument(help="The directory of a Godot or Unity project.")],
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="This PC's address or name on the headset's network.")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port that `serve` will use.")] = DEFAULT_PORT,
) -> None:
    """Write this PC's address, certificate and token into a project, so that it can connect over USB or Wi-Fi."""
    output_directory = _get_output_directory(project)
    addresses = [host] if host else _list_network_addresses()
    host, *other_addresses = addresses or [LOOPBACK]
    text = Pairing.ensure(get_pairing_directory()).format_project_file(host, port)
    output_directory.mkdir(exist_ok=True)
    _add_gitignore_rule(output_directory)
    write_private_file(output_directory / FILE_NAME, text.encode())
    (project / FILE_NAME).unlink(missing_ok=True)  # The first release's path, which Godot exports.
    print(f"Wrote {output_directory / FILE_NAME} for {host}:{port}. It is a secret: only debug builds carry it.")
    if not addresses:
        print("This PC is on no network, so only USB will work. For Wi-Fi, connect it and pair again.")
    if other_addresses:
        print(f"This PC is also {', '.join(other_addresses)}. For a headset on that network, pair again with --host.")
    port_option = f" --port {port}" if port != DEFAULT_PORT else ""
    print(f"Build the app, then run `roomlight serve --adb{port_option}` for USB,", end=" ")
    print(f"or `roomlight serve --paired{port_option}` for Wi-Fi.")


def _get_output_directory(project: Path) -> Path:
    if (project / "project.godot").is_file():
        return project / ".roomlight"  # Godot does not export hidden directories; the addon adds it to debug builds.
    if (project / "Assets").is_dir():
        return project / "Assets" / "Resources"
    raise RoomlightError(f"{project} is not a project: it has neither Godot's project.godot nor Unity's Assets.")


def _list_network_addresses() -> list[str]:
    """The most likely first: home networks use 192.168 and 10, while Docker, WSL and VPNs prefer the other ranges."""
    import psutil

    active_interfaces = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    addresses = [
        ipaddress.ip_address(entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in active_interfaces and entry.family == socket.AF_INET
    ]
    routable = [str(address) for address in addresses if not (address.is_loopback or address.is_link_local)]
    # An address that ends in .1 is usually this PC as the gateway of a virtual network.
    return sorted(routable, key=lambda a: (a.endswith(".1"), not a.startswith("192.168."), not a.startswith("10.")))


def _add_gitignore_rule(directory: Path) -> None:
    path, rule = directory / ".gitignore", f"{FILE_NAME}*".encode()  # The wildcard matches Unity's .meta file.
    rules = path.read_bytes() if path.exists() else b""
    if rule not in rules.splitlines():
        with path.open("ab") as file:
            file.write((b"\n" if rules and not rules.endswith(b"\n") else b"") + rule + b"\n")
