"""SAM 2.1: from a point or a box to an outline."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from transformers import Sam2Model

from gazerange.arrays import Floats, Image
from gazerange.detections import Box, Detection, Point
from gazerange.models.detectors import Precision
from gazerange.models.device import in_batches, large_picture_batch, load_pretrained
from gazerange.models.onednn import use_fast_linears
from gazerange.models.pin import ModelPin
from gazerange.models.pixels import model_input
from gazerange.outlines import trace

# Half the side that SAM was trained at: a sixth of the cost, for outlines still finer than gaze is.
SIDE_PX = 512
WHOLE_THING_QUALITY = 0.85
SAME_THING_AREA = 2 / 3


class EncodedFrame(NamedTuple):
    embeddings: list[torch.Tensor]
    size_px: tuple[int, int]


class Segmenter:
    def __init__(self, pin: ModelPin, device: str, precision: Precision) -> None:
        self.model = load_pretrained(Sam2Model, pin, device, precision)
        use_fast_linears(self.model)
        self.batch_size = large_picture_batch(device)
        self.model.backbone_feature_sizes = [[SIDE_PX // stride] * 2 for stride in (4, 8, 16)]
        self.model.prompt_encoder.image_embedding_size = (SIDE_PX // 16,) * 2
        self.model.prompt_encoder.input_image_size = SIDE_PX

    @torch.inference_mode()
    def encode(self, images_rgb: Sequence[Image]) -> list[EncodedFrame]:
        encoded = []
        for batch in in_batches(images_rgb, self.batch_size):
            levels = self.model.get_image_embeddings(model_input(list(map(_squared, batch)), self.model))
            for number, image in enumerate(batch):
                own = [level[number : number + 1] for level in levels]
                encoded.append(EncodedFrame(own, (image.shape[1], image.shape[0])))
        return encoded

    def outline(self, frame: EncodedFrame, prompt: Point | Box) -> Detection | None:
        """The thing in a box or under a point, unnamed; None where SAM sees none."""
        corners = np.reshape(prompt, (-1, 2)) * SIDE_PX / frame.size_px
        if len(corners) == 1:
            logits = self._whole_thing(frame, corners[0].tolist())
        else:
            logits = self._decode(frame, input_boxes=[corners.ravel().tolist()])[0][0]
        polygons = trace(cv2.resize(logits, frame.size_px) > 0)
        return Detection.from_outline("", 1.0, polygons) if polygons else None

    def _whole_thing(self, frame: EncodedFrame, point: Sequence[float]) -> Floats:
        """A click may mean a button, a screen or a phone. People mean the largest that is one clear thing.

        SAM's own confidence after a click favours small parts, so each reading is asked again by its box.
        """
        readings, _ = self._decode(frame, input_points=[[point]])
        stride_px = SIDE_PX / readings.shape[-1]
        spans = [cv2.boundingRect((logits > 0).astype(np.uint8)) for logits in readings]
        boxes = [
            [x * stride_px, y * stride_px, (x + w) * stride_px, (y + h) * stride_px] for x, y, w, h in spans
        ]
        refined, quality = self._decode(frame, input_boxes=boxes, input_points=[[point]] * len(boxes))
        areas = (refined > 0).sum(axis=(1, 2)) * (quality >= min(WHOLE_THING_QUALITY, quality.max()))
        # Readings of about one size are the same thing, with or without a leak.
        return refined[np.argmax(quality * (areas >= SAME_THING_AREA * areas.max()))]

    def _decode(self, frame: EncodedFrame, **prompts: object) -> tuple[Floats, Floats]:
        """Low-resolution logits and predicted quality: three for a lone point, else one for each box."""
        tensors = {name: torch.tensor([given], device=self.model.device) for name, given in prompts.items()}
        with torch.inference_mode():
            output = self.model(
                image_embeddings=frame.embeddings, multimask_output="input_boxes" not in prompts, **tensors
            )
        logits = output.pred_masks[0].flatten(0, 1)
        return logits.float().cpu().numpy(), output.iou_scores.flatten().float().cpu().numpy()


def _squared(image_rgb: Image) -> Image:
    shrinking = image_rgb.shape[1] > SIDE_PX
    return cv2.resize(
        image_rgb, (SIDE_PX, SIDE_PX), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
    )
