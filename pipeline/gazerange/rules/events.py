"""Rules that need only the clock: the task's span, and the `fixed` rule's intervals."""

from collections import defaultdict

import numpy as np
import pandas as pd

from gazerange.arrays import Bools, Ints
from gazerange.errors import InputError, suggestion
from gazerange.scenes.parts import TaskEvents
from gazerange.scenes.scene import Scene
from gazerange.times import NO_MATCH, NS_PER_S, containing_interval

EARLIEST_NS, LATEST_NS = np.iinfo(np.int64).min, np.iinfo(np.int64).max
REMEDY = "Add the missing event, or remove the spare one."


def within_task(times_ns: Ints, events: pd.DataFrame, task: TaskEvents) -> Bools:
    """The default events may be absent, which leaves that end open. Events that a scene names may not."""
    start, end = task.names
    starts_ns = event_times_ns(start, events, required=task.start is not None)
    ends_ns = event_times_ns(end, events, required=task.end is not None)
    starts_ns = starts_ns if len(starts_ns) else np.array([EARLIEST_NS])
    ends_ns = ends_ns if len(ends_ns) else np.array([LATEST_NS])
    closing_ns = paired_ends_ns(start, starts_ns, end, ends_ns, times_ns)
    return containing_interval(times_ns, starts_ns, closing_ns) != NO_MATCH


def paired_ends_ns(start: str, starts_ns: Ints, end: str, ends_ns: Ints, frames_ns: Ints) -> Ints:
    """The end of each start, where the two kinds of event must alternate."""
    closing_ns = closing_ends_ns(start, starts_ns, end, ends_ns, frames_ns)
    _refuse_spare_ends([start], end, np.setdiff1d(ends_ns, closing_ns), frames_ns)
    return closing_ns


def fixed_distances(times_ns: Ints, events: pd.DataFrame, scene: Scene) -> pd.Series:
    """The label or metres at each time, or "". Where intervals overlap, the later one in the scene counts."""
    distances = pd.Series(scene.distance or "", index=range(len(times_ns)), dtype=object)
    used_ns: dict[str, list[int]] = defaultdict(list)
    for interval in scene.intervals:
        starts_ns = event_times_ns(interval.start, events, required=True)
        ends_ns = event_times_ns(interval.end, events, required=True)
        closing_ns = closing_ends_ns(interval.start, starts_ns, interval.end, ends_ns, times_ns)
        distances[containing_interval(times_ns, starts_ns, closing_ns) != NO_MATCH] = interval.distance
        used_ns[comparable_name(interval.start)].extend(starts_ns)
        used_ns[comparable_name(interval.end)].extend(closing_ns)
    # Intervals may share an end's name, and one's end may start another, so ends are judged over them all.
    for interval in scene.intervals:
        name = comparable_name(interval.end)
        starts = [other.start for other in scene.intervals if comparable_name(other.end) == name]
        spare_ns = np.setdiff1d(event_times_ns(name, events), used_ns[name])
        _refuse_spare_ends(starts, interval.end, spare_ns, times_ns)
    return distances


def times_by_name(events: pd.DataFrame) -> dict[str, list[int]]:
    """The form in which a run keeps a recording's events."""
    return {str(name): times.tolist() for name, times in events.groupby("name", sort=False)["timestamp_ns"]}


def event_times_ns(name: str, events: pd.DataFrame, required: bool = False) -> Ints:
    times_ns = [
        time_ns
        for time_ns, event in zip(events["timestamp_ns"], events["name"], strict=True)
        if comparable_name(event) == comparable_name(name)
    ]
    if required and not times_ns:
        raise InputError(
            f"no event '{name}', which the scene names. {suggestion(name, events['name'].unique())}"
        )
    return np.unique(np.array(times_ns, dtype=np.int64))


def comparable_name(name: str) -> str:
    return name.strip().casefold()


def closing_ends_ns(start: str, starts_ns: Ints, end: str, ends_ns: Ints, frames_ns: Ints) -> Ints:
    """The end that follows each start. It must come no later than the next start."""
    following = np.searchsorted(ends_ns, starts_ns, side="right")
    if following[-1] == len(ends_ns):
        raise InputError(
            f"the last '{start}' event has no '{end}' event after it. "
            f"It is at {_when(starts_ns[-1], frames_ns)}. {REMEDY}"
        )
    if len(unmatched := np.flatnonzero(np.diff(following) == 0)):
        first, second = (_when(starts_ns[unmatched[0] + step], frames_ns) for step in (0, 1))
        raise InputError(
            f"the '{start}' event at {first} has no '{end}' event before the next '{start}', at {second}. "
            f"{REMEDY}"
        )
    return ends_ns[following]


def _refuse_spare_ends(starts: list[str], end: str, spare_ns: Ints, frames_ns: Ints) -> None:
    if len(spare_ns):
        names = " or ".join(f"'{start}'" for start in starts)
        raise InputError(
            f"the '{end}' event at {_when(spare_ns[0], frames_ns)} has no {names} event of its own "
            f"before it. {REMEDY}"
        )


def _when(time_ns: int, frames_ns: Ints) -> str:
    """From the first frame, as `check` lists events."""
    return f"{(time_ns - frames_ns[0]) / NS_PER_S:.1f} s"
