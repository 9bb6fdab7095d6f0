"""Simulated studies whose labeller is biased, for checking the intervals of corrected shares."""

from typing import NamedTuple

import numpy as np

from gazerange.arrays import Floats
from gazerange.summaries.estimator import CodedFixations, Design, correction

TRUE_SHARES = (0.3, 0.26, 0.44)  # of near, middle and far


class Study(NamedTuple):
    participants: int = 12
    coded_participants: int = 12
    codes_each: int = 40
    accuracy: float = 0.95
    unevenness: float = 0.5  # the SD of the log of participants' error rates
    length_effect: float = 0.0  # errors go with a fixation's length to this power


class Outcome(NamedTuple):
    """By label, over all simulations."""

    bias: Floats  # of the automatic share
    coverage: Floats
    width: Floats
    width_of_codes_alone: Floats


def simulate(study: Study, simulations: int) -> Outcome:
    return Outcome(
        *np.mean([_once(study, np.random.default_rng(seed)) for seed in range(simulations)], axis=0)
    )


def _once(study: Study, rng: np.random.Generator) -> Outcome:
    fixations = rng.integers(800, 2400, study.participants)
    recording = np.repeat(np.arange(study.participants), fixations)
    lengths_s = rng.lognormal(-1.2, 0.7, len(recording))
    habits = rng.dirichlet(20 * np.array(TRUE_SHARES), study.participants).cumsum(axis=1)
    truth = (rng.random(len(recording))[:, None] > habits[recording, :2]).sum(axis=1)
    # Far is mistaken four times as often as the others.
    risk = np.where(truth == 2, 4, 1) * rng.lognormal(0, study.unevenness, study.participants)[recording]
    risk *= lengths_s**study.length_effect
    is_wrong = rng.random(len(truth)) < risk * (1 - study.accuracy) / np.average(risk, weights=lengths_s)
    auto = np.where(is_wrong, (truth + rng.integers(1, 3, len(truth))) % 3, truth)

    chosen = rng.permutation(study.participants)[: study.coded_participants]
    firsts = np.cumsum(fixations) - fixations
    drawn = np.concatenate(
        [firsts[one] + rng.choice(fixations[one], study.codes_each, False) for one in chosen]
    )
    design = Design(
        np.arange(study.participants), fixations, np.bincount(recording[drawn], None, len(fixations))
    )
    seconds = np.eye(3)[auto[drawn]] * lengths_s[drawn, None]
    found = correction(design, CodedFixations(recording[drawn], truth[drawn], seconds))
    # With every fixation unassigned, the correction is the estimate from the codes alone.
    unassigned = np.outer(lengths_s[drawn], [0, 0, 0, 1])
    alone = correction(design, CodedFixations(recording[drawn], truth[drawn], unassigned))
    assert found and alone

    true_share, auto_share = (np.bincount(labels, lengths_s) / lengths_s.sum() for labels in (truth, auto))
    error = true_share - auto_share - found.change
    return Outcome(
        bias=auto_share - true_share,
        coverage=((-found.below <= error) & (error <= found.above)).astype(float),
        width=found.below + found.above,
        width_of_codes_alone=(alone.below + alone.above)[:3],
    )
