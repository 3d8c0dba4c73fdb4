"""The hands cue: arms under single lamps and whole rooms, with mask errors like those of the matte."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.estimator import lobes
from models.estimator.geometry.crop import sample_crop
from models.estimator.hands.crops import CROP_HEIGHT, CROP_WIDTH, compute_arm_crop, find_arms
from models.estimator.hands.network import HandsNet, HandsOutput
from models.training import augmentation, light_losses
from models.training.assets import Assets
from models.training.feed import Sample
from models.training.replay_buffer import Batch
from models.training.synth import arms, labels, lights, render, sensor, trace
from models.training.synth.materials import make_patterns, sample_materials
from models.training.synth.mesh import Part, join_meshes
from models.training.synth.pool import Pool
from models.training.synth.sampling import (
    Rng,
    make_head_rotation,
    make_pose,
    sample_log_uniform,
    sample_smooth_noise,
    sample_tint,
)
from models.training.trainer import Recipe
from roomlight import sphere
from roomlight.camera import Intrinsics
from roomlight.color import LUMA
from roomlight.evaluation.errors import compute_render_error
from roomlight.host.resampling import normalize_intrinsics
from roomlight.host.sizes import THUMBNAIL_HEIGHT, THUMBNAIL_WIDTH

DOME = lights.get_dome(128, 96)


@dataclass(frozen=True, eq=False)
class TracedArm:
    traced_view: trace.TracedView
    matte: np.ndarray
    normals: np.ndarray
    """At half the crop's size."""

    @property
    def nbytes(self) -> int:
        return self.traced_view.nbytes + self.matte.nbytes + self.normals.nbytes


def _downscale_by_two(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (CROP_WIDTH // 2, CROP_HEIGHT // 2), interpolation=cv2.INTER_AREA)


def _trace_arms(rng: Rng, assets: Assets) -> list[TracedArm]:
    intrinsics = Intrinsics.from_fov(160, int(rng.uniform(80, 130)), rng.uniform(70, 115))
    head = make_head_rotation(rng.uniform(0, 7), rng.uniform(-1.0, 0.45), rng.normal(0, 0.1))
    meshes = [mesh.apply_transform(head) for mesh in arms.sample_arms(rng, assets, intrinsics)]
    scene = join_meshes(meshes)
    nearest = trace.rasterize_mesh(scene, intrinsics, make_pose(head, np.zeros(3)))[0]
    mask = ((nearest >= 0) & (scene.parts[nearest] <= Part.BAND)).astype(np.float32)
    thumbnail = torch.from_numpy(cv2.resize(mask, (THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT)))[None, None]
    normalized_intrinsics, (masks, is_present) = (
        torch.tensor([normalize_intrinsics(intrinsics)]),
        find_arms(thumbnail),
    )
    crops = [compute_arm_crop(arm[None, None], normalized_intrinsics) for arm in masks[is_present > 0]]
    if not crops:
        return []
    body = tuple(mesh.apply_transform(head) for mesh in arms.make_wearer_body()) if rng.random() < 0.4 else ()
    cameras = [
        (
            labels.make_crop_intrinsics(CROP_WIDTH, CROP_HEIGHT, c.slope.item()),
            make_pose(head @ c.crop_to_camera[0].numpy(), np.zeros(3)),
        )
        for c in crops
    ]
    traced_views, in_frame = trace.trace_views(meshes, cameras, DOME, body), torch.ones_like(thumbnail)
    found = [
        TracedArm(
            traced_view,
            traced_view.splat_values(traced_view.parts <= Part.BAND)
            * sample_crop([in_frame], normalized_intrinsics, crop, CROP_HEIGHT, CROP_WIDTH)[0][0, 0].numpy(),
            _downscale_by_two(traced_view.render_normals()),
        )
        for traced_view, crop in zip(traced_views, crops, strict=True)
    ]
    return [arm for arm in found if arm.matte.mean() > 0.04]


class ArmSampleRenderer:
    def __init__(self, rng: Rng, assets: Assets, reuse: float) -> None:
        self._rng, self._patterns = rng, make_patterns(rng, assets)
        self.arms = Pool(rng, lambda: _trace_arms(rng, assets), reuse)

    def sample(
        self, arm: TracedArm, light: lights.Light, is_up_known: bool, axes: np.ndarray, tone: float | None = None
    ) -> Sample:
        rng, traced_view, crop_to_world = self._rng, arm.traced_view, arm.traced_view.camera_to_world[:3, :3]
        materials, dark_stage = sample_materials(rng, tone), light.lamp is not None and rng.random() < 0.75
        surroundings = light.panorama
        if not dark_stage and rng.random() < 0.65:
            surroundings = render.add_table(surroundings, materials.tones[Part.TABLE, 0], -rng.uniform(0.15, 0.8))
        layers = render.shade_view(
            traced_view, materials, self._patterns, light, surroundings, sample_log_uniform(rng, 0.0007, 0.004)
        )
        radiance = layers.radiance
        on_arm = arm.matte.ravel() / arm.matte.sum()
        brightness = float(on_arm @ radiance.reshape(-1, 3) @ LUMA) + 1e-6

        view_direction = sphere.normalize_vectors(rng.normal(-crop_to_world[:, 2], 0.2))
        seen = sphere.make_lobe(view_direction, 6, 8) * sphere.get_solid_angles(8)
        ambient_color = (
            seen.ravel()
            @ render.blur_surroundings(surroundings).reshape(-1, 3)
            * sample_tint(rng, 0.08)
            * sample_log_uniform(rng, 0.65, 1.5)
        )
        if dark_stage:
            ambient_color *= rng.random() < 0.4
            # The exposure is either fixed relative to the lamp or metered on the arm.
            metered_exposure = min(sample_log_uniform(rng, 0.15, 1.6) / radiance[::2, ::2].max(), 0.25 / brightness)
            exposure = sample_log_uniform(rng, 1.5, 8) if rng.random() < 0.5 and light.share > 0 else metered_exposure
        else:
            exposure = sample_log_uniform(rng, 0.06, 0.38) / max(
                0.85 * ambient_color @ LUMA + 0.15 * brightness, 0.45 * brightness
            )
        behind = np.exp(0.6 * sample_smooth_noise(rng, 6, CROP_WIDTH, CROP_HEIGHT))[..., None] * ambient_color.astype(
            np.float32
        )
        image = (radiance + (1 - traced_view.coverage[..., None]) * behind) * np.float32(exposure)

        image, matte = cv2.GaussianBlur(image, (5, 5), sample_log_uniform(rng, 0.25, 0.75)), arm.matte
        if rng.random() < 0.15:
            both = sensor.apply_motion_blur(rng, cv2.merge([image, matte]), 5)
            image, matte = both[..., :3], both[..., 3]
        if rng.random() < (0.15 if dark_stage else 0.65):
            offset = rng.normal(0, 0.04) + 0.07 * sample_smooth_noise(rng, 10, CROP_WIDTH, CROP_HEIGHT)
            matte = 0.5 + 2.5 * (cv2.GaussianBlur(matte, (0, 0), rng.uniform(0.5, 1.2)) - 0.5 + offset)
        else:
            matte = 0.5 + rng.uniform(1, 1.6) * (matte - 0.5)
        srgb = sensor.simulate_sensor(rng, image, 0.008)
        srgb = sensor.simulate_jpeg(rng, srgb, 85) if rng.random() < 0.25 else srgb
        shading = _downscale_by_two(layers.diffuse @ LUMA * arm.matte)
        return labels.make_light_labels(light, np.array(exposure), crop_to_world, axes, is_up_known) | {
            "image": cv2.merge([srgb, (255 * matte.clip(0, 1)).astype(np.uint8)]),
            "view": labels.make_view_vector(crop_to_world, CROP_WIDTH / 2 / traced_view.intrinsics.fx, is_up_known),
            "surroundings": np.minimum(ambient_color * exposure, 1).astype(np.float32),
            "surface": np.dstack(
                [arm.normals, shading * (arm.matte.sum() / 4 / (shading.sum() + 1e-9)), _downscale_by_two(arm.matte)]
            ).astype(np.float16),
        }


def generate_samples(rng: Rng, assets: Assets, is_validation: bool) -> Iterator[Sample]:
    renderer, rooms = ArmSampleRenderer(rng, assets, 6 if is_validation else 55), lights.RoomLightSampler(rng, assets)
    while True:
        lamp = rng.random() < 0.4
        light, is_up_known = (
            lights.sample_single_lamp(rng, DOME, off=0.08) if lamp else rooms.draw(),
            rng.random() < (0.15 if lamp else 0.85),
        )
        arm, tone = renderer.arms.draw(), rng.uniform(-0.2, 5.2)
        is_up_known = is_up_known and light.keys[0, 1] > 0
        axes = labels.sample_output_axes(rng, arm.traced_view.camera_to_world[:3, :3], is_up_known)
        yield renderer.sample(arm, light, is_up_known, axes, tone)


def augment_batch(batch: Batch) -> Batch:
    transforms = augmentation.sample_transforms(batch["view"], 0.2, 0.1)
    return augmentation.warp_crops(batch, *transforms) | {
        "surface": augmentation.warp_surface(batch["surface"], *transforms)
    }


def _evaluate_panorama(out: HandsOutput, batch: Batch) -> Tensor:
    directions = light_losses.get_grid(light_losses.HEIGHT, out.lobes.device).directions @ batch["crop_to_output"]
    return lobes.evaluate_radiance(out.lobes, out.ambient, directions, batch["view"][:, :3]) * out.scale[:, None]


def compute_losses(network: HandsNet, batch: Batch) -> dict[str, Tensor]:
    out: HandsOutput = network(batch["image"], batch["view"], batch["surroundings"])
    with torch.autocast(out.lobes.device.type, enabled=False):
        density = lobes.evaluate_key_density(out.lobes, batch["keys"] @ batch["crop_to_output"])
        normals, shading, mask = batch["surface"].permute(0, 3, 1, 2).split([3, 1, 1], 1)
        weights, keyed = mask**4 / (mask**4).sum(), (batch["share"] > 0).float()
        return light_losses.compute_panorama_losses(
            _evaluate_panorama(out, batch), batch["panorama"], batch["is_up_known"]
        ) | {
            "key": (light_losses.compute_key_weight(batch["share"]) * -(density + 1e-4).log().mean(1)).mean(),
            "share": functional.binary_cross_entropy_with_logits(out.share[:, 0], batch["share"], keyed),
            "ambient": 2 * functional.binary_cross_entropy_with_logits(out.share[:, 1], 1 - keyed),
            "normals": 3 * (weights * (((out.normals - normals) ** 2).sum(1, keepdim=True) + 1e-3).sqrt()).sum(),
            "shading": (weights * (out.shading - shading.clamp(max=8)).abs()).sum(),
        }


def measure_errors(network: HandsNet, batch: Batch) -> tuple[Tensor, Tensor]:
    """Returns each sample's key error in degrees and its render error."""
    out: HandsOutput = network(batch["image"], batch["view"], batch["surroundings"])
    with torch.autocast(out.lobes.device.type, enabled=False):
        centers = out.lobes[..., :3]
        best = lobes.evaluate_key_density(out.lobes, centers).argmax(1)
        found = (batch["crop_to_output"] @ centers[torch.arange(len(best)), best, :, None])[..., 0]
        rendered = compute_render_error(_evaluate_panorama(out, batch), batch["panorama"], batch["is_up_known"])
    return light_losses.compute_key_error_deg(found, batch["keys"]), rendered


def compute_figures(network: HandsNet, batch: Batch) -> dict[str, float]:
    degrees, rendered = measure_errors(network, batch)
    groups = {"lamp": batch["lamp"], "room": ~batch["lamp"] & batch["is_up_known"]}
    return {
        k: v
        for name, chosen in groups.items()
        for k, v in light_losses.summarize_light_errors(name, chosen, degrees, rendered, batch["share"]).items()
    }


RECIPE = Recipe(
    HandsNet,
    generate_samples,
    augment_batch,
    compute_losses,
    compute_figures,
    batch_size=64,
    rate=3e-3,
    validation_size=1000,
)
