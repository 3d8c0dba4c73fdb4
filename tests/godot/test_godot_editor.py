"""A new user's first minutes, in the real editor: install, add the nodes, preview, keep the light, export."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from roomlight.server.pairing import Pairing
from tests.cli.command import expect_success
from tests.godot.pixels import to_linear_rgb
from tests.godot.remote import TIMEOUT_S, create_editor_environment, launch_godot, write_pairing
from tests.godot.serving import find_free_port
from tests.server.scripted import ScriptedSidecar

pytestmark = pytest.mark.godot


@pytest.fixture(scope="module")
def project(rig, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    project = shutil.copytree(Path(__file__).with_name("editor_project"), home / "game")
    expect_success("install", "godot", project)
    pairing = Pairing.ensure(home / "pairing")
    write_pairing(project, pairing.format_project_file("127.0.0.1", find_free_port()))
    env = create_editor_environment(home)
    with ScriptedSidecar(pairing=pairing) as sidecar:
        sidecar.submit_frame()
        ports = ["--lsp-port", find_free_port(), "--dap-port", find_free_port()]
        with launch_godot(rig, project, None, "--editor", *ports, "--", sidecar.port, env=env) as editor:
            editor.wait(TIMEOUT_S)
    log = (project / "log").read_text()
    assert "SCRIPT ERROR" not in log, log
    assert "(res://addons/roomlight" not in log, "no backtrace leads into the addon"
    return project


def test_only_misconfigured_nodes_have_warnings(project):
    report = json.loads((project / "report.json").read_text())
    assert report["warnings"] == [[], [], []]
    for words in ("another Roomlight", "OmniLight3D", "beside the meshes", "capture or video"):
        assert words in " ".join(report["misplaced"])


def test_the_shader_globals_are_declared_in_the_project_and_the_tint_material_compiles(project):
    assert "roomlight_key_color={" in (project / "project.godot").read_text()
    assert "albedo_color" in json.loads((project / "report.json").read_text())["tint_uniforms"]


def test_the_preview_is_not_saved_into_the_scene(project):
    scene = (project / "main.tscn").read_text()
    sun = scene.partition('[node name="Sun"')[2].partition("\n[node")[0]
    assert sun.strip().splitlines()[1:] == ["light_energy = 0.25"]


def test_the_light_that_was_kept_lights_the_game_with_no_sidecar(project, compatibility):
    image = compatibility(
        "build_view(0, Vector2i(32, 32))\nadd_node(load(scene).instantiate())\n"
        "await advance_frames(2)\nreturn await capture_image()",
        scene=str(project / "main.tscn"),
    )
    assert to_linear_rgb(image)[16, 24].min() > 0.1
    assert to_linear_rgb(image)[16, 9].max() < 0.02


def test_with_the_plugin_on_only_a_debug_export_holds_the_pairing(project):
    for build, expected_count in ("debug", 1), ("release", 0):
        with zipfile.ZipFile(project / f"{build}.zip") as pack:
            assert any("roomlight.gd" in name for name in pack.namelist())
            assert pack.namelist().count("roomlight_pairing.json") == expected_count
