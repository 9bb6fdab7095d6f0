"""The tuned model against the stock one, on the whole architecture with random weights."""

import numpy as np
import pytest
import torch
from transformers import SwinConfig
from transformers.models.swin.modeling_swin import SwinLayer

from benchmarks.random_grounding_dino import OUTDOOR_PHRASES, differences
from gazerange.models.grounding_dino.swin import WindowBlocks

TOLERANCE = 2e-4
SHORT_SIDE_PX = 200  # about the least that gives the decoder 900 places; no Swin stage is whole windows
SWIN = "model.backbone.conv_encoder.model.swin.encoder.layers"


@pytest.fixture
def largest_difference(detectors, photograph):
    def measure(image=photograph, phrases=OUTDOOR_PHRASES, short_side_px=SHORT_SIDE_PX):
        pair = detectors("grounding-dino", False), detectors("grounding-dino", True)
        return np.max(list(differences(*pair, image, phrases, short_side_px).values()))

    return measure


def test_outputs_match_as_prompt_and_picture_change(largest_difference, photograph):
    assert largest_difference() < TOLERANCE
    assert largest_difference(photograph[:, :290], OUTDOOR_PHRASES[::-1], 301) < TOLERANCE
    assert largest_difference(photograph[::-1], ["hand"]) < TOLERANCE


def test_outputs_match_without_onednn(largest_difference, monkeypatch):
    monkeypatch.setattr("gazerange.models.onednn.AVAILABLE", False)
    assert largest_difference() < TOLERANCE


@pytest.mark.parametrize(
    ("layer", "attribute"),
    [
        (f"{SWIN}.0.blocks.0", "position_bias"),
        (f"{SWIN}.3.blocks.1", "qkv_bias"),
        ("model.encoder.layers.0.fusion_layer.stock.attn.vision_proj", "bias"),
        ("model.encoder.layers.3.fusion_layer.stock.attn.values_vision_proj", "bias"),
        ("model.encoder.layers.5.fusion_layer.stock.attn.out_vision_proj", "bias"),
        ("model.encoder.layers.2.deformable_layer.stock.self_attn.attention_weights", "bias"),
        ("model.encoder.layers.5.deformable_layer.stock.fc1", "bias"),
        ("model.decoder.layers.0.self_attn.stock.query", "weight"),
        ("model.decoder.layers.5.encoder_attn.stock.attention_weights", "bias"),
    ],
)
def test_the_comparison_notices_one_term_lost_from_one_layer(detectors, largest_difference, layer, attribute):
    term = getattr(detectors("grounding-dino", True).model.get_submodule(layer), attribute)
    intact, term.data = term.data, torch.zeros_like(term)
    try:
        assert largest_difference() > 5 * TOLERANCE
    finally:
        term.data = intact


@pytest.mark.parametrize("size", [(24, 36), (5, 40), (31, 29)])
def test_swin_blocks_match_with_the_base_models_larger_shifted_windows(size):
    torch.manual_seed(0)
    config = SwinConfig(window_size=12, attn_implementation="eager")
    stock = SwinLayer(config, 128, size, num_heads=4, shift_size=6).eval().requires_grad_(False)
    stock.attention.relative_position_bias.relative_position_bias_table.normal_()
    tokens = torch.randn(1, size[0] * size[1], 128)
    expected, _ = stock(tokens, size, always_partition=True)
    torch.testing.assert_close(WindowBlocks(stock, "gelu")(tokens, size)[0], expected, atol=1e-5, rtol=0)
