"""Stand-ins for external programs."""

import os
import sys


def write_program(directory, name, source):
    """Writes a Python script that runs as the command `name`. In `source`, `HERE` is `directory`."""
    script = directory / f"{name}_script.py"
    script.write_text(f"import sys, time\nfrom pathlib import Path\nHERE = Path(__file__).parent\n{source}")
    if os.name == "nt":
        (command := directory / f"{name}.bat").write_text(f'@"{sys.executable}" -S "{script}" %*\n')
    else:
        (command := directory / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{script}" "$@"\n')
        command.chmod(0o755)
    return command
