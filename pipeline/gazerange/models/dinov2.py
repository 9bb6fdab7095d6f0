"""DINOv2: a description of each small patch of a picture, alike for patches of the same kind of thing."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from transformers import Dinov2Model

from gazerange.arrays import Floats, Image
from gazerange.models.detectors import Precision
from gazerange.models.device import in_batches, load_pretrained
from gazerange.models.onednn import use_fast_linears
from gazerange.models.pin import ModelPin
from gazerange.models.pixels import model_input

# A processor is fastest while a batch fits its cache.
CPU_BATCH_PATCHES, GPU_BATCH_PATCHES = 1000, 32_000


class PatchEncoder:
    def __init__(self, pin: ModelPin, device: str, precision: Precision) -> None:
        # In bfloat16 on a processor, two plain matrix products are twice as fast as the fused kernel.
        attention = "eager" if precision == "bfloat16" and device == "cpu" else "sdpa"
        self.model = load_pretrained(Dinov2Model, pin, device, precision, attn_implementation=attention)
        use_fast_linears(self.model)
        self.feature_count: int = self.model.config.hidden_size
        self.batch_patches = CPU_BATCH_PATCHES if device == "cpu" else GPU_BATCH_PATCHES

    @torch.inference_mode()
    def encode(self, images_rgb: Sequence[Image]) -> Floats:
        """Pictures x rows x columns x features. The pictures have one size, in whole patches."""
        grid = [side // self.model.config.patch_size for side in images_rgb[0].shape[:2]]
        features = []
        for batch in in_batches(images_rgb, max(self.batch_patches // math.prod(grid), 1)):
            tokens = self.model(model_input(batch, self.model)).last_hidden_state
            features.append(tokens[:, 1:].unflatten(1, grid).float().cpu().numpy())
        return np.concatenate(features)
