"""Taking a whole fixation together."""

import numpy as np
import pandas as pd

from gazerange.labels import NEVER_LABELLED


def steadied(verdicts: pd.DataFrame, fixation_ids: pd.Series) -> pd.DataFrame:
    """Give all of a fixation's frames its commonest verdict, and scale the score by how common that was.

    On a tie each frame keeps its own, which leaves the fixation itself unassigned.
    """
    votes = verdicts.assign(fixation_id=fixation_ids).dropna(subset="fixation_id")
    tally = votes.groupby(["fixation_id", "auto", "object", "reason"], as_index=False).agg(
        frames=("score", "size"), score=("score", "mean"), distance_m=("distance_m", "median")
    )
    tally["label_frames"] = tally.groupby(["fixation_id", "auto"])["frames"].transform("sum")
    tally["score"] *= tally["label_frames"] / tally.groupby("fixation_id")["frames"].transform("sum")
    leaders = tally[tally["label_frames"] == tally.groupby("fixation_id")["label_frames"].transform("max")]
    votes = votes[votes["fixation_id"].map(leaders.groupby("fixation_id")["auto"].nunique()) == 1]
    ranked = tally.sort_values(["label_frames", "frames", "score"], ascending=False, kind="stable")
    winners = ranked.drop_duplicates("fixation_id").set_index("fixation_id")[verdicts.columns]
    won = winners.loc[votes["fixation_id"]].set_axis(votes.index)
    # A frame keeps its own distance in metres: the thing may have come closer within the fixation.
    won["distance_m"] = votes["distance_m"].where(votes["object"] == won["object"], won["distance_m"])
    return pd.concat([verdicts.drop(votes.index), won]).sort_index()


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
    table[["score", "distance_m"]] = (
        agreeing.groupby("fixation_id")[["score", "distance_m"]].median().round(3)
    )
    table["vergence_label"] = _commonest(rows, "vergence_label")[0]
    table["vergence_confidence"] = groups["vergence_confidence"].median().round(3)
    return table.fillna(dict.fromkeys(["auto", "object", "vergence_label"], "")).reset_index()


def _commonest(rows: pd.DataFrame, column: str) -> tuple[pd.Series, pd.Series]:
    """By fixation: the most frequent value, or "" on a tie, and its count."""
    counts = rows.groupby(["fixation_id", column]).size()
    most = counts.groupby("fixation_id").max()
    leaders = counts[counts.to_numpy() == most.reindex(counts.index.get_level_values(0)).to_numpy()]
    values = leaders.index.to_frame(index=False).groupby("fixation_id")[column]
    return values.first().astype("str").mask(np.array(values.size() > 1), ""), most
