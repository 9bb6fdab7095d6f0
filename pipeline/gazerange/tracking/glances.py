"""Glances: the crops around the gaze that the `fast` method looks at, and the frames each stands for."""

import math
from bisect import bisect, insort
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.detections import Point
from gazerange.times import NS_PER_MS
from gazerange.tracking.crops import Crop, crop_around
from gazerange.tracking.motion import Motion

FIXATION_SPAN_NS = 500 * NS_PER_MS  # a longer fixation gets several glances
REACH_NS = 250 * NS_PER_MS  # how far a glance is carried to frames between fixations


class Glance(NamedTuple):
    frame_index: int
    crop: Crop
    gaze_px: Point


class Sight(NamedTuple):
    """Where a frame's gaze falls in the picture that a glance saw."""

    glance: Glance
    point_px: Point


def plan_glances(
    frames: pd.DataFrame, times_ns: Ints, motion: Motion, size_px: tuple[int, int]
) -> dict[int, Sight]:
    """A sight for each row of `frames`, which has gaze_x, gaze_y and fixation_id by frame index."""
    indices, gaze_px = frames.index.to_numpy(), frames[["gaze_x", "gaze_y"]].to_numpy()
    glances: list[Glance] = []
    sights: dict[int, Sight] = {}

    def glance_at(frame_index: int, point_px: Point) -> Sight:
        glance = Glance(frame_index, crop_around(point_px, size_px), point_px)
        insort(glances, glance)
        return Sight(glance, point_px)

    # Within a fixation the eye stays on one thing, however that thing or the head moves.
    for rows in frames.groupby("fixation_id").indices.values():
        spans = math.ceil(np.ptp(times_ns[indices[rows]]) / FIXATION_SPAN_NS)
        for span in np.array_split(rows, min(max(spans, 1), len(rows))):
            middle = len(span) // 2
            around = span[middle - 1 : middle + 2] if len(span) > 2 else span[middle : middle + 1]
            sight = glance_at(int(indices[span[middle]]), tuple(np.median(gaze_px[around], axis=0).tolist()))
            sights |= dict.fromkeys(indices[span].tolist(), sight)

    def carried(glance: Glance, frame_index: int, point_px: Point) -> Sight | None:
        if abs(times_ns[glance.frame_index] - times_ns[frame_index]) > REACH_NS:
            return None
        there = motion.carry(complex(*point_px), frame_index, glance.frame_index)
        point_there = float(there.real), float(there.imag)
        return Sight(glance, point_there) if glance.crop.shows(point_there, size_px) else None

    for frame_index, (x, y) in zip(indices.tolist(), gaze_px.tolist(), strict=True):
        if frame_index not in sights:
            after = bisect(glances, frame_index, key=lambda glance: glance.frame_index)
            beside = sorted(
                glances[max(after - 1, 0) : after + 1], key=lambda g: abs(g.frame_index - frame_index)
            )
            reusable = filter(None, (carried(glance, frame_index, (x, y)) for glance in beside))
            sights[frame_index] = next(reusable, None) or glance_at(frame_index, (x, y))
    return sights
