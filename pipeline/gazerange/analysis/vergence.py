"""One participant's vergence thresholds, and how fast vergence follows a change of distance."""

from itertools import pairwise

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from gazerange.analysis.samples import ANGLES
from gazerange.arrays import Floats
from gazerange.labels import DISTANCES
from gazerange.times import NS_PER_MS

MAX_SACCADE_NS = 500 * NS_PER_MS
SACCADE_REACH_NS = 100 * NS_PER_MS  # labels change on whole frames, so a little off their saccade


def find_thresholds(samples: pd.DataFrame) -> pd.DataFrame:
    """For neighbouring distances, the angle that best sets the nearer (above it) from the farther."""
    rows = []
    for feature in ANGLES:
        angles = {
            distance: samples.loc[samples["distance"] == number, feature].to_numpy()
            for number, distance in enumerate(DISTANCES)
        }
        present = [distance for distance in DISTANCES if len(angles[distance])]
        for nearer, farther in pairwise(present):
            threshold, accuracy = best_threshold(angles[nearer], angles[farther])
            rows.append(
                {
                    "feature": feature,
                    "nearer": nearer,
                    "farther": farther,
                    "threshold_deg": threshold,
                    "balanced_accuracy": accuracy,
                    "nearer_margin_deg": angles[nearer].mean() - threshold,
                    "farther_margin_deg": threshold - angles[farther].mean(),
                }
            )
    return pd.DataFrame(rows)


def best_threshold(above: Floats, below: Floats) -> tuple[float, float]:
    """The threshold and its balanced accuracy; NaN and 0.5 where none beats chance."""
    is_above = np.repeat([True, False], [len(above), len(below)])
    false_rate, true_rate, cuts = roc_curve(is_above, np.concatenate([above, below]), drop_intermediate=False)
    best = np.argmax(true_rate - false_rate)
    if best == 0:
        return np.nan, 0.5
    return (cuts[best] + cuts[best + 1]) / 2, (1 + true_rate[best] - false_rate[best]) / 2


def time_transitions(samples: pd.DataFrame, dwells: pd.DataFrame, fixations: pd.DataFrame) -> pd.DataFrame:
    """For each change of distance in one recording: its saccade, and when vergence reached the new mean.

    Saccades are the gaps between fixations, as in Neon's own export. Changes during a blink or a gap
    in the samples are left out.
    """
    times_ns = samples["timestamp_ns"].to_numpy()
    stretch = samples["stretch"].to_numpy()
    angles = {feature: samples[feature].to_numpy() for feature in ANGLES}
    saccades_ns = np.column_stack([fixations["end_timestamp"][:-1], fixations["start_timestamp"][1:]])
    saccades_ns = saccades_ns[np.diff(saccades_ns)[:, 0] <= MAX_SACCADE_NS]
    bounds = np.searchsorted(times_ns, dwells[["start_timestamp", "end_timestamp"]].to_numpy())
    labelled = samples["distance"].to_numpy() >= 0
    rows = []
    for number in np.flatnonzero(dwells["previous"] != ""):
        dwell = dwells.iloc[number]
        change_ns = int(dwell["start_timestamp"])
        saccade = _saccade_at(change_ns, saccades_ns)
        old, new = slice(*bounds[number - 1]), slice(*bounds[number])
        if saccade is None or not labelled[old].any() or not labelled[new].any():
            continue
        start_ns, end_ns = saccade
        first, landed = np.searchsorted(times_ns, saccade)
        for feature, angle in angles.items():
            before, after = (angle[part][labelled[part]].mean() for part in (old, new))
            reached = np.flatnonzero((angle[first : new.stop] - after) * np.sign(after - before) >= 0)
            if not len(reached):
                continue
            last = first + reached[0]
            watched = slice(max(first - 1, 0), max(last, landed) + 1)
            if np.isnan(angle[watched]).any() or np.ptp(stretch[watched]):
                continue
            rows.append(
                {
                    "timestamp": change_ns,
                    "from": dwell["previous"],
                    "to": dwell["distance"],
                    "feature": feature,
                    "change_deg": after - before,
                    "saccade_ms": (end_ns - start_ns) / NS_PER_MS,
                    "from_label_change_ms": (times_ns[last] - change_ns) / NS_PER_MS,
                    "from_saccade_start_ms": (times_ns[last] - start_ns) / NS_PER_MS,
                    "from_saccade_end_ms": (times_ns[last] - end_ns) / NS_PER_MS,
                }
            )
    return pd.DataFrame(rows)


def _saccade_at(time_ns: int, saccades_ns: np.ndarray) -> tuple[int, int] | None:
    later = np.searchsorted(saccades_ns[:, 0], time_ns)
    nearby = saccades_ns[max(later - 1, 0) : later + 1]
    away_ns = np.maximum(nearby[:, 0] - time_ns, time_ns - nearby[:, 1])
    if not len(nearby) or away_ns.min() > SACCADE_REACH_NS:
        return None
    return tuple(nearby[away_ns.argmin()])
