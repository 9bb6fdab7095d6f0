"""Phrases to a prompt, and the model's score for each token back to phrases."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from gazerange.arrays import Floats
from gazerange.errors import InputError
from gazerange.models.detectors import Proposals


class Prompt(NamedTuple):
    token_ids: list[int]
    spans: list[slice]  # each phrase's tokens


def build_prompt(tokenizer: Any, phrases: Sequence[str], max_tokens: int) -> Prompt:
    """The tokens of "first phrase. second phrase.", as the model saw its prompts in training."""
    token_ids, spans = [tokenizer.cls_token_id], []
    for phrase in phrases:
        words = tokenizer.encode(phrase, add_special_tokens=False)
        if not words or set(words) & set(tokenizer.all_special_ids):
            raise InputError(f"Grounding DINO's vocabulary cannot spell '{phrase}'. Use English words.")
        spans.append(slice(len(token_ids), len(token_ids) + len(words)))
        token_ids += [*words, tokenizer.convert_tokens_to_ids(".")]
    token_ids.append(tokenizer.sep_token_id)
    if len(token_ids) > max_tokens:
        raise InputError(
            f"The phrases make {len(token_ids)} tokens, and Grounding DINO reads {max_tokens}. "
            "Use fewer or shorter phrases."
        )
    return Prompt(token_ids, spans)


def score_phrases(logits: Floats, boxes: Floats, spans: Sequence[slice], text_threshold: float) -> Proposals:
    """Give each box to the phrase that holds its best token, if that passes `text_threshold`.

    Decoding the tokens to text instead would merge or cut phrases that share a word.
    """
    by_phrase = expit(np.column_stack([logits[:, span].max(axis=1) for span in spans]))
    scores = by_phrase.max(axis=1)
    kept = scores > text_threshold
    return Proposals(by_phrase.argmax(axis=1)[kept], scores[kept], boxes[kept], np.zeros(kept.sum(), bool))
