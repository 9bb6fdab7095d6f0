"""Questions about a whole frame: boxes for phrases, and outlines for boxes and clicks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import av

from gazerange.detections import Box, Detection, Point
from gazerange.inference.desk import Desk, Frames, Question, rgb
from gazerange.inference.recipe import Recipe
from gazerange.store import pack, unpack

STORED_MIN_SCORE = 0.1  # below any default threshold, so that changing one needs no detector
MAX_OUTLINED = 16  # a frame's best boxes; each costs a mask


@dataclass(frozen=True)
class OnOneFrame(Question):
    frame_index: int

    @property
    def frame_indices(self) -> Sequence[int]:
        return (self.frame_index,)


@dataclass(frozen=True)
class Detect(OnOneFrame):
    """The detector's boxes, named by phrase."""

    batch_frames = 10

    def shaped_by(self, recipe: Recipe) -> object:
        return [recipe.model_key("detector"), recipe.phrases, recipe.scene.text_threshold, _floor(recipe)]

    def answer(self, frames: Frames, desk: Desk) -> list[Any]:
        recipe = desk.recipe
        return pack(
            desk.detector().detect(
                rgb(next(frames)),
                recipe.phrases,
                min_score=_floor(recipe),
                text_threshold=recipe.scene.text_threshold,
            )
        )


@dataclass(frozen=True)
class Outline(OnOneFrame):
    """SAM's outline for each point or box, or nothing for one where it sees none."""

    prompts: tuple[Point | Box, ...]

    def shaped_by(self, recipe: Recipe) -> object:
        return [recipe.model_key("segmenter"), self.prompts]

    def answer(self, frames: Frames, desk: Desk) -> list[Any]:
        segmenter = desk.segmenter()
        encoded = segmenter.encode(rgb(next(frames)))
        outlines = (segmenter.outline(encoded, prompt) for prompt in self.prompts)
        return [pack([Detection.from_outline("", 1.0, outline)] if outline else []) for outline in outlines]


@dataclass(frozen=True)
class Track(Question):
    """The paper's indoor step: boxes on the first frame, and SAM's video masks on all of them."""

    window: tuple[int, ...]
    batch_frames = 20

    @property
    def frame_indices(self) -> Sequence[int]:
        return self.window

    def shaped_by(self, recipe: Recipe) -> object:
        return [boxes_key(recipe), recipe.model_key("segmenter")]

    def answer(self, frames: Frames, desk: Desk) -> list[Any]:
        first = next(frames)
        boxes, _ = boxes_on(desk, self.window[0], first)
        if not boxes:
            return [[] for _ in self.window]
        images = [rgb(frame) for frame in chain([first], frames)]
        return [pack(masks) for masks in desk.mask_tracker(len(images)).track(images, boxes)]


def boxes_key(recipe: Recipe) -> object:
    """All that shapes `boxes_on`."""
    if not recipe.phrases:
        return None
    return [Detect(0).shaped_by(recipe), recipe.box_threshold, recipe.scene.object_of_phrase]


def boxes_on(desk: Desk, frame_index: int, frame: av.VideoFrame) -> tuple[list[Detection], list[Detection]]:
    """The frame's boxes: those accepted, and those too weak."""
    if not desk.recipe.phrases:
        return [], []
    return split_boxes(desk.answer(Detect(frame_index), iter([frame])), desk.recipe)


def split_boxes(stored: list[Any], recipe: Recipe) -> tuple[list[Detection], list[Detection]]:
    """Boxes named by scene object, best first: those above the threshold, and the rest."""
    objects, threshold = recipe.scene.object_of_phrase, recipe.box_threshold
    named = [replace(box, name=objects[box.name]) for box in unpack(stored)]
    return [box for box in named if box.score > threshold], [box for box in named if box.score <= threshold]


def outlines_of(
    desk: Desk, frame_index: int, frame: av.VideoFrame, boxes: list[Detection]
) -> list[Detection]:
    if not (boxes := boxes[:MAX_OUTLINED]):
        return []
    stored = desk.answer(Outline(frame_index, tuple(box.box for box in boxes)), iter([frame]))
    return [
        replace(outline, name=box.name, score=box.score)
        for box, found in zip(boxes, stored, strict=True)
        for outline in unpack(found)
    ]


def _floor(recipe: Recipe) -> float:
    return min(STORED_MIN_SCORE, recipe.box_threshold)
