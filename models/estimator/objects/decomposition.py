"""A image and its normals to albedo, diffuse shading, specular shading and refined normals."""

from typing import NamedTuple

from torch import Tensor, nn
from torch.nn import functional

from ..geometry.vectors import normalize_vectors
from .crop_unet import CropUNet, NormalizedCrop

FITS, HINTS, SUMMARY = 3, 10, 192


class IntrinsicMaps(NamedTuple):
    albedo: Tensor
    diffuse: Tensor
    specular: Tensor
    normals: Tensor
    objectness: Tensor
    """A logit: does the pixel show an object, as against a table or the room behind?"""
    trust: Tensor
    """FITS weightings of the pixels, one for each fit of a light to the diffuse shading."""
    hints: Tensor
    """HINTS learned features for the translations."""
    summary: Tensor


class Decomposition(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.body, self.head = CropUNet(6, (32, 64, SUMMARY // 2)), nn.Conv2d(32, 8 + FITS + HINTS, 1)

    def forward(self, image: NormalizedCrop, surface: Tensor, view: Tensor) -> IntrinsicMaps:
        known = surface[:, 4:]
        small, valid = (functional.avg_pool2d(p, 2) for p in (image.relative, image.valid))
        luminance = small.mean(1, keepdim=True).clamp(max=6)
        features, summary = self.body(image, view, surface[:, :4] * known, known, luminance)
        albedo, gloss, nudge, objectness, trust, hints = self.head(features).float().split([3, 1, 3, 1, FITS, HINTS], 1)
        # The three maps multiply and add back to the image, so shading keeps all its detail.
        albedo, specular = (0.5 * albedo).clamp(-4, 4).exp(), small * (gloss - 2).sigmoid()
        normals = normalize_vectors(surface[:, :3] * known + 0.3 * nudge)
        diffuse = (small - specular) / albedo
        return IntrinsicMaps(
            albedo, diffuse, specular, normals, objectness, trust.sigmoid() * valid * known, hints * valid, summary
        )
