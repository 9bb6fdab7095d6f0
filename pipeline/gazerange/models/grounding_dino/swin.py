"""The Swin backbone's layers, a few windows at a time.

The stock layer copies the whole picture to pad, shift and cut it, and again to undo each. Here one index
does all three, and a block of windows passes through the whole layer while it is in cache.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.models.swin.modeling_swin import window_partition

from gazerange.models.onednn import linear

BLOCK_ROWS = 2048


class Block(NamedTuple):
    windows: int
    tokens: Tensor  # which of the picture's tokens it holds...
    slots: Tensor  # ...and where in its windows; the other slots are padding
    mask: Tensor | None  # keeps apart tokens that the shift wrapped round the picture's edge


class WindowBlocks(nn.Module):
    def __init__(self, stock: Any, activation: str) -> None:
        super().__init__()
        self.stock, self.activation = stock, activation
        projections = (stock.attention.q_proj, stock.attention.k_proj, stock.attention.v_proj)
        self.qkv_weight = torch.cat([projection.weight for projection in projections])
        self.qkv_bias = torch.cat([each(torch.zeros(1, each.in_features))[0] for each in projections])
        self.position_bias = stock.attention.relative_position_bias()
        self.layout: tuple[tuple[int, int], list[Block]] = ((0, 0), [])

    def forward(
        self, hidden_states: Tensor, input_dimensions: tuple[int, int], **_: Any
    ) -> tuple[Tensor, None]:
        stock = self.stock
        size, blocks = self.layout
        if size != input_dimensions:
            blocks = list(self._blocks(*input_dimensions))
            self.layout = (input_dimensions, blocks)
        picture = hidden_states[0].contiguous()
        result = torch.empty_like(picture)
        for block in blocks:
            tokens = picture.index_select(0, block.tokens)
            tokens += self._attend(stock.layernorm_before(tokens), block)
            fc1, fc2 = stock.mlp.fc1, stock.mlp.fc2
            tokens += fc2(linear(stock.layernorm_after(tokens), fc1.weight, fc1.bias, self.activation))
            result.index_copy_(0, block.tokens, tokens)
        return result[None], None

    def _attend(self, tokens: Tensor, block: Block) -> Tensor:
        attention, area = self.stock.attention, self.stock.window_size**2
        qkv = linear(tokens, self.qkv_weight, self.qkv_bias)
        padded = len(tokens) < block.windows * area
        if padded:
            # Padding is zeros, which project to the bias, and which real tokens do attend to.
            qkv = self.qkv_bias.repeat(block.windows * area, 1).index_copy_(0, block.slots, qkv)
        by_head = qkv.view(block.windows, area, 3, attention.num_attention_heads, -1).permute(2, 0, 3, 1, 4)
        bias = self.position_bias if block.mask is None else self.position_bias + block.mask
        mixed = (
            functional.scaled_dot_product_attention(*by_head, bias).transpose(1, 2).flatten(2).flatten(0, 1)
        )
        return attention.o_proj(mixed.index_select(0, block.slots) if padded else mixed)

    def _blocks(self, height: int, width: int) -> Iterator[Block]:
        """Found by passing the tokens' numbers, from 1, through the stock layer's own steps."""
        stock, area = self.stock, self.stock.window_size**2
        numbers, _ = stock.maybe_pad(
            torch.arange(1, height * width + 1).view(1, height, width, 1), height, width
        )
        windows = window_partition(stock.cyclic_shift(numbers), stock.window_size).view(-1, area)
        masks = stock.get_attn_mask(*numbers.shape[1:3], torch.float32, "cpu")
        for chosen in torch.arange(len(windows)).tensor_split(-(-windows.numel() // BLOCK_ROWS)):
            held = windows[chosen].flatten()
            slots = held.nonzero()[:, 0]
            mask = masks[chosen, None] if masks is not None and masks[chosen].any() else None
            yield Block(len(chosen), held[slots] - 1, slots, mask)
