"""The `objects` rule on boxes or outlines that are known for every frame."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from gazerange.detections import Detection, Point
from gazerange.labels import DISTANCES, are_distances
from gazerange.rules.metres import distance_m_if_whole
from gazerange.rules.objects import object_at
from gazerange.rules.occlusion import touches
from gazerange.rules.tolerance import tolerance_of
from gazerange.sources.given_detections import read_detections
from gazerange.sources.phrases import find_boxes
from gazerange.sources.source import (
    Answer,
    Evidence,
    Inputs,
    Prediction,
    Source,
    frames_in_task,
    gaze_to_label,
)


class _ObjectUnderGaze(Source):
    @abstractmethod
    def objects(self, frames: pd.DataFrame, inputs: Inputs) -> Mapping[int, list[Detection]]: ...

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        found, camera, size_px = self.objects(frames, inputs), inputs.recording.camera, inputs.size_px
        tolerance_px = tolerance_of(self.scene, self.method).in_px(camera, size_px[0])
        labels = self.scene.object_labels
        near_to_far = list(DISTANCES if are_distances(self.scene.labels) else self.scene.bins)
        ranks = {name: near_to_far.index(label) for name, label in labels.items() if label in near_to_far}

        def is_partly_hidden(thing: Detection, things: list[Detection]) -> bool:
            nearer = (other for other in things if ranks.get(other.name, np.inf) < ranks.get(thing.name, 0))
            return any(touches(thing, other, size_px) for other in nearer)

        def answer(gaze_px: Point, things: list[Detection]) -> Answer:
            if (thing := object_at(gaze_px, things, tolerance_px)) is None:
                return Answer(reason="no_object")
            known = self.scene.objects[thing.name]
            metres = distance_m_if_whole(thing, known.size_cm, camera, size_px)
            if np.isfinite(metres) and is_partly_hidden(thing, things):
                metres = np.nan
            label = labels[thing.name]
            return Answer(label, thing.name, thing.score, "" if label else "no_object", metres)

        answers = {index: answer(gaze, found.get(index, [])) for index, gaze in gaze_to_label(frames).items()}
        return self.all_or_nothing(answers, lambda frame_index: Evidence(found.get(frame_index, [])))


class DetectedBoxes(_ObjectUnderGaze):
    """The paper's way: the detector on every frame."""

    def objects(self, frames: pd.DataFrame, inputs: Inputs) -> Mapping[int, list[Detection]]:
        boxes = find_boxes(frames_in_task(frames), self.scene, self.method, inputs)
        return {frame_index: found.accepted for frame_index, found in boxes.items()}


class GivenObjects(_ObjectUnderGaze):
    def objects(self, frames: pd.DataFrame, inputs: Inputs) -> Mapping[int, list[Detection]]:
        assert inputs.detections
        found = read_detections(inputs.detections, self.scene, len(frames))
        if self.method == "paper":  # it goes by boxes alone
            return {
                index: [replace(thing, outline=()) for thing in things] for index, things in found.items()
            }
        return found
