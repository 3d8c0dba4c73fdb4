"""Decides which graphs run on a frame. It goes by the frames' own clock, so a replay gives the same result."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from roomlight import sphere

from ..objects.crops import Target
from ..tensors import VISIT_DIRECTION_COUNT, Tensors, name_next_state
from .switches import MAX_AGE_S

_PERIODS_S = {"hands": (0.6, 0.2), "objects": (2.0, 0.45), "scene": (5.0, 1.5), "fuse": (0.6, 0.2)}
"""For a familiar view under steady light, and for one that is changing."""
_CONVERGENCE_S, _MAX_IDLE_SCALE = 10.0, 4.0
"""The idle periods grow by this factor as the estimate converges. A change in the image ends them at once."""
_URGENT_SCENE_PERIOD_S = 0.25
_FAMILIAR_S = 60.0
_SLOW_FRAME_S, _FAST_FRAME_S = 0.2, 0.06
"""With slower frames than the first and no CPU budget, every cue runs on each. With faster than the second, one pass
runs on each."""
_STEADY_RESIDUAL, _CHANGING_RESIDUAL = 0.06, 0.16
_ACTIVITY_TIME_CONSTANT_S = 1.0
_MAX_FRAME_INTERVAL_S = 10.0
"""Bounds the CPU debt, so that one stalled frame cannot suspend the estimate for long."""


def _update_cpu_debt(tensors: Tensors) -> dict[str, Tensor]:
    """A leaky bucket. `cpu_time_s` is the previous frame's cost, and a `cpu_budget` of 0 means no limit.

    The host delays the next frame until the debt is repaid. That lowers every rate, the matte's included.
    """
    budget = tensors["cpu_budget"]
    debt_s = (tensors["cpu_debt_s"] - budget * tensors["elapsed_s"]).clamp_min(0) + tensors["cpu_time_s"]
    debt_s = torch.minimum(debt_s, budget * _MAX_FRAME_INTERVAL_S)
    return name_next_state(cpu_debt_s=debt_s) | {"frame_interval_s": debt_s / budget.clamp_min(1e-9)}


class Scheduler(nn.Module):
    visit_directions: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer(
            "visit_directions", torch.tensor(sphere.get_lattice(VISIT_DIRECTION_COUNT)), persistent=False
        )

    def forward(
        self, tensors: Tensors, residual: Tensor, is_visible: Tensor, has_hands: Tensor, is_switch: Tensor
    ) -> dict[str, Tensor]:
        """The `run_` flags and the next state. The arguments are (N, 1), and all but `residual` are bool."""
        elapsed_s, is_first = tensors["elapsed_s"], tensors["has_started"] <= 0
        is_slow = is_first | ((elapsed_s >= _SLOW_FRAME_S) & (tensors["cpu_budget"] <= 0))
        has_spare_time = is_first | (elapsed_s >= _FAST_FRAME_S)
        cosines = -tensors["camera_to_world"][:, :, 2] @ self.visit_directions.T
        is_nearest = (cosines >= cosines.amax(1, keepdim=True)).float()
        recency = (tensors["scene_recency"] - elapsed_s / _FAMILIAR_S).clamp_min(0)
        is_new_view = (recency * is_nearest).amax(1, keepdim=True) <= 0
        is_urgent = is_switch | (tensors["switch_score"] > 0.2) | (tensors["settled_s"] < 0.6)
        decay = (-elapsed_s / _ACTIVITY_TIME_CONSTANT_S).exp()
        change = ((residual - _STEADY_RESIDUAL) / (_CHANGING_RESIDUAL - _STEADY_RESIDUAL)).clamp(0, 1)
        activity = torch.maximum(tensors["activity"] * decay, change)
        activity = torch.maximum(activity, (is_new_view | is_urgent).float())

        ages = {name: (tensors[f"{name}_age_s"] + elapsed_s).clamp(max=MAX_AGE_S) for name in _PERIODS_S}
        idle_scale = _MAX_IDLE_SCALE ** (tensors["settled_s"] / _CONVERGENCE_S).clamp(max=1)
        periods = {
            name: active * (idle * idle_scale / active) ** (1 - activity) for name, (idle, active) in _PERIODS_S.items()
        }
        is_sudden = change - tensors["activity"] > 0.5
        periods["scene"] = periods["scene"].where(
            ~(is_new_view | is_urgent | is_sudden | is_switch), _URGENT_SCENE_PERIOD_S
        )
        lateness = {name: (ages[name] / periods[name] + 1e-3).where(~is_slow, 2) for name in _PERIODS_S}
        is_continuing = {
            "hands": tensors["hands_slot"] > 0,
            "objects": Target.unpack(tensors["objects_target"]).slope > 0,
        }
        is_allowed = {
            "hands": (tensors["use_hands"] > 0) & has_hands & (is_visible | is_first),
            "objects": (tensors["use_objects"] > 0) & is_visible,
            "scene": (tensors["use_scene"] > tensors["is_scene_busy"]) & is_visible,
            "fuse": is_visible | is_first,
        }
        priorities = {name: lateness[name] * is_allowed[name].float() for name in _PERIODS_S}
        priorities |= {
            name: priorities[name].where(~flag, 1.3 * is_allowed[name].float()) for name, flag in is_continuing.items()
        }

        # The scene cue runs on a thread of its own, so it does not compete with the rest.
        competing = ("hands", "objects", "fuse")
        stacked = torch.cat([priorities[name] for name in competing], 1)
        is_chosen = functional.one_hot(stacked.argmax(1), len(competing)).bool() | has_spare_time
        runs = dict(zip(competing, (is_chosen & (stacked >= 1)).split(1, 1), strict=True)) | {
            "scene": priorities["scene"] >= 1
        }
        runs["fuse"] = runs["fuse"] | (tensors["needs_fusion"] > 0)
        starts = runs | {name: runs[name] & ~flag for name, flag in is_continuing.items()}
        return (
            {f"run_{name}": flag.float() for name, flag in runs.items()}
            | {
                "run_room": (runs["fuse"] & is_visible).float() * tensors["use_room"],
                "waits_for_scene": is_slow.float(),
            }
            | _update_cpu_debt(tensors)
            | name_next_state(**{f"{name}_age_s": age * (1 - starts[name].float()) for name, age in ages.items()})
            | name_next_state(
                activity=activity,
                image_change=torch.maximum(tensors["image_change"] * decay, change),
                needs_fusion=0 * tensors["needs_fusion"],
                has_spare_time=has_spare_time.float(),
                scene_recency=torch.maximum(recency, is_nearest * runs["scene"].float()),
                hands_weight=(2 * ages["hands"] + is_first.float())
                .clamp(max=1)
                .where(starts["hands"], tensors["hands_weight"]),
                objects_elapsed_s=ages["objects"].where(starts["objects"], tensors["objects_elapsed_s"]),
                fuse_elapsed_s=ages["fuse"],
            )
        )
