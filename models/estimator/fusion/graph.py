"""The `fuse` graph: accumulates the cues' observations, detects a switch, and smooths one coarse estimate."""

import math

import torch
from torch import Tensor, nn

from ..frame.switches import MAX_AGE_S, MIN_SWITCH_INTERVAL_S
from ..geometry.panorama import upsample_panorama
from ..geometry.vectors import normalize_vectors
from ..lights.peaks import PeakFinder
from ..room.mosaic import Mosaic, downsample_mosaic
from ..tensors import Tensors, name_next_state
from .accumulator import EvidenceAccumulator
from .evidence import (
    MAX_AMBIENT_SHARE,
    Evidence,
    ShadingEvidence,
    get_shading_weight,
    get_view_count,
)
from .local_level import update_local_level
from .network import KEY_TEMPERATURE, FusedLight, compose_radiance

_DEFAULT_ALBEDO = 0.4
_MIN_SWITCH_LOG_ODDS, _SWITCH_THRESHOLD = 1.5, 0.8
"""A CUSUM test on the log odds of two keys against one. They count above the first, or above 0 if the image has
changed too, and sum to the second at a switch."""
_MIN_TIME_CONSTANT_S, _MAX_TIME_CONSTANT_S, _MAX_UNPOSED_TIME_CONSTANT_S = 0.7, 10.0, 1.5
_NOVELTY_RATE = 5.0
_MIN_PUBLISHED_CHANGE, _MIN_PUBLISHED_COSINE = 0.04, math.cos(math.radians(1))


class FuseGraph(nn.Module):
    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network, self.accumulator, self.finder = network, EvidenceAccumulator(), PeakFinder()

    def _estimate_light(self, evidence: Evidence, default_radiance: Tensor) -> tuple[FusedLight, Tensor]:
        """The light, and (N, 1) whether it has no key."""
        learned: FusedLight = self.network(evidence)
        shading = ShadingEvidence.unpack_means(evidence.hands + evidence.objects)
        has_scene, has_shading = get_view_count(evidence.scene) > 0, shading.weight > 0
        has_context = has_scene | (evidence.mosaic.coverage.amax((2, 3)) > 0)
        # The network knows only rooms. With shading alone and no pose, the lamp may be anywhere, below too.
        is_learned = (has_context | (has_shading & (evidence.is_up_known > 0)))[..., None, None]
        # Observations share many of their errors, so each adds less than the last.
        logits = (
            shading.log_key_density * torch.minimum(shading.weight, (shading.weight + 1e-9) ** 0.6)[..., None, None]
        )
        radiance = (
            upsample_panorama(shading.log_radiance, 2).exp().where(has_shading[..., None, None], default_radiance)
        )
        light = FusedLight(
            learned.log_key_density.where(is_learned, self.finder.grid.normalize_log_density(logits)),
            learned.appearance.where(is_learned, radiance),
            learned.emission.where(is_learned, 0),
        )
        is_even = ~has_scene & (shading.weight > 0.5) & (shading.key_share < MAX_AMBIENT_SHARE)
        return light, is_even | ~(has_context | has_shading)

    def _update_switch_score(self, tensors: Tensors, recent_density: Tensor) -> Tensor:
        """Only new observations count, and less while the wearer walks: light differs from place to place."""
        # Both estimates share the errors that the temperature allows for, so their comparison omits it.
        settled, recent = (density**KEY_TEMPERATURE for density in (tensors["key_density"], recent_density))
        overlap, settled_total, recent_total = map(self.finder.grid.integrate, (settled * recent, settled, recent))
        agreement = 2 * torch.pi * overlap / (settled_total * recent_total + 1e-12)
        weight = get_shading_weight(tensors["hands_observation"] + tensors["objects_observation"])
        weight = (weight + get_view_count(tensors["scene_observation"])).clamp(max=1)
        weight = weight * (tensors["settled_s"] > MIN_SWITCH_INTERVAL_S).float()
        margin = (
            _MIN_SWITCH_LOG_ODDS * (1 - tensors["image_change"])
            + tensors["walking_level"]
            + 2 * tensors["view_novelty"]
        )
        log_odds = -(agreement + 1e-3).log() - margin
        return (tensors["switch_score"] * (-tensors["fuse_elapsed_s"]).exp() + weight * log_odds).clamp_min(0)

    def forward(self, tensors: Tensors) -> dict[str, Tensor]:
        is_up_known, elapsed_s, grid = tensors["is_up_known"], tensors["fuse_elapsed_s"], self.finder.grid
        state, mosaic = self.accumulator.add_observations(tensors), Mosaic.unpack(tensors["small_mosaic"])
        default_radiance = (tensors["mean_color"] / tensors["log_gain"].exp() / _DEFAULT_ALBEDO)[..., None, None]
        evidence = self.accumulator.get_evidence(state, mosaic, is_up_known)
        both, has_no_key = self._estimate_light(evidence, default_radiance)
        density = self.finder.mask_below_horizon(both.log_key_density.exp(), is_up_known)
        density = density / (grid.integrate(density)[..., None, None] + 1e-30)
        score = self._update_switch_score(tensors, density.chunk(2)[1])
        is_switch, is_ambient_only = score > _SWITCH_THRESHOLD, has_no_key.chunk(2)[0]
        state = self.accumulator.finish_update(tensors, state, is_switch)

        # The only temporal smoothing. It slows as the estimate settles, and new directions in view speed it up.
        is_restart = (
            is_switch | (tensors["published_radiance"].amax((1, 2, 3))[:, None] <= 0) | (tensors["is_ambient_only"] > 0)
        )
        settled_s = torch.where(is_restart, 0, (tensors["settled_s"] + elapsed_s).clamp(max=MAX_AGE_S))
        max_time_constant_s = torch.where(is_up_known > 0, _MAX_TIME_CONSTANT_S, _MAX_UNPOSED_TIME_CONSTANT_S)
        time_constant_s = torch.minimum((settled_s / 4).clamp_min(_MIN_TIME_CONSTANT_S), max_time_constant_s)
        rate = torch.where(
            is_restart, 1, 1 - (-elapsed_s / time_constant_s - _NOVELTY_RATE * tensors["view_novelty"]).exp()
        )
        smoothed = {}
        for name, planes in {"key_density": density, "appearance": both.appearance, "emission": both.emission}.items():
            overall, recent = planes.chunk(2)
            smoothed[name] = torch.lerp(
                tensors[name], recent.where(is_switch[..., None, None], overall), rate[..., None, None]
            )

        previous_key = tensors["key_direction"] * (1 - is_restart.float())
        key, confidence = self.finder.find_key(
            smoothed["key_density"], self.finder.favor_directions(previous_key[:, None])
        )
        coarse = downsample_mosaic(mosaic)
        coarse = coarse._replace(coverage=coarse.coverage * state.mosaic_freshness)
        radiance = compose_radiance(FusedLight(density, smoothed["appearance"], smoothed["emission"]), coarse)
        change, total = (
            grid.integrate(p).sum(1, keepdim=True) for p in ((radiance - tensors["published_radiance"]).abs(), radiance)
        )
        has_moved = (normalize_vectors(tensors["published_key"]) * key).sum(1, keepdim=True) < _MIN_PUBLISHED_COSINE
        is_published = is_restart | is_ambient_only | has_moved | (change > _MIN_PUBLISHED_CHANGE * total)
        is_counted = is_switch & ((tensors["switch_age_s"] > MIN_SWITCH_INTERVAL_S) | (tensors["switch_count"] == 0))
        has_hands = get_shading_weight(state.hands_recent) > 0
        published = radiance.where(is_published[..., None, None], tensors["published_radiance"])
        return (
            update_local_level(tensors, published, state.scene_recent, grid)
            | name_next_state(
                **state._asdict(),
                **smoothed,
                **{f"{cue}_observation": 0 * tensors[f"{cue}_observation"] for cue in ("scene", "hands", "objects")},
                key_direction=key,
                key_confidence=confidence * (1 - is_ambient_only.float()),
                is_ambient_only=is_ambient_only.float(),
                switch_score=score * (1 - is_switch.float()),
                switch_count=tensors["switch_count"] + is_counted.float(),
                switch_age_s=torch.where(is_counted, 0, tensors["switch_age_s"]),
                settled_s=settled_s,
                update_rate=torch.where(is_restart, 1, 1 - (-_NOVELTY_RATE * tensors["view_novelty"]).exp()),
                view_novelty=0 * tensors["view_novelty"],
                published_radiance=published,
                published_key=key.where(is_published, tensors["published_key"]),
                lit_position=tensors["camera_position"]
                + tensors["hands_offset_m"].where(has_hands, tensors["objects_offset_m"]),
            )
            | {"run_compose": is_published.float()}
        )
