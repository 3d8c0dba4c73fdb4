"""A plain install in a new virtual environment, outside the checkout."""

import json
import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import cv2
import pytest

from roomlight import bundled
from tests.cli.command import read_directory
from tests.server.scripted import wait_until
from tests.sources.samples import read_frames, write_capture, write_video

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
CLEAN_ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}


def run_command(*command, cwd):
    process = subprocess.run(command, cwd=cwd, env=CLEAN_ENVIRONMENT, capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    directory = tmp_path_factory.mktemp("clean") / "my env"
    venv.create(directory, with_pip=True, symlinks=os.name != "nt")
    return directory / ("Scripts" if sys.platform == "win32" else "bin")


@pytest.fixture(scope="module")
def wheel(scripts, tmp_path_factory):
    directory = tmp_path_factory.mktemp("wheel")
    run_command(scripts / "pip", "wheel", "--no-deps", ROOT, cwd=directory)
    return next(directory.glob("*.whl"))


@pytest.fixture(scope="module", params=["wheel", "git"])
def command(request, scripts):
    """The second install finds the first one's dependencies, but nothing of roomlight."""
    origin = request.getfixturevalue("wheel") if request.param == "wheel" else f"git+{ROOT.as_uri()}"
    run_command(scripts / "pip", "install", "--no-compile", origin, cwd=scripts)
    yield scripts / "roomlight"
    run_command(scripts / "pip", "uninstall", "--yes", "roomlight", cwd=scripts)


def test_the_wheel_holds_the_weights_and_no_build_artifacts(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    weights = {f"roomlight/weights/{name}" for name in read_directory(bundled.WEIGHTS)}
    assert weights
    assert weights <= set(names)
    assert not [name for name in names if {".godot", "__pycache__", "obj"} & set(name.split("/"))]


def test_estimate_runs_without_pytorch(command, scripts, tmp_path):
    assert "torch" not in run_command(scripts / "pip", "list", cwd=tmp_path)
    run_command(command, "estimate", write_capture(tmp_path / "in"), "--out", "out", cwd=tmp_path)
    assert json.loads((tmp_path / "out/lights.jsonl").read_text())["frame"] == "frame_0"


def test_composite_writes_a_video(command, tmp_path):
    run_command(command, "composite", write_video(tmp_path / "in.mp4"), "--out", "out.mp4", cwd=tmp_path)
    pairs = zip(read_frames(tmp_path / "in.mp4"), read_frames(tmp_path / "out.mp4"), strict=True)
    assert all(cv2.absdiff(before.rgb, after.rgb).max() > 50 for before, after in pairs)


def test_the_demo_shows_a_light(command, tmp_path):
    log = tmp_path / "log"
    arguments = [command, "demo", "--no-open", "--port", "0"]
    with (
        log.open("w") as output,
        subprocess.Popen(arguments, cwd=tmp_path, env=CLEAN_ENVIRONMENT, stdout=output) as demo,
    ):
        try:
            wait_until(lambda: "Key light" in log.read_text() or demo.poll() is not None, timeout_s=120)
            assert demo.poll() is None
        finally:
            demo.kill()


def test_the_unity_package_is_installed_completely(command, tmp_path):
    (tmp_path / "Assets").mkdir()
    run_command(command, "install", "unity", ".", cwd=tmp_path)
    (package,) = (tmp_path / "Packages").iterdir()
    assert read_directory(bundled.UNITY_PACKAGE).keys() <= read_directory(package).keys()


@pytest.mark.godot
def test_the_installed_addon_runs_in_a_new_godot_project(command, rig, tmp_path):
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "check.gd").write_text(
        "extends SceneTree\nfunc _init():\n\tvar node = Roomlight.new()\n"
        '\tprint("made ", node is Node)\n\tnode.free()\n\tquit()\n'
    )
    run_command(command, "install", "godot", ".", cwd=tmp_path)
    godot = [rig / "bin/godot", "--headless", "--xr-mode", "off", "--path", tmp_path]
    run_command(*godot, "--import", cwd=tmp_path)
    assert "made true" in run_command(*godot, "--quit-after", "5", "-s", "check.gd", cwd=tmp_path)
    assert "Kept your changes" not in run_command(command, "install", "godot", ".", cwd=tmp_path)
