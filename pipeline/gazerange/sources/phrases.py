"""Finding the scene's objects by their phrases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gazerange.detections import Detection
from gazerange.inference.detection import Detect, Outline
from gazerange.labels import Method
from gazerange.models.pin import ModelPin
from gazerange.scenes.scene import Scene
from gazerange.sources.source import Inputs

STORED_MIN_SCORE = 0.1  # below any default threshold, so that changing one needs no detector
PAPER_BOX_THRESHOLDS = {"objects": 0.35, "zones": 0.25}
# DETR's scores are a softmax, near 1 for anything real, and `fast` learns from every box that it accepts.
FAST_DETR_THRESHOLD = 0.7
MAX_OUTLINED = 16  # a frame's best boxes; each costs a mask


class Boxes(NamedTuple):
    """Named by scene object, best first."""

    accepted: list[Detection]
    weak: list[Detection]


def box_threshold(scene: Scene, method: Method, detector: ModelPin) -> float:
    if scene.box_threshold is not None:
        return scene.box_threshold
    if method == "fast" and detector.architecture == "detr":
        return FAST_DETR_THRESHOLD
    return PAPER_BOX_THRESHOLDS[scene.rule]


def find_boxes(
    frame_indices: Sequence[int], scene: Scene, method: Method, inputs: Inputs
) -> dict[int, Boxes]:
    objects = scene.object_of_phrase
    if not objects:
        return {frame_index: Boxes([], []) for frame_index in frame_indices}
    threshold = box_threshold(scene, method, inputs.executor.settings.pins["detector"])
    settings = tuple(objects), min(STORED_MIN_SCORE, threshold), scene.text_threshold
    results = inputs.executor.results(inputs.video, [Detect(index, *settings) for index in frame_indices])
    boxes = {}
    for frame_index, found in zip(frame_indices, results, strict=True):
        named = [replace(box, name=objects[box.name]) for box in found]
        accepted = [box for box in named if box.score > threshold]
        boxes[frame_index] = Boxes(accepted, named[len(accepted) :])
    return boxes


def outline_boxes(boxes: Mapping[int, list[Detection]], inputs: Inputs) -> dict[int, list[Detection]]:
    """By frame: SAM's outline for each box, under the box's name and score."""
    requests = [
        Outline(frame_index, tuple(box.box for box in found[:MAX_OUTLINED]))
        for frame_index, found in boxes.items()
        if found
    ]
    outlined: dict[int, list[Detection]] = {frame_index: [] for frame_index in boxes}
    for request, outlines in zip(requests, inputs.executor.results(inputs.video, requests), strict=True):
        for box, outline in zip(boxes[request.frame_index], outlines, strict=False):
            if outline:
                outlined[request.frame_index].append(replace(outline, name=box.name, score=box.score))
    return outlined
