"""Renders one whole frame of a table, arms and the room behind them, as a headset camera would record it."""

from dataclasses import dataclass

import cv2
import numpy as np

from models.training.synth import backdrops, lights, render, sensor, trace
from models.training.synth.materials import Materials
from models.training.synth.mesh import Mesh, Part
from models.training.synth.sampling import Rng
from roomlight import sphere
from roomlight.camera import Intrinsics
from roomlight.color import LUMA
from roomlight.frame import Depth, Frame

TABLE = np.array([0, 0.75, -0.6])
EYE = np.array([0, 1.22, 0.05])


@dataclass(frozen=True, eq=False)
class Stage:
    furniture: list[Mesh]
    materials: Materials
    patterns: np.ndarray
    light: lights.Light
    walls: np.ndarray
    """The light's panorama, with the detail that a camera would see."""
    dome: lights.Dome


@dataclass(frozen=True, eq=False)
class LabeledFrame:
    """A frame and its ground truth."""

    frame: Frame
    matte: np.ndarray
    gain: np.ndarray


def render_frame(
    rng: Rng,
    stage: Stage,
    intrinsics: Intrinsics,
    head: np.ndarray,
    arm_meshes: list[Mesh],
    time_s: float,
    oversample: int = 1,
) -> LabeledFrame:
    """`head` is the camera's pose, and `arm_meshes` the arms in the camera's axes. The camera exposes automatically."""
    fine, size = (
        intrinsics.resized(oversample * intrinsics.width, oversample * intrinsics.height),
        (intrinsics.width, intrinsics.height),
    )
    meshes = [*stage.furniture, *(mesh.apply_transform(head[:3, :3], head[:3, 3]) for mesh in arm_meshes)]
    traced_view = trace.trace_views(meshes, [(fine, head)], stage.dome)[0]
    surroundings = render.add_table(stage.light.panorama, stage.materials.tones[Part.TABLE].mean(0))
    radiance = render.shade_view(
        traced_view, stage.materials, stage.patterns, stage.light, surroundings, 0.002
    ).radiance
    behind = sphere.sample_panorama(stage.walls, backdrops.compute_world_rays(fine, head[:3, :3]))
    image = radiance + (1 - traced_view.coverage[..., None]).clip(0) * behind
    image = cv2.GaussianBlur(cv2.resize(image, size, interpolation=cv2.INTER_AREA), (3, 3), 0.5 / oversample)
    luminance = image @ LUMA
    gain = np.full(3, 0.2 / np.minimum(luminance, 4 * np.median(luminance)).mean(), np.float32)
    matte = cv2.convertScaleAbs(
        cv2.resize(255 * traced_view.splat_values(traced_view.parts <= Part.BAND), size, None, 0, 0, cv2.INTER_AREA)
    )
    sensed = Depth(cv2.resize(traced_view.render_depth(), size, interpolation=cv2.INTER_NEAREST_EXACT))
    return LabeledFrame(
        Frame(sensor.simulate_sensor(rng, image * gain, 0.004), intrinsics, head, time_s, sensed), matte, gain
    )
