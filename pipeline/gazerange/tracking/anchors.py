"""Carrying zone anchors from keyframes to the frames between."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import cv2
import numpy as np

from gazerange.arrays import Floats
from gazerange.detections import Detection
from gazerange.outlines import map_points
from gazerange.rules.slope import far_edge_slope
from gazerange.rules.zones import Zones, find_zones
from gazerange.scenes.parts import ZoneRoles
from gazerange.tracking.keyframes import Carried

MAX_LEAN = 0.25  # of the opponent's width; a larger change is another person, or one cut off by the frame


def carry_anchors(
    plan: Mapping[int, list[Carried]],
    found: Mapping[int, list[Detection]],
    roles: ZoneRoles,
    size_px: tuple[int, int],
) -> dict[int, Zones]:
    """The zones of every frame in the plan, from what was found on its keyframes."""
    anchors: dict[int, Zones] = {}
    for keyframe, things in found.items():
        slope = far_edge_slope([thing for thing in things if thing.name == roles.slope], size_px)
        if slope is None:  # the table's edge is out of sight, but the head's roll since it was seen is known
            slope = next((anchors[old.keyframe].moved(old.matrix).slope for old in plan[keyframe][1:]), 0.0)
        anchors[keyframe] = find_zones(things, roles, slope, tilt_boxes=True)
    leans = {
        keyframe: (following - keyframe, _lean(anchors[keyframe], anchors[following], source))
        for keyframe, following in pairwise(anchors)
        for source in plan[following]
        if source.keyframe == keyframe
    }

    def carried(source: Carried, frame_index: int) -> Zones:
        zones = anchors[source.keyframe]
        if zones.opponent is not None and source.keyframe in leans:
            frames, lean_px = leans[source.keyframe]
            share = min((frame_index - source.keyframe) / frames, 1)
            zones = replace(zones, opponent=zones.opponent + share * lean_px)
        return zones.moved(source.matrix)

    def zones_on(frame_index: int, sources: list[Carried]) -> Zones:
        """An opponent whom the best keyframe missed is taken from the next best."""
        zones = carried(sources[0], frame_index)
        lenders = (source for source in sources if anchors[source.keyframe].opponent is not None)
        if zones.opponent is None and (lender := next(lenders, None)):
            lent = carried(lender, frame_index)
            return replace(zones, opponent=lent.opponent, opponent_score=lent.opponent_score)
        return zones

    return {frame_index: zones_on(frame_index, sources) for frame_index, sources in plan.items()}


def _lean(before: Zones, after: Zones, motion: Carried) -> Floats | float:
    """How the opponent's corners moved between two keyframes, once the head's motion is taken out."""
    if before.opponent is None or after.opponent is None:
        return 0.0
    lean_px = map_points(after.opponent, cv2.invertAffineTransform(motion.matrix)) - before.opponent
    width_px = np.hypot(*(before.opponent[1] - before.opponent[0]))
    return np.where(abs(lean_px) <= MAX_LEAN * width_px, lean_px, 0.0)
