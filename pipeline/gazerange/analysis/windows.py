"""Half-overlapping windows of samples: what the classifiers learn from."""

import numpy as np
import pandas as pd

from gazerange.analysis.samples import FEATURES
from gazerange.times import NS_PER_S


def cut_windows(scores: pd.DataFrame, lengths_s: tuple[float, ...]) -> pd.DataFrame:
    """Each window's mean features and most frequent distance, within one `recording` and `stretch`.

    A window is left out if under half of its samples have a label, or if two distances tie.
    """
    times_ns = scores["timestamp_ns"].to_numpy()
    spans = []
    for rows in scores.groupby(["recording", "stretch"]).indices.values():
        stretch_ns = times_ns[rows]
        for length_s in lengths_s:
            length_ns = round(length_s * NS_PER_S)
            starts_ns = np.arange(stretch_ns[0], stretch_ns[-1] - length_ns + 1, length_ns // 2)
            first, stop = rows[0] + np.searchsorted(stretch_ns, [starts_ns, starts_ns + length_ns])
            spans.append((np.full(len(first), length_s), first, stop))
    window_s, first, stop = map(np.concatenate, zip(*spans, strict=True))

    def totals(values: np.ndarray) -> np.ndarray:
        running = np.vstack([np.zeros(values.shape[1]), np.cumsum(values, axis=0)])
        return running[stop] - running[first]

    features = scores[FEATURES].to_numpy()
    with np.errstate(invalid="ignore"):
        means = totals(np.nan_to_num(features)) / totals(np.isfinite(features))
    codes = scores["distance"].to_numpy()
    votes = totals(codes[:, None] == np.arange(codes.max(initial=1) + 1))  # two at least, to rank
    ranked = np.sort(votes, axis=1)
    clear = (votes.sum(axis=1) >= (stop - first) / 2) & (ranked[:, -1] > ranked[:, -2])
    table = pd.DataFrame(means, columns=FEATURES)
    return table.assign(window_s=window_s, distance=votes.argmax(axis=1))[clear]
