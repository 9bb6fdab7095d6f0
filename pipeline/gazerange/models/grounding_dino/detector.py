"""Grounding DINO behind the Detector interface."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import GroundingDinoForObjectDetection, GroundingDinoProcessor

from gazerange.arrays import Image
from gazerange.models.detectors import Detector, Precision, Proposals
from gazerange.models.device import load_pretrained, load_processor
from gazerange.models.grounding_dino.prompts import Prompt, build_prompt, score_phrases
from gazerange.models.grounding_dino.tuning import tune
from gazerange.models.pin import ModelPin
from gazerange.models.pixels import detector_input


class GroundingDino(Detector):
    """Stock transformers."""

    def __init__(self, pin: ModelPin, device: str) -> None:
        super().__init__(pin, device)
        self.model = load_pretrained(GroundingDinoForObjectDetection, pin, device)
        self.processor = load_processor(GroundingDinoProcessor, pin)

    def propose(
        self, images_rgb: Sequence[Image], phrases: Sequence[str], text_threshold: float, short_side_px: int
    ) -> list[Proposals]:
        prompt = self.prompt(phrases)
        output = self.infer(images_rgb, prompt, short_side_px)
        logits, boxes = output.logits.float().cpu().numpy(), output.pred_boxes.float().cpu().numpy()
        return [score_phrases(*own, prompt.spans, text_threshold) for own in zip(logits, boxes, strict=True)]

    def prompt(self, phrases: Sequence[str]) -> Prompt:
        return build_prompt(self.processor.tokenizer, phrases, self.model.config.max_text_len)

    @torch.inference_mode()
    def infer(self, images_rgb: Sequence[Image], prompt: Prompt, short_side_px: int) -> Any:
        device = self.model.device
        pixels = detector_input(self.processor.image_processor, images_rgb, short_side_px).to(device)
        token_ids = torch.tensor([prompt.token_ids] * len(pixels), device=device)
        return self.model(pixel_values=pixels, input_ids=token_ids)


class TunedGroundingDino(GroundingDino):
    """On a processor, the same arithmetic in float32, rearranged for one picture at a time.

    A GPU is better served by the stock layers, which take batches, with mixed precision on CUDA.
    """

    def __init__(self, pin: ModelPin, device: str, precision: Precision = "float32") -> None:
        super().__init__(pin, device)
        self.cuda_precision = precision if device.startswith("cuda") else "float32"
        if device == "cpu":
            tune(self.model)

    def infer(self, images_rgb: Sequence[Image], prompt: Prompt, short_side_px: int) -> Any:
        if self.cuda_precision == "float32":
            return super().infer(images_rgb, prompt, short_side_px)
        with torch.autocast("cuda", getattr(torch, self.cuda_precision)):
            return super().infer(images_rgb, prompt, short_side_px)
