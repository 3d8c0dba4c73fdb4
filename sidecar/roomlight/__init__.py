"""Light a virtual scene like the room the player stands in."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from roomlight.camera import Intrinsics
    from roomlight.errors import RoomlightError
    from roomlight.frame import Depth, Frame, HandJoints, View
    from roomlight.lighting import Light, Lighting
    from roomlight.pipeline import Pipeline, Result
    from roomlight.sources import open_source

__all__ = [
    "Depth",
    "Frame",
    "HandJoints",
    "Intrinsics",
    "Light",
    "Lighting",
    "Pipeline",
    "Result",
    "RoomlightError",
    "View",
    "open_source",
]

# With these on, a Windows camera takes 20 s or more to open. OpenCV reads the variable when it loads.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")


def __getattr__(name: str) -> Any:
    """Names load on first use, so that `roomlight --help` does not wait for OpenCV."""
    if name in __all__:
        for module in ("errors", "camera", "frame", "lighting", "sources", "pipeline"):
            if found := getattr(importlib.import_module(f"roomlight.{module}"), name, None):
                return found
    raise AttributeError(f"module 'roomlight' has no attribute {name!r}")
