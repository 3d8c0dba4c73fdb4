"""What each cue earns in held-out real rooms and at rendered tables, beside two baselines."""

from collections.abc import Iterator
from pathlib import Path

import torch
from torch import Tensor

from models.estimator.fusion.network import compose_radiance
from models.estimator.room.mosaic import Mosaic, downsample_mosaic
from models.training import fused_light
from models.training.export import load_recipe_weights
from models.training.light_losses import get_grid, get_peak_finder
from models.training.observations import SampleMaker
from models.training.recipes.scene import compute_evidence, get_prefix_labels
from models.training.replay_buffer import Batch
from models.training.synth.sequences import OVERSAMPLING
from models.training.synth.simulator import SequenceSimulator
from roomlight.bundled import WEIGHTS
from roomlight.evaluation.baselines import compute_baselines
from roomlight.evaluation.errors import LightErrors

_CUES = ("scene", "room", "hands", "objects")
_SELECTIONS = {
    "all cues": _CUES,
    **{f"without {cue}": tuple(other for other in _CUES if other != cue) for cue in _CUES},
    **{f"{cue} alone": (cue,) for cue in _CUES},
}
_SITUATIONS = {
    "real rooms, one frame": ("sweep", True),
    "real rooms, after a look around": ("sweep", False),
    "real rooms, after a full turn": ("turn", False),
    "rendered tables, after a look around": ("table", False),
}


def _format_row(name: str, errors: LightErrors) -> str:
    key_deg = errors.key_deg[errors.key_deg.isfinite()]
    standard_error = key_deg.std(correction=0) / len(key_deg) ** 0.5
    means = f"{errors.render.mean():.2f} | {errors.stops.mean():.2f} | {errors.color_deg.mean():.1f}"
    return f"| {name} | {key_deg.nanmedian():.1f} | {key_deg.mean():.1f} ± {standard_error:.1f} | {means} |"


def _measure_baselines(mosaic: Mosaic, labels: Batch) -> dict[str, LightErrors]:
    grid = get_grid(mosaic.coverage.shape[2], mosaic.coverage.device)
    baselines = compute_baselines(mosaic.log_radiance.exp().flatten(2).mT, mosaic.coverage.flatten(2).mT)
    return {
        name: fused_light.measure_batch_errors(key, grid.unflatten_texels(panorama), labels)
        for name, (key, panorama) in baselines.items()
    }


def _describe_calibration(confidence: Tensor, key_deg: Tensor) -> Iterator[str]:
    yield "| real rooms, by confidence | mean confidence | within 25° | key: mean |\n|---|---|---|---|"
    has_key = key_deg.isfinite()
    confidence, order = confidence[has_key].sort()
    thirds = zip(confidence.tensor_split(3), key_deg[has_key][order].tensor_split(3), strict=True)
    for name, (stated, errors) in zip(("lowest", "middle", "highest"), thirds, strict=True):
        yield f"| {name} third | {stated.mean():.2f} | {(errors < 25).float().mean():.2f} | {errors.mean():.1f} |"


def make_ablation_batch(assets_path: Path, sequence_count: int) -> Batch:
    simulator = SequenceSimulator(assets_path, 0, OVERSAMPLING, real_fraction=1)
    simulator.start(torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    torch.manual_seed(0)
    return SampleMaker(simulator).make_validation_batch(sequence_count)


@torch.no_grad()
def report_ablation(batch: Batch) -> Iterator[str]:
    """Markdown tables."""
    device = batch["truth"].device
    networks, finder = load_recipe_weights("scene", WEIGHTS).eval().to(device), get_peak_finder(device)
    evidence, labels = compute_evidence(networks.get_submodule("scene"), batch)[1], get_prefix_labels(batch)
    rows, confidences = {}, {}
    for name, cues in _SELECTIONS.items():
        selected = fused_light.select_cues(evidence, torch.tensor([[cue in cues for cue in _CUES]], device=device))
        light = networks.get_submodule("fusion")(selected)
        key, confidences[name] = finder.find_key(
            finder.mask_below_horizon(light.log_key_density.exp(), evidence.is_up_known)
        )
        rows[name] = fused_light.measure_batch_errors(
            key, compose_radiance(light, downsample_mosaic(selected.mosaic)), labels
        )
    rows |= _measure_baselines(downsample_mosaic(evidence.mosaic), labels)
    is_table = labels["group"] == fused_light.VALIDATION_GROUPS.index("table")
    for title, (group, is_single) in _SITUATIONS.items():
        is_selected = (labels["group"] == fused_light.VALIDATION_GROUPS.index(group)) & (
            (labels["frame_count"] == 1) == is_single
        )
        yield f"| {title} | key: median | key: mean | render error | stops | colour |\n{'|---' * 6}|"
        for name, errors in rows.items():
            if group == "table" or "hands" not in name:  # The real rooms have no hands in them.
                yield _format_row(name, LightErrors(*(column[is_selected] for column in errors)))
        yield ""
    yield from _describe_calibration(confidences["all cues"][~is_table, 0], rows["all cues"].key_deg[~is_table])
