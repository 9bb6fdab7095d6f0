"""Putting any tracker's samples into the tables that a Recording holds."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazerange.arrays import Bools, Floats, Ints
from gazerange.errors import InputError
from gazerange.recordings.time_order import check_gaze_clock
from gazerange.times import NO_MATCH, NS_PER_S, containing_interval

NO_FRAMES: Ints = np.empty(0, dtype=np.int64)
EYES = ("left", "right")
EYE_STATE_COLUMNS = [
    f"{eye}_{name}"
    for eye in EYES
    for name in ("pupil_mm", "centre_x_mm", "centre_y_mm", "centre_z_mm", "axis_x", "axis_y", "axis_z")
]
GYRO_COLUMNS = ["gyro_x_deg_s", "gyro_y_deg_s", "gyro_z_deg_s"]
NEON_SIZE_PX = (1600, 1200)
NEON_IMU_TILT_DEG = -102  # about x, from the scene camera's axes to the IMU's


def to_ns(times: ArrayLike, path: Path, ns_per_unit: int = NS_PER_S) -> Ints:
    """Times that `path` gives as fractions of a larger unit."""
    scaled = np.asarray(times, dtype=np.float64) * ns_per_unit
    if not (abs(scaled) < 2**62).all():
        raise InputError(f"{path}: a time is empty, or too large for its unit.")
    return np.rint(scaled).astype(np.int64)


def in_time_order(samples: pd.DataFrame) -> pd.DataFrame:
    """Sorted, and with only the first of the samples that share a time."""
    times_ns = samples["timestamp_ns"].to_numpy()
    if (np.diff(times_ns) > 0).all():
        return samples.reset_index(drop=True)
    return samples.iloc[np.unique(times_ns, return_index=True)[1]].reset_index(drop=True)


def gaze_table(
    path: Path,
    times_ns: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    worn: ArrayLike = True,
    blink: ArrayLike = False,
) -> pd.DataFrame:
    x, y = np.asarray(x_px, dtype=np.float64), np.asarray(y_px, dtype=np.float64)
    if not len(x):
        raise InputError(f"{path}: has no gaze samples. Export or copy it again.")
    found = np.isfinite(x) & np.isfinite(y)
    columns = {
        "timestamp_ns": np.asarray(times_ns, dtype=np.int64),
        "x_px": np.where(found, x, np.nan),
        "y_px": np.where(found, y, np.nan),
        "worn": np.full(len(x), worn, dtype=bool),
        "blink": np.full(len(x), blink, dtype=bool),
    }
    gaze = pd.DataFrame(columns)
    check_gaze_clock(path, gaze)
    return in_time_order(gaze)


def fixation_table(
    path: Path, ids: ArrayLike, starts_ns: ArrayLike, ends_ns: ArrayLike
) -> pd.DataFrame | None:
    table = pd.DataFrame({"fixation_id": ids, "start_ns": starts_ns, "end_ns": ends_ns}).drop_duplicates()
    if table["fixation_id"].isna().any():
        raise InputError(f"{path}: a fixation has no id.")
    faults = {
        "is listed twice, with different times": table["fixation_id"].duplicated(),
        "ends before it starts": table["end_ns"] < table["start_ns"],
    }
    for fault, rows in faults.items():
        if rows.any():
            raise InputError(f"{path}: fixation {table['fixation_id'][rows].iloc[0]} {fault}.")
    return table.astype("int64").sort_values("start_ns", ignore_index=True) if len(table) else None


def event_table(times_ns: ArrayLike = (), names: ArrayLike = ()) -> pd.DataFrame:
    columns = {"timestamp_ns": np.asarray(times_ns, np.int64), "name": pd.array(np.asarray(names), "str")}
    return (
        pd.DataFrame(columns).drop_duplicates().sort_values("timestamp_ns", kind="stable", ignore_index=True)
    )


def joined_events(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([first, second])
    return event_table(both["timestamp_ns"], both["name"])


def during(times_ns: ArrayLike, starts_ns: ArrayLike, ends_ns: ArrayLike) -> Bools:
    """Which times lie in any of the intervals, which may overlap and come in any order."""
    starts, ends = np.asarray(starts_ns, dtype=np.int64), np.asarray(ends_ns, dtype=np.int64)
    order = np.argsort(starts)
    return containing_interval(times_ns, starts[order], np.maximum.accumulate(ends[order])) != NO_MATCH


def sample_table(times_ns: ArrayLike, values: ArrayLike, columns: list[str]) -> pd.DataFrame | None:
    """Eye states or gyroscope samples; None where there are none."""
    table = pd.DataFrame(np.asarray(values, dtype=np.float64).reshape(-1, len(columns)), columns=columns)
    if table.isna().to_numpy().all():
        return None
    table.insert(0, "timestamp_ns", np.asarray(times_ns, dtype=np.int64))
    return in_time_order(table)


def neon_imu_to_camera(vectors: ArrayLike) -> Floats:
    cosine, sine = np.cos(np.radians(NEON_IMU_TILT_DEG)), np.sin(np.radians(NEON_IMU_TILT_DEG))
    return np.asarray(vectors) @ np.array([[1, 0, 0], [0, cosine, -sine], [0, sine, cosine]])


def usable_gaze(gaze: pd.DataFrame) -> pd.DataFrame:
    return gaze[gaze["worn"] & ~gaze["blink"] & gaze["x_px"].notna()]


def runs_of(flags: Bools) -> Ints:
    """The start and the end (exclusive) of each stretch of True."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
