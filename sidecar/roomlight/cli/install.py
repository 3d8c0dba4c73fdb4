"""`roomlight install`"""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from roomlight.bundled import GODOT_ADDON, UNITY_PACKAGE
from roomlight.errors import RoomlightError
from roomlight.installer import in_game_files
from roomlight.installer.plugin_copy import copy_plugin

Platform = StrEnum("Platform", ["android", "linux", "windows"])
_PLATFORM_HELP = (
    "A target platform for in-game estimation. Repeatable. The default is android."
    " This machine's platform and those already in the project are always included."
)
_NEXT_STEPS = {
    "godot": "Restart the editor if it is open, and add a Roomlight node to your scene.",
    "unity": "Add a Room Light component to your scene, and a camera component such as Passthrough Pusher.",
}


def _register_godot_extension(project: Path) -> None:
    """Godot aborts at the end of a headless export during which it first discovers an extension."""
    list_path, line = project / ".godot/extension_list.cfg", f"res://addons/roomlight/{in_game_files.GODOT_EXTENSION}"
    lines = list_path.read_text("utf-8").splitlines() if list_path.exists() else []
    if line not in lines:
        list_path.parent.mkdir(exist_ok=True)
        list_path.write_text("\n".join([*lines, line, ""]), "utf-8")


def install(
    engine: Annotated[Literal["godot", "unity"], typer.Argument(help="The project's engine.")],
    project: Annotated[Path, typer.Argument(help="The project's directory.")],
    platform: Annotated[list[Platform] | None, typer.Option(help=_PLATFORM_HELP)] = None,
) -> None:
    """Copy the plugin, the graphs and their runtime into a project, or update them. Your edits are kept."""
    if engine == "godot":
        source_directory, marker_name, target_directory = GODOT_ADDON, "project.godot", project / "addons" / "roomlight"
    else:
        package_name = json.loads((UNITY_PACKAGE / "package.json").read_bytes())["name"]
        source_directory, marker_name, target_directory = UNITY_PACKAGE, "Assets", project / "Packages" / package_name
    if not (project / marker_name).exists():
        raise RoomlightError(
            f"{project} is not a {engine.title()} project. Give the directory that contains {marker_name}."
        )
    requested = {*(platform or [Platform.android]), in_game_files.get_own_platform()}
    library_directory = target_directory / in_game_files.LIBRARY_DIRECTORIES[engine]
    platforms = [name.value for name in Platform if name in requested or (library_directory / name).is_dir()]
    generated = in_game_files.collect_files(engine, platforms, target_directory)
    for edited_name in copy_plugin(source_directory, target_directory, generated):
        print(f"Kept your changes to {edited_name}")
    if engine == "godot":
        _register_godot_extension(project)
    print(f"The {engine.title()} plugin is in {target_directory}.")
    print(f"It estimates in the game on {', '.join(platforms)}, with ONNX Runtime {in_game_files.RUNTIME_VERSION}.")
    if "android" in platforms:
        print(
            "For Android, the engine's Gradle build fetches com.microsoft.onnxruntime:onnxruntime-android from Maven."
        )
    print(_NEXT_STEPS[engine])
    print("To try it without a headset, run `roomlight demo --no-open` and play the scene.")
