"""Renders the capture that `roomlight demo` plays. Nothing in it is scanned or photographed."""

import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from rich.progress import track

from models.training.assets import Assets
from models.training.synth import arms, lights, shapes, stage_frames
from models.training.synth.materials import (
    GRAIN,
    MOTTLE,
    STRIPES,
    Materials,
    get_pattern_index,
    make_patterns,
    sample_materials,
)
from models.training.synth.mesh import Mesh, Part
from models.training.synth.sampling import make_head_rotation, make_pose, make_rotation
from roomlight import sphere
from roomlight.camera import Intrinsics
from roomlight.frame import Depth
from roomlight.images import write_image
from roomlight.sources.writer import CaptureWriter

FRAME_COUNT, FPS = 48, 12
LAMP = sphere.normalize_vectors(np.array([-0.72, 0.66, 0.2], np.float32))
_ARMS_SEED = 25


def _make_room() -> np.ndarray:
    """A box with a floor, a window and some pictures, and a warm lamp that the camera never sees."""
    directions = sphere.get_directions(512)
    reach = np.where(directions > 0, (2.2, 1.4, 1.8), (2.0, 1.2, 2.2)) / np.maximum(np.abs(directions), 1e-6)
    wall, (x, y, _) = reach.argmin(2), np.moveaxis(directions * reach.min(2, keepdims=True), 2, 0)
    paint = np.array([(0.5, 0.52, 0.5), (0.62, 0.62, 0.6), (0.42, 0.5, 0.54)])[wall]
    floor = (wall == 1) & (y < 0)
    paint[floor] = (0.3, 0.18, 0.1) * (1 + 0.15 * np.sin(np.floor(x[floor] * 6) * 12.9))[:, None]
    paint[(wall != 1) & (y < -1.08)] = 0.75
    ahead = (wall == 2) & (directions[..., 2] < 0)
    for left, right, low, high, color in [
        (-1.5, -0.7, -0.3, 0.35, (0.05, 0.05, 0.05)),
        (-1.45, -0.75, -0.25, 0.3, (0.2, 0.4, 0.25)),
        (0.35, 1.55, -0.45, 0.65, (0.8, 0.8, 0.8)),
        (0.4, 0.92, -0.4, 0.6, (2.2, 2.7, 3.4)),
        (0.98, 1.5, -0.4, 0.6, (2.2, 2.7, 3.4)),
    ]:
        paint[ahead & (x > left) & (x < right) & (y > low) & (y < high)] = color
    room = paint * (1 - 0.25 * directions @ LAMP - 0.3 * (reach.min(2) / 3) ** 2)[..., None]
    return (room + 9 * sphere.make_lobe(LAMP, 250, 512)[..., None] * (1.15, 1, 0.78)).astype(np.float32)


def _make_furniture() -> list[Mesh]:
    solids = [
        (shapes.make_ball(Part.OBJECT), (0.055, 0.055, 0.055), (-0.22, -0.1)),
        (shapes.make_prism(Part.OBJECT + 1, 2), (0.04, 0.065, 0.04), (-0.07, -0.2)),
        (shapes.make_prism(Part.OBJECT + 2, 30), (0.05, 0.04, 0.04), (0.09, -0.16)),
        (shapes.make_torus(Part.OBJECT + 3, 0.35), (0.07, 0.07, 0.07), (0.25, -0.08)),
    ]
    placed = [
        mesh.apply_transform(
            make_rotation(y=0.6) @ np.diag(size), np.array([x, -size[1] * mesh.vertices[:, 1].min(), z])
        )
        for mesh, size, (x, z) in solids
    ]
    return [
        mesh.apply_transform(np.eye(3), stage_frames.TABLE)
        for mesh in (shapes.make_rectangle(Part.TABLE, 0.7, 0.42), *placed)
    ]


def _make_materials() -> Materials:
    materials = sample_materials(np.random.default_rng(0), tone=2.4)
    for part, kind, first, second, roughness in [
        (Part.TABLE, GRAIN, (0.55, 0.4, 0.25), (0.42, 0.28, 0.16), 0.6),
        (Part.SLEEVE, STRIPES, (0.08, 0.14, 0.3), (0.1, 0.18, 0.36), 0.9),
        (Part.OBJECT, MOTTLE, (0.7, 0.16, 0.1), (0.65, 0.15, 0.1), 0.4),
        (Part.OBJECT + 1, MOTTLE, (0.75, 0.75, 0.72), (0.7, 0.7, 0.68), 0.5),
        (Part.OBJECT + 2, MOTTLE, (0.12, 0.35, 0.55), (0.1, 0.3, 0.5), 0.6),
        (Part.OBJECT + 3, MOTTLE, (0.75, 0.55, 0.12), (0.7, 0.5, 0.1), 0.35),
    ]:
        materials.pattern[part], materials.tones[part] = get_pattern_index(kind, 0), (first, second)
        materials.roughness[part], materials.metal[part] = roughness, False
    materials.projection[Part.TABLE] = [[90, 0, 0, 64], [0, 0, 300, 0]]
    return materials


def render_demo(assets: Assets, out: Path) -> None:
    rng, walls, intrinsics = np.random.default_rng(0), _make_room(), Intrinsics.from_fov(480, 360, 85)
    light = lights.Light(sphere.resize_panorama(walls, lights.HEIGHT), LAMP[None], 1.0)
    stage = stage_frames.Stage(
        _make_furniture(), _make_materials(), make_patterns(rng, assets), light, walls, lights.get_dome(304, 16)
    )
    arm_meshes, exposures = arms.sample_arms(np.random.default_rng(_ARMS_SEED), assets, intrinsics), {}
    with CaptureWriter(out) as writer:
        for number in track(range(FRAME_COUNT), "Rendering"):
            phase, name = 2 * np.pi * number / FRAME_COUNT, f"{number:06}"
            head = make_pose(make_head_rotation(0.22 * np.sin(phase), -0.5 + 0.08 * np.cos(phase), 0), stage_frames.EYE)
            waved = [
                mesh.apply_transform(
                    make_rotation(z=0.1 * np.sin(2 * phase + 2 * side)),
                    np.array([0, 0.02 * np.cos(2 * phase + side), 0]),
                )
                for side, mesh in enumerate(arm_meshes)
            ]
            # A constant seed keeps the tone curve constant.
            made = stage_frames.render_frame(
                np.random.default_rng(3), stage, intrinsics, head, waved, number / FPS, oversample=2
            )
            assert made.frame.depth is not None
            depth = cv2.resize(made.frame.depth.metres, None, None, 0.5, 0.5, cv2.INTER_NEAREST_EXACT)
            writer.add(replace(made.frame, depth=Depth(depth), name=name))
            write_image(out / "hands" / f"{name}.png", made.matte)
            exposures[name] = round(float(made.gain[0]), 4)
    cv2.imencode(".hdr", sphere.resize_panorama(walls, sphere.PANORAMA_HEIGHT)[..., ::-1])[1].tofile(out / "truth.hdr")
    (out / "truth.json").write_text(json.dumps({"key_direction": LAMP.tolist(), "exposure": exposures}) + "\n")
