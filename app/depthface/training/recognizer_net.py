"""The recognizer: LMFNet, read out as measurements of a face's shape, each with its own noise."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from depthface.training.lmfnet import SLIM, LMFNet, LMFNetShape

TRAITS = 80


class RecognizerNet(nn.Module):
    """Face maps to traits (B, TRAITS) and the variance of each trait's error (B, TRAITS).

    Over simulated people, each true trait has mean 0 and variance 1.
    """

    def __init__(self, shape: LMFNetShape = SLIM) -> None:
        super().__init__()
        self.lmfnet, self.size = LMFNet(shape), shape.size
        low, m1, _, m3, high = shape.blocks
        self.traits = nn.Linear(self.lmfnet.width, TRAITS)
        self.noise = nn.Sequential(
            nn.Linear(low + m1 + 4 * (m3 + high), 64), nn.ReLU(), nn.Linear(64, TRAITS)
        )

    def forward(self, face_maps: Tensor) -> tuple[Tensor, Tensor]:
        maps = self.lmfnet.backbone(face_maps)
        variances = self.variances(*maps)
        return self.read_traits(variances, *maps), variances

    def variances(self, low: Tensor, m1: Tensor, m3: Tensor, high: Tensor) -> Tensor:
        # Grain shows in the fine maps as a whole, and what is hidden in a quarter of the coarse ones.
        grain = [fine.mean((2, 3)) for fine in (low, m1)]
        quarters = [functional.avg_pool2d(coarse, coarse.shape[2] // 2).flatten(1) for coarse in (m3, high)]
        logs: Tensor = self.noise(torch.cat(grain + quarters, 1))
        return logs.float().clamp(-5, 6).exp()

    def read_traits(self, variances: Tensor, *maps: Tensor) -> Tensor:
        # A reading spreads by its trait and its noise together, so the layer itself stays at unit scale.
        readings: Tensor = self.traits(self.lmfnet.embed(*maps))
        return readings.float() * (1 + variances).sqrt()
