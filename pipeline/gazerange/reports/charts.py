"""The report's charts, each returned as the `src` of an <img>. They are drawn within `styled()`."""

import io

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from gazerange.analysis.results import Row
from gazerange.labels import Labels, are_distances, label_colours
from gazerange.reports.analysis_tables import VERGENCE_NAMES
from gazerange.reports.html import data_uri
from gazerange.summaries.figure_style import INK, figure_names
from gazerange.summaries.run_summary import RunSummary
from gazerange.summaries.share_figure import share_figure
from gazerange.summaries.timelines import Timeline, timeline_figure

WIDTH_IN = 9.0
TOP_FEATURES = 10
HATCHES = ("", "//", "..", "xx", "\\\\", "oo", "--", "++")


def timeline_chart(timelines: dict[str, Timeline], labels: Labels, conditions: dict[str, str]) -> str:
    return _source(timeline_figure(list(timelines.items()), labels, conditions, WIDTH_IN))


def share_chart(summary: RunSummary, labels: Labels, conditions: dict[str, str]) -> str:
    return _source(share_figure(summary, labels, conditions, WIDTH_IN))


def vergence_chart(features: list[Row], labels: Labels) -> str:
    """The paper's Figure 5 for one setting, with the signed angle beside its own."""
    table = pd.DataFrame(features).astype({"z_mean": float})
    colours = label_colours(labels)
    participants = table["participant"].unique()
    nudge = dict(zip(participants, np.linspace(-0.3, 0.3, len(participants) + 2)[1:-1], strict=True))
    figure = Figure(figsize=(WIDTH_IN * 0.7, 2.7), layout="constrained")
    panels = figure.subplots(1, len(VERGENCE_NAMES), sharey=True)
    for axes, (feature, name) in zip(panels, VERGENCE_NAMES.items(), strict=True):
        for place, distance in enumerate(labels):
            rows = table[(table["feature"] == feature) & (table["distance"] == distance)]
            across = place + rows["participant"].map(nudge).astype(float)
            axes.vlines(across, rows["z_q1"], rows["z_q3"], color=colours[distance], alpha=0.5)
            axes.scatter(across, rows["z_mean"], s=16, color=colours[distance], zorder=3)
            axes.hlines(rows["z_mean"].mean(), place - 0.38, place + 0.38, color=INK, zorder=4)
        rotation = 0 if are_distances(labels) else 90
        axes.set_xticks(range(len(labels)), list(figure_names(labels).values()), rotation=rotation)
        axes.set(xlim=(-0.5, len(labels) - 0.5), title=name)
    panels[0].set_ylabel("z-score")
    return _source(figure)


def importance_chart(shap: list[Row], labels: Labels) -> str:
    """The paper's Figure 6 for one setting."""
    table = pd.DataFrame(shap).pivot(index="feature", columns="distance", values="mean_abs_shap")
    top = table.loc[table.sum(axis=1).nlargest(TOP_FEATURES).index[::-1]]
    figure = Figure(figsize=(WIDTH_IN * 0.7, 2.7), layout="constrained")
    axes = figure.subplots()
    left = np.zeros(len(top))
    colours, names = label_colours(labels), figure_names(labels)
    hatches = {} if are_distances(labels) else dict(zip(labels, HATCHES, strict=False))
    for label in (label for label in labels if label in top):
        axes.barh(
            top.index,
            top[label],
            left=left,
            color=colours[label],
            hatch=hatches.get(label),
            label=names[label],
        )
        left += top[label].to_numpy()
    axes.set_xlabel("mean absolute SHAP value")
    axes.legend(frameon=False, loc="lower right")
    return _source(figure)


def _source(figure: Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    return data_uri(png.getvalue())
