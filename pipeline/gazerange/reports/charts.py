"""The report's charts, each returned as the `src` of an <img>."""

import io

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from gazerange.analysis.results import Row
from gazerange.labels import DISTANCES, label_colours
from gazerange.reports.analysis_tables import VERGENCE_NAMES
from gazerange.reports.html import data_uri
from gazerange.times import NO_MATCH, NS_PER_MS, NS_PER_S, nearest_sample

COLOURS = label_colours(DISTANCES)
WIDTH_IN = 10.4
TIMELINE_COLUMNS, MOMENTS_PER_COLUMN = 1200, 24
MAX_FRAME_GAP_NS = 250 * NS_PER_MS
TOP_FEATURES = 10


def timeline(frames: pd.DataFrame) -> str:
    """A band of labels over time. A column that spans several frames is split by their shares."""
    bands = {"label": frames["final"]}
    if (frames["vergence_label"] != "").any():
        bands["vergence"] = frames["vergence_label"]
    first_ns, last_ns = frames["timestamp"].iloc[[0, -1]]
    offsets_ns = np.linspace(0, last_ns - first_ns, TIMELINE_COLUMNS * MOMENTS_PER_COLUMN).astype(np.int64)
    frame = nearest_sample(first_ns + offsets_ns, frames["timestamp"], MAX_FRAME_GAP_NS)
    palette = np.array([to_rgb(colour) for colour in [*COLOURS.values(), "white"]])
    seconds = max((last_ns - first_ns) / NS_PER_S, 0.01)
    length, unit = (seconds / 60, "min") if seconds > 180 else (seconds, "s")

    height_in = 0.32 * len(bands) + 0.32
    figure = Figure(figsize=(WIDTH_IN, height_in))
    axes = figure.add_axes((0.075, 0.3 / height_in, 0.895, 1 - 0.32 / height_in))
    for row, labels in enumerate(bands.values()):
        codes = pd.Index([*DISTANCES, ""]).get_indexer(pd.Index(labels))
        moments = np.where(frame == NO_MATCH, len(COLOURS), codes[frame]).reshape(TIMELINE_COLUMNS, -1)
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


def vergence_chart(features: list[Row]) -> str:
    """The paper's Figure 5 for one setting, with the signed angle beside its two measures."""
    table = pd.DataFrame(features).astype({"z_mean": float})
    participants = table["participant"].unique()
    nudge = dict(zip(participants, np.linspace(-0.3, 0.3, len(participants) + 2)[1:-1], strict=True))
    figure = Figure(figsize=(WIDTH_IN, 3.1), layout="constrained")
    panels = figure.subplots(1, len(VERGENCE_NAMES), sharey=True)
    for axes, (feature, name) in zip(panels, VERGENCE_NAMES.items(), strict=True):
        for place, distance in enumerate(DISTANCES):
            rows = table[(table["feature"] == feature) & (table["distance"] == distance)]
            across = place + rows["participant"].map(nudge).astype(float)
            axes.vlines(across, rows["z_q1"], rows["z_q3"], color=COLOURS[distance], alpha=0.5)
            axes.scatter(across, rows["z_mean"], s=16, color=COLOURS[distance], zorder=3)
            axes.hlines(rows["z_mean"].mean(), place - 0.38, place + 0.38, color="#1d2430", zorder=4)
        axes.set_xticks(range(len(DISTANCES)), DISTANCES)
        axes.set(xlim=(-0.5, len(DISTANCES) - 0.5), title=name)
        _open_frame(axes)
    panels[0].set_ylabel("z-score")
    return _source(figure)


def importance_chart(shap: list[Row]) -> str:
    """The paper's Figure 6 for one setting."""
    table = pd.DataFrame(shap).pivot(index="feature", columns="distance", values="mean_abs_shap")
    top = table.loc[table.sum(axis=1).nlargest(TOP_FEATURES).index[::-1]]
    figure = Figure(figsize=(WIDTH_IN * 0.7, 3.1), layout="constrained")
    axes = figure.subplots()
    left = np.zeros(len(top))
    for distance in (distance for distance in DISTANCES if distance in top):
        axes.barh(top.index, top[distance], left=left, color=COLOURS[distance], label=distance)
        left += top[distance].to_numpy()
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
