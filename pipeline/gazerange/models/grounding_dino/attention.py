"""The decoder's attention among its 900 queries."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional


class FusedAttention(nn.Module):
    """Never holds the 900 x 900 weights of every head at once."""

    def __init__(self, stock: Any) -> None:
        super().__init__()
        self.stock = stock

    def forward(
        self, queries: Tensor, keys: Tensor, values: Tensor, attention_mask: Tensor | None, **_: Any
    ) -> tuple[Tensor, None]:
        stock = self.stock
        by_head = [
            projected.unflatten(-1, (stock.num_attention_heads, -1)).transpose(1, 2)
            for projected in (stock.query(queries), stock.key(keys), stock.value(values))
        ]
        mixed = functional.scaled_dot_product_attention(*by_head, attention_mask)
        return stock.out_proj(mixed.transpose(1, 2).flatten(2)), None
