"""Each frame's gaze and fixation, and the reasons that keep a frame from any rule."""

from typing import Any

import numpy as np
import pandas as pd

from gazerange.errors import InputError
from gazerange.labels import Method
from gazerange.recordings.recording import Recording
from gazerange.rules.events import fixed_distances, within_task
from gazerange.scenes.scene import Scene
from gazerange.times import NO_MATCH, NS_PER_MS, containing_interval, nearest_sample

MAX_GAZE_GAP_NS = 25 * NS_PER_MS
PAPER_INDOOR_GAZE_GAP_NS = 500 * NS_PER_MS


def gaze_by_frame(
    recording: Recording, max_gap_ns: int = MAX_GAZE_GAP_NS, flags: bool = True
) -> pd.DataFrame:
    """x_px, y_px, worn and blink on each frame. Without `flags`, only coordinates count."""
    gaze = recording.gaze if flags else recording.gaze.assign(worn=True, blink=False)
    gaze = gaze[gaze[["x_px", "y_px"]].notna().all(axis=1) | gaze["blink"] | ~gaze["worn"]]
    nearest = nearest_sample(recording.frame_times_ns, gaze["timestamp_ns"], max_gap_ns)
    # NO_MATCH picks the value that is appended.
    absent = {"x_px": np.nan, "y_px": np.nan, "worn": True, "blink": False}
    return pd.DataFrame({name: np.append(gaze[name], value)[nearest] for name, value in absent.items()})


def frame_table(recording: Recording, fixations: pd.DataFrame, scene: Scene, method: Method) -> pd.DataFrame:
    """timestamp, frame_index, gaze_x, gaze_y, fixation_id, and reason: "" where a source may decide."""
    times_ns = recording.frame_times_ns
    indoors = method == "paper" and scene.rule == "zones"
    gaze = gaze_by_frame(
        recording, PAPER_INDOOR_GAZE_GAP_NS if indoors else MAX_GAZE_GAP_NS, method == "fast"
    )
    try:
        in_task = within_task(times_ns, recording.events, scene.task)
        if scene.rule == "fixed":
            in_task &= (fixed_distances(times_ns, recording.events, scene) != "").to_numpy()
    except InputError as error:
        raise InputError(f"{recording.path}: {error}") from None
    reasons: dict[str, Any] = {
        "outside_task": ~in_task,
        "not_worn": ~gaze["worn"],
        "blink": gaze["blink"],
        "no_gaze": gaze["x_px"].isna() | gaze["y_px"].isna(),
        # The paper's rules take gaze wherever it is.
        "gaze_outside_frame": outside_frame(gaze["x_px"], gaze["y_px"], recording.size_px)
        & (method == "fast"),
    }
    within = containing_interval(times_ns, fixations["start_ns"], fixations["end_ns"])
    ids = pd.array(np.append(fixations["fixation_id"].to_numpy(np.int64), 0)[within], dtype="Int64")
    ids[within == NO_MATCH] = pd.NA
    return pd.DataFrame(
        {
            "timestamp": times_ns,
            "frame_index": np.arange(len(times_ns)),
            "gaze_x": gaze["x_px"],
            "gaze_y": gaze["y_px"],
            "fixation_id": ids,
            "reason": np.select(list(reasons.values()), np.array(list(reasons)), default=""),
        }
    )


def outside_frame(x_px: pd.Series, y_px: pd.Series, size_px: tuple[int, int] | None) -> pd.Series:
    width, height = size_px or (np.inf, np.inf)
    return (x_px < 0) | (y_px < 0) | (x_px >= width) | (y_px >= height)
