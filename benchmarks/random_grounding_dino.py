"""A model folder with the whole architecture of Grounding DINO tiny and random weights.

It serves for timing, parity and loading, and says nothing about accuracy.
"""

import string
from pathlib import Path

import torch
from transformers import (
    BertTokenizer,
    GroundingDinoConfig,
    GroundingDinoForObjectDetection,
    GroundingDinoImageProcessor,
    GroundingDinoProcessor,
)

from gazerange.scenes.loading import load_scene

OUTDOOR_PHRASES = list(load_scene("gazedepth-outdoor").object_of_phrase)


def save_random_grounding_dino(folder: Path) -> Path:
    torch.manual_seed(0)
    with torch.device("meta"):
        model = GroundingDinoForObjectDetection(GroundingDinoConfig())
    model.to_empty(device="cpu").tie_weights()
    for name, parameter in model.requires_grad_(False).named_parameters():
        _randomise(name, parameter)
    model.save_pretrained(folder)
    GroundingDinoProcessor(GroundingDinoImageProcessor(), small_tokenizer()).save_pretrained(folder)
    return folder


def small_tokenizer() -> BertTokenizer:
    """BERT's special tokens in their places. Words other than the outdoor preset's are spelt by letter."""
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    words = sorted({word for phrase in OUTDOOR_PHRASES for word in phrase.split()})
    special = {0: "[PAD]", 100: "[UNK]", 101: "[CLS]", 102: "[SEP]", 103: "[MASK]", 1012: ".", 1029: "?"}
    tokens = [special.get(index, f"[unused{index}]") for index in range(1030)] + letters + words
    return BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})


def _randomise(name: str, parameter: torch.Tensor) -> None:
    """Let every layer shape the output. transformers starts several at zero, which would hide their faults."""
    if name.endswith("sampling_offsets.bias"):
        parameter.normal_(0, 3)  # in cells, so that some points fall outside the picture
    elif name.endswith("relative_position_bias_table"):
        parameter.normal_(0, 1)
    elif name.endswith(("vision_param", "text_param")):
        parameter.normal_(0.5, 0.1)
    elif name.endswith("decoder.layer_norm.weight"):
        parameter.normal_(0.1, 0.01)  # keeps the scores from saturating at 0 and 1
    elif name.endswith("bias"):
        parameter.normal_(0, 0.1)
    elif parameter.ndim == 1:
        parameter.normal_(1, 0.1)
    else:
        bound = (3 / parameter[0].numel()) ** 0.5 * (0.2 if "bbox_embed" in name else 1)
        parameter.uniform_(-bound, bound)
