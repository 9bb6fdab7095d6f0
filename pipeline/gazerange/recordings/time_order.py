"""Telling rows that were only reordered from a clock that went backwards.

Sorting undoes the first. After the second it would give frames the gaze of other frames.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from gazerange.arrays import Ints
from gazerange.errors import InputError
from gazerange.recordings.video import Video
from gazerange.times import NS_PER_MS, NS_PER_S

MAX_STEADY_STEP = 3  # usual intervals; a longer step is a gap
# A clock is reset now and then. A table sorted by another column goes back at a large share of its rows.
MIN_SHUFFLED_SHARE = 0.25
MIN_SHUFFLED_STEPS = 3
# Pupil Core interleaves its two eyes' samples, so gaze may overlap itself briefly.
MAX_OVERLAP_NS = 250 * NS_PER_MS
MAX_OVERLAP_SAMPLES = 5
MAX_REORDERED_GAP_NS = 60 * NS_PER_S

log = logging.getLogger(__name__)


def frame_times(path: Path, times_ns: ArrayLike, video: Video | None, max_spare: int = 0) -> Ints:
    """The time of each frame of one video file, from the list in `path`.

    The list may end with up to `max_spare` times of frames that were never written.
    """
    times = np.asarray(times_ns, dtype=np.int64)
    if not len(times):
        raise InputError(f"{path}: has no frame times. Export or copy it again.")
    if video is not None and video.frame_count != len(times):
        times = _one_for_each_frame(path, times, video, max_spare)
    if not len(_backward_steps(times)):
        return times
    if _is_shuffled(times) or (video is not None and _fits_video(np.sort(times), video)):
        return np.sort(times)
    return _without_stray_times(path, times)


def joined_frame_times(
    paths: Sequence[Path], listed_ns: Sequence[ArrayLike], video: Video | None, max_spare: int = 0
) -> Ints:
    """As `frame_times`, for a video in parts, each with a list of its own."""
    parts = [np.empty(0, dtype=np.int64)]
    for position, path in enumerate(paths):
        part_video = Video((video.paths[position],)) if video else None
        times = frame_times(path, listed_ns[position], part_video, max_spare)
        if position and times[0] < parts[-1][-1]:
            raise InputError(
                f"{path}: time goes backwards from the end of {paths[position - 1].name}. The clock was "
                "reset, or the parts are not of one recording. Label them in separate folders."
            )
        parts.append(times)
    return np.concatenate(parts)


def check_gaze_clock(path: Path, gaze: pd.DataFrame) -> None:
    """Refuse gaze in which two steady runs of samples claim the same time, or lie on different clocks."""
    if not len(_backward_steps(gaze["timestamp_ns"].to_numpy())):
        return
    times = gaze.drop_duplicates(["timestamp_ns", "x_px", "y_px"])["timestamp_ns"].to_numpy()
    # Not the median, which two interleaved runs can bring close to zero.
    interval_ns = np.quantile(np.diff(np.unique(times)), 0.75)
    max_overlap_ns = max(MAX_OVERLAP_NS, MAX_OVERLAP_SAMPLES * interval_ns)
    steps = np.diff(times)
    breaks = np.flatnonzero((steps < 0) | (steps > MAX_STEADY_STEP * interval_ns))
    runs = pd.DataFrame({"start": times[np.r_[0, breaks + 1]], "end": times[np.r_[breaks, len(times) - 1]]})
    runs = runs[runs["end"] - runs["start"] > max_overlap_ns].sort_values("start", kind="stable")
    # Each run against the one before it in time. The index still gives their order in the file.
    starts, ends, places = runs["start"].to_numpy(), runs["end"].to_numpy(), runs.index.to_numpy()
    overlaps_ns = ends[:-1] - starts[1:]
    on_another_clock = (-overlaps_ns > MAX_REORDERED_GAP_NS) & (np.diff(places) < 0)
    if (overlaps_ns > max_overlap_ns).any() or on_another_clock.any():
        step = steps.argmin()
        raise InputError(
            f"{path}: time goes backwards, from {_seconds(times[step])} to {_seconds(times[step + 1])}, so "
            "gaze cannot be matched to frames. If the clock was reset or two recordings were joined, keep "
            "only the samples of one side. If the rows were only reordered, use the original file."
        )


def _backward_steps(times: Ints) -> Ints:
    return np.flatnonzero(np.diff(times) < 0)


def _seconds(time_ns: int) -> str:
    return f"{time_ns / NS_PER_S:.3f} s"


def _one_for_each_frame(path: Path, times: Ints, video: Video, max_spare: int) -> Ints:
    distinct: Ints = pd.unique(times)
    if len(distinct) == video.frame_count:
        return distinct
    if 0 < len(times) - video.frame_count <= min(max_spare, video.frame_count // 2):
        return times[: video.frame_count]
    raise InputError(
        f"{path}: has {len(times)} timestamps, but {video.paths[0].name} has {video.frame_count} frames. "
        "One of them was cut, converted or taken from another recording."
    )


def _is_shuffled(times: Ints) -> bool:
    return len(_backward_steps(times)) >= max(MIN_SHUFFLED_STEPS, MIN_SHUFFLED_SHARE * len(times))


def _fits_video(times: Ints, video: Video) -> bool:
    """Whether the times keep within half a frame of the video file's own."""
    own_ns = video.own_times_ns()
    return bool(np.ptp(times - own_ns) < np.median(np.diff(own_ns)) / 2)


def _without_stray_times(path: Path, times: Ints) -> Ints:
    """A single wrong time is put midway between its neighbours, as Pupil Player does."""
    max_span_ns = MAX_STEADY_STEP * np.median(np.diff(times))
    mended = times.copy()
    steps = _backward_steps(times)
    for step in steps:
        # The wrong time is the one before the step or the one after: whichever is further out.
        middles_ns = {
            frame: times[frame - 1] + (times[frame + 1] - times[frame - 1]) // 2
            for frame in (step, step + 1)
            if 0 < frame < len(times) - 1 and 0 <= times[frame + 1] - times[frame - 1] <= max_span_ns
        }
        if middles_ns:
            stray = max(middles_ns, key=lambda frame: abs(times[frame] - middles_ns[frame]))
            mended[stray] = middles_ns[stray]
    if len(remaining := _backward_steps(mended)):
        frame = remaining[0] + 1
        raise InputError(
            f"{path}: time goes backwards at frame {frame}, from {_seconds(mended[frame - 1])} to "
            f"{_seconds(mended[frame])}, so gaze cannot be matched to frames. If the clock was reset, split "
            "the recording there. If the rows were only reordered, use the original file."
        )
    strays = np.flatnonzero(mended != times)
    log.warning(
        "%s: time goes backwards at frame %d (%d in all). Such a frame is timed by its two neighbours.",
        path,
        strays[0],
        len(strays),
    )
    return mended
