"""Finds the dominant direction of a distribution over the sphere."""

import math

import torch
from torch import Tensor, nn

from roomlight import sphere

from ..geometry.panorama import FEATURE_HEIGHT, LIGHT_HEIGHT, PanoramaGrid
from ..geometry.vectors import normalize_vectors

_CONFIDENCE_COSINE = math.cos(math.radians(25))
_MIN_SWITCH_RATIO = 1.6


class PeakFinder(nn.Module):
    """Inputs are (N, 1, 32, 64) densities per steradian. Sharpness is that of a von Mises-Fisher kernel."""

    candidates: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.grid, self.coarse_grid = PanoramaGrid(LIGHT_HEIGHT), PanoramaGrid(FEATURE_HEIGHT)
        self.register_buffer("candidates", torch.tensor(sphere.get_lattice(200)), persistent=False)

    def mask_below_horizon(self, density: Tensor, is_up_known: Tensor) -> Tensor:
        """Below a known horizon is a table or the floor, never a lamp."""
        is_below = (self.grid.directions[:, 1] < 0).float().view(LIGHT_HEIGHT, -1)
        return density * (1 - is_below * is_up_known[..., None, None])

    def score_candidates(self, density: Tensor, sharpness: float) -> Tensor:
        """(N, 200): the mass under a kernel around each candidate direction."""
        mass = self.grid.downsample(density, FEATURE_HEIGHT) * self.coarse_grid.solid_angles
        return mass.flatten(1) @ (sharpness * (self.coarse_grid.directions @ self.candidates.T - 1)).exp()

    def favor_directions(self, directions: Tensor) -> Tensor:
        """Hysteresis, as (N, 200) scales: a peak at one of directions (N, L, 3) yields only to a clearly higher one."""
        return torch.where((directions @ self.candidates.T).amax(1) > _CONFIDENCE_COSINE, _MIN_SWITCH_RATIO, 1.0)

    def refine_peak(self, density: Tensor, direction: Tensor, sharpnesses: tuple[float, ...]) -> Tensor:
        """One mean-shift step from direction (N, 3) for each sharpness."""
        mass = (density * self.grid.solid_angles).flatten(1)
        mass = mass / (mass.sum(1, keepdim=True) + 1e-30)
        for sharpness in sharpnesses:
            weights = mass * (sharpness * (direction @ self.grid.directions.T - 1)).exp()
            direction = normalize_vectors(1e5 * weights @ self.grid.directions + 0.1 * direction)
        return direction

    def compute_confidence(self, density: Tensor, direction: Tensor) -> Tensor:
        """(N, 1): the probability that the key is within 25° of `direction`."""
        is_near = (self.grid.compute_cosines(direction) > _CONFIDENCE_COSINE).float()
        return self.grid.integrate(density * is_near) / (self.grid.integrate(density) + 1e-30)

    def find_key(self, density: Tensor, score_scale: Tensor | float = 1.0) -> tuple[Tensor, Tensor]:
        """The key's direction (N, 3) and confidence (N, 1). `score_scale` is from `favor_directions`."""
        start = self.candidates[(self.score_candidates(density, 10) * score_scale).argmax(1)]
        direction = self.refine_peak(density, start, (7, 7, 14, 14, 14))
        return direction, self.compute_confidence(density, direction)
