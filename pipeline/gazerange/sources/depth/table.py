"""Reading `--depth`: metres at the gaze, from a depth camera or another program."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Floats, Ints
from gazerange.errors import InputError
from gazerange.tables import Column, has_column, read_table
from gazerange.tables.by_frame import FRAME_INDEX, TIMESTAMP, frame_key, measured_metres
from gazerange.times import NO_MATCH, NS_PER_MS, nearest_sample

DISTANCE = Column(["distance_m", "depth_meters"], "number")  # the second is that of Pupil Labs' plugin
MAX_GAP_NS = 100 * NS_PER_MS
IMPLAUSIBLE_NEAREST_M = 100


def has_timestamps(path: Path) -> bool:
    """Without them, nothing shows which recording a table describes."""
    return has_column(path, TIMESTAMP.headers)


def read_depth(path: Path, frame_times_ns: Ints) -> Floats:
    """Metres on each frame, or NaN."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. A --depth folder holds <recording>.csv for each recording.")
    table = read_table(path, {"timestamp": TIMESTAMP, "frame_index": FRAME_INDEX, "distance_m": DISTANCE})
    key = frame_key(path, table)
    metres = _checked_metres(path, table, key)
    if key == "timestamp":
        on_frames = _at_times(metres, frame_times_ns)
        if np.isnan(on_frames).all():
            raise InputError(
                f"{path}: none of its distances falls within the recording. Its timestamps, in nanoseconds, "
                f"start at {metres.index[0]}, and the recording's at {frame_times_ns[0]}."
            )
        return on_frames
    if strays := [index for index in metres.index[[0, -1]] if not 0 <= index < len(frame_times_ns)]:
        raise InputError(f"{path}: frame {strays[0]}, but the video has {len(frame_times_ns)}, from 0.")
    return metres.reindex(range(len(frame_times_ns))).to_numpy()


def _checked_metres(path: Path, table: pd.DataFrame, key: str) -> pd.Series:
    """By `key`, in order and each once."""
    table = table.assign(distance_m=measured_metres(path, table))
    measured = table[table["distance_m"].notna()]
    if measured.empty:
        raise InputError(
            f"{path}: has no distances. In Pupil Labs' plugin, only the metric model exports metres."
        )
    if measured[key].isna().any():
        raise InputError(f"{path}: a row has a distance but no {key}.")
    if (nearest_m := measured["distance_m"].min()) > IMPLAUSIBLE_NEAREST_M:
        raise InputError(f"{path}: its least distance is {nearest_m:g}. Give metres, not millimetres.")
    by_key = table.dropna(subset=key).astype({key: "int64"}).groupby(key)["distance_m"]
    if (repeats := by_key.nunique().loc[lambda count: count > 1]).size:
        raise InputError(f"{path}: {key} {repeats.index[0]} has two rows with different distances.")
    return by_key.first()


def _at_times(metres: pd.Series, frame_times_ns: Ints) -> Floats:
    """A sensor has its own rate. The nearest row serves unless it is a whole step away, as in a gap."""
    steps_ns = [np.median(np.diff(times)) for times in (metres.index, frame_times_ns) if len(times) > 1]
    max_gap_ns = min(int(0.75 * max(steps_ns, default=MAX_GAP_NS)), MAX_GAP_NS)
    rows = nearest_sample(frame_times_ns, metres.index, max_gap_ns)
    return np.where(rows == NO_MATCH, np.nan, metres.to_numpy()[rows])
