"""Projects a panorama on nine spherical harmonics, without ringing."""

import torch
from torch import Tensor, nn

from roomlight import sphere

from ..geometry.panorama import LIGHT_HEIGHT, PanoramaGrid


class HarmonicProjector(nn.Module):
    basis: Tensor
    shading: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.grid = PanoramaGrid(LIGHT_HEIGHT)
        basis = sphere.evaluate_sh_basis(sphere.get_directions(LIGHT_HEIGHT)).reshape(-1, 9)
        shading = sphere.evaluate_sh_irradiance(torch.eye(9).numpy(), sphere.get_lattice(400))
        self.register_buffer("basis", torch.tensor(basis), persistent=False)
        self.register_buffer("shading", torch.tensor(shading, dtype=torch.float32), persistent=False)

    def forward(self, radiance: Tensor) -> Tensor:
        """(N, 9, 3), with the upper bands damped just enough that no normal receives negative light."""
        harmonics = ((radiance * self.grid.solid_angles).flatten(2) @ self.basis).mT
        constant, upper = harmonics.split([1, 8], 1)
        mean = constant * self.shading[0, 0]
        deepest_dip = mean - (self.shading @ harmonics).amin(1, keepdim=True)
        return torch.cat([constant, upper * (0.999 * mean / deepest_dip.clamp_min(1e-20)).clamp(max=1)], 1)
