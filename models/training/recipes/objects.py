"""The objects cue: every stage against its true maps, and all of them together against the light."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.estimator import lobes
from models.estimator.geometry.vectors import normalize_vectors
from models.estimator.objects.angular import GatedMemory
from models.estimator.objects.crop_unet import NormalizedCrop
from models.estimator.objects.decomposition import IntrinsicMaps
from models.estimator.objects.network import ObjectsNet, ObjectsOutput, Recurrence
from models.training import augmentation, light_losses
from models.training.assets import Assets
from models.training.feed import Sample
from models.training.replay_buffer import Batch
from models.training.synth import labels, lights
from models.training.synth.materials import sample_materials
from models.training.synth.object_crops import CropSampleRenderer
from models.training.synth.sampling import Rng, choose_item
from models.training.trainer import Recipe
from roomlight.evaluation.errors import compute_render_error

BATCH_SIZE = 48
CLIP_FRAME_COUNT = 10
"""Each batch begins with this many clip frames. The remaining samples are stills."""


def _generate_clip(
    rng: Rng, renderer: CropSampleRenderer, rooms: lights.RoomLightSampler, frames: int
) -> Iterator[Sample]:
    """The camera moves over a scene or turns to another, and the light occasionally changes."""
    scene, materials, estimated = renderer.scenes.draw(), sample_materials(rng), rng.random() < 0.42
    traced_view = choose_item(rng, scene.traced_views)
    crop_to_world = traced_view.camera_to_world[:3, :3]
    lamp = rng.random() < (0.1 if scene.on_table else 0.7)
    is_up_known = rng.random() < (0.9 if scene.on_table else 0.15)
    if lamp:
        # A lamp below a table or behind a single object barely lights the visible surfaces.
        probabilities = (
            traced_view.dome.directions[:, 1] > 0.1
            if scene.on_table or is_up_known
            else np.exp(2 * traced_view.dome.directions @ crop_to_world[:, 2])
        )
        light = lights.sample_single_lamp(rng, traced_view.dome, probabilities)
    else:
        light = rooms.draw()
    axes = labels.sample_output_axes(rng, crop_to_world, is_up_known)
    for position in range(frames):
        if switched := position > 1 and not lamp and rng.random() < 0.12:
            light = rooms.draw()
        sample = renderer.sample(traced_view, scene.on_table, materials, light, is_up_known, axes)
        yield sample | {
            "view": np.r_[sample["view"], np.float32(estimated)],
            "position": np.array(position),
            "steady": np.array(position > 0 and not switched),
        }
        if not lamp and rng.random() < (0.15 if frames < 4 else 0.5):
            scene, materials = renderer.scenes.draw(), sample_materials(rng)
        traced_view = choose_item(rng, scene.traced_views)


def generate_samples(rng: Rng, assets: Assets, is_validation: bool) -> Iterator[Sample]:
    renderer, rooms = CropSampleRenderer(rng, assets, 8 if is_validation else 70), lights.RoomLightSampler(rng, assets)
    while True:
        clips = (
            [1] * CLIP_FRAME_COUNT
            if is_validation
            else choose_item(rng, [[10], [5, 5], [4, 3, 3], [3, 3, 2, 2], [2] * 5])
        )
        for frames in [*clips, *[1] * (BATCH_SIZE - CLIP_FRAME_COUNT)]:
            yield from _generate_clip(rng, renderer, rooms, frames)


def augment_batch(batch: Batch) -> Batch:
    transforms, zoom = augmentation.sample_transforms(batch["view"], 0.1, 0.15, BATCH_SIZE)
    varied = augmentation.warp_crops(batch, transforms, zoom)
    for name in ("surface", "true_surface"):
        normals, relief, known = augmentation.warp_surface(batch[name], transforms, zoom).split([3, 1, 1], 3)
        varied[name] = torch.cat(
            [normalize_vectors(normals, 3), (relief.sinh() / zoom[:, None, None, None]).asinh(), known], 3
        )
    return varied | {"true_maps": augmentation.warp_maps(batch["true_maps"], transforms, zoom)}


def _unroll_recurrence(memory: GatedMemory, features: Tensor, position: Tensor) -> Tensor:
    """`position` is each frame's index in its clip."""
    groups, is_continuing = (
        features.permute(0, 2, 3, 1).unflatten(0, (-1, BATCH_SIZE)),
        position.view(-1, BATCH_SIZE, 1, 1, 1) > 0,
    )
    frames = list(groups[:, :CLIP_FRAME_COUNT].permute(0, 1, 4, 2, 3).unbind(1))
    for n in range(1, CLIP_FRAME_COUNT):
        frames[n] = memory.step(frames[n], frames[n - 1], is_continuing[:, n])
    clips = torch.stack([frame.permute(0, 2, 3, 1) for frame in frames], 1)
    return torch.cat([clips, groups[:, CLIP_FRAME_COUNT:]], 1).flatten(0, 1).permute(0, 3, 1, 2)


def run_network(network: ObjectsNet, batch: Batch, recur: Recurrence) -> tuple[ObjectsOutput, Tensor]:
    """The output, and the depth network's maps, which replace the surface of samples that have no depth."""
    estimated_surface = network.depth(batch["image"], functional.pad(batch["view"][:, :4], (0, 1), value=1))
    surface = torch.where(batch["view"][:, 4, None, None, None] > 0, estimated_surface.detach(), batch["surface"])
    return network(batch["image"], surface, batch["view"], batch["crop_to_output"], recur), estimated_surface


def _compute_weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values.mean(1, keepdim=True) * weights).sum() / (weights.sum() + 1)


def _compute_gradient_loss(error: Tensor, weights: Tensor) -> Tensor:
    """L2 on a map's error and on its gradients."""
    across = _compute_weighted_mean(error.diff(dim=3) ** 2, weights[..., 1:] * weights[..., :-1])
    down = _compute_weighted_mean(error.diff(dim=2) ** 2, weights[:, :, 1:] * weights[:, :, :-1])
    return _compute_weighted_mean(error**2, weights) + across + down


def _compute_log_error(found: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    """Invariant to each channel's scale, since only the product of albedo and shading is observed."""
    found, truth = (
        m / ((m * weights).sum((2, 3), True) / (weights.sum((2, 3), True) + 1) + 1e-6) for m in (found, truth)
    )
    return ((found + 0.15) / (truth + 0.15)).log()


def _compute_normal_error(found: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    return _compute_weighted_mean((((found - truth) ** 2).sum(1, keepdim=True) + 1e-3).sqrt(), weights)


def _compute_map_losses(parts: IntrinsicMaps, estimated_surface: Tensor, batch: Batch) -> dict[str, Tensor]:
    albedo, diffuse, specular, on_object = batch["true_maps"].permute(0, 3, 1, 2).split([3, 3, 3, 1], 1)
    normals, relief, inside = batch["true_surface"].permute(0, 3, 1, 2).split([3, 1, 1], 1)
    weights = inside**2 * (0.3 + on_object)
    specular = specular / NormalizedCrop.from_pixels(batch["image"]).mean[..., None, None]
    estimated_surface = estimated_surface.permute(0, 3, 1, 2)
    return {
        "albedo": 1.5 * _compute_gradient_loss(_compute_log_error(parts.albedo, albedo, weights), weights),
        "diffuse": 3 * _compute_weighted_mean(_compute_log_error(parts.diffuse, diffuse, weights) ** 2, weights),
        "specular": 2 * _compute_gradient_loss(parts.specular.log1p() - specular.clamp(0, 10).log1p(), weights),
        "normals": 2 * _compute_normal_error(parts.normals, normals, weights),
        "objectness": 2 * functional.binary_cross_entropy_with_logits(parts.objectness, on_object * inside),
        "depth": 2 * _compute_normal_error(estimated_surface[:, :3], normals, weights)
        + 3 * _compute_gradient_loss(estimated_surface[:, 3:4] - relief, weights)
        + functional.binary_cross_entropy(estimated_surface[:, 4:], inside.clamp(0, 1)),
    }


def compute_losses(network: ObjectsNet, batch: Batch) -> dict[str, Tensor]:
    out, estimated_surface = run_network(
        network, batch, lambda memory, x: _unroll_recurrence(memory, x, batch["position"])
    )
    with torch.autocast(out.key.device.type, enabled=False):
        panorama, is_up_known = out.panorama.flatten(2).mT, batch["is_up_known"]
        density = lobes.evaluate_key_density(out.first_guess, batch["keys"] @ batch["crop_to_output"])
        change = compute_render_error(panorama[1:], panorama[:-1], is_up_known[1:])
        return (
            light_losses.compute_panorama_losses(panorama, batch["panorama"], is_up_known)
            | _compute_map_losses(out.parts, estimated_surface, batch)
            | {
                "key": 0.6 * light_losses.compute_key_entropy(out.key, batch["keys"], batch["share"], 120),
                "guess": 0.3
                * (light_losses.compute_key_weight(batch["share"]) * -(density + 1e-4).log().mean(1)).mean(),
                "share": functional.binary_cross_entropy_with_logits(out.share, batch["share"]),
                "diffuse_light": compute_render_error(
                    out.diffuse_light.flatten(2).mT, batch["panorama"], is_up_known
                ).mean(),
                "temporal": 0.5 * (change * batch["steady"][1:]).mean(),
            }
        )


def compute_figures(network: ObjectsNet, batch: Batch) -> dict[str, float]:
    out = run_network(network, batch, lambda _, x: x)[0]
    with torch.autocast(out.key.device.type, enabled=False):
        degrees = light_losses.compute_key_error_deg(light_losses.find_key_direction(out.key), batch["keys"])
        rendered = compute_render_error(out.panorama.flatten(2).mT, batch["panorama"], batch["is_up_known"])
    room, estimated = ~batch["lamp"] & batch["is_up_known"], batch["view"][:, 4] > 0
    groups = {"lamp": batch["lamp"] & ~estimated, "room": room & ~estimated, "rgb": room & estimated}
    return {
        k: v
        for name, chosen in groups.items()
        for k, v in light_losses.summarize_light_errors(name, chosen, degrees, rendered, batch["share"]).items()
    }


RECIPE = Recipe(
    ObjectsNet,
    generate_samples,
    augment_batch,
    compute_losses,
    compute_figures,
    BATCH_SIZE,
    rate=3e-3,
    validation_size=800,
    group=BATCH_SIZE,
)
