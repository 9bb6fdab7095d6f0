"""The frames on which depth is estimated, and the frames that each stands for."""

import math

import numpy as np
import pandas as pd

from gazerange.times import NO_MATCH, NS_PER_MS, nearest_sample

FIXATION_SPAN_NS = 1000 * NS_PER_MS  # a longer one gets several samples, since the wearer may be walking
MOVING_SPAN_NS = 300 * NS_PER_MS  # the same for gaze that is in no fixation, as in pursuit
SACCADE_NS = 100 * NS_PER_MS  # a frame this near to a fixation shares its sample


def sample_of_frames(frames: pd.DataFrame) -> pd.Series:
    """By frame: the frame whose estimate it takes."""
    indices, times_ns = frames.index.to_numpy(), frames["timestamp"].to_numpy()
    samples, fixated = indices.copy(), np.flatnonzero(frames["fixation_id"].notna())
    for rows in frames.iloc[fixated].groupby("fixation_id").indices.values():
        count = math.ceil(np.ptp(times_ns[fixated[rows]]) / FIXATION_SPAN_NS)
        for span in np.array_split(fixated[rows], min(max(count, 1), len(rows))):
            samples[span] = indices[span[len(span) // 2]]

    nearest = nearest_sample(times_ns, times_ns[fixated], SACCADE_NS)
    is_near = nearest != NO_MATCH
    samples[is_near] = samples[fixated[nearest[is_near]]]

    moving = np.flatnonzero(~is_near)
    for rows in pd.Series(moving).groupby(times_ns[moving] // MOVING_SPAN_NS).indices.values():
        samples[moving[rows]] = indices[moving[rows[len(rows) // 2]]]
    return pd.Series(samples, frames.index)
