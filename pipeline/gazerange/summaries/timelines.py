"""The figure of labels over time, with trials and events."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from gazerange.arrays import Floats, Ints
from gazerange.labels import Labels
from gazerange.summaries.dwells import NOTHING, TimedFrames
from gazerange.summaries.figure_style import FONT_PT, GREY, INK, WIDTH_IN, colours_by_name
from gazerange.times import NO_MATCH, NS_PER_S, containing_interval

MOMENTS = 1000  # drawn of each recording: as fine as print, and few enough for a small file
NO_FRAME = NOTHING - 1
MAX_SPELT_OUT = 4  # with more recordings, lanes are thin and a legend names them
LANE_PT, THIN_LANE_PT, GAP_PT, AXIS_PT, LEGEND_ROW_PT, LEGEND_KEY_PT = 10, 2.6, 6, 32, 13, 40
LETTER_PT, PT_PER_IN = 0.64 * FONT_PT, 72
TRIAL_STYLES = [(colour, dashes) for colour in (INK, "#a0408c") for dashes in ("-", (0, (4, 2)), (0, (1, 1)))]


class Timeline(NamedTuple):
    seconds: float
    categories: Ints  # at each of MOMENTS evenly spaced moments
    trials: Sequence[tuple[str, float, float]] = ()  # condition, start and end
    events_s: Sequence[float] = ()


class Lane(NamedTuple):
    kind: str  # events, condition or label
    name: str


def sampled_categories(frames: TimedFrames, first_ns: int, seconds: float) -> Ints:
    offsets_ns = ((np.arange(MOMENTS) + 0.5) / MOMENTS * seconds * NS_PER_S).astype(np.int64)
    frame = containing_interval(first_ns + offsets_ns, frames.start_ns, frames.end_ns)
    return np.where(frame == NO_MATCH, NO_FRAME, np.append(frames.category, 0)[frame])


def timeline_figure(
    timelines: Sequence[tuple[str, Timeline]],
    labels: Labels,
    conditions: Mapping[str, str],
    width_in: float = WIDTH_IN,
) -> Figure:
    """Each label has a lane, so that place tells it as well as colour. `conditions` names those to draw.

    Lanes are lines, whose width is in points, and so the vertical axis is in points too.
    """
    spelt_out = len(timelines) <= MAX_SPELT_OUT
    lane_pt = LANE_PT if spelt_out else THIN_LANE_PT
    longest_s = max((timeline.seconds for _, timeline in timelines), default=0) or 1
    unit_s, unit = (60, "min") if longest_s > 180 else (1, "s")
    styles = _styles(labels, conditions, lane_pt)
    figure = Figure()
    axes = figure.add_subplot(xlabel=f"Time ({unit})", xlim=(0, longest_s / unit_s), yticks=[])
    margin: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "center"}
    points, top_pt = defaultdict(list), 0.0
    for name, timeline in timelines:
        lanes = list(_lanes(timeline, labels, conditions))
        axes.text(-0.01, top_pt + len(lanes) * lane_pt / 2, name, ha="right", **margin)
        for lane, times_s in lanes:
            middle_pt = top_pt + lane_pt / 2
            points[lane].append(np.column_stack([times_s / unit_s, np.full(len(times_s), middle_pt)]))
            if spelt_out:
                axes.text(1.01, middle_pt, lane.name, **margin)
            top_pt += lane_pt
        top_pt += GAP_PT
    # One line for a lane of all the recordings is far quicker than a rectangle for each dwell.
    for lane in (lane for lane in styles if lane in points):
        axes.plot(*np.concatenate(points[lane]).T, label=lane.name, solid_capstyle="butt", **styles[lane])
    axes.set_ylim(max(top_pt, 1), 0)
    axes.spines["left"].set_visible(False)
    axes.set_axisbelow(True)
    axes.grid(axis="x", color=GREY, linewidth=0.3)
    _fit(figure, width_in, [name for name, _ in timelines], with_legend=not spelt_out)
    return figure


def _styles(labels: Labels, conditions: Mapping[str, str], lane_pt: float) -> dict[Lane, dict[str, Any]]:
    ticks = {"linestyle": "", "marker": "|", "markersize": 0.7 * lane_pt, "markeredgewidth": 0.6}
    styles = {Lane("events", "events"): {"color": INK, **ticks}}
    for name, (colour, dashes) in zip(conditions.values(), cycle(TRIAL_STYLES)):
        styles[Lane("condition", name)] = {"color": colour, "linestyle": dashes, "linewidth": 1.1}
    for name, colour in colours_by_name(labels).items():
        styles[Lane("label", name)] = {"color": colour, "linewidth": 0.9 * lane_pt, "snap": False}
    return styles


def _lanes(
    timeline: Timeline, labels: Labels, conditions: Mapping[str, str]
) -> Iterator[tuple[Lane, Floats]]:
    """From the top, each with the times that its line passes through."""
    if timeline.events_s:
        yield Lane("events", "events"), np.array(timeline.events_s)
    for condition, name in conditions.items():
        if spans_s := [(start_s, end_s) for own, start_s, end_s in timeline.trials if own == condition]:
            yield Lane("condition", name), _broken_line(np.array(spans_s))
    for category, name in zip([*range(len(labels)), NOTHING], colours_by_name(labels), strict=True):
        edges = np.flatnonzero(np.diff(timeline.categories == category, prepend=False, append=False))
        yield Lane("label", name), _broken_line(edges.reshape(-1, 2) / MOMENTS * timeline.seconds)


def _broken_line(spans_s: Floats) -> Floats:
    return np.column_stack([spans_s, np.full(len(spans_s), np.nan)]).ravel()


def _fit(figure: Figure, width_in: float, row_names: list[str], with_legend: bool) -> None:
    """Matplotlib's own layout would draw everything twice, and change the scale of the vertical axis."""
    [axes] = figure.axes
    width_pt, lane_names = width_in * PT_PER_IN, [str(line.get_label()) for line in axes.lines]
    left_pt, lanes_pt = (
        max(map(len, names), default=0) * LETTER_PT + 10 for names in (row_names, lane_names)
    )
    right_pt, top_pt = lanes_pt, 4.0
    if with_legend:
        columns = max(int((width_pt - left_pt) // (lanes_pt + LEGEND_KEY_PT)), 1)
        axes.legend(axes.lines, lane_names, loc="lower left", bbox_to_anchor=(0, 1), ncols=columns)
        right_pt, top_pt = 12, 10 + LEGEND_ROW_PT * math.ceil(len(lane_names) / columns)
    height_pt = top_pt + axes.get_ylim()[0] + AXIS_PT
    figure.set_size_inches(width_in, height_pt / PT_PER_IN)
    figure.subplots_adjust(
        left_pt / width_pt, AXIS_PT / height_pt, 1 - right_pt / width_pt, 1 - top_pt / height_pt
    )
