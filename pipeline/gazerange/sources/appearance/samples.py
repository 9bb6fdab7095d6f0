"""The gaze samples that are described, and the frames that each stands for."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.inference.description import DescribeGaze
from gazerange.inference.request import STRETCH_FRAMES
from gazerange.times import NS_PER_MS
from gazerange.tracking.reuse import GazeSample

SAMPLE_SPAN_NS = 500 * NS_PER_MS  # a longer fixation gets several samples


class Sampling(NamedTuple):
    samples: list[GazeSample]  # in frame order
    sample_of_frame: Ints  # for each row of the frames, its place in `samples`

    @property
    def requests(self) -> list[DescribeGaze]:
        stretches = groupby(self.samples, lambda sample: sample.frame_index // STRETCH_FRAMES)
        return [DescribeGaze(tuple(samples)) for _, samples in stretches]


def plan_samples(frames: pd.DataFrame) -> Sampling:
    """One sample for each half second of a fixation, and one for each frame between fixations.

    No sample stands for frames in another stretch, so a stretch is described alike whatever else is.
    """
    indices, times_ns = frames.index.to_numpy(), frames["timestamp"].to_numpy()
    gaze_px = frames[["gaze_x", "gaze_y"]].to_numpy(float, copy=True)
    sample_rows, neighbours = np.arange(len(frames)), {}
    for rows in frames.groupby([indices // STRETCH_FRAMES, "fixation_id"]).indices.values():
        if pd.isna(frames["fixation_id"].iat[rows[0]]):
            continue
        count = math.ceil(np.ptp(times_ns[rows]) / SAMPLE_SPAN_NS)
        for span in np.array_split(rows, min(max(count, 1), len(rows))):
            middle = len(span) // 2
            sample_rows[span] = span[middle]
            if len(span) > 2:
                beside = span[[middle - 1, middle + 1]]
                points = map(tuple, gaze_px[beside].round(1).tolist())
                neighbours[span[middle]] = tuple(zip(indices[beside].tolist(), points, strict=True))
                # The median of three, so that one stray gaze point does no harm.
                gaze_px[span[middle]] = np.sort(gaze_px[span[middle - 1 : middle + 2]], axis=0)[1]
    rows, sample_of_frame = np.unique(sample_rows, return_inverse=True)
    in_fixation = frames["fixation_id"].notna().to_numpy()
    points = map(tuple, gaze_px[rows].round(1).tolist())
    others = (neighbours.get(row, ()) for row in rows)
    samples = map(GazeSample, indices[rows].tolist(), points, in_fixation[rows].tolist(), others)
    return Sampling(list(samples), sample_of_frame)
