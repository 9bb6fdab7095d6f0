"""SAM 2.1's video predictor, as the paper uses it: stock, in float32."""

from collections.abc import Iterator, Sequence

import cv2
import torch
from transformers import Sam2VideoModel, Sam2VideoProcessor

from gazerange.arrays import Image
from gazerange.detections import Detection
from gazerange.models.device import load_pretrained, load_processor
from gazerange.models.pin import ModelPin
from gazerange.outlines import trace


class MaskTracker:
    def __init__(self, pin: ModelPin, device: str) -> None:
        self.model = load_pretrained(Sam2VideoModel, pin, device)
        self.processor = load_processor(Sam2VideoProcessor, pin)

    def track(self, images_rgb: Sequence[Image], boxes: Sequence[Detection]) -> Iterator[list[Detection]]:
        """Masks from boxes on the first picture, carried over all. Each call starts afresh."""
        size_px = images_rgb[0].shape[1::-1]
        session = self.processor.init_video_session(
            video=list(images_rgb), inference_device=self.model.device, dtype=torch.float32
        )
        self.processor.add_inputs_to_inference_session(
            session, 0, list(range(len(boxes))), input_boxes=[[list(box.box) for box in boxes]]
        )
        for output in self.model.propagate_in_video_iterator(session, start_frame_idx=0):
            outlines = (
                trace(cv2.resize(logits, size_px) > 0) for logits in output.pred_masks[:, 0].cpu().numpy()
            )
            yield [
                Detection.from_outline(box.name, box.score, outline)
                for box, outline in zip(boxes, outlines, strict=True)
                if outline
            ]
