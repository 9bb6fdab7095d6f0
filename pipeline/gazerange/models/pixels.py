"""Turning pictures into model input."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from gazerange.arrays import Image

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SD = (0.229, 0.224, 0.225)


def model_input(images_rgb: Sequence[Image], model: torch.nn.Module) -> torch.Tensor:
    """A batch of pictures of one size, normalised, where and how the model keeps its weights."""
    pixels = torch.from_numpy(np.stack(images_rgb)).to(model.device) / 255
    pixels = (pixels - pixels.new_tensor(IMAGENET_MEAN)) / pixels.new_tensor(IMAGENET_SD)
    return pixels.permute(0, 3, 1, 2).to(model.dtype)


def detector_input(image_processor: Any, images_rgb: Sequence[Image], short_side_px: int) -> torch.Tensor:
    """A batch exactly as transformers prepares it. Both detectors were trained at up to 800 x 1333."""
    return image_processor(
        images=[image.copy() for image in images_rgb],  # torch wants them writable, with no negative stride
        size={"shortest_edge": short_side_px, "longest_edge": short_side_px * 1333 // 800},
        input_data_format="channels_last",
        return_tensors="pt",
    )["pixel_values"]
