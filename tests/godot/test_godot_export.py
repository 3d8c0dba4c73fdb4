"""Which exports hold the pairing token, from Godot's command line and with the editor plugin off."""

import zipfile

import pytest

from roomlight.server.pairing import Pairing
from tests.cli.command import expect_success
from tests.godot.remote import (
    FIRST_RELEASE_PAIRING_PATH,
    TIMEOUT_S,
    create_editor_environment,
    launch_godot,
    write_pairing,
)

pytestmark = pytest.mark.godot

PRESET = """
[preset.0]
name="Linux"
platform="Linux"
runnable=true
custom_features="{features}"
export_filter="all_resources"
include_filter="*.json"
exclude_filter=""
[preset.0.options]
binary_format/architecture="x86_64"
"""


@pytest.fixture
def project(tmp_path):
    project = tmp_path / "game"
    project.mkdir()
    (project / "project.godot").write_text("config_version=5\n")
    expect_success("install", "godot", project)
    return project


def export_pack(rig, project, *options, features=""):
    """Returns the pack's contents by path."""
    (project / "export_presets.cfg").write_text(PRESET.format(features=features))
    output_path, environment = project.with_name("pack.zip"), create_editor_environment(project.parent)
    with launch_godot(rig, project, None, *options, "--export-pack", "Linux", output_path, env=environment) as editor:
        assert editor.wait(TIMEOUT_S) == 0
    assert "ERROR" not in (log := (project / "log").read_text()), log
    with zipfile.ZipFile(output_path) as pack:
        assert "addons/roomlight/roomlight.gdc" in pack.namelist()
        return {name: pack.read(name) for name in pack.namelist()}


def test_only_a_build_that_asks_for_it_holds_the_token(rig, project, tmp_path, monkeypatch):
    monkeypatch.setenv("ROOMLIGHT_HOME", str(tmp_path))
    expect_success("pair", project, "--host", "127.0.0.1")
    pairing = Pairing.load(tmp_path / "pairing")
    write_pairing(project, pairing.format_project_file("127.0.0.1", 1), FIRST_RELEASE_PAIRING_PATH)

    def find_token(*options, features=""):
        contents = export_pack(rig, project, *options, features=features)
        return [name for name, content in contents.items() if pairing.token.encode() in content]

    assert find_token() == []
    assert find_token(features="roomlight_paired_release") == ["roomlight_pairing.json"]
    (project / "project.godot").write_text("config_version=5\n[roomlight]\nenabled.debug=false\nenabled=true\n")
    assert find_token("--export-debug", "Linux") == []
