"""A U-Net on MobileNetV4 that predicts matte logits and the coefficients that refine their outline."""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

_BLACK_LEVEL = 0.03
_MAX_LOGIT_OFFSET = 4.0


class Prediction(NamedTuple):
    """Maps at half the input resolution."""

    logits: Tensor
    """(N, 1, h, w), positive on either arm."""
    side_logits: Tensor
    """(N, 1, h, w), positive on the right arm."""
    slopes: Tensor
    """(N, 3, h, w): the logit's derivative with respect to a pixel's sRGB."""
    colors: Tensor
    """(N, 3, h, w): the sRGB at which `logits` hold."""

    def compute_masks(self) -> Tensor:
        """Returns the left and the right arm's probabilities (N, 2, h, w)."""
        return self.logits.sigmoid() * torch.cat([-self.side_logits, self.side_logits], 1).sigmoid()

    def compute_coefficients(self) -> Tensor:
        """Returns (a, b) as (N, 4, h, w), such that a . sRGB + b is a pixel's logit offset."""
        return torch.cat([self.slopes, -(self.slopes * self.colors).sum(1, keepdim=True)], 1)


def refine_logits(logits: Tensor, coefficients: Tensor, image: Tensor) -> Tensor:
    """Returns logits at the resolution of `image` (N, 3, H, W). Hosts apply this formula along the outline."""
    maps = functional.interpolate(torch.cat([logits, coefficients], 1), image.shape[2:], mode="bilinear")
    logits, slopes, intercepts = maps.split([1, 3, 1], 1)
    return logits + ((slopes * image).sum(1, keepdim=True) + intercepts).clamp(-_MAX_LOGIT_OFFSET, _MAX_LOGIT_OFFSET)


def halve_resolution(maps: Tensor) -> Tensor:
    """Averages 2x2 pixels. As a matrix product, which ONNX Runtime runs several times as fast as its AveragePool."""
    count, channels, height, width = maps.shape
    even_rows, odd_rows = maps.reshape(-1, 2 * width).chunk(2, 1)
    weights = torch.eye(8, device=maps.device).repeat_interleave(2, 0) / 4
    with torch.autocast(maps.device.type, enabled=False):
        return ((even_rows + odd_rows).reshape(-1, 16) @ weights).view(count, channels, height // 2, width // 2)


def _build_convolution(inputs: int, outputs: int, size: int = 1, groups: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, padding=size // 2, groups=groups, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


def _build_separable(channels: int, size: int) -> list[nn.Module]:
    return [_build_convolution(channels, channels, size, channels), _build_convolution(channels, channels), nn.ReLU()]


def _repeat_pixels(features: Tensor) -> Tensor:
    """Nearest-neighbour upsampling by 2. In int8, ONNX Runtime's Expand is several times as fast as its Resize."""
    count, channels, height, width = features.shape
    pixels = features.permute(0, 2, 3, 1).reshape(count * height, 1, width, 1, channels).expand(-1, 2, -1, 2, -1)
    return pixels.reshape(count, 2 * height, 2 * width, channels).permute(0, 3, 1, 2)


class _DecoderStage(nn.Module):
    def __init__(self, coarse_channels: int, skip_channels: int, channels: int, layers: list[nn.Module]) -> None:
        super().__init__()
        self.coarse = _build_convolution(coarse_channels, channels)
        self.skip = _build_convolution(skip_channels, channels)
        self.layers = nn.Sequential(*layers)

    def forward(self, coarse: Tensor, skip: Tensor) -> Tensor:
        return self.layers(torch.relu(_repeat_pixels(self.coarse(coarse)) + self.skip(skip)))


class MatteNetwork(nn.Module):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        encoder = timm.create_model("mobilenetv4_conv_small", pretrained, features_only=True)
        stem = nn.Sequential(encoder.conv_stem, encoder.bn1, nn.ReLU())  # type: ignore[arg-type]
        # The last stage only widens the features for a classifier.
        self.encoder = nn.ModuleList([stem, *list(encoder.blocks)[:-1]])  # type: ignore[arg-type]
        # Removing this residual block changes the IoU least, and brings the cost under 300 million multiply-adds.
        del self.encoder[3][2]  # type: ignore[operator]
        self.hints = nn.Conv2d(4, 64, 3, padding=1, bias=False)
        self.context = nn.Conv2d(128, 128, 1)
        self.decoder = nn.ModuleList(
            [
                _DecoderStage(128, 96, 64, _build_separable(64, 5)),
                _DecoderStage(64, 64, 48, [*_build_separable(48, 5), *_build_separable(48, 3)]),
                _DecoderStage(48, 32, 32, _build_separable(32, 3)),
                _DecoderStage(32, 32, 16, [_build_convolution(16, 16, 3, 16), nn.ReLU()]),
            ]
        )
        self.head = nn.Conv2d(16, 5, 1)

    def _apply_stem(self, image: Tensor) -> Tensor:
        """Pads to four channels, without which ONNX Runtime's fast int8 convolution does not apply."""
        weight = functional.pad(self.get_parameter("encoder.0.0.weight"), (0, 0, 0, 0, 0, 1))
        image = torch.cat([image, torch.zeros_like(image[:, :1])], 1)
        return self.get_submodule("encoder.0.1")(functional.conv2d(image, weight, stride=2, padding=1)).relu()

    def forward(self, image: Tensor, joint_planes: Tensor, previous_masks: Tensor) -> Prediction:
        """`image` is (N, 3, H, W) sRGB in [0, 1]. The others are (N, 2, H / 8, W / 8), and zero when unknown."""
        colors = halve_resolution(image)
        # The Naka-Rushton response about each channel's mean cancels the light's level and colour, and is bounded.
        means = colors.mean((2, 3), keepdim=True) + _BLACK_LEVEL
        skips = [self._apply_stem(7 * (image / (image + means)) - 3.2)]
        skips.append(self.encoder[1](skips[-1]))
        skips.append(self.encoder[2](skips[-1]) + self.hints(torch.cat([joint_planes, previous_masks], 1)))
        skips.append(self.encoder[3](skips[-1]))
        features = self.encoder[4](skips[-1])
        features = features + self.context(features.mean((2, 3), keepdim=True))
        for stage, skip in zip(self.decoder, reversed(skips), strict=True):
            features = stage(features, skip)
        logits, side_logits, slopes = self.head(features).float().split([1, 1, 3], 1)
        return Prediction(2 * logits, side_logits, 8 * slopes / (colors + means), colors)
