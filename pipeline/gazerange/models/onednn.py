"""Matrix products through oneDNN, which ships in torch.

For float32, torch calls MKL, which runs at under half of oneDNN's speed on AMD processors. oneDNN also
applies the activation while the product is still in cache. The precision is the same.

The operators are private to torch. Where a build lacks any, `suits` is false and the public ones are used.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.activations import ACT2FN

PRIVATE_OPERATORS = (
    "_convolution_pointwise",
    "_convolution_pointwise_",
    "_is_mkldnn_bf16_supported",
    "_linear_pointwise",
)
AVAILABLE = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def suits(tensor: Tensor) -> bool:
    """Whether oneDNN can compute with this tensor on this processor."""
    if not (AVAILABLE and tensor.is_cpu):
        return False
    if not all(hasattr(torch.ops.mkldnn, name) for name in PRIVATE_OPERATORS):
        return False
    return tensor.dtype == torch.float32 or (
        tensor.dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    )


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None, activation: str = "none") -> Tensor:
    """`activation(rows @ weight.T + bias)`, on any device."""
    if suits(rows) and rows.dtype == weight.dtype and activation in ("none", "relu", "gelu"):
        # The last argument asks for the exact GELU, not the one through tanh.
        return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, activation, [], "none")
    product = functional.linear(rows, weight, bias)
    return product if activation == "none" else ACT2FN[activation](product)


class FastLinear(nn.Linear):
    def forward(self, rows: Tensor) -> Tensor:
        return linear(rows, self.weight, self.bias)


def use_fast_linears(model: nn.Module) -> None:
    """Send every linear layer of any model through `linear`."""
    for module in model.modules():
        if type(module) is nn.Linear:
            module.__class__ = FastLinear
