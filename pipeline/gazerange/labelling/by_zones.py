"""Labelling by the `zones` rule."""

from collections.abc import Callable, Mapping
from itertools import groupby

import pandas as pd

from gazerange.detections import Detection, Point
from gazerange.inference.anchors import FindAnchors
from gazerange.inference.asking import Asker
from gazerange.inference.finding import Track
from gazerange.labelling.findings import Findings, FrameView, Verdict, gaze_of
from gazerange.labels import NEVER_LABELLED, Method
from gazerange.outlines import transformed
from gazerange.rules.missing_plate import count_cases, usual_gap_px, with_estimated_plate
from gazerange.rules.slope import far_edge_slope, least_squares_slope
from gazerange.rules.zones import Zones, find_zones, zone_at
from gazerange.runs.manifest import Table3
from gazerange.scenes.scene import ZoneRoles
from gazerange.store import unpack
from gazerange.tracking.anchors import carry_anchors
from gazerange.tracking.keyframes import plan_keyframes
from gazerange.tracking.motion import Motion

Size = tuple[int, int]


def by_tracked_masks(frames: pd.DataFrame, asker: Asker) -> Findings:
    """The paper's way: the detector on every 20th frame, and SAM's video predictor on all."""
    windows = [
        tuple(group) for _, group in groupby(_wanted(frames), lambda index: index // Track.batch_frames)
    ]
    stored = asker.ask([Track(window) for window in windows])
    masks = dict(zip(_wanted(frames), (unpack(found) for window in stored for found in window), strict=True))
    return by_given_anchors(frames, masks, asker.recipe.scene.zones, asker.footage.video.size_px, "paper")


def by_given_anchors(
    frames: pd.DataFrame,
    found: Mapping[int, list[Detection]],
    roles: ZoneRoles,
    size_px: Size,
    method: Method,
) -> Findings:
    slope_of = least_squares_slope if method == "paper" else far_edge_slope
    zones = {}
    for frame_index in _wanted(frames):
        things = found.get(frame_index, [])
        slope = slope_of([thing for thing in things if thing.name == roles.slope], size_px)
        zones[frame_index] = find_zones(things, roles, slope or 0.0, tilt_boxes=method == "fast")
    return _judged(frames, zones, lambda frame_index: found.get(frame_index, []), roles, size_px, method)


def by_keyframes(frames: pd.DataFrame, asker: Asker, motion: Motion) -> Findings:
    """The fast way: anchors found on keyframes, and moved with the picture in between."""
    roles, size_px = asker.recipe.scene.zones, asker.footage.video.size_px
    plan = plan_keyframes(_wanted(frames), frames["timestamp"].to_numpy(), motion, size_px)
    keyframes = [frame_index for frame_index, sources in plan.items() if sources[0].keyframe == frame_index]
    stored = asker.ask([FindAnchors(frame_index) for frame_index in keyframes])
    found = dict(zip(keyframes, map(unpack, stored), strict=True))
    zones = carry_anchors(plan, found, roles, size_px)

    def things_on(frame_index: int) -> list[Detection]:
        best = plan[frame_index][0]
        return [transformed(thing, best.matrix) for thing in found[best.keyframe]]

    return _judged(frames, zones, things_on, roles, size_px, "fast")


def _wanted(frames: pd.DataFrame) -> list[int]:
    """Frames without gaze too, since they count in Table 3 and towards the plate's usual place."""
    return frames.index[~frames["reason"].isin(NEVER_LABELLED)].tolist()


def _judged(
    frames: pd.DataFrame,
    detected: dict[int, Zones],
    things_on: Callable[[int], list[Detection]],
    roles: ZoneRoles,
    size_px: Size,
    method: Method,
) -> Findings:
    gap_px = usual_gap_px(detected.values(), square_to_slope=method == "fast")
    zones = {index: with_estimated_plate(anchors, gap_px, size_px) for index, anchors in detected.items()}
    return Findings(
        {index: _verdict(gaze_px, zones[index], roles) for index, gaze_px in gaze_of(frames).items()},
        lambda index: FrameView(things_on(index), zones[index]) if index in zones else FrameView([]),
        Table3(
            before_estimation=count_cases(detected.values()), after_estimation=count_cases(zones.values())
        ),
    )


def _verdict(gaze_px: Point, zones: Zones, roles: ZoneRoles) -> Verdict:
    """Its object is the anchor that drew the deciding line."""
    distance = zone_at(gaze_px, zones)
    if distance is None:
        return Verdict(
            reason="outside_zones" if len(zones.plates) or zones.opponent is not None else "no_anchor"
        )
    if distance == "near":
        return Verdict(distance, roles.near_line or "", zones.plate_score)
    return Verdict(distance, roles.far_line or "", zones.opponent_score)
