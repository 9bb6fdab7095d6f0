import numpy as np
import pytest
from scipy.special import logit

from benchmarks.random_grounding_dino import OUTDOOR_PHRASES, small_tokenizer
from gazerange.errors import InputError
from gazerange.models.grounding_dino.prompts import build_prompt, score_phrases

PHRASES = ["sign", "bus stop sign", "display stand", "brochure stand"]
# [CLS] sign . bus stop sign . display stand . brochure stand . [SEP]
#   0    1   2  3   4    5   6    7      8   9    10      11  12  13


def scored(*boxes, text_threshold=0.25):
    """Each box is a mapping from token position to probability."""
    prompt = build_prompt(small_tokenizer(), PHRASES, 256)
    logits = np.full((len(boxes), 256), -np.inf)
    logits[:, : len(prompt.token_ids)] = -9
    for row, probabilities in enumerate(boxes):
        logits[row, list(probabilities)] = logit(list(probabilities.values()))
    found = score_phrases(logits, np.zeros((len(boxes), 4)), prompt.spans, text_threshold)
    return [
        (PHRASES[index], round(score, 6))
        for index, score in zip(found.phrase_indices, found.scores, strict=True)
    ]


def test_phrases_that_share_a_word_stay_apart():
    assert scored({1: 0.6, 5: 0.5}, {1: 0.5, 5: 0.6}, {7: 0.3, 8: 0.4, 10: 0.7, 11: 0.4}) == [
        ("sign", 0.6),
        ("bus stop sign", 0.6),
        ("brochure stand", 0.7),
    ]


def test_one_word_names_its_whole_phrase():
    assert scored({4: 0.5}) == [("bus stop sign", 0.5)]


def test_stops_and_end_markers_belong_to_no_phrase():
    assert scored({0: 0.9, 2: 0.9, 13: 0.9}, {6: 0.9, 7: 0.3}) == [("display stand", 0.3)]


def test_a_box_needs_a_token_above_the_text_threshold():
    assert scored({1: 0.39}, {1: 0.41}, text_threshold=0.4) == [("sign", 0.41)]


def test_the_prompt_is_what_the_tokenizer_makes_of_the_joined_phrases():
    tokenizer, phrases = small_tokenizer(), [*OUTDOOR_PHRASES, "lady"]
    prompt = build_prompt(tokenizer, phrases, 256)
    assert prompt.token_ids == tokenizer.encode(". ".join(phrases) + ".")
    assert [tokenizer.decode(prompt.token_ids[span]) for span in prompt.spans] == phrases


def test_phrases_that_the_model_would_not_read_are_refused():
    with pytest.raises(InputError, match="reads 256"):
        build_prompt(small_tokenizer(), ["bus stop sign"] * 64, 256)
    with pytest.raises(InputError, match="cannot spell '휴대폰'"):
        build_prompt(small_tokenizer(), ["휴대폰"], 256)
