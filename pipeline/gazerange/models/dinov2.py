"""DINOv2: a description of each small patch of a picture, alike for patches of the same kind of thing."""

from collections.abc import Sequence

import torch
from transformers import Dinov2Model

from gazerange.arrays import Image
from gazerange.models.detectors import Precision
from gazerange.models.device import load_pretrained
from gazerange.models.onednn import use_fast_linears
from gazerange.models.pin import ModelPin
from gazerange.models.pixels import model_input

PATCHES_ACROSS = 16


class PatchEncoder:
    def __init__(self, pin: ModelPin, device: str, precision: Precision) -> None:
        # In bfloat16 on a processor, two plain matrix products are twice as fast as the fused kernel.
        attention = "eager" if precision == "bfloat16" else "sdpa"
        self.model = load_pretrained(Dinov2Model, pin, device, precision, attn_implementation=attention)
        use_fast_linears(self.model)
        self.batch_size = 4 if device == "cpu" else 32

    def describe(self, crops_rgb: Sequence[Image]) -> torch.Tensor:
        """Unit vectors: crops x patches, row by row, x features."""
        side_px = PATCHES_ACROSS * self.model.config.patch_size
        pixels = torch.cat([model_input(crop, (side_px, side_px), self.model) for crop in crops_rgb])
        with torch.inference_mode():
            tokens = torch.cat(
                [self.model(batch).last_hidden_state for batch in pixels.split(self.batch_size)]
            )
        return torch.nn.functional.normalize(tokens[:, 1:].float(), dim=-1).to(tokens.dtype)
