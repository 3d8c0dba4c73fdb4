"""The arms' distance from their silhouette, learned from rasterised arms."""

from collections.abc import Iterator

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from models.estimator.matte.distance import MIN_DISTANCE_M, ArmDistanceNetwork
from models.training.assets import Assets
from models.training.feed import Sample
from models.training.replay_buffer import Batch
from models.training.synth import arms, trace
from models.training.synth.mesh import Mesh, Part, join_meshes
from models.training.synth.rendered_arms import ARM_DISTRIBUTION
from models.training.synth.sampling import Rng, make_rotation, sample_log_uniform
from models.training.trainer import Recipe
from roomlight.camera import Intrinsics
from roomlight.host.resampling import normalize_intrinsics
from roomlight.host.sizes import COVERAGE_HEIGHT, COVERAGE_WIDTH

_WIDTH, _HEIGHT = 2 * COVERAGE_WIDTH, 2 * COVERAGE_HEIGHT
_VIEWS_PER_POSE = 4
_MIN_PIXEL_COUNT = 12
_QUANTILE = 0.35
"""Below the median: an arm drawn too far away disappears into a virtual table, and one drawn too near does not."""


def _sample_intrinsics(rng: Rng) -> Intrinsics:
    fx = _WIDTH * sample_log_uniform(rng, 0.28, 1.1)
    return Intrinsics(_WIDTH, _HEIGHT, fx, fx * sample_log_uniform(rng, 0.7, 1.4), _WIDTH / 2, _HEIGHT / 2)


def _rasterize_sample(scene: Mesh, intrinsics: Intrinsics) -> Sample:
    faces, _, depth_m = trace.rasterize_mesh(scene, intrinsics, np.eye(4))
    mask = ((faces >= 0) & (scene.parts[faces] <= Part.BAND)).astype(np.float32)
    log_depth = np.log(np.where(mask > 0, depth_m, 1))
    coverage, total = (cv2.resize(plane, (COVERAGE_WIDTH, COVERAGE_HEIGHT)) for plane in (mask, log_depth))
    # A patch's vertices lie outside the arm too, so the labels are extended by normalised convolution.
    weights, extended = (cv2.GaussianBlur(plane, (0, 0), 2) for plane in (coverage, total))
    return {
        "coverage": coverage[None],
        "intrinsics": np.array(normalize_intrinsics(intrinsics), np.float32),
        "log_distance": ((total + 0.1 * extended) / (coverage + 0.1 * weights + 1e-9))[None],
        "weights": (coverage + 0.2 * (weights > 0.02).astype(np.float32))[None],
    }


def generate_samples(rng: Rng, assets: Assets, for_validation: bool) -> Iterator[Sample]:
    while True:
        posed_arms = arms.sample_posed_arms(rng, assets, _sample_intrinsics(rng), ARM_DISTRIBUTION)
        scene = join_meshes([mesh for arm in posed_arms for mesh in arm.meshes])
        for _ in range(1 if for_validation else _VIEWS_PER_POSE):
            sample = _rasterize_sample(
                scene.apply_transform(make_rotation(*rng.normal(0, 0.15, 3))), _sample_intrinsics(rng)
            )
            on_arms = sample["log_distance"][sample["coverage"] > 0.5]
            if len(on_arms) > _MIN_PIXEL_COUNT and on_arms.min() > np.log(MIN_DISTANCE_M):
                yield sample


def _compute_errors(network: ArmDistanceNetwork, batch: Batch) -> Tensor:
    log_distances = network(batch["coverage"], batch["intrinsics"])
    return functional.interpolate(log_distances, scale_factor=4.0, mode="bilinear") - batch["log_distance"]


def _average_over_arms(values: Tensor, weights: Tensor) -> Tensor:
    return ((values * weights).sum((1, 2, 3)) / weights.sum((1, 2, 3))).mean()


def compute_losses(network: ArmDistanceNetwork, batch: Batch) -> dict[str, Tensor]:
    errors = _compute_errors(network, batch)
    pinball = torch.maximum((1 - _QUANTILE) * errors, -_QUANTILE * errors)
    return {"pinball": 10 * _average_over_arms(pinball, batch["weights"])}


def compute_figures(network: ArmDistanceNetwork, batch: Batch) -> dict[str, float]:
    return {"log_error": _average_over_arms(_compute_errors(network, batch).abs(), batch["coverage"]).item()}


RECIPE = Recipe(
    ArmDistanceNetwork,
    generate_samples,
    lambda batch: batch,
    compute_losses,
    compute_figures,
    batch_size=32,
    rate=4e-3,
    validation_size=300,
)
