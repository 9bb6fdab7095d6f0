"""Depth Anything V2 Metric: metres along the camera's axis, for every pixel of a picture."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from transformers import DepthAnythingForDepthEstimation

from gazerange.arrays import Floats, Image
from gazerange.errors import InputError
from gazerange.models.detectors import Precision
from gazerange.models.device import in_batches, load_pretrained
from gazerange.models.onednn import use_fast_linears
from gazerange.models.pin import ModelPin
from gazerange.models.pixels import model_input

# The models take no focal length, so their metres hold for the lens that they were trained with. They saw
# squares as high as Hypersim's or Virtual KITTI's pictures, whose focal lengths these are, in such heights.
INDOOR_FOCAL_LENGTH, OUTDOOR_FOCAL_LENGTH = 886.81 / 768, 725.01 / 375
INDOOR_MAX_DEPTH_M = 20

CPU_BATCH_PIXELS, GPU_BATCH_PIXELS = 200_000, 4_000_000


class DepthEstimator:
    def __init__(self, pin: ModelPin, device: str, precision: Precision) -> None:
        self.model = load_pretrained(DepthAnythingForDepthEstimation, pin, device, precision)
        if self.model.config.depth_estimation_type != "metric":
            raise InputError(f"depth_model: {pin.name} gives relative depth. Use a Metric model, for metres.")
        use_fast_linears(self.model)
        self.model.to(memory_format=torch.channels_last)  # its convolutions are faster so
        is_outdoor = self.model.config.max_depth > INDOOR_MAX_DEPTH_M
        self.focal_length = OUTDOOR_FOCAL_LENGTH if is_outdoor else INDOOR_FOCAL_LENGTH
        self.batch_pixels = CPU_BATCH_PIXELS if device == "cpu" else GPU_BATCH_PIXELS

    @torch.inference_mode()
    def estimate(self, images_rgb: Sequence[Image]) -> Floats:
        """Pictures x rows x columns. The pictures have one size, in whole patches."""
        depths_m = []
        for batch in in_batches(images_rgb, max(self.batch_pixels // math.prod(images_rgb[0].shape[:2]), 1)):
            depths_m.append(self.model(model_input(batch, self.model)).predicted_depth.float().cpu().numpy())
        return np.concatenate(depths_m)
