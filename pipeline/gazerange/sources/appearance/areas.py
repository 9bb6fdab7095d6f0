"""Whole objects on a frame, for drawing and for measuring. Labels do not depend on them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pandas as pd

from gazerange.detections import Detection
from gazerange.inference.detection import Outline
from gazerange.inference.segmentation import Segment
from gazerange.inference.views import close_side_px
from gazerange.outlines import transformed, translation
from gazerange.rules.metres import distance_m_if_whole
from gazerange.rules.objects import object_at
from gazerange.rules.occlusion import is_cut_short_by, is_fragment, points_below
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.classifier import Classifier
from gazerange.sources.appearance.samples import Sampling
from gazerange.sources.phrases import outline_boxes
from gazerange.sources.source import Answer, Evidence, Inputs
from gazerange.tracking.reuse import GazeSample

MEASURED_EVERY_FRAMES = 30  # each measurement costs up to two passes of SAM
BORROWED_FRAMES = 4  # between fixations, frames share the outlines of one in so many


@dataclass
class Areas:
    scene: Scene
    inputs: Inputs
    frames: pd.DataFrame
    # By frame: the request whose outlines it shows, and whether they follow its gaze, as in a fixation.
    shown: dict[int, tuple[Segment, bool]] = field(default_factory=dict)

    def add(
        self, frame_indices: Sequence[int] | pd.Index, sampling: Sampling, classifier: Classifier
    ) -> None:
        latest = None
        for frame_index, row in zip(frame_indices, sampling.sample_of_frame, strict=True):
            sample = sampling.samples[row]
            gap = abs(sample.frame_index - latest.frame_index) if latest else np.inf
            if latest is None or gap > (0 if sample.in_fixation else BORROWED_FRAMES):
                latest = classifier.segmentation(sample.frame_index)
            self.shown[frame_index] = latest, sample.in_fixation

    def evidence(self, frame_indices: Sequence[int]) -> list[Evidence]:
        requests = {
            self.shown[index][0].frame_index: self.shown[index][0]
            for index in frame_indices
            if index in self.shown
        }
        found = dict(
            zip(
                requests,
                self.inputs.executor.results(self.inputs.video, list(requests.values())),
                strict=True,
            )
        )
        gaze_px = self.frames[["gaze_x", "gaze_y"]].to_numpy()

        def on(frame_index: int) -> Evidence:
            request, follows_gaze = self.shown[frame_index]
            shift = translation(*(gaze_px[frame_index] - gaze_px[request.frame_index]) * follows_gaze)
            return Evidence([transformed(area, shift) for area in found[request.frame_index]])

        return [on(index) if index in self.shown else Evidence([]) for index in frame_indices]

    def with_metres(self, samples: list[GazeSample], answers: list[Answer]) -> list[Answer]:
        """An object of known size is measured once in each look at it, or failing that, at each sample."""
        looks = self._looks(samples, answers) if self.inputs.recording.camera else []
        middles = [look[len(look) // 2] for look in looks]
        found = self._metres_at({row: (samples[row], answers[row].object) for row in middles})
        pairs = list(zip(looks, middles, strict=True))
        metres = {row: found[middle] for look, middle in pairs if middle in found for row in look}
        others = [row for look, middle in pairs for row in look if row not in metres and row != middle]
        metres |= self._metres_at({row: (samples[row], answers[row].object) for row in others})
        return [answer._replace(distance_m=metres.get(row, np.nan)) for row, answer in enumerate(answers)]

    def _metres_at(self, wanted: dict[int, tuple[GazeSample, str]]) -> dict[int, float]:
        """By row, for the samples at which the named object is seen whole."""
        row_of = {sample.frame_index: row for row, (sample, _) in wanted.items()}
        reach_px, boxes = close_side_px(self.inputs.size_px) / 4, {}
        for (sample, name), seen in zip(wanted.values(), self.evidence(list(row_of)), strict=True):
            named = [area for area in seen.detections if area.name == name]
            if area := object_at(sample.gaze_px, named, reach_px):
                boxes[sample.frame_index] = [area]
        outlines = {index: found[0] for index, found in outline_boxes(boxes, self.inputs).items() if found}
        return {row_of[index]: metres for index, metres in self._metres_if_whole(outlines).items()}

    def _looks(self, samples: list[GazeSample], answers: list[Answer]) -> list[list[int]]:
        """Successive samples on one object of known size. After a long jump, it may be another one."""
        sized = {name for name, thing in self.scene.objects.items() if thing.size_cm}
        fixated = [row for row, sample in enumerate(samples) if sample.in_fixation]
        looks: list[list[int]] = []
        for (_, name), rows in groupby(
            fixated, lambda row: (samples[row].frame_index // MEASURED_EVERY_FRAMES, answers[row].object)
        ):
            start_px = None
            for row in rows if name in sized else ():
                gaze_px = samples[row].gaze_px
                if start_px is None or math.dist(start_px, gaze_px) > close_side_px(self.inputs.size_px):
                    start_px = gaze_px
                    looks.append([])
                looks[-1].append(row)
        return looks

    def _metres_if_whole(self, outlines: dict[int, Detection]) -> dict[int, float]:
        """By frame. SAM also outlines what lies below each, since that may hide part of it."""
        camera, size_px = self.inputs.recording.camera, self.inputs.size_px
        metres, requests = {}, []
        for index, outline in outlines.items():
            distance_m = distance_m_if_whole(
                outline, self.scene.objects[outline.name].size_cm, camera, size_px
            )
            if np.isfinite(distance_m) and not is_fragment(outline, size_px):
                metres[index] = distance_m
                if points_px := points_below(outline, size_px):
                    requests.append(Outline(index, points_px))
        results = self.inputs.executor.results(self.inputs.video, requests)
        for request, neighbours in zip(requests, results, strict=True):
            outline = outlines[request.frame_index]
            if any(is_cut_short_by(outline, below, size_px) for below in neighbours if below):
                del metres[request.frame_index]
        return metres
