"""DETR, which finds COCO's classes."""

from collections.abc import Sequence

import torch
from transformers import DetrForObjectDetection, DetrImageProcessor

from gazerange.arrays import Image
from gazerange.errors import InputError
from gazerange.models.detectors import Detector, Precision, Proposals
from gazerange.models.device import load_pretrained, load_processor
from gazerange.models.onednn import use_fast_linears
from gazerange.models.pin import ModelPin
from gazerange.models.pixels import detector_input
from gazerange.models.resnet import FoldedResNet


class Detr(Detector):
    """Stock transformers."""

    def __init__(self, pin: ModelPin, device: str) -> None:
        super().__init__(pin, device)
        self.model = load_pretrained(DetrForObjectDetection, pin, device)
        self.processor = load_processor(DetrImageProcessor, pin)

    @torch.inference_mode()
    def propose(
        self, images_rgb: Sequence[Image], phrases: Sequence[str], text_threshold: float, short_side_px: int
    ) -> list[Proposals]:
        class_of = {name: index for index, name in self.model.config.id2label.items()}
        if unknown := set(phrases) - set(class_of):
            raise InputError(f"{self.pin.name} has no class '{min(unknown)}': it was not trained on COCO")
        logits, boxes = self.infer(images_rgb, short_side_px)
        probabilities = logits.softmax(-1)[..., :-1].cpu().numpy()  # the last class is "no object"
        proposals = []
        for by_class, own_boxes in zip(probabilities, boxes.cpu().numpy(), strict=True):
            by_phrase = by_class[:, [class_of[phrase] for phrase in phrases]]
            scores = by_phrase.max(axis=1)
            proposals.append(
                Proposals(by_phrase.argmax(axis=1), scores, own_boxes, scores < by_class.max(axis=1))
            )
        return proposals

    def infer(self, images_rgb: Sequence[Image], short_side_px: int) -> tuple[torch.Tensor, torch.Tensor]:
        """For each picture, each query's class logits and box."""
        output = self.model(detector_input(self.processor, images_rgb, short_side_px).to(self.model.device))
        return output.logits, output.pred_boxes


class TunedDetr(Detr):
    """`precision` is the backbone's. The transformer, which places the boxes, stays in float32."""

    def __init__(self, pin: ModelPin, device: str, precision: Precision) -> None:
        super().__init__(pin, device)
        use_fast_linears(self.model)
        if getattr(self.model.config.backbone_config, "backbone", None) in ("resnet50", "resnet101"):
            backbone = self.model.model.backbone
            backbone.model = FoldedResNet(backbone.model, getattr(torch, precision))
