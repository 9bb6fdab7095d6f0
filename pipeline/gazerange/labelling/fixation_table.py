"""Summing up each fixation's frames."""

import numpy as np
import pandas as pd

from gazerange.labelling.distances import fixation_distances
from gazerange.labels import NEVER_LABELLED


def fixation_table(frames: pd.DataFrame, fixations: pd.DataFrame) -> pd.DataFrame:
    """One row for each fixation, summing up its frames."""
    rows = frames[frames["fixation_id"].notna() & ~frames["reason"].isin(NEVER_LABELLED)]
    table = fixations.rename(columns={"start_ns": "start_timestamp", "end_ns": "end_timestamp"})
    table = table.astype({"fixation_id": "Int64"}).set_index("fixation_id")
    groups = rows.groupby("fixation_id")
    table["frames"] = groups.size().reindex(table.index, fill_value=0)
    auto, counts = _commonest(rows, "auto")
    table["auto"], table["share"] = auto, (counts / table["frames"]).round(3)
    middles = rows[groups.cumcount() == groups["frame_index"].transform("size") // 2].set_index("fixation_id")
    table["middle_frame"] = middles["frame_index"].astype("Int64")
    table[["gaze_x", "gaze_y"]] = middles[["gaze_x", "gaze_y"]].fillna(groups[["gaze_x", "gaze_y"]].median())

    agreeing = rows[rows["auto"].to_numpy() == auto.reindex(rows["fixation_id"]).to_numpy()]
    table["object"] = _commonest(agreeing, "object")[0]
    table[["score", "confidence"]] = (
        agreeing.groupby("fixation_id")[["score", "confidence"]].median().round(3)
    )
    table[["distance_m", "distance_source"]] = fixation_distances(agreeing)
    table["vergence_label"] = _commonest(rows, "vergence_label")[0]
    for column in ("vergence_confidence", "vergence_dioptres"):
        table[column] = groups[column].median().round(3)
    return table.fillna(
        dict.fromkeys(["auto", "object", "distance_source", "vergence_label"], "")
    ).reset_index()


def _commonest(rows: pd.DataFrame, column: str) -> tuple[pd.Series, pd.Series]:
    """By fixation: the most frequent value, or "" on a tie, and its count."""
    counts = rows.groupby(["fixation_id", column]).size()
    most = counts.groupby("fixation_id").max()
    leaders = counts[counts.to_numpy() == most.reindex(counts.index.get_level_values(0)).to_numpy()]
    values = leaders.index.to_frame(index=False).groupby("fixation_id")[column]
    return values.first().astype("str").mask(np.array(values.size() > 1), ""), most
