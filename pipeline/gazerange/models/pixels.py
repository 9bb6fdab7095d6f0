"""Turning pictures into model input."""

import cv2
import torch

from gazerange.arrays import Image

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SD = (0.229, 0.224, 0.225)


def model_input(image_rgb: Image, size_px: tuple[int, int], model: torch.nn.Module) -> torch.Tensor:
    """A batch of one, resized and normalised, where and how the model keeps its weights."""
    shrinking = size_px[0] < image_rgb.shape[1]
    resized = cv2.resize(image_rgb, size_px, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC)
    pixels = (torch.from_numpy(resized) / 255 - torch.tensor(IMAGENET_MEAN)) / torch.tensor(IMAGENET_SD)
    return pixels.permute(2, 0, 1)[None].to(model.device, model.dtype)
