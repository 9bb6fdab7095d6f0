"""Whole objects on a frame, for drawing and for measuring. Labels do not depend on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from gazerange.detections import Detection
from gazerange.inference.segmentation import Segment
from gazerange.inference.views import close_side_px
from gazerange.outlines import transformed, translation
from gazerange.rules.metres import distance_m_if_whole
from gazerange.rules.objects import object_at
from gazerange.scenes.scene import Scene
from gazerange.sources.appearance.classifier import Classifier
from gazerange.sources.appearance.samples import Sampling
from gazerange.sources.phrases import outline_boxes
from gazerange.sources.source import Answer, Evidence, Inputs
from gazerange.tracking.reuse import GazeSample

MEASURED_EVERY_FRAMES = 60  # each measurement costs a pass of SAM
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
        """Objects of known size are outlined by SAM now and then, and samples on them share that distance."""
        camera, size_px = self.inputs.recording.camera, self.inputs.size_px
        periods: dict[tuple[int, str], list[int]] = {}
        for row, (sample, answer) in enumerate(zip(samples, answers, strict=True)):
            if camera and sample.in_fixation and answer.object and self.scene.objects[answer.object].size_cm:
                periods.setdefault((sample.frame_index // MEASURED_EVERY_FRAMES, answer.object), []).append(
                    row
                )
        middles = [samples[rows[len(rows) // 2]] for rows in periods.values()]
        boxes: dict[int, list[Detection]] = {}
        for (_, name), sample, seen in zip(
            periods, middles, self.evidence([one.frame_index for one in middles]), strict=True
        ):
            named = [area for area in seen.detections if area.name == name]
            area = object_at(sample.gaze_px, named, close_side_px(size_px) / 4)
            boxes[sample.frame_index] = [area] if area else []
        measured = list(answers)
        for rows, outlines in zip(periods.values(), outline_boxes(boxes, self.inputs).values(), strict=True):
            for outline in outlines:
                metres = distance_m_if_whole(
                    outline, self.scene.objects[outline.name].size_cm, camera, size_px
                )
                for row in rows:
                    measured[row] = answers[row]._replace(distance_m=metres)
        return measured
