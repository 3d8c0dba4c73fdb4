"""Convolutions over panoramas, and the memory that makes them recurrent."""

import torch
from torch import Tensor, nn

from roomlight import sphere

HEIGHT = 16


def make_texel_directions(height: int = HEIGHT) -> Tensor:
    return torch.tensor(sphere.get_directions(height).reshape(-1, 3))


def as_panorama(features: Tensor) -> Tensor:
    """(N, texels, C) to (N, C, HEIGHT, 2 * HEIGHT)."""
    return features.reshape(-1, HEIGHT, 2 * HEIGHT, features.shape[2]).permute(0, 3, 1, 2)


class RingConv(nn.Module):
    """Left and right edges are neighbours."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv, self.norm = nn.Conv2d(inputs, outputs, 3, stride, (1, 0), bias=False), nn.BatchNorm2d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.conv(torch.cat([x[..., -1:], x, x[..., :1]], 3))).relu_()


class GatedMemory(nn.Module):
    """A gated recurrent convolution. Its state is a world-aligned panorama, so it survives a turn of the head."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate = nn.Sequential(RingConv(2 * width, 16).conv, nn.ReLU(), nn.Conv2d(16, width, 1))

    def step(self, x: Tensor, state: Tensor, recall: Tensor | float) -> Tensor:
        both = torch.cat([x, state], 1)
        keep = self.gate(torch.cat([both[..., -1:], both, both[..., :1]], 3)).sigmoid() * recall
        return x + keep * (state - x)
