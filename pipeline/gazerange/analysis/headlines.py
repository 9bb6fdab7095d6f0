"""The paper's headline figures: mean and SD across participants, each counting once."""

import pandas as pd

from gazerange.analysis.samples import ANGLES

SETTLING = ["saccade_ms", "from_label_change_ms", "from_saccade_start_ms", "from_saccade_end_ms"]
THRESHOLD = ["threshold_deg", "balanced_accuracy", "nearer_margin_deg", "farther_margin_deg"]


def headline_figures(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    features, thresholds = tables["features"], tables["thresholds"]
    vergence = features[features["feature"].isin(ANGLES)]
    pairs = thresholds["nearer"].astype(str) + "-" + thresholds["farther"].astype(str)
    parts = [
        (vergence.assign(distances=vergence["distance"]), ["mean", "median"]),
        (thresholds.assign(distances=pairs), THRESHOLD),
        (tables["settling"].assign(distances="any change"), SETTLING),
    ]
    keys = ["setting", "feature", "distances"]
    long = pd.concat(table.melt([*keys, "participant"], measures, "measure") for table, measures in parts)
    each = (
        long.astype({"value": float}).groupby([*keys, "measure", "participant"], sort=False)["value"].mean()
    )
    across = each.groupby([*keys, "measure"], sort=False).agg(participants="count", mean="mean", sd="std")
    return across.reset_index()
