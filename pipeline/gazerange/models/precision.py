"""Which number format the `fast` method's models run in."""

from typing import NamedTuple

from gazerange.models.detectors import Precision
from gazerange.models.device import choose_device

BFLOAT16_INSTRUCTIONS = ("avx512_bf16", "amx_tile")


class Hardware(NamedTuple):
    device: str
    precision: Precision


def default_hardware(_: object = None) -> Hardware:
    """Of whichever computer runs this. The unused argument lets a Runner send it to a worker."""
    device = choose_device()
    return Hardware(device, choose_precision(device))


def choose_precision(device: str) -> Precision:
    """float16 on CUDA, and bfloat16 on processors with instructions for it."""
    if device.startswith("cuda"):
        return "float16"
    native = device == "cpu" and any(map(_processor_has, BFLOAT16_INSTRUCTIONS))
    return "bfloat16" if native else "float32"


def _processor_has(instructions: str) -> bool:
    import torch

    if hasattr(torch.cpu, "get_capabilities"):
        return torch.cpu.get_capabilities().get(instructions, False)
    # Older releases of torch tell only through private functions.
    is_supported = getattr(torch.cpu, f"_is_{instructions}_supported", None)
    return is_supported is not None and is_supported()
