"""The Muon optimiser (Jordan et al. 2024) for convolutions too; PyTorch's own takes only matrices."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _DECAY = 0.93, 0.04


def orthogonalize_matrices(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps that bring every singular value of (N, rows, columns) near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalize_matrices(matrices.mT).mT
    fast = matrices.is_cuda or torch.cpu._is_avx512_bf16_supported()
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).to(torch.bfloat16 if fast else torch.float32)
    for _ in range(4):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x


class Muon(torch.optim.Optimizer):
    """Steps are scaled to the size of AdamW's, so one rate serves both."""

    def __init__(self, parameters: Iterable[Tensor], rate: Tensor) -> None:
        super().__init__(parameters, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        rate, by_shape = self.param_groups[0]["lr"], defaultdict(list)
        for weight in self.param_groups[0]["params"]:
            if weight.grad is not None:
                by_shape[weight.shape].append(weight)
        for weights in by_shape.values():
            gradients, state = torch.stack([weight.grad for weight in weights]), self.state[weights[0]]
            if not state:
                state["velocities"] = torch.zeros_like(gradients)
            state["velocities"].lerp_(gradients, 1 - _MOMENTUM)
            updates = orthogonalize_matrices(gradients.lerp(state["velocities"], _MOMENTUM).flatten(2)).float()
            size = 0.2 * max(updates.shape[1:]) ** 0.5
            steps = rate * (size * updates.reshape(gradients.shape) + _DECAY * torch.stack(weights))
            torch._foreach_sub_(weights, steps.unbind())
