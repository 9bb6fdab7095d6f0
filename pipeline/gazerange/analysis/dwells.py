"""Time at each distance, dwells and transitions, from frame labels alone."""

from itertools import permutations

import numpy as np
import pandas as pd

from gazerange.labels import Labels
from gazerange.times import NS_PER_MS, NS_PER_S

# Long enough for a blink, or for a saccade across something that has no label.
MAX_BREAK_NS = 500 * NS_PER_MS
MAX_FRAME_NS = 250 * NS_PER_MS
MIN_DWELL_S = 0.075  # a frame or two is a saccade passing over, not a look


def timed_frames(frames: pd.DataFrame) -> pd.DataFrame:
    """The labelled frames, with their `end` and `seconds`. One before a gap has the usual length."""
    starts_ns = frames["timestamp"].to_numpy()
    steps_ns = np.diff(starts_ns)
    usual_ns = int(np.median(steps_ns)) if len(steps_ns) else 0
    lengths_ns = np.append(np.where(steps_ns > MAX_FRAME_NS, usual_ns, steps_ns), usual_ns)
    return frames.assign(end=starts_ns + lengths_ns, seconds=lengths_ns / NS_PER_S)[frames["label"] != ""]


def find_dwells(timed: pd.DataFrame) -> pd.DataFrame:
    """Each stay at one distance. `previous` is the distance just left, or "" after a longer break."""
    lasting = _with_stays(timed).groupby("stay")["seconds"].transform("sum") >= MIN_DWELL_S
    stays = _with_stays(timed[lasting]).groupby("stay")
    dwells = stays.agg(
        distance=("label", "first"),
        previous=("previous", "first"),
        start_timestamp=("timestamp", "first"),
        end_timestamp=("end", "last"),
    )
    dwells["duration_s"] = (dwells["end_timestamp"] - dwells["start_timestamp"]) / NS_PER_S
    return dwells.reset_index(drop=True)


def _with_stays(timed: pd.DataFrame) -> pd.DataFrame:
    unbroken = timed["timestamp"] - timed["end"].shift(fill_value=0) <= MAX_BREAK_NS
    previous = timed["label"].shift(fill_value="").where(unbroken, "")
    return timed.assign(previous=previous, stay=(timed["label"] != previous).cumsum())


def time_at_distance(timed: pd.DataFrame, dwells: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    table = dwells.groupby("distance")["duration_s"].agg(
        dwells="size", mean_dwell_s="mean", median_dwell_s="median"
    )
    table = table.reindex(labels).assign(seconds=timed.groupby("label")["seconds"].sum())
    table = table.fillna({"seconds": 0, "dwells": 0}).astype({"dwells": int})
    return table.assign(share=table["seconds"] / table["seconds"].sum()).reset_index(names="distance")


def count_transitions(timed: pd.DataFrame, dwells: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    counts = dwells.groupby(["previous", "distance"]).size()
    rows = [(*pair, counts.get(pair, 0)) for pair in permutations(labels, 2)]
    table = pd.DataFrame(rows, columns=["from", "to", "count"])
    return table.assign(per_minute=table["count"] * 60 / (timed["seconds"].sum() or np.nan))
