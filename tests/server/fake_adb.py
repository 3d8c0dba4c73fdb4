"""A stand-in for adb. It keeps its state in files: `devices`, and one per serial that has a reverse forward."""

from tests.server.programs import write_program

_SOURCE = """
match sys.argv[1:]:
    case ["devices"]:
        print("List of devices attached\\n" + (HERE / "devices").read_text())
    case ["-s", serial, "reverse", "--list"]:
        print("UsbFfs tcp:6007 tcp:6007")
        print("UsbFfs " + (HERE / serial).read_text() if (HERE / serial).exists() else "")
    case ["-s", serial, "reverse", "--remove", _]:
        (HERE / serial).unlink()
    case ["-s", serial, "reverse", *addresses]:
        if (HERE / "booting").exists():
            (HERE / "booting").unlink()
            sys.exit(1)
        (HERE / "partial").write_text(" ".join(addresses))
        (HERE / "partial").replace(HERE / serial)
"""


def install_fake_adb(directory, monkeypatch):
    """Makes it the only program on the PATH, with one device attached. Returns that device's forward file."""
    write_program(directory, "adb", _SOURCE)
    (directory / "devices").write_text("QUEST\tdevice\n")
    monkeypatch.setenv("PATH", str(directory))
    return directory / "QUEST"
