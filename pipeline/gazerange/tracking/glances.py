"""Glances: the crops around the gaze that the `fast` method looks at, and the frames each stands for."""

import math
from bisect import bisect, insort
from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Floats, Ints
from gazerange.detections import Point
from gazerange.times import NS_PER_MS
from gazerange.tracking.crops import Crop, crop_around
from gazerange.tracking.motion import Motion

FIXATION_SPAN_NS = 500 * NS_PER_MS  # a longer fixation gets several glances
REACH_NS = 250 * NS_PER_MS  # how far a glance is carried to frames between fixations
SPARE_SCALE = 0.5
ROUGH_STEPS = 16  # across a crop


class Glance(NamedTuple):
    frame_index: int
    time_ns: int
    crop: Crop
    gaze_px: Point
    # Earlier and later in the same fixation, and closer up; looked at only if this glance leaves doubt.
    spares: tuple["Glance", ...] = ()

    @property
    def rough_gaze_px(self) -> Point:
        """All that the models are told of the gaze, so that a slight change needs no inference."""
        step_px = self.crop.side / ROUGH_STEPS
        return round(self.gaze_px[0] / step_px) * step_px, round(self.gaze_px[1] / step_px) * step_px


class Sight(NamedTuple):
    """Where a frame's gaze falls in the picture that a glance saw."""

    glance: Glance
    point_px: Point

    def refined(self, frame_index: int, looked_at: Container[int]) -> "Sight":
        """From the spare nearest to a frame of the glance's own fixation, if the spares were looked at."""
        spares = [spare for spare in self.glance.spares if spare.frame_index in looked_at]
        if not spares or self.point_px != self.glance.gaze_px:
            return self
        nearest = min([*spares, self.glance], key=lambda glance: abs(glance.frame_index - frame_index))
        return Sight(nearest, nearest.gaze_px)


def plan_glances(
    frames: pd.DataFrame, times_ns: Ints, motion: Motion, size_px: tuple[int, int]
) -> dict[int, Sight]:
    """A sight for each row of `frames`, which has gaze_x, gaze_y and fixation_id by frame index."""
    indices, gaze_px = frames.index.to_numpy(), frames[["gaze_x", "gaze_y"]].to_numpy()
    glances: list[Glance] = []
    sights: dict[int, Sight] = {}

    def glance_at(row: int, point_px: Floats, spares: Sequence[Glance] = (), scale: float = 1) -> Glance:
        x, y = point_px.tolist()
        frame_index = int(indices[row])
        return Glance(
            frame_index, int(times_ns[frame_index]), crop_around((x, y), size_px, scale), (x, y), (*spares,)
        )

    def looked(glance: Glance) -> Sight:
        insort(glances, glance)
        return Sight(glance, glance.gaze_px)

    # Within a fixation the eye stays on one thing, however that thing or the head moves.
    for rows in frames.groupby("fixation_id").indices.values():
        spans = math.ceil(np.ptp(times_ns[indices[rows]]) / FIXATION_SPAN_NS)
        for span in np.array_split(rows, min(max(spans, 1), len(rows))):
            middle, sixth = len(span) // 2, len(span) // 6
            steady_px, spares = gaze_px[span[middle]], []
            if len(span) > 2:
                steady_px = np.sort(gaze_px[span[middle - 1 : middle + 2]], axis=0)[1]
                spares = [
                    glance_at(row, gaze_px[row], scale=SPARE_SCALE) for row in span[[sixth, -1 - sixth]]
                ]
            sights |= dict.fromkeys(
                indices[span].tolist(), looked(glance_at(span[middle], steady_px, spares))
            )

    def carried(glance: Glance, frame_index: int, point_px: Floats) -> Sight | None:
        if abs(glance.time_ns - times_ns[frame_index]) > REACH_NS:
            return None
        there = motion.carry(complex(*point_px), frame_index, glance.frame_index)
        point_there = float(there.real), float(there.imag)
        return Sight(glance, point_there) if glance.crop.shows(point_there, size_px) else None

    for row, frame_index in enumerate(indices.tolist()):
        if frame_index not in sights:
            after = bisect(glances, frame_index, key=lambda glance: glance.frame_index)
            beside = sorted(
                glances[max(after - 1, 0) : after + 1], key=lambda g: abs(g.frame_index - frame_index)
            )
            reusable = filter(None, (carried(glance, frame_index, gaze_px[row]) for glance in beside))
            sights[frame_index] = next(reusable, None) or looked(glance_at(row, gaze_px[row]))
    return sights
