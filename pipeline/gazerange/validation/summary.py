"""Figures across participants."""

from collections.abc import Sequence

import numpy as np

from gazerange.validation.bootstrap import resampled_totals, spread
from gazerange.validation.results import (
    DistanceScore,
    GroupValidation,
    Scores,
    ScoreSpread,
    SkippedFrames,
    Summary,
)
from gazerange.validation.scores import scores


def summarise(participants: Sequence[GroupValidation], distance: DistanceScore | None) -> Summary:
    names = dict.fromkeys(name for group in participants for name in group.annotators)
    vergence = [group.vergence for group in participants if group.vergence]
    return Summary(
        alpha=spread(group.alpha for group in participants),
        raw_agreement=spread(group.raw_agreement.rate for group in participants),
        majority=_score_spread([group.majority for group in participants]),
        annotators={
            name: _score_spread(
                [group.annotators[name] for group in participants if name in group.annotators]
            )
            for name in names
        },
        vergence=_score_spread(vergence) if vergence else None,
        skipped_frames=SkippedFrames.total(group.skipped_frames for group in participants),
        distance=distance,
    )


def _score_spread(by_participant: Sequence[Scores]) -> ScoreSpread:
    matrices = np.array([[list(row.values()) for row in one.confusion.values()] for one in by_participant])
    resampled = resampled_totals(matrices.reshape(len(matrices), -1).astype(np.float64))
    return ScoreSpread(
        accuracy=spread(one.accuracy for one in by_participant),
        macro_f1=spread(one.macro_f1 for one in by_participant),
        accuracy_including_none=spread(one.including_none.accuracy for one in by_participant),
        macro_f1_including_none=spread(one.including_none.macro_f1 for one in by_participant),
        pooled=scores(
            matrices, resampled.reshape(-1, *matrices.shape[1:]), by_participant[0].labels, of_fixations=False
        ),
    )
