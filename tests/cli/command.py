"""Runs `roomlight` as a user does."""

import subprocess
import sys

ROOMLIGHT = [sys.executable, "-m", "roomlight"]


def run_roomlight(*arguments):
    return subprocess.run([*ROOMLIGHT, *map(str, arguments)], capture_output=True, text=True, timeout=180)


def expect_success(*arguments):
    run = run_roomlight(*arguments)
    assert run.returncode == 0, run.stderr
    return run.stdout


def expect_error(*arguments):
    """The one line that a failing command prints."""
    run = run_roomlight(*arguments)
    assert run.returncode != 0
    assert len(run.stderr.splitlines()) == 1, run.stderr
    return run.stderr


def read_directory(directory):
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() for path in directory.rglob("*") if path.is_file()
    }
