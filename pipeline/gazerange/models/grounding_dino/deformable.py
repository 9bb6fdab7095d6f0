"""Deformable attention as weighted look-ups in a table.

Each query mixes a few points from every level of a feature pyramid. The stock layer writes all the
interpolated points to memory (290 MB a layer) and then sums them; `embedding_bag` sums as it reads.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gazerange.models.onednn import linear

BLOCK_ROWS = 2048  # few enough that a block's intermediate results stay in cache
BORDER = 2  # cells of zeros round each level: a point outside it is moved to where it reads only these

Shapes = Sequence[tuple[int, int]]  # each level's height and width


class Atlas:
    """The pyramid's levels one below another in a single image, so that neighbours are a fixed step apart.

    Its tensors with one value for each sampled point run over heads, then levels, then points.
    """

    def __init__(self, attention: Any, tokens: Tensor, shapes: Shapes) -> None:
        self.heads = attention.n_heads
        heights, widths = zip(*shapes, strict=True)
        tops = [sum(heights[:level]) + BORDER * (level + 1) for level in range(len(shapes))]
        image = tokens.new_zeros(tops[-1] + heights[-1] + BORDER, max(widths) + 2 * BORDER, tokens.shape[1])
        levels = tokens.split([height * width for height, width in shapes])
        for level, top, (height, width) in zip(levels, tops, shapes, strict=True):
            cells = image[top : top + height, BORDER : BORDER + width]
            lines = max(1, BLOCK_ROWS // width)
            for source, target in zip(level.split(lines * width), cells.split(lines), strict=True):
                target.copy_(attention.value_proj(source).view_as(target))

        def per_point(by_level: Sequence[int]) -> Tensor:
            return tokens.new_tensor(by_level).repeat_interleave(attention.n_points).repeat(self.heads)

        self.table = image.view(-1, tokens.shape[1] // self.heads)  # a row for each cell and head
        self.line_step = image.shape[1] * self.heads
        self.width, self.height = per_point(widths), per_point(heights)
        head = torch.arange(self.heads).repeat_interleave(len(shapes) * attention.n_points)
        self.origin = (per_point(tops).long() * self.line_step + BORDER * self.heads + head).int()

    def mix(self, x: Tensor, y: Tensor, weights: Tensor) -> Tensor:
        """Each query's weighted sum of bilinear samples at x and y, in cells. The arguments are used up."""
        left = x.clamp_(min=-1).clamp_(max=self.width).floor()
        top = y.clamp_(min=-1).clamp_(max=self.height).floor()
        rows = self.origin.add(top.int(), alpha=self.line_step).add_(left.int(), alpha=self.heads)
        rows = rows.view(len(x) * self.heads, -1)
        rightwards = x.sub_(left)
        lower = y.sub_(top).mul_(weights)
        upper = weights.sub_(lower)
        lower_right, upper_right = lower * rightwards, upper * rightwards
        corners = {
            0: upper.sub_(upper_right),
            self.heads: upper_right,
            self.line_step: lower.sub_(lower_right),
            self.line_step + self.heads: lower_right,
        }
        total, *others = (
            functional.embedding_bag(
                rows, self.table[step:], per_sample_weights=share.view_as(rows), mode="sum"
            )
            for step, share in corners.items()
        )
        for other in others:
            total += other
        return total.view(len(x), -1)


class DeformableAttention(nn.Module):
    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.stock = stock
        # The stock layer interleaves x and y, which would make every later step strided.
        weight, bias = stock.sampling_offsets.weight, stock.sampling_offsets.bias
        self.offset_layers = [(weight[axis::2].contiguous(), bias[axis::2].contiguous()) for axis in (0, 1)]

    def attend(self, queries: Tensor, references: Tensor, atlas: Atlas) -> Tensor:
        """`references` holds each query's point or box, as shares of the picture."""
        positions = []
        for axis, size in enumerate((atlas.width, atlas.height)):
            offsets = linear(queries, *self.offset_layers[axis])
            if references.shape[1] == 4:
                offsets.mul_(references[:, axis + 2, None] * (size / (2 * self.stock.n_points)))
            positions.append(offsets.addcmul_(references[:, axis, None], size).sub_(0.5))
        weights = self.stock.attention_weights(queries).unflatten(1, (atlas.heads, -1)).softmax(-1).flatten(1)
        return self.stock.output_proj(atlas.mix(positions[0], positions[1], weights))


class DeformableCrossAttention(DeformableAttention):
    """The decoder's look at the picture."""

    def forward(
        self,
        hidden_states: Tensor,
        encoder_hidden_states: Tensor,
        position_embeddings: Tensor,
        reference_points: Tensor,
        spatial_shapes_list: Shapes,
        **_: Any,
    ) -> tuple[Tensor, None]:
        atlas = Atlas(self.stock, encoder_hidden_states[0], spatial_shapes_list)
        # In a picture without padding, every level has the same references.
        return self.attend((hidden_states + position_embeddings)[0], reference_points[0, :, 0], atlas)[
            None
        ], None


class DeformableLayer(nn.Module):
    """An encoder layer's attention and feed-forward steps, both finished for one block before the next."""

    def __init__(self, stock: Any, activation: str) -> None:
        super().__init__()
        self.stock, self.activation = stock, activation
        self.attention = DeformableAttention(stock.self_attn)

    def forward(
        self,
        hidden_states: Tensor,
        position_embeddings: Tensor,
        reference_points: Tensor,
        spatial_shapes_list: Shapes,
        **_: Any,
    ) -> tuple[Tensor, None]:
        stock, tokens = self.stock, hidden_states[0]
        atlas = Atlas(stock.self_attn, tokens, spatial_shapes_list)
        result = torch.empty_like(tokens)
        for first in range(0, len(tokens), BLOCK_ROWS):
            rows = slice(first, first + BLOCK_ROWS)
            queries = tokens[rows] + position_embeddings[0, rows]
            attended = self.attention.attend(queries, reference_points[0, rows, 0], atlas)
            block = stock.self_attn_layer_norm(attended.add_(tokens[rows]))
            widened = linear(block, stock.fc1.weight, stock.fc1.bias, self.activation)
            result[rows] = stock.final_layer_norm(stock.fc2(widened).add_(block))
        return result[None], None
