"""The build steps, the plugin importer and the inspector's warnings, against stand-ins for the editor."""

from importlib.metadata import version

import pytest

from tests.unity.game import GameError

pytestmark = pytest.mark.unity


def test_only_a_development_build_may_hold_the_pairing(game):
    game.PreprocessBuild("None")
    game.Pair("{}")
    game.PreprocessBuild("Development")
    with pytest.raises(GameError, match=r"roomlight_pairing\.json holds .* Development Build"):
        game.PreprocessBuild("None")


def test_a_define_lets_a_release_hold_the_pairing(start_variant):
    game = start_variant("Roomlight.Editor", ["ROOMLIGHT_PAIRED_RELEASE"])
    game.Pair("{}")
    assert game.PreprocessBuild("None") is None


def test_an_offline_build_never_holds_the_pairing(start_variant):
    game = start_variant("Roomlight", ["ROOMLIGHT_OFFLINE", "ROOMLIGHT_WEBCAM"])
    game.Pair("{}")
    with pytest.raises(GameError, match="ROOMLIGHT_OFFLINE"):
        game.PreprocessBuild("Development")


@pytest.mark.parametrize(("support", "expected_count"), [("None", 1), ("Supported", 0)])
def test_the_inspector_warns_when_passthrough_is_off(game, support, expected_count):
    game.InspectPassthroughPusher(support)
    assert sum("Passthrough Support" in line for line in game.GetState()["log"]) == expected_count


@pytest.mark.parametrize(
    ("directory", "expected_targets", "expected_cpu"),
    [
        ("android", {"Android"}, "ARM64"),
        ("linux", {"StandaloneLinux64", "Editor"}, "x86_64"),
        ("windows", {"StandaloneWindows64", "Editor"}, "x86_64"),
    ],
)
def test_each_native_library_is_imported_for_its_platform_only(game, directory, expected_targets, expected_cpu):
    settings = game.ImportPlugin(f"Packages/org.roomlight.unity/Plugins/{directory}/library")
    assert {name for name, value in settings.items() if value is True} == expected_targets
    assert {settings[f"{target}.CPU"] for target in expected_targets} == {expected_cpu}
    assert game.ImportPlugin(f"Assets/Plugins/{directory}/library") == {}


def test_gradle_gets_the_tested_runtime_once_and_only_with_the_android_library(game, tmp_path):
    script_path = tmp_path / "build.gradle"
    script_path.write_text("android {}")
    game.GenerateGradleProject(str(tmp_path), [])
    assert script_path.read_text() == "android {}"
    for _ in range(2):
        game.GenerateGradleProject(str(tmp_path), ["Packages/org.roomlight.unity/Plugins/android"])
    assert script_path.read_text().count(f"onnxruntime-android:{version('onnxruntime')}'") == 1


def test_the_inspector_names_what_the_in_game_mode_lacks(game):
    game.InspectRoomLight([])
    game.InspectRoomLight(["Packages/org.roomlight.unity/Plugins"])
    game.AddWebCam()
    game.InspectRoomLight([])
    install, camera = game.GetState()["log"]
    assert "roomlight install unity" in install and "Pusher" in camera
