"""Which fixation to ask about next."""

import numpy as np

from gazerange.arrays import Floats

VARIED_CODES = 12  # before doubt takes over
# Learning comes first. Later, more of the keys go to narrowing the interval.
LEARNING_KEYS, EARLY_CHECK_SHARE, LATE_CHECK_SHARE = 60, 1 / 4, 1 / 2
ALIKE = 0.8  # cosine, from which the answer for one fixation will probably settle another


def is_check_due(keys: int, checks: int) -> bool:
    """Whether the next fixation should be a random one, after so many keys of which so many were checks."""
    early, late = min(keys + 1, LEARNING_KEYS), max(keys + 1 - LEARNING_KEYS, 0)
    return checks + 1 <= early * EARLY_CHECK_SHARE + late * LATE_CHECK_SHARE


def most_varied(candidates: Floats, asked: Floats) -> int:
    """The candidate that best stands for those which are unlike any asked. Rows are at unit length."""
    gains = candidates @ candidates.T - _likeness(candidates, asked)
    return int((gains.clip(min=0) ** 2).sum(axis=1).argmax())


def most_doubtful(probabilities: Floats, candidates: Floats, waiting: Floats) -> int:
    """By the margin between its two likeliest labels. One like a fixation that is `waiting` goes last."""
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    return int((first - second + (_likeness(candidates, waiting) > ALIKE)).argmin())


def _likeness(candidates: Floats, others: Floats) -> Floats:
    return (candidates @ others.T).max(axis=1, initial=0)
