"""How accurate the labels now are, from the random checks, and whether more coding is likely to help.

Checks teach like any code. So each is judged by a classifier that is fitted afresh without it.
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from gazerange.arrays import Bools
from gazerange.inference.description import GazeDescriptions
from gazerange.teaching.training import Predictor, Training, Words, taken

FOLDS = 5
MIN_CHECKS = 5
MIN_CODES_FOR_VERDICT, MIN_CODES_OF_OTHER_LABELS = 40, 4
CHANCE_KAPPA = 0.3
RECENT_CODES = 20  # or the last third, if that is more
MAX_CHANGED_SHARE = 0.005
MIN_RECENT_CHECKS = 30
USEFUL_ACCURACY = 0.9

Verdict = Literal["keep_coding", "stopped_helping", "cannot_tell"]


class Accuracy(NamedTuple):
    right: int
    checks: int
    low: float  # the 95% interval, rounded outwards to whole per cent
    high: float
    verdict: Verdict


class Uncoded(NamedTuple):
    """A random sample of the fixations that have no code."""

    described: GazeDescriptions
    is_enough: bool  # to show that few labels change


def assess(training: Training, is_check: Bools, uncoded: Uncoded | None) -> Accuracy | None:
    """`is_check` marks the codes that were drawn at random."""
    checks = int(is_check.sum())
    if checks < MIN_CHECKS:
        return None
    held_out, predictors = _held_out(training, is_check)
    is_right = held_out == training.labels[is_check]
    right, present = int(is_right.sum()), training.fit()
    low, high = binomtest(right, checks).proportion_ci()  # Clopper and Pearson's
    if uncoded:
        # A check may be the only code of its kind: wrong when held out, though its kind is now right.
        # Learning it can have mended no more labels than it changed.
        high += max(_changed_share(one, present, uncoded.described) for one in predictors)
    low, high = math.floor(100 * low) / 100, min(math.ceil(100 * high) / 100, 1)
    verdict: Verdict = "keep_coding"
    if len(is_check) >= MIN_CODES_FOR_VERDICT:
        if _is_no_better_than_chance(training, is_check, right):
            verdict = "cannot_tell"
        elif _has_stopped_improving(training, present, is_check, is_right, uncoded):
            verdict = "stopped_helping" if high >= USEFUL_ACCURACY else "cannot_tell"
    return Accuracy(right, checks, low, high, verdict)


def _held_out(training: Training, judged: Bools) -> tuple[Words, list[Predictor]]:
    """The label of each code that is `judged`, from a classifier that has not learnt it; and those."""
    fold_of_code = np.where(judged, judged.cumsum() % FOLDS, -1)
    predicted, predictors = np.empty(len(judged), object), []
    for fold in range(FOLDS):
        inside = fold_of_code == fold
        predictors.append(training.fit(~inside))
        predicted[inside] = predictors[-1].predict(taken(training.described, inside))
    return predicted[judged].astype(str), predictors


def _changed_share(before: Predictor, after: Predictor, described: GazeDescriptions) -> float:
    return float(np.mean(before.predict(described) != after.predict(described)))


def _is_no_better_than_chance(training: Training, is_check: Bools, right: int) -> bool:
    """Where one label is rare the checks cannot show this, so all the codes are asked."""
    labels = training.labels
    names, counts = np.unique(labels, return_counts=True)
    if len(labels) - counts.max() < MIN_CODES_OF_OTHER_LABELS:
        return False
    # Doubtful codes are hard to predict even where most fixations are easy, so the checks may overrule them.
    commonest_share = max(np.mean(labels[is_check] == name) for name in names)
    if binomtest(right, int(is_check.sum()), commonest_share, alternative="greater").pvalue < 0.005:
        return False
    held_out, _ = _held_out(training, np.ones(len(labels), bool))
    return bool(cohen_kappa_score(labels, held_out) < CHANCE_KAPPA)


def _has_stopped_improving(
    training: Training, present: Predictor, is_check: Bools, is_right: Bools, uncoded: Uncoded | None
) -> bool:
    """Whether the recent codes changed hardly any labels, or made no more of the recent checks right."""
    count = len(is_check)
    is_recent = np.arange(count) >= count - max(RECENT_CODES, count // 3)
    earlier = training.fit(~is_recent)
    if uncoded and uncoded.is_enough:
        # The recent codes count too: in a small study, they are where the labels changed.
        both = zip(uncoded.described, taken(training.described, is_recent), strict=True)
        unseen = GazeDescriptions(*map(np.concatenate, both))
        if _changed_share(earlier, present, unseen) <= MAX_CHANGED_SHARE:
            return True
    recent_checks = is_check & is_recent
    if recent_checks.sum() < MIN_RECENT_CHECKS:
        return False
    was_right = earlier.predict(taken(training.described, recent_checks)) == training.labels[recent_checks]
    return bool(is_right[is_recent[is_check]].sum() <= was_right.sum())
