"""One image of every stage, for `estimate --debug`."""

from collections.abc import Sequence

import cv2
import numpy as np

from roomlight import sphere
from roomlight.color import apply_tone_mapping, encode_srgb
from roomlight.frame import Frame
from roomlight.host.graph import Arrays
from roomlight.lighting import CueEstimate, Lighting

_TILE_SIZE, _TILES_PER_ROW = 144, 10


def _draw_tile(title: str, image: np.ndarray, span: int = 1) -> np.ndarray:
    srgb = image if image.dtype == np.uint8 else encode_srgb(image)
    tile = cv2.resize(
        np.ascontiguousarray(srgb), (span * _TILE_SIZE - 2, _TILE_SIZE - 2), interpolation=cv2.INTER_NEAREST_EXACT
    )
    tile = cv2.copyMakeBorder(tile, 20, 0, 1, 1, cv2.BORDER_CONSTANT)
    return cv2.putText(tile, title, (3, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)


def _encode_normals(normals: np.ndarray) -> np.ndarray:
    return (127.5 * normals + 127.5).astype(np.uint8)


def _render_probe(panorama: np.ndarray, camera_to_world: np.ndarray, shininess: float) -> np.ndarray:
    """A white ball as the camera would see it: matte at 1, glossy above."""
    x, y = np.meshgrid(np.linspace(-1, 1, 64), np.linspace(1, -1, 64))
    normals = np.dstack([x, y, np.sqrt((1 - x * x - y * y).clip(0))])
    axes = normals if shininess == 1 else 2 * normals[..., 2:] * normals - (0, 0, 1)
    weights = (axes @ camera_to_world.T @ sphere.get_directions(16).reshape(-1, 3).T).clip(0) ** shininess
    weights *= sphere.get_solid_angles(16).ravel()
    return (
        weights
        @ sphere.resize_panorama(panorama, 16).reshape(-1, 3)
        / weights.sum(2, keepdims=True)
        * (normals[..., 2:] > 0)
    )


def _draw_stages(outputs: Arrays) -> list[np.ndarray]:
    """One pass of the objects cue."""
    stages = {
        name.removeprefix("stage_"): np.moveaxis(v[0], 0, 2) for name, v in outputs.items() if name.startswith("stage_")
    }
    crop, surface, albedo, diffuse = (stages[name] for name in ("crop", "surface", "albedo", "diffuse"))
    return [
        _draw_tile("crop", (crop[..., :3] * (crop[..., 3:] > 0)).astype(np.uint8)),
        _draw_tile("normals", _encode_normals(surface[..., :3] * surface[..., 4:])),
        _draw_tile("refined normals", _encode_normals(stages["normals"])),
        _draw_tile("albedo", 0.3 * albedo / albedo.mean()),
        _draw_tile("diffuse shading", 0.3 * diffuse / (diffuse.mean() + 1e-9)),
        _draw_tile("specular shading", 0.3 * stages["specular"]),
        _draw_tile("objects", stages["objectness"].repeat(3, 2)),
        _draw_tile("diffuse translation", apply_tone_mapping(stages["diffuse_light"])),
        _draw_tile("specular translation", stages["specular_map"][..., :3] / 2),
        _draw_tile("panorama", apply_tone_mapping(stages["panorama"])),
    ]


def _draw_panorama(title: str, panorama: np.ndarray, key: np.ndarray | None) -> np.ndarray:
    """With a ring round the key."""
    radiance = sphere.resize_panorama(panorama, sphere.PANORAMA_HEIGHT)
    srgb = apply_tone_mapping(radiance, (radiance.max(2) > 0) + 1e-9)
    if key is not None:
        srgb[np.abs(sphere.compute_angle_deg(sphere.get_directions(len(srgb)), key) - 7) < 1] = (255, 0, 0)
    return _draw_tile(title, srgb, 2)


def draw_sheet(
    frame: Frame, matte: np.ndarray, lighting: Lighting, estimates: dict[str, CueEstimate], passes: Sequence[Arrays]
) -> np.ndarray:
    tinted = np.where(matte[..., None] > 127, frame.rgb // 2 + np.array([0, 110, 110], np.uint8), frame.rgb)
    light, camera_to_world = lighting.panorama * lighting.gain, frame.pose[:3, :3]
    top = [
        _draw_tile("frame and matte", tinted, 2),
        _draw_panorama(
            f"fused light, confidence {lighting.confidence:.2f}",
            light,
            lighting.key.direction if lighting.key else None,
        ),
        _draw_tile("matte probe", 0.5 * _render_probe(light, camera_to_world, 1)),
        _draw_tile("glossy probe", 0.5 * _render_probe(light, camera_to_world, 40)),
    ]
    cues = [
        _draw_panorama(f"{cue} cue, confidence {estimate.confidence:.2f}", estimate.panorama, estimate.direction)
        for cue, estimate in estimates.items()
    ]
    rows = [np.hstack(tiles) for tiles in (top, cues, *map(_draw_stages, passes)) if tiles]
    return np.vstack([np.pad(row, ((0, 0), (0, _TILES_PER_ROW * _TILE_SIZE - row.shape[1]), (0, 0))) for row in rows])
