"""Time at each distance, dwells and transitions, from frame labels alone."""

from itertools import permutations

import numpy as np
import pandas as pd

from gazerange.labels import DISTANCES
from gazerange.times import NS_PER_MS, NS_PER_S

# Long enough for a blink, or for a saccade across something that has no label.
MAX_BREAK_NS = 500 * NS_PER_MS
MAX_FRAME_NS = 250 * NS_PER_MS


def find_dwells(frames: pd.DataFrame) -> pd.DataFrame:
    """Each stay at one distance. `previous` is the distance just left, or "" after a longer break."""
    starts_ns = frames["timestamp"].to_numpy()
    steps_ns = np.diff(starts_ns)
    usual_ns = int(np.median(steps_ns)) if len(steps_ns) else 0
    lengths_ns = np.append(np.where(steps_ns > MAX_FRAME_NS, usual_ns, steps_ns), usual_ns)
    seen = frames.assign(end=starts_ns + lengths_ns, seconds=lengths_ns / NS_PER_S)[frames["label"] != ""]
    unbroken = seen["timestamp"] - seen["end"].shift(fill_value=0) <= MAX_BREAK_NS
    seen["previous"] = seen["label"].shift(fill_value="").where(unbroken, "")
    dwells = seen.groupby((seen["label"] != seen["previous"]).cumsum()).agg(
        distance=("label", "first"),
        previous=("previous", "first"),
        start_timestamp=("timestamp", "first"),
        end_timestamp=("end", "last"),
        labelled_s=("seconds", "sum"),
    )
    dwells["duration_s"] = (dwells["end_timestamp"] - dwells["start_timestamp"]) / NS_PER_S
    return dwells.reset_index(drop=True)


def time_at_distance(dwells: pd.DataFrame) -> pd.DataFrame:
    table = dwells.groupby("distance").agg(
        seconds=("labelled_s", "sum"),
        dwells=("duration_s", "size"),
        mean_dwell_s=("duration_s", "mean"),
        median_dwell_s=("duration_s", "median"),
    )
    table = table.reindex(DISTANCES).fillna({"seconds": 0, "dwells": 0}).astype({"dwells": int})
    return table.assign(share=table["seconds"] / table["seconds"].sum()).reset_index(names="distance")


def count_transitions(dwells: pd.DataFrame) -> pd.DataFrame:
    counts = dwells.groupby(["previous", "distance"]).size()
    rows = [(*pair, counts.get(pair, 0)) for pair in permutations(DISTANCES, 2)]
    table = pd.DataFrame(rows, columns=["from", "to", "count"])
    return table.assign(per_minute=table["count"] * 60 / (dwells["labelled_s"].sum() or np.nan))
