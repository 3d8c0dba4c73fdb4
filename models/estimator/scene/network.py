"""An encoded frame to world-aligned features, through a decoder that is queried with panorama directions."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..geometry.camera import compute_rays, project_to_panorama
from ..geometry.panorama import FEATURE_HEIGHT, PanoramaGrid, upsample_panorama
from .encoder import TOKEN_WIDTH, EncodedFrame

LATENT_CHANNELS = 26
_WIDTH = 128


class SceneFeatures(NamedTuple):
    """Panoramas of FEATURE_HEIGHT rows."""

    key_logits: Tensor
    log_radiance: Tensor
    """In the frame's units."""
    latent: Tensor
    weight: Tensor
    """How much this frame counts in each direction."""


class DirectionEmbedding(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mlp = nn.Sequential(nn.Linear(31, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH))

    def forward(self, directions: Tensor, up: Tensor) -> Tensor:
        """directions (N, L, 3) and up (N, 3) are in the camera frame; up is zero when unknown."""
        up = up[:, None].expand_as(directions)
        values = torch.cat([directions, (directions * up).sum(2, keepdim=True)], 2)
        angles = torch.cat([2 * values, 4 * values, 8 * values], 2)
        return self.mlp(torch.cat([values, up, angles.sin(), angles.cos()], 2))


class AttentionBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.query = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.key_value, self.output = nn.Linear(_WIDTH, 2 * _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.mlp = nn.Sequential(
            nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, _WIDTH)
        )

    def forward(self, tokens: Tensor, context: Tensor | None = None) -> Tensor:
        normalized = self.norm(tokens)
        parts = self.query(normalized), *self.key_value(normalized if context is None else context).chunk(2, 2)
        query, key, value = (part.unflatten(2, (4, -1)).transpose(1, 2) for part in parts)
        attended = functional.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.output(attended.transpose(1, 2).flatten(2))
        return tokens + self.mlp(tokens)


class SceneNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        channel_count = 1 + 3 + LATENT_CHANNELS + 1
        # What lies outside the frame is known only coarsely, so the queries have half the features' resolution.
        self.grid, self.query_grid = PanoramaGrid(FEATURE_HEIGHT), PanoramaGrid(FEATURE_HEIGHT // 2)
        self.projection = nn.Linear(TOKEN_WIDTH, _WIDTH)
        self.color_projection, self.correction_projection = nn.Conv2d(4, _WIDTH, 2, 2), nn.Linear(3, _WIDTH)
        self.ray_embedding, self.query_embedding = DirectionEmbedding(), DirectionEmbedding()
        self.token_blocks = nn.Sequential(AttentionBlock(), AttentionBlock(), nn.LayerNorm(_WIDTH))
        self.query_blocks = nn.ModuleList([AttentionBlock(), AttentionBlock()])
        self.head = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, channel_count))
        self.visible_head = nn.Linear(_WIDTH, channel_count)

    def forward(
        self, frame: EncodedFrame, intrinsics: Tensor, camera_to_world: Tensor, is_up_known: Tensor
    ) -> SceneFeatures:
        """`camera_to_world` is (N, 3, 3) and `is_up_known` (N, 1)."""
        colors, device_type = self.color_projection(frame.colors), intrinsics.device.type
        with torch.autocast(device_type, enabled=False):
            rays = compute_rays(intrinsics, *colors.shape[2:]).flatten(1, 2)
            up, directions = camera_to_world[:, 1] * is_up_known, self.query_grid.directions @ camera_to_world
        tokens = self.projection(frame.tokens) + colors.flatten(2).mT + self.ray_embedding(rays, up)
        tokens = self.token_blocks(tokens + self.correction_projection(frame.correction.flatten(1))[:, None])
        queries = self.query_embedding(directions, up)
        for block in self.query_blocks:
            queries = block(queries, tokens)
        queried = self.query_grid.unflatten_texels(self.head(queries)).float()
        visible = self.visible_head(tokens).mT.unflatten(2, colors.shape[2:]).float()
        with torch.autocast(device_type, enabled=False):
            visible, visibility = project_to_panorama(visible, intrinsics, camera_to_world, self.grid)
            planes = upsample_panorama(queried, 2) + visible * visibility
            key, radiance, latent, weight = planes.split([1, 3, LATENT_CHANNELS, 1], 1)
            return SceneFeatures(2 * key, radiance - frame.correction - 1, latent, functional.softplus(weight) + 0.01)
