import hashlib
import json
import zipfile

import pytest

from roomlight.bundled import GODOT_ADDON, UNITY_PACKAGE
from roomlight.errors import RoomlightError
from roomlight.installer import in_game_files
from roomlight.installer.plugin_copy import MANIFEST_NAME, copy_plugin
from tests.cli.command import expect_error, expect_success, read_directory


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(text)
    return directory


def read_installed_files(target):
    return {name: data for name, data in read_directory(target).items() if name != MANIFEST_NAME}


@pytest.fixture
def target(tmp_path):
    old = {"a.gd": b"a 1\n", "b.gd": b"b 1\n", "sub/gone.gd": b"gone\n", "a.gd.uid": b"ours"}
    copy_plugin(write_files(tmp_path / "old", old), tmp_path / "target")
    return tmp_path / "target"


@pytest.fixture
def update(tmp_path):
    return write_files(
        tmp_path / "new", {"a.gd": b"a 2\n", "b.gd": b"b 1\n", "sub/new.gd": b"new\n", "a.gd.uid": b"ours"}
    )


def test_an_update_replaces_adds_restores_and_removes(target, update):
    (target / "b.gd").unlink()
    write_files(target, {"a.gd": b"a 1\r\n"})
    assert copy_plugin(update, target) == []
    assert read_installed_files(target) == read_directory(update)


def test_an_update_keeps_what_the_user_and_the_engine_wrote(target, update):
    user_files = {"b.gd": b"edited", "sub/gone.gd": b"edited too", "mine.gd": b"mine", "a.gd.uid": b"the engine's"}
    assert copy_plugin(update, write_files(target, user_files)) == ["b.gd", "sub/gone.gd"]
    assert copy_plugin(update, target) == ["b.gd"]
    assert read_installed_files(target) == read_directory(update) | user_files


@pytest.mark.parametrize("user_files", [{"a.gd": b"edited"}, {"sub/new.gd": b"mine"}, {MANIFEST_NAME: b"<<<<<<< HEAD"}])
def test_a_conflict_changes_nothing(target, update, user_files):
    expected = read_directory(write_files(target, user_files))
    with pytest.raises(RoomlightError, match=r"your changes in .*\.gd"):
        copy_plugin(update, target)
    assert read_directory(target) == expected


def test_a_manifest_cannot_remove_files_outside_the_plugin(target, update):
    manifest = json.loads((target / MANIFEST_NAME).read_text())
    write_files(
        target,
        {MANIFEST_NAME: json.dumps(manifest | {"../game.gd": manifest["b.gd"]}).encode(), "../game.gd": b"b 1\n"},
    )
    copy_plugin(update, target)
    assert (target.parent / "game.gd").exists()


def test_each_plugin_is_installed_at_its_engines_path(tmp_path):
    godot, unity = (
        write_files(tmp_path / "mon jeu é", {"project.godot": b""}),
        write_files(tmp_path / "u", {"Assets/a": b""}),
    )
    expect_success("install", "godot", godot)
    expect_success("install", "unity", unity)
    installed = read_installed_files(godot / "addons/roomlight")
    assert installed.items() > read_directory(GODOT_ADDON).items()
    assert {"graphs/scene.onnx", "native/android/libroomlight.so", "native/linux/libonnxruntime.so"} < set(installed)
    (package,) = (unity / "Packages").iterdir()
    assert package.name == json.loads((package / "package.json").read_text())["name"]
    installed = read_installed_files(package)
    assert installed.items() > read_directory(UNITY_PACKAGE).items()
    assert {"Resources/roomlight/manifest.json.bytes", "Plugins/linux/libroomlight_native.so"} < set(installed)


def test_an_update_repairs_a_damaged_generated_file(target, update):
    copy_plugin(update, target, {"graph": b"whole"})
    assert copy_plugin(update, write_files(target, {"graph": b"wh"}), {"graph": b"whole"}) == []
    assert (target / "graph").read_bytes() == b"whole"


def test_a_fetched_runtime_is_announced_and_checked_by_hash(tmp_path, monkeypatch, capsys):
    runtime = in_game_files.RUNTIMES["windows"]
    with zipfile.ZipFile(tmp_path / "onnxruntime-1.26.0-cp312-cp312-win_amd64.whl", "w") as wheel:
        wheel.writestr(runtime.path_in_wheel, b"library")
        wheel.writestr("onnxruntime-1.26.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        wheel.writestr("onnxruntime-1.26.0.dist-info/METADATA", "Name: onnxruntime\nVersion: 1.26.0\n")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(RoomlightError, match="unexpected SHA-256"):
        in_game_files.read_runtime(runtime, tmp_path / "absent")
    assert "Fetching Microsoft's onnxruntime==1.26.0" in capsys.readouterr().out
    runtime = runtime._replace(hashes=(hashlib.sha256(b"library").hexdigest(),))
    assert in_game_files.read_runtime(runtime, tmp_path / "absent") == b"library"


def test_a_directory_that_is_not_a_project_is_unchanged(tmp_path):
    assert "project.godot" in expect_error("install", "godot", tmp_path)
    assert not list(tmp_path.iterdir())
