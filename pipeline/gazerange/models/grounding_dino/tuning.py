"""Swapping Grounding DINO's layers for faster ones. They take one picture and one prompt, neither padded."""

from collections.abc import Callable, Hashable
from typing import Any

from torch import nn

from gazerange.models.grounding_dino.attention import FusedAttention
from gazerange.models.grounding_dino.deformable import DeformableCrossAttention, DeformableLayer
from gazerange.models.grounding_dino.fusion import FoldedFusion
from gazerange.models.grounding_dino.swin import WindowBlocks
from gazerange.models.onednn import use_fast_linears

REMEMBERED_CALLS = 8


def tune(detection_model: Any) -> None:
    model, config = detection_model.model, detection_model.config
    model.text_backbone = Remembered(model.text_backbone, key=lambda token_ids: tuple(token_ids[0].tolist()))
    model.backbone.position_embedding = Remembered(
        model.backbone.position_embedding, key=lambda features: features.shape
    )
    for layer in model.encoder.layers:
        layer.fusion_layer = FoldedFusion(layer.fusion_layer)
    use_fast_linears(model)
    for layer in model.encoder.layers:
        layer.deformable_layer = DeformableLayer(layer.deformable_layer, config.activation_function)
    for layer in model.decoder.layers:
        layer.self_attn = FusedAttention(layer.self_attn)
        layer.encoder_attn = DeformableCrossAttention(layer.encoder_attn)
    if config.backbone_config.model_type == "swin":
        for stage in model.backbone.conv_encoder.model.swin.encoder.layers:
            stage.blocks = nn.ModuleList(
                WindowBlocks(layer, config.backbone_config.hidden_act) for layer in stage.blocks
            )


class Remembered(nn.Module):
    """A layer whose output depends only on `key` of its first argument: the prompt, or the picture's size."""

    def __init__(self, stock: nn.Module, key: Callable[[Any], Hashable]) -> None:
        super().__init__()
        self.stock, self.key = stock, key
        self.outputs: dict[Hashable, Any] = {}

    def forward(self, *arguments: Any, **options: Any) -> Any:
        key = self.key(arguments[0])
        if (output := self.outputs.get(key)) is None:
            if len(self.outputs) >= REMEMBERED_CALLS:
                self.outputs.clear()
            output = self.outputs[key] = self.stock(*arguments, **options)
        return output
