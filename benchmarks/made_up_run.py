"""A run written straight from given labels, for timing and testing what reads runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from gazerange.runs.columns import FIXATION_COLUMNS, FRAME_COLUMNS
from gazerange.runs.manifest import Manifest, RecordingEntry
from gazerange.runs.run import Run
from gazerange.scenes.scene import Scene

START_NS = 1_728_546_105_870_000_123
FRAME_NS = 33_333_333


def new_run(folder: Path, **settings: Any) -> Run:
    defaults = {
        "created": "2026-05-04T10:00:00",
        "method": "fast",
        "scene": Scene(rule="fixed", distance="near"),
    }
    run = Run(folder, Manifest(**defaults | settings))
    run.write_manifest()
    return run


def add_recording(
    run: Run,
    name: str,
    auto: Sequence[str],
    fixations: Sequence[tuple[int, int]] = (),
    *,
    start_ns: int = START_NS,
    columns: Mapping[str, Any] | None = None,
    **entry: Any,
) -> None:
    """`fixations` are (first frame, last frame) pairs, numbered from 1; `columns` adds to the frames."""
    times = start_ns + FRAME_NS * np.arange(len(auto))
    first, last = np.array(fixations, dtype=np.int64).reshape(-1, 2).T
    ids = np.full(len(auto), np.nan)
    for number, (start, end) in enumerate(fixations, 1):
        ids[start : end + 1] = number
    frames = pd.DataFrame(
        {"timestamp": times, "frame_index": range(len(auto)), "auto": auto, "final": auto}
        | {
            "fixation_id": pd.array(ids, dtype="Int64"),
            "reason": np.where(np.equal(auto, ""), "no_object", ""),
        }
        | dict(columns or {})
    )
    spans = pd.DataFrame(
        {
            "fixation_id": np.arange(len(first)) + 1,
            "start_timestamp": times[first],
            "end_timestamp": times[last],
        }
    )
    run.write_tables(name, frames.reindex(columns=FRAME_COLUMNS), spans.reindex(columns=FIXATION_COLUMNS))
    defaults = {"path": run.folder.parent / "recordings" / name, "participant": name, "frames": len(auto)}
    defaults["fixations"] = len(spans)
    run.manifest.recordings[name] = RecordingEntry(**defaults | entry)
    run.write_manifest()
