"""A model folder with the whole architecture of Grounding DINO tiny and random weights.

It serves for timing, parity and loading, and says nothing about accuracy.
"""

import string
from pathlib import Path
from unittest.mock import patch

import torch
from transformers import (
    BertTokenizer,
    GroundingDinoConfig,
    GroundingDinoForObjectDetection,
    GroundingDinoImageProcessor,
    GroundingDinoProcessor,
)

from gazerange.arrays import Image
from gazerange.models.grounding_dino.detector import GroundingDino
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


def differences(
    stock: GroundingDino, tuned: GroundingDino, image: Image, phrases: list[str], short_side_px: int
) -> dict[str, float]:
    """The largest difference in each output.

    The model hands its 900 best places to the decoder in order of score, and rounding can swap two that
    all but tie. So the places' scores are compared, and both decoders get them in the stock model's order.
    """
    prompt = stock.prompt(phrases)
    expected = stock.infer([image], prompt, short_side_px)
    ranked = expected.enc_outputs_class.amax(-1).topk(stock.model.config.num_queries)
    with patch.object(torch, "topk", return_value=ranked):
        found = tuned.infer([image], prompt, short_side_px)
    outputs = {
        "picture features": lambda output: output.encoder_last_hidden_state_vision,
        "text features": lambda output: output.encoder_last_hidden_state_text,
        "scores of places": lambda output: output.enc_outputs_class.amax(-1),
        "logits": lambda output: output.logits[..., : len(prompt.token_ids)],
        "boxes": lambda output: output.pred_boxes,
    }
    return {name: float((of(expected) - of(found)).abs().max()) for name, of in outputs.items()}


def _randomise(name: str, parameter: torch.Tensor) -> None:
    """Let every layer shape the output. transformers starts several at zero, which hides faults."""
    if name.endswith("sampling_offsets.bias"):
        parameter.normal_(0, 3)  # in cells, so that some points fall outside the picture
    elif name.endswith(("relative_position_bias_table", "query_position_embeddings.weight")):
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
