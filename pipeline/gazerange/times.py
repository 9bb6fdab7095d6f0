"""Matching times. All are int64 nanoseconds: float64 would round a UTC time to 256 ns."""

import numpy as np
from numpy.typing import ArrayLike

from gazerange.arrays import Ints

NS_PER_MS = 1_000_000
NS_PER_S = 1_000_000_000
NO_MATCH = -1
MAX_FRAME_NS = 250 * NS_PER_MS  # a longer step from one frame to the next is a gap in the video


def frame_stops_ns(starts_ns: Ints) -> Ints:
    """A frame lasts until the next. The last one, and one before a gap, last the usual time."""
    steps_ns = np.diff(starts_ns)
    usual_ns = int(np.median(steps_ns)) if len(steps_ns) else 0
    lengths_ns = np.where(steps_ns > MAX_FRAME_NS, np.minimum(steps_ns, usual_ns), steps_ns)
    return starts_ns + np.append(lengths_ns, usual_ns)


def nearest_sample(times_ns: ArrayLike, sample_times_ns: ArrayLike, max_gap_ns: int | None = None) -> Ints:
    """For each time, the index of the nearest sorted sample (the earlier on a tie), or NO_MATCH."""
    times = np.asarray(times_ns, dtype=np.int64)
    samples = np.asarray(sample_times_ns, dtype=np.int64)
    if not len(samples):
        return np.full(len(times), NO_MATCH)
    after = np.minimum(np.searchsorted(samples, times), len(samples) - 1)
    before = np.maximum(after - 1, 0)
    nearest = np.where(abs(times - samples[before]) <= abs(samples[after] - times), before, after)
    if max_gap_ns is None:
        return nearest
    return np.where(abs(samples[nearest] - times) <= max_gap_ns, nearest, NO_MATCH)


def containing_interval(times_ns: ArrayLike, starts_ns: ArrayLike, ends_ns: ArrayLike) -> Ints:
    """For each time, the index of the interval that holds it, both ends included, or NO_MATCH.

    Intervals are sorted by start. Where two touch or overlap, the later one takes what they share.
    """
    times = np.asarray(times_ns, dtype=np.int64)
    ends = np.asarray(ends_ns, dtype=np.int64)
    if not len(ends):
        return np.full(len(times), NO_MATCH)
    latest = np.searchsorted(np.asarray(starts_ns, dtype=np.int64), times, side="right") - 1
    # Past the end of an interval that lies within an earlier one, the earlier one still holds.
    longest = np.maximum.accumulate(np.where(ends == np.maximum.accumulate(ends), np.arange(len(ends)), 0))
    holder = np.where(times <= ends[latest], latest, longest[latest])
    return np.where((latest >= 0) & (times <= ends[holder]), holder, NO_MATCH)
