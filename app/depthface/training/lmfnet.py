"""LMFNet: a lightweight multiscale fusion network for low-quality 3D faces. Numbers are its equations."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from depthface.training.layers import ConvBlock


@dataclass(frozen=True)
class LMFNetShape:
    size: int
    # Channels of the blocks L, M1, M2, M3 and H.
    blocks: tuple[int, int, int, int, int]
    # Channels of the fused maps in ML-MSFF and MH-MSFF.
    fused: tuple[int, int]
    # Widths of the three features: C_ML, C_MH and C_G.
    features: tuple[int, int, int]
    overlapping_pools: bool


# The paper gives the size and the features. The other widths are inferred from its parameter counts.
PAPER = LMFNetShape(128, (64, 64, 192, 256, 256), (128, 384), (128, 384, 256), overlapping_pools=True)
SLIM = LMFNetShape(64, (16, 32, 64, 128, 192), (48, 128), (64, 192, 128), overlapping_pools=False)


class SpatialAttention(nn.Module):
    """Weighs each place in a map by the mean and the largest of its channels (4)."""

    def __init__(self) -> None:
        super().__init__()
        self.conv = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, x: Tensor) -> Tensor:
        summary = torch.cat([x.mean(1, keepdim=True), x.max(1, keepdim=True).values], 1)
        return x * torch.sigmoid(self.conv(summary))


class Inception(nn.Module):
    """Four branches side by side. `asymmetric` splits each k × k kernel into 1 × k and k × 1."""

    def __init__(self, inputs: int, outputs: int, *, asymmetric: bool) -> None:
        super().__init__()

        def narrow_then_wide(narrow: int, wide: int, kernel: int) -> nn.Module:
            if asymmetric:
                wider = [ConvBlock(narrow, wide, (1, kernel)), ConvBlock(wide, wide, (kernel, 1))]
            else:
                wider = [ConvBlock(narrow, wide, kernel)]
            return nn.Sequential(ConvBlock(inputs, narrow, 1), *wider)

        eighth = outputs // 8
        self.branches = nn.ModuleList(
            [
                ConvBlock(inputs, 2 * eighth, 1),
                narrow_then_wide(3 * eighth, 4 * eighth, 3),
                narrow_then_wide(eighth // 2, eighth, 5),
                nn.Sequential(nn.MaxPool2d(3, 1, 1), ConvBlock(inputs, eighth, 1)),
            ]
        )

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.branches], 1)


class Fusion(nn.Module):
    """Multiscale fusion of a fine map with the next coarser one, each under attention: (3) and (5)."""

    def __init__(self, pool: nn.Module, mix: nn.Module) -> None:
        super().__init__()
        self.attend_fine, self.attend_coarse = SpatialAttention(), SpatialAttention()
        self.pool, self.mix = pool, mix

    def forward(self, fine: Tensor, coarse: Tensor) -> Tensor:
        fused: Tensor = self.mix(
            torch.cat([self.pool(self.attend_fine(fine)), self.attend_coarse(coarse)], 1)
        )
        return fused


class LMFNet(nn.Module):
    """Face maps (B, 4, size, size) to embeddings (B, width)."""

    def __init__(self, shape: LMFNetShape = SLIM) -> None:
        super().__init__()
        low, m1, m2, m3, high = shape.blocks
        ml, mh = shape.fused
        self.size, self.width = shape.size, sum(shape.features)

        def pool(kernel: int, stride: int) -> nn.Module:
            return (
                nn.MaxPool2d(kernel, stride, kernel // 2) if shape.overlapping_pools else nn.MaxPool2d(stride)
            )

        def feature(pooled: nn.Module, inputs: int, outputs: int) -> nn.Module:
            """One convolution over the whole of what is left of the map."""
            return nn.Sequential(pooled, nn.Conv2d(inputs, outputs, shape.size // 16), nn.Flatten())

        self.halve = pool(3, 2)
        self.low, self.m1, self.m2 = ConvBlock(4, low, 7), ConvBlock(low, m1, 3), ConvBlock(m1, m2, 3)
        self.m3, self.high = Inception(m2, m3, asymmetric=False), Inception(m3, high, asymmetric=True)
        self.ml_msff = Fusion(pool(7, 2), ConvBlock(low + m1, ml, 1))
        self.mh_msff = Fusion(pool(7, 2), ConvBlock(m3 + high, mh, 3))
        self.ml_feature = feature(pool(17, 8), ml, shape.features[0])
        self.mh_feature = feature(pool(3, 2), mh, shape.features[1])
        self.global_feature = feature(pool(3, 2), high, shape.features[2])
        self.norm = nn.BatchNorm1d(self.width)

    def forward(self, face_maps: Tensor) -> Tensor:
        return self.embed(*self.backbone(face_maps))

    def backbone(self, face_maps: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The maps of L, M1, M3 and H. Grad-CAM explains the last."""
        low = self.low(face_maps)
        m1 = self.m1(self.halve(low))
        m3 = self.m3(self.halve(self.m2(m1)))
        return low, m1, m3, self.high(self.halve(m3))

    def embed(self, low: Tensor, m1: Tensor, m3: Tensor, high: Tensor) -> Tensor:
        """The two fused features and the global one, end to end (1)."""
        features = [
            self.ml_feature(self.ml_msff(low, m1)),
            self.mh_feature(self.mh_msff(m3, high)),
            self.global_feature(high),
        ]
        embeddings: Tensor = self.norm(torch.cat(features, 1))
        return embeddings
