"""The request for whole objects, found by classifying every patch of a frame."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import av
import cv2
import numpy as np
from scipy.special import softmax

from gazerange.arrays import Floats
from gazerange.detections import Detection
from gazerange.inference.description import encode_views, unit_length
from gazerange.inference.loaded_models import LoadedModels
from gazerange.inference.request import FrameRequest
from gazerange.inference.views import Picture, View, whole_view
from gazerange.outlines import trace, transformed

STEPS_PER_PATCH = 12
MIN_AREA_PATCHES = 0.6  # DINOv2 uses lone patches of plain areas as scratch space, and those match anything


@dataclass(frozen=True, eq=False)
class Segment(FrameRequest[list[Detection]]):
    """Each connected area of a named class, scored by its mean probability."""

    weights: Floats  # features x classes, of a linear classifier
    biases: Floats
    names: tuple[str, ...]  # of the classes; one that is "" is not outlined

    role = "matcher"

    @property
    def key_fields(self) -> object:
        classifier = hashlib.sha256(self.weights.tobytes() + self.biases.tobytes()).hexdigest()
        return [self.frame_index, classifier, self.names]

    def prepare(self, frame_index: int, frame: av.VideoFrame) -> Picture:
        return Picture.of(frame)

    @classmethod
    def compute_batch(
        cls, requests: Sequence[Self], prepared: Sequence[list[Picture]], models: LoadedModels
    ) -> list[list[Detection]]:
        view = whole_view(prepared[0][0].frame_size_px)
        grids = encode_views(((view, picture) for [picture] in prepared), models)
        return [request._areas(grid, view) for request, grid in zip(requests, grids, strict=True)]

    def _areas(self, grid: Floats, view: View) -> list[Detection]:
        logits = (unit_length(grid) @ self.weights + self.biases).astype(np.float32)
        size = tuple(STEPS_PER_PATCH * count for count in view.patches)
        smooth = [cv2.resize(one, size, interpolation=cv2.INTER_CUBIC) for one in logits.transpose(2, 0, 1)]
        probabilities = softmax(smooth, axis=0)
        winners = probabilities.argmax(axis=0)
        to_frame = (
            view.to_frame @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, STEPS_PER_PATCH]]) / STEPS_PER_PATCH
        )
        found = []
        for number, name in enumerate(self.names):
            count, parts = cv2.connectedComponents((winners == number).astype(np.uint8))
            for mask in (parts == part for part in range(1, count if name else 0)):
                if mask.sum() >= MIN_AREA_PATCHES * STEPS_PER_PATCH**2 and (outline := trace(mask)):
                    score = float(probabilities[number][mask].mean())
                    found.append(transformed(Detection.from_outline(name, score, outline), to_frame))
        return found
