"""Events in the layout of Pupil Cloud's events.csv, which Neon Player imports."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from gazerange.exchange.intervals import tracker_intervals_ns
from gazerange.recordings.folder import Folder, read_json
from gazerange.runs.run import Run


def neon_files(run: Run, out: Path) -> Iterator[tuple[Path, pd.DataFrame]]:
    for name, entry in run.recordings.items():
        run.check_in_place(entry.path)
        intervals = tracker_intervals_ns(run.frame_labels(name, "timestamp", "final"))
        names = [f"{label}.{edge}" for label in intervals["value"] for edge in ("start", "end")]
        events = {
            "recording id": read_json(Folder.at(entry.path).find("info.json")).get("recording_id", ""),
            "timestamp [ns]": intervals[["start", "stop"]].to_numpy(np.int64).ravel(),
            "name": names,
            "type": "gazerange",
        }
        yield out / name / "events.csv", pd.DataFrame(events)
