"""What the scene recipe and the ablation share: labels, mosaics, cue dropout, losses and figures."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from models.estimator.fusion.evidence import Evidence
from models.estimator.fusion.network import FusedLight, compose_radiance
from models.estimator.geometry.color import compute_log_chroma, compute_luminance
from models.estimator.geometry.panorama import FINE_HEIGHT, LIGHT_HEIGHT
from models.estimator.room.mosaic import Mosaic, downsample_mosaic, merge_mosaics, project_frame
from models.training import light_losses
from models.training.light_losses import get_grid, get_peak_finder
from models.training.replay_buffer import Batch
from models.training.synth.foreground import FRAME_COUNT
from models.training.synth.sequences import OVERSAMPLING, TRUTH_HEIGHT, Sequences
from models.training.synth.simulator import SequenceSimulator
from roomlight.evaluation.errors import LightErrors, compute_key_labels, compute_render_error, measure_errors

VALIDATION_GROUPS = ("sweep", "turn", "table", "unposed")
_UNPOSED_FRACTION = 0.18
_GAIN_NOISE = 0.08
"""The exposure meter's error, in nats."""


class LabeledSequences(NamedTuple):
    sequences: Sequences
    thumbnails: Tensor
    thumbnail_masks: Tensor
    labels: Batch
    """One row for each sequence."""


def label_sequences(sequences: Sequences, group: str | None) -> LabeledSequences:
    """Where up is unknown, the first frame's axes become the world's. In training (no `group`), gains are noisy."""
    count, device = len(sequences.truth), sequences.truth.device
    grid, truth_grid = get_grid(LIGHT_HEIGHT, device), get_grid(TRUTH_HEIGHT, device)
    is_up_known = torch.full((count,), group != "unposed", device=device)
    if group is None:
        is_up_known = torch.rand(count, device=device) > _UNPOSED_FRACTION
        noise = _GAIN_NOISE * (
            torch.randn_like(sequences.log_gain[:, :1]) + 0.15 * torch.randn_like(sequences.log_gain)
        )
        noise.view(count, -1, 3)[:, 0] = 0
        sequences = sequences._replace(log_gain=sequences.log_gain + noise)
    rotations = sequences.camera_to_world.view(count, -1, 3, 3)
    old_to_new = torch.eye(3, device=device).where(is_up_known[:, None, None], rotations[:, 0].mT)
    key_strength, key_share = compute_key_labels(truth_grid.downsample(sequences.truth, LIGHT_HEIGHT).flatten(2).mT)
    labels = {
        "truth": truth_grid.downsample(truth_grid.rotate(sequences.truth, old_to_new), LIGHT_HEIGHT),
        "key_strength": grid.rotate(grid.unflatten_texels(key_strength[..., None]), old_to_new),
        "key_share": key_share,
        "is_up_known": is_up_known,
        "group": torch.full((count,), VALIDATION_GROUPS.index(group) if group else -1, device=device),
    }
    thumbnails, masks = (
        functional.avg_pool2d(planes, OVERSAMPLING) for planes in (sequences.srgb, sequences.hand_mask)
    )
    rotated = sequences._replace(camera_to_world=(old_to_new[:, None] @ rotations).flatten(0, 1))
    return LabeledSequences(rotated, thumbnails, masks, labels)


def simulate_validation_groups(
    simulator: SequenceSimulator, size: int, turn_length: int
) -> Iterator[tuple[Sequences, str]]:
    """About `size` sequences in held-out real rooms, a few at a time."""
    count = min(max(1, size // 6), len(simulator.real.validation))
    for _ in range(max(1, size // (6 * count))):
        yield simulator.simulate_held_out_rooms(3 * count, FRAME_COUNT, 170), "sweep"
        yield simulator.simulate_held_out_rooms(count, turn_length, 360), "turn"
        yield simulator.simulate_held_out_foregrounds(count), "table"
        yield simulator.simulate_held_out_rooms(count, FRAME_COUNT, 170), "unposed"


def build_mosaics(labeled: LabeledSequences, frame_counts: Tensor) -> Tensor:
    """(N, K, C, 64, 128) packed mosaics of each sequence's first frame_counts (N, K) frames."""
    sequences, count = labeled.sequences, len(frame_counts)
    fields = (
        labeled.thumbnails,
        labeled.thumbnail_masks,
        sequences.intrinsics,
        sequences.camera_to_world,
        sequences.log_gain,
    )
    frames = zip(*(field.unflatten(0, (count, -1)).unbind(1) for field in fields), strict=True)
    mosaic, history = None, []
    for srgb, hand_mask, intrinsics, camera_to_world, log_gain in frames:
        grid = get_grid(FINE_HEIGHT, srgb.device)
        projected = project_frame(srgb, hand_mask, intrinsics, camera_to_world, log_gain, grid)
        mosaic = merge_mosaics(mosaic or Mosaic(*map(torch.zeros_like, projected)), projected)
        history.append(downsample_mosaic(mosaic).pack().half())
    return torch.stack(history, 1)[torch.arange(count, device=frame_counts.device)[:, None], frame_counts - 1]


def select_cues(evidence: Evidence, is_kept: Tensor) -> Evidence:
    """is_kept is (N, 4): the scene, room, hands and objects cues."""
    scene, room, hands, objects = is_kept.float().split(1, 1)
    mosaic = Mosaic.unpack(evidence.mosaic.pack() * room[..., None, None])
    return Evidence(
        evidence.scene * scene[..., None, None],
        mosaic,
        evidence.hands * hands,
        evidence.objects * objects,
        evidence.is_up_known,
    )


def _compute_log_irradiance(panorama: Tensor) -> Tensor:
    """(N, 3, 32), for 32 normals of which the first 8 face nearly up."""
    grid = get_grid(panorama.shape[2], panorama.device)
    cosines = (grid.directions @ get_grid(4, panorama.device).directions.T).clamp_min(0)
    return ((panorama * grid.solid_angles).flatten(2) @ cosines + 1e-8).log()


def compute_light_losses(key_logits: Tensor, radiance: Tensor, labels: Batch) -> dict[str, Tensor]:
    """The predictions have LIGHT_HEIGHT rows or fewer."""
    grid, height = get_grid(radiance.shape[2], radiance.device), radiance.shape[2]
    truth, target = (
        get_grid(LIGHT_HEIGHT, radiance.device).downsample(planes, height)
        for planes in (labels["truth"], labels["key_strength"] ** 8)
    )

    def compute_cross_entropy(logits: Tensor, density: Tensor) -> Tensor:
        return -grid.integrate(density * grid.normalize_log_density(logits))[:, 0] / (
            grid.integrate(density)[:, 0] + 1e-20
        )

    difference = _compute_log_irradiance(radiance) - _compute_log_irradiance(truth)
    level, color = (
        error.abs().mean((1, 2)) + error[..., :8].abs().mean((1, 2))
        for error in (difference, compute_log_chroma(difference))
    )
    terms = {
        "key": 0.8 * light_losses.compute_key_weight(labels["key_share"]) * compute_cross_entropy(key_logits, target),
        "power": 0.4 * compute_cross_entropy((compute_luminance(radiance) + 1e-9).log(), compute_luminance(truth)),
        "level": level,
        "color": 3 * color,
        "render": 3 * compute_render_error(radiance.flatten(2).mT, truth.flatten(2).mT, labels["is_up_known"]),
    }
    return {name: term.mean() for name, term in terms.items()}


def compute_fused_losses(light: FusedLight, evidence: Evidence, labels: Batch) -> dict[str, Tensor]:
    mosaic, truth = downsample_mosaic(evidence.mosaic), labels["truth"]
    surfaces = torch.minimum(truth, 3 * truth.mean((1, 2, 3), keepdim=True)) + 0.003
    error = (light.appearance + 0.003).log() - surfaces.log()
    error = error.abs() + compute_log_chroma(error).abs()
    appearance = (error * (1.1 - mosaic.coverage)).mean((1, 2, 3))
    terms = compute_light_losses(light.log_key_density, compose_radiance(light, mosaic), labels)
    return terms | {"appearance": 0.5 * appearance.mean()}


def measure_batch_errors(key: Tensor, radiance: Tensor, labels: Batch) -> LightErrors:
    """`key` is (N, 3) and `radiance` has LIGHT_HEIGHT rows."""
    key_labels = labels["key_strength"].flatten(1), labels["key_share"]
    return measure_errors(key, radiance.flatten(2).mT, labels["truth"].flatten(2).mT, key_labels, labels["is_up_known"])


def summarize_errors(light: FusedLight, evidence: Evidence, labels: Batch) -> dict[str, float]:
    """Figures for each of VALIDATION_GROUPS, after one frame and after all."""
    group, frame_count = labels["group"], labels["frame_count"]
    with torch.autocast(group.device.type, enabled=False):
        finder = get_peak_finder(group.device)
        key, confidence = finder.find_key(finder.mask_below_horizon(light.log_key_density.exp(), evidence.is_up_known))
        errors = measure_batch_errors(key, compose_radiance(light, downsample_mosaic(evidence.mosaic)), labels)
    is_right = (errors.key_deg < 25).float().where(errors.key_deg.isfinite(), torch.nan)
    columns, figures = errors._asdict() | {"overconfidence": confidence[:, 0] - is_right}, {}
    for (index, name), is_single in product(enumerate(VALIDATION_GROUPS), (True, False)):
        if (is_selected := (group == index) & ((frame_count == 1) == is_single)).any():
            prefix = f"{name}_first" if is_single else name
            figures[f"{prefix}.key_median_deg"] = errors.key_deg[is_selected].nanmedian().item()
            figures |= {
                f"{prefix}.{column}": values[is_selected].nanmean().item() for column, values in columns.items()
            }
    return figures
