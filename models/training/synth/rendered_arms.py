"""Matte layers from traced scenes: arms, held objects, tables and other people."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from models.estimator.matte.joints import JOINT_COUNT
from models.training.assets import Assets
from models.training.synth import arms, lights, render, shapes, trace
from models.training.synth.backdrops import sample_photograph
from models.training.synth.layers import OUT_OF_VIEW, SIZE, Layer, blend_images, sample_cloth
from models.training.synth.materials import Materials, sample_materials, sample_skin_color
from models.training.synth.mesh import Mesh, Part
from models.training.synth.pool import Pool
from models.training.synth.sampling import (
    Rng,
    choose_item,
    make_head_rotation,
    make_pose,
    make_rotation,
    sample_log_uniform,
    sample_smooth_noise,
)
from roomlight.camera import Intrinsics
from roomlight.host.sizes import MATTE_HEIGHT, MATTE_WIDTH

OBJECT_SIZE = 128
_DOME = lights.get_dome(24, 8)
ARM_DISTRIBUTION = arms.ArmDistribution(
    holding_probability=0.35,
    glove_probability=0.07,
    watch_probability=0.2,
    max_sleeve_slack_m=0.035,
    min_wrist_row=0.3,
    wrist_distance_m=(0.14, 0.48, 0.8),
    max_neck_pitch_rad=0.9,
)
_WHITE_RADIANCE = 0.4
"""The radiance of a white surface in a layer, which leaves headroom for highlights."""


@dataclass(frozen=True, eq=False)
class _Scene:
    traced_view: trace.TracedView
    is_right: np.ndarray
    joints: np.ndarray

    @property
    def nbytes(self) -> int:
        return self.traced_view.nbytes + self.is_right.nbytes


def _sample_bystander(rng: Rng, assets: Assets) -> Mesh:
    """Returns another person, whose face and hands must stay out of the matte."""
    body = choose_item(rng, assets.people)
    x, y, _ = body["vertices"][body["faces"]].mean(1).T
    is_bare = (y > y.max() - 0.27) | (np.abs(x) > rng.uniform(0.25, 0.45))
    parts = np.where(is_bare, Part.OTHER_SKIN, np.where(y > 0, Part.WALL, Part.OBJECT)).astype(np.uint8)
    mesh = Mesh(body["vertices"], body["faces"], parts, 3 * body["vertices"])
    distance_m = rng.uniform(0.9, 3)
    return mesh.apply_transform(
        make_rotation(y=rng.normal(0, 0.8)), np.array([distance_m * rng.normal(0, 0.35), -0.6, -distance_m])
    )


def _sample_table(rng: Rng, assets: Assets) -> list[Mesh]:
    table = shapes.make_rectangle(Part.TABLE, *rng.uniform(0.25, 0.9, 2)).apply_transform(
        make_rotation(y=rng.uniform(0, 7))
    )
    position = np.array([rng.normal(0, 0.2), -rng.uniform(0.35, 0.7), -rng.uniform(0.4, 0.9)])
    scale = sample_log_uniform(rng, 1, 2.2)
    objects = [
        mesh.apply_transform(np.eye(3) * scale)
        for mesh in shapes.sample_object_group(rng, assets, int(rng.integers(6)))
    ]
    return [mesh.apply_transform(np.eye(3), position) for mesh in [table, *objects]]


def _trace_scene(rng: Rng, assets: Assets) -> list[_Scene]:
    # Hosts stretch frames of any aspect ratio to the network's, so fx and fy differ.
    focal = MATTE_WIDTH * sample_log_uniform(rng, 0.36, 1.0)
    intrinsics = Intrinsics(
        MATTE_WIDTH, MATTE_HEIGHT, focal, focal * sample_log_uniform(rng, 0.7, 1.35), MATTE_WIDTH / 2, MATTE_HEIGHT / 2
    )
    rotation = make_head_rotation(0, rng.uniform(-0.9, 0.3), rng.normal(0, 0.1))
    posed_arms = arms.sample_posed_arms(rng, assets, intrinsics, ARM_DISTRIBUTION) if rng.random() < 0.94 else []
    meshes = [mesh.apply_transform(rotation) for arm in posed_arms for mesh in arm.meshes]
    if not meshes or rng.random() < 0.4:
        meshes += _sample_table(rng, assets)
    if rng.random() < 0.1:
        meshes.append(_sample_bystander(rng, assets))
    depths_m = np.full((2, MATTE_HEIGHT, MATTE_WIDTH), 1e9, np.float32)
    joints = np.full((2, JOINT_COUNT, 2), OUT_OF_VIEW, np.float32)
    for arm in posed_arms:
        depths_m[int(arm.is_right)] = cv2.erode(
            trace.rasterize_mesh(arm.meshes[0], intrinsics, np.eye(4))[2], np.ones((3, 3))
        )
        joints[int(arm.is_right)] = (intrinsics.project(arm.joints) / SIZE).clip(-1, 2)
    traced_views = trace.trace_views(meshes, [(intrinsics, make_pose(rotation, np.zeros(3)))], _DOME)
    return [
        _Scene(traced_view, depths_m[1] < depths_m[0], joints)
        for traced_view in traced_views
        if traced_view.weights.any()
    ]


def _trace_held_object(rng: Rng, assets: Assets) -> list[trace.TracedView]:
    mesh = arms.make_held_object(rng, assets, Part.OBJECT).apply_transform(
        make_rotation(*rng.normal(0, 1.5, 3)), np.array([0, 0, -0.5])
    )
    return trace.trace_views([mesh], [(Intrinsics.from_fov(OBJECT_SIZE, OBJECT_SIZE, 26), np.eye(4))], _DOME)


class ArmRenderer:
    def __init__(self, rng: Rng, assets: Assets, patterns: np.ndarray, scene_reuse: int) -> None:
        self._rng, self._assets, self._patterns, self._rooms = (
            rng,
            assets,
            patterns,
            lights.RoomLightSampler(rng, assets),
        )
        self._scenes = Pool(rng, lambda: _trace_scene(rng, assets), scene_reuse, 1e9)
        self._held_objects = Pool(rng, lambda: _trace_held_object(rng, assets), 20)

    def _shade(self, traced_view: trace.TracedView, materials: Materials) -> render.Layers:
        """Returns layers under a random room's light, normalised to unit power and a mild colour cast."""
        light = self._rooms.draw()
        power = lights.compute_total_power(light.panorama) / (4 * np.pi)
        gain = (power / power.mean()) ** self._rng.uniform(0, 0.5) / power
        light = replace(light, panorama=(light.panorama * gain).astype(np.float32))
        surroundings = render.add_table(light.panorama, materials.tones[Part.TABLE, 0], -0.4)
        return render.shade_view(traced_view, materials, self._patterns, light, surroundings)

    def render_held_object(self) -> np.ndarray:
        """Returns a controller or another object as premultiplied linear RGBA, OBJECT_SIZE square."""
        traced_view = self._held_objects.draw()
        return cv2.merge([self._shade(traced_view, sample_materials(self._rng)).radiance, traced_view.coverage])

    def _apply_photographic_textures(self, traced_view: trace.TracedView, albedo: np.ndarray) -> np.ndarray:
        rng = self._rng
        for part in (Part.SLEEVE, Part.TABLE):
            if rng.random() < 0.55 and (on_part := traced_view.parts == part).any():
                texture = (sample_cloth if part == Part.SLEEVE else sample_photograph)(rng, self._assets)
                albedo = blend_images(
                    texture, traced_view.splat_values(on_part) / (traced_view.coverage + 1e-6), albedo
                )
        return (
            albedo
            * np.exp(rng.uniform(0, 0.1) * sample_smooth_noise(rng, int(rng.integers(30, 150)), *SIZE))[..., None]
        )

    def render_layer(self) -> Layer:
        rng, scene = self._rng, self._scenes.draw()
        traced_view, materials = scene.traced_view, sample_materials(rng, rng.uniform(-0.3, 5.5))
        for part in range(Part.OBJECT, len(materials.tones)):
            if rng.random() < 0.2:
                materials.tones[part] = sample_skin_color(rng, rng.uniform(0, 5)) * rng.uniform(0.8, 1.2, (2, 1))
        layers = self._shade(traced_view, materials)
        radiance = replace(layers, albedo=self._apply_photographic_textures(traced_view, layers.albedo)).radiance
        blurred = cv2.GaussianBlur(cv2.merge([radiance, traced_view.coverage]), (3, 3), rng.uniform(0.3, 0.7))
        alpha = blurred[..., 3]
        color = blurred[..., :3] * (_WHITE_RADIANCE / (alpha + 1e-12))[..., None]
        matte, backdrop_level = (
            traced_view.splat_values(traced_view.parts <= Part.BAND),
            _WHITE_RADIANCE * sample_log_uniform(rng, 0.1, 1.1),
        )
        return Layer(color, alpha, matte, scene.is_right.astype(np.float32), scene.joints, backdrop_level)
