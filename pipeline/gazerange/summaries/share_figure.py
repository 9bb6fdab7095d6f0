"""The figure of shares by participant and condition."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gazerange.labels import Labels
from gazerange.summaries.figure_style import GREY, INK, WIDTH_IN, colours_by_name
from gazerange.summaries.results import UNASSIGNED, Estimate
from gazerange.summaries.run_summary import RunSummary

MAX_PANELS_ACROSS = 4
CONDITION_IN, PANEL_MARGIN_IN, LEGEND_IN = 0.4, 0.45, 0.5
DOT: dict[str, Any] = {"marker": "o", "markersize": 3, "markeredgewidth": 0, "linestyle": ""}
DIAMOND: dict[str, Any] = {"marker": "D", "markersize": 3.5, "color": INK, "linestyle": ""}


def share_figure(
    summary: RunSummary, labels: Labels, conditions: Mapping[str, str], width_in: float = WIDTH_IN
) -> Figure:
    """A panel for each label, and in it a row for each of `conditions`, which gives their names."""
    colours = colours_by_name(labels)
    down = math.ceil(len(colours) / MAX_PANELS_ACROSS)
    across = math.ceil(len(colours) / down)
    height_in = down * (CONDITION_IN * max(len(conditions), 2) + PANEL_MARGIN_IN) + LEGEND_IN
    figure = Figure(figsize=(width_in, height_in), layout="constrained")
    row_of = {condition: row for row, condition in enumerate(conditions)}
    # A participant has the same place within every row.
    nudges = np.linspace(-0.35, 0.1, len(summary.by_participant) + 2)[1:-1]
    drawn = [one.uncorrected_share for own in summary.by_participant.values() for one in own]
    widest = max(filter(None, [*drawn, *(one.high for one in summary.estimates)]), default=0)
    limits = np.array([-0.04, 1.04]) * max(math.ceil(10 * widest), 1) * 10

    def shown(estimates: list[Estimate], label: str) -> list[Estimate]:
        return [one for one in estimates if one.label == label and one.condition in row_of and one.of_seconds]

    for place, (label, name) in enumerate(zip((*labels, UNASSIGNED), colours, strict=True)):
        axes = figure.add_subplot(down, across, place + 1, title=name, xlim=tuple(limits))
        dots = [
            (100 * one.seconds / one.of_seconds, row_of[one.condition] + nudge)
            for nudge, own in zip(nudges, summary.by_participant.values(), strict=True)
            for one in shown(own, label)
        ]
        axes.plot(*np.reshape(dots, (-1, 2)).T, color=colours[name], **DOT)
        pooled = shown(summary.estimates, label)
        figures = np.array([(one.share, one.low, one.high) for one in pooled], float)
        shares, lows, highs = 100 * figures.reshape(-1, 3).T
        rows = [row_of[one.condition] + 0.25 for one in pooled]
        axes.plot(shares, rows, **DIAMOND)
        axes.hlines(rows, lows, highs, color=INK, linewidth=1)
        row_names = list(conditions.values()) if place % across == 0 else []
        axes.set_yticks(range(len(row_names)), row_names)
        axes.set_ylim(max(len(row_of), 1) - 0.5, -0.5)
        axes.hlines(np.arange(1, len(row_of)) - 0.5, *limits, color=GREY, linewidth=0.3)
        axes.tick_params(left=False)
        axes.locator_params(axis="x", nbins=4, steps=[1, 2, 5, 10])

    figure.supxlabel("Share of time (%)", fontsize="medium")
    pooled_name = "pooled; with a 95% interval where corrected" if summary.sample else "pooled, uncorrected"
    keys = [Line2D([], [], color=GREY, **DOT), Line2D([], [], **DIAMOND)]
    figure.legend(keys, ["a participant, uncorrected", pooled_name], loc="outside upper center", ncols=2)
    return figure
