"""Grounding DINO behind the Detector interface."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import GroundingDinoForObjectDetection, GroundingDinoProcessor

from gazerange.arrays import Image
from gazerange.models.detectors import Detector, Proposals
from gazerange.models.device import load_pretrained, load_processor
from gazerange.models.grounding_dino.prompts import Prompt, build_prompt, score_phrases
from gazerange.models.grounding_dino.tuning import tune
from gazerange.models.pictures import stock_pixels
from gazerange.models.pin import ModelPin


class GroundingDino(Detector):
    """Stock transformers."""

    def __init__(self, pin: ModelPin, device: str) -> None:
        super().__init__(pin)
        self.model = load_pretrained(GroundingDinoForObjectDetection, pin, device)
        self.processor = load_processor(GroundingDinoProcessor, pin)

    def propose(
        self, image_rgb: Image, phrases: Sequence[str], text_threshold: float, short_side_px: int
    ) -> Proposals:
        prompt = self.prompt(phrases)
        output = self.infer(image_rgb, prompt, short_side_px)
        logits, boxes = output.logits[0].cpu().numpy(), output.pred_boxes[0].cpu().numpy()
        return score_phrases(logits, boxes, prompt.spans, text_threshold)

    def prompt(self, phrases: Sequence[str]) -> Prompt:
        return build_prompt(self.processor.tokenizer, phrases, self.model.config.max_text_len)

    @torch.inference_mode()
    def infer(self, image_rgb: Image, prompt: Prompt, short_side_px: int) -> Any:
        device = self.model.device
        pixels = stock_pixels(self.processor.image_processor, image_rgb, short_side_px).to(device)
        return self.model(pixel_values=pixels, input_ids=torch.tensor([prompt.token_ids], device=device))


class TunedGroundingDino(GroundingDino):
    """The same arithmetic in float32, rearranged."""

    def __init__(self, pin: ModelPin, device: str) -> None:
        super().__init__(pin, device)
        tune(self.model)
