"""The paper's tables of time at each distance, from a summary's frames and dwells."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
import pandas as pd

from gazerange.labels import Labels
from gazerange.summaries.dwells import Dwells, TimedFrames, time_figures


def dwell_table(dwells: Dwells, labels: Labels) -> pd.DataFrame:
    """`previous` is the distance just left, or "" after a longer break."""
    names = np.array([*labels, ""])
    return pd.DataFrame(
        {
            "distance": names[dwells.category],
            "previous": names[dwells.previous],
            "start_timestamp": dwells.start_ns,
            "end_timestamp": dwells.end_ns,
            "duration_s": dwells.seconds,
        }
    )


def time_tables(
    frames: Sequence[TimedFrames], dwells: Sequence[Dwells], labels: Labels
) -> dict[str, pd.DataFrame]:
    """Over several recordings."""
    seconds = np.sum([own.seconds_by_category(len(labels)) for own in frames], axis=0)
    every = Dwells(*map(np.concatenate, zip(*dwells, strict=True)))
    times = pd.DataFrame(time_figures(seconds, every)[:-1]).assign(distance=labels)
    counts = dwell_table(every, labels).groupby(["previous", "distance"]).size()
    moves = [(*pair, counts.get(pair, 0)) for pair in permutations(labels, 2)]
    transitions = pd.DataFrame(moves, columns=["from", "to", "count"])
    transitions["per_minute"] = transitions["count"] * 60 / (seconds[:-1].sum() or np.nan)
    return {"time_at_distance": times, "transitions": transitions}
