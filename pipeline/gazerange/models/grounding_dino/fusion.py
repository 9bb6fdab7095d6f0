"""Attention between the picture and the text, with every projection moved onto the text's side.

The stock layer projects each of some 18,000 picture tokens to 1,024 values, twice, and back once. Matrix
products are associative, so the same weights can be applied to the twenty or so text tokens instead.
"""

from typing import Any

import torch
from torch import Tensor, nn

from gazerange.models.onednn import linear

STOCK_LOGIT_RANGE = 50_000


class FoldedFusion(nn.Module):
    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.stock = stock

    def forward(
        self, vision_features: Tensor, text_features: Tensor, **_: Any
    ) -> tuple[tuple[Tensor, None], tuple[Tensor, None]]:
        vision = self.stock.layer_norm_vision(vision_features[0])
        text = self.stock.layer_norm_text(text_features[0])
        logits = self._logits(vision, text)
        new_text = text + self._text_update(logits, vision)
        new_vision = self._vision_update(logits, text).add_(vision)
        return (new_vision[None], None), (new_text[None], None)

    def _logits(self, vision: Tensor, text: Tensor) -> Tensor:
        """Heads x text tokens x picture tokens."""
        attention = self.stock.attn
        keys = self._by_head(attention.text_proj(text)) * attention.scale
        folded = keys @ attention.vision_proj.weight.unflatten(0, (attention.num_heads, -1))
        offsets = keys @ attention.vision_proj.bias.view(attention.num_heads, -1, 1)
        logits = linear(vision, folded.flatten(0, 1), offsets.flatten()).T.contiguous()
        return logits.clamp_(min=logits.max() - STOCK_LOGIT_RANGE).unflatten(0, (attention.num_heads, -1))

    def _vision_update(self, logits: Tensor, text: Tensor) -> Tensor:
        attention, gain = self.stock.attn, self.stock.vision_param
        values = self._by_head(attention.values_text_proj(text))
        out_weight = attention.out_vision_proj.weight.unflatten(1, (attention.num_heads, -1))
        folded = torch.einsum("htd,chd->cht", values, out_weight).flatten(1) * gain[:, None]
        shares = logits.softmax(dim=1).flatten(0, 1).T.contiguous()
        return linear(shares, folded.contiguous(), attention.out_vision_proj.bias * gain)

    def _text_update(self, logits: Tensor, vision: Tensor) -> Tensor:
        attention = self.stock.attn
        projection = attention.values_vision_proj
        pooled = logits.softmax(dim=2) @ vision
        values = pooled @ projection.weight.unflatten(0, (attention.num_heads, -1)).mT
        # Each token's shares sum to one, so the bias passes through the pooling unchanged.
        return self.stock.text_param * attention.out_text_proj(
            values.transpose(0, 1).flatten(1) + projection.bias
        )

    def _by_head(self, tokens: Tensor) -> Tensor:
        return tokens.unflatten(1, (self.stock.attn.num_heads, -1)).transpose(0, 1)
