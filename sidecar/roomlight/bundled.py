"""Where the weights and the plugins are: inside the package when installed from a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def _find_directory(in_wheel: str, in_checkout: str) -> Path:
    return _PACKAGE / in_wheel if (_PACKAGE / in_wheel).is_dir() else _PACKAGE.parents[1] / in_checkout


WEIGHTS = _find_directory("weights", "models/weights")
ESTIMATOR_PACKAGE = "roomlight.estimator" if (_PACKAGE / "estimator").is_dir() else "models.estimator"
DEMO_CAPTURE = _PACKAGE / "demo_capture"
GODOT_DEMO = _find_directory("plugins/godot", "engine_plugin/godot")
GODOT_ADDON = GODOT_DEMO / "addons" / "roomlight"
NATIVE_BINARIES = _find_directory("plugins/native", "engine_plugin/native/binaries")
UNITY_PACKAGE = _find_directory("plugins/unity", "engine_plugin/unity")
