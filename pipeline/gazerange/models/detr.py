"""DETR, which finds COCO's classes."""

from collections.abc import Sequence

import torch
from transformers import DetrForObjectDetection, DetrImageProcessor

from gazerange.arrays import Image
from gazerange.errors import InputError
from gazerange.models.detectors import Detector, Precision, Proposals
from gazerange.models.device import load_pretrained, load_processor
from gazerange.models.onednn import use_fast_linears
from gazerange.models.pictures import stock_pixels
from gazerange.models.pin import ModelPin
from gazerange.models.resnet import FoldedResNet


class Detr(Detector):
    """Stock transformers."""

    def __init__(self, pin: ModelPin, device: str) -> None:
        super().__init__(pin)
        self.model = load_pretrained(DetrForObjectDetection, pin, device)
        self.processor = load_processor(DetrImageProcessor, pin)

    @torch.inference_mode()
    def propose(
        self, image_rgb: Image, phrases: Sequence[str], text_threshold: float, short_side_px: int
    ) -> Proposals:
        class_of = {name: index for index, name in self.model.config.id2label.items()}
        if unknown := set(phrases) - set(class_of):
            raise InputError(f"{self.pin.name} has no class '{min(unknown)}': it was not trained on COCO")
        logits, boxes = self.infer(image_rgb, short_side_px)
        by_class = logits.softmax(-1)[:, :-1].cpu().numpy()  # the last class is "no object"
        by_phrase = by_class[:, [class_of[phrase] for phrase in phrases]]
        scores = by_phrase.max(axis=1)
        return Proposals(by_phrase.argmax(axis=1), scores, boxes.cpu().numpy(), scores < by_class.max(axis=1))

    def infer(self, image_rgb: Image, short_side_px: int) -> tuple[torch.Tensor, torch.Tensor]:
        """Each query's class logits and box."""
        output = self.model(stock_pixels(self.processor, image_rgb, short_side_px).to(self.model.device))
        return output.logits[0], output.pred_boxes[0]


class TunedDetr(Detr):
    """`precision` is the backbone's. The transformer, which places the boxes, stays in float32."""

    def __init__(self, pin: ModelPin, device: str, precision: Precision) -> None:
        super().__init__(pin, device)
        use_fast_linears(self.model)
        if getattr(self.model.config.backbone_config, "backbone", None) in ("resnet50", "resnet101"):
            backbone = self.model.model.backbone
            backbone.model = FoldedResNet(backbone.model, getattr(torch, precision))
