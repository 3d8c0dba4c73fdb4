"""Tables, objects and arms as a headset sees them, shaded under a given room's light, without the background."""

from dataclasses import dataclass

import numpy as np

from models.training.assets import Assets
from models.training.synth import arms, lights, render, shapes, trace
from models.training.synth.materials import make_patterns, sample_materials
from models.training.synth.mesh import Mesh, Part
from models.training.synth.pool import Pool
from models.training.synth.sampling import (
    Rng,
    choose_item,
    make_head_rotation,
    make_pose,
    make_rotation,
    sample_log_uniform,
)
from roomlight import sphere
from roomlight.camera import Intrinsics
from roomlight.host.resampling import normalize_intrinsics

FRAME_COUNT = 8
_DOME = lights.get_dome(208, 16)


@dataclass(frozen=True, eq=False)
class TracedSequence:
    traced_views: list[trace.TracedView]
    has_table: bool
    wall_normal: np.ndarray | None = None

    @property
    def nbytes(self) -> int:
        return sum(traced_view.nbytes for traced_view in self.traced_views)


def _make_table(rng: Rng, assets: Assets, group_count: int) -> list[Mesh]:
    """Its top is y = 0, and its objects are round the origin."""
    meshes = [
        shapes.make_rectangle(Part.TABLE, *rng.uniform([0.4, 0.3], [0.9, 0.6])).apply_transform(
            make_rotation(y=rng.normal(0, 0.3))
        )
    ]
    for group in range(group_count):
        offset = np.array([0.27 * ((group + 1) % 3 - 1), 0, rng.normal(0, 0.04)])
        meshes += [
            mesh.apply_transform(np.eye(3), offset)
            for mesh in shapes.sample_object_group(rng, assets, int(rng.integers(2, 8)))
        ]
    return meshes


def _trace_close_up(rng: Rng, assets: Assets, size: tuple[int, int]) -> TracedSequence:
    meshes, wall_normal, yaw = _make_table(rng, assets, int(rng.integers(1, 4))), None, rng.uniform(0, 7)
    if rng.random() < 0.6:
        meshes.append(
            shapes.make_rectangle(Part.WALL, 6, 6).apply_transform(
                make_rotation(x=np.pi / 2), np.array([0, 0, -rng.uniform(0.15, 0.4)])
            )
        )
        wall_normal = make_rotation(y=yaw)[:, 2]
    intrinsics, cameras = Intrinsics.from_fov(*size, rng.uniform(35, 75)), []
    for _ in range(FRAME_COUNT):
        head = make_head_rotation(yaw + rng.normal(0, 0.3), -rng.uniform(0.1, 0.8), rng.normal(0, 0.03))
        target = make_rotation(y=yaw) @ np.array([rng.normal(0, 0.1), rng.uniform(0.03, 0.12), 0])
        cameras.append((intrinsics, make_pose(head, target + head[:, 2] * sample_log_uniform(rng, 0.4, 1))))
    return TracedSequence(
        trace.trace_views([mesh.apply_transform(make_rotation(y=yaw)) for mesh in meshes], cameras, _DOME),
        True,
        wall_normal,
    )


def _trace_look_around(rng: Rng, assets: Assets, size: tuple[int, int]) -> TracedSequence:
    has_table, yaw, intrinsics = (
        rng.random() < 0.75,
        rng.uniform(0, 7),
        Intrinsics.from_fov(*size, rng.uniform(60, 105)),
    )
    furniture = [
        mesh.apply_transform(make_rotation(y=yaw)) for mesh in _make_table(rng, assets, choose_item(rng, [1, 1, 1, 2]))
    ] * has_table
    height, distance = rng.uniform(0.3, 0.6), rng.uniform(0.45, 0.8)
    eye, spread, traced_views = make_rotation(y=yaw) @ np.array([0, height, distance]), rng.uniform(0.5, 1.6), []
    for index in range(FRAME_COUNT):
        faces_table = has_table and rng.random() < (0.75 if index < 2 else 0.15)
        angles = rng.normal([0, -np.arctan2(height, distance)], 0.12)
        offset, pitch = angles if faces_table else rng.uniform([-spread, -0.6], [spread, 0.4])
        head = make_pose(make_head_rotation(yaw + offset, pitch, rng.normal(0, 0.05)), rng.normal(eye, 0.03))
        has_arms = not has_table or rng.random() < (0.3 if faces_table else 0.75)
        meshes = (
            [m.apply_transform(head[:3, :3], head[:3, 3]) for m in arms.sample_arms(rng, assets, intrinsics)]
            if has_arms
            else []
        )
        traced_views += trace.trace_views([*furniture, *meshes], [(intrinsics, head)], _DOME)
    return TracedSequence(traced_views, has_table)


def _add_wall(panorama: np.ndarray, normal: np.ndarray, albedo: np.ndarray) -> np.ndarray:
    """The wall replaces the light behind it."""
    cosines = sphere.get_directions(len(panorama)) @ normal.astype(np.float32)
    irradiance = (cosines.clip(0) * sphere.get_solid_angles(len(panorama))).ravel() @ panorama.reshape(-1, 3)
    return np.where(cosines[..., None] < 0, albedo / np.pi * irradiance, panorama).astype(np.float32)


class ForegroundRenderer:
    def __init__(self, rng: Rng, assets: Assets, size: tuple[int, int], reuse: float) -> None:
        """`size` is the frames' width and height, and `reuse` the number of times that each geometry is shaded."""

        def trace_sequence() -> list[TracedSequence]:
            return [(_trace_close_up if rng.random() < 0.3 else _trace_look_around)(rng, assets, size)]

        self._rng, self._patterns, self._sequences = rng, make_patterns(rng, assets), Pool(rng, trace_sequence, reuse)

    def render_sequence(self, panorama: np.ndarray) -> dict[str, np.ndarray]:
        """FRAME_COUNT frames under a (64, 128, 3) panorama, and that panorama with the table and the wall in it."""
        sequence, materials = self._sequences.draw(), sample_materials(self._rng)
        if sequence.wall_normal is not None:
            panorama = _add_wall(panorama, sequence.wall_normal, materials.tones[Part.WALL].mean(0))
        light = lights.Light(sphere.resize_panorama(panorama, lights.HEIGHT), np.zeros((0, 3)), 0)
        table_albedo, surroundings = materials.tones[Part.TABLE].mean(0), light.panorama
        if sequence.has_table:
            surroundings, panorama = (
                render.add_table(surroundings, table_albedo),
                render.add_table(panorama, table_albedo, -0.45),
            )
        layers = []
        for traced_view in sequence.traced_views:
            radiance = render.shade_view(traced_view, materials, self._patterns, light, surroundings, 0.002).radiance
            planes = [
                traced_view.coverage,
                traced_view.splat_values(traced_view.parts <= Part.BAND),
                traced_view.render_depth(),
            ]
            layers.append(np.concatenate([radiance.transpose(2, 0, 1).clip(0, 6e4), planes]).astype(np.float16))
        intrinsics = sequence.traced_views[0].intrinsics
        return {
            "layers": np.array(layers),
            "intrinsics": np.array(normalize_intrinsics(intrinsics), np.float32),
            "camera_to_world": np.array(
                [traced_view.camera_to_world[:3, :3] for traced_view in sequence.traced_views], np.float32
            ),
            "truth": np.ascontiguousarray(panorama.transpose(2, 0, 1)),
        }
