"""Scenes for the objects cue: objects on a table, or a single object, each from several viewpoints."""

from dataclasses import dataclass

import numpy as np

from models.estimator.objects.surface import CROP_SIZE
from models.training.assets import Assets
from models.training.synth import labels, lights, shapes, trace
from models.training.synth.mesh import Mesh, Part
from models.training.synth.sampling import (
    Rng,
    choose_item,
    make_head_rotation,
    make_pose,
    make_rotation,
    sample_log_uniform,
)

TABLE_DOME, OPEN_DOME = lights.get_dome(208, 16), lights.get_dome(112, 112)


@dataclass(frozen=True, eq=False)
class Scene:
    traced_views: list[trace.TracedView]
    on_table: bool

    @property
    def nbytes(self) -> int:
        return sum(traced_view.nbytes for traced_view in self.traced_views)


def _trace_scene(meshes: list[Mesh], views: list[tuple[np.ndarray, np.ndarray, float]], on_table: bool) -> list[Scene]:
    """Each view is a head's rotation, its position and the crop's slope."""
    cameras = [
        (labels.make_crop_intrinsics(CROP_SIZE, CROP_SIZE, slope), make_pose(head, eye)) for head, eye, slope in views
    ]
    traced_views = trace.trace_views(meshes, cameras, TABLE_DOME if on_table else OPEN_DOME)
    traced_views = [traced_view for traced_view in traced_views if on_table or traced_view.weights.sum() > 150]
    return [Scene(traced_views, on_table)] if traced_views else []


def _sample_single_object_scene(rng: Rng, assets: Assets) -> list[Scene]:
    solid = (
        shapes.make_figurine(rng, Part.OBJECT)
        if rng.random() < 0.45
        else shapes.sample_object(rng, assets, Part.OBJECT)
    )
    mesh, views = solid.apply_transform(0.1 * make_rotation(*rng.normal(size=3))), []
    for _ in range(4):
        head, distance = make_head_rotation(rng.uniform(0, 7), rng.uniform(-1, 0.4), 0), sample_log_uniform(rng, 0.3, 3)
        radius = np.abs(mesh.vertices @ head[:, :2]).max()
        views.append((head, head @ (*rng.normal(0, 0.008, 2), distance), radius * rng.uniform(0.85, 1.4) / distance))
    return _trace_scene([mesh], views, on_table=False)


def sample_scene(rng: Rng, assets: Assets) -> list[Scene]:
    if rng.random() < 0.16:
        return _sample_single_object_scene(rng, assets)
    solids = shapes.sample_object_group(rng, assets, int(rng.integers(1, 7))) if rng.random() > 0.03 else []
    points = np.concatenate([solid.vertices for solid in solids] or [rng.normal(0, 0.05, (9, 3))])
    yaw, pitch, distance = rng.uniform(0, 7), -rng.triangular(0.15, 0.5, 1.35), 0.3 * 10 ** rng.beta(1.6, 3.2)
    meshes = [
        *solids,
        shapes.make_rectangle(Part.TABLE, *rng.uniform(0.25, 0.9, 2)).apply_transform(
            make_rotation(y=rng.uniform(0, 7))
        ),
    ]
    if rng.random() < 0.15:
        facing = make_rotation(y=yaw + rng.normal(0, 0.5))
        meshes.append(
            shapes.make_rectangle(Part.WALL, 2, 2).apply_transform(
                facing @ make_rotation(x=np.pi / 2), facing @ (0, 0, -rng.uniform(0.2, 0.6))
            )
        )
    views = []
    for kind in ("wide", "all", "all", "one"):
        head = make_head_rotation(
            yaw + rng.normal(0, 0.5), np.clip(pitch + rng.normal(0, 0.12), -1.5, -0.1), rng.normal(0, 0.06)
        )
        local = (choose_item(rng, solids).vertices if kind == "one" and solids else points) @ head
        low, high = local.min(0), local.max(0)
        radius, away = (high - low)[:2].max() / 2, distance * rng.uniform(0.85, 1.2)
        slope = radius * (rng.uniform(1.5, 2.3) if kind == "one" else rng.uniform(1.0, 1.45)) / away
        if kind == "wide":
            away, slope = min(away, 1.1), rng.uniform(0.45, 1.1)
        offset = rng.normal(0, away * slope * (0.25 if kind == "wide" else 0.07), 2)
        views.append((head, head @ ((low + high) / 2 + (*offset, away)), min(slope, 1.1)))
    if rng.random() < 0.55:
        # A view of the room, in which posters and door frames must not be classified as objects.
        head = make_head_rotation(yaw + rng.normal(0, 0.7), rng.uniform(-0.4, 0.45), rng.normal(0, 0.06))
        views.append((head, views[0][1], rng.uniform(0.5, 1.1)))
    return _trace_scene(meshes, views, on_table=True)
