"""Each frame's `distance_m`, from the best source that it has."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from gazerange.labels import DISTANCE_SOURCES, DistanceSource


def best_distances(metres: Mapping[DistanceSource, pd.Series], frame_indices: pd.Index) -> pd.DataFrame:
    """distance_m and distance_source, from each source's metres by frame."""
    best = pd.DataFrame({"distance_m": np.nan, "distance_source": ""}, frame_indices)
    for source in reversed(DISTANCE_SOURCES):
        if source in metres:
            known = metres[source].dropna().astype(float)
            best.loc[known.index, "distance_m"] = known
            best.loc[known.index, "distance_source"] = source
    return best


def fixation_distances(frames: pd.DataFrame) -> pd.DataFrame:
    """By fixation: the best source among its frames, and the median of the frames that have it."""
    rank = frames["distance_source"].map({source: number for number, source in enumerate(DISTANCE_SOURCES)})
    best = frames[rank == rank.groupby(frames["fixation_id"]).transform("min")]
    return best.groupby("fixation_id").agg({"distance_m": "median", "distance_source": "first"}).round(3)
