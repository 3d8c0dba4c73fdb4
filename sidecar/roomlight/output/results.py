"""Runs every frame through the pipeline and writes the results. Reading and estimation have a thread each."""

import json
from collections.abc import Collection, Iterator
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np

from roomlight.color import compute_kelvin
from roomlight.frame import Frame
from roomlight.images import MATTE_PNG, write_image
from roomlight.lighting import Light, Lighting, PointLighting
from roomlight.output.files import ensure_empty_directory
from roomlight.output.gltf import write_gltf
from roomlight.output.prefetch import prefetch_items
from roomlight.pipeline import Pipeline, Result

LIGHTS_FILE_NAME, UNFINISHED_FILE_NAME = "lights.jsonl", "lights.unfinished.jsonl"
DEFAULT_OUTPUTS = ("lights", "env", "matte")
OUTPUTS = (*DEFAULT_OUTPUTS, "gltf", "debug")

_EXCLUDED_FIELDS = {"panorama", "remainder_panorama", "shape_id"}
_LightingT = TypeVar("_LightingT", Lighting, PointLighting)


def estimate_into(
    output_directory: Path,
    frames: Iterator[Frame],
    pipeline: Pipeline,
    stills: bool = False,
    outputs: Collection[str] = DEFAULT_OUTPUTS,
) -> Iterator[Frame]:
    """Yields each frame once it is written. `lights.jsonl` gets its name only when every file is written."""

    def process_frame(frame: Frame) -> tuple[Frame, Result, np.ndarray | None]:
        result = pipeline.process_still(frame) if stills and not frame.is_panorama_view else pipeline.process(frame)
        return frame, result, pipeline.draw_debug_sheet(frame, result) if "debug" in outputs else None

    ensure_empty_directory(output_directory)
    lights_path, lighting = output_directory / UNFINISHED_FILE_NAME, None
    for frame, result, sheet in prefetch_items(map(process_frame, prefetch_items(frames))):
        lighting = result.lighting
        output_directory.mkdir(parents=True, exist_ok=True)  # Not earlier, since the first frame may be unreadable.
        if "env" in outputs:
            panorama = cv2.multiply(lighting.panorama, (*lighting.gain.tolist(), 0))
            write_image(output_directory / "env" / f"{frame.name}.hdr", panorama)
        if "matte" in outputs:
            for subdirectory, matte in zip(("matte", "matte_right"), result.mattes, strict=False):
                write_image(output_directory / subdirectory / f"{frame.name}.png", matte, MATTE_PNG)
        if sheet is not None:
            write_image(output_directory / "debug" / f"{frame.name}.png", sheet)
        if "lights" in outputs:
            with lights_path.open("a", encoding="utf-8", newline="\n") as lights_file:
                lights_file.write(json.dumps({"frame": frame.name} | create_lighting_row(lighting)) + "\n")
        yield frame
    if lighting and "gltf" in outputs:
        lights = [_apply_light_gain(light, lighting.gain) for light in (lighting.key, *lighting.lesser) if light]
        write_gltf(output_directory, lights, lighting.remainder_panorama * lighting.gain)
    if lighting and "lights" in outputs:
        lights_path.rename(output_directory / LIGHTS_FILE_NAME)


def create_lighting_row(lighting: Lighting) -> dict[str, Any]:
    """A `Lighting` without its panoramas, with the gain applied."""
    gain = lighting.gain
    lesser = tuple(_apply_light_gain(light, gain) for light in lighting.lesser)
    points = tuple(_apply_gain(point, gain) for point in lighting.points)
    return _convert_to_json(replace(_apply_gain(lighting, gain), lesser=lesser, points=points)) | {
        "time_s": lighting.time_s
    }


def _apply_gain(lighting: _LightingT, gain: np.ndarray) -> _LightingT:
    key = lighting.key and _apply_light_gain(lighting.key, gain)
    return replace(
        lighting, key=key, harmonics=lighting.harmonics * gain, remainder_harmonics=lighting.remainder_harmonics * gain
    )


def _apply_light_gain(light: Light, gain: np.ndarray) -> Light:
    color = light.color * gain
    if (peak := float(color.max())) <= 0:
        return replace(light, intensity=0.0)
    return replace(light, color=color / peak, intensity=light.intensity * peak, kelvin=float(compute_kelvin(color)))


def _convert_to_json(value: Any) -> Any:
    """Rounds floats to six significant digits."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return float(f"{value:.6g}")
    if isinstance(value, list | tuple):
        return [_convert_to_json(item) for item in value]
    if isinstance(value, dict):
        return {key: _convert_to_json(item) for key, item in value.items()}
    if is_dataclass(value):
        return {
            f.name: _convert_to_json(getattr(value, f.name)) for f in fields(value) if f.name not in _EXCLUDED_FIELDS
        }
    return value
