"""The loop that every recipe shares: a time budget, checkpoints, and any device or number of processes."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed, nn

from models.estimator.cuda_graph import record_cuda_graph
from models.training.feed import Feed
from models.training.muon import Muon
from models.training.replay_buffer import Batch

_REPORT_INTERVAL_S = 60
_GPU_BATCH_SCALE = 8


@dataclass(frozen=True)
class Recipe:
    network: Callable[[], nn.Module]
    samples: Any
    """What `feed` makes samples from: `Samples` for a `Feed`, or a `Simulation` for a `SimulationFeed`."""
    augment: Callable[[Batch], Batch]
    losses: Callable[..., dict[str, Tensor]]
    """(network, batch) to named terms, which are summed. Like `augment`, it must not synchronize with the device."""
    figures: Callable[..., dict[str, float]]
    """(network, batch) to validation metrics."""
    batch_size: int
    """On a CPU."""
    rate: float
    validation_size: int
    group: int = 1
    """The number of consecutive samples that are drawn together."""
    feed: Callable[..., Any] = Feed


def compute_rate_scale(progress: float) -> float:
    """Linear warm-up, a constant phase, then linear decay to 0.01."""
    return max(min(progress / 0.02, 1, (1 - progress) / 0.65), 0.01)


def _average_across_processes(tensors: list[Tensor]) -> None:
    flat = torch.cat([tensor.flatten() for tensor in tensors]) / distributed.get_world_size()
    distributed.all_reduce(flat)
    for tensor, mean in zip(tensors, flat.split([tensor.numel() for tensor in tensors]), strict=True):
        tensor.copy_(mean.view(tensor.shape))


class Learner:
    """Muon steps the inner matrices, since it needs about half the samples that AdamW does; AdamW the rest."""

    def __init__(self, network: nn.Module, device: torch.device) -> None:
        self.network, self._device = network.to(device, memory_format=torch.channels_last), device  # type: ignore[call-overload]
        for name, layer in network.named_modules():
            if isinstance(layer, nn.Conv2d) and layer.groups > 1 and "encoder" in name and device.type == "cpu":
                layer.requires_grad_(False)  # Pretrained, and their gradients would take 40 % of each step.
        inner, others = list[Tensor](), list[Tensor]()
        for parameter in network.parameters():
            is_inner = parameter.ndim > 1 and min(len(parameter), parameter[0].numel()) >= 16
            (inner if is_inner else others).append(parameter)
        self._rate = torch.zeros((), device=device)
        adam = torch.optim.AdamW(
            others, self._rate, (0.9, 0.99), weight_decay=0, fused=True, capturable=self._rate.is_cuda
        )
        self._optimizers = [Muon(inner, self._rate), adam]

    def set_rate(self, rate: float) -> None:
        """In place, so that a recorded step sees it."""
        self._rate.fill_(rate)

    def get_state(self) -> dict:
        return {"network": self.network.state_dict(), "optimizers": [o.state_dict()["state"] for o in self._optimizers]}

    def load_state(self, saved: dict) -> None:
        self.network.load_state_dict(saved["network"])
        for optimizer, state in zip(self._optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            optimizer.param_groups[0]["lr"] = self._rate  # Loading replaces it with a copy.

    def enable_autocast(self) -> torch.autocast:
        """bf16, where the device has it."""
        fast = self._device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        return torch.autocast(self._device.type, torch.bfloat16, fast, cache_enabled=False)

    def get_gradients(self) -> list[Tensor]:
        return [p.grad for p in self.network.parameters() if p.grad is not None]

    def compute_gradients(self, recipe: Recipe, batch: Batch) -> tuple[list[str], Tensor]:
        """Returns the names and the values of the loss terms."""
        batch = recipe.augment(batch)
        with self.enable_autocast():
            losses = recipe.losses(self.network, batch)
        self.network.zero_grad(set_to_none=False)
        (terms := torch.stack(list(losses.values()))).sum().backward()
        return list(losses), terms.detach()

    def update_weights(self) -> None:
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        for gradient in self.get_gradients():
            gradient.nan_to_num_(0, 0, 0)
        for optimizer in self._optimizers:
            optimizer.step()


def train_network(
    recipe: Recipe, network: nn.Module, assets: Path, checkpoint: Path, minutes: float, workers: int, validate: int
) -> None:
    """Trains until `minutes` have been spent in all, counting those in the checkpoint."""
    torch.set_flush_denormal(True)
    torch.backends.cudnn.benchmark = True
    rank, shared = int(os.environ.get("RANK", 0)), "RANK" in os.environ
    saved = torch.load(checkpoint, "cpu") if checkpoint.exists() else {}
    spent_s, seen, made = (saved.get(name, 0) for name in ("spent_s", "seen", "made"))
    # Workers start first: they are slow to warm up, and must not inherit a GPU.
    feed = recipe.feed(recipe.samples, assets, [rank, time.time_ns()], recipe.batch_size, workers)
    if gpu := torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
    device, size = torch.device("cuda" if gpu else "cpu"), recipe.batch_size * (_GPU_BATCH_SCALE if gpu else 1)
    learner = Learner(network, device)
    if saved:
        learner.load_state(saved)
    if shared:
        distributed.init_process_group("nccl" if gpu else "gloo")
        for tensor in network.state_dict().values():
            distributed.broadcast(tensor, 0)
    feed.start(device)
    held_out = feed.make_validation_batch(validate)
    network.train()
    compute_gradients = record_cuda_graph(
        lambda: learner.compute_gradients(recipe, feed.draw(size, recipe.group)), device
    )
    update, names, history = record_cuda_graph(learner.update_weights, device), list[str](), list[Tensor]()

    def report_progress() -> None:
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        state = learner.get_state() | {"spent_s": spent_s, "seen": seen, "made": made}
        torch.save(state, partial := checkpoint.with_suffix(".partial"))
        partial.replace(checkpoint)
        with torch.no_grad(), learner.enable_autocast():
            figures = recipe.figures(network.eval(), held_out)
        network.train()
        shown = dict(zip(names, torch.stack(history).mean(0).tolist(), strict=True)) if history else {}
        history.clear()
        progress = f"{spent_s / 60:.1f} min, {seen} samples ({made} different):"
        print(progress, *(f"{name} {value:.3f}" for name, value in (shown | figures).items()), flush=True)

    # Without workers or a GPU the budget is CPU time, so that other load does not shorten the run.
    clock = time.monotonic if workers or gpu else lambda: time.process_time() / torch.get_num_threads()
    last, reported_s, processes = clock(), spent_s, int(os.environ.get("WORLD_SIZE", 1))
    while spent_s < 60 * minutes:
        made, seen = made + processes * feed.refill(size), seen + processes * size
        names, terms = compute_gradients()
        history.append(terms.clone())
        step_s, last = (now := clock()) - last, now
        if shared:
            # The clock is averaged too, so that every process stops at the same step.
            _average_across_processes([mean_s := torch.tensor([step_s], device=device), *learner.get_gradients()])
            step_s = mean_s.item()
        spent_s += step_s
        learner.set_rate(recipe.rate * compute_rate_scale(spent_s / (60 * minutes)))
        update()
        if gpu:
            # A blocking event sleeps; the default one busy-waits on a core that a worker could use.
            (done := torch.cuda.Event(blocking=True)).record()
            done.synchronize()
        if rank == 0 and spent_s - reported_s > _REPORT_INTERVAL_S:
            report_progress()
            reported_s = spent_s
    if rank == 0:
        report_progress()
    if shared:
        distributed.destroy_process_group()
