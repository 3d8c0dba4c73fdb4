"""A U-Net over panoramas of features."""

from torch import Tensor, nn

from ..layers import upsample_nearest
from .angular import RingConv


class PanoramaUNet(nn.Module):
    def __init__(self, inputs: int, width: int, summary: int) -> None:
        super().__init__()
        wide = 3 * width // 2
        self.fine = nn.Sequential(nn.Conv2d(inputs, width, 1, bias=False), nn.BatchNorm2d(width), nn.ReLU())
        self.middle = nn.Sequential(RingConv(width, wide, 2), RingConv(wide, wide))
        self.coarse = nn.Sequential(RingConv(wide, wide, 2), RingConv(wide, wide))
        self.whole, self.summary = nn.Linear(wide, wide), nn.Linear(summary, wide)
        self.up_coarse, self.up_middle, self.out = RingConv(wide, wide), RingConv(wide, width), RingConv(width, width)

    def forward(self, x: Tensor, summary: Tensor) -> Tensor:
        fine = self.fine(x)
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        everywhere = self.whole(coarse.mean((2, 3))) + self.summary(summary)
        middle = middle + upsample_nearest(self.up_coarse(coarse + everywhere[..., None, None]))
        return fine + self.out(fine + upsample_nearest(self.up_middle(middle)))
