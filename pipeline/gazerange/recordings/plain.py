"""Any video with a table of gaze in its pixels, timed from its first frame."""

from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.arrays import Ints
from gazerange.errors import InputError
from gazerange.recordings import streams
from gazerange.recordings.folder import VIDEO_PATTERNS, Folder
from gazerange.recordings.recording import Recording
from gazerange.tables import Column, read_table

NS_PER_UNIT = {"s": 10**9, "ms": 10**6, "us": 10**3, "ns": 1}
TIME_WORDS = ("timestamp", "time", "t")
# In order of preference.
TIMES = {
    **{unit: Column([f"{word} [{unit}]" for word in TIME_WORDS], "time", False) for unit in NS_PER_UNIT},
    "no unit": Column(TIME_WORDS, "time", required=False),
    "frame": Column(["frame_index", "frame_idx", "frame"], "integer", required=False),
}
POINT = {axis: Column([axis, f"{axis} [px]", f"gaze {axis}", f"gaze {axis} [px]"], "number") for axis in "xy"}
FLAGS = {
    "worn": Column(["worn"], "flag", required=False, empty_flag=True),
    "blink": Column(["blink", "blink id"], "flag", required=False),
    "blink_id": Column(["blink id"], "text", required=False),
}
# Under a thousandfold apart, so at most one unit fits. A counter (1, 2, 3) fits none.
SLOWEST_HZ, FASTEST_HZ = 4, 600
GAZE_NAMES = ("gaze.csv", "gaze.tsv", "gaze.txt")


def recognises(folder: Folder) -> bool:
    return bool(_gaze_paths(folder))


def has_gaze_table(folder: Folder) -> bool:
    """Stricter than `recognises`, which takes any table with an x so as to say what else it lacks."""
    times = [header for column in TIMES.values() for header in column.headers]
    return bool(folder.find(*GAZE_NAMES)) or any(
        folder.has_column(path.name, *POINT["y"].headers) and folder.has_column(path.name, *times)
        for path in _gaze_paths(folder)
    )


def read(folder: Folder) -> Recording:
    gaze_path, *others = _gaze_paths(folder)
    if others:
        raise InputError(
            f"{folder.path}: both {gaze_path.name} and {others[0].name} hold gaze. Move one out."
        )
    video, events_path = folder.only_video(), folder.find("events.csv")
    frames_ns = video.own_times_ns() - video.own_times_ns()[0] if video else streams.NO_FRAMES
    gaze = read_table(gaze_path, TIMES | POINT | FLAGS)
    # Some trackers write 0,0 while the eye is lost. No real gaze rests on that exact point.
    at_origin = (gaze["x"] == 0) & (gaze["y"] == 0)
    if (at_origin & at_origin.shift(fill_value=False)).any():
        gaze = gaze.assign(x=gaze["x"].mask(at_origin), y=gaze["y"].mask(at_origin))
    if len(gaze) > 1 and gaze[["x", "y"]].abs().max(axis=1).quantile(0.9) <= 1.5:
        raise InputError(
            f"{gaze_path}: x and y are fractions. Give pixels from the picture's top-left corner."
        )
    unit = _unit(gaze_path, gaze)
    events = streams.event_table()
    if events_path:
        table = read_table(events_path, TIMES | {"name": Column(["name", "event"], "text")})
        events = streams.event_table(_times_ns(events_path, table, unit, frames_ns), table["name"])
    times_ns = _times_ns(gaze_path, gaze, unit, frames_ns)
    flags = gaze.get("worn", True), gaze.get("blink", False)
    return Recording(
        path=folder.path,
        format="plain",
        frame_times_ns=frames_ns,
        video=video,
        gaze=streams.gaze_table(gaze_path, times_ns, gaze["x"], gaze["y"], *flags),
        fixations=None,
        events=events,
        camera=None,
        wearer=None,
        files=(*(video.paths if video else ()), *filter(None, (gaze_path, events_path))),
        blink_count=gaze["blink_id"][gaze["blink"]].nunique() if "blink_id" in gaze else None,
    )


def _gaze_paths(folder: Folder) -> list[Path]:
    if named := folder.matching(*GAZE_NAMES):
        return named
    tables = folder.matching("*.csv", "*.tsv") if folder.find(*VIDEO_PATTERNS) else []
    # A run's own tables have gaze columns too, and a label.
    return [
        path
        for path in tables
        if folder.has_column(path.name, *POINT["x"].headers) and not folder.has_column(path.name, "auto")
    ]


def _unit(path: Path, gaze: pd.DataFrame) -> str:
    """The unit of a time column whose header names none: the one that gives an eye tracker's rate."""
    if not any(name in gaze for name in NS_PER_UNIT) and "no unit" in gaze and len(gaze):
        step = gaze["no unit"].drop_duplicates().sort_values().diff().median()
        for unit, ns_per_unit in NS_PER_UNIT.items():
            if SLOWEST_HZ <= 1e9 / (step * ns_per_unit) <= FASTEST_HZ:
                return unit
        raise InputError(f"{path}: the unit of time is unclear. Call the column time_s or time_ms.")
    return next((name for name in NS_PER_UNIT if name in gaze), "s")


def _times_ns(path: Path, table: pd.DataFrame, gaze_unit: str, frames_ns: Ints) -> Ints:
    name = next((name for name in TIMES if name in table), None)
    if name is None:
        raise InputError(f"{path}: no column of times. Add time_s, time_ms or frame_index.")
    if name != "frame":
        return streams.to_ns(table[name], path, NS_PER_UNIT.get(name, NS_PER_UNIT[gaze_unit]))
    indices = table[name].fillna(-1).to_numpy(dtype=np.int64)
    if len(absent := indices[(indices < 0) | (indices >= len(frames_ns))]):
        raise InputError(f"{path}: names frame {absent[0]}, but there are {len(frames_ns)} frames, from 0.")
    return frames_ns[indices]
