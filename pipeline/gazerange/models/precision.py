"""Which number format the `fast` method's models run in."""

from gazerange.models.detectors import Precision


def choose_precision(device: str) -> Precision:
    """bfloat16 on processors with instructions for it, the only place where its accuracy was measured."""
    import torch

    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return "bfloat16" if device == "cpu" and native else "float32"
