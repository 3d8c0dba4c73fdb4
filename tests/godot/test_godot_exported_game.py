"""A release build for Linux, from `roomlight install` and Godot's own export, with the node's defaults."""

import json
import platform
import shutil
import subprocess

import numpy as np
import pytest

from roomlight import sphere
from roomlight.bundled import DEMO_CAPTURE
from tests.cli.command import expect_success
from tests.godot.remote import TIMEOUT_S, create_editor_environment, launch_godot
from tests.godot.test_godot_export import PRESET
from tests.light import demo

pytestmark = [pytest.mark.godot, pytest.mark.in_game]

MAIN_SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="1"]
[node name="Main" type="Node3D"]
script = ExtResource("1")
"""
MAIN_SCRIPT = """extends Node3D
func _ready() -> void:
    Engine.max_fps = 30
    var room := Roomlight.new()
    room.camera_capture = OS.get_cmdline_user_args()[0]
    room.problem_changed.connect(func(_problem): get_tree().quit(1))
    add_child(room)
    await room.lighting_changed
    for frame in 30:
        await get_tree().process_frame
    var direction: Vector3 = room.find_children("*", "DirectionalLight3D", true, false)[0].global_basis.z
    print("RESULT ", JSON.stringify([OS.is_debug_build(), direction.x, direction.y, direction.z]))
    get_tree().quit()
"""


def test_a_release_build_is_lit_from_a_capture_and_opens_no_socket(rig, tmp_path):
    project, game_directory = tmp_path / "project", tmp_path / "game"
    template_option = f'custom_template/release="{rig.resolve()}/root/usr/bin/godot-template-release"\n'
    files = {
        "project.godot": 'config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n',
        "export_presets.cfg": PRESET.format(features="") + template_option,
        "main.tscn": MAIN_SCENE,
        "main.gd": MAIN_SCRIPT,
    }
    project.mkdir(), game_directory.mkdir()
    for name, text in files.items():
        (project / name).write_text(text)
    expect_success("install", "godot", project)
    game_path, environment = game_directory / "game.x86_64", create_editor_environment(tmp_path)
    with launch_godot(rig, project, None, "--export-release", "Linux", game_path, env=environment) as editor:
        assert editor.wait(TIMEOUT_S) == 0, (project / "log").read_text()
    shutil.rmtree(project)

    # The rig's Godot needs the rig's loader. Godot looks for its pack and libraries beside that executable.
    library_directory = rig / f"root/usr/lib/{platform.machine()}-linux-gnu"
    engine_path = game_path.rename(tmp_path / "engine")
    shutil.copy(next(library_directory.glob("ld-linux*.so.?")), game_path)
    command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", tmp_path / "trace", game_path]
    command += ["--library-path", f"{library_directory}:{library_directory}/pulseaudio:{library_directory.parent}"]
    command += [engine_path, "--headless", "--", DEMO_CAPTURE]
    result = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=TIMEOUT_S)
    assert result.returncode == 0 and "ERROR" not in result.stderr, result.stderr
    is_debug, *direction = json.loads(result.stdout.partition("RESULT ")[2])
    assert not is_debug and sphere.compute_angle_deg(np.array(direction), demo.LAMP) < 30
    calls = [line for line in (tmp_path / "trace").read_text().splitlines() if "socket(" in line]
    assert [call for call in calls if "NETLINK_KOBJECT_UEVENT" not in call] == []  # Godot's own gamepad detection.
