"""Time, dwells and switches, from frames that each have a category: a label, an object, or near work."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Floats, Ints
from gazerange.labels import NEVER_LABELLED
from gazerange.times import NS_PER_S, frame_stops_ns

NOTHING = -1  # the category of an unassigned frame, which as an index picks the last of a list


class TimedFrames(NamedTuple):
    start_ns: Ints
    end_ns: Ints
    category: Ints

    @property
    def seconds(self) -> Floats:
        return (self.end_ns - self.start_ns) / NS_PER_S

    def taken(self, which: slice | Bools | Ints) -> "TimedFrames":
        return TimedFrames(*(column[which] for column in self))

    def seconds_by_category(self, categories: int) -> Floats:
        """With the unassigned time last. Its sum is the denominator of every share."""
        lengths_ns = self.end_ns - self.start_ns
        totals_ns = np.bincount(self.category - NOTHING, lengths_ns, categories + 1)
        return np.append(totals_ns[1:], totals_ns[0]) / NS_PER_S


class Dwells(NamedTuple):
    start_ns: Ints
    end_ns: Ints
    category: Ints
    previous: Ints  # the category just left, or NOTHING after a longer break

    @property
    def seconds(self) -> Floats:
        return (self.end_ns - self.start_ns) / NS_PER_S


def in_task(frames: pd.DataFrame) -> Bools:
    """The rows of a frame table that count as time."""
    return np.logical_and.reduce([(frames["reason"] != reason).to_numpy() for reason in NEVER_LABELLED])


def timed_frames(frames: pd.DataFrame, column: str, names: Sequence[str]) -> TimedFrames:
    """The frames in the task."""
    starts_ns = frames["timestamp"].to_numpy()
    every = TimedFrames(starts_ns, frame_stops_ns(starts_ns), categories_of(frames[column], names))
    return every.taken(in_task(frames))


def categories_of(cells: pd.Series, names: Sequence[str]) -> Ints:
    rows, words = pd.factorize(cells)
    return np.array([names.index(word) if word in names else NOTHING for word in words], np.int64)[rows]


def find_dwells(frames: TimedFrames, min_dwell_s: float, max_break_s: float) -> Dwells:
    """Stays in one category. One that is too short is dropped, and then counts as a break in the others."""
    frames = _joined(frames)
    frames = frames.taken(frames.category != NOTHING)
    stay = np.cumsum(frames.category != _previous(frames, max_break_s))
    stays_s = np.bincount(stay, frames.end_ns - frames.start_ns) / NS_PER_S
    frames = frames.taken(stays_s[stay] >= min_dwell_s)
    previous = _previous(frames, max_break_s)
    is_first = frames.category != previous
    return Dwells(*_spans(frames, is_first), previous[is_first])


def _joined(frames: TimedFrames) -> TimedFrames:
    """Touching frames of one category as one, which leaves a tenth of the work."""
    is_first = np.ones(len(frames.category), bool)
    is_first[1:] = (frames.category[1:] != frames.category[:-1]) | (frames.start_ns[1:] != frames.end_ns[:-1])
    return _spans(frames, is_first)


def _spans(frames: TimedFrames, is_first: Bools) -> TimedFrames:
    firsts = np.flatnonzero(is_first)
    lasts = np.append(firsts, len(is_first))[1:] - 1
    return TimedFrames(frames.start_ns[firsts], frames.end_ns[lasts], frames.category[firsts])


def _previous(frames: TimedFrames, max_break_s: float) -> Ints:
    previous = np.full(len(frames.category), NOTHING)
    breaks_s = (frames.start_ns[1:] - frames.end_ns[:-1]) / NS_PER_S
    previous[1:] = np.where(breaks_s <= max_break_s, frames.category[:-1], NOTHING)
    return previous


def time_figures(seconds: Floats, dwells: Dwells) -> list[dict[str, float]]:
    """A row for each category of `seconds_by_category`. The last, unassigned, has no dwells."""
    of_seconds = seconds.sum()
    rows = [
        {"seconds": part, "of_seconds": of_seconds, "share": part / of_seconds if of_seconds else np.nan}
        for part in seconds
    ]
    every_s, is_switch = dwells.seconds, dwells.previous != NOTHING
    for category, row in enumerate(rows[:-1]):
        own = dwells.category == category
        lengths_s = every_s[own].tolist()
        row.update(dwells=len(lengths_s), switches=int(np.count_nonzero(is_switch[own])))
        if lengths_s:
            row.update(
                mean_dwell_s=fmean(lengths_s),
                median_dwell_s=median(lengths_s),
                longest_dwell_s=max(lengths_s),
            )
    return rows
