"""From a source's scores to each frame's label."""

import numpy as np
import pandas as pd

from gazerange.labelling.distances import best_distances
from gazerange.labelling.frame_gaze import outside_frame
from gazerange.sources.source import NO_LABEL, Inputs, Prediction, Source

CONFIDENT_SCORE = 0.8


def decided(frames: pd.DataFrame, prediction: Prediction, source: Source, inputs: Inputs) -> pd.DataFrame:
    """`frames` with the label's columns, and `confident` where its fixation leaves little doubt."""
    scores, answers = prediction.scores, prediction.answers
    fixation_ids = frames["fixation_id"].reindex(scores.index)
    pooled = scores.groupby(fixation_ids, dropna=False).transform("mean")
    pooled.loc[fixation_ids.isna()] = scores
    if source.pools_fixations and len(answers):
        answers = _one_for_each_fixation(answers, pooled, fixation_ids)
    chosen = pooled.columns.get_indexer(pd.Index(answers["label"]))
    support = pooled.to_numpy()[np.arange(len(pooled)), chosen]

    table = frames.join(answers.drop(columns="reason").rename(columns={"label": "auto"}))
    table = table.fillna({"auto": NO_LABEL, "object": ""})
    table.loc[answers.index, "reason"] = answers["reason"]
    outside = outside_frame(table["gaze_x"], table["gaze_y"], inputs.recording.size_px)
    table.loc[outside & (table["auto"] == NO_LABEL) & (frames["reason"] == ""), "reason"] = (
        "gaze_outside_frame"
    )
    by_frame = pd.Series(support, answers.index).reindex(table.index)
    table["confidence"] = by_frame if source.gives_probabilities else np.nan
    table["confident"] = (
        (by_frame >= CONFIDENT_SCORE) & (table["auto"] != NO_LABEL) & table["fixation_id"].notna()
    )
    metres = {source.distance_source: table["distance_m"]}
    metres.setdefault("scene", table["object"].map(source.stated_metres))
    if inputs.depth_m is not None:
        metres["depth_file"] = pd.Series(inputs.depth_m[scores.index], scores.index)
    table[["distance_m", "distance_source"]] = best_distances(metres, table.index)
    return table.round({"gaze_x": 3, "gaze_y": 3, "score": 3, "confidence": 3, "distance_m": 3})


def _one_for_each_fixation(
    answers: pd.DataFrame, pooled: pd.DataFrame, fixation_ids: pd.Series
) -> pd.DataFrame:
    """Give a fixation's frames its best label, with the commonest object among those that had that label.

    On a tie each frame keeps its own, which leaves the fixation itself unassigned.
    """
    is_tied = pooled.eq(pooled.max(axis=1), axis=0).sum(axis=1) > 1
    votes = answers.assign(fixation_id=fixation_ids)[fixation_ids.notna() & ~is_tied]
    best = pooled.idxmax(axis=1)[votes.index]
    agrees = votes["label"] == best
    tally = (
        votes[agrees]
        .groupby(["fixation_id", "object", "reason"], as_index=False)
        .agg(frames=("score", "size"), score=("score", "mean"), distance_m=("distance_m", "median"))
    )
    ranked = tally.sort_values(["frames", "score"], ascending=False, kind="stable")
    winners = ranked.drop_duplicates("fixation_id").set_index("fixation_id")
    won = winners.reindex(votes["fixation_id"]).set_axis(votes.index).assign(label=best)
    # A label can be best overall without being best on any frame, and then has no object.
    won["object"] = won["object"].fillna("")
    won["reason"] = won["reason"].fillna(best.map({NO_LABEL: "no_object"})).fillna("")
    won["score"] *= agrees.groupby(votes["fixation_id"]).transform("mean")
    # A frame keeps its own distance in metres: the thing may have come closer within the fixation.
    won["distance_m"] = votes["distance_m"].where(votes["object"] == won["object"], won["distance_m"])
    return pd.concat([answers.drop(votes.index), won[answers.columns]]).sort_index()
