"""A build of torch without the private operators gives the same numbers through the public ones."""

from types import SimpleNamespace

import pytest
import torch
from timm.models import resnet
from torch.nn import functional

from gazerange.models import onednn
from gazerange.models.precision import choose_precision
from gazerange.models.resnet import FoldedResNet

OPERATORS = [
    "_convolution_pointwise",
    "_convolution_pointwise_",
    "_is_mkldnn_bf16_supported",
    "_linear_pointwise",
]


@pytest.fixture(params=[*([name] for name in OPERATORS), OPERATORS], ids=[*OPERATORS, "all"])
def without_operators(request, monkeypatch):
    # Deleting one would not do: torch looks it up again.
    present = [name for name in OPERATORS if hasattr(torch.ops.mkldnn, name)]
    kept = {name: getattr(torch.ops.mkldnn, name) for name in present if name not in request.param}
    monkeypatch.setattr(torch.ops, "mkldnn", SimpleNamespace(**kept))
    torch.manual_seed(0)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16], ids=str)
def test_linear_layers(without_operators, dtype):
    rows, weight, bias = (torch.randn(shape, dtype=dtype) for shape in [(5, 8), (3, 8), (3,)])
    expected = functional.gelu(functional.linear(rows, weight, bias))
    torch.testing.assert_close(onednn.linear(rows, weight, bias, "gelu"), expected)


def test_convolutions(without_operators):
    stock = resnet.ResNet(resnet.Bottleneck, (1, 1, 1, 1), zero_init_last=False).eval().requires_grad_(False)
    pixels = torch.randn(1, 3, 64, 64)
    [features] = FoldedResNet(stock, torch.float32)(pixels)
    torch.testing.assert_close(features, stock.forward_features(pixels), atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("functions", "precision"),
    [
        ({"get_capabilities": lambda: {"avx512_bf16": True}}, "bfloat16"),
        ({"get_capabilities": lambda: {"neon": True}}, "float32"),
        ({"_is_avx512_bf16_supported": lambda: False, "_is_amx_tile_supported": lambda: True}, "bfloat16"),
        ({"_is_avx512_bf16_supported": lambda: False}, "float32"),
        ({}, "float32"),
    ],
)
def test_precision_is_chosen_with_whatever_torch_can_tell(monkeypatch, functions, precision):
    monkeypatch.setattr(torch, "cpu", SimpleNamespace(**functions))
    assert choose_precision("cpu") == precision
    assert choose_precision("cuda") == "float16"
