"""Labels as intervals of time, which is how other tools hold them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.times import frame_stops_ns


class CodedInterval(NamedTuple):
    """One stretch that a person coded, in the time that a player of the video shows."""

    start_s: float
    stop_s: float
    label: str  # as they wrote it
    annotator: str  # ELAN's tier, or BORIS's subject
    observation: str = ""  # BORIS keeps many recordings in one file
    media: str = ""  # the video's path or address on the coder's computer


def intervals_of(values: pd.Series, starts: Ints, stops: Ints) -> pd.DataFrame:
    """`start`, `stop` and `value` of each stretch of equal values but "", from each frame's own times."""
    frames = pd.DataFrame({"start": starts, "stop": stops, "value": values.to_numpy()})
    follows_gap = starts != np.roll(stops, 1)
    stretch = ((frames["value"] != frames["value"].shift()) | follows_gap).cumsum()
    intervals = frames.groupby(stretch).agg({"start": "first", "stop": "last", "value": "first"})
    return intervals[(intervals["value"] != "") & (intervals["stop"] > intervals["start"])]


def tracker_intervals_ns(frames: pd.DataFrame) -> pd.DataFrame:
    """The `final` labels on the tracker's clock."""
    starts_ns = frames["timestamp"].to_numpy()
    return intervals_of(frames["final"], starts_ns, frame_stops_ns(starts_ns))
