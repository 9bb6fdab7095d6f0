"""The paper's angular error: gaze against a target that the wearer was told to look at."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from gazerange.errors import InputError, suggestion
from gazerange.recordings.fixations import detect_fixations
from gazerange.recordings.identity import by_recording
from gazerange.recordings.recording import Recording
from gazerange.recordings.streams import usable_gaze
from gazerange.tables import Column, read_table
from gazerange.times import NO_MATCH, containing_interval, nearest_sample

MAX_DEVIATIONS = 4
TARGET_COLUMNS = {
    "recording": Column(["recording"], "text"),
    "event": Column(["event"], "text", required=False),
    **{axis: Column([f"target_{axis}", f"target_{axis}_px", axis], "number") for axis in "xy"},
}


class Target(NamedTuple):
    event: str
    point_px: tuple[float, float]


class AngularError(BaseModel):
    mean_deg: float
    samples: int
    dropped_samples: int  # beyond four median absolute deviations from the median


def read_targets(path: Path, names: list[str], event: str | None) -> dict[str, Target]:
    """`event` serves the rows that name none."""
    targets = {}
    for name, row in by_recording(path, read_table(path, TARGET_COLUMNS), names).items():
        if not (row_event := row.get("event") or event):
            raise InputError(f"{path}: no event for '{name}'. Add an 'event' column or --calibration-event.")
        if not np.isfinite([row["x"], row["y"]]).all():
            raise InputError(f"{path}: the target of '{name}' has no position.")
        targets[name] = Target(row_event, (row["x"], row["y"]))
    return targets


def angular_error(recording: Recording, target: Target) -> AngularError:
    """Over the fixation that holds the event's first occurrence, without the event's own sample."""
    if recording.camera is None:
        raise InputError("the scene camera's calibration is missing.")
    events = recording.events
    event_ns = events["timestamp_ns"][events["name"] == target.event].to_numpy()[:1]
    if not len(event_ns):
        raise InputError(f"no event '{target.event}'. {suggestion(target.event, events['name'].unique())}")
    fixations = detect_fixations(recording) if recording.fixations is None else recording.fixations
    [row] = containing_interval(event_ns, fixations["start_ns"], fixations["end_ns"])
    if row == NO_MATCH:
        raise InputError(f"event '{target.event}' is not within a fixation.")
    gaze = recording.gaze.drop(index=nearest_sample(event_ns, recording.gaze["timestamp_ns"]).tolist())
    gaze = usable_gaze(gaze[gaze["timestamp_ns"].between(*fixations[["start_ns", "end_ns"]].iloc[row])])
    if gaze.empty:
        raise InputError(f"the fixation at event '{target.event}' has no usable gaze.")
    errors_deg = recording.camera.angle_deg(gaze[["x_px", "y_px"]], [target.point_px])
    deviations_deg = abs(errors_deg - np.median(errors_deg))
    kept_deg = errors_deg[deviations_deg <= MAX_DEVIATIONS * np.median(deviations_deg)]
    dropped = len(errors_deg) - len(kept_deg)
    return AngularError(mean_deg=kept_deg.mean(), samples=len(kept_deg), dropped_samples=dropped)
