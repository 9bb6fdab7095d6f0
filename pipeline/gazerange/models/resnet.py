"""DETR's ResNet with each batch norm folded into the convolution before it."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazerange.models import onednn

BATCH_NORM_EPSILON = 1e-5


class FoldedConvolution(nn.Module):
    def __init__(self, convolution: Any, norm: Any, dtype: torch.dtype) -> None:
        super().__init__()
        scale = norm.weight * (norm.running_var + BATCH_NORM_EPSILON).rsqrt()
        self.weight = (convolution.weight * scale[:, None, None, None]).to(
            dtype, memory_format=torch.channels_last
        )
        self.bias = (norm.bias - norm.running_mean * scale).to(dtype)
        self.padding, self.stride, self.dilation = (
            convolution.padding,
            convolution.stride,
            convolution.dilation,
        )
        self.fused = onednn.suits(self.weight)

    def forward(self, features: Tensor, activation: str = "relu") -> Tensor:
        if self.fused:
            return torch.ops.mkldnn._convolution_pointwise(features, *self._arguments(), activation, [], "")
        result = functional.conv2d(features, self.weight, self.bias, self.stride, self.padding, self.dilation)
        return result.relu_() if activation == "relu" else result

    def add_to(self, shortcut: Tensor, features: Tensor) -> Tensor:
        """`relu(shortcut + convolution(features))`, written over `shortcut`."""
        if self.fused:
            return torch.ops.mkldnn._convolution_pointwise_.binary(
                shortcut, features, *self._arguments(), "add", 1.0, "relu", [], ""
            )
        return shortcut.add_(self(features, "none")).relu_()

    def _arguments(self) -> tuple[Any, ...]:
        return self.weight, self.bias, self.padding, self.stride, self.dilation, 1


class FoldedBottleneck(nn.Module):
    def __init__(self, stock: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self.narrow = FoldedConvolution(stock.conv1, stock.bn1, dtype)
        self.spatial = FoldedConvolution(stock.conv2, stock.bn2, dtype)
        self.widen = FoldedConvolution(stock.conv3, stock.bn3, dtype)
        self.project = stock.downsample and FoldedConvolution(stock.downsample[0], stock.downsample[1], dtype)

    def forward(self, features: Tensor) -> Tensor:
        narrowed = self.spatial(self.narrow(features))
        return self.widen.add_to(self.project(features, "none") if self.project else features, narrowed)


class FoldedResNet(nn.Module):
    """Stands in for timm's ResNet-50 or -101. It computes in `dtype`, and returns only its last stage."""

    def __init__(self, stock: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self.dtype = dtype
        blocks = [*stock.layer1, *stock.layer2, *stock.layer3, *stock.layer4]
        self.steps = nn.Sequential(
            FoldedConvolution(stock.conv1, stock.bn1, dtype),
            stock.maxpool,
            *(FoldedBottleneck(block, dtype) for block in blocks),
        )

    def forward(self, pixels: Tensor) -> list[Tensor]:
        return [self.steps(pixels.to(self.dtype, memory_format=torch.channels_last)).float()]
