"""Rules that need only the clock: the task's span, and the `fixed` rule's intervals."""

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Ints
from gazerange.errors import InputError, suggestion
from gazerange.scenes.scene import Scene, TaskEvents
from gazerange.times import NO_MATCH, containing_interval

EARLIEST_NS, LATEST_NS = np.iinfo(np.int64).min, np.iinfo(np.int64).max


def within_task(times_ns: Ints, events: pd.DataFrame, task: TaskEvents) -> Bools:
    """The default events may be absent, which leaves that end open. Events that a scene names may not."""
    starts = _times_of(task.start, events, required=task.start != TaskEvents().start)
    ends = _times_of(task.end, events, required=task.end != TaskEvents().end)
    return _between(times_ns, starts if len(starts) else np.array([EARLIEST_NS]), ends)


def fixed_distances(times_ns: Ints, events: pd.DataFrame, scene: Scene) -> pd.Series:
    """The distance at each time, or "". Where intervals overlap, the later one in the scene counts."""
    distances = pd.Series(scene.distance or "", index=range(len(times_ns)))
    for interval in scene.intervals:
        starts, ends = (_times_of(name, events, required=True) for name in (interval.start, interval.end))
        if starts[-1] >= ends[-1]:
            raise InputError(f"the last '{interval.start}' event has no '{interval.end}' event after it")
        distances[_between(times_ns, starts, ends)] = interval.distance
    return distances


def _between(times_ns: Ints, starts_ns: Ints, ends_ns: Ints) -> Bools:
    """From each start to the next end, both included, so that events may repeat."""
    if len(ends_ns) and ends_ns[-1] <= starts_ns[0]:
        raise InputError("an end event comes before its start event, and none after it")
    next_ends_ns = np.append(ends_ns, LATEST_NS)[np.searchsorted(ends_ns, starts_ns, side="right")]
    return containing_interval(times_ns, starts_ns, next_ends_ns) != NO_MATCH


def _times_of(name: str, events: pd.DataFrame, required: bool) -> Ints:
    times_ns = [
        time_ns
        for time_ns, event in zip(events["timestamp_ns"], events["name"], strict=True)
        if event.strip().casefold() == name.strip().casefold()
    ]
    if required and not times_ns:
        raise InputError(
            f"no event '{name}', which the scene names. {suggestion(name, events['name'].unique())}"
        )
    return np.array(times_ns, dtype=np.int64)
