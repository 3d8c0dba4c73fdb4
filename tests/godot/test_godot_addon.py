"""The addon's files, read without running Godot."""

import re
from graphlib import TopologicalSorter

from roomlight.bundled import GODOT_DEMO

ADDON_DIRECTORY = GODOT_DEMO / "addons/roomlight"
MANUAL_PATH = GODOT_DEMO.parents[1] / "docs/godot.md"


def test_no_scripts_preload_each_other_in_a_cycle():
    def list_dependencies(path):
        names = re.findall(r'preload\("([^"]+\.gd)"\)', path.read_text("utf-8"))
        return {(path.parent / name).resolve() for name in names} - {path}  # A script may name its own type.

    graph = {path: list_dependencies(path) for path in ADDON_DIRECTORY.resolve().rglob("*.gd")}
    assert graph and set(TopologicalSorter(graph).static_order()) == set(graph)


def test_every_public_member_and_shader_name_is_documented():
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", MANUAL_PATH.read_text("utf-8")))))
    public_names = set()
    for path in ADDON_DIRECTORY.glob("*.gd"):
        public_names |= set(
            re.findall(r"(?m)^(?:@.* |static )?(?:var|func|signal) ([a-z]\w*)", path.read_text("utf-8"))
        )
    include = (ADDON_DIRECTORY / "shaders/roomlight.gdshaderinc").read_text("utf-8")
    public_names |= set(re.findall(r"roomlight_\w+", include))
    assert "evaluate_diffuse" in public_names
    assert public_names - documented == set()


def test_every_script_and_shader_has_a_uid_file():
    sources = {path.with_name(f"{path.name}.uid") for path in ADDON_DIRECTORY.rglob("*.gd*") if path.suffix != ".uid"}
    assert sources == set(ADDON_DIRECTORY.rglob("*.uid"))
