"""Accuracy and macro F1 from confusion matrices: manual label by row, automatic label by column."""

import numpy as np
from scipy.special import betaincinv

from gazerange.arrays import Floats, Ints
from gazerange.labels import Labels
from gazerange.validation.bootstrap import Interval, interval
from gazerange.validation.coding import MISSING
from gazerange.validation.outcomes import Outcome, outcomes
from gazerange.validation.rates import Rate
from gazerange.validation.results import Score, Scores

NONE = -1  # the last row is `none`, and the last column unassigned


def confusions(manual: Ints, automatic: Ints, cluster: Ints, clusters: int, labels: Labels) -> Ints:
    """A matrix for each cluster of frames. Frames with either code MISSING are left out."""
    side = len(labels) + 1
    cells = ((cluster * side + manual) * side + automatic)[(manual != MISSING) & (automatic != MISSING)]
    return np.bincount(cells, minlength=clusters * side**2).reshape(clusters, side, side)


def scores(by_unit: Ints, resampled: Floats, labels: Labels, of_fixations: bool) -> Scores:
    """From each independent unit's matrix, and the summed matrix of each resample of those units."""
    confusion = np.einsum("uma->ma", by_unit)
    frames_of_unit = np.einsum("uma->mu", by_unit, order="C")
    # With the resamples last, numpy sums long rows rather than a thousand short ones.
    draws = np.ascontiguousarray(resampled.transpose(1, 2, 0))
    label_rows = (np.arange(len(labels) + 1) < len(labels))[:, None]
    paper = _score(confusion * label_rows, draws * label_rows[..., None], frames_of_unit[:NONE], of_fixations)
    return Scores(
        **dict(paper),
        accuracy_when_assigned=Rate.of(paper.correct, paper.correct + paper.wrong),
        including_none=_score(confusion, draws, frames_of_unit, of_fixations),
        confusion={
            manual: dict(zip((*labels, "unassigned"), row, strict=True))
            for manual, row in zip((*labels, "none"), confusion.tolist(), strict=True)
        },
    )


def _score(confusion: Ints, draws: Floats, frames_of_unit: Ints, of_fixations: bool) -> Score:
    units = int(frames_of_unit.any(axis=0).sum())
    frames = confusion.sum()
    codes = np.arange(len(confusion))
    outcome = outcomes(codes[:, None], codes, nothing=len(codes) - 1)  # of each cell
    accuracy = float(_accuracy(confusion)) if frames else None
    accuracy_interval = interval(_accuracy(draws), units)
    if of_fixations and accuracy_interval and accuracy is not None:
        low, high = _binomial_interval(accuracy, frames_of_unit.sum(axis=0))
        accuracy_interval = min(low, accuracy_interval[0]), max(high, accuracy_interval[1])
    return Score(
        frames=frames,
        correct=confusion[outcome == Outcome.CORRECT].sum(),
        wrong=confusion[outcome == Outcome.WRONG].sum(),
        abstained=confusion[outcome == Outcome.ABSTAINED].sum(),
        accuracy=accuracy,
        accuracy_interval=_if_wide(accuracy_interval),
        macro_f1=float(_macro_f1(confusion)) if frames else None,
        macro_f1_interval=_if_wide(interval(_macro_f1(draws), units)),
    )


def _binomial_interval(accuracy: float, frames_of_unit: Ints) -> Interval:
    """Clopper and Pearson's, on Kish's effective number of fixations.

    Resampling cannot draw errors that a sample happens to lack, so near 100% its interval is too narrow.
    """
    fixations = frames_of_unit.sum() ** 2 / (frames_of_unit**2).sum()
    return clopper_pearson(accuracy, fixations)


def clopper_pearson(accuracy: float, count: float) -> Interval:
    right, wrong = accuracy * count, (1 - accuracy) * count
    low = betaincinv(right, wrong + 1, 0.025) if right else 0
    high = betaincinv(right + 1, wrong, 0.975) if wrong else 1
    return float(low), float(high)


def _if_wide(found: Interval | None) -> Interval | None:
    """One of no width would claim certainty."""
    return found if found and found[0] < found[1] else None


def _accuracy(confusion: Floats | Ints) -> Floats:
    with np.errstate(invalid="ignore"):
        return confusion.trace() / confusion.sum(axis=(0, 1))


def _macro_f1(confusion: Floats | Ints) -> Floats:
    """Averaged over the classes that the manual labels contain."""
    manual, automatic = confusion.sum(axis=1), confusion.sum(axis=0)
    f1 = 2 * confusion[np.diag_indices(len(confusion))] / np.maximum(manual + automatic, 1)
    with np.errstate(invalid="ignore"):
        return f1.sum(axis=0) / (manual > 0).sum(axis=0)
