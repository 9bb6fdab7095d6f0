"""The `zones` rule as a source, with three ways of finding its anchors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import pandas as pd

from gazerange.detections import Detection, Point
from gazerange.inference.detection import Track
from gazerange.inference.request import Request
from gazerange.inference.survey import camera_motion, motion_requests
from gazerange.outlines import transformed
from gazerange.rules.missing_plate import count_cases, usual_gap_px, with_estimated_plate
from gazerange.rules.objects import area_px
from gazerange.rules.slope import far_edge_slope, least_squares_slope
from gazerange.rules.zones import Zones, find_zones, zone_at
from gazerange.runs.manifest import Table3
from gazerange.sources.appearance.learner import Learner
from gazerange.sources.given_detections import read_detections
from gazerange.sources.phrases import find_boxes, outline_boxes
from gazerange.sources.source import (
    Answer,
    Evidence,
    Inputs,
    Prediction,
    Source,
    frames_in_task,
    gaze_to_label,
)
from gazerange.tracking.anchors import carry_anchors
from gazerange.tracking.keyframes import plan_keyframes

PAPER_WINDOW_FRAMES = 20


class _ZoneUnderGaze(Source):
    """Frames without gaze get zones too, since they count in Table 3 and towards the plate's usual place."""

    def from_each_frame(
        self, frames: pd.DataFrame, found: Mapping[int, list[Detection]], inputs: Inputs
    ) -> Prediction:
        roles, is_fast = self.scene.zones, self.method == "fast"
        slope_of = far_edge_slope if is_fast else least_squares_slope
        zones = {}
        for frame_index in frames_in_task(frames):
            things = found.get(frame_index, [])
            slope = slope_of([thing for thing in things if thing.name == roles.slope], inputs.size_px)
            zones[frame_index] = find_zones(things, roles, slope or 0.0, tilt_boxes=is_fast)
        return self.from_zones(frames, zones, lambda frame_index: found.get(frame_index, []), inputs)

    def from_zones(
        self,
        frames: pd.DataFrame,
        detected: dict[int, Zones],
        things_on: Callable[[int], list[Detection]],
        inputs: Inputs,
    ) -> Prediction:
        gap_px, size_px = (
            usual_gap_px(detected.values(), square_to_slope=self.method == "fast"),
            inputs.size_px,
        )
        zones = {index: with_estimated_plate(anchors, gap_px, size_px) for index, anchors in detected.items()}
        return self.all_or_nothing(
            {index: self._answer(gaze_px, zones[index]) for index, gaze_px in gaze_to_label(frames).items()},
            lambda index: Evidence(things_on(index), zones[index]) if index in zones else Evidence([]),
            Table3(
                before_estimation=count_cases(detected.values()), after_estimation=count_cases(zones.values())
            ),
        )

    def _answer(self, gaze_px: Point, zones: Zones) -> Answer:
        """Its object is the anchor that drew the deciding line."""
        label, roles = zone_at(gaze_px, zones), self.scene.zones
        if label is None:
            has_anchor = len(zones.plates) or zones.opponent is not None
            return Answer(reason="outside_zones" if has_anchor else "no_anchor")
        if label == "near":
            return Answer(label, roles.near_line or "", zones.plate_score)
        return Answer(label, roles.far_line or "", zones.opponent_score)


class GivenAnchors(_ZoneUnderGaze):
    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        assert inputs.detections
        return self.from_each_frame(
            frames, read_detections(inputs.detections, self.scene, len(frames)), inputs
        )


class TrackedAnchors(_ZoneUnderGaze):
    """The paper's way: the detector on every 20th frame, and SAM's video predictor on all."""

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        groups = groupby(frames_in_task(frames), lambda frame_index: frame_index // PAPER_WINDOW_FRAMES)
        windows = [tuple(window) for _, window in groups]
        boxes = find_boxes([window[0] for window in windows], self.scene, self.method, inputs)
        requests = [
            Track(window, tuple((box.name, box.score, box.box) for box in found.accepted))
            for window, found in zip(windows, boxes.values(), strict=True)
            if found.accepted
        ]
        masks: dict[int, list[Detection]] = {}
        for request, tracked in zip(requests, inputs.executor.results(inputs.video, requests), strict=True):
            masks.update(zip(request.window, tracked, strict=True))
        return self.from_each_frame(frames, masks, inputs)


@dataclass
class KeyframeAnchors(_ZoneUnderGaze):
    """Anchors found on keyframes, by phrases or by examples, and moved with the picture in between."""

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.scene)

    def plan(self, frames: pd.DataFrame, inputs: Inputs) -> Sequence[Request]:
        return motion_requests(inputs.video)

    def predict(self, frames: pd.DataFrame, inputs: Inputs) -> Prediction:
        motion = camera_motion(inputs.video, inputs.executor)
        plan = plan_keyframes(frames_in_task(frames), frames["timestamp"].to_numpy(), motion, inputs.size_px)
        keyframes = [
            frame_index for frame_index, sources in plan.items() if sources[0].keyframe == frame_index
        ]
        found = outline_boxes(self._boxes(keyframes, inputs), inputs)

        def things_on(frame_index: int) -> list[Detection]:
            best = plan[frame_index][0]
            return [transformed(thing, best.matrix) for thing in found[best.keyframe]]

        zones = carry_anchors(plan, found, self.scene.zones, inputs.size_px)
        return self.from_zones(frames, zones, things_on, inputs)

    def _boxes(self, keyframes: list[int], inputs: Inputs) -> dict[int, list[Detection]]:
        """An object that the detector does not find is the largest area that looks like its examples."""
        boxes = find_boxes(keyframes, self.scene, self.method, inputs)
        found = {keyframe: boxes[keyframe].accepted for keyframe in keyframes}
        if taught := self.learner.taught(inputs.executor):
            requests = list(map(taught.classifier.segmentation, keyframes))
            for keyframe, areas in zip(
                keyframes, inputs.executor.results(inputs.video, requests), strict=True
            ):
                largest = {area.name: area for area in sorted(areas, key=area_px)}
                detected = {box.name for box in found[keyframe]}
                found[keyframe] = [area for name, area in largest.items() if name not in detected] + found[
                    keyframe
                ]
        return found
