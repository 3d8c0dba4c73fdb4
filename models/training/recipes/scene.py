"""The scene cue's decoder and fusion, trained together on what the frozen encoder and the shipped cues observe."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional

from models.estimator.fusion.evidence import Evidence, ShadingEvidence, pack_scene_sums
from models.estimator.fusion.network import FusionNetwork
from models.estimator.room.mosaic import Mosaic
from models.estimator.scene.encoder import EncodedFrame
from models.estimator.scene.network import SceneFeatures, SceneNetwork
from models.training import fused_light
from models.training.observations import SampleMaker
from models.training.replay_buffer import Batch
from models.training.simulation_feed import Simulation, SimulationFeed
from models.training.synth.foreground import FRAME_COUNT
from models.training.synth.sequences import OVERSAMPLING
from models.training.trainer import Recipe

_LABELS = ("truth", "key_strength", "key_share", "is_up_known", "group")
_TOKEN_DROPOUT = 0.15


@cache
def _get_cue_selections(device: torch.device) -> Tensor:
    """Equally likely selections of the scene, room, hands and objects cues."""
    return torch.tensor(
        [[1, 1, 1, 1]] * 36
        + [[1, 1, 0, 1], [1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 1], [1, 0, 0, 0]]
        + [[0, 1, 1, 1], [0, 1, 1, 1], [0, 1, 0, 0], [0, 0, 1, 1]]
        + [[0, 0, 1, 0], [0, 0, 0, 1]] * 2,
        device=device,
    )


def augment_batch(batch: Batch) -> Batch:
    """Adds each prefix's selection of cues, and drops channels of the tokens."""
    tokens = batch["tokens"].float()
    keep = functional.dropout(torch.ones_like(tokens[:, :, :1]), _TOKEN_DROPOUT)
    selections = _get_cue_selections(tokens.device)
    indices = torch.randint(len(selections), (batch["frame_counts"].numel(),), device=tokens.device)
    return batch | {"tokens": tokens * keep, "is_kept": selections[indices]}


def _vary_weights(weights: Tensor, max_scale: float) -> Tensor:
    """A live view is observed unevenly and repeatedly."""
    is_varied = torch.rand_like(weights[..., :1]) < 0.4
    return weights * (max_scale ** torch.rand_like(weights[..., :1]) * (1.3 - torch.rand_like(weights))).where(
        is_varied, 1
    )


def compute_evidence(scene: nn.Module, batch: Batch) -> tuple[SceneFeatures, Evidence]:
    """The features of each frame, and the evidence of each prefix of each sequence."""
    frame = EncodedFrame(*(batch[name].flatten(0, 1).float() for name in EncodedFrame._fields))
    intrinsics, camera_to_world, log_gain = (
        batch[name].flatten(0, 1) for name in ("intrinsics", "camera_to_world", "log_gain")
    )
    is_up_known, frame_counts = batch["is_up_known"].float()[:, None], batch["frame_counts"]
    features = scene(frame, intrinsics, camera_to_world, is_up_known.repeat_interleave(FRAME_COUNT, 0))
    weights = (torch.arange(FRAME_COUNT, device=log_gain.device) < frame_counts[..., None]).float()

    def sum_prefixes(terms: Tensor, max_scale: float) -> Tensor:
        varied = _vary_weights(weights, max_scale) if scene.training else weights
        return torch.einsum("nkt,nt...->nk...", varied, terms).flatten(0, 1)

    with torch.autocast(log_gain.device.type, enabled=False):
        return features, Evidence(
            sum_prefixes(pack_scene_sums(features, log_gain).unflatten(0, (-1, FRAME_COUNT)), 3),
            Mosaic.unpack(batch["mosaics"].flatten(0, 1).float()),
            sum_prefixes(batch["hands"], 5),
            sum_prefixes(batch["objects"], 5),
            is_up_known.repeat_interleave(frame_counts.shape[1], 0),
        )


def _repeat_labels(batch: Batch, count: int) -> Batch:
    return {name: batch[name].repeat_interleave(count, 0) for name in _LABELS}


def get_prefix_labels(batch: Batch) -> Batch:
    """One row for each row of `compute_evidence`'s evidence."""
    return _repeat_labels(batch, batch["frame_counts"].shape[1]) | {"frame_count": batch["frame_counts"].flatten()}


def _mirror_half(evidence: Evidence, labels: Batch) -> tuple[Evidence, Batch]:
    """Mirrors a random half of the rows. Fusion's inputs allow this augmentation, and the encoder's tokens do not."""
    is_mirrored = (torch.rand_like(evidence.is_up_known) < 0.5)[..., None, None]

    def mirror(planes: Tensor) -> Tensor:
        return planes.flip(3).where(is_mirrored, planes)

    def mirror_shading(sums: Tensor) -> Tensor:
        key, radiance, *rest = ShadingEvidence.unpack_means(sums)
        return ShadingEvidence(mirror(key), mirror(radiance), *rest).pack_sums()

    mirrored = Evidence(
        mirror(evidence.scene),
        Mosaic(*map(mirror, evidence.mosaic)),
        mirror_shading(evidence.hands),
        mirror_shading(evidence.objects),
        evidence.is_up_known,
    )
    return mirrored, labels | {name: mirror(labels[name]) for name in ("truth", "key_strength")}


def compute_losses(networks: nn.ModuleDict, batch: Batch) -> dict[str, Tensor]:
    features, evidence = compute_evidence(networks["scene"], batch)
    evidence, labels = _mirror_half(evidence, get_prefix_labels(batch))
    is_kept, has_hands = batch["is_kept"], evidence.hands.any(1, keepdim=True)
    is_empty = (is_kept.sum(1, keepdim=True) == is_kept[:, 2:3]) & ~has_hands
    evidence = fused_light.select_cues(evidence, is_kept.where(~is_empty, 1))
    light = networks["fusion"](evidence)
    with torch.autocast(has_hands.device.type, enabled=False):
        log_radiance = features.log_radiance - batch["true_log_gain"].flatten(0, 1)[..., None, None]
        radiance = log_radiance.clamp(-15, 12).exp()
        frame = fused_light.compute_light_losses(features.key_logits, radiance, _repeat_labels(batch, FRAME_COUNT))
        fused = fused_light.compute_fused_losses(light, evidence, labels)
    return fused | {"frame": torch.stack(list(frame.values())).sum()}


def compute_figures(networks: nn.ModuleDict, batch: Batch) -> dict[str, float]:
    _, evidence = compute_evidence(networks["scene"], batch)
    return fused_light.summarize_errors(networks["fusion"](evidence), evidence, get_prefix_labels(batch))


RECIPE = Recipe(
    lambda: nn.ModuleDict({"scene": SceneNetwork(), "fusion": FusionNetwork()}),
    Simulation(SampleMaker, OVERSAMPLING, real_fraction=0.1, max_reuse=4, memory_fraction=0.4),
    augment_batch,
    compute_losses,
    compute_figures,
    batch_size=8,
    rate=1.2e-3,
    validation_size=192,
    feed=SimulationFeed,
)
