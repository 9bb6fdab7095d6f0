"""A model folder with the whole architecture of Depth Anything V2 Metric small, and random weights.

It serves for timing and loading, and says nothing about accuracy.
"""

from pathlib import Path

import torch
from transformers import DepthAnythingConfig, DepthAnythingForDepthEstimation


def save_random_depth_model(folder: Path) -> Path:
    torch.manual_seed(0)
    with torch.device("meta"):
        config = DepthAnythingConfig(depth_estimation_type="metric", max_depth=20)
        model = DepthAnythingForDepthEstimation(config)
    # With transformers' own small weights, every picture would be at 10 m.
    for name, parameter in model.to_empty(device="cpu").requires_grad_(False).named_parameters():
        if name.endswith("bias"):
            parameter.zero_()
        elif parameter.ndim == 1:
            parameter.fill_(1)
        else:
            bound = (2 / parameter[0].numel()) ** 0.5
            parameter.uniform_(-bound, bound)
    model.save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text("{}")
    return folder
