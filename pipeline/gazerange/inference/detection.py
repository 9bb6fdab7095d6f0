"""Requests for boxes round phrases, and for outlines of boxes and clicks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

from gazerange.arrays import Image
from gazerange.detections import Box, Detection, Point
from gazerange.inference.loaded_models import LoadedModels
from gazerange.inference.request import FrameRequest, Request
from gazerange.recordings.filler import is_filler


@dataclass(frozen=True)
class Detect(FrameRequest[list[Detection]]):
    """Boxes named by phrase, best first."""

    phrases: tuple[str, ...]
    min_score: float
    text_threshold: float
    keep_doubtful: bool = False

    role = "detector"

    @classmethod
    def compute_batch(
        cls, requests: Sequence[Self], prepared: Sequence[list[Image]], models: LoadedModels
    ) -> list[list[Detection]]:
        pairs = zip(requests, prepared, strict=True)
        results = []
        for settings, alike in groupby(pairs, lambda pair: replace(pair[0], frame_index=0)):
            results += settings._boxes([image for _, [image] in alike], models)
        return results

    def _boxes(self, images: list[Image], models: LoadedModels) -> list[list[Detection]]:
        # Detectors see things in filler. It is judged at full size, where nothing small is averaged away.
        real = [
            number for number, image in enumerate(images) if not all(map(is_filler, image.transpose(2, 0, 1)))
        ]
        if not real:
            return [[] for _ in images]
        found = models.detector(len(real)).detect(
            [images[number] for number in real],
            self.phrases,
            min_score=self.min_score,
            text_threshold=self.text_threshold,
            keep_doubtful=self.keep_doubtful,
        )
        by_number = dict(zip(real, found, strict=True))
        return [by_number.get(number, []) for number in range(len(images))]


@dataclass(frozen=True)
class Outline(FrameRequest[list[Detection | None]]):
    """SAM's outline for each point or box, or None where it sees nothing."""

    prompts: tuple[Point | Box, ...]

    role = "segmenter"
    most_in_task = 8

    @classmethod
    def compute_batch(
        cls, requests: Sequence[Self], prepared: Sequence[list[Image]], models: LoadedModels
    ) -> list[list[Detection | None]]:
        segmenter = models.segmenter(len(requests))
        encoded = segmenter.encode([image for [image] in prepared])
        return [
            [segmenter.outline(frame, prompt) for prompt in request.prompts]
            for request, frame in zip(requests, encoded, strict=True)
        ]


@dataclass(frozen=True)
class Track(Request[list[list[Detection]]]):
    """The paper's indoor step: masks on every frame of a window, from boxes on its first."""

    window: tuple[int, ...]
    boxes: tuple[tuple[str, float, Box], ...]  # name, score and box

    role = "segmenter"
    most_in_task = 1

    @property
    def frame_indices(self) -> Sequence[int]:
        return self.window

    def compute(self, prepared: list[Image], models: LoadedModels) -> list[list[Detection]]:
        return list(
            models.mask_tracker(len(prepared)).track(prepared, [Detection(*box) for box in self.boxes])
        )
