"""The report's charts, each returned as the `src` of an <img>."""

import io
import re

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from gazerange.analysis.results import Row
from gazerange.labels import Labels, are_distances, label_colours
from gazerange.reports.analysis_tables import VERGENCE_NAMES
from gazerange.reports.html import data_uri
from gazerange.times import NO_MATCH, NS_PER_MS, NS_PER_S, nearest_sample

WIDTH_IN = 10.4
TIMELINE_COLUMNS, MOMENTS_PER_COLUMN = 1200, 24
MAX_FRAME_GAP_NS = 250 * NS_PER_MS
TOP_FEATURES = 10
HATCHES = ("", "//", "..", "xx", "\\\\", "oo", "--", "++")
FITS_A_CHART = re.compile(r"[a-z0-9][a-z0-9 _-]{0,11}")  # short, and within any font


def chart_names(labels: Labels) -> dict[str, str]:
    """What charts call each label. The page's legend says what a number stands for."""
    numbered = enumerate(labels, 1)
    return {label: label if FITS_A_CHART.fullmatch(label) else f"#{number}" for number, label in numbered}


def timeline(frames: pd.DataFrame, labels: Labels) -> str:
    """Bands of labels over time. A column that spans several frames is split by their shares."""
    bands = _bands(frames, labels)
    first_ns, last_ns = frames["timestamp"].iloc[[0, -1]]
    offsets_ns = np.linspace(0, last_ns - first_ns, TIMELINE_COLUMNS * MOMENTS_PER_COLUMN).astype(np.int64)
    frame = nearest_sample(first_ns + offsets_ns, frames["timestamp"], MAX_FRAME_GAP_NS)
    palette = np.array([to_rgb(colour) for colour in [*label_colours(labels).values(), "white"]])
    seconds = max((last_ns - first_ns) / NS_PER_S, 0.01)
    length, unit = (seconds / 60, "min") if seconds > 180 else (seconds, "s")

    height_in = 0.32 * len(bands) + 0.32
    figure = Figure(figsize=(WIDTH_IN, height_in))
    left = 0.075 if are_distances(labels) else 0.11
    axes = figure.add_axes((left, 0.3 / height_in, 0.97 - left, 1 - 0.32 / height_in))
    for row, cells in enumerate(bands.values()):
        codes = pd.Index([*labels, ""]).get_indexer(pd.Index(cells))  # -1, and so white, for other cells
        moments = np.where(frame == NO_MATCH, -1, codes[frame]).reshape(TIMELINE_COLUMNS, -1) % len(palette)
        picture = palette[np.sort(moments, axis=1).T]
        axes.imshow(
            picture, aspect="auto", interpolation="nearest", extent=(0, length, row - 0.45, row + 0.45)
        )
    axes.set_ylim(len(bands) - 0.5, -0.5)
    axes.set_yticks(range(len(bands)), list(bands))
    axes.xaxis.set_major_formatter(f"{{x:g}} {unit}")
    axes.tick_params(left=False, labelsize=9)
    axes.spines[["left", "top", "right"]].set_visible(False)
    return _source(figure)


def _bands(frames: pd.DataFrame, labels: Labels) -> dict[str, pd.Series]:
    """A scene's own labels get a band each, since colour alone would not tell eight apart."""
    final = frames["final"]
    if not are_distances(labels):
        names = chart_names(labels) | {"": "unassigned"}
        return {name: final.where(final == label) for label, name in names.items()}
    if (frames["vergence_label"] != "").any():
        return {"label": final, "vergence": frames["vergence_label"]}
    return {"label": final}


def vergence_chart(features: list[Row], labels: Labels) -> str:
    """The paper's Figure 5 for one setting, with the signed angle beside its two measures."""
    table = pd.DataFrame(features).astype({"z_mean": float})
    colours = label_colours(labels)
    participants = table["participant"].unique()
    nudge = dict(zip(participants, np.linspace(-0.3, 0.3, len(participants) + 2)[1:-1], strict=True))
    figure = Figure(figsize=(WIDTH_IN, 3.1), layout="constrained")
    panels = figure.subplots(1, len(VERGENCE_NAMES), sharey=True)
    for axes, (feature, name) in zip(panels, VERGENCE_NAMES.items(), strict=True):
        for place, distance in enumerate(labels):
            rows = table[(table["feature"] == feature) & (table["distance"] == distance)]
            across = place + rows["participant"].map(nudge).astype(float)
            axes.vlines(across, rows["z_q1"], rows["z_q3"], color=colours[distance], alpha=0.5)
            axes.scatter(across, rows["z_mean"], s=16, color=colours[distance], zorder=3)
            axes.hlines(rows["z_mean"].mean(), place - 0.38, place + 0.38, color="#1d2430", zorder=4)
        rotation = 0 if are_distances(labels) else 90
        axes.set_xticks(range(len(labels)), list(chart_names(labels).values()), rotation=rotation)
        axes.set(xlim=(-0.5, len(labels) - 0.5), title=name)
        _open_frame(axes)
    panels[0].set_ylabel("z-score")
    return _source(figure)


def importance_chart(shap: list[Row], labels: Labels) -> str:
    """The paper's Figure 6 for one setting."""
    table = pd.DataFrame(shap).pivot(index="feature", columns="distance", values="mean_abs_shap")
    top = table.loc[table.sum(axis=1).nlargest(TOP_FEATURES).index[::-1]]
    figure = Figure(figsize=(WIDTH_IN * 0.7, 3.1), layout="constrained")
    axes = figure.subplots()
    left = np.zeros(len(top))
    colours, names = label_colours(labels), chart_names(labels)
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
    _open_frame(axes)
    return _source(figure)


def _open_frame(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)


def _source(figure: Figure) -> str:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=150)
    return data_uri(png.getvalue())
