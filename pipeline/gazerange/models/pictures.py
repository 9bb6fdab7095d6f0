"""Turning a frame into a detector's input."""

from typing import Any

import torch

from gazerange.arrays import Image


def size_limits(short_side_px: int) -> dict[str, int]:
    """Both detectors were trained with a short side of up to 800 px and a long side of up to 1333."""
    return {"shortest_edge": short_side_px, "longest_edge": short_side_px * 1333 // 800}


def stock_pixels(image_processor: Any, image_rgb: Image, short_side_px: int) -> torch.Tensor:
    """1 x 3 x height x width, exactly as transformers prepares it."""
    return image_processor(
        images=image_rgb.copy(),  # torch wants an array that is writable and has no negative stride
        size=size_limits(short_side_px),
        input_data_format="channels_last",
        return_tensors="pt",
    )["pixel_values"]
