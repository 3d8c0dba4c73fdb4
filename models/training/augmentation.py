"""Augmentations on the training device, so that a reused sample differs each time."""

import torch
from torch import Tensor
from torch.nn import functional

from models.training.light_losses import HEIGHT
from models.training.replay_buffer import Batch


def _sample_signed(like: Tensor, *shape: int) -> Tensor:
    """Uniform in [-1, 1], for each sample."""
    return 2 * torch.rand(len(like), *shape, device=like.device) - 1


def sample_transforms(like: Tensor, max_roll: float, max_zoom: float, group: int = 1) -> tuple[Tensor, Tensor]:
    """Rolls and mirrorings (N, 3, 3) from a new crop's axes to the old, and the new slope over the old.

    Some are only mirrored, since resampling blurs. A group of samples is mirrored together.
    """
    changed = _sample_signed(like) > -0.2
    roll, zoom = changed * max_roll * _sample_signed(like), 1 - changed * max_zoom * _sample_signed(like).abs()
    side = torch.where(_sample_signed(like[::group]) > 0, 1.0, -1.0)[:, None].expand(-1, group).flatten()
    cos, sin, zero = roll.cos(), roll.sin(), 0 * roll
    return torch.stack([side * cos, -sin, zero, side * sin, cos, zero, zero, zero, zero + 1], 1).view(-1, 3, 3), zoom


def warp_maps(maps: Tensor, transforms: Tensor, zoom: Tensor, mode: str = "bilinear", padding: str = "zeros") -> Tensor:
    """Images (N, H, W, C), returned as floats."""
    height, width = maps.shape[1:3]
    x, y = ((torch.arange(n, device=maps.device) + 0.5 - n / 2) * zoom[:, None, None] for n in (width, height))
    y, (a, b, c, d) = y.mT, transforms[:, :2, :2].flatten(1).T[..., None, None]
    grid = torch.stack([(a * x - b * y) * 2 / width, (d * y - c * x) * 2 / height], 3)
    return functional.grid_sample(maps.permute(0, 3, 1, 2).float(), grid, mode, padding, False).permute(0, 2, 3, 1)


def jitter_tones(image: Tensor, strength: float) -> Tensor:
    """Another tone curve and more noise for the sRGB channels of (N, H, W, C), as uint8."""
    srgb = 128 * (image[..., :3].clamp(0) / 128) ** (strength * _sample_signed(image, 1, 1, 1)).exp()
    srgb = srgb + torch.randn_like(srgb) * (20 * strength * _sample_signed(image, 1, 1, 1)).clamp(0)
    return torch.cat([srgb, image[..., 3:]], 3).round().clamp(0, 255).to(torch.uint8)


def warp_surface(surface: Tensor, transforms: Tensor, zoom: Tensor) -> Tensor:
    """Maps whose first three channels are normals."""
    maps = warp_maps(surface, transforms, zoom)
    return torch.cat([(maps[..., :3, None] * transforms[:, None, None]).sum(3), maps[..., 3:]], 3)


def warp_crops(batch: Batch, transforms: Tensor, zoom: Tensor) -> Batch:
    """Transforms images, views and labels. The output's axes are mirrored with the crop's, to stay right-handed."""
    side, view = torch.linalg.cross(transforms[:, 0], transforms[:, 1])[:, 2].sign(), batch["view"]
    flip = functional.pad(side[:, None], (0, 2), value=1)
    panorama = batch["panorama"].unflatten(1, (HEIGHT, -1))
    return batch | {
        "image": jitter_tones(warp_maps(batch["image"], transforms, zoom, "bicubic"), 0.05),
        "view": torch.cat([(view[:, None, :3] @ transforms)[:, 0], view[:, 3:4] * zoom[:, None], view[:, 4:]], 1),
        "crop_to_output": flip[..., None] * (batch["crop_to_output"] @ transforms),
        "panorama": torch.where(side[:, None, None, None] < 0, panorama.flip(2), panorama).flatten(1, 2),
        "keys": batch["keys"] * flip[:, None],
    }
