"""`roomlight doctor`"""

import typer

from roomlight.cli.network_options import Port
from roomlight.server.limits import DEFAULT_PORT


def doctor(port: Port = DEFAULT_PORT) -> None:
    """Check the weights, the port, cameras, the OpenXR runtime and adb, and say what to do."""
    from roomlight.doctor import run_checks

    failed = False
    for result in run_checks(port):
        mark = "ok" if result.passed else "FAIL" if result.is_required else "--"
        print(f"{mark:<5}{result.topic:<16}{result.text}", flush=True)
        failed |= mark == "FAIL"
    print("\nA line marked -- matters only if your headset's route uses it.")
    if failed:
        raise typer.Exit(1)
