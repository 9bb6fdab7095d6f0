"""Which number format the `fast` method's models run in."""

from gazerange.models.detectors import Precision
from gazerange.models.device import choose_device

BFLOAT16_INSTRUCTIONS = ("avx512_bf16", "amx_tile")


def choose_precision(device: str) -> Precision:
    """bfloat16 on processors with instructions for it, the only place where its accuracy was measured."""
    native = device == "cpu" and any(map(_processor_has, BFLOAT16_INSTRUCTIONS))
    return "bfloat16" if native else "float32"


def _processor_has(instructions: str) -> bool:
    import torch

    if hasattr(torch.cpu, "get_capabilities"):
        return torch.cpu.get_capabilities().get(instructions, False)
    # Older releases of torch tell only through private functions.
    is_supported = getattr(torch.cpu, f"_is_{instructions}_supported", None)
    return is_supported is not None and is_supported()


def default_precision(_: None) -> tuple[str, Precision]:
    """The device and precision of whichever computer runs this."""
    device = choose_device()
    return device, choose_precision(device)
