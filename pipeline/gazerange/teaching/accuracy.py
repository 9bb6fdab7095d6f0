"""How accurate the labels now are, from the random checks, and whether more coding is likely to help.

Checks teach like any code. So each is judged by a classifier that is fitted afresh without it.
"""

from typing import Literal, NamedTuple

import numpy as np
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from gazerange.arrays import Bools
from gazerange.inference.description import GazeDescriptions
from gazerange.teaching.training import Training, Words, taken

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
    low: float  # the exact (Clopper-Pearson) 95% interval
    high: float
    verdict: Verdict


def assess(training: Training, is_check: Bools, uncoded: GazeDescriptions | None) -> Accuracy | None:
    """`is_check` marks the codes that were drawn at random. `uncoded` is a random sample of the others."""
    checks = int(is_check.sum())
    if checks < MIN_CHECKS:
        return None
    is_right = _held_out(training, is_check) == training.labels[is_check]
    right = int(is_right.sum())
    low, high = map(float, binomtest(right, checks).proportion_ci())
    verdict: Verdict = "keep_coding"
    if len(is_check) >= MIN_CODES_FOR_VERDICT:
        if _is_no_better_than_chance(training, is_check, right):
            verdict = "cannot_tell"
        elif _has_stopped_improving(training, is_check, is_right, uncoded):
            verdict = "stopped_helping" if high >= USEFUL_ACCURACY else "cannot_tell"
    return Accuracy(right, checks, low, high, verdict)


def _held_out(training: Training, judged: Bools) -> Words:
    """The label of each code that is `judged`, from a classifier that has not learnt it."""
    fold_of_code = np.where(judged, judged.cumsum() % FOLDS, -1)
    predicted = np.empty(len(judged), object)
    for fold in range(FOLDS):
        inside = fold_of_code == fold
        predicted[inside] = training.fit(~inside).predict(taken(training.described, inside))
    return predicted[judged].astype(str)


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
    return bool(cohen_kappa_score(labels, _held_out(training, np.ones(len(labels), bool))) < CHANCE_KAPPA)


def _has_stopped_improving(
    training: Training, is_check: Bools, is_right: Bools, uncoded: GazeDescriptions | None
) -> bool:
    """Whether the recent codes changed hardly any labels, or made no more of the recent checks right."""
    count = len(is_check)
    is_recent = np.arange(count) >= count - max(RECENT_CODES, count // 3)
    earlier = training.fit(~is_recent)
    if uncoded is not None:
        # The recent codes count too: in a small study, they are where the labels changed.
        both = zip(uncoded, taken(training.described, is_recent), strict=True)
        unseen = GazeDescriptions(*map(np.concatenate, both))
        if np.mean(earlier.predict(unseen) != training.fit().predict(unseen)) <= MAX_CHANGED_SHARE:
            return True
    recent_checks = is_check & is_recent
    if recent_checks.sum() < MIN_RECENT_CHECKS:
        return False
    was_right = earlier.predict(taken(training.described, recent_checks)) == training.labels[recent_checks]
    return bool(is_right[is_recent[is_check]].sum() <= was_right.sum())
